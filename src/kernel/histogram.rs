//! Counts how often each value occurs among bit-sliced counters.

use super::matrix::Band;

/// One more than five planes can count to.
pub const COUNTS: usize = 32;

/// `wanted` has a bit for each value whose places go to `report`, as a value, a row and a column.
///
/// Nearly all counts are below 4, and those are counted a word at a time; the rest are taken one by one.
#[inline(always)]
pub fn histogram(
    band: &Band<'_>,
    cols: usize,
    wanted: u32,
    mut report: impl FnMut(usize, usize, usize),
) -> [u64; COUNTS] {
    let mut totals = [0; COUNTS];
    let shape = band.shape;
    let words = cols.div_ceil(64);
    let by_word = wanted & 0b1111 == 0;
    let mut small = [0; 4];
    for (row, planes) in (band.first_row..).zip(band.wins.chunks_exact(shape.row_words())) {
        for word in 0..words {
            let plane = |number: usize| planes[number * shape.stride + word];
            let mut singly = u64::MAX >> ((word + 1) * 64).saturating_sub(cols);
            if by_word {
                let low = singly & !(2..shape.planes).fold(0, |high, number| high | plane(number));
                let ones = plane(0);
                let twos = plane(1);
                for (total, bits) in small.iter_mut().zip([!ones & !twos, ones & !twos, !ones & twos, ones & twos]) {
                    *total += u64::from((bits & low).count_ones());
                }
                singly &= !low;
            }
            while singly != 0 {
                let bit = singly.trailing_zeros() as usize;
                let value =
                    (0..shape.planes).map(|number| (plane(number) as usize >> bit & 1) << number).sum::<usize>();
                totals[value] += 1;
                if wanted >> value & 1 == 1 {
                    report(value, row, word * 64 + bit);
                }
                singly &= singly - 1;
            }
        }
    }
    totals.iter_mut().zip(small).for_each(|(total, more)| *total += more);
    totals
}
