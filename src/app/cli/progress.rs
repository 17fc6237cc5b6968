//! Shows progress on standard error: a bar on a terminal that can draw one, plain lines elsewhere.

use super::output::say;
use crate::progress::Progress;
use crate::run::{TICK, TimeLeft};
use crate::system::lock;
use crate::system::signals;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::sync::{Arc, Mutex, Once};
use std::time::Duration;

/// A shorter job shows no progress.
const PATIENCE: Duration = Duration::from_secs(1);
/// A plain line comes at each tenth of the job, and at least this often.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

pub struct ProgressDisplay {
    display: Arc<Mutex<Display>>,
    ticking: Once,
}

#[derive(Default)]
struct Display {
    time_left: TimeLeft,
    next_plan: Option<Duration>,
    bar: Option<ProgressBar>,
    logged_at: Duration,
    logged_tenth: u64,
    last_note: String,
}

pub fn rate(per_second: f64) -> String {
    let units = [(1e9, " billion"), (1e6, " million"), (1e3, " thousand")];
    let (size, name) = units.into_iter().find(|&(size, _)| per_second >= size).unwrap_or((1.0, ""));
    format!("{:.1}{name} positions a second", per_second / size)
}

/// A large box reports its first positions after half a minute, and a rate of 0 until then would look like a hang.
fn progress_line(percent: u64, per_second: f64, seconds_left: f64) -> String {
    let rate = if per_second > 0.0 { rate(per_second) + ", " } else { String::new() };
    format!("{percent}%, {rate}{} left", crate::text::time(seconds_left))
}

impl ProgressDisplay {
    pub fn new() -> Self {
        Self { display: Arc::default(), ticking: Once::new() }
    }

    /// The positions solved in the last job, and the time that they took.
    pub fn finish(&self) -> (u64, Duration) {
        let mut display = lock(&self.display);
        display.clear();
        display.time_left.tick();
        (display.time_left.solved(), display.time_left.worked())
    }

    /// The thread ends soon after the display is dropped. If it cannot start, no progress is shown.
    fn keep_ticking(&self) {
        let display = Arc::downgrade(&self.display);
        let tick = move || {
            std::thread::sleep(TICK);
            display.upgrade().map(|display| lock(&display).tick())
        };
        let _ = std::thread::Builder::new().spawn(move || while tick().is_some() {});
    }
}

impl Display {
    fn tick(&mut self) {
        self.time_left.tick();
        let worked = self.time_left.worked();
        let percent = (100.0 * self.time_left.share_done()) as u64;
        let Some(seconds) = self.time_left.seconds().filter(|_| worked >= PATIENCE && percent < 100) else { return };
        let line = progress_line(percent, self.time_left.solved() as f64 / worked.as_secs_f64(), seconds);
        if !ProgressDrawTarget::stderr().is_hidden() {
            let style = || ProgressStyle::with_template("{wide_bar} {msg}").expect("the template is valid");
            let bar = self.bar.get_or_insert_with(|| ProgressBar::new(100).with_style(style()));
            bar.set_position(percent);
            bar.set_message(line);
        } else if self.logged_at.is_zero()
            || percent / 10 > self.logged_tenth
            || worked >= self.logged_at + LONGEST_SILENCE
        {
            self.logged_at = worked;
            self.logged_tenth = percent / 10;
            say(line);
        }
    }

    fn clear(&mut self) {
        self.bar.take().inspect(|bar| bar.finish_and_clear());
    }
}

impl Progress for ProgressDisplay {
    fn planned(&self, time: Duration) {
        lock(&self.display).next_plan = Some(time);
    }

    fn start(&self, total: u64, done: u64, _last_layer: u32) {
        let mut display = lock(&self.display);
        display.clear();
        display.time_left.planned = display.next_plan.take();
        display.time_left.start(total, done);
        display.logged_at = Duration::ZERO;
        display.logged_tenth = 0;
        self.ticking.call_once(|| self.keep_ticking());
    }

    fn advance(&self, positions: u64) {
        let mut display = lock(&self.display);
        display.time_left.advance(positions);
        // Results are about to be printed.
        if display.time_left.share_done() >= 1.0 {
            display.clear();
        }
    }

    fn is_cancelled(&self) -> bool {
        signals::has_come()
    }

    fn note(&self, message: &str) {
        let mut display = lock(&self.display);
        // Each step of a job may have the same to say.
        if display.last_note != message {
            display.last_note = message.into();
            display.clear();
            say(message);
        }
    }
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        let mut display = lock(&self.display);
        display.clear();
        // A tick that is under way then draws nothing.
        *display = Display::default();
    }
}

#[test]
fn no_rate_is_shown_until_there_is_one() {
    assert_eq!(progress_line(44, 0.0, 720.0), "44%, 12 minutes left");
    assert_eq!(progress_line(48, 2.1e9, 720.0), "48%, 2.1 billion positions a second, 12 minutes left");
}
