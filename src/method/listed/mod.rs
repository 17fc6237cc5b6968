//! Stores a game that numbers and solves its bound by itself. A layer is one block.

pub mod costs;

use super::index::{Indexes, VisitShape};
use crate::error::Result;
use crate::game::listing::Place;
use crate::game::{Bound, Listing};
use crate::method::{
    BlockRange, Content, Cost, Index, Job, Location, Method, Population, Profile, Resources, Resume, Size, Stages,
};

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

    fn range(&self, layer: u32) -> BlockRange {
        BlockRange { layer, block: 0, size: self.listing.indexes(layer).into(), mirrored: false }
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

    fn block_ranges(&self, layer: u32) -> Vec<BlockRange> {
        if self.positions(layer) == 0 { Vec::new() } else { vec![self.range(layer)] }
    }

    fn locate(&self, shape: &[u32]) -> Option<Location> {
        self.listing.locate(shape).map(|Place { layer, index }| Location { layer, block: 0, index: index.into() })
    }

    fn count(&self, range: BlockRange) -> u64 {
        self.positions(range.layer)
    }

    fn nth(&self, range: BlockRange, number: u64) -> u64 {
        let mut indexes = Vec::new();
        self.each_shape(range, &mut (0..range.size), &mut |index, _| indexes.push(index));
        indexes[number as usize]
    }

    fn each_shape(&self, range: BlockRange, indexes: Indexes<'_>, visit: VisitShape<'_>) {
        for index in indexes {
            self.listing.visit(Place { layer: range.layer, index: index as u32 }, &mut |shape| visit(index, shape));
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
            let range = self.range(layer);
            job.add(range, self.summarise(range, &losing), &losing, |&index| index)?;
            job.sink.close(layer)?;
            job.progress.advance(self.positions(layer));
        }
        Ok(())
    }
}
