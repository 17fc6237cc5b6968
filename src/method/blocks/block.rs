//! Solves one block: a position loses if no bite wins in its right arm, its top arm or its core.

use super::arm_state::{ArmState, Tuning};
use super::core_bites::{Corner, Frame, Piece, copy_pieces, growth};
use super::index::{Block, Blocks, RIGHT, TOP};
use super::moves::Bites;
use crate::game::LossSummary;
use crate::kernel::gather::Gather;
use crate::kernel::matrix::{Band, Loss, increment};
use crate::kernel::{RowLayout, Transpose, add_counters, losses_of, vectorised};
use crate::system::zeroed_buffer;
use rayon::prelude::*;

/// The rows in one unit of parallel work: one pass of the transposer, and small enough to stay in cache.
pub const BAND: usize = 512;

pub struct Task<'a> {
    pub blocks: &'a Blocks,
    pub tuning: &'a Tuning,
    pub block: Block,
    /// Their strips hold every earlier block.
    pub arms: [&'a ArmState; 2],
    pub pieces: Vec<(Piece, Corner<'a>)>,
}

impl Task<'_> {
    /// The losing positions, in order. `inspect` sees every band.
    pub fn losses(&self, inspect: &(dyn Fn(&Band<'_>) + Sync)) -> Vec<Loss> {
        let cols = self.blocks.sizes(self.block)[TOP];
        let shape = RowLayout::padded(cols, self.tuning.planes);
        let mut bands = self.sweep(Bites::All, [0, 0], |first_row, wins| {
            let band = Band { first_row, wins, shape };
            inspect(&band);
            vectorised!(self.tuning.kernel, |_| losses_of(&band, cols))
        });
        if bands.len() == 1 { bands.swap_remove(0) } else { bands.concat() }
    }

    /// What the next core's blocks need of this one, from row and column `from` on.
    pub fn corner(&self, from: [usize; 2], losses: &[Loss]) -> (Frame, Vec<u64>) {
        let cols = self.blocks.sizes(self.block)[TOP];
        let whole = RowLayout::padded(cols, self.tuning.planes);
        let kept = from[TOP] / 64..cols.div_ceil(64);
        let bands = self.sweep(Bites::Edge, from, |first_row, wins| {
            let end_row = first_row + wins.len() / whole.row_words();
            let first_at = |row: usize| losses.partition_point(|loss| (loss[RIGHT] as usize) < row);
            for &[row, col] in &losses[first_at(first_row)..first_at(end_row)] {
                increment(&mut wins[(row as usize - first_row) * whole.row_words()..], whole, col as usize);
            }
            let wanted = &wins[from[RIGHT].saturating_sub(first_row) * whole.row_words()..];
            let mut words = Vec::with_capacity(wanted.len() / whole.stride * kept.len());
            wanted.chunks_exact(whole.stride).for_each(|plane| words.extend_from_slice(&plane[kept.clone()]));
            words
        });
        let spare_word = 1;
        let mut words = zeroed_buffer(bands.iter().map(Vec::len).sum::<usize>() + spare_word);
        let mut filled = 0;
        for band in bands {
            words[filled..][..band.len()].copy_from_slice(&band);
            filled += band.len();
        }
        let shape = RowLayout { stride: kept.len(), planes: whole.planes };
        (Frame { from: [from[RIGHT], kept.start * 64], shape }, words)
    }

    pub fn summarise(&self, losses: &[Loss]) -> LossSummary {
        let own = self.blocks.cores[self.block.core].own_fingerprint();
        let mut summary = LossSummary::default();
        let mut record = |of_rows: &[u64], of_cols: &[u64]| {
            for &[row, col] in losses {
                summary.record(own.wrapping_add(of_rows[row as usize]).wrapping_add(of_cols[col as usize]));
            }
        };
        record(&self.arms[RIGHT].fingerprints[RIGHT], &self.arms[TOP].fingerprints[TOP]);
        if self.blocks.range(self.block).mirrored {
            record(&self.arms[RIGHT].fingerprints[TOP], &self.arms[TOP].fingerprints[RIGHT]);
        }
        summary
    }

    /// Adds up the winning core bites and `bites` of both arms, and passes each band to `finish` with its first row.
    /// Rows and columns before `from` are not worked out.
    fn sweep<T: Send>(&self, bites: Bites, from: [usize; 2], finish: impl Fn(usize, &mut [u64]) -> T + Sync) -> Vec<T> {
        let Tuning { kernel, planes, .. } = *self.tuning;
        let [rows, cols] = self.blocks.sizes(self.block);
        let [start_row, start_col] = from.map(|serial| serial / 64 * 64);
        let shape = RowLayout::padded(cols, planes);
        let turned_shape = RowLayout::padded(rows, planes);
        let top_counts =
            self.block.areas[TOP] > 0 && (bites == Bites::All || growth(self.blocks, self.block.core)[TOP] == 1);
        let mut turned = zeroed_buffer(if top_counts { (cols - start_col) * turned_shape.row_words() } else { 0 });
        turned.par_chunks_mut(BAND * turned_shape.row_words()).enumerate().for_each(|(number, band)| {
            self.gather(TOP, bites, start_col + number * BAND, from[TOP], band, turned_shape);
        });
        let solve_band = |wins: &mut Vec<u64>, first_row: usize| {
            let rows = first_row..rows.min(first_row + BAND);
            wins.clear();
            wins.resize(rows.len() * shape.row_words(), 0);
            vectorised!(kernel, |_| copy_pieces(&self.pieces, from, rows, wins, shape));
            let turn_into = |target: &mut [u64]| {
                Transpose {
                    source: &turned,
                    source_shape: turned_shape,
                    source_word: first_row / 64,
                    target,
                    target_shape: shape,
                    target_word: start_col / 64,
                }
                .run(kernel);
            };
            if planes == 1 {
                turn_into(wins);
            } else {
                let mut more = vec![0; wins.len()];
                turn_into(&mut more);
                add_counters(wins, &mut more, shape);
            }
            self.gather(RIGHT, bites, first_row, from[RIGHT], wins, shape);
            finish(first_row, wins)
        };
        // Bands share a buffer, since a new one would be fresh pages.
        (start_row..rows).into_par_iter().step_by(BAND).map_init(Vec::new, solve_band).collect()
    }

    /// Adds the winning bites in one arm to a band whose rows are that arm's partitions, from serial `first` on.
    fn gather(&self, side: usize, bites: Bites, first: usize, wanted_from: usize, band: &mut [u64], shape: RowLayout) {
        let per_row = bites.per_row(self.blocks.arm(self.block.core, side), self.block.areas[side]);
        let serials = first.max(wanted_from)..first + band.len() / shape.row_words();
        if per_row > 0 {
            let out = &mut band[(serials.start - first) * shape.row_words()..];
            let children = &self.arms[side].children(self.blocks, bites, serials);
            Gather { children, per_row, strip: &self.arms[1 - side].strip.rows, out, shape }.run(self.tuning.kernel);
        }
    }
}
