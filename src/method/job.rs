//! What a method is given to run, and where its results go.

use super::chunk::{Encode, Malformed};
use super::cost::Resources;
use super::encoding::Encoding;
use super::index::{Extent, Index};
use super::network::Network;
use super::shelf::Shelf;
use crate::error::Result;
use crate::game::digest::Tally;
use crate::progress::{Progress, check_cancelled};
use std::path::PathBuf;

#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// Stages up to this one were solved by an earlier run.
    pub done: u32,
    /// The last stage to solve.
    pub stop: u32,
    pub resources: Resources,
    pub sink: &'a dyn Sink,
    pub shelf: &'a Shelf,
    pub progress: &'a dyn Progress,
    pub network: Option<&'a dyn Network>,
    /// For a staged method, whose state is not in its blocks.
    pub checkpoints: Option<&'a dyn Checkpoints>,
    /// Otherwise a request to stop waits for [`Self::pause_after`].
    pub is_stoppable: bool,
}

impl<'a> Job<'a> {
    /// For one process that starts from nothing, and saves no state.
    #[cfg(test)]
    pub fn new(
        stop: u32,
        resources: Resources,
        sink: &'a dyn Sink,
        shelf: &'a Shelf,
        progress: &'a dyn Progress,
    ) -> Self {
        Self { done: 0, stop, resources, sink, shelf, progress, network: None, checkpoints: None, is_stoppable: true }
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
    pub fn restore(&self, read: &mut dyn FnMut(Get<'_>) -> Result<()>) -> Result<()> {
        self.checkpoints.filter(|_| self.done > 0).map_or(Ok(()), |checkpoints| checkpoints.restore(read))
    }

    /// A block that was solved earlier, in this run or another.
    pub fn earlier<E: Encoding<Block: Default>>(&self, index: &dyn Index, extent: Extent) -> Result<E::Block> {
        let mut block = E::Block::default();
        self.sink.earlier(extent, &mut |bytes| {
            block = E::block(bytes, extent.size, index.chunk_shift())?;
            Ok(())
        })?;
        Ok(block)
    }

    /// Codes a block from its losses, whose indexes rise, and hands it to the sink.
    pub fn add<T>(&self, extent: Extent, tally: Tally, losses: &[T], index_of: impl Fn(&T) -> u64) -> Result<()> {
        self.check_cancelled()?;
        let mut bytes = Vec::new();
        if let Some(shift) = self.sink.chunk_shift() {
            self.resources.kernel.run(Encode { losses, index_of, size: extent.size, shift, out: &mut bytes });
        }
        self.sink.add(Coded { layer: extent.layer, block: extent.block, tally, bytes })
    }
}

/// A block's losses, ready to store.
#[derive(bincode::Encode, bincode::Decode)]
pub struct Coded {
    pub layer: u32,
    pub block: u64,
    pub tally: Tally,
    pub bytes: Vec<u8>,
}

/// Takes a block's chunks, each after its length.
pub type Decode<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Malformed>;

/// Takes a method's results, and gives them back on request.
pub trait Sink: Sync {
    /// How to cut blocks into chunks, or `None` if only their tallies are wanted.
    fn chunk_shift(&self) -> Option<u32>;

    fn add(&self, block: Coded) -> Result<()>;

    /// Called for each stage, in order, once all its blocks have been added.
    fn close(&self, stage: u32) -> Result<()>;

    /// Gives `decode` the bytes of a block that was solved earlier, in this run or another.
    fn earlier(&self, extent: Extent, decode: Decode<'_>) -> Result<()>;

    /// Fails unless this is the tally that an earlier run recorded for the layer.
    fn confirm(&self, layer: u32, tally: Tally) -> Result<()>;

    /// Whether it wants the losses that are one move from a bar: those whose rows have at most two lengths.
    fn wants_bars(&self) -> bool {
        false
    }

    fn add_near_bar(&self, _rows: Vec<u32>) {}
}

/// Takes the next words of a state.
pub type Put<'a> = &'a mut dyn FnMut(&[u64]) -> Result<()>;
/// Fills a slice with the next words of a state.
pub type Get<'a> = &'a mut dyn FnMut(&mut [u64]) -> Result<()>;

/// A killed run loses at most this much work, or else the stage under way.
pub const SECONDS_BETWEEN_SAVES: f64 = 55.0;

/// What a staged method keeps between its stages. A run resumes in the form that it saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub enum StateForm {
    /// The row method's strands, or the sieve's sets.
    Bitmaps,
    Lists,
}

/// A part of a state that lies in a file beside the checkpoint, and need not be written again for the next.
#[derive(Clone, Copy, bincode::Encode, bincode::Decode)]
pub struct Attachment {
    pub file: u32,
    pub offset: u64,
    pub length: u64,
    pub checksum: u32,
}

/// Keeps a method's state between stages, so that a run can resume from there.
pub trait Checkpoints: Sync {
    /// Whether to save before the next stage. It is asked once between each two.
    fn is_due(&self) -> bool;

    /// Where the attachments with this file number go.
    fn attached_file(&self, number: u32) -> PathBuf;

    /// Every stage up to `stage` must be closed, and nothing of a later one added. Files with no attachment are deleted.
    fn save(
        &self,
        stage: u32,
        form: StateForm,
        attachments: Vec<Attachment>,
        write: &mut dyn FnMut(Put<'_>) -> Result<()>,
    ) -> Result<()>;

    fn restore(&self, read: &mut dyn FnMut(Get<'_>) -> Result<()>) -> Result<()>;
}

/// Takes the numbers of winning moves.
pub trait MoveCounter: Sync {
    /// A bit for each number of moves whose positions in this layer are wanted.
    fn wanted(&self, layer: u32) -> u32;

    /// For part of a block: how many positions have each number of moves, and the wanted ones as (moves, index).
    fn add(&self, extent: Extent, totals: &[u64], wanted: Vec<(usize, u64)>);
}
