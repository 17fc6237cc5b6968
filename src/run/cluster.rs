//! Runs a job on every rank of a cluster. Rank 0 leads: it alone has the table, the checkpoint and the results.

use super::collector::History;
use crate::error::Result;
use crate::game::{Bound, LossSummary};
use crate::method::network::{garbled, swap};
use crate::method::{
    BlockRange, ChosenMethod, Coded, Decode, Index, Job, Layout, Network, Sink, decode_block, positions_in_stages,
};
use crate::system::lock;
use crate::text;
use std::sync::Mutex;

/// What rank 0 asks of the others.
#[derive(Clone, bincode::Encode, bincode::Decode)]
pub struct Orders {
    pub bound: Bound,
    pub layout: Layout,
    /// The table's edition, if there is one to read back.
    pub edition: Option<u32>,
    pub done: u32,
    pub stop: u32,
    pub chunk_shift: Option<u32>,
    wants_bars: bool,
}

/// Sends rank 0's orders to every rank. `None` ends their work.
pub fn share(network: &dyn Network, orders: Option<Orders>) -> Result<Option<Orders>> {
    Ok(swap(network, vec![orders; network.ranks()])?.swap_remove(0))
}

/// Rank 0 calls this after its last job.
#[cfg(feature = "mpi")]
pub fn dismiss(network: &dyn Network) -> Result<()> {
    share(network, None).map(drop)
}

/// One rank's part in a job. `history` is a table in the same layout.
pub fn solve(chosen: &ChosenMethod, history: Option<&dyn History>, job: &Job<'_>, network: &dyn Network) -> Result<()> {
    let method = &*chosen.method;
    if network.rank() > 0 {
        return measured(network, || method.solve(job)).map(drop);
    }
    let orders = &Orders {
        bound: chosen.bound.clone(),
        layout: chosen.layout.clone(),
        edition: history.map(History::edition_number),
        done: job.done,
        stop: job.stop,
        chunk_shift: job.sink.chunk_shift(),
        wants_bars: job.sink.wants_bars(),
    };
    share(network, Some(orders.clone()))?;
    let relay = &Relay { network, index: method, history, collector: Some(job.sink), orders, solved: Mutex::default() };
    // Where a stage is not a layer, the method brings its results to rank 0 by itself.
    let sink = if method.profile().cuts_across_layers { job.sink } else { relay };
    let traffic = measured(network, || method.solve(&Job { sink, ..*job }))?;
    job.progress.note(&traffic_note(&traffic, positions_in_stages(method, job.done + 1..=job.stop)));
    Ok(())
}

/// Returns what each rank has sent and received during `solve`.
fn measured(network: &dyn Network, solve: impl FnOnce() -> Result<()>) -> Result<Vec<[u64; 2]>> {
    let before = network.traffic();
    solve()?;
    swap(network, vec![[0, 1].map(|way| network.traffic()[way] - before[way]); network.ranks()])
}

fn traffic_note(traffic: &[[u64; 2]], positions: u64) -> String {
    let sent: u64 = traffic.iter().map(|[sent, _]| sent).sum();
    let most_received = traffic.iter().map(|&[_, received]| received).max().unwrap_or(0);
    format!(
        "{} ranks sent {}: {:.4} bytes a position. The busiest received {:.4}.",
        traffic.len(),
        text::bytes(sent),
        sent as f64 / positions as f64,
        most_received as f64 / positions as f64
    )
}

/// One rank's sink. For a method whose stages are layers. Closing one is an exchange, so every rank closes every stage.
pub struct Relay<'a> {
    pub network: &'a dyn Network,
    pub index: &'a dyn Index,
    /// Needed only to resume.
    pub history: Option<&'a dyn History>,
    /// Rank 0 has it.
    pub collector: Option<&'a dyn Sink>,
    pub orders: &'a Orders,
    pub solved: Mutex<Vec<Coded>>,
}

impl Sink for Relay<'_> {
    fn chunk_shift(&self) -> Option<u32> {
        self.orders.chunk_shift
    }

    fn wants_bars(&self) -> bool {
        self.orders.wants_bars
    }

    fn add(&self, blocks: Vec<Coded>) -> Result<()> {
        match self.collector {
            Some(collector) => collector.add(blocks)?,
            None => lock(&self.solved).extend(blocks),
        }
        Ok(())
    }

    fn close(&self, stage: u32) -> Result<()> {
        let mut outgoing: Vec<Vec<Coded>> = (0..self.network.ranks()).map(|_| Vec::new()).collect();
        outgoing[0] = std::mem::take(&mut lock(&self.solved));
        let incoming = swap(self.network, outgoing)?;
        let Some(collector) = self.collector else { return Ok(()) };
        let block_ranges = self.index.block_ranges(stage);
        for coded in incoming.into_iter().flatten() {
            let found =
                block_ranges.binary_search_by_key(&(coded.layer, coded.block), |range| (range.layer, range.block));
            let range = block_ranges[found.map_err(|_| garbled())?];
            if let Some(shift) = self.orders.chunk_shift {
                let losing = decode_block(&coded.bytes, range.size, shift).map_err(|_| garbled())?;
                if losing.len() as u64 * range.weight() != coded.summary.losing {
                    return Err(garbled());
                }
            }
            collector.add(vec![coded])?;
        }
        collector.close(stage)
    }

    fn earlier(&self, range: BlockRange, decode: Decode<'_>) -> Result<()> {
        self.history.expect("a fresh run drops no history").decode_with(range, decode)
    }

    fn confirm(&self, layer: u32, summary: LossSummary) -> Result<()> {
        self.collector.map_or(Ok(()), |collector| collector.confirm(layer, summary))
    }
}
