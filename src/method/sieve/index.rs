//! The index for up to four long rows, which needs no table of counts.
//!
//! A layer has a block for each length of the fourth row. A block is the smallest rectangle, third row by second row,
//! that holds its positions; the layer fixes the first row. Places outside the box or out of order are gaps.

use crate::bound::Bound;
use crate::error::Result;
use crate::method::index::{Diagrams, Extent, Index, Slot};
use std::ops::Range;

pub const MAX_ROWS: u32 = 4;

pub struct FewRows {
    pub diagrams: Diagrams,
}

/// The lengths that a block's third and second rows can have.
pub struct Rectangle {
    thirds: Range<u64>,
    seconds: Range<u64>,
}

impl Rectangle {
    fn width(&self) -> u64 {
        self.seconds.end - self.seconds.start
    }

    #[inline]
    pub fn index(&self, second: u32, third: u32) -> u64 {
        (u64::from(third) - self.thirds.start) * self.width() + u64::from(second) - self.seconds.start
    }
}

impl FewRows {
    pub fn new(bound: &Bound) -> Result<Self> {
        Ok(Self { diagrams: Diagrams::new(bound)? })
    }

    /// The longest that row number `row`, counted from 1, can be.
    pub fn longest(&self, row: u32) -> u32 {
        if row <= self.diagrams.sides[0] { self.diagrams.sides[1].min(self.diagrams.last_layer() / row) } else { 0 }
    }

    /// The lengths of the fourth row in a layer.
    pub fn fourths(&self, layer: u32) -> Range<u32> {
        layer.saturating_sub(3 * self.diagrams.sides[1])..self.longest(4).min(layer / 4) + 1
    }

    pub fn rectangle(&self, layer: u32, fourth: u32) -> Rectangle {
        let [rows, cols] = self.diagrams.sides.map(u64::from);
        let rest = u64::from(layer - fourth);
        let thirds = if rows >= 3 { u64::from(fourth).max(rest.saturating_sub(2 * cols))..rest / 3 + 1 } else { 0..1 };
        let least_second = thirds.start.max(rest.saturating_sub(cols).div_ceil(if rows >= 3 { 2 } else { 1 }));
        let seconds = if rows >= 2 { least_second..(rest - thirds.start) / 2 + 1 } else { 0..1 };
        Rectangle { thirds, seconds }
    }

    /// For each third row, the indexes that are positions.
    fn filled_runs(&self, extent: Extent) -> impl Iterator<Item = Range<u64>> {
        let rectangle = self.rectangle(extent.layer, extent.block as u32);
        let cols = self.diagrams.sides[1];
        rectangle.thirds.clone().map(move |third| {
            let (third, rest) = (third as u32, extent.layer - (extent.block + third) as u32);
            let (least, most) =
                (third.max(rest.saturating_sub(cols)), (rest / 2).min(rectangle.seconds.end as u32 - 1));
            rectangle.index(least, third)..rectangle.index(most, third) + 1
        })
    }

    pub fn extent(&self, layer: u32, fourth: u32) -> Extent {
        let rectangle = self.rectangle(layer, fourth);
        let size = (rectangle.thirds.end - rectangle.thirds.start) * rectangle.width();
        Extent { layer, block: fourth.into(), size, mirrored: false }
    }
}

impl Index for FewRows {
    fn chunk_shift(&self) -> u32 {
        22
    }

    fn last_layer(&self) -> u32 {
        self.diagrams.last_layer()
    }

    fn positions(&self, layer: u32) -> u64 {
        self.diagrams.positions(layer)
    }

    fn extents(&self, layer: u32) -> Vec<Extent> {
        self.fourths(layer).map(|fourth| self.extent(layer, fourth)).collect()
    }

    fn locate(&self, rows: &[u32]) -> Option<Slot> {
        self.diagrams.locate(rows, |layer, rows| {
            let [second, third, fourth] = [1, 2, 3].map(|row| rows.get(row).copied().unwrap_or(0));
            Slot { layer, block: fourth.into(), index: self.rectangle(layer, fourth).index(second, third) }
        })
    }

    fn each_shape(&self, extent: Extent, indexes: &mut dyn Iterator<Item = u64>, visit: &mut dyn FnMut(u64, &[u32])) {
        let fourth = extent.block as u32;
        let rectangle = self.rectangle(extent.layer, fourth);
        for index in indexes {
            let third = (rectangle.thirds.start + index / rectangle.width()) as u32;
            let second = (rectangle.seconds.start + index % rectangle.width()) as u32;
            let rows = [extent.layer.saturating_sub(second + third + fourth), second, third, fourth];
            if third <= second && (second..=self.diagrams.sides[1]).contains(&rows[0]) {
                visit(index, &rows[..rows.partition_point(|&row| row > 0)]);
            }
        }
    }

    fn count(&self, extent: Extent) -> u64 {
        self.filled_runs(extent).map(|run| run.end - run.start).sum()
    }

    fn nth(&self, extent: Extent, number: u64) -> u64 {
        self.filled_runs(extent).flatten().nth(number as usize).expect("the number is below the count")
    }

    fn may_fit(&self, extent: Extent, [rows, cols]: [u32; 2]) -> bool {
        let (rows, cols) = (u64::from(rows), u64::from(cols));
        (extent.block == 0 || rows >= 4) && u64::from(extent.layer) - extent.block <= rows.min(3) * cols
    }
}
