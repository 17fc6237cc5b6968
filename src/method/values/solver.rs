//! Finds the values of a block's positions from those of their moves.

use super::grid::Grid;
use crate::kernel::mex::{Cell, Lanes, Mex};
use crate::kernel::{Kernel, LANES, vectorised};
use crate::method::{Block, Blocks, Pair, RIGHT, TOP};
use rayon::prelude::*;

/// The most rows, and the most columns, whose moves are listed at once.
const BAND: usize = 256;
/// Fewer columns than this are quicker one at a time.
const LEAST_LANES: usize = 5;

/// The high half is the position's *appeal* to a player who can move to it: a quick loss most, and a quick win least.
#[inline]
fn cell_of<C: Cell>([grundy, half]: Pair) -> C {
    C::from_bits(
        (if grundy == 0 { C::LIMIT - 1 - u32::from(half) } else { half.into() }) << C::HALF | u32::from(grundy),
    )
}

/// The values of a position from its Grundy value and the cell of its best move.
#[inline]
fn pair_of<C: Cell>(grundy: u32, best: u32) -> Pair {
    let appeal = best >> C::HALF;
    [grundy as u16, if grundy == 0 { appeal + 1 } else { C::LIMIT - 1 - appeal } as u16]
}

/// A block's values, or their mirror image, as a rectangle of its core's matrix. Each array is for rows, then columns.
#[derive(Clone, Copy)]
struct Image<'a> {
    core: usize,
    first: [usize; 2],
    size: [usize; 2],
    /// From one of `pairs` to the next.
    step: [usize; 2],
    pairs: &'a [Pair],
}

impl<'a> Image<'a> {
    fn of(blocks: &Blocks, block: Block, pairs: &'a [Pair]) -> Self {
        let size = blocks.sizes(block);
        let first = [RIGHT, TOP].map(|side| blocks.arm(block.core, side).start(block.areas[side]));
        Self { core: block.core, first, size, step: [size[TOP], 1], pairs }
    }

    fn mirrored(self) -> Self {
        let [first, size, step] = [self.first, self.size, self.step].map(|[rows, cols]| [cols, rows]);
        Self { first, size, step, ..self }
    }
}

/// Where the moves of one row's positions lead.
#[derive(Default)]
struct RowMoves {
    /// For the bites in the core, then in the top arm: the row that each leads to. A column's own list gives the rest.
    starts: Vec<usize>,
    /// For each bite in the right arm, which keeps the column: the cell for the first column of the band.
    runs: Vec<usize>,
}

pub struct MoveSolver<'a, C> {
    blocks: &'a Blocks,
    kernel: Kernel,
    grid: Grid<'a>,
    cells: Vec<C>,
}

impl<'a, C: Cell> MoveSolver<'a, C> {
    pub fn new(blocks: &'a Blocks, kernel: Kernel) -> Self {
        let grid = Grid::new(blocks);
        Self { blocks, kernel, cells: bytemuck::zeroed_vec(grid.cells + LANES), grid }
    }

    /// Makes one layer's values, and their mirror images', known to later layers.
    pub fn keep(&mut self, layer: &[(Block, Vec<Pair>)]) {
        let Self { blocks, grid, cells, .. } = self;
        let mut images = Vec::new();
        for (block, pairs) in layer {
            let image = Image::of(blocks, *block, pairs);
            images.extend([image].into_iter().chain(blocks.range(*block).mirrored.then(|| image.mirrored())));
        }
        // No two images share a row of a matrix, so each can be given the cells from its first row to the next one's.
        let start = |image: &Image<'_>| grid.row_start(image.core, image.first[0]);
        images.sort_unstable_by_key(|image| std::cmp::Reverse(start(image)));
        let mut earlier = &mut cells[..];
        let parts: Vec<&mut [C]> = images.iter().filter_map(|image| earlier.split_off_mut(start(image)..)).collect();
        parts.into_par_iter().zip_eq(images).for_each(|(cells, image)| {
            for row in 0..image.size[0] {
                let first_cell = grid.row_start(image.core, image.first[0] + row) + image.first[1] - start(&image);
                let pairs = image.pairs[row * image.step[0]..].iter().step_by(image.step[1]);
                cells[first_cell..][..image.size[1]]
                    .iter_mut()
                    .zip(pairs)
                    .for_each(|(cell, &pair)| *cell = cell_of(pair));
            }
        });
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
        let Block { core, areas } = block;
        let cols = self.blocks.sizes(block)[TOP];
        let grid = &self.grid;
        let [own_row, own_col] = [RIGHT, TOP].map(|side| self.blocks.arm(core, side).start(areas[side]));
        let [moves_a_row, moves_a_col] = areas.map(|area| bites.len() + area);
        let row_lists = grid.after_bites(core, RIGHT, areas[RIGHT], first_row..first_row + pairs.len() / cols, bites);
        let mut marks = Marks::new::<C>(self.blocks.layer(block));
        let mut moves = RowMoves::default();
        let mut scratch = Vec::new();
        for first_col in (0..cols).step_by(BAND) {
            let width = BAND.min(cols - first_col);
            let col_lists = grid.after_bites(core, TOP, areas[TOP], first_col..first_col + width, bites);
            let groups = if self.kernel.has_vectors() { (width + LANES - LEAST_LANES) / LANES } else { 0 };
            let group_lists = in_lanes(&col_lists, moves_a_col, groups);
            for (row, pairs) in pairs.chunks_mut(cols).enumerate() {
                let (by_core, by_arm) = row_lists[row * moves_a_row..][..moves_a_row].split_at(bites.len());
                moves.starts.clear();
                moves
                    .starts
                    .extend(bites.iter().zip(by_core).map(|(&(_, left), &row)| grid.row_start(left, row as usize)));
                moves.starts.resize(moves_a_col, grid.row_start(core, own_row + first_row + row));
                moves.runs.clear();
                moves.runs.extend(by_arm.iter().map(|&row| grid.row_start(core, row as usize) + own_col + first_col));

                let pairs = &mut pairs[first_col..][..width];
                for (group, pairs) in pairs.chunks_mut(LANES).take(groups).enumerate() {
                    let RowMoves { starts, runs } = &moves;
                    let offsets = &group_lists[group * moves_a_col..];
                    let mex =
                        Mex { cells: &self.cells, starts, offsets, runs, shift: group * LANES, scratch: &mut scratch };
                    let [grundy, best] = vectorised!(self.kernel, |isa| mex.run(isa));
                    (0..pairs.len()).for_each(|lane| pairs[lane] = pair_of::<C>(grundy[lane], best[lane]));
                }
                for (col, pair) in pairs.iter_mut().enumerate().skip(groups * LANES) {
                    *pair = self.solve_one(&moves, col, &col_lists[col * moves_a_col..], &mut marks);
                }
            }
        }
    }

    #[inline(always)]
    fn solve_one(&self, moves: &RowMoves, col: usize, offsets: &[u32], marks: &mut Marks) -> Pair {
        let changing_column = moves.starts.iter().zip(offsets).map(|(start, &offset)| start + offset as usize);
        let keeping_column = moves.runs.iter().map(|start| start + col);
        let best = marks.add(&self.cells, changing_column).max(marks.add(&self.cells, keeping_column));
        pair_of::<C>(marks.take_least_missing() as u32, best)
    }
}

/// Turns the first columns' lists, of `each` moves, into one list for each group of columns.
fn in_lanes(lists: &[u32], each: usize, groups: usize) -> Vec<Lanes> {
    let mut lanes = vec![[0; LANES]; groups * each];
    for (col, list) in lists.chunks(each.max(1)).take(groups * LANES).enumerate() {
        lanes[col / LANES * each..].iter_mut().zip(list).for_each(|(lanes, &offset)| lanes[col % LANES] = offset);
    }
    lanes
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
            let bits: u32 = cells[place].into();
            is_reached[(bits % C::LIMIT) as usize] = 1;
            best.max(bits)
        })
    }

    #[inline(always)]
    fn take_least_missing(&mut self) -> usize {
        const ALL_REACHED: u128 = u128::MAX / 255;
        let groups = self.is_reached[..self.used].as_chunks_mut::<16>().0;
        let mut least = 0;
        // From the top down, so that no branch depends on where the gap is.
        for (number, group) in groups.iter_mut().enumerate().rev() {
            let missing = u128::from_le_bytes(std::mem::take(group)) ^ ALL_REACHED;
            least = if missing == 0 { least } else { number * 16 + missing.trailing_zeros() as usize / 8 };
        }
        least
    }
}
