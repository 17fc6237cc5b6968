//! Collects solved blocks, checks that each stage has them all, and adds up each layer's tally.

use crate::bound::digest::Tally;
use crate::error::{Error, ErrorKind, Mend, Result};
use crate::method::chunk::decode_block;
use crate::method::index::layers_through;
use crate::method::job::{Coded, Sink};
use crate::method::shelf::{Shelf, Shelved};
use crate::method::values::packed::Pair;
use crate::method::{Extent, Index};
use crate::system::lock;
use crate::table::view::View;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

pub type Bytes<'s> = Arc<Shelved<'s, u8>>;
/// Coded blocks by stage, layer and block, which is the order of their keys.
pub type Held<'s> = Mutex<BTreeMap<(u32, u32, u64), Bytes<'s>>>;

/// A stage that is whole, and the tallies of the layers that it completes.
pub struct Closed {
    pub stage: u32,
    pub layers: Vec<(u32, Tally)>,
}

pub struct Ledger<'a, 's> {
    pub index: &'a dyn Index,
    pub shelf: &'s Shelf,
    /// Where blocks wait until they can be read from the table. Without it, only tallies are kept.
    pub held: Option<&'a Held<'s>>,
    /// The table from which earlier blocks are read.
    pub history: Option<&'a View>,
    pub on_close: &'a (dyn Fn(Closed) -> Result<()> + Sync),
    pub accounts: &'a Mutex<Accounts>,
}

#[derive(Clone, Default, bincode::Encode, bincode::Decode)]
pub struct Accounts {
    /// By stage: each added block's layer, number and tally.
    added: BTreeMap<u32, Vec<(u32, u64, Tally)>>,
    /// The closed stages' part of each layer that is not yet whole.
    open_layers: BTreeMap<u32, Tally>,
    /// Kept by a search, which has no table to hold them.
    pub findings: Option<Findings>,
}

impl Accounts {
    pub fn for_search() -> Self {
        Self { findings: Some(Findings::default()), ..Self::default() }
    }
}

#[derive(Clone, Default, bincode::Encode, bincode::Decode)]
pub struct Findings {
    pub layers: Vec<(u32, Tally)>,
    pub near_bars: Vec<Vec<u32>>,
}

impl Sink for Ledger<'_, '_> {
    fn chunk_shift(&self) -> Option<u32> {
        self.held.map(|_| self.index.chunk_shift())
    }

    fn add(&self, Coded { layer, block, tally, bytes }: Coded) -> Result<()> {
        let stage = self.index.stage_of(layer, block);
        if let Some(held) = self.held {
            let bytes = Arc::new(self.shelf.put(bytes)?);
            lock(held).insert((stage, layer, block), bytes);
        }
        lock(self.accounts).added.entry(stage).or_default().push((layer, block, tally));
        Ok(())
    }

    fn close(&self, stage: u32) -> Result<()> {
        let expected = self.index.stage_blocks(stage);
        let mut accounts = lock(self.accounts);
        let mut added = accounts.added.remove(&stage).unwrap_or_default();
        added.sort_unstable_by_key(|&(layer, block, _)| (layer, block));
        if !added.iter().map(|&(layer, block, _)| (layer, block)).eq(expected.iter().copied()) {
            let (added, expected) = (added.len(), expected.len());
            let message = format!(
                "stage {stage} has {added} blocks that are not the {expected} expected, so it was not committed. Run the same command again"
            );
            return Err(Error::new(ErrorKind::Io, message));
        }
        for (layer, _, tally) in added {
            *accounts.open_layers.entry(layer).or_default() += tally;
        }
        let still_open = accounts.open_layers.split_off(&(layers_through(self.index, stage) + 1));
        let layers: Vec<_> = std::mem::replace(&mut accounts.open_layers, still_open).into_iter().collect();
        accounts.findings.iter_mut().for_each(|findings| findings.layers.extend(&layers));
        drop(accounts);
        (self.on_close)(Closed { stage, layers })
    }

    fn earlier(&self, extent: Extent) -> Result<Vec<u64>> {
        let key = (self.index.stage_of(extent.layer, extent.block), extent.layer, extent.block);
        let Some(bytes) = self.held.and_then(|held| lock(held).get(&key).cloned()) else {
            return self.history.expect("a run that reads back keeps its blocks").losing(extent);
        };
        decode_block(&bytes.read(0)?, extent.size, self.index.chunk_shift())
            .map_err(|_| Error::new(ErrorKind::Io, "a solved block has changed in memory. Run the same command again"))
    }

    fn earlier_values(&self, extent: Extent) -> Result<Vec<Pair>> {
        self.history.expect("a resumed run has a table").pairs(extent)
    }

    fn wants_bars(&self) -> bool {
        lock(self.accounts).findings.is_some()
    }

    fn add_near_bar(&self, rows: Vec<u32>) {
        if let Some(findings) = &mut lock(self.accounts).findings {
            findings.near_bars.push(rows);
        }
    }

    fn confirm(&self, layer: u32, tally: Tally) -> Result<()> {
        match self.history {
            Some(view) if view.record(layer)?.tally != tally => {
                Err(view.damage(layer, "its losses do not match its digest", Mend::Repair))
            }
            _ => Ok(()),
        }
    }
}

#[test]
fn a_stage_closes_only_with_each_of_its_blocks_once() {
    let method = crate::method::Layout::Blocks { bends: Vec::new() }.method(&crate::Bound::in_box(5, 5)).unwrap();
    let (shelf, extents) = (Shelf::new(0, std::env::temp_dir()), method.extents(6));
    let closes = |extents: &[Extent]| {
        let ledger = Ledger {
            index: &*method,
            shelf: &shelf,
            held: None,
            history: None,
            on_close: &|_| Ok(()),
            accounts: &Mutex::default(),
        };
        for &Extent { layer, block, .. } in extents {
            ledger.add(Coded { layer, block, tally: Tally::default(), bytes: Vec::new() }).unwrap();
        }
        ledger.close(6).is_ok()
    };
    assert!(closes(&extents) && !closes(&extents[1..]) && !closes(&[&extents[1..], &extents[1..2]].concat()));
}
