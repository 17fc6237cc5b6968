//! Turns the losses of a front's heads into blocks.

use super::body::Bucket;
use super::index::Rows;
use super::tables::Level;
use crate::bound::digest::Tally;
use crate::error::Result;
use crate::method::Extent;
use crate::method::job::{Job, Sink};
use rayon::prelude::*;

/// The losing bodies under one head, by area, then rank.
#[derive(Default)]
pub struct HeadLosses {
    /// By area: where its ranks end.
    ends: Vec<u32>,
    ranks: Vec<u32>,
}

impl HeadLosses {
    /// Empties the buckets' lists.
    pub fn take(buckets: &mut [Bucket]) -> Self {
        let mut ranks = Vec::with_capacity(buckets.iter().map(|bucket| bucket.ranks.len()).sum());
        let take = |bucket: &mut Bucket| {
            ranks.append(&mut bucket.ranks);
            ranks.len() as u32
        };
        Self { ends: buckets.iter_mut().map(take).collect(), ranks }
    }

    #[inline]
    fn of_area(&self, area: usize) -> &[u32] {
        let start = |end: &u32| area.checked_sub(1).map_or(0, |before| self.ends[before]) as usize..*end as usize;
        self.ends.get(area).map_or(&[], |end| &self.ranks[start(end)])
    }

    /// Reports the losses under `head` whose rows have at most two lengths.
    pub fn report_near_bars(&self, index: &Rows, head: &[u32], sink: &dyn Sink) {
        let (rows, first, last) = (index.body_rows, head[0], head[head.len() - 1]);
        let report = |long: usize, short: usize, length: u32| {
            let body: Vec<u32> = [vec![last; long], vec![length; short]].concat();
            let (area, rank) = index.areas.rank(rows, body.iter().map(|&length| length as usize));
            if head.iter().sum::<u32>() + area as u32 <= index.diagrams.last_layer()
                && self.of_area(area).binary_search(&(rank as u32)).is_ok()
            {
                sink.add_near_bar(head.iter().copied().chain(body).filter(|&length| length > 0).collect());
            }
        };
        for long in 0..=if last == 0 { 0 } else { rows } {
            report(long, 0, 0);
            for length in (1..last).filter(|_| first == last) {
                (1..=rows - long).for_each(|short| report(long, short, length));
            }
        }
    }
}

pub fn may_start_near_bar(head: &[u32]) -> bool {
    crate::position::is_near_bar(&head[..head.partition_point(|&length| length > 0)])
}

/// A front that is solved, and not yet coded.
pub struct Solved {
    front: usize,
    /// In the order of the index, each with the width of its bodies.
    pub heads: Vec<(usize, HeadLosses)>,
    /// By the body's area.
    pub tallies: Vec<Tally>,
}

impl Solved {
    pub fn new(index: &Rows, front: usize) -> Self {
        Self { front, heads: Vec::new(), tallies: vec![Tally::default(); index.largest_body(front) + 1] }
    }

    pub fn store(self, index: &Rows, levels: &[Level], job: &Job<'_>) -> Result<()> {
        /// Neighbouring areas share cache lines.
        const AREAS_TOGETHER: usize = 8;
        let counts = &levels[index.body_rows].counts;
        let heads = if job.sink.chunk_shift().is_some() { &self.heads[..] } else { &[] };
        let areas = self.tallies.par_iter().enumerate().with_min_len(AREAS_TOGETHER).with_max_len(2 * AREAS_TOGETHER);
        areas.try_for_each_init(Vec::new, |losing: &mut Vec<u64>, (area, &tally)| {
            let mut size = 0;
            losing.clear();
            for (width, losses) in &heads[heads.partition_point(|&(width, _)| width * index.body_rows < area)..] {
                losing.extend(losses.of_area(area).iter().map(|&rank| size + u64::from(rank)));
                size += u64::from(counts[*width][area]);
            }
            let extent = Extent { layer: (self.front + area) as u32, block: self.front as u64, size, mirrored: false };
            job.add(extent, tally, losing, |&index| index)
        })?;
        job.sink.close(self.front as u32)
    }
}
