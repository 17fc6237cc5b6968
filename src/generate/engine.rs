//! Runs sets of independent blocks, and keeps what later blocks need of them.
//!
//! Arm states are a cache in front of the table: one that is missing or behind is filled from stored blocks.

use super::plan::Budget;
use super::replay::{self, Replays};
use super::shelf::{Shelf, Shelved};
use crate::error::Result;
use crate::index::Extent;
use crate::index::blocks::{Block, Blocks, RIGHT, TOP};
use crate::index::digest::Tally;
use crate::solve::arm_state::{ArmKey, ArmState};
use crate::solve::block::{Band, Task};
use crate::solve::core_bites::{self, Corner, Frame, Piece};
use crate::solve::matrix::Loss;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Mutex;

/// Where the engine's results go, and where it finds them again.
pub trait Sink: Sync {
    /// The losing indexes of a block solved earlier, in this run or another.
    fn earlier(&self, extent: Extent) -> Result<Vec<u64>>;

    fn inspect(&self, _block: Block, _band: Band<'_>) {}

    /// `cols` is the block's width.
    fn solved(&self, extent: Extent, cols: u64, losses: &[Loss], tally: Tally) -> Result<()>;

    /// Called for each new layer, in order, once all its blocks are solved.
    fn close(&self, layer: u32) -> Result<()>;
}

pub struct KeptCorner<'a> {
    pub frame: Frame,
    pub words: Shelved<'a, u64>,
    expiry: u32,
}

pub struct Engine<'a> {
    pub blocks: &'a Blocks,
    pub budget: &'a Budget,
    /// Layers up to this one were committed by an earlier run.
    pub done: u32,
    shelf: &'a Shelf,
    replays: Replays,
    /// Each with the number of the step that last used it.
    arms: FxHashMap<ArmKey, (ArmState, u64)>,
    arm_bytes: usize,
    steps: u64,
    /// By core.
    pub corners: Vec<FxHashMap<Block, KeptCorner<'a>>>,
}

struct Job<'a> {
    block: Block,
    /// One state serves both sides of a block that is its own mirror image.
    arms: Vec<(ArmKey, Option<ArmState>)>,
    corner: Option<KeptCorner<'a>>,
}

impl<'a> Engine<'a> {
    pub fn new(blocks: &'a Blocks, budget: &'a Budget, shelf: &'a Shelf, done: u32) -> Self {
        let corners = blocks.cores.iter().map(|_| FxHashMap::default()).collect();
        let replays = replay::needed(blocks, done);
        Self { blocks, budget, done, shelf, replays, arms: FxHashMap::default(), arm_bytes: 0, steps: 0, corners }
    }

    /// The first layer with work in it.
    pub fn first_layer(&self) -> u32 {
        self.replays.keys().map(|&block| self.blocks.layer(block)).min().unwrap_or(self.done + 1)
    }

    /// Whether a block is new, or must be replayed.
    pub fn wants(&self, block: Block) -> bool {
        self.blocks.layer(block) > self.done || self.replays.contains_key(&block)
    }

    pub fn corner_start(&self, block: Block) -> Option<[usize; 2]> {
        self.replays.get(&block).copied().or_else(|| core_bites::corner_start(self.blocks, block))
    }

    /// The rectangles of earlier blocks that running this one reads.
    pub fn pieces(&self, block: Block) -> Vec<Piece> {
        core_bites::pieces(self.blocks, block, self.replays.get(&block).copied().unwrap_or_default())
    }

    pub fn arm_keys(&self, block: Block) -> Vec<ArmKey> {
        let mut keys = ArmKey::both(self.blocks, block).to_vec();
        keys.dedup();
        keys
    }

    /// How far over their budget the arm states would be after this step.
    pub fn excess_bytes(&self, step: &[Block]) -> f64 {
        let growth = |block: &Block| -> f64 {
            let sides = self.arm_keys(*block).into_iter().zip([TOP, RIGHT]);
            let expected = |key: ArmKey, area| key.expected_bytes(self.blocks, &self.budget.tuning, area);
            let growth = sides.map(|(key, other)| match self.arms.get(&key) {
                Some((arm, _)) => expected(key, block.areas[other]) - expected(key, arm.strip.areas.saturating_sub(1)),
                None => expected(key, block.areas[other]),
            });
            growth.sum()
        };
        const MARGIN: f64 = 1.25;
        self.arm_bytes as f64 + MARGIN * step.iter().map(growth).sum::<f64>() - self.budget.arm_bytes as f64
    }

    /// Drops arm states until `step` fits. Layers sweep over the states in a cycle, so the one used last is needed
    /// furthest ahead, unless it is among those needed `soon`.
    pub fn make_room(&mut self, step: &[Block], soon: impl Fn(ArmKey) -> bool) {
        let mut excess = self.excess_bytes(step);
        if excess <= 0.0 {
            return;
        }
        let in_step: Vec<ArmKey> = step.iter().flat_map(|&block| self.arm_keys(block)).collect();
        let idle = self.arms.iter().filter(|(key, _)| !in_step.contains(key));
        let mut victims: Vec<_> = idle.map(|(&key, &(_, used))| (!soon(key), used, key)).collect();
        victims.sort_unstable();
        // A little extra, so that the search above and the system call below are not needed at every step.
        excess += self.budget.arm_bytes as f64 / 32.0;
        while let Some((.., key)) = victims.pop().filter(|_| excess > 0.0) {
            excess -= self.take_arm(key).map_or(0, |arm| arm.bytes()) as f64;
        }
        crate::system::release_freed_memory();
    }

    pub fn take_arm(&mut self, key: ArmKey) -> Option<ArmState> {
        let (arm, _) = self.arms.remove(&key)?;
        self.arm_bytes -= arm.bytes();
        Some(arm)
    }

    pub fn give_arm(&mut self, arm: ArmState) {
        self.arm_bytes += arm.bytes();
        self.arms.insert(arm.key, (arm, self.steps));
    }

    pub fn shelve_corner(&self, block: Block, frame: Frame, words: Vec<u64>) -> Result<KeptCorner<'a>> {
        Ok(KeptCorner { frame, words: self.shelf.put(words)?, expiry: core_bites::corner_expiry(self.blocks, block) })
    }

    /// Frees what is no longer needed now that `core` is solved up to `layer`.
    pub fn retire(&mut self, core: usize, layer: u32) {
        if let Some(previous) = core.checked_sub(1) {
            self.corners[previous].retain(|_, corner| corner.expiry > layer);
        }
    }

    /// Frees the arm states that only a replay needed.
    pub fn retire_arms(&mut self, layer: u32) {
        let spent: Vec<ArmKey> = self.arms.keys().copied().filter(|key| key.last_layer(self.blocks) <= layer).collect();
        spent.into_iter().for_each(|key| drop(self.take_arm(key)));
    }

    /// Runs blocks that share no arm state, and whose earlier blocks are all done.
    pub fn step(&mut self, mut step: Vec<Block>, sink: &dyn Sink) -> Result<()> {
        self.steps += 1;
        step.sort_by_cached_key(|&block| std::cmp::Reverse(self.blocks.cost(block) as u64));
        let mut jobs = Vec::new();
        for block in step {
            let arms = self.arm_keys(block).into_iter().map(|key| (key, self.take_arm(key))).collect();
            jobs.push(Job { block, arms, corner: None });
        }
        // A fixed number of workers bounds the blocks in memory at once. Idle threads help with their bands.
        let workers = self.budget.blocks_at_once.min(jobs.len());
        let queue = Mutex::new(jobs.iter_mut());
        let next = || queue.lock().expect("no holder panics").next();
        (0..workers)
            .into_par_iter()
            .try_for_each(|_| std::iter::from_fn(next).try_for_each(|job| self.run(job, sink)))?;
        for job in jobs {
            job.arms.into_iter().filter_map(|(_, arm)| arm).for_each(|arm| self.give_arm(arm));
            self.corners[job.block.core].extend(job.corner.map(|corner| (job.block, corner)));
        }
        Ok(())
    }

    fn run(&self, job: &mut Job<'a>, sink: &dyn Sink) -> Result<()> {
        let (blocks, tuning, block) = (self.blocks, &self.budget.tuning, job.block);
        let mut arms = Vec::new();
        for ((key, arm), other) in job.arms.iter_mut().zip([TOP, RIGHT]) {
            let arm = arm.get_or_insert_with(|| ArmState::new(blocks, tuning, *key, None));
            while arm.strip.areas < block.areas[other] {
                arm.append(blocks, &self.earlier(arm.next_block(blocks), sink)?);
            }
            arms.push(&*arm);
        }
        let pieces = self.pieces(block).into_iter().map(|piece| self.source(&piece).map(|corner| (piece, corner)));
        let task = Task {
            blocks,
            tuning,
            block,
            arms: [arms[0], arms[arms.len() - 1]],
            pieces: pieces.collect::<Result<_>>()?,
        };
        let extent = blocks.extent(block);
        let losses = if extent.layer > self.done {
            let losses = task.losses(&|band| sink.inspect(block, band));
            sink.solved(extent, blocks.sizes(block)[TOP] as u64, &losses, task.tally(&losses))?;
            losses
        } else {
            self.earlier(block, sink)?
        };
        if let Some(from) = self.corner_start(block) {
            let (frame, words) = task.corner(from, &losses);
            job.corner = Some(self.shelve_corner(block, frame, words)?);
        }
        job.arms.retain(|(key, _)| key.last_layer(blocks) > extent.layer);
        job.arms.iter_mut().filter_map(|(_, arm)| arm.as_mut()).for_each(|arm| arm.append(blocks, &losses));
        Ok(())
    }

    fn earlier(&self, block: Block, sink: &dyn Sink) -> Result<Vec<Loss>> {
        let cols = self.blocks.sizes(block)[TOP] as u64;
        let place = |index: u64| [(index / cols) as u32, (index % cols) as u32];
        Ok(sink.earlier(self.blocks.extent(block))?.into_iter().map(place).collect())
    }

    fn source(&self, piece: &Piece) -> Result<Corner<'_>> {
        let (stored, from) = piece.stored_source(self.blocks);
        let kept = &self.corners[stored.core][&stored];
        let words = kept.words.read((from[RIGHT] - kept.frame.from[RIGHT]) * kept.frame.shape.row_words())?;
        let corner = Corner { frame: Frame { from: [from[RIGHT], kept.frame.from[TOP]], ..kept.frame }, words };
        Ok(if stored == piece.source {
            corner
        } else {
            corner.mirrored(self.budget.tuning.kernel, self.blocks.sizes(stored), from)
        })
    }
}
