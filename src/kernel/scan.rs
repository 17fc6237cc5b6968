//! Lists the positions of a matrix that no bite wins.

use super::matrix::{Band, Loss};

/// Losses are rare and scattered, so both passes write first and count afterwards, rather than branch.
#[inline(always)]
pub fn losses_of(&Band { first_row, wins, shape }: &Band<'_>, cols: usize) -> Vec<Loss> {
    let mut losses = Vec::new();
    const BATCH: usize = 512;
    let words = cols.div_ceil(64);
    let last_mask = u64::MAX >> (words * 64 - cols);
    let mut open = vec![(0_u64, [0_u32; 2]); (BATCH + words).min(wins.len()) + 1];
    let mut count = 0;
    for (row, wins) in (first_row as u32..).zip(wins.chunks_exact(shape.row_words())) {
        let mut note = |word: usize, any: u64, mask: u64| {
            let any = (1..shape.planes).fold(any, |any, plane| any | wins[plane * shape.stride + word]);
            open[count] = (!any & mask, [row, word as u32 * 64]);
            count += usize::from(!any & mask != 0);
        };
        for (word, &any) in wins[..words - 1].iter().enumerate() {
            note(word, any, u64::MAX);
        }
        note(words - 1, wins[words - 1], last_mask);
        if count >= BATCH {
            list_bits(&open[..count], &mut losses);
            count = 0;
        }
    }
    list_bits(&open[..count], &mut losses);
    losses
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
