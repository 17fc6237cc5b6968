//! Plans and runs a method without making a table, for the jobs that need only its tallies.

use super::assembly::{Assembly, Destination, Subject};
use super::ledger::Closed;
use super::options::{check_fits, whole_cost};
use crate::error::Result;
use crate::game::digest::Tally;
use crate::method::cost::{BYTES_PER_BLOCK, Cost, Resources};
use crate::method::job::MoveCounter;
use crate::method::network::Network;
use crate::progress::Progress;
use crate::table::view::View;
use std::sync::Mutex;

const BYTES_PER_CHECKSUM: u64 = (crate::method::scratch::PIECE / size_of::<u32>()) as u64;

pub struct Unstored<'a> {
    pub subject: &'a Subject,
    pub last_layer: u32,
    /// A table in the method's own layout. Without one, a run that reads back keeps its blocks in scratch files.
    pub history: Option<&'a View>,
    pub resources: Resources,
    pub counter: Option<&'a dyn MoveCounter>,
    pub network: Option<&'a dyn Network>,
}

impl<'a> Unstored<'a> {
    /// Of the whole bound, in one process.
    pub fn new(subject: &'a Subject, resources: Resources) -> Self {
        Self { subject, last_layer: subject.bound.last_layer(), history: None, resources, counter: None, network: None }
    }

    /// What the solver is left with, and the cost of the whole.
    fn plan(&self) -> Result<(Resources, Cost)> {
        let method = &*self.subject.method;
        let scratch = self.resources.scratch_or_temporary();
        let cost = whole_cost(method, self.resources, &scratch)?;
        if !cost.reads_back || self.history.is_some() {
            return Ok((self.resources, cost));
        }
        let size = method.size();
        let resources = self.resources.hold(size.blocks * BYTES_PER_BLOCK + size.bytes as u64 / BYTES_PER_CHECKSUM);
        let cost = whole_cost(method, resources, &scratch)?;
        Ok((resources, Cost { scratch_disk: cost.scratch_disk + size.bytes as u64, ..cost }))
    }

    pub fn cost(&self) -> Result<Cost> {
        self.plan().map(|(_, cost)| cost)
    }

    pub fn check_fits(&self) -> Result<()> {
        let scratch = &self.resources.scratch_or_temporary();
        check_fits(
            &self.subject.bound.in_words(),
            self.cost()?,
            self.resources,
            scratch,
            crate::system::free_disk(scratch),
            0,
        )
    }

    /// Gives `on_layer` each layer's tally, in order.
    pub fn run(&self, on_layer: &(dyn Fn(u32, Tally) -> Result<()> + Sync), progress: &dyn Progress) -> Result<()> {
        self.check_fits()?;
        let (resources, cost) = self.plan()?;
        // Planning, and the jobs before this one, have left freed memory with the allocator.
        crate::system::release_freed_memory();
        let on_close = &|closed: Closed| {
            let mut wanted = closed.layers.into_iter().filter(|&(layer, _)| layer <= self.last_layer);
            wanted.try_for_each(|(layer, tally)| on_layer(layer, tally).inspect(|()| progress.committed(layer)))
        };
        let assembly = Assembly {
            subject: self.subject,
            done: 0,
            stop: self.subject.method.closing_stage(self.last_layer),
            resources,
            cost,
            scratch: std::env::temp_dir(),
            history: self.history,
            accounts: &Mutex::default(),
            claim: None,
            counter: self.counter,
            network: self.network,
            progress,
        };
        assembly.run(Destination::Caller(on_close))
    }
}
