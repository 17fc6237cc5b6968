//! The index for up to four long rows, which needs no table of counts.
//!
//! A layer has a block for each length of the fourth row. A block is the smallest rectangle, third row by second row,
//! that holds its positions; the layer fixes the first row. Places outside the box or out of order are gaps.
//!
//! The solver makes one *pass* for each fourth row. In the staged layout a pass is a stage, and with three rows it is
//! a band of third rows.

use crate::error::Result;
use crate::game::Bound;
use crate::method::index::{Indexes, VisitShape};
use crate::method::stages::Address;
use crate::method::{BlockName, BlockRange, Diagrams, Index, Location, Stages};
use std::ops::Range;

pub const MAX_ROWS: u32 = 4;
const ALL_THIRDS: u32 = u32::MAX;

pub struct FewRows {
    pub diagrams: Diagrams,
    /// A stage is a pass, not a layer.
    pub is_staged: bool,
    /// The third rows in one pass, or [`ALL_THIRDS`].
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
    pub fn new(bound: &Bound, is_staged: bool) -> Result<Self> {
        let mut index = Self { diagrams: Diagrams::new(bound)?, is_staged, band: ALL_THIRDS };
        if is_staged && index.longest(4) == 0 {
            index.band = (index.longest(3) / 32).max(1).next_multiple_of(256);
        }
        Ok(index)
    }

    /// For three rows, with this many third rows in a pass. No table has this layout.
    pub fn in_bands(bound: &Bound, band: u32) -> Result<Self> {
        Ok(Self { band, ..Self::new(bound, true)? })
    }

    /// The longest that row number `row`, counted from 1, can be.
    pub fn longest(&self, row: u32) -> u32 {
        if row <= self.diagrams.sides[0] { self.diagrams.sides[1].min(self.diagrams.last_layer() / row) } else { 0 }
    }

    pub fn passes(&self) -> u32 {
        self.longest(4) + self.longest(3) / self.band + 1
    }

    fn is_banded(&self) -> bool {
        self.band != ALL_THIRDS
    }

    pub fn pass(&self, number: u32) -> Pass {
        let fourth = if self.is_banded() { 0 } else { number };
        let first_third = if self.is_banded() { number * self.band } else { fourth };
        let last_third = self.longest(3).min((self.last_layer() - fourth) / 3);
        Pass { fourth, thirds: first_third..first_third.saturating_add(self.band).min(last_third + 1) }
    }

    /// The passes that have positions in a layer.
    pub fn passes_of(&self, layer: u32) -> Range<u32> {
        let cols = self.diagrams.sides[1];
        if self.is_banded() {
            layer.saturating_sub(2 * cols) / self.band..layer / 3 / self.band + 1
        } else {
            layer.saturating_sub(3 * cols)..self.longest(4).min(layer / 4) + 1
        }
    }

    /// The layers in which a pass has positions.
    pub fn layers_of(&self, pass: u32) -> Range<u32> {
        let Pass { fourth, thirds } = self.pass(pass);
        let [rows, cols] = self.diagrams.sides;
        let first = self.longest(1);
        let second = if rows > 1 { cols.min(self.last_layer()) } else { 0 };
        let third = if rows > 2 && !self.is_banded() { first } else { thirds.end - 1 };
        let fewest_squares = (3 * thirds.start + fourth).max(1);
        let most_squares = (first + second + third + fourth).min(self.last_layer());
        fewest_squares..most_squares + 1
    }

    fn block(&self, pass: u32) -> u64 {
        u64::from(pass) + u64::from(self.is_staged)
    }

    fn pass_of(&self, range: BlockRange) -> u32 {
        range.block as u32 - u32::from(self.is_staged)
    }

    pub fn rectangle(&self, layer: u32, pass: u32) -> Rectangle {
        let Pass { fourth, thirds: band } = self.pass(pass);
        let [rows, cols] = self.diagrams.sides.map(u64::from);
        // The squares in the first three rows.
        let rest = u64::from(layer - fourth);
        let possible =
            if rows >= 3 { u64::from(fourth).max(rest.saturating_sub(2 * cols))..rest / 3 + 1 } else { 0..1 };
        let thirds = possible.start.max(band.start.into())..possible.end.min(band.end.into());
        if rows == 1 {
            return Rectangle { thirds, seconds: 0..1 };
        }
        // What a full first row leaves, the second shares with the third.
        let left = rest.saturating_sub(cols);
        let mut least_second = thirds.start.max(left.div_ceil(if rows >= 3 { 2 } else { 1 }));
        if self.is_banded() {
            least_second = least_second.max(left.saturating_sub(thirds.end - 1));
        }
        let seconds = least_second..(rest - thirds.start) / 2 + 1;
        Rectangle { thirds, seconds }
    }

    /// For each third row, the indexes that are positions.
    fn filled_runs(&self, range: BlockRange) -> impl Iterator<Item = Range<u64>> {
        let pass = self.pass_of(range);
        let rectangle = self.rectangle(range.layer, pass);
        let fourth = self.pass(pass).fourth;
        let cols = self.diagrams.sides[1];
        rectangle.thirds.clone().map(move |third| {
            let third = third as u32;
            let in_two_rows = range.layer - fourth - third;
            let least_second = third.max(in_two_rows.saturating_sub(cols));
            let most_second = (in_two_rows / 2).min(rectangle.seconds.end as u32 - 1);
            rectangle.index(least_second, third)..rectangle.index(most_second, third) + 1
        })
    }

    pub fn range(&self, layer: u32, pass: u32) -> BlockRange {
        let rectangle = self.rectangle(layer, pass);
        let size = (rectangle.thirds.end - rectangle.thirds.start) * rectangle.width();
        BlockRange { layer, block: self.block(pass), size, mirrored: false }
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

    fn block_ranges(&self, layer: u32) -> Vec<BlockRange> {
        self.passes_of(layer).map(|pass| self.range(layer, pass)).collect()
    }

    fn locate(&self, rows: &[u32]) -> Option<Location> {
        self.diagrams.locate(rows, |layer, rows| {
            let [second, third, fourth] = [1, 2, 3].map(|row| rows.get(row).copied().unwrap_or(0));
            let pass = fourth + third / self.band;
            Location { layer, block: self.block(pass), index: self.rectangle(layer, pass).index(second, third) }
        })
    }

    fn each_shape(&self, range: BlockRange, indexes: Indexes<'_>, visit: VisitShape<'_>) {
        let fourth = self.pass(self.pass_of(range)).fourth;
        let rectangle = self.rectangle(range.layer, self.pass_of(range));
        for index in indexes {
            let third = (rectangle.thirds.start + index / rectangle.width()) as u32;
            let second = (rectangle.seconds.start + index % rectangle.width()) as u32;
            let rows = [range.layer.saturating_sub(second + third + fourth), second, third, fourth];
            if third <= second && (second..=self.diagrams.sides[1]).contains(&rows[0]) {
                visit(index, &rows[..rows.partition_point(|&row| row > 0)]);
            }
        }
    }

    fn count(&self, range: BlockRange) -> u64 {
        self.filled_runs(range).map(|run| run.end - run.start).sum()
    }

    fn nth(&self, range: BlockRange, number: u64) -> u64 {
        self.filled_runs(range).flatten().nth(number as usize).expect("the number is below the count")
    }

    fn may_fit(&self, range: BlockRange, [rows, cols]: [u32; 2]) -> bool {
        let rows = u64::from(rows);
        let cols = u64::from(cols);
        let fourth = self.pass(self.pass_of(range)).fourth;
        (fourth == 0 || rows >= 4) && u64::from(range.layer - fourth) <= rows.min(3) * cols
    }
}

impl Stages for FewRows {
    fn address(&self, name: BlockName) -> Address {
        if self.is_staged { Address::across_layers(name) } else { Address { stage: name.layer, number: name.block } }
    }

    fn closing_stage(&self, layer: u32) -> u32 {
        if self.is_staged { self.passes_of(layer).end } else { layer }
    }

    fn whole_sides(&self, stage: u32) -> Option<[u32; 2]> {
        let [rows, cols] = self.diagrams.sides;
        let next =
            self.is_staged.then(|| if stage < self.passes() { self.pass(stage).thirds.start } else { cols + 1 })?;
        Some([rows, next.checked_sub(1)?])
    }

    fn stage_blocks(&self, stage: u32) -> Vec<BlockName> {
        if self.is_staged {
            self.layers_of(stage - 1).map(|layer| BlockName { layer, block: stage.into() }).collect()
        } else {
            self.passes_of(stage).map(|pass| BlockName { layer: stage, block: self.block(pass) }).collect()
        }
    }

    fn stage_positions(&self, stage: u32) -> u64 {
        if !self.is_staged {
            return self.positions(stage);
        }
        let Pass { fourth, thirds } = self.pass(stage - 1);
        let with_third = |third: u32| {
            // With the shorter rows taken off, two rows are left.
            let width = self.longest(1) - third;
            let squares = self.last_layer() - fourth - 3 * third;
            two_row_diagrams(width.into(), squares.into())
        };
        let empty_boards = u64::from(stage == 1);
        thirds.map(with_third).sum::<u64>() - empty_boards
    }
}

/// How many diagrams of two rows, the empty one included, have at most this width and this many squares.
fn two_row_diagrams(width: u64, squares: u64) -> u64 {
    let second_rows = (squares / 2).min(width) + 1;
    // Over the shorter second rows, only the width limits the first row. Over the others, the squares do.
    let shorter = squares.checked_sub(width).map_or(0, |spare| spare.min(width) + 1).min(second_rows);
    let over_shorter = shorter * (width + 2) - shorter * (shorter + 1) / 2;
    let over_others = (second_rows - shorter) * (squares + 2 - shorter - second_rows);
    over_shorter + over_others
}
