//! Brings the blocks that a cluster's ranks solve to rank 0, which commits them.

use crate::bound::digest::Tally;
use crate::error::Result;
use crate::method::chunk::decode_block;
use crate::method::job::{Coded, Sink};
use crate::method::network::{Network, garbled, swap};
use crate::method::{Extent, Index};
use crate::system::lock;
use crate::table::format::Edition;
use crate::table::view::View;
use crate::text;
use std::sync::Mutex;

/// What rank 0 tells the others: the edition, its solved stages and the last stage to solve.
pub type Orders = Option<(Edition, u32, u32)>;

/// Sends rank 0's orders to every rank.
pub fn share_orders(network: &dyn Network, orders: Orders) -> Result<Orders> {
    Ok(swap(network, vec![orders; network.ranks()])?.swap_remove(0))
}

/// A sentence on the traffic of all ranks. Every rank calls it at its end.
pub fn traffic(network: &dyn Network, positions: u64) -> Result<String> {
    let sent: u64 = swap(network, vec![network.sent(); network.ranks()])?.iter().sum();
    let each = sent as f64 / positions as f64;
    Ok(format!("{} ranks sent {}: {each:.4} bytes a position.", network.ranks(), text::bytes(sent)))
}

/// One rank's sink. Closing a stage is an exchange, so every rank closes every stage.
pub struct Relay<'a> {
    pub network: &'a dyn Network,
    pub index: &'a dyn Index,
    /// Needed only to resume.
    pub history: Option<&'a View>,
    /// Rank 0 has it.
    pub ledger: Option<&'a dyn Sink>,
    pub solved: Mutex<Vec<Coded>>,
}

impl Sink for Relay<'_> {
    fn chunk_shift(&self) -> Option<u32> {
        Some(self.index.chunk_shift())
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
            let losing = decode_block(&coded.bytes, extent.size, self.index.chunk_shift()).map_err(|_| garbled())?;
            if (losing.len() as u64) << u32::from(extent.mirrored) != coded.tally.losing {
                return Err(garbled());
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
