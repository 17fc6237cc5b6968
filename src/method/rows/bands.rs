//! A *band* is a run of fronts that the threads solve without meeting. A head starts as soon as a thread is free, and
//! follows the heads that it reads, a little behind them.

use crate::method::{Job, Stages};
use std::ops::RangeInclusive;
use std::time::Instant;

pub struct Bands {
    /// Of each band, in order.
    pub last_fronts: Vec<u32>,
}

impl Bands {
    /// Cut to the fronts after `done`, up to `stop`.
    pub fn between(&self, done: u32, stop: u32) -> impl Iterator<Item = RangeInclusive<u32>> {
        let mut solved = done;
        let ends = self.last_fronts.iter().filter(move |&&last| last > done).map(move |&last| last.min(stop));
        ends.map_while(move |last| (solved < last).then(|| std::mem::replace(&mut solved, last) + 1..=last))
    }

    /// The bands of a job. A save waits for the end of one, so each is cut to the time that the one before really took.
    pub fn paced<'a>(
        &'a self,
        stages: &'a dyn Stages,
        job: &Job<'_>,
    ) -> impl Iterator<Item = RangeInclusive<u32>> + use<'a> {
        const BANDS_BETWEEN_SAVES: f64 = 3.0;
        let seconds = job.checkpoints.map(|checkpoints| checkpoints.seconds_between_saves() / BANDS_BETWEEN_SAVES);
        let (mut solved, stop) = (job.done, job.stop);
        let mut positions = 0;
        let mut started = Instant::now();
        std::iter::from_fn(move || {
            let planned = self.between(solved, stop).next()?;
            let pace = positions as f64 / std::mem::replace(&mut started, Instant::now()).elapsed().as_secs_f64();
            let room = seconds.map_or(u64::MAX, |seconds| (seconds * pace) as u64);
            positions = 0;
            for front in planned.clone() {
                let more = stages.stage_positions(front);
                if front > *planned.start() && positions + more > room {
                    break;
                }
                positions += more;
                solved = front;
            }
            Some(*planned.start()..=solved)
        })
    }
}
