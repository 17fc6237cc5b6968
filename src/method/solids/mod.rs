//! Chomp in three or more dimensions. Its two solvers write the same table.

mod index;
mod marking;
mod split;
#[cfg(test)]
mod tests;

pub use index::Solids;

use super::cost::{Cost, Population, Resources, Resume, Size};
use super::job::Job;
use super::{Index, Method};
use crate::error::Result;
use split::Split;

impl Solids {
    /// The fastest way that fits in memory, or else the smallest. Without a split, it is marking.
    fn plan(&self, resources: Resources) -> (Option<Split>, Cost) {
        let splits = Split::all(self).into_iter().map(|split| (Some(split), split.cost(self, resources)));
        let merit = |cost: &Cost| (cost.least_memory.saturating_sub(resources.memory()), cost.seconds);
        let better = |best: (_, Cost), next: (_, Cost)| if merit(&next.1) < merit(&best.1) { next } else { best };
        splits.fold((None, marking::cost(self, resources)), better)
    }
}

impl Method for Solids {
    /// It names the numbering, whichever solver filled it.
    fn name(&self) -> &'static str {
        "marking"
    }

    fn size(&self) -> Size {
        let population = Population::of(self);
        let density = population.density(if self.is_cut() { 1.6 } else { 2.2 });
        let blocks = (1..=self.last_layer()).map(|layer| self.extents(layer).len() as u64).sum();
        Size::of_losses(population.positions * density, population.positions, blocks)
    }

    fn cost(&self, resources: Resources) -> Result<Cost> {
        let (split, cost) = self.plan(resources);
        Ok(Cost { resume: if split.is_some() { Resume::SolvesAgain } else { Resume::ReadsBack }, ..cost })
    }

    fn solve(&self, job: &Job<'_>) -> Result<()> {
        let (split, cost) = self.plan(job.resources);
        if cost.memory * 2 + (40 << 20) <= job.resources.memory() {
            job.resources.prefer_speed();
        }
        split.map_or_else(|| marking::solve(self, job), |split| split.solve(self, job))
    }
}
