//! Lists the positions of a matrix that no bite wins.

use super::{Isa, Loop};
use crate::kernel::matrix::{Loss, RowLayout};

pub struct Scan<'a> {
    pub wins: &'a [u64],
    pub shape: RowLayout,
    pub first_row: usize,
    pub cols: usize,
    pub losses: &'a mut Vec<Loss>,
}

impl Loop for Scan<'_> {
    /// Losses are rare and scattered, so both passes write first and count afterwards, rather than branch.
    #[inline(always)]
    fn run<I: Isa>(self) {
        const BATCH: usize = 512;
        let words = self.cols.div_ceil(64);
        let last_mask = u64::MAX >> (words * 64 - self.cols);
        let mut open = vec![(0_u64, [0_u32; 2]); (BATCH + words).min(self.wins.len()) + 1];
        let mut count = 0;
        for (row, wins) in (self.first_row as u32..).zip(self.wins.chunks_exact(self.shape.row_words())) {
            let mut note = |word: usize, any: u64, mask: u64| {
                let any = (1..self.shape.planes).fold(any, |any, plane| any | wins[plane * self.shape.stride + word]);
                open[count] = (!any & mask, [row, word as u32 * 64]);
                count += usize::from(!any & mask != 0);
            };
            for (word, &any) in wins[..words - 1].iter().enumerate() {
                note(word, any, u64::MAX);
            }
            note(words - 1, wins[words - 1], last_mask);
            if count >= BATCH {
                list_bits(&open[..count], self.losses);
                count = 0;
            }
        }
        list_bits(&open[..count], self.losses);
    }
}

#[inline(always)]
fn list_bits(words: &[(u64, Loss)], losses: &mut Vec<Loss>) {
    const AT_ONCE: usize = 3;
    let mut filled = losses.len();
    let total = filled + words.iter().map(|(bits, _)| bits.count_ones() as usize).sum::<usize>();
    losses.resize(total + AT_ONCE, [0; 2]);
    for &(mut bits, [row, col]) in words {
        while bits != 0 {
            let taken = (bits.count_ones() as usize).min(AT_ONCE);
            for loss in &mut losses[filled..filled + AT_ONCE] {
                *loss = [row, col + bits.trailing_zeros()];
                bits &= bits.wrapping_sub(1);
            }
            filled += taken;
        }
    }
    losses.truncate(total);
}
