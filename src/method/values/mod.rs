//! Grundy values and distances, in the numbering of the block method. `docs/values.md` explains them.

mod grid;
pub mod packed;
mod solver;

use super::blocks::{Block, Blocks, RIGHT, TOP};
use super::chunk::Malformed;
use super::cost::{BYTES_PER_BLOCK, Cost, Population, Resources, Size};
use super::job::{Coded, Job};
use super::{Extent, Index, Method, Slot};
use crate::bound::Bound;
use crate::bound::digest::{Tally, mix};
use crate::error::Result;
use crate::kernel::mex::Cell;
use crate::text::grouped;
use grid::{Grid, partitions};
use packed::Pair;
use rayon::prelude::*;
use solver::Solver;

const CHUNK_SHIFT: u32 = 12;
/// Grundy values and distances are below the number of squares, and are held in 16 bits.
const MAX_SQUARES: u32 = 65_535;

pub struct ValueBlocks(Blocks);

impl ValueBlocks {
    pub fn new(bound: &Bound) -> Result<Self> {
        if !bound.is_of_diagrams() {
            return Err(bound.refused("values are only for Chomp in two dimensions"));
        } else if bound.last_layer() > MAX_SQUARES || bound.reachable_sides()[1] > super::blocks::MAX_WIDTH {
            let (side, squares) = (super::blocks::MAX_WIDTH, grouped(MAX_SQUARES.into()));
            return Err(bound.refused(format!("values are for sides up to {side}, and up to {squares} squares")));
        }
        Ok(Self(Blocks::new(bound, &[])?))
    }

    fn fits_bytes(&self) -> bool {
        self.last_layer() < <u16 as Cell>::LIMIT
    }

    /// The count is of the positions with value 0. The digest is of every position, with its values.
    fn tally_of(&self, block: Block, pairs: &[Pair]) -> Tally {
        let (core, mut tally) = (&self.0.cores[block.core], Tally::default());
        for turn in 0..=usize::from(self.0.extent(block).mirrored) {
            let of_arm = |side: usize| {
                core.arms[side].sums(block.areas[side], &|place, part| core.part_fingerprint(side ^ turn, place, part))
            };
            let (of_rows, of_cols) = (of_arm(RIGHT), of_arm(TOP));
            for (of_row, pairs) in of_rows.iter().zip(pairs.chunks(of_cols.len())) {
                let of_row = core.own_fingerprint().wrapping_add(*of_row);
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

    fn solve_with<C: Cell>(&self, job: &Job<'_>) -> Result<()> {
        let mut solver = Solver::<C>::new(&self.0, job.resources.kernel);
        for layer in 1..=job.stop {
            let blocks: Vec<Block> = self.0.of_layer(layer).collect();
            let solved = blocks.into_par_iter().with_max_len(1).map(|block| {
                job.check_cancelled()?;
                let extent = self.0.extent(block);
                let pairs = if layer > job.done { solver.solve(block) } else { job.sink.earlier_values(extent)? };
                let (tally, mut bytes) = (self.tally_of(block, &pairs), Vec::new());
                if layer > job.done {
                    pairs
                        .chunks(1 << CHUNK_SHIFT)
                        .filter(|_| job.sink.chunk_shift().is_some())
                        .for_each(|chunk| packed::encode(chunk, &mut bytes));
                    bytes.shrink_to_fit();
                    job.sink.add(Coded { layer, block: extent.block, tally, bytes })?;
                }
                Ok((tally, (block, pairs)))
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
        self.0.last_layer()
    }

    fn positions(&self, layer: u32) -> u64 {
        self.0.positions(layer)
    }

    fn extents(&self, layer: u32) -> Vec<Extent> {
        self.0.extents(layer)
    }

    fn locate(&self, rows: &[u32]) -> Option<Slot> {
        self.0.locate(rows)
    }

    fn each_shape(&self, extent: Extent, indexes: &mut dyn Iterator<Item = u64>, visit: &mut dyn FnMut(u64, &[u32])) {
        self.0.each_shape(extent, indexes, visit);
    }

    fn may_fit(&self, extent: Extent, sides: [u32; 2]) -> bool {
        self.0.may_fit(extent, sides)
    }

    fn tally_coded(&self, extent: Extent, block: &[u8]) -> Result<Tally, Malformed> {
        Ok(self.tally_of(self.0.block(extent), &packed::decode_block(block, extent.size, CHUNK_SHIFT)?))
    }
}

impl Method for ValueBlocks {
    fn name(&self) -> &'static str {
        "values"
    }

    fn size(&self) -> Size {
        let bits_each = 2.0 * Population::of(self).mean_squares.log2() - 1.0;
        let size = self.0.size();
        Size { bytes: size.slots * bits_each.max(1.0) / 8.0, ..size }
    }

    fn cost(&self, resources: Resources) -> Result<Cost> {
        const PER_MOVE: f64 = 1.3e-9;
        const PER_RANKED_MOVE: f64 = 1e-8;
        let ((cells, lists), size, population) = (Grid::size_for(&self.0), self.size(), Population::of(self));
        let layers = (1..=self.last_layer()).map(|layer| self.extents(layer));
        let (largest_block, largest_layer, widest_layer) = layers.fold((0, 0, 0), |most, extents| {
            let sizes = extents.iter().map(|extent| extent.size);
            (sizes.clone().fold(most.0, u64::max), sizes.sum::<u64>().max(most.1), extents.len().max(most.2))
        });
        let thread = largest_block as f64 * 6.0 + f64::from(self.last_layer()) * 6144.0 + 200_000.0;
        let bookkeeping = (largest_layer * 4
            + widest_layer as u64 * BYTES_PER_BLOCK * 16
            + self.0.arm(0, RIGHT).counts.bytes()) as f64;
        let own =
            cells * if self.fits_bytes() { 2.0 } else { 4.0 } + lists + thread * resources.threads as f64 + bookkeeping;
        // In a thin box few positions share a right arm.
        let ranked_moves = |core: usize| {
            partitions(self.0.arm(core, RIGHT)) as f64
                * (self.0.cores[core].area() as f64 + population.mean_squares / 2.0)
        };
        let seconds = size.slots * (population.mean_squares + 20.0) * PER_MOVE
            + (0..self.0.cores.len()).map(ranked_moves).sum::<f64>() * PER_RANKED_MOVE
            + size.blocks as f64 * 1e-5;
        Ok(Cost::in_memory(resources, own, size.bytes / 20.0, seconds / resources.threads as f64))
    }

    fn solve(&self, job: &Job<'_>) -> Result<()> {
        if self.cost(job.resources)?.memory * 5 / 4 + (40 << 20) <= job.resources.memory() {
            job.resources.prefer_speed();
        }
        if self.fits_bytes() { self.solve_with::<u16>(job) } else { self.solve_with::<u32>(job) }
    }
}
