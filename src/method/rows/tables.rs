//! What the solver looks up, made once for a run.

use super::boxes::advance;
use super::index::Rows;
use crate::bound::digest::row_fingerprint;
use crate::kernel::leaf::{MAX_LEAF, MAX_SPAN, path};
use rayon::prelude::*;

/// Lists of counts are read this many at a time.
pub const SPARE_COUNTS: usize = 16;

/// Where the recursion changes its manner. These change speed, never results.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The most diagrams in a leaf.
    pub leaf: usize,
    /// The most in a tile, which is solved within the first-level cache.
    pub tile: usize,
}

pub const TUNING: Tuning = Tuning { leaf: MAX_LEAF, tile: 1 << 17 };

/// What a leaf's diagram adds to a loss.
#[derive(Clone, Copy, Default)]
pub struct Ending {
    pub fingerprint: u64,
    pub area: u32,
    /// Among the diagrams of its area.
    pub rank: u32,
}

/// The tables for a position's last few rows.
pub struct Level {
    pub leaf_width: usize,
    pub tile_width: usize,
    pub paths: Box<[u32; MAX_LEAF]>,
    endings: Box<[Ending; MAX_LEAF]>,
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

    #[inline(always)]
    pub fn ending(&self, rank: u16) -> Ending {
        self.endings[usize::from(rank) % MAX_LEAF]
    }

    fn new(index: &Rows, tuning: Tuning, rows: usize, keeps_positions: bool) -> Self {
        let first_row = index.head_rows + index.body_rows - rows;
        let tile_width = Self::tile_width(index, tuning, rows);
        let leaf_width = index.sizes.widest(rows, tile_width.min(MAX_SPAN - rows), tuning.leaf);
        let (mut paths, mut endings) = (Box::new([0; MAX_LEAF]), Box::new([Ending::default(); MAX_LEAF]));
        let (mut diagram, mut ranks) = (vec![0; rows], vec![0; rows * leaf_width + 1]);
        for (place, ending) in
            paths.iter_mut().zip(&mut *endings).take(if rows < 3 { 0 } else { index.sizes.of(rows, leaf_width) })
        {
            let of_row = |(row, &length): (usize, &u32)| row_fingerprint(first_row + row, length as usize);
            let (fingerprint, area) =
                (diagram.iter().enumerate().map(of_row).fold(0, u64::wrapping_add), diagram.iter().sum());
            *ending = Ending { fingerprint, area, rank: ranks[area as usize] };
            (*place, ranks[area as usize]) = (path(&diagram), ranks[area as usize] + 1);
            advance(&mut diagram);
        }
        // Each list runs on to the greatest area that a box one wider has.
        let of_width = |width| {
            (0..=rows * (width + 1) + SPARE_COUNTS).map(|area| index.areas.count(rows, width, area) as u32).collect()
        };
        let is_ranked = keeps_positions && (rows > 2 || rows == index.body_rows);
        Self {
            leaf_width,
            tile_width,
            paths,
            endings,
            fingerprints: (0..=index.body_width).map(|length| row_fingerprint(first_row, length)).collect(),
            counts: if is_ranked { (0..=index.body_width).map(of_width).collect() } else { Vec::new() },
        }
    }
}
