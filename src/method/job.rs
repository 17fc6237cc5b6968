//! What a method is given to run, and where its results go.

use super::checkpoints::{Checkpoints, Get, Payload};
use super::chunk::{Malformed, encode_block};
use super::encoding::Encoding;
use super::index::{BlockRange, Index, Indexes};
use super::network::Network;
use super::resources::Resources;
use super::spill::SpillStore;
use crate::error::Result;
use crate::game::digest::fingerprint;
use crate::game::{LossSummary, LossesBySize, column_heights, is_near_bar};
use crate::kernel::vectorised;
use crate::progress::{Progress, check_cancelled};

#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// Stages up to this one were solved by an earlier run.
    pub done: u32,
    /// The last stage to solve.
    pub stop: u32,
    pub resources: Resources,
    pub sink: &'a dyn Sink,
    pub spill_store: &'a SpillStore,
    pub progress: &'a dyn Progress,
    pub network: Option<&'a dyn Network>,
    /// For a staged method, whose state is not in its blocks.
    pub checkpoints: Option<&'a dyn Checkpoints>,
    /// Otherwise a request to stop waits for [`Self::pause_after`].
    pub is_stoppable: bool,
}

impl<'a> Job<'a> {
    /// For one process that starts from nothing, and saves no state.
    pub fn new(
        stop: u32,
        resources: Resources,
        sink: &'a dyn Sink,
        spill_store: &'a SpillStore,
        progress: &'a dyn Progress,
    ) -> Self {
        Self {
            done: 0,
            stop,
            resources,
            sink,
            spill_store,
            progress,
            network: None,
            checkpoints: None,
            is_stoppable: true,
        }
    }

    pub fn check_cancelled(&self) -> Result<()> {
        if self.is_stoppable { check_cancelled(self.progress) } else { Ok(()) }
    }

    /// For work that changes the state in place, so that a stop in its midst would leave nothing to save.
    pub fn unstoppable_if_saved(&self) -> Self {
        Self { is_stoppable: self.checkpoints.is_none(), ..*self }
    }

    /// Between stages: saves the state if that is due or the run is to stop, and then stops it.
    pub fn pause_after(&self, stage: u32, save: impl FnOnce(&dyn Checkpoints) -> Result<()>) -> Result<()> {
        let Some(checkpoints) = self.checkpoints.filter(|_| stage < self.stop) else { return Ok(()) };
        let carry_on = self.check_cancelled();
        if carry_on.is_err() || checkpoints.is_due() {
            save(checkpoints)?;
        }
        carry_on
    }

    /// Gives `read` the state that was saved after stage `done`, unless the job starts from nothing.
    pub fn restore(&self, read: &mut dyn FnMut(Get<'_>) -> Result<()>) -> Result<Option<Payload>> {
        self.checkpoints.filter(|_| self.done > 0).map(|checkpoints| checkpoints.restore(read)).transpose()
    }

    /// A block that was solved earlier, in this run or another.
    pub fn earlier<E: Encoding<Block: Default>>(&self, index: &dyn Index, range: BlockRange) -> Result<E::Block> {
        let mut block = E::Block::default();
        self.sink.earlier(range, &mut |bytes| {
            block = E::block(bytes, range.size, index.chunk_shift())?;
            Ok(())
        })?;
        Ok(block)
    }

    /// Gives a search what it wants of a block's losses, for a method that does not meet them as rows.
    pub fn add_for_search(&self, index: &dyn Index, range: BlockRange, losses: Indexes<'_>) {
        let mut by_size = LossesBySize::default();
        let mut add = |rows: &[u32]| {
            let mut summary = LossSummary::default();
            summary.record(fingerprint(rows));
            by_size.add([rows.len() as u32, rows[0]], summary);
            if is_near_bar(rows) {
                self.sink.add_near_bar(rows.to_vec());
            }
        };
        index.each_shape(range, losses, &mut |_, rows| {
            add(rows);
            if range.mirrored {
                add(&Vec::from_iter(column_heights(rows)));
            }
        });
        self.sink.add_by_size(by_size);
    }

    /// Codes a block from its losses, whose indexes rise.
    pub fn code<T>(
        &self,
        range: BlockRange,
        summary: LossSummary,
        losses: &[T],
        index_of: impl Fn(&T) -> u64,
    ) -> Coded {
        let encode = |shift| vectorised!(self.resources.kernel, |_| encode_block(losses, index_of, range.size, shift));
        let bytes = self.sink.chunk_shift().map(encode).unwrap_or_default();
        Coded { layer: range.layer, block: range.block, summary, bytes }
    }

    /// The same, and hands it to the sink.
    pub fn add<T>(
        &self,
        range: BlockRange,
        summary: LossSummary,
        losses: &[T],
        index_of: impl Fn(&T) -> u64,
    ) -> Result<()> {
        self.check_cancelled()?;
        self.sink.add(vec![self.code(range, summary, losses, index_of)])
    }
}

/// A block's losses, ready to store.
#[derive(bincode::Encode, bincode::Decode)]
pub struct Coded {
    pub layer: u32,
    pub block: u64,
    pub summary: LossSummary,
    pub bytes: Vec<u8>,
}

/// Takes a block's chunks, each after its length.
pub type Decode<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Malformed>;

/// Takes a method's results, and gives them back on request.
pub trait Sink: Sync {
    /// How to cut blocks into chunks, or `None` if only their summaries are wanted.
    fn chunk_shift(&self) -> Option<u32>;

    fn add(&self, blocks: Vec<Coded>) -> Result<()>;

    /// Called for each stage, in order, once all its blocks have been added.
    fn close(&self, stage: u32) -> Result<()>;

    /// Gives `decode` the bytes of a block that was solved earlier, in this run or another.
    fn earlier(&self, range: BlockRange, decode: Decode<'_>) -> Result<()>;

    /// Fails unless this is the summary that an earlier run recorded for the layer.
    fn confirm(&self, layer: u32, summary: LossSummary) -> Result<()>;

    /// Whether it is a search's. It then wants the losses by size, and those that are one move from a bar: those whose
    /// rows have at most two lengths.
    fn wants_bars(&self) -> bool {
        false
    }

    fn add_near_bar(&self, _rows: Vec<u32>) {}

    fn add_by_size(&self, _losses: LossesBySize) {}
}

/// Takes the numbers of winning moves.
pub trait MoveCounter: Sync {
    /// A bit for each number of moves whose positions in this layer are wanted.
    fn wanted(&self, layer: u32) -> u32;

    /// For part of a block: how many positions have each number of moves, and the wanted ones as (moves, index).
    fn add(&self, range: BlockRange, totals: &[u64], wanted: Vec<(usize, u64)>);
}
