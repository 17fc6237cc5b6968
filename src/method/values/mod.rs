//! Grundy values and distances, in the numbering of the block method. `docs/values.md` explains them.

pub mod bars;
mod costs;
mod grid;
mod plan;
mod solver;
mod sweep;
mod swept;

use super::index::{Indexes, VisitShape};
use crate::error::Result;
use crate::game::digest::{hash_with_values, span};
use crate::game::{Bound, DIAGRAMS, LossSummary};
use crate::kernel::mex::Cell;
use crate::method::{
    Block, BlockRange, Blocks, Coded, Content, Cost, Encoding, Index, Job, Location, Malformed, Method, Pair, Pairs,
    Population, Profile, RIGHT, Resources, Size, Solver, TOP, packed,
};
use crate::text::grouped;
use plan::Way;
use rayon::prelude::*;
use solver::MoveSolver;
use std::ops::Range;
use sweep::SweptBox;
use swept::Swept;

pub const PROFILE: Profile = Profile {
    name: "values",
    content: Content::Values,
    extends_in_place: true,
    cuts_across_layers: false,
    counts_moves: false,
    checked_by: &[],
};

const CHUNK_SHIFT: u32 = 12;
/// Grundy values and distances are below the number of squares, and are held in 16 bits.
pub const MAX_SQUARES: u32 = 65_535;
/// A sweep's layers are coded in parallel, about this many positions at a time.
const BATCH_POSITIONS: u64 = 1 << 22;
const BATCH_LAYERS: usize = 16;

pub struct ValueBlocks {
    blocks: Blocks,
    /// For each axis, the fingerprint's span from 0 to each line.
    marks: [Vec<u64>; 2],
}

impl ValueBlocks {
    pub fn new(bound: &Bound) -> Result<Self> {
        if bound.kind() != DIAGRAMS {
            return Err(bound.refused("values are only for Chomp in two dimensions"));
        } else if bound.last_layer() > MAX_SQUARES || bound.reachable_sides()[1] > super::blocks::MAX_WIDTH {
            let side = super::blocks::MAX_WIDTH;
            let squares = grouped(MAX_SQUARES.into());
            return Err(bound.refused(format!("values are for sides up to {side}, and up to {squares} squares")));
        }
        let lines = 0..=super::blocks::MAX_WIDTH as usize;
        let marks = [0, 1].map(|axis| lines.clone().map(|line| span(axis, 0, line)).collect());
        Ok(Self { blocks: Blocks::new(bound, &[])?, marks })
    }

    fn fits_bytes(&self) -> bool {
        self.last_layer() < <u16 as Cell>::LIMIT
    }

    /// The count is of the positions with value 0. The digest is of every position, with its values.
    fn summary_of(&self, block: Block, pairs: &[Pair]) -> LossSummary {
        let core = &self.blocks.cores[block.core];
        let mut summary = LossSummary::default();
        for turn in 0..=usize::from(self.blocks.range(block).mirrored) {
            let of_arm = |side: usize| {
                let axis = side ^ turn;
                let across = &self.marks[axis][..];
                let along = &self.marks[1 - axis][core.sides()[1 - axis]..];
                let term = |place: usize, part: usize| {
                    across[place + 1].wrapping_sub(across[place]).wrapping_mul(along[part].wrapping_sub(along[0]))
                };
                core.arms[side].sums(block.areas[side], &term)
            };
            let own = core.own_fingerprint();
            let of_rows = of_arm(RIGHT);
            let of_cols = of_arm(TOP);
            for (of_row, pairs) in of_rows.iter().zip(pairs.chunks(of_cols.len())) {
                let of_row = own.wrapping_add(*of_row);
                for (of_col, &pair) in of_cols.iter().zip(pairs) {
                    let values = packed::values(pair);
                    let hash = hash_with_values(of_row.wrapping_add(*of_col), values);
                    summary += LossSummary { losing: u64::from(values.grundy == 0), digest: hash };
                }
            }
        }
        summary
    }

    /// Hands a block to the sink, unless an earlier run has stored it.
    fn add(&self, job: &Job<'_>, block: Block, pairs: &[Pair]) -> Result<LossSummary> {
        let range = self.blocks.range(block);
        let summary = self.summary_of(block, pairs);
        if range.layer > job.done {
            let mut bytes = Vec::new();
            if job.sink.chunk_shift().is_some() {
                pairs.chunks(1 << CHUNK_SHIFT).for_each(|chunk| packed::encode(chunk, &mut bytes));
            }
            bytes.shrink_to_fit();
            job.sink.add(vec![Coded { layer: range.layer, block: range.block, summary, bytes }])?;
        }
        Ok(summary)
    }

    fn swept_box(&self) -> SweptBox {
        SweptBox::new(self.blocks.diagrams.sides.map(|side| side.min(self.last_layer())))
    }

    fn solve_by_rows(&self, job: &Job<'_>) -> Result<()> {
        let swept_box = self.swept_box();
        let swept = self.sweep(&swept_box, job)?;
        let mut first = 1;
        while first <= job.stop {
            let batch = self.batch_from(first, job.stop);
            first = batch.end;
            for (layer, summary) in batch.clone().zip(self.add_swept(job, &swept, batch)?) {
                job.check_cancelled()?;
                if layer > job.done {
                    job.sink.close(layer)?;
                    job.progress.advance(self.positions(layer).div_ceil(2));
                } else {
                    job.sink.confirm(layer, summary)?;
                }
            }
        }
        Ok(())
    }

    /// It counts as half of the job's progress, and the storing as the other half.
    fn sweep<'s>(&self, swept_box: &'s SweptBox, job: &Job<'_>) -> Result<Swept<'s>> {
        let all = u128::from(swept_box.positions_through(swept_box.width));
        let half_of_work: u64 = (job.done + 1..=job.stop).map(|layer| self.positions(layer) / 2).sum();
        let share = |positions: u64| (u128::from(positions) * u128::from(half_of_work) / all) as u64;
        let mut swept_positions = 0;
        Swept::solve(swept_box, job, |more| {
            job.progress.advance(share(swept_positions + more) - share(swept_positions));
            swept_positions += more;
        })
    }

    fn batch_from(&self, first: u32, last: u32) -> Range<u32> {
        let mut batch = first..first;
        let mut positions = 0;
        while batch.end <= last && batch.len() < BATCH_LAYERS && positions < BATCH_POSITIONS {
            positions += self.positions(batch.end);
            batch.end += 1;
        }
        batch
    }

    /// Hands some layers' blocks to the sink, and returns each layer's summary.
    fn add_swept(&self, job: &Job<'_>, swept: &Swept<'_>, layers: Range<u32>) -> Result<Vec<LossSummary>> {
        let mut blocks = Vec::from_iter(layers.clone().flat_map(|layer| self.blocks.of_layer(layer)));
        blocks.sort_by_key(|&block| swept.neighbourhood(&self.blocks, block));
        let add_block = |&block: &Block| {
            job.check_cancelled()?;
            self.add(job, block, &swept.of_block(&self.blocks, block))
        };
        let summaries = blocks.par_iter().with_max_len(16).map(add_block).collect::<Result<Vec<_>>>()?;
        let mut by_layer = vec![LossSummary::default(); layers.len()];
        for (&block, summary) in blocks.iter().zip(summaries) {
            by_layer[(self.blocks.layer(block) - layers.start) as usize] += summary;
        }
        Ok(by_layer)
    }

    fn solve_by_moves<C: Cell>(&self, job: &Job<'_>) -> Result<()> {
        let mut solver = MoveSolver::<C>::new(&self.blocks, job.resources.kernel);
        for layer in 1..=job.stop {
            let blocks: Vec<Block> = self.blocks.of_layer(layer).collect();
            let solved = blocks.into_par_iter().with_max_len(1).map(|block| {
                job.check_cancelled()?;
                let pairs = if layer > job.done {
                    solver.solve(block)
                } else {
                    job.earlier::<Pairs>(self, self.blocks.range(block))?
                };
                Ok((self.add(job, block, &pairs)?, (block, pairs)))
            });
            let (summaries, solved): (Vec<LossSummary>, Vec<_>) = solved.collect::<Result<_>>()?;
            solver.keep(&solved);
            if layer > job.done {
                job.sink.close(layer)?;
                job.progress.advance(self.positions(layer));
            } else {
                job.sink.confirm(layer, summaries.into_iter().sum())?;
            }
        }
        Ok(())
    }
}

impl Index for ValueBlocks {
    fn chunk_shift(&self) -> u32 {
        CHUNK_SHIFT
    }

    fn last_layer(&self) -> u32 {
        self.blocks.last_layer()
    }

    fn positions(&self, layer: u32) -> u64 {
        self.blocks.positions(layer)
    }

    fn block_ranges(&self, layer: u32) -> Vec<BlockRange> {
        self.blocks.block_ranges(layer)
    }

    fn locate(&self, rows: &[u32]) -> Option<Location> {
        self.blocks.locate(rows)
    }

    fn each_shape(&self, range: BlockRange, indexes: Indexes<'_>, visit: VisitShape<'_>) {
        self.blocks.each_shape(range, indexes, visit);
    }

    fn may_fit(&self, range: BlockRange, sides: [u32; 2]) -> bool {
        self.blocks.may_fit(range, sides)
    }
}

impl super::Stages for ValueBlocks {}

impl Method for ValueBlocks {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn summarise_coded(&self, range: BlockRange, block: &[u8]) -> Result<LossSummary, Malformed> {
        Ok(self.summary_of(self.blocks.block(range), &Pairs::block(block, range.size, CHUNK_SHIFT)?))
    }

    fn size(&self) -> Size {
        let bits_each = 2.0 * Population::of(self).mean_squares.log2() - 1.0;
        let size = self.blocks.size();
        Size { bytes: size.bits * bits_each.max(1.0) / 8.0, ..size }
    }

    fn cost(&self, resources: Resources) -> Result<Cost> {
        Ok(self.plan(resources).1)
    }

    fn solvers(&self) -> &'static [Solver] {
        &[Solver::Moves, Solver::Rows]
    }

    fn solve(&self, job: &Job<'_>) -> Result<()> {
        let (way, cost) = self.plan(job.resources);
        job.resources.prefer_speed_beside(cost.memory);
        match way {
            Way::Rows => self.solve_by_rows(job),
            Way::Moves if self.fits_bytes() => self.solve_by_moves::<u16>(job),
            Way::Moves => self.solve_by_moves::<u32>(job),
        }
    }
}
