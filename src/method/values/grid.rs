//! Holds every position's values in memory, and says where each move leads.
//!
//! A core's positions form a matrix, with a row for each right arm and a column for each top arm. A bite leaves a core
//! that depends on the bite alone, a right arm that does not depend on the top arm, and the other way round. So a move's
//! place is the sum of a row's start and a column, and each is worked out once for many positions.

use super::packed::Pair;
use crate::method::blocks::{Arm, Bites, Blocks, RIGHT, TOP, children};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU16, AtomicU32, Ordering::Relaxed};

/// A Grundy value in the low half. In the high half, the position's *appeal* to a player who can move to it, so that
/// the greatest cell is the best move.
pub trait Cell: Default + Send + Sync {
    const HALF: u32;
    /// Above every value that fits.
    const LIMIT: u32 = 1 << Self::HALF;

    fn get(&self) -> u32;

    fn set(&self, bits: u32);

    /// A quick loss appeals most, and a quick win least.
    #[inline]
    fn bits([grundy, half]: Pair) -> u32 {
        (if grundy == 0 { Self::LIMIT - 1 - u32::from(half) } else { half.into() }) << Self::HALF | u32::from(grundy)
    }

    /// The values of a position from its Grundy value and the cell of its best move.
    #[inline]
    fn pair(grundy: usize, best: u32) -> Pair {
        let appeal = best >> Self::HALF;
        [grundy as u16, if grundy == 0 { appeal + 1 } else { Self::LIMIT - 1 - appeal } as u16]
    }
}

impl Cell for AtomicU16 {
    const HALF: u32 = 8;

    #[inline(always)]
    fn get(&self) -> u32 {
        self.load(Relaxed).into()
    }

    #[inline(always)]
    fn set(&self, bits: u32) {
        self.store(bits as u16, Relaxed);
    }
}

impl Cell for AtomicU32 {
    const HALF: u32 = 16;

    #[inline(always)]
    fn get(&self) -> u32 {
        self.load(Relaxed)
    }

    #[inline(always)]
    fn set(&self, bits: u32) {
        self.store(bits, Relaxed);
    }
}

/// Where a core's matrix lies.
struct Matrix {
    start: usize,
    cols: usize,
    /// If a bound on squares shortens some rows: where each starts.
    row_starts: Vec<usize>,
}

pub struct Grid<'a> {
    blocks: &'a Blocks,
    matrices: Vec<Matrix>,
    pub cells: usize,
    /// By core, side and area: [`Self::after_core_bites`] of every partition, where that is worth keeping.
    kept: Vec<[Vec<OnceLock<Vec<u32>>>; 2]>,
}

fn partitions(arm: &Arm) -> usize {
    arm.start(arm.max_area + 1)
}

/// For each area of a core's right arm: how many top arms fit beside it.
fn row_lengths(blocks: &Blocks, core: usize) -> impl Iterator<Item = (usize, usize)> {
    let ([right, top], room) =
        (&blocks.cores[core].arms, blocks.diagrams.last_layer() as usize - blocks.cores[core].area());
    (0..=right.max_area).map(move |area| (right.size(area), top.start(top.max_area.min(room - area) + 1)))
}

/// A list is kept if it is used many times, and is small beside the matrix.
fn is_kept(blocks: &Blocks, core: usize, side: usize) -> bool {
    let [own, other] = [side, 1 - side].map(|side| partitions(blocks.arm(core, side)));
    (other >= blocks.cores[core].area() || own == 1) && !(blocks.symmetric && side == TOP)
}

impl<'a> Grid<'a> {
    /// The cells, and the bytes of all else.
    pub fn size_for(blocks: &Blocks) -> (f64, f64) {
        let cells = |core| row_lengths(blocks, core).map(|(rows, cols)| rows as f64 * cols as f64).sum::<f64>();
        let lists = |core: usize| {
            let kept = [RIGHT, TOP].into_iter().filter(|&side| is_kept(blocks, core, side));
            let rows = if blocks.bound.is_cut() { partitions(blocks.arm(core, RIGHT)) * 8 } else { 0 };
            (rows + kept.map(|side| partitions(blocks.arm(core, side)) * blocks.cores[core].area() * 4).sum::<usize>())
                as f64
        };
        ((0..blocks.cores.len()).map(cells).sum(), (0..blocks.cores.len()).map(lists).sum())
    }

    pub fn new(blocks: &'a Blocks) -> Self {
        let mut cells = 0;
        let matrix = |core| {
            let mut matrix = Matrix { start: cells, cols: partitions(blocks.arm(core, TOP)), row_starts: Vec::new() };
            for (rows, cols) in row_lengths(blocks, core) {
                matrix
                    .row_starts
                    .extend((0..if blocks.bound.is_cut() { rows } else { 0 }).map(|row| cells + row * cols));
                cells += rows * cols;
            }
            matrix
        };
        let matrices = (0..blocks.cores.len()).map(matrix).collect();
        let lists = |core, side| {
            (0..=blocks.arm(core, side).max_area)
                .filter(|_| is_kept(blocks, core, side))
                .map(|_| OnceLock::new())
                .collect()
        };
        Self {
            blocks,
            matrices,
            cells,
            kept: (0..blocks.cores.len()).map(|core| [lists(core, RIGHT), lists(core, TOP)]).collect(),
        }
    }

    /// `row` counts the right arms of every area.
    #[inline]
    pub fn row_start(&self, core: usize, row: usize) -> usize {
        let matrix = &self.matrices[core];
        matrix.row_starts.get(row).copied().unwrap_or(matrix.start + row * matrix.cols)
    }

    /// The bites in a core, by row, then column, each counted from 0, with the core that it leaves.
    pub fn core_bites(&self, core: usize) -> Vec<([usize; 2], usize)> {
        let [rows, cols] = self.blocks.cores[core].sides();
        let bites = (0..rows).flat_map(|row| (0..cols).map(move |col| [row, col])).skip(1);
        bites.map(|bite| (bite, self.blocks.last_core_without(bite))).collect()
    }

    /// For some partitions of one arm: what each of `bites` leaves of that arm, as a row or column of its core.
    pub fn after_core_bites(
        &self,
        core: usize,
        side: usize,
        area: usize,
        ranks: Range<usize>,
        bites: &[([usize; 2], usize)],
    ) -> std::borrow::Cow<'_, [u32]> {
        let size = self.blocks.arm(core, side).size(area);
        if self.blocks.symmetric && side == TOP {
            // A top arm is a right arm under the mirrored bites.
            let (mirror, width) =
                (self.after_core_bites(core, RIGHT, area, ranks, bites), self.blocks.cores[core].sides()[TOP]);
            let turned = bites.iter().map(|([row, col], _)| col * width + row - 1).collect::<Vec<_>>();
            return mirror.chunks(bites.len().max(1)).flat_map(|list| turned.iter().map(|&at| list[at])).collect();
        }
        match self.kept[core][side].get(area) {
            Some(kept) => kept.get_or_init(|| self.bite_core(core, side, area, 0..size, bites))
                [ranks.start * bites.len()..ranks.end * bites.len()]
                .into(),
            None => self.bite_core(core, side, area, ranks, bites).into(),
        }
    }

    fn bite_core(
        &self,
        core: usize,
        side: usize,
        area: usize,
        ranks: Range<usize>,
        bites: &[([usize; 2], usize)],
    ) -> Vec<u32> {
        let (arm, sides) = (self.blocks.arm(core, side), self.blocks.cores[core].sides());
        let (mut lines, mut left) = (vec![0; sides[side]], Vec::with_capacity(ranks.len() * bites.len()));
        for rank in ranks {
            arm.unrank(area, rank, &mut lines[..arm.parts]);
            left.extend(bites.iter().map(|&(bite, smaller)| {
                let (arm, edge) = (self.blocks.arm(smaller, side), self.blocks.cores[smaller].sides()[1 - side]);
                let length = |(line, &part): (usize, &u32)| {
                    if line < bite[side] { part as usize + sides[1 - side] } else { bite[1 - side] }
                };
                let (area, rank) =
                    arm.rank(lines.iter().enumerate().map(length).map(|length| length.saturating_sub(edge) as u32));
                (arm.start(area) + rank) as u32
            }));
        }
        left
    }

    /// For the same partitions: what each bite in the arm itself leaves.
    pub fn after_arm_bites(&self, core: usize, side: usize, area: usize, ranks: Range<usize>) -> Vec<u32> {
        children(self.blocks.arm(core, side), area, Bites::All, ranks)
    }
}
