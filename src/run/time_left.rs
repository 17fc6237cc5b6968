//! How far a running job has come, and the one estimate of the time that it has left.

use std::time::{Duration, Instant};

/// How often the owner of a [`TimeLeft`] calls [`TimeLeft::tick`].
pub const TICK: Duration = Duration::from_millis(250);

pub struct TimeLeft {
    /// For the work that is left at the start.
    pub planned: Option<Duration>,
    total: u64,
    skipped: u64,
    done: u64,
    worked: Duration,
    ticked: Instant,
}

impl Default for TimeLeft {
    fn default() -> Self {
        Self { planned: None, total: 0, skipped: 0, done: 0, worked: Duration::ZERO, ticked: Instant::now() }
    }
}

impl TimeLeft {
    pub fn start(&mut self, total: u64, skipped: u64) {
        *self = Self { planned: self.planned, total, skipped, done: skipped, ..Self::default() };
    }

    pub fn advance(&mut self, positions: u64) {
        self.done += positions;
    }

    pub fn tick(&mut self) {
        let now = Instant::now();
        self.count(now - self.ticked);
        self.ticked = now;
    }

    /// A tick that is far too late shows that the process was stopped, which is no work.
    fn count(&mut self, since_last_tick: Duration) {
        self.worked += since_last_tick.min(2 * TICK);
    }

    pub fn worked(&self) -> Duration {
        self.worked
    }

    /// The positions that this run has solved.
    pub fn solved(&self) -> u64 {
        self.done - self.skipped
    }

    pub fn share_done(&self) -> f64 {
        self.done as f64 / self.total.max(1) as f64
    }

    /// `None` until there is something to go by.
    pub fn seconds(&self) -> Option<f64> {
        /// The first positions are the slowest, so a plan counts for as much as this share of the work.
        const WEIGHT_OF_PLAN: f64 = 0.2;
        let (weight, planned) = self.planned.map_or((0.0, 0.0), |planned| (WEIGHT_OF_PLAN, planned.as_secs_f64()));
        let share = self.solved() as f64 / (self.total - self.skipped).max(1) as f64;
        let whole = (self.worked.as_secs_f64() + weight * planned) / (share + weight);
        whole.is_finite().then_some(whole * (1.0 - share))
    }
}

#[test]
fn time_spent_stopped_is_not_taken_for_work() {
    let mut time_left = TimeLeft::default();
    time_left.start(300, 100);
    (0..38).for_each(|_| time_left.count(TICK));
    time_left.count(Duration::from_secs(3600));
    time_left.advance(100);
    assert_eq!(time_left.seconds(), Some(10.0));
}
