//! Numbers and stores yucky choccy. A layer is one block, with an index for each number of rows. Those that do not divide
//! its area are gaps.

pub mod costs;

use super::index::{Indexes, VisitShape};
use crate::error::Result;
use crate::game::Bound;
use crate::game::yucky::bars;
use crate::method::{
    BlockRange, Content, Cost, Index, Job, Location, Method, Population, Profile, Resources, Resume, Size, Stages,
};

pub const PROFILE: Profile = Profile {
    name: "induction",
    content: Content::Bits,
    extends_in_place: true,
    cuts_across_layers: false,
    counts_moves: false,
    checked_by: &[],
};

pub struct Yucky {
    sides: [u32; 2],
    last_layer: u32,
    by_layer: Vec<u16>,
}

impl Yucky {
    pub fn new(bound: &Bound) -> Self {
        let sides = bound.flat_sides();
        let last_layer = bound.last_layer();
        let mut by_layer = vec![0; last_layer as usize + 1];
        bars::within(sides, last_layer).for_each(|[rows, cols]| by_layer[(rows * cols) as usize] += 1);
        Self { sides, last_layer, by_layer }
    }

    fn range(&self, layer: u32) -> BlockRange {
        BlockRange { layer, block: 0, size: self.sides[0].min(layer).into(), mirrored: false }
    }
}

fn location([rows, cols]: [u32; 2]) -> Location {
    Location { layer: rows * cols, block: 0, index: (rows - 1).into() }
}

impl Index for Yucky {
    fn chunk_shift(&self) -> u32 {
        22
    }

    fn last_layer(&self) -> u32 {
        self.last_layer
    }

    fn positions(&self, layer: u32) -> u64 {
        self.by_layer[layer as usize].into()
    }

    fn block_ranges(&self, layer: u32) -> Vec<BlockRange> {
        if self.positions(layer) == 0 { Vec::new() } else { vec![self.range(layer)] }
    }

    fn locate(&self, sides: &[u32]) -> Option<Location> {
        sides[0].checked_mul(sides[1]).filter(|&layer| layer <= self.last_layer)?;
        let fits = |&[rows, cols]: &[u32; 2]| rows <= self.sides[0] && cols <= self.sides[1];
        [[sides[0], sides[1]], [sides[1], sides[0]]].into_iter().find(fits).map(location)
    }

    fn count(&self, range: BlockRange) -> u64 {
        self.positions(range.layer)
    }

    fn nth(&self, range: BlockRange, number: u64) -> u64 {
        let mut indexes = Vec::new();
        self.each_shape(range, &mut (0..range.size), &mut |index, _| indexes.push(index));
        indexes[number as usize]
    }

    fn each_shape(&self, BlockRange { layer, .. }: BlockRange, indexes: Indexes<'_>, visit: VisitShape<'_>) {
        for index in indexes {
            let rows = index as u32 + 1;
            if layer.is_multiple_of(rows) && layer / rows <= self.sides[1] {
                visit(index, &[rows, layer / rows]);
            }
        }
    }
}

impl Stages for Yucky {}

impl Method for Yucky {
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
        let mut losses = Vec::from_iter(bars::losses(self.sides, self.last_layer).into_iter().map(location));
        losses.sort_by_key(|loss| loss.layer);
        for layer in (job.done + 1..=job.stop).filter(|&layer| self.positions(layer) > 0) {
            let later = &losses[losses.partition_point(|loss| loss.layer < layer)..];
            let losing = Vec::from_iter(later.iter().take_while(|loss| loss.layer == layer).map(|loss| loss.index));
            let range = self.range(layer);
            job.add(range, self.summarise(range, &losing), &losing, |&index| index)?;
            job.sink.close(layer)?;
            job.progress.advance(self.positions(layer));
        }
        Ok(())
    }
}
