//! The hot loop for a strip that is kept as lists of columns.

use super::Isa;
use super::gather::Gather;
use crate::kernel::strip::{COPY, ColumnGroup, GROUP_COLUMNS};
use std::cell::Cell;

/// A byte for every 16-bit number, so that a column needs no check. Only the first [`GROUP_COLUMNS`] are used.
#[repr(align(64))]
struct Marks([u8; 1 << 16]);

/// The marks are all 0 between uses.
struct Scratch {
    marks: Box<Marks>,
    batch: Vec<u16>,
}

impl Scratch {
    fn new() -> Self {
        Self { marks: Box::new(Marks([0; 1 << 16])), batch: Vec::new() }
    }
}

thread_local! {
    static SCRATCH: Cell<Option<Scratch>> = const { Cell::new(None) };
}

impl Gather<'_> {
    /// Joins the children's lists, marks a byte for each entry, which needs no read, and packs the bytes into bits.
    /// Lists are copied `STEP` entries at a time.
    #[inline(always)]
    pub(super) fn sparse<I: Isa, const PLANES: usize, const STEP: usize>(
        &mut self,
        isa: I,
        group: &ColumnGroup,
        first_word: usize,
    ) {
        const { assert!(STEP <= COPY) };
        let stride = self.shape.stride;
        let words = (stride - first_word).min(GROUP_COLUMNS / 64);
        let Scratch { mut marks, mut batch } = SCRATCH.take().unwrap_or_else(Scratch::new);
        let mut spans = vec![[0; 2]; self.per_row];
        let mut next_spans = vec![[0; 2]; self.per_row];
        let mut rows = self.children.chunks_exact(self.per_row);
        let mut next_total = look_up::<I, STEP>(group, rows.next().unwrap_or_default(), &mut next_spans);
        for out in self.out.chunks_exact_mut(stride * PLANES) {
            std::mem::swap(&mut spans, &mut next_spans);
            let total = next_total;
            if batch.len() < total + COPY {
                batch.resize(2 * total + COPY, 0);
            }
            // SAFETY: the spans are this column group's and add up to `total`, and both slices have `COPY` entries to spare.
            unsafe { join::<STEP>(group.columns(), &spans, &mut batch) };
            // The next row's lists arrive from memory while this row is marked.
            next_total = look_up::<I, STEP>(group, rows.next().unwrap_or_default(), &mut next_spans);
            mark::<PLANES>(&mut marks.0, &batch[..total]);
            let marks = &mut marks.0.as_chunks_mut::<64>().0[..words];
            if PLANES == 1 {
                for (sum, bytes) in out[first_word..].iter_mut().zip(marks) {
                    *sum |= isa.pack(bytes, 0);
                    *bytes = [0; 64];
                }
                continue;
            }
            for (word, bytes) in marks.iter_mut().enumerate() {
                let mut carry = 0;
                for plane in 0..PLANES {
                    let sum = &mut out[plane * stride + first_word + word];
                    let more = isa.pack(bytes, plane);
                    let half = *sum ^ more;
                    (*sum, carry) = (half ^ carry, *sum & more | half & carry);
                }
                *bytes = [0; 64];
            }
        }
        SCRATCH.set(Some(Scratch { marks, batch }));
    }
}

/// Finds each child's list as a start and a length, asks for it to be fetched, and returns the total length.
#[inline(always)]
fn look_up<I: Isa, const STEP: usize>(group: &ColumnGroup, children: &[u32], spans: &mut [[u32; 2]]) -> usize {
    let starts = group.starts();
    let columns = group.columns().as_ptr();
    let ends = &starts[1..];
    let starts = &starts[..starts.len() - 1];
    let mut total = 0;
    for (&child, span) in children.iter().zip(spans) {
        let start = starts[child as usize];
        let length = ends[child as usize] - start;
        I::prefetch(columns.wrapping_add(start as usize));
        I::prefetch(columns.wrapping_add(start as usize + STEP - 1));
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
unsafe fn join<const STEP: usize>(columns: &[u16], spans: &[[u32; 2]], batch: &mut [u16]) {
    let mut to = batch.as_mut_ptr();
    for &[start, length] in spans {
        // SAFETY: a copy starts at most `length` entries on, so it ends within what the caller promised.
        unsafe {
            let from = columns.as_ptr().add(start as usize);
            to.copy_from_nonoverlapping(from, STEP);
            let mut done = STEP;
            while done < length as usize {
                to.add(done).copy_from_nonoverlapping(from.add(done), STEP);
                done += STEP;
            }
            to = to.add(length as usize);
        }
    }
}

#[inline(always)]
fn mark<const PLANES: usize>(marks: &mut [u8; 1 << 16], columns: &[u16]) {
    let mut mark_one = |column: usize| {
        let mark = &mut marks[column];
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
