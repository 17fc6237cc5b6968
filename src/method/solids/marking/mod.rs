//! Solves any bound in three or more dimensions, a layer at a time, in a bit for each position.

mod level;
mod parents;
mod solver;
mod tops;

use super::costs::marking::{PER_POSITION, PER_SQUARED_HEIGHT, SLICES_A_THREAD};
use super::index::Solids;
use crate::error::Result;
use crate::game::LossSummary;
use crate::method::{Bits, Cost, Index, Job, Method, Population, Resources, positions_in_layers};
use rayon::prelude::*;
use solver::MarkingSolver;

pub fn cost(index: &Solids, resources: Resources) -> Cost {
    let positions = Population::of(index).positions;
    let own = MarkingSolver::bytes_for(index, positions as u64) + index.bytes();
    // Tall stacks take longer to walk, and a layer's work lies in the blocks of a few of the slices.
    let seconds = positions * (PER_POSITION + PER_SQUARED_HEIGHT * (index.height() as f64).powi(2));
    let busy_threads = (resources.threads as f64).min(1.0 + index.slices.len() as f64 / SLICES_A_THREAD);
    let found =
        index.largest_layer() as f64 * index.size().losing / positions * 10.0 + (resources.threads << 20) as f64;
    Cost::in_memory(resources, own as f64 + found, 0.0, seconds / busy_threads)
}

/// The marks are not stored, so a resumed run first makes them again from the committed losses.
pub fn solve(index: &Solids, job: &Job<'_>) -> Result<()> {
    let solver = MarkingSolver::new(index, positions_in_layers(index, 1..=index.last_layer()));
    for layer in 1..=job.done {
        job.check_cancelled()?;
        let replay = |range| Ok(solver.replay(range, &job.earlier::<Bits>(index, range)?, job.done));
        job.sink.confirm(layer, index.block_ranges(layer).into_par_iter().map(replay).sum::<Result<LossSummary>>()?)?;
    }
    for layer in job.done + 1..=job.stop {
        index.block_ranges(layer).into_par_iter().with_max_len(1).try_for_each(|range| {
            let (losing, summary) = solver.solve(range);
            job.add(range, summary, &losing, |&index| index)
        })?;
        job.sink.close(layer)?;
        job.progress.advance(index.positions(layer));
    }
    Ok(())
}
