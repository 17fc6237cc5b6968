//! The work of any rank but 0.

use super::checkpoint::CheckpointState;
use super::cluster::{Orders, Relay, share};
use super::collector::History;
use super::job::{PlannedJob, Surroundings};
use super::options::Options;
use crate::error::{ErrorKind, Result};
use crate::method::{ChosenMethod, Network, Purpose};
use std::sync::Mutex;

/// Opens the edition with this number, which is needed only to resume the block method.
pub type OpenTable<'a> = &'a dyn Fn(u32, &ChosenMethod) -> Result<Box<dyn History>>;

/// Joins in rank 0's jobs until it is dismissed.
pub fn follow(options: &Options, network: &dyn Network, open_table: OpenTable<'_>) -> Result<()> {
    while let Some(orders) = share(network, None)? {
        match obey(&orders, options, network, open_table) {
            // Rank 0 has been stopped, or has run out of time.
            Err(error) if error.kind() == ErrorKind::Cancelled => {}
            obeyed => obeyed?,
        }
        crate::system::release_freed_memory();
    }
    Ok(())
}

fn obey(orders: &Orders, options: &Options, network: &dyn Network, open_table: OpenTable<'_>) -> Result<()> {
    let chosen = ChosenMethod::new(&orders.bound, orders.layout.clone())?;
    let purpose = if orders.chunk_shift.is_some() { Purpose::Table } else { Purpose::Summaries };
    let mut resources = options.resources(purpose)?.for_other_rank();
    resources.ranks = network.ranks();
    let home = resources.scratch_or_temporary();
    let mut job = PlannedJob::new(chosen, CheckpointState::Nothing, [orders.done, orders.stop], resources, &home)?;
    job.forecast.job = format!("rank {} of {}", network.rank(), job.forecast.job);
    let reads_back = job.done > 0 && !job.chosen.method.profile().cuts_across_layers;
    let table = orders.edition.filter(|_| reads_back).map(|number| open_table(number, &job.chosen)).transpose()?;
    let history = table.as_deref();
    let relay =
        Relay { network, index: &*job.chosen.method, history, collector: None, orders, solved: Mutex::default() };
    let with = Surroundings { history, ..Surroundings::new(&(), Some(network)) };
    job.run_into(with, |_, solve| solve(&relay, &|| Ok(())))
}
