//! Chomp in three or more dimensions.

mod index;
mod level;
mod parents;
mod solver;
mod tops;

pub use index::Solids;

use super::cost::{BYTES_PER_BLOCK, Cost, Population, Resources, Size};
use super::job::Job;
use super::{Index, Method};
use crate::bound::digest::Tally;
use crate::error::Result;
use rayon::prelude::*;
use solver::Solver;

impl Method for Solids {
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
        let (size, positions) = (self.size(), Population::of(self).positions);
        let waiting_blocks = size.blocks.min(self.slices.len() as u64 * 32) * BYTES_PER_BLOCK;
        let own = Solver::bytes_for(self, positions as u64) + self.bytes() + waiting_blocks;
        // Tall stacks take longer to walk, and a layer's work lies in the blocks of a few of the slices.
        let seconds = positions * (8e-8 + 2.5e-11 * (self.height() as f64).powi(2));
        let busy_threads = (resources.threads as f64).min(1.0 + self.slices.len() as f64 / 40.0);
        let largest_layer = (1..=self.last_layer()).map(|layer| self.positions(layer)).max().unwrap_or(0) as f64;
        let found = largest_layer * size.losing / positions * 10.0 + (resources.threads << 20) as f64;
        Ok(Cost::in_memory(resources, own as f64 + found, 0.0, seconds / busy_threads))
    }

    /// The marks are not stored, so a resumed run first makes them again from the committed losses.
    fn solve(&self, job: &Job<'_>) -> Result<()> {
        if self.cost(job.resources)?.memory * 2 + (40 << 20) <= job.resources.memory {
            crate::system::prefer_speed();
        }
        let solver = Solver::new(self, (1..=self.last_layer()).map(|layer| self.positions(layer)).sum());
        for layer in 1..=job.done {
            job.check_cancelled()?;
            let replay = |extent| Ok(solver.replay(extent, &job.sink.earlier(extent)?, job.done));
            job.sink.confirm(layer, self.extents(layer).into_par_iter().map(replay).sum::<Result<Tally>>()?)?;
        }
        for layer in job.done + 1..=job.stop {
            self.extents(layer).into_par_iter().with_max_len(1).try_for_each(|extent| {
                let (losing, tally) = solver.solve(extent);
                job.add(extent, tally, &losing, |&index| index)
            })?;
            job.sink.close(layer)?;
            job.progress.advance(self.positions(layer));
        }
        Ok(())
    }
}
