//! Runs the sieve's lanes on several threads.
//!
//! A lane needs the sets that the lane before it left, and only those that it has reached. So the sets are cut into
//! *stations*, each behind a lock, and a thread takes its next station before it leaves the last. No thread can then
//! overtake another, and each follows one station behind.

use super::index::{FewRows, Pass};
use super::sweep::{Lane, Packing, Sets, Sweep};
use crate::error::Result;
use crate::kernel::bitmap::set;
use crate::kernel::{Kernel, SPARE_WORDS, vectorised};
use crate::system::lock;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

/// With four rows, the third rows in one station.
const THIRDS_A_STATION: usize = 4;
/// Their sets are freed this many at a time. That fixes which of them a checkpoint holds.
const THIRDS_FREED_TOGETHER: u32 = 16;
/// With three, the second rows in one station, and the lanes that a thread takes through it together.
const SECONDS_A_STATION: usize = 256;
const LANES_TOGETHER: u32 = 32;

/// What a thread needs before its first station.
struct Entrance {
    /// The next fourth row or, with three rows, third row.
    next: u32,
    /// The losses whose rows from the second on are equal.
    by_deepest_second_bite: Vec<u64>,
    /// With four rows: the losses whose third and fourth rows are equal.
    by_deep_third_bite: Sets,
    /// With three: a loss has three equal rows, so all larger positions win.
    is_settled: bool,
}

pub struct Pipeline<'a> {
    index: &'a FewRows,
    kernel: Kernel,
    packing: Packing,
    entrance: Mutex<Entrance>,
    /// With four rows, the sets for fourth-row bites under each third row. With three, one run of those for third-row
    /// bites. A station that every later lane starts beyond is emptied.
    stations: Vec<Mutex<Vec<Sets>>>,
}

impl<'a> Pipeline<'a> {
    pub fn bytes_for(index: &FewRows, threads: usize) -> f64 {
        let packing = Packing::new(index);
        let end = index.longest(2) as usize + 1;
        let by_fourth: usize = (0..=index.longest(3) as usize).map(|third| packing.length(third..end)).sum();
        let whole = packing.length(0..end);
        let words = if index.longest(4) > 0 { by_fourth + whole * (threads + 1) } else { whole };
        (words + packing.words * LANES_TOGETHER as usize * threads) as f64 * 8.0
    }

    /// The state before pass `first`, with every set empty.
    pub fn new(index: &'a FewRows, kernel: Kernel, first: u32) -> Self {
        let packing = Packing::new(index);
        let end = index.longest(2) as usize + 1;
        let has_fourth = index.longest(4) > 0;
        let next = index.pass(first).thirds.start;
        let stations: Vec<Vec<Sets>> = if has_fourth {
            let thirds: Vec<usize> = (0..=index.longest(3) as usize).collect();
            let resident_sets = |&third: &usize| {
                let mut sets = packing.empty_sets(third..end);
                // Otherwise the first thread would meet every page fault, with all the others behind it.
                std::hint::black_box(&mut sets.words).fill(0);
                sets
            };
            thirds.par_chunks(THIRDS_A_STATION).map(|thirds| thirds.iter().map(resident_sets).collect()).collect()
        } else {
            let starts = (0..end).step_by(SECONDS_A_STATION).filter(|_| index.longest(3) > 0);
            starts.map(|start| vec![packing.empty_sets(start..start + SECONDS_A_STATION)]).collect()
        };
        let entrance = Entrance {
            next,
            by_deepest_second_bite: vec![0; packing.words + SPARE_WORDS],
            by_deep_third_bite: packing.empty_sets(0..if has_fourth { end } else { 0 }),
            is_settled: false,
        };
        let stations = stations.into_iter().map(Mutex::new).collect();
        let pipeline = Self { index, kernel, packing, entrance: Mutex::new(entrance), stations };
        pipeline.retire();
        pipeline
    }

    fn station_of(&self, length: u32) -> usize {
        length as usize / if self.index.longest(4) > 0 { THIRDS_A_STATION } else { SECONDS_A_STATION }
    }

    fn retire(&self) {
        let next = lock(&self.entrance).next;
        let first = self.station_of(next - next % THIRDS_FREED_TOGETHER);
        self.stations.iter().take(first).for_each(|station| lock(station).clear());
    }

    /// Visits all of the state, to save it or to restore it. No lane may be running.
    pub fn each_part(&self, visit: &mut dyn FnMut(&mut [u64]) -> Result<()>) -> Result<()> {
        let entrance = &mut *lock(&self.entrance);
        let mut is_settled = [entrance.is_settled.into()];
        [&mut is_settled[..], &mut entrance.by_deepest_second_bite, &mut entrance.by_deep_third_bite.words]
            .into_iter()
            .try_for_each(&mut *visit)?;
        entrance.is_settled = is_settled[0] == 1;
        self.stations
            .iter()
            .try_for_each(|station| lock(station).iter_mut().try_for_each(|sets| visit(&mut sets.words)))
    }

    fn sweep(&self, lane: &mut Lane, end: usize, by_third_bite: Option<&mut Sets>, by_fourth_bite: Option<&mut Sets>) {
        let sweep = Sweep { index: self.index, packing: &self.packing, lane, end, by_third_bite, by_fourth_bite };
        vectorised!(self.kernel, |isa| sweep.run(isa));
    }

    /// Runs some passes, and gives `finish` each one's lanes, on any thread and not quite in order.
    pub fn run(&self, passes: Range<u32>, finish: &(dyn Fn(u32, &[Lane]) -> Result<()> + Sync)) -> Result<()> {
        if self.index.longest(4) > 0 {
            let work = |_: rayon::BroadcastContext<'_>| {
                std::iter::from_fn(|| self.next_fourth(&passes)).try_for_each(|(fourth, lanes)| finish(fourth, &lanes))
            };
            rayon::broadcast(work).into_iter().collect::<Result<()>>()?;
        } else {
            for pass in passes {
                let thirds = self.index.pass(pass).thirds;
                let work = |_: rayon::BroadcastContext<'_>| {
                    Vec::from_iter(std::iter::from_fn(|| self.next_thirds(&thirds)).flatten())
                };
                let mut lanes: Vec<Lane> = rayon::broadcast(work).into_iter().flatten().collect();
                lanes.sort_unstable_by_key(|lane| lane.third);
                finish(pass, &lanes)?;
            }
        }
        self.retire();
        Ok(())
    }

    /// Locks the stations from `first` to `last` in turn, and returns the last.
    fn walk<'s>(&'s self, first: usize, last: usize) -> MutexGuard<'s, Vec<Sets>> {
        self.stations[first + 1..=last].iter().fold(lock(&self.stations[first]), |_held, next| lock(next))
    }

    /// Takes the next fourth row through every station.
    fn next_fourth(&self, passes: &Range<u32>) -> Option<(u32, Vec<Lane>)> {
        let mut entrance = lock(&self.entrance);
        let Pass { fourth, thirds } = self.index.pass(Some(entrance.next).filter(|next| passes.contains(next))?);
        entrance.next += 1;
        let mut by_third_bite = entrance.by_deep_third_bite.clone();
        let mut by_deep_second_bite = entrance.by_deepest_second_bite.clone();
        let mut station = self.walk(self.station_of(passes.start), self.station_of(fourth));
        let mut entrance = Some(entrance);
        let mut lanes = Vec::new();
        for third in thirds {
            if third > fourth && (third as usize).is_multiple_of(THIRDS_A_STATION) {
                station = lock(&self.stations[self.station_of(third)]);
            }
            let mut lane = Lane::new(third, fourth, &by_deep_second_bite);
            let by_fourth_bite = &mut station[third as usize % THIRDS_A_STATION];
            self.sweep(&mut lane, usize::MAX, Some(&mut by_third_bite), Some(by_fourth_bite));
            let deep_loss = lane.deep_loss();
            deep_loss.into_iter().for_each(|first| set(&mut by_deep_second_bite, first));
            if let Some(mut entrance) = entrance.take() {
                lane.losses.iter().for_each(|&loss| entrance.by_deep_third_bite.insert(&self.packing, loss));
                entrance.by_deepest_second_bite.clone_from(&by_deep_second_bite);
            }
            lanes.push(lane);
            if deep_loss == Some(third as usize) {
                break;
            }
        }
        Some((fourth, lanes))
    }

    /// With no fourth row: takes the next few third rows through every station.
    fn next_thirds(&self, thirds: &Range<u32>) -> Option<Vec<Lane>> {
        let mut entrance = lock(&self.entrance);
        let start = Some(entrance.next).filter(|next| thirds.contains(next))?;
        entrance.next = thirds.end.min(start + LANES_TOGETHER);
        if self.stations.is_empty() {
            let mut lane = Lane::new(0, 0, &entrance.by_deepest_second_bite);
            self.sweep(&mut lane, usize::MAX, None, None);
            return Some(vec![lane]);
        }
        let first = self.station_of(start);
        let mut lanes = Vec::new();
        let mut station = self.walk(self.station_of(thirds.start), first);
        for third in start..entrance.next {
            let mut lane = Lane::new(third, 0, &entrance.by_deepest_second_bite);
            lane.is_finished = entrance.is_settled;
            self.sweep(&mut lane, (first + 1) * SECONDS_A_STATION, Some(&mut station[0]), None);
            lane.deep_loss().into_iter().for_each(|first| set(&mut entrance.by_deepest_second_bite, first));
            entrance.is_settled |= lane.deep_loss() == Some(third as usize);
            lanes.push(lane);
        }
        drop(entrance);
        for (number, next) in self.stations.iter().enumerate().skip(first + 1) {
            station = lock(next);
            lanes
                .iter_mut()
                .for_each(|lane| self.sweep(lane, (number + 1) * SECONDS_A_STATION, Some(&mut station[0]), None));
        }
        Some(lanes)
    }
}
