//! The hot loop: adds to each row of a matrix the losing bits of that row's children.

use super::{Isa, Loop};
use crate::solve::matrix::Shape;
use crate::solve::strip::{COPY, PANEL, Panel, Rows};

pub struct Gather<'a> {
    /// `per_row` strip rows for each row of `out`.
    pub children: &'a [u32],
    pub per_row: usize,
    pub strip: &'a Rows,
    pub out: &'a mut [u64],
    pub shape: Shape,
}

impl Loop for Gather<'_> {
    #[inline(always)]
    fn run<I: Isa>(mut self) {
        match self.shape.planes {
            1 => self.with_planes::<I, 1>(),
            4 => self.with_planes::<I, 4>(),
            5 => self.with_planes::<I, 5>(),
            planes => unreachable!("no kernel for {planes} planes"),
        }
    }
}

impl Gather<'_> {
    #[inline(always)]
    fn with_planes<I: Isa, const PLANES: usize>(&mut self) {
        match self.strip {
            Rows::Dense(lines) => self.dense::<PLANES>(bytemuck::cast_slice(lines)),
            Rows::Sparse(panels) => {
                for (number, panel) in panels.iter().enumerate() {
                    self.sparse::<I, PLANES>(panel, number * PANEL / 64);
                }
            }
        }
    }

    #[inline(always)]
    fn dense<const PLANES: usize>(&mut self, words: &[u64]) {
        let mut done = 0;
        while done < self.shape.stride {
            done += match self.shape.stride - done {
                1 => self.dense_columns::<1, PLANES>(words, done),
                2 => self.dense_columns::<2, PLANES>(words, done),
                4 => self.dense_columns::<4, PLANES>(words, done),
                32.. if PLANES == 1 => self.dense_columns::<32, PLANES>(words, done),
                24.. if PLANES == 1 => self.dense_columns::<24, PLANES>(words, done),
                16.. if PLANES == 1 => self.dense_columns::<16, PLANES>(words, done),
                _ => self.dense_columns::<8, PLANES>(words, done),
            };
        }
    }

    /// Does `WORDS` words of each row, which stay in registers while the children stream past.
    #[inline(always)]
    fn dense_columns<const WORDS: usize, const PLANES: usize>(&mut self, words: &[u64], first: usize) -> usize {
        let stride = self.shape.stride;
        let last_start = words.len() - WORDS;
        for (children, out) in self.children.chunks_exact(self.per_row).zip(self.out.chunks_exact_mut(stride * PLANES)) {
            let mut sums = [[0; WORDS]; PLANES];
            for (plane, sum) in sums.iter_mut().enumerate() {
                sum.copy_from_slice(&out[plane * stride + first..][..WORDS]);
            }
            for &child in children {
                let start = child as usize * stride + first;
                assert!(start <= last_start);
                // SAFETY: checked just above, with one comparison where a slice would take two.
                let mut carry = unsafe { words.as_ptr().add(start).cast::<[u64; WORDS]>().read() };
                for sum in &mut sums {
                    for word in 0..WORDS {
                        let both = sum[word] & carry[word];
                        sum[word] = if PLANES == 1 { sum[word] | carry[word] } else { sum[word] ^ carry[word] };
                        carry[word] = both;
                    }
                }
            }
            for (plane, sum) in sums.iter().enumerate() {
                out[plane * stride + first..][..WORDS].copy_from_slice(sum);
            }
        }
        WORDS
    }

    /// Joins the children's lists with fixed-size copies, so that no branch depends on a short list's length. Then
    /// marks a byte for each entry, which needs no read, and packs the bytes into bits.
    #[inline(always)]
    fn sparse<I: Isa, const PLANES: usize>(&mut self, panel: &Panel, first_word: usize) {
        const BATCH: usize = 2048;
        #[repr(align(64))]
        struct Marks([u8; PANEL]);

        let stride = self.shape.stride;
        let words = (stride - first_word).min(PANEL / 64);
        let (starts, columns) = (&panel.starts[..], &panel.columns[..]);
        let mut marks = Marks([0; PANEL]);
        let mut batch = [0_u16; BATCH + COPY];
        let rows = self.children.chunks_exact(self.per_row);
        let next_rows = rows.clone().skip(1).chain(rows.clone().take(1));
        for ((children, next), out) in rows.zip(next_rows).zip(self.out.chunks_exact_mut(stride * PLANES)) {
            let mut filled = 0;
            for (&child, &next) in children.iter().zip(next) {
                let ahead = columns.as_ptr().wrapping_add(starts[next as usize] as usize);
                I::prefetch(ahead.wrapping_add(COPY - 1));
                let (end, mut at) = (starts[child as usize + 1] as usize, starts[child as usize] as usize);
                loop {
                    if filled > BATCH {
                        mark::<PLANES>(&mut marks.0, &batch[..filled]);
                        filled = 0;
                    }
                    batch[filled..filled + COPY].copy_from_slice(&columns[at..at + COPY]);
                    if end - at <= COPY {
                        filled += end - at;
                        break;
                    }
                    (filled, at) = (filled + COPY, at + COPY);
                }
            }
            mark::<PLANES>(&mut marks.0, &batch[..filled]);
            for (word, bytes) in marks.0.as_chunks_mut::<64>().0[..words].iter_mut().enumerate() {
                let mut carry = 0;
                for plane in 0..PLANES {
                    let (sum, more) = (&mut out[plane * stride + first_word + word], I::pack(bytes, plane));
                    let half = *sum ^ more;
                    (*sum, carry) = (if PLANES == 1 { *sum | more } else { half ^ carry }, *sum & more | half & carry);
                }
                *bytes = [0; 64];
            }
        }
    }
}

#[inline(always)]
fn mark<const PLANES: usize>(marks: &mut [u8; PANEL], columns: &[u16]) {
    let mut mark_one = |column: u16| {
        let mark = &mut marks[usize::from(column) % PANEL];
        *mark = if PLANES == 1 { 1 } else { mark.wrapping_add(1) };
    };
    let (groups, rest) = columns.as_chunks::<8>();
    groups.iter().for_each(|group| group.iter().copied().for_each(&mut mark_one));
    rest.iter().copied().for_each(mark_one);
}
