//! Notes how far a run has come, for other processes to read.

use super::time_left::{TICK, TimeLeft};
use crate::progress::Progress;
use crate::system::lock;
use std::sync::Mutex;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

#[derive(Clone, Copy, serde::Serialize, bincode::Encode, bincode::Decode)]
pub struct Reading {
    pub share_done: f64,
    pub seconds_left: f64,
}

/// Passes the news of `job` on to `progress`, gives `write` a reading at each tick, and cancels it at any `deadline`.
pub fn with_readings<T>(
    progress: &dyn Progress,
    write: &(dyn Fn(Reading) + Sync),
    deadline: Option<Instant>,
    job: impl FnOnce(&dyn Progress) -> T,
) -> T {
    let timed = &Timed { progress, deadline, time_left: Mutex::default() };
    let (running, ended) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                timed.tick().into_iter().for_each(write);
            }
        });
        let _running = running;
        job(timed)
    })
}

struct Timed<'a> {
    progress: &'a dyn Progress,
    deadline: Option<Instant>,
    time_left: Mutex<TimeLeft>,
}

impl Timed<'_> {
    fn tick(&self) -> Option<Reading> {
        let mut time_left = lock(&self.time_left);
        time_left.tick();
        Some(Reading { share_done: time_left.share_done(), seconds_left: time_left.seconds()? })
    }
}

impl Progress for Timed<'_> {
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
