//! Counts how often each value occurs among bit-sliced counters.

use super::matrix::Band;
use super::{Isa, Loop};

/// One more than five planes can count to.
pub const COUNTS: usize = 32;

pub struct Histogram<'a, F> {
    pub band: &'a Band<'a>,
    pub cols: usize,
    pub totals: &'a mut [u64; COUNTS],
    /// A bit for each value whose places are to be reported.
    pub wanted: u32,
    /// Takes a value, a row and a column.
    pub report: F,
}

impl<F: FnMut(usize, usize, usize)> Loop for Histogram<'_, F> {
    /// Nearly all counts are below 4, and those are counted a word at a time; the rest are taken one by one.
    #[inline(always)]
    fn run<I: Isa>(mut self) {
        let shape = self.band.shape;
        let words = self.cols.div_ceil(64);
        let by_word = self.wanted & 0b1111 == 0;
        let mut small = [0; 4];
        for (row, planes) in (self.band.first_row..).zip(self.band.wins.chunks_exact(shape.row_words())) {
            for word in 0..words {
                let plane = |number: usize| planes[number * shape.stride + word];
                let mut singly = u64::MAX >> ((word + 1) * 64).saturating_sub(self.cols);
                if by_word {
                    let low = singly & !(2..shape.planes).fold(0, |high, number| high | plane(number));
                    let ones = plane(0);
                    let twos = plane(1);
                    for (total, bits) in small.iter_mut().zip([!ones & !twos, ones & !twos, !ones & twos, ones & twos])
                    {
                        *total += u64::from((bits & low).count_ones());
                    }
                    singly &= !low;
                }
                while singly != 0 {
                    let bit = singly.trailing_zeros() as usize;
                    let value =
                        (0..shape.planes).map(|number| (plane(number) as usize >> bit & 1) << number).sum::<usize>();
                    self.totals[value] += 1;
                    if self.wanted >> value & 1 == 1 {
                        (self.report)(value, row, word * 64 + bit);
                    }
                    singly &= singly - 1;
                }
            }
        }
        self.totals.iter_mut().zip(small).for_each(|(total, more)| *total += more);
    }
}
