//! The hot loop: adds to each row of a matrix the losing bits of that row's children.

use super::{Isa, Kernel, vectorised};
use crate::kernel::matrix::RowLayout;
use crate::kernel::strip::{COPY, GROUP_COLUMNS, Rows};

pub struct Gather<'a> {
    /// `per_row` strip rows for each row of `out`.
    pub children: &'a [u32],
    pub per_row: usize,
    pub strip: &'a Rows,
    pub out: &'a mut [u64],
    pub shape: RowLayout,
}

impl Gather<'_> {
    pub fn run(mut self, kernel: Kernel) {
        vectorised!(kernel, |isa| match self.shape.planes {
            1 => self.with_planes::<_, 1>(isa),
            4 => self.with_planes::<_, 4>(isa),
            5 => self.with_planes::<_, 5>(isa),
            planes => unreachable!("no kernel for {planes} planes"),
        })
    }

    #[inline(always)]
    fn with_planes<I: Isa, const PLANES: usize>(&mut self, isa: I) {
        match self.strip {
            Rows::Dense { bits, row_bytes } => self.dense::<I, PLANES>(bits.bytes(), *row_bytes),
            Rows::Sparse(groups) => {
                for (number, group) in groups.iter().enumerate() {
                    // Copies of twice the mean length seldom need a second round.
                    if group.mean_length() < COPY / 4 {
                        self.sparse::<I, PLANES, { COPY / 2 }>(isa, group, number * GROUP_COLUMNS / 64);
                    } else {
                        self.sparse::<I, PLANES, COPY>(isa, group, number * GROUP_COLUMNS / 64);
                    }
                }
            }
        }
    }

    /// The widths are spelled out so that each loop is compiled with its own as a constant.
    #[inline(always)]
    fn dense<I: Isa, const PLANES: usize>(&mut self, bytes: &[u8], row_bytes: usize) {
        match row_bytes {
            1 => return self.dense_columns::<I, 1, PLANES>(bytes, 1, 0),
            2 => return self.dense_columns::<I, 1, PLANES>(bytes, 2, 0),
            4 => return self.dense_columns::<I, 1, PLANES>(bytes, 4, 0),
            8 => return self.dense_columns::<I, 1, PLANES>(bytes, 8, 0),
            16 => return self.dense_columns::<I, 2, PLANES>(bytes, 16, 0),
            32 => return self.dense_columns::<I, 4, PLANES>(bytes, 32, 0),
            64 => return self.dense_columns::<I, 8, PLANES>(bytes, 64, 0),
            _ => {}
        }
        let mut done = 0;
        while done < self.shape.stride {
            let words = (self.shape.stride - done).min(if PLANES == 1 { 32 } else { 8 });
            match words {
                32 if PLANES == 1 => self.dense_columns::<I, 32, PLANES>(bytes, row_bytes, done),
                24 if PLANES == 1 => self.dense_columns::<I, 24, PLANES>(bytes, row_bytes, done),
                16 if PLANES == 1 => self.dense_columns::<I, 16, PLANES>(bytes, row_bytes, done),
                _ => self.dense_columns::<I, 8, PLANES>(bytes, row_bytes, done),
            }
            done += words;
        }
    }

    /// Does `WORDS` words of each row, from word `first`. They stay in registers while the children stream past.
    #[inline(always)]
    fn dense_columns<I: Isa, const WORDS: usize, const PLANES: usize>(
        &mut self,

        bytes: &[u8],
        row_bytes: usize,
        first: usize,
    ) {
        let stride = self.shape.stride;
        let last_child = bytes[(first + WORDS) * 8..].len() / row_bytes;
        // A whole word is read even from a narrower row, and what belongs to later rows is masked off at the end.
        let mask = u64::MAX >> (64 - 8 * row_bytes.min(8));
        for (children, out) in self.children.chunks_exact(self.per_row).zip(self.out.chunks_exact_mut(stride * PLANES))
        {
            let mut sums = [[0; WORDS]; PLANES];
            for (plane, sum) in sums.iter_mut().enumerate() {
                sum.copy_from_slice(&out[plane * stride + first..][..WORDS]);
            }
            I::prefetch(children.as_ptr().wrapping_add(512));
            let row = |child: u32| {
                assert!(child as usize <= last_child);
                // SAFETY: checked just above, with one comparison where a slice would take two.
                unsafe {
                    bytes.as_ptr().add(child as usize * row_bytes + first * 8).cast::<[u64; WORDS]>().read_unaligned()
                }
            };
            let (groups, rest) = children.as_chunks::<4>();
            for group in groups {
                for &child in group {
                    add(&mut sums, row(child));
                }
            }
            for &child in rest {
                add(&mut sums, row(child));
            }
            for (plane, sum) in sums.iter_mut().enumerate() {
                sum[0] &= mask;
                out[plane * stride + first..][..WORDS].copy_from_slice(sum);
            }
        }
    }
}

/// Adds a row of bits to flags or to bit-sliced counters.
#[inline(always)]
fn add<const WORDS: usize, const PLANES: usize>(sums: &mut [[u64; WORDS]; PLANES], mut carry: [u64; WORDS]) {
    for bits in &mut carry {
        *bits = u64::from_le(*bits);
    }
    for sum in sums {
        for word in 0..WORDS {
            let both = sum[word] & carry[word];
            sum[word] = if PLANES == 1 { sum[word] | carry[word] } else { sum[word] ^ carry[word] };
            carry[word] = both;
        }
    }
}
