//! Notes in a file how far a run has come, for other processes to read.

use crate::progress::Progress;
use crate::system::lock;
use crate::table::format;
#[cfg(feature = "app")]
use std::path::Path;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

const INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, bincode::Encode, bincode::Decode)]
pub struct Reading {
    pub share_done: f64,
    expected_end: SystemTime,
}

#[cfg(feature = "app")]
impl Reading {
    /// `None` if there is none yet.
    pub fn read(file: &Path) -> Option<Self> {
        format::decode(&std::fs::read(file).ok()?)
    }

    pub fn seconds_left(self) -> f64 {
        self.expected_end.duration_since(SystemTime::now()).unwrap_or_default().as_secs_f64()
    }
}

/// Passes a job's news on, and keeps a file up to date with it.
pub struct Pulse<'a> {
    progress: &'a dyn Progress,
    file: PathBuf,
    /// For the work that is left at the start.
    planned_seconds: f64,
    /// The job is cancelled then.
    pub deadline: Option<Instant>,
    state: Mutex<State>,
}

struct State {
    total: u64,
    skipped: u64,
    done: u64,
    started: Instant,
    written: Instant,
}

impl State {
    fn new(total: u64, skipped: u64) -> Self {
        Self { total, skipped, done: skipped, started: Instant::now(), written: Instant::now() }
    }
}

impl<'a> Pulse<'a> {
    pub fn new(progress: &'a dyn Progress, file: PathBuf, planned_seconds: f64) -> Self {
        Self { progress, file, planned_seconds, deadline: None, state: Mutex::new(State::new(1, 0)) }
    }

    fn write(&self, state: &mut State) {
        /// The first positions are the slowest, so the plan counts for as much as this share of the work.
        const WEIGHT_OF_PLAN: f64 = 0.2;
        let share = (state.done - state.skipped) as f64 / (state.total - state.skipped).max(1) as f64;
        let whole =
            (state.started.elapsed().as_secs_f64() + WEIGHT_OF_PLAN * self.planned_seconds) / (share + WEIGHT_OF_PLAN);
        let left = Duration::try_from_secs_f64(whole * (1.0 - share)).unwrap_or_default();
        let expected_end = SystemTime::now().checked_add(left).unwrap_or(SystemTime::UNIX_EPOCH);
        let reading = Reading { share_done: state.done as f64 / state.total.max(1) as f64, expected_end };
        state.written = Instant::now();
        // A reading that cannot be written is only missed.
        let _ = crate::system::replace_file(&self.file, &format::encode(reading));
    }
}

impl Progress for Pulse<'_> {
    fn start(&self, total: u64, done: u64, last_layer: u32) {
        let state = &mut lock(&self.state);
        **state = State::new(total, done);
        self.write(state);
        self.progress.start(total, done, last_layer);
    }

    fn advance(&self, positions: u64) {
        self.progress.advance(positions);
        let state = &mut lock(&self.state);
        state.done += positions;
        if state.written.elapsed() >= INTERVAL {
            self.write(state);
        }
    }

    fn committed(&self, layer: u32) {
        self.progress.committed(layer);
    }

    fn note(&self, message: &str) {
        self.progress.note(message);
    }

    fn is_cancelled(&self) -> bool {
        self.progress.is_cancelled() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// The reading of the generator that is writing a table, if one is.
#[cfg(feature = "app")]
pub fn of_generator(table: &Path) -> Option<Reading> {
    use crate::table::directory::{STAGING, has_generator};
    Reading::read(&table.join(STAGING).join(FILE)).filter(|_| has_generator(table))
}

pub const FILE: &str = "progress";
