//! Chomp in three or more dimensions. Its two solvers write the same table.

pub mod costs;
mod index;
mod marking;
mod split;
#[cfg(test)]
mod tests;

pub use index::Solids;

use crate::error::Result;
use crate::method::{
    Content, Cost, Index, Job, Method, Population, Profile, Resources, Resume, Size, Solver, Suitability,
};
use split::Split;

/// The name is that of the numbering, whichever solver filled it. Its slices change with the limit on squares.
pub const PROFILE: Profile = Profile {
    name: "marking",
    content: Content::Bits,
    extends_in_place: false,
    cuts_across_layers: false,
    counts_moves: false,
    checked_by: &[],
};

impl Solids {
    /// The fastest way that fits in memory, or else the smallest. Without a split, it is marking.
    fn plan(&self, resources: Resources) -> (Option<Split>, Cost) {
        let splits = Split::all(self).into_iter().filter(|_| resources.allows_solver(Solver::Splitting));
        let by_marking = resources.allows_solver(Solver::Marking).then(|| (None, marking::cost(self, resources)));
        let ways = by_marking.into_iter().chain(splits.map(|split| (Some(split), split.cost(self, resources))));
        let suitability = |cost: &Cost| Suitability::of(cost, 0.0, resources);
        let better =
            |best: (_, Cost), next: (_, Cost)| if suitability(&next.1) < suitability(&best.1) { next } else { best };
        ways.reduce(better).expect("splitting is asked for only where it is offered")
    }
}

impl super::Stages for Solids {}

impl Method for Solids {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn size(&self) -> Size {
        let population = Population::of(self);
        let density = population.density(if self.is_cut() { 1.6 } else { 2.2 });
        let blocks = (1..=self.last_layer()).map(|layer| self.block_ranges(layer).len() as u64).sum();
        Size::of_losses(population.positions * density, population.positions, blocks)
    }

    fn cost(&self, resources: Resources) -> Result<Cost> {
        let (split, cost) = self.plan(resources);
        Ok(Cost { resume: if split.is_some() { Resume::SolvesAgain } else { Resume::ReadsBack }, ..cost })
    }

    fn solvers(&self) -> &'static [Solver] {
        if Split::all(self).is_empty() { &[] } else { &[Solver::Splitting, Solver::Marking] }
    }

    fn solve(&self, job: &Job<'_>) -> Result<()> {
        let (split, cost) = self.plan(job.resources);
        job.resources.prefer_speed_beside(cost.memory);
        split.map_or_else(|| marking::solve(self, job), |split| split.solve(self, job))
    }
}
