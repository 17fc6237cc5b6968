//! Runs a job on every rank of a cluster. Rank 0 leads: it alone has the table, the checkpoint and the results.

use super::assembly::Subject;
use crate::error::Result;
use crate::game::Bound;
use crate::game::digest::Tally;
use crate::method::chunk::decode_block;
use crate::method::cost::Resources;
use crate::method::job::{Coded, Decode, Job, Sink};
use crate::method::network::{Network, garbled, swap};
use crate::method::stages::positions_in_stages;
use crate::method::{Extent, Index, Layout, Method};
use crate::system::lock;
use crate::table::view::View;
use crate::text;
use std::sync::Mutex;

/// What rank 0 asks of the others.
#[derive(Clone, bincode::Encode, bincode::Decode)]
struct Orders {
    bound: Bound,
    layout: Layout,
    /// The table's edition, if there is one to read back.
    edition: Option<u32>,
    done: u32,
    stop: u32,
    chunk_shift: Option<u32>,
    wants_bars: bool,
}

/// Sends rank 0's orders to every rank. `None` ends their work.
fn share(network: &dyn Network, orders: Option<Orders>) -> Result<Option<Orders>> {
    Ok(swap(network, vec![orders; network.ranks()])?.swap_remove(0))
}

/// Rank 0 calls this after its last job.
#[cfg(feature = "mpi")]
pub fn dismiss(network: &dyn Network) -> Result<()> {
    share(network, None).map(drop)
}

/// One rank's part in a job. `history` is a table in the same layout.
pub fn solve(subject: &Subject, history: Option<&View>, job: &Job<'_>, network: &dyn Network) -> Result<()> {
    let method = &*subject.method;
    if network.rank() > 0 {
        return measured(network, || method.solve(job)).map(drop);
    }
    let orders = &Orders {
        bound: subject.bound.clone(),
        layout: subject.layout.clone(),
        edition: history.map(|view| view.edition.number),
        done: job.done,
        stop: job.stop,
        chunk_shift: job.sink.chunk_shift(),
        wants_bars: job.sink.wants_bars(),
    };
    share(network, Some(orders.clone()))?;
    let relay = &Relay { network, index: method, history, ledger: Some(job.sink), orders, solved: Mutex::default() };
    // Where a stage is not a layer, the method brings its results to rank 0 by itself.
    let sink = if method.profile().cuts_across_layers { job.sink } else { relay };
    let traffic = measured(network, || method.solve(&Job { sink, ..*job }))?;
    job.progress.note(&traffic_note(&traffic, positions_in_stages(method, job.done + 1..=job.stop)));
    Ok(())
}

/// One rank's bytes.
#[derive(Clone, bincode::Encode, bincode::Decode)]
struct Traffic {
    sent: u64,
    received: u64,
}

/// Returns every rank's traffic during `solve`.
fn measured(network: &dyn Network, solve: impl FnOnce() -> Result<()>) -> Result<Vec<Traffic>> {
    let before = Traffic { sent: network.sent(), received: network.received() };
    solve()?;
    let own = Traffic { sent: network.sent() - before.sent, received: network.received() - before.received };
    swap(network, vec![own; network.ranks()])
}

fn traffic_note(traffic: &[Traffic], positions: u64) -> String {
    let sent: u64 = traffic.iter().map(|rank| rank.sent).sum();
    let most_received = traffic.iter().map(|rank| rank.received).max().unwrap_or(0);
    format!(
        "{} ranks sent {}: {:.4} bytes a position. The busiest received {:.4}.",
        traffic.len(),
        text::bytes(sent),
        sent as f64 / positions as f64,
        most_received as f64 / positions as f64
    )
}

/// Only rank 0 saves.
fn for_other_rank(mut resources: Resources) -> Resources {
    resources.saves_state = false;
    resources.state_form = None;
    resources
}

/// For each of them, if it has rank 0's resources. `None` if rank 0 works alone.
pub fn scratch_of_other_ranks(method: &dyn Method, resources: Resources) -> Option<u64> {
    (resources.ranks > 1).then(|| Some(method.cost(for_other_rank(resources)).ok()?.scratch_disk))?
}

/// The work of any rank but 0, until it is dismissed. It opens `table` only to resume the block method.
#[cfg(feature = "mpi")]
pub fn follow(table: &std::path::Path, options: &super::Options, network: &dyn Network) -> Result<()> {
    while let Some(orders) = share(network, None)? {
        match obey(&orders, table, options, network) {
            // Rank 0 has run out of time.
            Err(error) if error.kind() == crate::ErrorKind::Cancelled => {}
            obeyed => obeyed?,
        }
        crate::system::release_freed_memory();
    }
    Ok(())
}

#[cfg(feature = "mpi")]
fn obey(orders: &Orders, table: &std::path::Path, options: &super::Options, network: &dyn Network) -> Result<()> {
    use super::assembly::{Assembly, Destination};
    use super::options::{check_fits, fitted_cost};
    use crate::method::cost::Purpose;
    use crate::table::directory::STAGING;
    use crate::table::format::Edition;
    use crate::table::store::Store;

    let subject = &Subject::new(&orders.bound, orders.layout.clone())?;
    let method = &subject.method;
    let works_by_layers = !method.profile().cuts_across_layers;
    let purpose = if orders.chunk_shift.is_some() { Purpose::Table } else { Purpose::Tallies };
    let mut resources = options.resources(purpose)?;
    resources.ranks = network.ranks();

    // Lists are read again and again, so they spill to the rank's own disk.
    let shared = Some(table.join(STAGING)).filter(|staging| works_by_layers && staging.is_dir());
    let scratch = shared.unwrap_or_else(|| resources.scratch_or_temporary());
    let (resources, cost) = fitted_cost(&**method, for_other_rank(resources), &scratch)?;
    let job = format!("rank {} of {}", network.rank(), orders.bound.in_words());
    check_fits(&job, cost, resources, &scratch, crate::system::free_disk(&scratch), 0)?;

    let open = |number| {
        let edition = Edition { number, bound: orders.bound.clone(), layout: orders.layout.clone() };
        Store::open_reader(table, 1 << 20).map(|store| View::with_method(store.into(), edition, method.clone()))
    };
    let view = orders.edition.filter(|_| orders.done > 0 && works_by_layers).map(open).transpose()?;
    let history = view.as_ref();
    let relay = Relay { network, index: &**method, history, ledger: None, orders, solved: Mutex::default() };
    let assembly = Assembly {
        subject,
        done: orders.done,
        stop: orders.stop,
        resources,
        cost,
        scratch,
        history,
        accounts: &Mutex::default(),
        claim: None,
        counter: None,
        network: Some(network),
        progress: &(),
    };
    assembly.run(Destination::Leader(&relay))
}

/// One rank's sink. For a method whose stages are layers. Closing one is an exchange, so every rank closes every stage.
struct Relay<'a> {
    network: &'a dyn Network,
    index: &'a dyn Index,
    /// Needed only to resume.
    history: Option<&'a View>,
    /// Rank 0 has it.
    ledger: Option<&'a dyn Sink>,
    orders: &'a Orders,
    solved: Mutex<Vec<Coded>>,
}

impl Sink for Relay<'_> {
    fn chunk_shift(&self) -> Option<u32> {
        self.orders.chunk_shift
    }

    fn wants_bars(&self) -> bool {
        self.orders.wants_bars
    }

    fn add(&self, block: Coded) -> Result<()> {
        match self.ledger {
            Some(ledger) => ledger.add(block)?,
            None => lock(&self.solved).push(block),
        }
        Ok(())
    }

    fn close(&self, stage: u32) -> Result<()> {
        let mut outgoing: Vec<Vec<Coded>> = (0..self.network.ranks()).map(|_| Vec::new()).collect();
        outgoing[0] = std::mem::take(&mut lock(&self.solved));
        let incoming = swap(self.network, outgoing)?;
        let Some(ledger) = self.ledger else { return Ok(()) };
        let extents = self.index.extents(stage);
        for coded in incoming.into_iter().flatten() {
            let found =
                extents.binary_search_by_key(&(coded.layer, coded.block), |extent| (extent.layer, extent.block));
            let extent = extents[found.map_err(|_| garbled())?];
            if let Some(shift) = self.orders.chunk_shift {
                let losing = decode_block(&coded.bytes, extent.size, shift).map_err(|_| garbled())?;
                if losing.len() as u64 * extent.weight() != coded.tally.losing {
                    return Err(garbled());
                }
            }
            ledger.add(coded)?;
        }
        ledger.close(stage)
    }

    fn earlier(&self, extent: Extent, decode: Decode<'_>) -> Result<()> {
        self.history.expect("a fresh run drops no history").decode_with(extent, decode)
    }

    fn confirm(&self, layer: u32, tally: Tally) -> Result<()> {
        self.ledger.map_or(Ok(()), |ledger| ledger.confirm(layer, tally))
    }
}
