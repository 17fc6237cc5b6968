//! Notes in a file how far a run has come, for other processes to read.

use super::time_left::{TICK, TimeLeft};
use crate::coding;
use crate::progress::Progress;
use crate::system::{files, lock};
use std::path::Path;
use std::sync::Mutex;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

pub const FILE: &str = "progress";

#[derive(Clone, Copy, bincode::Encode, bincode::Decode)]
pub struct Reading {
    pub share_done: f64,
    pub seconds_left: f64,
}

impl Reading {
    /// `None` if there is none yet.
    pub fn read(file: &Path) -> Option<Self> {
        coding::decode(&std::fs::read(file).ok()?)
    }
}

/// Passes the news of `job` on to `progress`, keeps a file up to date with it, and cancels it at any `deadline`.
pub fn with_progress_file<T>(
    progress: &dyn Progress,
    file: &Path,
    deadline: Option<Instant>,
    job: impl FnOnce(&dyn Progress) -> T,
) -> T {
    let progress_file = &ProgressFile { progress, file, deadline, time_left: Mutex::default() };
    let (running, ended) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                lock(&progress_file.time_left).tick();
                progress_file.write();
            }
        });
        let _running = running;
        job(progress_file)
    })
}

struct ProgressFile<'a> {
    progress: &'a dyn Progress,
    file: &'a Path,
    deadline: Option<Instant>,
    time_left: Mutex<TimeLeft>,
}

impl ProgressFile<'_> {
    fn write(&self) {
        let time_left = lock(&self.time_left);
        let reading = Reading { share_done: time_left.share_done(), seconds_left: time_left.seconds().unwrap_or(0.0) };
        drop(time_left);
        // A reading that cannot be written is only missed.
        let _ = files::replace(self.file, &coding::encode(reading));
    }
}

impl Progress for ProgressFile<'_> {
    fn planned(&self, time: Duration) {
        lock(&self.time_left).planned = Some(time);
        self.progress.planned(time);
    }

    fn start(&self, total: u64, done: u64, last_layer: u32) {
        lock(&self.time_left).start(total, done);
        self.progress.start(total, done, last_layer);
    }

    fn advance(&self, positions: u64) {
        lock(&self.time_left).advance(positions);
        self.progress.advance(positions);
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
