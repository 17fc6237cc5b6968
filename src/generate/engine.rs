//! Runs sets of independent blocks, and keeps what later blocks need of them.

use super::arm_cache::ArmCache;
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
use crate::system::lock;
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
    pub arms: ArmCache<'a>,
    /// By core.
    pub corners: Vec<FxHashMap<Block, KeptCorner<'a>>>,
}

struct Job<'a> {
    block: Block,
    arms: Vec<(ArmKey, Option<ArmState>)>,
    corner: Option<KeptCorner<'a>>,
}

impl<'a> Engine<'a> {
    pub fn new(blocks: &'a Blocks, budget: &'a Budget, shelf: &'a Shelf, done: u32) -> Self {
        let corners = blocks.cores.iter().map(|_| FxHashMap::default()).collect();
        let replays = replay::needed(blocks, done);
        Self { blocks, budget, done, shelf, replays, arms: ArmCache::new(blocks, budget), corners }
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

    pub fn shelve_corner(&self, block: Block, frame: Frame, words: Vec<u64>) -> Result<KeptCorner<'a>> {
        Ok(KeptCorner { frame, words: self.shelf.put(words)?, expiry: core_bites::corner_expiry(self.blocks, block) })
    }

    /// Frees what is no longer needed now that `core` is solved up to `layer`.
    pub fn retire(&mut self, core: usize, layer: u32) {
        if let Some(previous) = core.checked_sub(1) {
            self.corners[previous].retain(|_, corner| corner.expiry > layer);
        }
    }

    /// Runs blocks that share no arm state, and whose earlier blocks are all done.
    pub fn step(&mut self, mut step: Vec<Block>, sink: &dyn Sink) -> Result<()> {
        step.sort_by_cached_key(|&block| std::cmp::Reverse(self.blocks.cost(block) as u64));
        let mut jobs = Vec::new();
        for block in step {
            let arms = ArmKey::distinct(self.blocks, block).map(|key| (key, self.arms.take(key))).collect();
            jobs.push(Job { block, arms, corner: None });
        }
        // A fixed number of workers bounds the blocks in memory at once. Idle threads help with their bands.
        let workers = self.budget.blocks_at_once.min(jobs.len());
        let queue = Mutex::new(jobs.iter_mut());
        let next = || lock(&queue).next();
        (0..workers)
            .into_par_iter()
            .try_for_each(|_| std::iter::from_fn(next).try_for_each(|job| self.run(job, sink)))?;
        for job in jobs {
            job.arms.into_iter().filter_map(|(_, arm)| arm).for_each(|arm| self.arms.put(arm));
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
