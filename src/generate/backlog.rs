//! Counts what is solved but not yet stored, so that a solver which outruns the disk keeps to its memory.

use crate::method::BYTES_PER_BLOCK;
use crate::run::ClosedStage;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Plans leave room for this many stages, or for this many blocks if stages are small.
const PLANNED_STAGES: u64 = 8;
const PLANNED_BLOCKS: u64 = 1 << 13;

#[derive(Default)]
pub struct Backlog {
    /// Relaxed, like `blocks`: they only pace the solver, and a channel carries the stages.
    stages: AtomicU64,
    blocks: AtomicU64,
}

impl Backlog {
    pub fn add(&self, closed: &ClosedStage) {
        self.stages.fetch_add(1, Relaxed);
        self.blocks.fetch_add(closed.blocks, Relaxed);
    }

    pub fn remove(&self, stored: &ClosedStage) {
        self.stages.fetch_sub(1, Relaxed);
        self.blocks.fetch_sub(stored.blocks, Relaxed);
    }

    /// A block's bytes can spill, but its entry cannot. So what was not planned for must fit in `spare_bytes`.
    pub fn fits(&self, spare_bytes: u64) -> bool {
        let unplanned_blocks = self.blocks.load(Relaxed).saturating_sub(PLANNED_BLOCKS);
        self.stages.load(Relaxed) < PLANNED_STAGES || unplanned_blocks * BYTES_PER_BLOCK <= spare_bytes
    }
}
