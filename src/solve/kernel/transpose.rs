//! Transposes bit matrices, eight 64 × 64 tiles side by side, so that no step crosses vector lanes.

use super::{Isa, Loop};
use crate::solve::matrix::Shape;

/// ORs bit `64 * source_word + j` of source row `i` into bit `64 * target_word + i` of target row `j`.
pub struct Transpose<'a> {
    pub source: &'a [u64],
    pub source_shape: Shape,
    pub source_word: usize,
    pub target: &'a mut [u64],
    pub target_shape: Shape,
    pub target_word: usize,
}

impl Loop for Transpose<'_> {
    #[inline(always)]
    fn run<I: Isa>(mut self) {
        let words = (self.target.len() / self.target_shape.row_words()).div_ceil(64);
        let mut done = 0;
        while done < words {
            done += match (words - done, self.source_shape.stride - self.source_word - done) {
                (3.., 8..) => self.columns::<I, 8>(done),
                (3.., 4..) => self.columns::<I, 4>(done),
                _ => self.columns::<I, 1>(done),
            };
        }
    }
}

impl Transpose<'_> {
    #[inline(always)]
    fn columns<I: Isa, const WORDS: usize>(&mut self, first: usize) -> usize {
        let (from, to) = (self.source_shape, self.target_shape);
        let target = &mut self.target[first * 64 * to.row_words()..];
        for (group, rows) in self.source.chunks(64 * from.row_words()).enumerate() {
            for plane in 0..from.planes {
                let mut tile = [[0; WORDS]; 64];
                for (line, row) in tile.iter_mut().zip(rows.chunks_exact(from.row_words())) {
                    let words = &row[plane * from.stride + self.source_word + first..][..WORDS];
                    I::prefetch(words.as_ptr().wrapping_add(64 * from.row_words()));
                    line.copy_from_slice(words);
                }
                swap_blocks::<WORDS, 32>(&mut tile, 0x0000_0000_ffff_ffff);
                swap_blocks::<WORDS, 16>(&mut tile, 0x0000_ffff_0000_ffff);
                swap_blocks::<WORDS, 8>(&mut tile, 0x00ff_00ff_00ff_00ff);
                swap_blocks::<WORDS, 4>(&mut tile, 0x0f0f_0f0f_0f0f_0f0f);
                swap_blocks::<WORDS, 2>(&mut tile, 0x3333_3333_3333_3333);
                swap_blocks::<WORDS, 1>(&mut tile, 0x5555_5555_5555_5555);
                let place = plane * to.stride + self.target_word + group;
                for (word, rows) in (0..WORDS).zip(target.chunks_mut(64 * to.row_words())) {
                    for (line, row) in tile.iter().zip(rows.chunks_exact_mut(to.row_words())) {
                        row[place] |= line[word];
                    }
                }
            }
        }
        WORDS
    }
}

/// Swaps the two off-diagonal `SIZE` × `SIZE` blocks of each block of twice that size.
#[inline(always)]
fn swap_blocks<const WORDS: usize, const SIZE: usize>(tile: &mut [[u64; WORDS]; 64], mask: u64) {
    for pair in tile.chunks_exact_mut(2 * SIZE) {
        let (upper, lower) = pair.split_at_mut(SIZE);
        for (upper, lower) in upper.as_flattened_mut().iter_mut().zip(lower.as_flattened_mut()) {
            let changed = ((*upper >> SIZE) ^ *lower) & mask;
            *upper ^= changed << SIZE;
            *lower ^= changed;
        }
    }
}
