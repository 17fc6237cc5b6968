//! The order in which blocks are solved and committed.

use super::index::{BlockName, Index};
use std::ops::RangeInclusive;

/// The same block, as its stage knows it. The order is that of a table's keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub stage: u32,
    pub number: u64,
}

impl Address {
    pub fn first_of(stage: u32) -> Self {
        Self { stage, number: 0 }
    }

    /// For stages that cut across layers. A block's number is then its stage, which has one block in each of its layers.
    pub fn across_layers(BlockName { layer, block }: BlockName) -> Self {
        Self { stage: block as u32, number: layer.into() }
    }
}

/// Blocks are committed in *stages*, numbered from 1. The defaults are the simplest case, in which a stage is a layer.
pub trait Stages: Index {
    fn address(&self, BlockName { layer, block }: BlockName) -> Address {
        Address { stage: layer, number: block }
    }

    /// The stage after which a layer is whole. It never falls from one layer to the next.
    fn closing_stage(&self, layer: u32) -> u32 {
        layer
    }

    /// The rows and columns of a box that is wholly solved after this stage, if the method can tell.
    fn whole_sides(&self, _stage: u32) -> Option<[u32; 2]> {
        None
    }

    /// In order.
    fn stage_blocks(&self, stage: u32) -> Vec<BlockName> {
        self.block_ranges(stage).iter().map(|range| range.name()).collect()
    }

    fn stage_positions(&self, stage: u32) -> u64 {
        self.positions(stage)
    }

    fn last_stage(&self) -> u32 {
        self.closing_stage(self.last_layer())
    }
}

/// The last layer that is whole once every stage up to `stage` is.
pub fn layers_through(stages: &dyn Stages, stage: u32) -> u32 {
    let mut whole = 0;
    let mut open = stages.last_layer() + 1;
    while open - whole > 1 {
        let middle = whole.midpoint(open);
        if stages.closing_stage(middle) <= stage {
            whole = middle;
        } else {
            open = middle;
        }
    }
    whole
}

pub fn positions_in_stages(stages: &dyn Stages, range: RangeInclusive<u32>) -> u64 {
    range.map(|stage| stages.stage_positions(stage)).sum()
}
