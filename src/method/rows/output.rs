//! Turns the losses of a front's heads into blocks.

use super::index::Rows;
use super::tile::Bucket;
use crate::error::Result;
use crate::game::{LossSummary, LossesBySize, is_near_bar};
use crate::method::{BlockCoder, Coded, Index, Job, SpillStore, Spillable};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

/// Neighbouring heads of one front and width, which one thread solves in order.
#[derive(Clone, Copy, Default, bincode::Encode, bincode::Decode)]
pub struct Task {
    pub front: usize,
    /// Of the heads' last row, and so of their bodies.
    pub width: usize,
    /// The first head's serial among those of the front and width.
    pub first_head: u64,
    pub head_count: u64,
}

impl Task {
    pub fn heads(self) -> Range<u64> {
        self.first_head..self.first_head + self.head_count
    }
}

/// Some of a task's losses, by the body's area, then serial. They wait on the spill store for the rest of their front.
pub struct Batch<'a> {
    pub task: Task,
    /// By area: where its serials end.
    pub ends: Vec<u32>,
    pub serials: Spillable<'a, u32>,
}

impl<'a> Batch<'a> {
    /// Empties the buckets' lists.
    pub fn take(task: Task, buckets: &mut [Bucket], spill_store: &'a SpillStore) -> Result<Self> {
        /// Each area has its turn to be the fullest, so none may keep much room for itself.
        const KEPT_SERIALS: usize = 1 << 12;
        let mut serials = Vec::with_capacity(buckets.iter().map(|bucket| bucket.serials.len()).sum());
        let take = |bucket: &mut Bucket| {
            serials.append(&mut bucket.serials);
            bucket.serials.shrink_to(KEPT_SERIALS);
            serials.len() as u32
        };
        let ends = buckets.iter_mut().map(take).collect();
        Ok(Self { task, ends, serials: spill_store.put(serials)? })
    }

    pub fn of_area(&self, area: usize) -> Range<usize> {
        area.checked_sub(1).map_or(0, |before| self.ends[before]) as usize..self.ends[area] as usize
    }
}

/// A position whose rows have at most two lengths, and which is therefore one move from a bar.
pub struct NearBar {
    /// Of its body.
    pub serial: usize,
    long_rows: usize,
    long: u32,
    short_rows: usize,
    short: u32,
}

impl NearBar {
    fn lengths(&self) -> impl Iterator<Item = u32> {
        std::iter::repeat_n(self.long, self.long_rows).chain(std::iter::repeat_n(self.short, self.short_rows))
    }

    pub fn rows(&self) -> Vec<u32> {
        self.lengths().collect()
    }
}

/// Those with this head that are within the bound, by falling serial.
pub fn near_bars(index: &Rows, head: &[u32]) -> Vec<NearBar> {
    let head = &head[..head.partition_point(|&length| length > 0)];
    if !is_near_bar(head) {
        return Vec::new();
    }
    let all_rows = if head.len() < index.head_rows { head.len() } else { index.head_rows + index.body_rows };
    let mut found = Vec::new();
    let mut add = |long_rows: usize, short_rows: usize, short: u32| {
        let mut near_bar = NearBar { serial: 0, long_rows, long: head[0], short_rows, short };
        if near_bar.lengths().sum::<u32>() <= index.last_layer() {
            let body = near_bar.lengths().skip(index.head_rows).zip((1..=index.body_rows).rev());
            near_bar.serial = body.map(|(length, rows)| index.sizes.before(rows, length as usize)).sum();
            found.push(near_bar);
        }
    };
    let long_rows = head.partition_point(|&length| length == head[0]);
    for rows in head.len()..=all_rows {
        if long_rows < head.len() {
            add(long_rows, rows - long_rows, head[long_rows]);
            continue;
        }
        add(rows, 0, 0);
        for long_rows in head.len()..rows {
            (1..head[0]).for_each(|short| add(long_rows, rows - long_rows, short));
        }
    }
    found.sort_unstable_by_key(|near_bar| std::cmp::Reverse(near_bar.serial));
    found
}

/// A front that is solved, and not yet coded.
pub struct Solved<'a> {
    pub front: usize,
    /// Those of one task are in order.
    pub batches: Vec<Batch<'a>>,
    /// By the body's area.
    pub summaries: Vec<LossSummary>,
    pub losing_near_bars: Vec<Vec<u32>>,
    /// A part from each thread.
    pub by_size: Vec<LossesBySize>,
}

/// By front.
pub type SolvedFronts<'a> = Mutex<BTreeMap<usize, Solved<'a>>>;

/// Hands neighbouring fronts to the sink, and closes them.
pub fn store(mut fronts: Vec<Solved<'_>>, index: &Rows, job: &Job<'_>) -> Result<()> {
    fronts.par_iter_mut().try_for_each(|solved| solved.add_blocks(index, job))?;
    for Solved { front, losing_near_bars, by_size, .. } in fronts {
        losing_near_bars.into_iter().for_each(|rows| job.sink.add_near_bar(rows));
        by_size.into_iter().for_each(|part| job.sink.add_by_size(part));
        job.sink.close(front as u32)?;
    }
    Ok(())
}

impl Solved<'_> {
    /// With nothing found yet.
    pub fn new(index: &Rows, front: usize) -> Self {
        let summaries = vec![LossSummary::default(); index.largest_body(front) + 1];
        Self { front, batches: Vec::new(), summaries, losing_near_bars: Vec::new(), by_size: Vec::new() }
    }

    fn add_blocks(&mut self, index: &Rows, job: &Job<'_>) -> Result<()> {
        /// Neighbouring areas share cache lines.
        const AREAS_TOGETHER: usize = 8;
        self.batches.sort_by_key(|batch| (batch.task.width, batch.task.first_head));
        let code = |area: usize| {
            let bytes = job.sink.chunk_shift().map(|shift| self.code(index, area, shift, job)).transpose()?;
            let [layer, block] = [self.front + area, self.front];
            let summary = self.summaries[area];
            Ok(Coded { layer: layer as u32, block: block as u64, summary, bytes: bytes.unwrap_or_default() })
        };
        let areas = self.summaries.len();
        let together = if self.batches.is_empty() { areas } else { AREAS_TOGETHER };
        let add = |first: usize| job.sink.add((first..areas.min(first + together)).map(code).collect::<Result<_>>()?);
        (0..areas).into_par_iter().step_by(together).with_max_len(1).try_for_each(add)?;
        self.batches.clear();
        Ok(())
    }

    fn code(&self, index: &Rows, area: usize, shift: u32, job: &Job<'_>) -> Result<Vec<u8>> {
        let mut coder = BlockCoder::new(shift, job.resources.kernel);
        let mut batches =
            &self.batches[self.batches.partition_point(|batch| batch.task.width * index.body_rows < area)..];
        let mut part_start = 0;
        for (width, part_size) in index.parts(self.front, area) {
            let bodies = index.areas.count(index.body_rows, width, area);
            let count = batches.iter().take_while(|batch| batch.task.width == width).count();
            for batch in batches.split_off(..count).unwrap_or_default() {
                coder.extend(
                    part_start + batch.task.first_head * bodies,
                    &batch.serials.read_part(batch.of_area(area))?,
                );
            }
            part_start += part_size;
        }
        Ok(coder.finish(part_start))
    }
}
