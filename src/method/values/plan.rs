//! Predicts the two ways to find values, and picks one.

use super::costs::{PER_BLOCK, PER_LONE_MOVE, PER_MOVE, PER_STORED_POSITION, PER_SWEPT_BYTE, SERIAL_SHARE};
use super::grid::{Grid, partitions};
use super::{BATCH_LAYERS, BATCH_POSITIONS, ValueBlocks};
use crate::method::on_threads;
use crate::method::{
    BYTES_PER_BLOCK, Cost, Index, Method, Pair, Population, RIGHT, Resources, Resume, Solver, Suitability,
};

#[derive(Clone, Copy)]
pub enum Way {
    /// It looks every move up, for sixteen positions at once where blocks are wide enough.
    Moves,
    /// It sweeps the whole box, and then stores the layers.
    Rows,
}

#[derive(Default)]
struct Largest {
    block: u64,
    layer: u64,
    blocks_in_layer: u64,
}

impl ValueBlocks {
    pub(super) fn plan(&self, resources: Resources) -> (Way, Cost) {
        let mut largest = Largest::default();
        for block_ranges in (1..=self.last_layer()).map(|layer| self.block_ranges(layer)) {
            let sizes = block_ranges.iter().map(|range| range.size);
            largest.block = sizes.clone().fold(largest.block, u64::max);
            largest.layer = largest.layer.max(sizes.sum());
            largest.blocks_in_layer = largest.blocks_in_layer.max(block_ranges.len() as u64);
        }
        let bookkeeping = largest.blocks_in_layer * BYTES_PER_BLOCK * 16 + self.blocks.arm(0, RIGHT).counts.bytes();
        let by_moves = self.cost_by_moves(resources, &largest, bookkeeping as f64);
        let by_rows = self.cost_by_rows(resources, &largest, bookkeeping as f64);
        let suitability = |cost| Suitability::of(cost, 0.0, resources);
        let prefers_rows = suitability(&by_rows) < suitability(&by_moves);
        if resources.only_solver.map_or(prefers_rows, |only| only == Solver::Rows) {
            (Way::Rows, by_rows)
        } else {
            (Way::Moves, by_moves)
        }
    }

    fn cost_by_moves(&self, resources: Resources, largest: &Largest, bookkeeping: f64) -> Cost {
        let (cells, lists) = Grid::size_for(&self.blocks);
        let size = self.size();
        let mean_squares = Population::of(self).mean_squares;
        let threads = resources.threads as f64;
        let thread = largest.block as f64 * 6.0 + f64::from(self.last_layer()) * 6144.0 + 200_000.0;
        let cell_bytes = if self.fits_bytes() { 2.0 } else { 4.0 };
        let own = cells * cell_bytes + lists + thread * threads + largest.layer as f64 * 4.0 + bookkeeping;
        // In a thin box few positions share a right arm.
        let lone_moves = |core: usize| {
            partitions(self.blocks.arm(core, RIGHT)) as f64
                * (self.blocks.cores[core].area() as f64 + mean_squares / 2.0)
        };
        let seconds = size.bits * (mean_squares + 20.0) * PER_MOVE
            + (0..self.blocks.cores.len()).map(lone_moves).sum::<f64>() * PER_LONE_MOVE
            + size.blocks as f64 * PER_BLOCK;
        Cost::in_memory(resources, own, size.bytes / 20.0, on_threads(seconds, resources.threads, SERIAL_SHARE))
    }

    fn cost_by_rows(&self, resources: Resources, largest: &Largest, bookkeeping: f64) -> Cost {
        /// Its addresses or fingerprints, its values, and their code.
        const BYTES_IN_BLOCK: f64 = 20.0;
        const ARENA_BYTES: f64 = (5 << 20) as f64;
        let swept_box = self.swept_box();
        let size = self.size();
        let threads = resources.threads as f64;
        let values = swept_box.positions_through(swept_box.width) as f64 * size_of::<Pair>() as f64;
        let thread = swept_box.thread_bytes() + largest.block as f64 * BYTES_IN_BLOCK;
        // A batch's blocks wait together, and the threads' arenas keep what the sweep has freed.
        let batch = (largest.blocks_in_layer * BATCH_LAYERS as u64 * BYTES_PER_BLOCK) as f64 + ARENA_BYTES;
        let own = values + swept_box.row_state_bytes() + thread * threads + bookkeeping + batch;
        let storing = size.bits * PER_STORED_POSITION + size.blocks as f64 * PER_BLOCK + values * PER_SWEPT_BYTE;
        let storing = on_threads(storing, resources.threads, SERIAL_SHARE);
        let waiting = size.bytes.min(size.bytes / 20.0 + BATCH_POSITIONS as f64 * 8.0);
        let cost = Cost::in_memory(resources, own, waiting, swept_box.seconds(resources.threads) + storing);
        Cost { resume: Resume::SolvesAgain, manner: Some("by rows"), ..cost }
    }
}
