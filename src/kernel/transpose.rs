//! Transposes bit matrices, eight 64 × 64 tiles side by side, so that no step crosses vector lanes.

use super::{Isa, Kernel, vectorised};
use crate::kernel::matrix::RowLayout;

/// ORs bit `64 * source_word + j` of source row `i` into bit `64 * target_word + i` of target row `j`.
pub struct Transpose<'a> {
    pub source: &'a [u64],
    pub source_shape: RowLayout,
    pub source_word: usize,
    pub target: &'a mut [u64],
    pub target_shape: RowLayout,
    pub target_word: usize,
}

impl Transpose<'_> {
    pub fn run(self, kernel: Kernel) {
        vectorised!(kernel, |isa| self.all_columns(isa))
    }

    #[inline(always)]
    fn all_columns<I: Isa>(mut self, isa: I) {
        let words = (self.target.len() / self.target_shape.row_words()).div_ceil(64);
        let mut done = 0;
        while done < words {
            done += match (words - done, self.source_shape.stride - self.source_word - done) {
                (3.., 8..) => self.columns::<I, 8>(isa, done),
                (3.., 4..) => self.columns::<I, 4>(isa, done),
                _ => self.columns::<I, 1>(isa, done),
            };
        }
    }

    #[inline(always)]
    fn columns<I: Isa, const WORDS: usize>(&mut self, isa: I, first: usize) -> usize {
        let from = self.source_shape;
        let to = self.target_shape;
        let target = &mut self.target[first * 64 * to.row_words()..];
        for (group, rows) in self.source.chunks(64 * from.row_words()).enumerate() {
            for plane in 0..from.planes {
                let mut tile = [[0; WORDS]; 64];
                for (line, row) in tile.iter_mut().zip(rows.chunks_exact(from.row_words())) {
                    let words = &row[plane * from.stride + self.source_word + first..][..WORDS];
                    I::prefetch(words.as_ptr().wrapping_add(64 * from.row_words()));
                    line.copy_from_slice(words);
                }
                swap_blocks::<I, WORDS, 8>(isa, &mut tile);
                swap_blocks::<I, WORDS, 1>(isa, &mut tile);
                let place = plane * to.stride + self.target_word + group;
                for (word, rows) in (0..WORDS).zip(target.chunks_mut(64 * to.row_words())) {
                    for (line, row) in tile.iter().zip(rows.chunks_exact_mut(to.row_words())) {
                        // SAFETY: it is a live reference. A volatile read keeps the compiler from slow vector scatters.
                        row[place] |= unsafe { std::ptr::read_volatile(&line[word]) };
                    }
                }
            }
        }
        WORDS
    }
}

/// Transposes each tile's 8 × 8 grid of blocks, `SIZE` bits a side, within each square of eight such blocks.
#[inline(always)]
fn swap_blocks<I: Isa, const WORDS: usize, const SIZE: usize>(isa: I, tile: &mut [[u64; WORDS]; 64]) {
    for group in 0..8 {
        let first = if SIZE == 1 { group * 8 } else { group };
        for (step, uppers) in [(4, [0, 1, 2, 3]), (2, [0, 1, 4, 5]), (1, [0, 2, 4, 6])] {
            for upper in uppers {
                let upper = first + upper * SIZE;
                let shift = step * SIZE;
                let mask = u64::MAX / ((1 << shift) + 1);
                [tile[upper], tile[upper + shift]] = isa.butterfly([tile[upper], tile[upper + shift]], shift, mask);
            }
        }
    }
}
