//! Runs a method without making a table, for the jobs that need only its tallies.

use super::ledger::{Closed, Held, Ledger};
use super::options::{check_scratch, whole_cost};
use crate::bound::Bound;
use crate::bound::digest::Tally;
use crate::error::{Error, Result};
use crate::method::Method;
use crate::method::cost::{BYTES_PER_BLOCK, Cost, Resources};
use crate::method::index::positions_in_stages;
use crate::method::job::Job;
use crate::method::shelf::Shelf;
use crate::progress::Progress;
use crate::table::view::View;
use std::sync::Mutex;

const BYTES_PER_CHECKSUM: u64 = (crate::method::scratch::PIECE / size_of::<u32>()) as u64;

pub struct Unstored<'a> {
    pub method: &'a dyn Method,
    pub bound: &'a Bound,
    pub last_layer: u32,
    /// A table in the method's own layout. Without one, a run that reads back keeps its blocks in scratch files.
    pub history: Option<&'a View>,
    pub resources: Resources,
    pub progress: &'a dyn Progress,
}

impl Unstored<'_> {
    /// What the solver is left with, and the cost of the whole.
    fn plan(&self) -> Result<(Resources, Cost)> {
        let scratch = std::env::temp_dir();
        let cost = whole_cost(self.method, self.resources, &scratch)?;
        if !cost.reads_back || self.history.is_some() {
            return Ok((self.resources, cost));
        }
        let size = self.method.size();
        let resources = self.resources.hold(size.blocks * BYTES_PER_BLOCK + size.bytes as u64 / BYTES_PER_CHECKSUM);
        let cost = whole_cost(self.method, resources, &scratch)?;
        Ok((resources, Cost { scratch_disk: cost.scratch_disk + size.bytes as u64, ..cost }))
    }

    pub fn cost(&self) -> Result<Cost> {
        self.plan().map(|(_, cost)| cost)
    }

    pub fn check_fits(&self) -> Result<()> {
        let cost = self.cost()?;
        Error::check_memory(self.bound, cost.least_memory, self.resources.budget)?;
        check_scratch(self.bound, cost.scratch_disk, &std::env::temp_dir(), "set TMPDIR to another disk")
    }

    /// Gives `solve` its job, and `on_layer` each layer's tally, in order.
    pub fn run(
        &self,
        on_layer: &(dyn Fn(u32, Tally) -> Result<()> + Sync),
        solve: impl FnOnce(&Job<'_>) -> Result<()>,
    ) -> Result<()> {
        let Self { method, last_layer, history, progress, .. } = *self;
        self.check_fits()?;
        let (resources, cost) = self.plan()?;
        // Planning, and the jobs before this one, have left freed memory with the allocator.
        crate::system::release_freed_memory();
        let stop = method.closing_stage(last_layer);
        progress.start(positions_in_stages(method, 1..=stop), 0, last_layer);
        let shelf = &Shelf::for_run(cost, std::env::temp_dir());
        let held = (cost.reads_back && history.is_none()).then(Held::default);
        let on_close = &|closed: Closed| {
            let mut wanted = closed.layers.into_iter().filter(|&(layer, _)| layer <= last_layer);
            wanted.try_for_each(|(layer, tally)| on_layer(layer, tally).inspect(|()| progress.committed(layer)))
        };
        let sink =
            &Ledger { index: method, shelf, held: held.as_ref(), history, on_close, accounts: &Mutex::default() };
        solve(&Job::new(stop, resources, sink, shelf, progress))
    }
}
