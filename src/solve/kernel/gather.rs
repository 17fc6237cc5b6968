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
        for (children, out) in self.children.chunks_exact(self.per_row).zip(self.out.chunks_exact_mut(stride * PLANES))
        {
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

    /// Joins the children's lists, marks a byte for each entry, which needs no read, and packs the bytes into bits.
    #[inline(always)]
    fn sparse<I: Isa, const PLANES: usize>(&mut self, panel: &Panel, first_word: usize) {
        #[repr(align(64))]
        struct Marks([u8; PANEL]);

        let stride = self.shape.stride;
        let words = (stride - first_word).min(PANEL / 64);
        let mut marks = Marks([0; PANEL]);
        let mut batch = Vec::new();
        let (mut spans, mut next_spans) = (vec![[0; 2]; self.per_row], vec![[0; 2]; self.per_row]);
        let mut rows = self.children.chunks_exact(self.per_row);
        let mut next_total = look_up::<I>(panel, rows.next().unwrap_or_default(), &mut next_spans);
        for out in self.out.chunks_exact_mut(stride * PLANES) {
            std::mem::swap(&mut spans, &mut next_spans);
            let total = next_total;
            if batch.len() < total + COPY {
                batch.resize(2 * total + COPY, 0);
            }
            // SAFETY: the spans are this panel's and add up to `total`, and both slices have `COPY` entries to spare.
            unsafe { join(panel.columns(), &spans, &mut batch) };
            // The next row's lists arrive from memory while this row is marked.
            next_total = look_up::<I>(panel, rows.next().unwrap_or_default(), &mut next_spans);
            mark::<PLANES>(&mut marks.0, &batch[..total]);
            let marks = &mut marks.0.as_chunks_mut::<64>().0[..words];
            if PLANES == 1 {
                for (sum, bytes) in out[first_word..].iter_mut().zip(marks) {
                    *sum |= I::pack(bytes, 0);
                    *bytes = [0; 64];
                }
                continue;
            }
            for (word, bytes) in marks.iter_mut().enumerate() {
                let mut carry = 0;
                for plane in 0..PLANES {
                    let (sum, more) = (&mut out[plane * stride + first_word + word], I::pack(bytes, plane));
                    let half = *sum ^ more;
                    (*sum, carry) = (half ^ carry, *sum & more | half & carry);
                }
                *bytes = [0; 64];
            }
        }
    }
}

/// Finds each child's list as a start and a length, asks for it to be fetched, and returns the total length.
#[inline(always)]
fn look_up<I: Isa>(panel: &Panel, children: &[u32], spans: &mut [[u32; 2]]) -> usize {
    let (starts, columns) = (panel.starts(), panel.columns().as_ptr());
    let (starts, ends) = (&starts[..starts.len() - 1], &starts[1..]);
    let mut total = 0;
    for (&child, span) in children.iter().zip(spans) {
        let start = starts[child as usize];
        let length = ends[child as usize] - start;
        I::prefetch(columns.wrapping_add(start as usize + COPY - 1));
        *span = [start, length];
        total += length as usize;
    }
    total
}

/// Copies in fixed sizes, so that no branch depends on the length of a short list.
///
/// # Safety
/// `columns` must run `COPY` entries past the end of each span, and `batch` as many past the spans' total length.
#[inline(always)]
unsafe fn join(columns: &[u16], spans: &[[u32; 2]], batch: &mut [u16]) {
    let mut to = batch.as_mut_ptr();
    for &[start, length] in spans {
        // SAFETY: a copy starts at most `length` entries on, so it ends within what the caller promised.
        unsafe {
            let from = columns.as_ptr().add(start as usize);
            to.copy_from_nonoverlapping(from, COPY);
            let mut done = COPY;
            while done < length as usize {
                to.add(done).copy_from_nonoverlapping(from.add(done), COPY);
                done += COPY;
            }
            to = to.add(length as usize);
        }
    }
}

#[inline(always)]
fn mark<const PLANES: usize>(marks: &mut [u8; PANEL], columns: &[u16]) {
    let mut mark_one = |column: usize| {
        let mark = &mut marks[column % PANEL];
        *mark = if PLANES == 1 { 1 } else { mark.wrapping_add(1) };
    };
    let (groups, rest) = columns.as_chunks::<8>();
    for group in groups {
        for column in group {
            // SAFETY: it is a live reference. A volatile read keeps the compiler from a slower route through vectors.
            mark_one(unsafe { std::ptr::read_volatile(column) }.into());
        }
    }
    rest.iter().for_each(|&column| mark_one(column.into()));
}

/// Reads a strip from end to end. Its rows are about to be read in no order, and memory is much faster in order.
pub struct Warm<'a>(pub &'a Rows);

impl Loop for Warm<'_> {
    #[inline(always)]
    fn run<I: Isa>(self) {
        let fetch = |bytes: &[u8]| bytes.iter().step_by(64).for_each(|byte| I::prefetch(byte));
        match self.0 {
            Rows::Dense(lines) => fetch(bytemuck::cast_slice(lines)),
            Rows::Sparse(panels) => {
                for panel in panels {
                    fetch(bytemuck::cast_slice(panel.columns()));
                    fetch(bytemuck::cast_slice(panel.starts()));
                }
            }
        }
    }
}
