//! Solves the bodies under one head, tile by tile, given which of them win by a bite in the head.
//!
//! The bodies come in *segments*: the first tile, then one for each greater length of the body's first row.

use super::index::Rows;
use super::output::{Batch, NearBar, Solved, SolvedFronts, Task, near_bars};
use super::tables::Level;
use super::tile::{Node, Source, Tiles, widen_with};
use crate::error::Result;
use crate::game::{LossesBySize, column_heights};
use crate::kernel::bitmap::Bits;
use crate::kernel::vectorised;
use crate::method::Job;
use crate::system::lock;
use std::mem::take;
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// A thread hands its losses on once it holds this many, so that a large head takes little memory.
pub const BATCH_LOSSES: usize = 1 << 19;

/// Tells the solver, just ahead of each tile, which bodies win by a bite in the head; and takes the tile's losses.
pub trait Feed {
    /// Those among `bodies`. It may set some in `first_source` instead.
    fn wins(&mut self, bodies: Range<usize>, first_source: &mut Source) -> Result<Option<Bits<'_>>>;

    /// Each place is counted from the body of serial `start`.
    fn add_losses(&mut self, start: usize, places: &[u32]);
}

/// For a head whose wins are all in the sources.
pub struct NoFeed;

impl Feed for NoFeed {
    fn wins(&mut self, _: Range<usize>, _: &mut Source) -> Result<Option<Bits<'_>>> {
        Ok(None)
    }

    fn add_losses(&mut self, _: usize, _: &[u32]) {}
}

/// A thread reports its progress after this many positions, which take a fraction of a second.
const POSITIONS_A_REPORT: u64 = 1 << 28;

/// The positions of the band under way that have yet to be reported as done.
#[derive(Default)]
pub struct Unreported(Mutex<u64>);

impl Unreported {
    pub fn set(&self, positions: u64) {
        *lock(&self.0) = positions;
    }

    /// Up to this many. A tile may reach past a limit on squares, so solvers can count more than there are.
    pub fn take(&self, most: u64) -> u64 {
        let mut left = lock(&self.0);
        let taken = most.min(*left);
        *left -= taken;
        taken
    }
}

/// One thread's solver.
pub struct BodySolver<'a> {
    index: &'a Rows,
    levels: &'a [Level],
    job: &'a Job<'a>,
    pub tiles: Tiles<'a>,
    task: Task,
    /// All the bodies of the current head.
    whole: Node,
    /// The current head's bodies that are one move from a bar, and not yet solved. The next is last.
    watched: Vec<NearBar>,
    /// How many serials the buckets hold.
    unbatched: usize,
    /// For the current front.
    batches: Vec<Batch<'a>>,
    losing_near_bars: Vec<Vec<u32>>,
    by_size: LossesBySize,
    /// Since its last report.
    solved_positions: u64,
    /// Of all threads, as is the next.
    results: Arc<SolvedFronts<'a>>,
    unreported: Arc<Unreported>,
}

impl<'a> BodySolver<'a> {
    pub fn new(
        index: &'a Rows,
        levels: &'a [Level],
        job: &'a Job<'a>,
        results: Arc<SolvedFronts<'a>>,
        unreported: Arc<Unreported>,
    ) -> Self {
        Self {
            index,
            levels,
            job,
            tiles: Tiles::new(index, levels, job.sink.chunk_shift().is_some()),
            task: Task::default(),
            whole: Node { rows: index.body_rows, width: 0, area: 0, fingerprint: 0 },
            watched: Vec::new(),
            unbatched: 0,
            batches: Vec::new(),
            losing_near_bars: Vec::new(),
            by_size: LossesBySize::default(),
            solved_positions: 0,
            results,
            unreported,
        }
    }

    /// Gives `solve_head` each head of a task in turn, for it to solve every segment in order.
    pub fn solve_task(
        &mut self,
        task: Task,
        mut solve_head: impl FnMut(&mut Self, &[u32]) -> Result<()>,
    ) -> Result<()> {
        if task.front != self.task.front {
            self.hand_in();
        }
        self.task = task;
        self.tiles.largest_body = self.index.largest_body(task.front);
        let wants_bars = self.job.sink.wants_bars();
        for (earlier_heads, head) in (0..).zip(self.index.head_list(task.front, task.width, task.heads())) {
            let of_row = |(row, &length): (usize, &u32)| self.index.row_fingerprint()(row, length as usize);
            let fingerprint = head.iter().enumerate().map(of_row).fold(0, u64::wrapping_add);
            self.whole = Node { width: task.width, fingerprint, ..self.whole };
            self.tiles.skip_heads(earlier_heads, task.width);
            if wants_bars {
                self.watched = near_bars(self.index, &head);
            }
            solve_head(self, &head)?;
            if wants_bars {
                self.count_by_size(&head);
            }
        }
        self.make_batch()
    }

    fn count_by_size(&mut self, head: &[u32]) {
        let Rows { body_rows, is_mirrored, .. } = *self.index;
        let most_rows = head.partition_point(|&length| length > 0) + body_rows;
        for (empty_rows, summary) in self.tiles.by_empty_rows[..=body_rows].iter_mut().enumerate() {
            let rows = (most_rows - empty_rows) as u32;
            self.by_size.add(if is_mirrored { [head[0], rows] } else { [rows, head[0]] }, take(summary));
        }
    }

    /// Adds what it has found in its current front to the results of all threads.
    pub fn hand_in(&mut self) {
        let front @ 1.. = take(&mut self.task).front else { return };
        let mut results = lock(&self.results);
        let solved = results.entry(front).or_insert_with(|| Solved::new(self.index, front));
        solved.batches.append(&mut self.batches);
        solved.losing_near_bars.append(&mut self.losing_near_bars);
        solved.by_size.push(take(&mut self.by_size));
        let mut summaries = self.tiles.buckets.iter_mut().map(|bucket| take(&mut bucket.summary));
        solved.summaries.iter_mut().zip(&mut summaries).for_each(|(sum, summary)| *sum += summary);
        drop(results);
        // A tile may reach past a limit on squares.
        if self.index.is_cut {
            summaries.for_each(drop);
        }
    }

    /// The sources hold the segment's bits, and gain its losses.
    pub fn solve_segment(&mut self, segment: usize, feed: &mut dyn Feed) -> Result<()> {
        if segment == 0 {
            self.solve_tile(self.whole, 0, feed)
        } else {
            self.solve_longer(self.whole, 0, self.levels[self.whole.rows].tile_width + segment, feed)
        }
    }

    /// Solves a box whose first body has serial `start`.
    fn solve_box(&mut self, node: Node, start: usize, feed: &mut dyn Feed) -> Result<()> {
        self.solve_tile(node, start, feed)?;
        let longer = self.levels[node.rows].tile_width + 1..=node.width;
        longer.into_iter().try_for_each(|length| self.solve_longer(node, start, length, feed))
    }

    /// Solves the part of a box whose first row has this length.
    fn solve_longer(&mut self, node: Node, start: usize, length: usize, feed: &mut dyn Feed) -> Result<()> {
        if node.area + length > self.tiles.largest_body {
            return Ok(());
        }
        let sizes = &self.index.sizes;
        let mut words = take(&mut self.tiles.by_row[node.rows]);
        widen_with(self.job.resources.kernel, &mut words, sizes, node.rows - 1, length - 1);
        let origin = start + sizes.before(node.rows, length);
        self.tiles.sources.push(Source { words, origin, is_read_again: length < node.width });
        let rest = self.tiles.fix(node, length);
        let solved = self.solve_box(rest, origin, feed);
        self.tiles.by_row[node.rows] = self.tiles.sources.pop().expect("it was pushed above").words;
        solved
    }

    fn solve_tile(&mut self, node: Node, start: usize, feed: &mut dyn Feed) -> Result<()> {
        self.job.check_cancelled()?;
        let end = start + self.index.sizes.of(node.rows, node.width.min(self.levels[node.rows].tile_width));
        let more_wins = feed.wins(start..end, &mut self.tiles.sources[0])?;
        vectorised!(self.job.resources.kernel, |isa| self.tiles.solve(isa, node, start, more_wins));
        let found = &self.tiles.found;
        feed.add_losses(start, found);
        while let Some(near_bar) = self.watched.pop_if(|near_bar| near_bar.serial < end) {
            if found.binary_search(&((near_bar.serial - start) as u32)).is_ok() {
                let rows = near_bar.rows();
                self.losing_near_bars.push(if self.index.is_mirrored { column_heights(&rows).collect() } else { rows });
            }
        }
        self.solved_positions += (end - start) as u64;
        if self.solved_positions >= POSITIONS_A_REPORT {
            self.job.progress.advance(self.unreported.take(take(&mut self.solved_positions)));
        }
        self.unbatched += found.len();
        if self.unbatched >= BATCH_LOSSES { self.make_batch() } else { Ok(()) }
    }

    fn make_batch(&mut self) -> Result<()> {
        if take(&mut self.unbatched) > 0 && self.job.sink.chunk_shift().is_some() {
            let buckets = &mut self.tiles.buckets[..=self.index.body_rows * self.task.width];
            self.batches.push(Batch::take(self.task, buckets, self.job.spill_store)?);
        }
        Ok(())
    }
}
