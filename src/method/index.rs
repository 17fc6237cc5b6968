//! Where each position's bit lives.

use super::stages::BlockName;
use crate::error::Result;
use crate::game::chomp::{area, column_heights};
use crate::game::digest::{Tally, fingerprint};
use crate::game::{Bound, GamePosition, Position, counts};
use std::ops::RangeInclusive;

/// The place of one bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub layer: u32,
    pub block: u64,
    pub index: u64,
}

/// A stored block: a run of `size` bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub layer: u32,
    pub block: u64,
    pub size: u64,
    /// Each bit also stands for its position's mirror image, which is not stored.
    pub mirrored: bool,
}

impl Slot {
    pub fn name(self) -> BlockName {
        BlockName { layer: self.layer, block: self.block }
    }
}

impl Extent {
    pub fn name(self) -> BlockName {
        BlockName { layer: self.layer, block: self.block }
    }

    pub fn slot(self, index: u64) -> Slot {
        Slot { layer: self.layer, block: self.block, index }
    }

    /// How many positions each bit stands for.
    pub fn weight(self) -> u64 {
        1 + u64::from(self.mirrored)
    }
}

/// A numbering of a game's positions, which it knows by their [shapes](crate::game::Game).
pub trait Index: Send + Sync {
    /// A chunk, the unit of storage, holds `2^chunk_shift` bits.
    fn chunk_shift(&self) -> u32;

    fn last_layer(&self) -> u32;

    /// How many positions a layer has, mirror images included.
    fn positions(&self, layer: u32) -> u64;

    /// A layer's blocks, in order.
    fn extents(&self, layer: u32) -> Vec<Extent>;

    /// Where a position or its mirror image is, or `None` if both are outside the bound.
    fn locate(&self, shape: &[u32]) -> Option<Slot>;

    /// Visits the place of what each bite leaves of a diagram that is itself within the bound, by row, then column.
    fn locate_children(&self, rows: &[u32], visit: &mut dyn FnMut(Option<Slot>)) {
        locate_each_child(self, rows, visit);
    }

    /// Visits the positions at some indexes of a block, skipping any index at which there is none.
    fn each_shape(&self, extent: Extent, indexes: &mut dyn Iterator<Item = u64>, visit: &mut dyn FnMut(u64, &[u32]));

    /// How many of a block's indexes are positions, not gaps.
    fn count(&self, extent: Extent) -> u64 {
        extent.size
    }

    /// The index of a block's position number `number`, which is below [`Self::count`].
    fn nth(&self, _extent: Extent, number: u64) -> u64 {
        number
    }

    /// Counts and digests a block's losing positions.
    fn tally(&self, extent: Extent, losing: &[u64]) -> Tally {
        let mut tally = Tally::default();
        self.each_shape(extent, &mut losing.iter().copied(), &mut |_, shape| tally.record(fingerprint(shape)));
        tally
    }

    /// False only if no position of the block, as stored, fits in these rows and columns.
    fn may_fit(&self, _extent: Extent, _sides: [u32; 2]) -> bool {
        true
    }
}

pub fn locate_each_child(index: &(impl Index + ?Sized), rows: &[u32], visit: &mut dyn FnMut(Option<Slot>)) {
    let located = Position::from_valid(rows.to_vec()).each_child(&Bound::squares(1), &mut |child| {
        visit(index.locate(child));
        Ok(())
    });
    located.expect("the visitor does not fail");
}

pub fn positions_in_layers(index: &dyn Index, layers: RangeInclusive<u32>) -> u64 {
    layers.map(|layer| index.positions(layer)).sum()
}

/// The Young diagrams of a two-dimensional bound.
pub struct Diagrams {
    /// Rows, then columns; never more rows than columns.
    pub sides: [u32; 2],
    by_layer: Vec<u64>,
}

impl Diagrams {
    pub fn new(bound: &Bound) -> Result<Self> {
        let sorted = bound.sorted_sides();
        let by_layer = counts::partitions_by_area(sorted[0], sorted[1], bound.last_layer()).ok_or_else(|| {
            bound.refused("it has more than 2^60 positions, which is the limit. Choose a smaller bound")
        })?;
        Ok(Self { sides: [sorted[0], sorted[1]], by_layer })
    }

    pub fn last_layer(&self) -> u32 {
        self.by_layer.len() as u32 - 1
    }

    pub fn positions(&self, layer: u32) -> u64 {
        self.by_layer[layer as usize]
    }

    /// Calls `place` with the layer and rows of a diagram, turned to fit the box.
    #[inline]
    pub fn locate(&self, rows: &[u32], place: impl FnOnce(u32, &[u32]) -> Slot) -> Option<Slot> {
        let layer = u32::try_from(area(rows)).ok().filter(|&layer| layer <= self.last_layer())?;
        let height = rows.len() as u32;
        let width = *rows.first()?;
        if height <= self.sides[0] && width <= self.sides[1] {
            Some(place(layer, rows))
        } else if width <= self.sides[0] && height <= self.sides[1] {
            Some(place(layer, &column_heights(rows).collect::<Vec<_>>()))
        } else {
            None
        }
    }
}
