//! Numbers the ways to fill a few columns, and says what each bite leaves.

use crate::game::box_cells;
use crate::game::solid::removes;
use crate::method::ALLOCATION_BYTES;
use rustc_hash::FxHashMap;

/// In lexicographic order of their heights, so a bite always leads to an earlier one.
pub struct Shapes {
    pub count: usize,
    pub columns: usize,
    pub tallest: usize,
    heights: Vec<u8>,
    /// By shape and column: what is left by a bite at the column's top, or `count` if the column is empty.
    pub topped: Vec<u16>,
    /// By column, the height that it keeps, and shape.
    bitten: Vec<u16>,
}

impl Shapes {
    pub fn bytes_each(columns: usize, tallest: usize, bitten_columns: usize) -> f64 {
        /// Its entry in the map from heights to numbers, while the lists are made.
        const WHILE_BUILT: usize = 2 * size_of::<(Vec<u8>, u16)>() + ALLOCATION_BYTES;
        let [heights, topped, bitten] =
            [columns, columns * size_of::<u16>(), bitten_columns * tallest * size_of::<u16>()];
        (2 * heights + topped + bitten + WHILE_BUILT) as f64
    }

    /// The shapes on a base of these sides. [`Self::bitten`] will cover the first `bitten_columns` columns.
    pub fn new(sides: &[u32], tallest: usize, bitten_columns: usize) -> Self {
        let cells = box_cells(sides);
        let columns = cells.len();
        let later: Vec<Vec<usize>> =
            cells.iter().map(|cell| (0..columns).filter(|&other| removes(cell, &cells[other])).collect()).collect();
        let earlier: Vec<Vec<usize>> =
            (0..columns).map(|column| (0..column).filter(|&other| later[other].contains(&column)).collect()).collect();
        let can_grow = |shape: &[u8], column: usize| {
            usize::from(shape[column]) < tallest && earlier[column].iter().all(|&other| shape[other] > shape[column])
        };
        let mut shape = vec![0; columns];
        let mut heights = shape.clone();
        while let Some(column) = (0..columns).rfind(|&column| can_grow(&shape, column)) {
            shape[column] += 1;
            shape[column + 1..].fill(0);
            heights.extend_from_slice(&shape);
        }

        let count = heights.len() / columns;
        let numbers: FxHashMap<&[u8], u16> = heights.chunks(columns).zip(0..=u16::MAX).collect();
        let top = |(at, &height): (usize, &u8)| {
            let Some(kept) = height.checked_sub(1) else { return count as u16 };
            shape.copy_from_slice(&heights[at / columns * columns..][..columns]);
            later[at % columns].iter().for_each(|&other| shape[other] = shape[other].min(kept));
            numbers[&shape[..]]
        };
        let topped: Vec<u16> = heights.iter().enumerate().map(top).collect();
        let mut bitten = vec![0; bitten_columns * tallest * count];
        for (at, left) in bitten.chunks_mut(count).enumerate() {
            for number in 0..count {
                let place = number * columns + at / tallest;
                let is_untouched = usize::from(heights[place]) <= at % tallest;
                left[number] = if is_untouched { number as u16 } else { left[usize::from(topped[place])] };
            }
        }
        Self { count, columns, tallest, heights, topped, bitten }
    }

    #[inline]
    pub fn heights(&self, shape: u16) -> &[u8] {
        &self.heights[usize::from(shape) * self.columns..][..self.columns]
    }

    pub fn area(&self, shape: u16) -> usize {
        self.heights(shape).iter().map(|&height| usize::from(height)).sum()
    }

    /// By shape: what is left when a column, and each beyond it, is cut to `kept`.
    #[inline]
    pub fn bitten(&self, column: usize, kept: usize) -> &[u16] {
        &self.bitten[(column * self.tallest + kept) * self.count..][..self.count]
    }

    /// The shapes whose first columns are no taller than these, in order.
    pub fn under(&self, limits: &[u8]) -> impl Iterator<Item = u16> {
        let fits = move |&shape: &u16| self.heights(shape).iter().zip(limits).all(|(height, limit)| height <= limit);
        (0..self.count as u16).take_while(move |&shape| self.heights(shape) < limits || fits(&shape)).filter(fits)
    }
}
