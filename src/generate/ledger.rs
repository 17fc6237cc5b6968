//! Collects solved blocks, checks that each stage has them all, and adds up each layer's tally.

use crate::error::{Error, ErrorKind, Result};
use crate::game::digest::Tally;
use crate::method::job::{Coded, Decode, Sink};
use crate::method::shelf::{Shelf, Shelved};
use crate::method::stages::{Address, BlockName, layers_through};
use crate::method::{Extent, Stages};
use crate::system::lock;
use crate::table::trouble::Mend;
use crate::table::view::View;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

pub type Bytes<'s> = Arc<Shelved<'s, u8>>;
/// Coded blocks, in the order of their keys.
pub type Held<'s> = Mutex<BTreeMap<Address, (BlockName, Bytes<'s>)>>;
pub type OnClose<'a> = &'a (dyn Fn(Closed) -> Result<()> + Sync);

/// A stage that is whole, and the tallies of the layers that it completes.
pub struct Closed {
    pub stage: u32,
    pub blocks: u64,
    pub layers: Vec<(u32, Tally)>,
}

pub struct Ledger<'a, 's> {
    pub stages: &'a dyn Stages,
    pub shelf: &'s Shelf,
    /// Where blocks wait until they can be read from the table. Without it, only tallies are kept.
    pub held: Option<&'a Held<'s>>,
    /// The table from which earlier blocks are read.
    pub history: Option<&'a View>,
    pub on_close: OnClose<'a>,
    pub accounts: &'a Mutex<Accounts>,
}

#[derive(Clone, Default, bincode::Encode, bincode::Decode)]
pub struct Accounts {
    /// By stage: the blocks that have been added.
    added: BTreeMap<u32, Vec<(BlockName, Tally)>>,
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
        self.held.map(|_| self.stages.chunk_shift())
    }

    fn add(&self, Coded { layer, block, tally, bytes }: Coded) -> Result<()> {
        let name = BlockName { layer, block };
        let address = self.stages.address(name);
        if let Some(held) = self.held {
            let bytes = Arc::new(self.shelf.put(bytes)?);
            lock(held).insert(address, (name, bytes));
        }
        lock(self.accounts).added.entry(address.stage).or_default().push((name, tally));
        Ok(())
    }

    fn close(&self, stage: u32) -> Result<()> {
        let expected = self.stages.stage_blocks(stage);
        let mut accounts = lock(self.accounts);
        let mut added = accounts.added.remove(&stage).unwrap_or_default();
        added.sort_unstable_by_key(|&(name, _)| name);
        if !added.iter().map(|&(name, _)| name).eq(expected.iter().copied()) {
            let added = added.len();
            let expected = expected.len();
            let message = format!(
                "stage {stage} has {added} blocks that are not the {expected} expected, so it was not committed. Run the same command again"
            );
            return Err(Error::new(ErrorKind::Io, message));
        }
        for (name, tally) in added {
            *accounts.open_layers.entry(name.layer).or_default() += tally;
        }
        let still_open = accounts.open_layers.split_off(&(layers_through(self.stages, stage) + 1));
        let layers: Vec<_> = std::mem::replace(&mut accounts.open_layers, still_open).into_iter().collect();
        accounts.findings.iter_mut().for_each(|findings| findings.layers.extend(&layers));
        drop(accounts);
        (self.on_close)(Closed { stage, blocks: expected.len() as u64, layers })
    }

    fn earlier(&self, extent: Extent, decode: Decode<'_>) -> Result<()> {
        let address = self.stages.address(extent.name());
        let Some((_, bytes)) = self.held.and_then(|held| lock(held).get(&address).cloned()) else {
            return self.history.expect("a run that reads back keeps its blocks").decode_with(extent, decode);
        };
        decode(&bytes.read(0)?)
            .map_err(|_| Error::new(ErrorKind::Io, "a solved block has changed in memory. Run the same command again"))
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
    let shelf = Shelf::new(0, std::env::temp_dir());
    let extents = method.extents(6);
    let closes = |extents: &[Extent]| {
        let ledger = Ledger {
            stages: &*method,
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
