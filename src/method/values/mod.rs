//! Grundy values and distances, in the numbering of the block method. `docs/values.md` explains them.

mod costs;
mod grid;
pub mod packed;
mod plan;
mod solver;
pub mod sweep;
mod swept;

use super::blocks::{Block, Blocks, RIGHT, TOP};
use super::chunk::Malformed;
use super::cost::{Cost, Population, Resources, Size};
use super::encoding::{Content, Encoding, Pairs};
use super::job::{Coded, Job};
use super::{Extent, Index, Method, Profile, Slot};
use crate::error::Result;
use crate::game::Bound;
use crate::game::chomp::DIAGRAMS;
use crate::game::digest::{Tally, mix, span};
use crate::kernel::mex::Cell;
use crate::text::grouped;
use packed::Pair;
use plan::Way;
use rayon::prelude::*;
use solver::Solver;
use std::ops::Range;
use sweep::Shape;
use swept::Swept;

pub const PROFILE: Profile = Profile {
    name: "values",
    content: Content::Values,
    first_format: 2,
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

/// `bytes` is what a solver of values needs.
pub fn prefer_speed_if_roomy(bytes: u64, resources: Resources) {
    const ALLOCATOR_BYTES: u64 = 40 << 20;
    if bytes + bytes / 4 + ALLOCATOR_BYTES <= resources.memory() {
        resources.prefer_speed();
    }
}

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
    fn tally_of(&self, block: Block, pairs: &[Pair]) -> Tally {
        let core = &self.blocks.cores[block.core];
        let mut tally = Tally::default();
        for turn in 0..=usize::from(self.blocks.extent(block).mirrored) {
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
                    let hash = mix(of_row
                        .wrapping_add(*of_col)
                        .wrapping_add(u64::from(values.distance) << 32 | u64::from(values.grundy)));
                    tally += Tally { losing: u64::from(values.grundy == 0), digest: hash };
                }
            }
        }
        tally
    }

    /// Hands a block to the sink, unless an earlier run has stored it.
    fn add(&self, job: &Job<'_>, block: Block, pairs: &[Pair]) -> Result<Tally> {
        let extent = self.blocks.extent(block);
        let tally = self.tally_of(block, pairs);
        if extent.layer > job.done {
            let mut bytes = Vec::new();
            if job.sink.chunk_shift().is_some() {
                pairs.chunks(1 << CHUNK_SHIFT).for_each(|chunk| packed::encode(chunk, &mut bytes));
            }
            bytes.shrink_to_fit();
            job.sink.add(Coded { layer: extent.layer, block: extent.block, tally, bytes })?;
        }
        Ok(tally)
    }

    fn shape(&self) -> Shape {
        Shape::new(self.blocks.diagrams.sides.map(|side| side.min(self.last_layer())))
    }

    fn solve_by_rows(&self, job: &Job<'_>) -> Result<()> {
        let shape = self.shape();
        let swept = self.sweep(&shape, job)?;
        let mut first = 1;
        while first <= job.stop {
            let batch = self.batch_from(first, job.stop);
            first = batch.end;
            for (layer, tally) in batch.clone().zip(self.add_swept(job, &swept, batch)?) {
                job.check_cancelled()?;
                if layer > job.done {
                    job.sink.close(layer)?;
                    job.progress.advance(self.positions(layer).div_ceil(2));
                } else {
                    job.sink.confirm(layer, tally)?;
                }
            }
        }
        Ok(())
    }

    /// It counts as half of the job's progress, and the storing as the other half.
    fn sweep<'s>(&self, shape: &'s Shape, job: &Job<'_>) -> Result<Swept<'s>> {
        let all = u128::from(shape.positions_through(shape.width));
        let half_of_work: u64 = (job.done + 1..=job.stop).map(|layer| self.positions(layer) / 2).sum();
        let share = |positions: u64| (u128::from(positions) * u128::from(half_of_work) / all) as u64;
        let mut swept_positions = 0;
        Swept::solve(shape, job, |more| {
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

    /// Hands some layers' blocks to the sink, and returns each layer's tally.
    fn add_swept(&self, job: &Job<'_>, swept: &Swept<'_>, layers: Range<u32>) -> Result<Vec<Tally>> {
        let mut blocks = Vec::from_iter(layers.clone().flat_map(|layer| self.blocks.of_layer(layer)));
        blocks.sort_by_key(|&block| swept.neighbourhood(&self.blocks, block));
        let add_block = |&block: &Block| {
            job.check_cancelled()?;
            self.add(job, block, &swept.of_block(&self.blocks, block))
        };
        let tallies = blocks.par_iter().with_max_len(16).map(add_block).collect::<Result<Vec<_>>>()?;
        let mut by_layer = vec![Tally::default(); layers.len()];
        for (&block, tally) in blocks.iter().zip(tallies) {
            by_layer[(self.blocks.layer(block) - layers.start) as usize] += tally;
        }
        Ok(by_layer)
    }

    fn solve_by_moves<C: Cell>(&self, job: &Job<'_>) -> Result<()> {
        let mut solver = Solver::<C>::new(&self.blocks, job.resources.kernel);
        for layer in 1..=job.stop {
            let blocks: Vec<Block> = self.blocks.of_layer(layer).collect();
            let solved = blocks.into_par_iter().with_max_len(1).map(|block| {
                job.check_cancelled()?;
                let pairs = if layer > job.done {
                    solver.solve(block)
                } else {
                    job.earlier::<Pairs>(self, self.blocks.extent(block))?
                };
                Ok((self.add(job, block, &pairs)?, (block, pairs)))
            });
            let (tallies, solved): (Vec<Tally>, Vec<_>) = solved.collect::<Result<_>>()?;
            solver.keep(&solved);
            if layer > job.done {
                job.sink.close(layer)?;
                job.progress.advance(self.positions(layer));
            } else {
                job.sink.confirm(layer, tallies.into_iter().sum())?;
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

    fn extents(&self, layer: u32) -> Vec<Extent> {
        self.blocks.extents(layer)
    }

    fn locate(&self, rows: &[u32]) -> Option<Slot> {
        self.blocks.locate(rows)
    }

    fn each_shape(&self, extent: Extent, indexes: &mut dyn Iterator<Item = u64>, visit: &mut dyn FnMut(u64, &[u32])) {
        self.blocks.each_shape(extent, indexes, visit);
    }

    fn may_fit(&self, extent: Extent, sides: [u32; 2]) -> bool {
        self.blocks.may_fit(extent, sides)
    }
}

impl super::Stages for ValueBlocks {}

impl Method for ValueBlocks {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn tally_coded(&self, extent: Extent, block: &[u8]) -> Result<Tally, Malformed> {
        Ok(self.tally_of(self.blocks.block(extent), &Pairs::block(block, extent.size, CHUNK_SHIFT)?))
    }

    fn size(&self) -> Size {
        let bits_each = 2.0 * Population::of(self).mean_squares.log2() - 1.0;
        let size = self.blocks.size();
        Size { bytes: size.slots * bits_each.max(1.0) / 8.0, ..size }
    }

    fn cost(&self, resources: Resources) -> Result<Cost> {
        Ok(self.plan(resources).1)
    }

    fn solve(&self, job: &Job<'_>) -> Result<()> {
        let (way, cost) = self.plan(job.resources);
        prefer_speed_if_roomy(cost.memory, job.resources);
        match way {
            Way::Rows => self.solve_by_rows(job),
            Way::Moves if self.fits_bytes() => self.solve_by_moves::<u16>(job),
            Way::Moves => self.solve_by_moves::<u32>(job),
        }
    }
}
