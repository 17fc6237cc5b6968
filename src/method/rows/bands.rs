//! A *band* is a run of fronts that the threads solve without meeting. A head starts as soon as a thread is free, and
//! follows the heads that it reads, a little behind them.

use std::ops::RangeInclusive;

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
}
