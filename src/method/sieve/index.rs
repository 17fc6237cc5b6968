//! The index for up to four long rows, which needs no table of counts.
//!
//! A layer has a block for each length of the fourth row. A block is the smallest rectangle, third row by second row,
//! that holds its positions; the layer fixes the first row. Places outside the box or out of order are gaps.
//!
//! The solver makes one *pass* for each fourth row. In the staged layout a pass is a stage, and with three rows it is
//! a band of third rows.

use crate::bound::Bound;
use crate::error::Result;
use crate::method::index::{Diagrams, Extent, Index, Slot};
use std::ops::Range;

pub const MAX_ROWS: u32 = 4;

pub struct FewRows {
    pub diagrams: Diagrams,
    staged: bool,
    /// The third rows in one pass.
    band: u32,
}

/// The rows that one pass of the solver fixes.
pub struct Pass {
    pub fourth: u32,
    pub thirds: Range<u32>,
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
    pub fn new(bound: &Bound, staged: bool) -> Result<Self> {
        let mut index = Self { diagrams: Diagrams::new(bound)?, staged, band: u32::MAX };
        if staged && index.longest(4) == 0 {
            index.band = (index.longest(3) / 32).max(1).next_multiple_of(256);
        }
        Ok(index)
    }

    /// The longest that row number `row`, counted from 1, can be.
    pub fn longest(&self, row: u32) -> u32 {
        if row <= self.diagrams.sides[0] { self.diagrams.sides[1].min(self.diagrams.last_layer() / row) } else { 0 }
    }

    pub fn passes(&self) -> u32 {
        self.longest(4) + self.longest(3) / self.band + 1
    }

    pub fn pass(&self, number: u32) -> Pass {
        let (fourth, first) = if self.band == u32::MAX { (number, number) } else { (0, number * self.band) };
        let last = self.longest(3).min((self.last_layer() - fourth) / 3);
        Pass { fourth, thirds: first..first.saturating_add(self.band).min(last + 1) }
    }

    /// The passes that have positions in a layer.
    pub fn passes_of(&self, layer: u32) -> Range<u32> {
        let cols = self.diagrams.sides[1];
        if self.band == u32::MAX {
            layer.saturating_sub(3 * cols)..self.longest(4).min(layer / 4) + 1
        } else {
            layer.saturating_sub(2 * cols) / self.band..layer / 3 / self.band + 1
        }
    }

    /// The layers in which a pass has positions.
    pub fn layers_of(&self, pass: u32) -> Range<u32> {
        let Pass { fourth, thirds } = self.pass(pass);
        let largest =
            self.longest(1) + self.diagrams.sides[1].min(self.last_layer()) * u32::from(self.diagrams.sides[0] > 1);
        let most_third =
            if self.band == u32::MAX && self.diagrams.sides[0] > 2 { self.longest(1) } else { thirds.end - 1 };
        (3 * thirds.start + fourth).max(1)..(largest + most_third + fourth).min(self.last_layer()) + 1
    }

    fn block(&self, pass: u32) -> u64 {
        u64::from(pass) + u64::from(self.staged)
    }

    fn pass_of(&self, extent: Extent) -> u32 {
        extent.block as u32 - u32::from(self.staged)
    }

    pub fn rectangle(&self, layer: u32, pass: u32) -> Rectangle {
        let Pass { fourth, thirds: band } = self.pass(pass);
        let [rows, cols] = self.diagrams.sides.map(u64::from);
        let rest = u64::from(layer - fourth);
        let thirds = if rows >= 3 { u64::from(fourth).max(rest.saturating_sub(2 * cols))..rest / 3 + 1 } else { 0..1 };
        let thirds = thirds.start.max(band.start.into())..thirds.end.min(band.end.into());
        let least_second = thirds.start.max(rest.saturating_sub(cols).div_ceil(if rows >= 3 { 2 } else { 1 }));
        let least_second =
            least_second.max(rest.saturating_sub(cols + thirds.end - 1) * u64::from(self.band < u32::MAX));
        let seconds = if rows >= 2 { least_second..(rest - thirds.start) / 2 + 1 } else { 0..1 };
        Rectangle { thirds, seconds }
    }

    /// For each third row, the indexes that are positions.
    fn filled_runs(&self, extent: Extent) -> impl Iterator<Item = Range<u64>> {
        let rectangle = self.rectangle(extent.layer, self.pass_of(extent));
        let (cols, fourth) = (self.diagrams.sides[1], self.pass(self.pass_of(extent)).fourth);
        rectangle.thirds.clone().map(move |third| {
            let (third, rest) = (third as u32, extent.layer - fourth - third as u32);
            let (least, most) =
                (third.max(rest.saturating_sub(cols)), (rest / 2).min(rectangle.seconds.end as u32 - 1));
            rectangle.index(least, third)..rectangle.index(most, third) + 1
        })
    }

    pub fn extent(&self, layer: u32, pass: u32) -> Extent {
        let rectangle = self.rectangle(layer, pass);
        let size = (rectangle.thirds.end - rectangle.thirds.start) * rectangle.width();
        Extent { layer, block: self.block(pass), size, mirrored: false }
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
        self.passes_of(layer).map(|pass| self.extent(layer, pass)).collect()
    }

    fn locate(&self, rows: &[u32]) -> Option<Slot> {
        self.diagrams.locate(rows, |layer, rows| {
            let [second, third, fourth] = [1, 2, 3].map(|row| rows.get(row).copied().unwrap_or(0));
            let pass = fourth + third / self.band;
            Slot { layer, block: self.block(pass), index: self.rectangle(layer, pass).index(second, third) }
        })
    }

    fn each_shape(&self, extent: Extent, indexes: &mut dyn Iterator<Item = u64>, visit: &mut dyn FnMut(u64, &[u32])) {
        let (fourth, rectangle) =
            (self.pass(self.pass_of(extent)).fourth, self.rectangle(extent.layer, self.pass_of(extent)));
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
        let fourth = self.pass(self.pass_of(extent)).fourth;
        (fourth == 0 || rows >= 4) && u64::from(extent.layer - fourth) <= rows.min(3) * cols
    }

    fn is_staged(&self) -> bool {
        self.staged
    }

    fn closing_stage(&self, layer: u32) -> u32 {
        if self.staged { self.passes_of(layer).end } else { layer }
    }

    fn stage_extents(&self, stage: u32) -> Vec<Extent> {
        if self.staged {
            self.layers_of(stage - 1).map(|layer| self.extent(layer, stage - 1)).collect()
        } else {
            self.extents(stage)
        }
    }

    fn stage_blocks(&self, stage: u32) -> Vec<(u32, u64)> {
        if self.staged {
            self.layers_of(stage - 1).map(|layer| (layer, stage.into())).collect()
        } else {
            self.passes_of(stage).map(|pass| (stage, self.block(pass))).collect()
        }
    }

    fn stage_positions(&self, stage: u32) -> u64 {
        if !self.staged {
            return self.positions(stage);
        }
        let Pass { fourth, thirds } = self.pass(stage - 1);
        // With the shorter rows taken off, what is left is two rows, of at most `room` squares in all.
        let of_third = |third: u32| {
            let (width, room) = (u64::from(self.longest(1) - third), u64::from(self.last_layer() - fourth - 3 * third));
            let (full, last) =
                (room.checked_sub(width).map_or(0, |spare| spare.min(width) + 1), (room / 2).min(width) + 1);
            let full = full.min(last);
            full * (width + 2) - full * (full + 1) / 2 + (last - full) * (room + 2 - full - last)
        };
        thirds.map(of_third).sum::<u64>() - u64::from(stage == 1)
    }
}
