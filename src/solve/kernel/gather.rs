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
            Rows::Dense { lines, row_bytes } => self.dense::<I, PLANES>(bytemuck::cast_slice(lines), *row_bytes),
            Rows::Sparse(panels) => {
                for (number, panel) in panels.iter().enumerate() {
                    self.sparse::<I, PLANES>(panel, number * PANEL / 64);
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
        let last_child = (bytes.len() - (first + WORDS) * 8) / row_bytes;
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

/// Finds each child's list as a start and a length, asks for it to be fetched, and returns the total length.
#[inline(always)]
fn look_up<I: Isa>(panel: &Panel, children: &[u32], spans: &mut [[u32; 2]]) -> usize {
    let (starts, columns) = (panel.starts(), panel.columns().as_ptr());
    let (starts, ends) = (&starts[..starts.len() - 1], &starts[1..]);
    let mut total = 0;
    for (&child, span) in children.iter().zip(spans) {
        let start = starts[child as usize];
        let length = ends[child as usize] - start;
        I::prefetch(columns.wrapping_add(start as usize));
        I::prefetch(columns.wrapping_add(start as usize + COPY));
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
