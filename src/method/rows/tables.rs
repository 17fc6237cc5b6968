//! What the solver looks up, made once for a run.

use super::index::Rows;
use super::leaves::{LastRows, Leaves};
use crate::kernel::{MAX_LEAF, SHORT_SPAN};
use rayon::prelude::*;

/// Lists of counts are read this many at a time.
pub const SPARE_COUNTS: usize = 16;

/// Where the recursion changes its manner. These change speed, never results.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The most diagrams in a leaf.
    pub leaf: usize,
    /// A leaf has short paths if it can have this many diagrams with them.
    pub least_short_leaf: usize,
    /// The most in a tile, which is solved within the first-level cache. Checkpoints are cut to it.
    pub tile: usize,
}

pub const TUNING: Tuning = Tuning { leaf: MAX_LEAF, least_short_leaf: 1000, tile: 1 << 17 };

/// The tables for a position's last few rows.
pub struct Level {
    pub leaf_width: usize,
    pub tile_width: usize,
    pub leaves: Leaves,
    /// By the length of the first of the rows: its part of a fingerprint.
    pub fingerprints: Vec<u64>,
    /// By width and area: how many diagrams the box has. Empty if no positions are kept.
    pub counts: Vec<Vec<u32>>,
}

impl Level {
    /// The levels of 0, 1, … rows, up to a whole body.
    pub fn all(index: &Rows, tuning: Tuning, keeps_positions: bool) -> Vec<Self> {
        (0..=index.body_rows).into_par_iter().map(|rows| Self::new(index, tuning, rows, keeps_positions)).collect()
    }

    /// Two rows are solved in one piece, however long.
    pub fn tile_width(index: &Rows, tuning: Tuning, rows: usize) -> usize {
        if rows <= 2 { index.body_width } else { index.sizes.widest(rows, index.body_width, tuning.tile) }
    }

    /// The most diagrams in a tile of any level.
    pub fn largest_tile(index: &Rows, levels: &[Self]) -> usize {
        levels.iter().enumerate().map(|(rows, level)| index.sizes.of(rows, level.tile_width)).max().unwrap_or(1)
    }

    fn new(index: &Rows, tuning: Tuning, rows: usize, keeps_positions: bool) -> Self {
        let first_row = index.head_rows + index.body_rows - rows;
        let tile_width = Self::tile_width(index, tuning, rows);
        let short_leaf = SHORT_SPAN.checked_sub(rows).map_or(0, |width| index.sizes.of(rows, width.min(tile_width)));
        let is_short = short_leaf >= tuning.least_short_leaf.min(index.sizes.of(rows, tile_width));
        let row_fingerprint = index.row_fingerprint();
        let (leaves, leaf_width) =
            Leaves::new(&index.sizes, LastRows { first_row, rows, row_fingerprint }, tile_width, tuning.leaf, is_short);
        // Each list runs on to the greatest area that a box one wider has.
        let of_width = |width| {
            (0..=rows * (width + 1) + SPARE_COUNTS).map(|area| index.areas.count(rows, width, area) as u32).collect()
        };
        let is_numbered = keeps_positions && (rows > 2 || rows == index.body_rows);
        Self {
            leaf_width,
            tile_width,
            leaves,
            fingerprints: (0..=index.body_width).map(|length| row_fingerprint(first_row, length)).collect(),
            counts: if is_numbered { (0..=index.body_width).map(of_width).collect() } else { Vec::new() },
        }
    }
}
