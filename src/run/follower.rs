//! The work of any rank but 0.

use super::assembly::Assembly;
use super::cluster::{Orders, Relay, share};
use super::collector::History;
use super::forecast::Forecast;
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
    let Orders { done, stop, .. } = *orders;
    let chosen = &ChosenMethod::new(&orders.bound, orders.layout.clone())?;
    let purpose = if orders.chunk_shift.is_some() { Purpose::Table } else { Purpose::Summaries };
    let mut resources = options.resources(purpose)?.for_other_rank();
    resources.ranks = network.ranks();
    let mut forecast = Forecast::of_solving(chosen, resources, &resources.scratch_or_temporary(), done, stop)?;
    forecast.job = format!("rank {} of {}", network.rank(), forecast.job);

    let reads_back = done > 0 && !chosen.method.profile().cuts_across_layers;
    let table = orders.edition.filter(|_| reads_back).map(|number| open_table(number, chosen)).transpose()?;
    let history = table.as_deref();
    let relay = Relay { network, index: &*chosen.method, history, collector: None, orders, solved: Mutex::default() };
    let counts = &Mutex::default();
    let assembly =
        Assembly { done, stop, history, network: Some(network), ..Assembly::new(chosen, &forecast, counts, &()) };
    assembly.run_into(|_, solve| solve(&relay, &|| Ok(())))
}
