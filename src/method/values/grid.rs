//! Places every position's values in memory, and says where each move leads.
//!
//! A core's positions form a matrix, with a row for each right arm and a column for each top arm. A bite leaves a core
//! that depends on the bite alone, a right arm that does not depend on the top arm, and the other way round. So a move's
//! place is the sum of a row's start and a column, and each is worked out once for many positions.

use crate::method::blocks::children;
use crate::method::{Arm, Bites, Blocks, RIGHT, TOP};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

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
    /// By core, side and area: [`Self::after_bites`] of every partition, where that is worth keeping.
    kept: Vec<[Vec<OnceLock<Vec<u32>>>; 2]>,
}

pub fn partitions(arm: &Arm) -> usize {
    arm.start(arm.max_area + 1)
}

/// For each area of a core's right arm: how many top arms fit beside it.
fn row_lengths(blocks: &Blocks, core: usize) -> impl Iterator<Item = (usize, usize)> {
    let [right, top] = &blocks.cores[core].arms;
    let room = blocks.diagrams.last_layer() as usize - blocks.cores[core].area();
    (0..=right.max_area).map(move |area| (right.size(area), top.start(top.max_area.min(room - area) + 1)))
}

/// How many moves an arm's list has for each partition, on average.
fn mean_moves(blocks: &Blocks, core: usize, side: usize) -> usize {
    let arm = blocks.arm(core, side);
    blocks.cores[core].area()
        + (0..=arm.max_area).map(|area| area * arm.size(area)).sum::<usize>() / partitions(arm)
        + 1
}

/// A list is kept if it is used many times, and is small beside the matrix.
fn is_kept(blocks: &Blocks, core: usize, side: usize) -> bool {
    let [own, other] = [side, 1 - side].map(|side| partitions(blocks.arm(core, side)));
    other >= 2 * mean_moves(blocks, core, side) || own == 1
}

impl<'a> Grid<'a> {
    /// The cells, and the bytes of all else.
    pub fn size_for(blocks: &Blocks) -> (f64, f64) {
        let cells = |core| row_lengths(blocks, core).map(|(rows, cols)| rows as f64 * cols as f64).sum::<f64>();
        let lists = |core: usize| {
            let kept = [RIGHT, TOP].into_iter().filter(|&side| is_kept(blocks, core, side));
            let rows = if blocks.bound.is_cut() { partitions(blocks.arm(core, RIGHT)) * 8 } else { 0 };
            (rows
                + kept
                    .map(|side| partitions(blocks.arm(core, side)) * mean_moves(blocks, core, side) * 4)
                    .sum::<usize>()) as f64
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
            let areas = if is_kept(blocks, core, side) { blocks.arm(core, side).max_area + 1 } else { 0 };
            vec![OnceLock::new(); areas]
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

    /// For some partitions of one arm: what each of the core's `bites` leaves of that arm, as a row or column of the
    /// core that is left, and then what each bite in the arm itself leaves.
    pub fn after_bites(
        &self,
        core: usize,
        side: usize,
        area: usize,
        serials: Range<usize>,
        bites: &[([usize; 2], usize)],
    ) -> Cow<'_, [u32]> {
        let size = self.blocks.arm(core, side).size(area);
        let each = bites.len() + area;
        match self.kept[core][side].get(area) {
            Some(kept) => kept.get_or_init(|| self.list(core, side, area, 0..size, bites))
                [serials.start * each..serials.end * each]
                .into(),
            None => self.list(core, side, area, serials, bites).into(),
        }
    }

    fn list(
        &self,
        core: usize,
        side: usize,
        area: usize,
        serials: Range<usize>,
        bites: &[([usize; 2], usize)],
    ) -> Vec<u32> {
        let arm = self.blocks.arm(core, side);
        let sides = self.blocks.cores[core].sides();
        let mut left = Vec::with_capacity(serials.len() * (bites.len() + area));
        if self.blocks.symmetric && side == TOP {
            // A top arm is a right arm under the mirrored bites.
            for mirror in self.after_bites(core, RIGHT, area, serials, bites).chunks((bites.len() + area).max(1)) {
                left.extend(bites.iter().map(|([row, col], _)| mirror[col * sides[TOP] + row - 1]));
                left.extend(&mirror[bites.len()..]);
            }
            return left;
        }
        let mut lines = vec![0; sides[side]];
        let in_arm = children(arm, area, Bites::All, serials.clone());
        for (number, serial) in serials.enumerate() {
            arm.fill_from_serial(area, serial, &mut lines[..arm.parts]);
            left.extend(bites.iter().map(|&(bite, smaller)| {
                let arm = self.blocks.arm(smaller, side);
                let edge = self.blocks.cores[smaller].sides()[1 - side];
                let length = |(line, &part): (usize, &u32)| {
                    if line < bite[side] { part as usize + sides[1 - side] } else { bite[1 - side] }
                };
                let (area, serial) =
                    arm.serial(lines.iter().enumerate().map(length).map(|length| length.saturating_sub(edge) as u32));
                (arm.start(area) + serial) as u32
            }));
            left.extend(&in_arm[number * area..][..area]);
        }
        left
    }
}
