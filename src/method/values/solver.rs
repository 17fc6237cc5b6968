//! Finds the values of a block's positions from those of their moves.

use super::grid::{Cell, Grid};
use super::packed::Pair;
use crate::method::blocks::{Block, Blocks, RIGHT, TOP};
use rayon::prelude::*;
use std::ops::Range;

/// The most rows, and the most columns, whose moves are listed at once.
const BAND: usize = 256;

pub struct Solver<'a, C> {
    blocks: &'a Blocks,
    grid: Grid<'a>,
    cells: Vec<C>,
}

impl<'a, C: Cell> Solver<'a, C> {
    pub fn new(blocks: &'a Blocks) -> Self {
        let grid = Grid::new(blocks);
        Self { blocks, cells: (0..grid.cells).into_par_iter().map(|_| C::default()).collect(), grid }
    }

    /// Makes a block's values, and its mirror image's, known to later layers.
    pub fn keep(&self, block: Block, pairs: &[Pair]) {
        let [rows, cols] = self.blocks.sizes(block);
        let [first_row, first_col] =
            [RIGHT, TOP].map(|side| self.blocks.arm(block.core, side).start(block.areas[side]));
        for (row, pairs) in pairs.chunks(cols).enumerate() {
            let cells = &self.cells[self.grid.row_start(block.core, first_row + row) + first_col..];
            cells.iter().zip(pairs).for_each(|(cell, &pair)| cell.set(C::bits(pair)));
        }
        for col in 0..if self.blocks.extent(block).mirrored { cols } else { 0 } {
            let cells = &self.cells[self.grid.row_start(block.core, first_col + col) + first_row..][..rows];
            cells.iter().zip(pairs[col..].iter().step_by(cols)).for_each(|(cell, &pair)| cell.set(C::bits(pair)));
        }
    }

    /// All earlier layers must be kept.
    pub fn solve(&self, block: Block) -> Vec<Pair> {
        let [rows, cols] = self.blocks.sizes(block);
        let mut pairs = vec![[0; 2]; rows * cols];
        if self.blocks.layer(block) > 1 {
            let bites = self.grid.core_bites(block.core);
            pairs
                .par_chunks_mut(BAND * cols)
                .enumerate()
                .for_each(|(band, pairs)| self.solve_band(block, &bites, band * BAND, pairs));
        }
        pairs
    }

    fn solve_band(&self, block: Block, bites: &[([usize; 2], usize)], first_row: usize, pairs: &mut [Pair]) {
        let (Block { core, areas }, cols, grid) = (block, self.blocks.sizes(block)[TOP], &self.grid);
        let lists = |side, ranks: Range<usize>| {
            (
                grid.after_core_bites(core, side, areas[side], ranks.clone(), bites),
                grid.after_arm_bites(core, side, areas[side], ranks),
            )
        };
        let [own_row, own_col] = [RIGHT, TOP].map(|side| self.blocks.arm(core, side).start(areas[side]));
        let (rows_by_core, rows_by_arm) = lists(RIGHT, first_row..first_row + pairs.len() / cols);
        let (mut marks, mut core_rows, mut arm_rows) =
            (Marks::new::<C>(self.blocks.layer(block)), Vec::new(), Vec::new());
        for first_col in (0..cols).step_by(BAND) {
            let (cols_by_core, cols_by_arm) = lists(TOP, first_col..cols.min(first_col + BAND));
            for (row, pairs) in pairs.chunks_mut(cols).enumerate() {
                core_rows.clear();
                core_rows.extend(
                    bites
                        .iter()
                        .zip(&rows_by_core[row * bites.len()..])
                        .map(|(&(_, left), &row)| grid.row_start(left, row as usize)),
                );
                arm_rows.clear();
                arm_rows.extend(
                    rows_by_arm[row * areas[RIGHT]..][..areas[RIGHT]]
                        .iter()
                        .map(|&row| grid.row_start(core, row as usize) + own_col + first_col),
                );
                let own = grid.row_start(core, own_row + first_row + row);
                for (col, pair) in pairs[first_col..].iter_mut().take(BAND).enumerate() {
                    let by_core = core_rows
                        .iter()
                        .zip(&cols_by_core[col * bites.len()..])
                        .map(|(start, &col)| start + col as usize);
                    let by_top = cols_by_arm[col * areas[TOP]..][..areas[TOP]].iter().map(|&col| own + col as usize);
                    let best = marks.add(&self.cells, by_core).max(marks.add(&self.cells, by_top));
                    let best = best.max(marks.add(&self.cells, arm_rows.iter().map(|start| start + col)));
                    *pair = C::pair(marks.take_least_missing(), best);
                }
            }
        }
    }
}

/// The Grundy values that one position's moves lead to.
struct Marks {
    /// A byte for every value that fits a cell, so that none needs a check.
    is_reached: Vec<u8>,
    /// Every value is below this.
    used: usize,
}

impl Marks {
    fn new<C: Cell>(squares: u32) -> Self {
        Self { is_reached: vec![0; C::LIMIT as usize + 16], used: (squares as usize).next_multiple_of(16) }
    }

    /// Returns the greatest of the cells.
    #[inline(always)]
    fn add<C: Cell>(&mut self, cells: &[C], places: impl Iterator<Item = usize>) -> u32 {
        let is_reached = &mut self.is_reached[..C::LIMIT as usize];
        places.fold(0, |best, place| {
            let bits = cells[place].get();
            is_reached[(bits % C::LIMIT) as usize] = 1;
            best.max(bits)
        })
    }

    #[inline(always)]
    fn take_least_missing(&mut self) -> usize {
        const ALL_REACHED: u128 = u128::MAX / 255;
        let (groups, mut least) = (self.is_reached[..self.used].as_chunks_mut::<16>().0, 0);
        // From the top down, so that no branch depends on where the gap is.
        for (number, group) in groups.iter_mut().enumerate().rev() {
            let missing = u128::from_le_bytes(std::mem::take(group)) ^ ALL_REACHED;
            least = if missing == 0 { least } else { number * 16 + missing.trailing_zeros() as usize / 8 };
        }
        least
    }
}
