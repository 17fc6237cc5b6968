//! Runs a method without making a table, for the jobs that need only its tallies.

use super::ledger::{Closed, Held, Ledger};
use super::options::cost_with_scratch_in;
use crate::bound::Bound;
use crate::bound::digest::Tally;
use crate::error::{Error, Result};
use crate::method::Method;
use crate::method::cost::{Cost, Resources};
use crate::method::index::positions_in_stages;
use crate::method::job::Job;
use crate::method::shelf::Shelf;
use crate::progress::Progress;
use crate::table::view::View;
use std::sync::Mutex;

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
    pub fn cost(&self) -> Result<Cost> {
        cost_with_scratch_in(self.method, self.resources, &std::env::temp_dir())
    }

    /// Gives `solve` its job, and `on_layer` each layer's tally, in order.
    pub fn run(
        &self,
        on_layer: &(dyn Fn(u32, Tally) -> Result<()> + Sync),
        solve: impl FnOnce(&Job<'_>) -> Result<()>,
    ) -> Result<()> {
        let Self { method, last_layer, history, resources, progress, .. } = *self;
        let cost = self.cost()?;
        Error::check_memory(self.bound, cost.least_memory, resources.memory)?;
        let stop = method.closing_stage(last_layer);
        progress.start(positions_in_stages(method, 1..=stop), 0, last_layer);
        let shelf = &Shelf::for_run(cost, std::env::temp_dir());
        let held = (cost.reads_back && history.is_none()).then(Held::default);
        let on_close = &|closed: Closed| {
            let mut wanted = closed.layers.into_iter().filter(|&(layer, _)| layer <= last_layer);
            wanted.try_for_each(|(layer, tally)| on_layer(layer, tally).inspect(|()| progress.committed(layer)))
        };
        let sink = &Ledger { index: method, shelf, held: held.as_ref(), history, on_close, accounts: Mutex::default() };
        solve(&Job { done: 0, stop, resources, sink, shelf, progress, network: None, checkpoints: None })
    }
}
