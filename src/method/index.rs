//! Where each position's bit lives.

use crate::error::Result;
use crate::game::chomp::area;
use crate::game::digest::fingerprint;
use crate::game::{Bound, GamePosition, LossSummary, Position, column_heights, counts};
use std::ops::RangeInclusive;

/// A block, as its layer knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, bincode::Encode, bincode::Decode)]
pub struct BlockName {
    pub layer: u32,
    pub block: u64,
}

/// The place of one bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub layer: u32,
    pub block: u64,
    pub index: u64,
}

/// A stored block: a run of `size` bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockRange {
    pub layer: u32,
    pub block: u64,
    pub size: u64,
    /// Each bit also stands for its position's mirror image, which is not stored.
    pub mirrored: bool,
}

impl Location {
    pub fn name(self) -> BlockName {
        BlockName { layer: self.layer, block: self.block }
    }
}

impl BlockRange {
    pub fn name(self) -> BlockName {
        BlockName { layer: self.layer, block: self.block }
    }

    pub fn location(self, index: u64) -> Location {
        Location { layer: self.layer, block: self.block, index }
    }

    /// How many positions each bit stands for.
    pub fn weight(self) -> u64 {
        1 + u64::from(self.mirrored)
    }
}

pub type Indexes<'a> = &'a mut dyn Iterator<Item = u64>;
/// Takes an index, and the position there.
pub type VisitShape<'a> = &'a mut dyn FnMut(u64, &[u32]);

/// A numbering of a game's positions, which it knows by their [shapes](crate::game::Game).
pub trait Index: Send + Sync {
    /// A chunk, the unit of storage, holds `2^chunk_shift` bits.
    fn chunk_shift(&self) -> u32;

    fn last_layer(&self) -> u32;

    /// How many positions a layer has, mirror images included.
    fn positions(&self, layer: u32) -> u64;

    /// A layer's blocks, in order.
    fn block_ranges(&self, layer: u32) -> Vec<BlockRange>;

    /// Where a position or its mirror image is, or `None` if both are outside the bound.
    fn locate(&self, shape: &[u32]) -> Option<Location>;

    /// Visits the place of what each bite leaves of a diagram that is itself within the bound, by row, then column.
    fn locate_children(&self, rows: &[u32], visit: &mut dyn FnMut(Option<Location>)) {
        locate_each_child(self, rows, visit);
    }

    /// Visits the positions at some indexes of a block, skipping any index at which there is none.
    fn each_shape(&self, range: BlockRange, indexes: Indexes<'_>, visit: VisitShape<'_>);

    /// How many of a block's indexes are positions, not gaps.
    fn count(&self, range: BlockRange) -> u64 {
        range.size
    }

    /// The index of a block's position number `number`, which is below [`Self::count`].
    fn nth(&self, _range: BlockRange, number: u64) -> u64 {
        number
    }

    /// Counts and digests a block's losing positions.
    fn summarise(&self, range: BlockRange, losing: &[u64]) -> LossSummary {
        let mut summary = LossSummary::default();
        self.each_shape(range, &mut losing.iter().copied(), &mut |_, shape| summary.record(fingerprint(shape)));
        summary
    }

    /// In a block that is not mirrored as a whole, the positions of this width still stand for their images too.
    fn mirrored_width(&self, _range: BlockRange) -> Option<u32> {
        None
    }

    /// How many positions one of a block's shapes stands for.
    fn weight(&self, range: BlockRange, shape: &[u32]) -> u64 {
        range.weight() + u64::from(self.mirrored_width(range) == Some(shape[0]))
    }

    /// False only if no position of the block, as stored, fits in these rows and columns.
    fn may_fit(&self, _range: BlockRange, _sides: [u32; 2]) -> bool {
        true
    }
}

pub fn locate_each_child(index: &(impl Index + ?Sized), rows: &[u32], visit: &mut dyn FnMut(Option<Location>)) {
    Position::from_valid(rows.to_vec()).each_child(&Bound::squares(1), &mut |child| visit(index.locate(child)));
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
    pub fn locate(&self, rows: &[u32], place: impl FnOnce(u32, &[u32]) -> Location) -> Option<Location> {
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
