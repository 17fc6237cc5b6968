//! Collects solved blocks, checks that each stage has them all, and adds up each layer's summary.

use crate::error::{Error, Result};
use crate::game::digest::add_in_order;
use crate::game::{LossSummary, LossesBySize};
use crate::method::stages::Address;
use crate::method::{BlockName, BlockRange, Coded, Decode, Sink, SpillStore, Spillable, Stages, layers_through};
use crate::system::lock;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

pub type Bytes<'s> = Arc<Spillable<'s, u8>>;
/// Coded blocks, in the order of their keys.
pub type Held<'s> = Mutex<BTreeMap<Address, (BlockName, Bytes<'s>)>>;
pub type OnClose<'a> = &'a (dyn Fn(ClosedStage) -> Result<()> + Sync);

/// A table whose blocks a run can read back.
pub trait History: Sync {
    fn edition_number(&self) -> u32;

    fn decode_with(&self, range: BlockRange, decode: Decode<'_>) -> Result<()>;

    /// Fails unless this is the summary that is recorded for the layer.
    fn confirm(&self, layer: u32, summary: LossSummary) -> Result<()>;
}

/// A stage that is whole, and the summaries of the layers that it completes.
pub struct ClosedStage {
    pub stage: u32,
    pub blocks: u64,
    pub layers: Vec<(u32, LossSummary)>,
}

pub struct BlockCollector<'a, 's> {
    pub stages: &'a dyn Stages,
    pub spill_store: &'s SpillStore,
    /// Where blocks wait until they can be read from the table. Without it, only summaries are kept.
    pub held: Option<&'a Held<'s>>,
    /// The table from which earlier blocks are read.
    pub history: Option<&'a dyn History>,
    pub on_close: OnClose<'a>,
    pub counts: &'a Mutex<LayerCounts>,
}

/// The losses that a run has counted so far.
#[derive(Clone, Default, bincode::Encode, bincode::Decode)]
pub struct LayerCounts {
    /// By stage: the blocks that have been added.
    added: BTreeMap<u32, Vec<(BlockName, LossSummary)>>,
    /// The closed stages' part of each layer that is not yet whole.
    open_layers: BTreeMap<u32, LossSummary>,
    /// Kept by a search, which has no table to hold them.
    pub results: Option<SearchResults>,
}

/// The same, as checkpoints of versions 1 and 2 hold it.
pub type EarlierCounts = (
    BTreeMap<u32, Vec<(BlockName, LossSummary)>>,
    BTreeMap<u32, LossSummary>,
    Option<(Vec<(u32, LossSummary)>, Vec<Vec<u32>>)>,
);

impl LayerCounts {
    pub fn of_earlier_release((added, open_layers, results): EarlierCounts) -> Self {
        let results = results.map(|(layers, near_bars)| SearchResults { layers, near_bars, ..Default::default() });
        Self { added, open_layers, results }
    }
}

#[derive(Clone, Default, bincode::Encode, bincode::Decode)]
pub struct SearchResults {
    pub layers: Vec<(u32, LossSummary)>,
    pub near_bars: Vec<Vec<u32>>,
    /// `None` if an earlier release began the search.
    pub by_size: Option<LossesBySize>,
    /// Of this process, and of the earlier ones that it carries on from.
    pub cpu_seconds: f64,
}

impl SearchResults {
    pub fn new() -> Self {
        Self { by_size: Some(LossesBySize::default()), ..Self::default() }
    }
}

impl Sink for BlockCollector<'_, '_> {
    fn chunk_shift(&self) -> Option<u32> {
        self.held.map(|_| self.stages.chunk_shift())
    }

    fn add(&self, blocks: Vec<Coded>) -> Result<()> {
        let mut summaries = Vec::with_capacity(blocks.len());
        let mut coded = Vec::new();
        for Coded { layer, block, summary, bytes } in blocks {
            let name = BlockName { layer, block };
            let address = self.stages.address(name);
            summaries.push((address.stage, (name, summary)));
            if self.held.is_some() {
                coded.push((address, (name, Arc::new(self.spill_store.put(bytes)?))));
            }
        }
        if let Some(held) = self.held {
            lock(held).extend(coded);
        }
        let added = &mut lock(self.counts).added;
        for of_stage in summaries.chunk_by(|a, b| a.0 == b.0) {
            added.entry(of_stage[0].0).or_default().extend(of_stage.iter().map(|&(_, block)| block));
        }
        Ok(())
    }

    fn close(&self, stage: u32) -> Result<()> {
        let expected = self.stages.stage_blocks(stage);
        let mut counts = lock(self.counts);
        let mut added = counts.added.remove(&stage).unwrap_or_default();
        added.sort_unstable_by_key(|&(name, _)| name);
        if !added.iter().map(|&(name, _)| name).eq(expected.iter().copied()) {
            return Err(Error::passing(format!("stage {stage} lacks some of its blocks, so it was not committed")));
        }
        add_in_order(&mut counts.open_layers, added.into_iter().map(|(name, summary)| (name.layer, summary)));
        let still_open = counts.open_layers.split_off(&(layers_through(self.stages, stage) + 1));
        let layers: Vec<_> = std::mem::replace(&mut counts.open_layers, still_open).into_iter().collect();
        counts.results.iter_mut().for_each(|results| results.layers.extend(&layers));
        drop(counts);
        (self.on_close)(ClosedStage { stage, blocks: expected.len() as u64, layers })
    }

    fn earlier(&self, range: BlockRange, decode: Decode<'_>) -> Result<()> {
        let address = self.stages.address(range.name());
        let Some((_, bytes)) = self.held.and_then(|held| lock(held).get(&address).cloned()) else {
            return self.history.expect("a run that reads back keeps its blocks").decode_with(range, decode);
        };
        decode(&bytes.read(0)?).map_err(|_| Error::passing("a solved block has changed in memory"))
    }

    fn wants_bars(&self) -> bool {
        lock(self.counts).results.is_some()
    }

    fn add_near_bar(&self, rows: Vec<u32>) {
        if let Some(results) = &mut lock(self.counts).results {
            results.near_bars.push(rows);
        }
    }

    fn add_by_size(&self, losses: LossesBySize) {
        if let Some(SearchResults { by_size: Some(by_size), .. }) = &mut lock(self.counts).results {
            by_size.merge(losses);
        }
    }

    fn confirm(&self, layer: u32, summary: LossSummary) -> Result<()> {
        self.history.map_or(Ok(()), |history| history.confirm(layer, summary))
    }
}

#[test]
fn a_stage_closes_only_with_each_of_its_blocks_once() {
    let stages = &*crate::method::Layout::Blocks { bends: Vec::new() }.method(&crate::Bound::in_box(5, 5)).unwrap();
    let spill_store = &SpillStore::new(0, std::env::temp_dir());
    let block_ranges = stages.block_ranges(6);
    let closes = |block_ranges: &[BlockRange]| {
        let counts = &Mutex::default();
        let collector =
            BlockCollector { stages, spill_store, held: None, history: None, on_close: &|_| Ok(()), counts };
        for &BlockRange { layer, block, .. } in block_ranges {
            collector.add(vec![Coded { layer, block, summary: LossSummary::default(), bytes: Vec::new() }]).unwrap();
        }
        collector.close(6).is_ok()
    };
    assert!(closes(&block_ranges) && !closes(&block_ranges[1..]));
    assert!(!closes(&[&block_ranges[1..], &block_ranges[1..2]].concat()));
}
