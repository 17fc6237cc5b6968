//! The values of a whole box, as a sweep leaves them, read out in the order of a table's blocks.

use super::sweep::{Sweep, SweptBox};
use crate::error::Result;
use crate::method::{Block, Blocks, Job, Pair, RIGHT, TOP};
use std::sync::OnceLock;

/// A position's *address* is its first row, shifted by this, plus the serial of its other rows.
const FIRST_ROW_SHIFT: u32 = 48;

pub struct Swept<'a> {
    swept_box: &'a SweptBox,
    by_first_row: Vec<Vec<Pair>>,
}

impl<'a> Swept<'a> {
    /// `on_solved` hears how many more positions are solved.
    pub fn solve(swept_box: &'a SweptBox, job: &Job<'_>, mut on_solved: impl FnMut(u64)) -> Result<Self> {
        let kept = vec![OnceLock::new(); swept_box.width + 1];
        let mut sweep = Sweep::new(swept_box, 0);
        let mut done = 0;
        while done < swept_box.width {
            job.check_cancelled()?;
            let band = sweep.band_after(done, job.resources.threads);
            let keep = &|first_row: usize, pairs| drop(kept[first_row].set(pairs));
            sweep.solve(band.clone(), job.resources.threads, job.resources.kernel, keep);
            on_solved(swept_box.positions_through(*band.end()) - swept_box.positions_through(done));
            done = *band.end();
        }
        Ok(Self {
            swept_box,
            by_first_row: kept.into_iter().map(|pairs| pairs.into_inner().unwrap_or_default()).collect(),
        })
    }

    /// One row's part of an address.
    #[inline]
    fn term(&self, row: usize, length: usize) -> u64 {
        match row {
            0 => (length as u64) << FIRST_ROW_SHIFT,
            _ => self.swept_box.sizes.before(self.swept_box.rows - row, length) as u64,
        }
    }

    /// Blocks with the same key differ in the last row alone, and so are read from the same lines of the cache.
    pub fn neighbourhood(&self, blocks: &Blocks, block: Block) -> [usize; 2] {
        let [core_rows, core_cols] = blocks.cores[block.core].sides();
        if core_rows == self.swept_box.rows {
            [usize::MAX, blocks.layer(block) as usize - core_cols]
        } else {
            [block.core, block.areas[RIGHT]]
        }
    }

    pub fn of_block(&self, blocks: &Blocks, block: Block) -> Vec<Pair> {
        let core = &blocks.cores[block.core];
        let [core_rows, core_cols] = core.sides();
        let of_row = |row: usize, part: usize| self.term(row, core_cols + part) - self.term(row, core_cols);
        let of_column = |col: usize, height: usize| {
            (core_rows..core_rows + height).map(|row| self.term(row, col + 1) - self.term(row, col)).sum()
        };
        let of_core: u64 = (0..core_rows).map(|row| self.term(row, core_cols)).sum();
        let rights = core.arms[RIGHT].sums(block.areas[RIGHT], &of_row);
        let tops = core.arms[TOP].sums(block.areas[TOP], &of_column);
        let at = |address: u64| {
            let address = address + of_core;
            self.by_first_row[(address >> FIRST_ROW_SHIFT) as usize][(address % (1 << FIRST_ROW_SHIFT)) as usize]
        };
        // One long loop lets many reads from memory overlap.
        if let [top] = tops[..] {
            return rights.iter().map(|right| at(right + top)).collect();
        }
        let mut pairs = Vec::with_capacity(rights.len() * tops.len());
        rights.iter().for_each(|right| pairs.extend(tops.iter().map(|top| at(right + top))));
        pairs
    }
}
