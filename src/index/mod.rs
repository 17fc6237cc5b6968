//! Bounds, counting and ranking: where each position's bit lives. No I/O.

pub mod arm;
pub mod blocks;
pub mod bound;
pub mod counts;
pub mod digest;
pub mod few_rows;
pub mod solids;
pub mod spine;
pub mod yucky;

use crate::error::Result;
use crate::position::{area, column_heights};
use bound::{Bound, Game};
use digest::{Tally, fingerprint};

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

/// A numbering of a game's positions.
///
/// A position is passed as its *shape*: row lengths in Chomp, `[rows, cols]` in yucky choccy, and the heights over the
/// box's base in higher dimensions.
pub trait Index: Send + Sync {
    /// A chunk, the unit of storage, holds `2^chunk_shift` bits.
    fn chunk_shift(&self) -> u32;

    /// How many positions a layer has, mirror images included.
    fn positions(&self, layer: u32) -> u64;

    /// A layer's blocks, in order.
    fn extents(&self, layer: u32) -> Vec<Extent>;

    /// Where a position or its mirror image is, or `None` if both are outside the bound.
    fn locate(&self, shape: &[u32]) -> Option<Slot>;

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

/// How a table numbers its positions. It is stored in the table, so variants keep their order.
#[derive(Clone, Debug, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub enum Layout {
    Blocks { bends: Vec<u32> },
    FewRows,
    Solids,
    Yucky,
}

impl Layout {
    /// The best layout for a new table. `force_blocks` passes over the sieve.
    pub fn choose(bound: &Bound, force_blocks: bool) -> Result<Self> {
        bound.check()?;
        Ok(if bound.game == Game::Yucky {
            Self::Yucky
        } else if bound.dimensions() > 2 {
            Self::Solids
        } else if bound.sorted_sides()[0] <= few_rows::MAX_ROWS && !force_blocks {
            Self::FewRows
        } else {
            Self::Blocks { bends: blocks::choose_bends(bound)? }
        })
    }

    /// A quick test that [`Self::choose`] would refuse the bound. It misses some that only a full count would catch.
    pub fn is_plainly_too_large(bound: &Bound) -> bool {
        const COUNTED_LAYERS: u32 = 10_000;
        bound.check().is_err()
            || match (bound.game, &bound.reachable_sides()[..]) {
                (Game::Chomp, &[rows, cols]) if rows > few_rows::MAX_ROWS => {
                    let layers = bound.last_layer().min(COUNTED_LAYERS);
                    cols > blocks::MAX_WIDTH || counts::partitions_by_area(rows, cols, layers).is_none()
                }
                _ => false,
            }
    }

    pub fn numbering(&self, bound: &Bound) -> Result<Numbering> {
        bound.check()?;
        Ok(match self {
            Self::Blocks { bends } => Numbering::Blocks(blocks::Blocks::new(bound, bends)?),
            Self::FewRows => Numbering::FewRows(few_rows::FewRows::new(bound)?),
            Self::Solids => Numbering::Solids(solids::Solids::new(bound)?),
            Self::Yucky => Numbering::Yucky(yucky::Yucky::new(bound)),
        })
    }
}

/// A layout's index for one bound. Solvers match on it; everything else uses it as an [`Index`].
pub enum Numbering {
    Blocks(blocks::Blocks),
    FewRows(few_rows::FewRows),
    Solids(solids::Solids),
    Yucky(yucky::Yucky),
}

impl std::ops::Deref for Numbering {
    type Target = dyn Index;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Blocks(index) => index,
            Self::FewRows(index) => index,
            Self::Solids(index) => index,
            Self::Yucky(index) => index,
        }
    }
}

/// The Young diagrams of a two-dimensional bound.
pub struct Diagrams {
    /// Rows, then columns; never more rows than columns.
    pub sides: [u32; 2],
    by_layer: Vec<u64>,
}

impl Diagrams {
    fn new(bound: &Bound) -> Result<Self> {
        let sorted = bound.sorted_sides();
        let by_layer = counts::partitions_by_area(sorted[0], sorted[1], bound.last_layer()).ok_or_else(|| {
            bound.refused("it has more than 2^60 positions, which is the limit. Choose a smaller bound")
        })?;
        Ok(Self { sides: [sorted[0], sorted[1]], by_layer })
    }

    pub fn last_layer(&self) -> u32 {
        self.by_layer.len() as u32 - 1
    }

    fn positions(&self, layer: u32) -> u64 {
        self.by_layer[layer as usize]
    }

    /// Calls `place` with the layer and rows of a diagram, turned to fit the box.
    #[inline]
    fn locate(&self, rows: &[u32], place: impl FnOnce(u32, &[u32]) -> Slot) -> Option<Slot> {
        let layer = u32::try_from(area(rows)).ok().filter(|&layer| layer <= self.last_layer())?;
        let (height, width) = (rows.len() as u32, *rows.first()?);
        if height <= self.sides[0] && width <= self.sides[1] {
            Some(place(layer, rows))
        } else if width <= self.sides[0] && height <= self.sides[1] {
            Some(place(layer, &column_heights(rows).collect::<Vec<_>>()))
        } else {
            None
        }
    }
}
