//! Runs a job on every rank of a cluster. Rank 0 leads: it alone has the table, the checkpoint and the results.

use crate::bound::Bound;
use crate::bound::digest::Tally;
use crate::error::Result;
use crate::method::chunk::decode_block;
use crate::method::index::positions_in_stages;
use crate::method::job::{Coded, Job, Sink};
use crate::method::network::{Network, garbled, swap};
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

/// What a job solves.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub bound: &'a Bound,
    pub layout: &'a Layout,
    pub method: &'a dyn Method,
    /// A table in the same layout.
    pub history: Option<&'a View>,
}

/// Runs the job, with the other ranks if it has a network and the method can be shared.
pub fn solve(subject: Subject<'_>, job: &Job<'_>) -> Result<()> {
    let Subject { bound, layout, method, history } = subject;
    let Some(network) = job.network.filter(|_| job.resources.ranks > 1) else {
        return method.solve(&Job { network: None, ..*job });
    };
    let orders = Orders {
        bound: bound.clone(),
        layout: layout.clone(),
        edition: history.map(|view| view.edition.number),
        done: job.done,
        stop: job.stop,
        chunk_shift: job.sink.chunk_shift(),
        wants_bars: job.sink.wants_bars(),
    };
    share(network, Some(orders.clone()))?;
    let sent_before = [network.sent(), network.received()];
    let relay =
        Relay { network, index: method, history, ledger: Some(job.sink), orders: &orders, solved: Mutex::default() };
    // A staged method brings its results to rank 0 by itself.
    method.solve(&Job { sink: if method.is_staged() { job.sink } else { &relay }, ..*job })?;
    let positions = positions_in_stages(method, job.done + 1..=job.stop) as f64;
    let traffic = traffic_since(network, sent_before)?;
    let sent: u64 = traffic.iter().map(|[sent, _]| sent).sum();
    let most_received = traffic.iter().map(|&[_, received]| received).max().unwrap_or(0);
    job.progress.note(&format!(
        "{} ranks sent {}: {:.4} bytes a position. The busiest received {:.4}.",
        network.ranks(),
        text::bytes(sent),
        sent as f64 / positions,
        most_received as f64 / positions
    ));
    Ok(())
}

/// What each rank has sent and received. Every rank calls it at the end of a job.
fn traffic_since(network: &dyn Network, [sent, received]: [u64; 2]) -> Result<Vec<[u64; 2]>> {
    swap(network, vec![[network.sent() - sent, network.received() - received]; network.ranks()])
}

/// The work of any rank but 0, until it is dismissed. It opens `table` only to resume the block method.
#[cfg(feature = "mpi")]
pub fn follow(table: &std::path::Path, options: &super::Options, network: &dyn Network) -> Result<()> {
    use crate::error::{Error, ErrorKind};
    use crate::method::cost::Purpose;
    use crate::method::shelf::Shelf;
    use crate::table::directory::STAGING;
    use crate::table::format::Edition;
    use crate::table::store::Store;
    while let Some(orders) = share(network, None)? {
        let Orders { ref bound, ref layout, edition, done, stop, .. } = orders;
        let sent_before = [network.sent(), network.received()];
        let method = layout.method(bound)?;
        let mut resources =
            options.resources(if orders.chunk_shift.is_some() { Purpose::Table } else { Purpose::Tallies })?;
        resources.ranks = network.ranks();
        resources.saves_state = false;
        resources.state_form = None;
        // Lists are read again and again, so they spill to the rank's own disk.
        let shared = Some(table.join(STAGING)).filter(|staging| !method.is_staged() && staging.is_dir());
        let scratch = shared.unwrap_or_else(std::env::temp_dir);
        let cost = super::options::whole_cost(&*method, resources, &scratch)?;
        Error::check_memory(format_args!("rank {} of {bound}", network.rank()), cost.least_memory, resources.budget)?;
        let open = |number| {
            let edition = Edition { number, bound: bound.clone(), layout: layout.clone() };
            Store::open_reader(table, 1 << 20).map(|store| View::with_method(store.into(), edition, method.clone()))
        };
        let view = edition.filter(|_| done > 0 && !method.is_staged()).map(open).transpose()?;
        let history = view.as_ref();
        let sink =
            &Relay { network, index: &*method, history, ledger: None, orders: &orders, solved: Mutex::default() };
        let shelf = &Shelf::for_run(cost, scratch);
        match method.solve(&Job { done, network: Some(network), ..Job::new(stop, resources, sink, shelf, &()) }) {
            // Rank 0 has run out of time.
            Err(error) if error.kind() == ErrorKind::Cancelled => {}
            solved => solved.and_then(|()| traffic_since(network, sent_before)).map(drop)?,
        }
        crate::system::release_freed_memory();
    }
    Ok(())
}

/// One rank's sink. Closing a stage is an exchange, so every rank closes every stage.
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
        let extents = self.index.stage_extents(stage);
        for coded in incoming.into_iter().flatten() {
            let found =
                extents.binary_search_by_key(&(coded.layer, coded.block), |extent| (extent.layer, extent.block));
            let extent = extents[found.map_err(|_| garbled())?];
            if let Some(shift) = self.orders.chunk_shift {
                let losing = decode_block(&coded.bytes, extent.size, shift).map_err(|_| garbled())?;
                if (losing.len() as u64) << u32::from(extent.mirrored) != coded.tally.losing {
                    return Err(garbled());
                }
            }
            ledger.add(coded)?;
        }
        ledger.close(stage)
    }

    fn earlier(&self, extent: Extent) -> Result<Vec<u64>> {
        self.history.expect("a fresh run drops no history").losing(extent)
    }

    fn confirm(&self, layer: u32, tally: Tally) -> Result<()> {
        self.ledger.map_or(Ok(()), |ledger| ledger.confirm(layer, tally))
    }
}
