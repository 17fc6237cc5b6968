//! Stores a game that numbers and solves its bound by itself. A layer is one block.

pub mod costs;

use super::cost::{Cost, Population, Resources, Resume, Size};
use super::encoding::Content;
use super::job::Job;
use super::{Extent, Index, Method, Profile, Slot, Stages};
use crate::error::Result;
use crate::game::Bound;
use crate::game::listing::{Listing, Place};

pub const PROFILE: Profile = Profile {
    name: "induction",
    content: Content::Bits,
    first_format: 1,
    extends_in_place: true,
    cuts_across_layers: false,
    counts_moves: false,
    checked_by: &[],
};

pub struct Listed {
    listing: Box<dyn Listing>,
    last_layer: u32,
}

impl Listed {
    pub fn new(bound: &Bound) -> Result<Self> {
        let listing = bound.listing().ok_or_else(|| bound.refused("its game does not number its own positions"))?;
        Ok(Self { listing, last_layer: bound.last_layer() })
    }

    fn extent(&self, layer: u32) -> Extent {
        Extent { layer, block: 0, size: self.listing.indexes(layer).into(), mirrored: false }
    }
}

impl Index for Listed {
    fn chunk_shift(&self) -> u32 {
        22
    }

    fn last_layer(&self) -> u32 {
        self.last_layer
    }

    fn positions(&self, layer: u32) -> u64 {
        self.listing.positions(layer)
    }

    fn extents(&self, layer: u32) -> Vec<Extent> {
        if self.positions(layer) == 0 { Vec::new() } else { vec![self.extent(layer)] }
    }

    fn locate(&self, shape: &[u32]) -> Option<Slot> {
        self.listing.locate(shape).map(|Place { layer, index }| Slot { layer, block: 0, index: index.into() })
    }

    fn count(&self, extent: Extent) -> u64 {
        self.positions(extent.layer)
    }

    fn nth(&self, extent: Extent, number: u64) -> u64 {
        let mut indexes = Vec::new();
        self.each_shape(extent, &mut (0..extent.size), &mut |index, _| indexes.push(index));
        indexes[number as usize]
    }

    fn each_shape(&self, extent: Extent, indexes: &mut dyn Iterator<Item = u64>, visit: &mut dyn FnMut(u64, &[u32])) {
        for index in indexes {
            self.listing.visit(Place { layer: extent.layer, index: index as u32 }, &mut |shape| visit(index, shape));
        }
    }
}

impl Stages for Listed {}

impl Method for Listed {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn size(&self) -> Size {
        let blocks = (1..=self.last_layer).filter(|&layer| self.positions(layer) > 0).count() as u64;
        Size::of_losses(1.0, Population::of(self).positions, blocks)
    }

    fn cost(&self, resources: Resources) -> Result<Cost> {
        const BYTES_PER_POSITION: f64 = 19.0;
        let positions = Population::of(self).positions;
        let cost = Cost::in_memory(resources, positions * BYTES_PER_POSITION, 0.0, positions * costs::PER_POSITION);
        Ok(Cost { resume: Resume::SolvesAgain, ..cost })
    }

    fn solve(&self, job: &Job<'_>) -> Result<()> {
        let losses = self.listing.losses();
        for layer in (job.done + 1..=job.stop).filter(|&layer| self.positions(layer) > 0) {
            let later = &losses[losses.partition_point(|loss| loss.layer < layer)..];
            let in_layer = later.iter().take_while(|loss| loss.layer == layer);
            let losing: Vec<u64> = in_layer.map(|loss| loss.index.into()).collect();
            let extent = self.extent(layer);
            job.add(extent, self.tally(extent, &losing), &losing, |&index| index)?;
            job.sink.close(layer)?;
            job.progress.advance(self.positions(layer));
        }
        Ok(())
    }
}
