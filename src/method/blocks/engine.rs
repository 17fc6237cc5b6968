//! Runs sets of independent blocks, and keeps what later blocks need of them.

use super::arm_cache::ArmCache;
use super::arm_state::{ArmKey, ArmState};
use super::block::Task;
use super::budget::Budget;
use super::core_bites::{self, Corner, Frame, Piece};
use super::index::{Block, Blocks, RIGHT, TOP};
use super::replay::{self, Replays};
use crate::error::Result;
use crate::kernel::histogram::histogram;
use crate::kernel::matrix::{Band, Loss};
use crate::kernel::vectorised;
use crate::method::{Bits, Job, MoveCounter, Spillable};
use crate::system::lock;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Mutex;

pub struct KeptCorner<'a> {
    pub frame: Frame,
    pub words: Spillable<'a, u64>,
    expiry: u32,
}

pub struct Engine<'a> {
    pub blocks: &'a Blocks,
    pub budget: &'a Budget,
    pub job: &'a Job<'a>,
    counter: Option<&'a dyn MoveCounter>,
    replays: Replays,
    pub arms: ArmCache<'a>,
    /// By core.
    pub corners: Vec<FxHashMap<Block, KeptCorner<'a>>>,
}

struct Work<'a> {
    block: Block,
    arms: Vec<(ArmKey, Option<ArmState>)>,
    corner: Option<KeptCorner<'a>>,
}

impl<'a> Engine<'a> {
    pub fn new(blocks: &'a Blocks, budget: &'a Budget, job: &'a Job<'a>, counter: Option<&'a dyn MoveCounter>) -> Self {
        let corners = blocks.cores.iter().map(|_| FxHashMap::default()).collect();
        let replays = replay::needed(blocks, job.done);
        Self { blocks, budget, job, counter, replays, arms: ArmCache::new(blocks, budget), corners }
    }

    /// The first layer with work in it.
    pub fn first_layer(&self) -> u32 {
        self.replays.keys().map(|&block| self.blocks.layer(block)).min().unwrap_or(self.job.done + 1)
    }

    /// Whether a block is new, or must be replayed.
    pub fn wants(&self, block: Block) -> bool {
        self.blocks.layer(block) > self.job.done || self.replays.contains_key(&block)
    }

    /// The positions that a block adds to the table.
    pub fn new_positions(&self, block: Block) -> u64 {
        let range = self.blocks.range(block);
        if range.layer > self.job.done { range.size << u32::from(range.mirrored) } else { 0 }
    }

    pub fn corner_start(&self, block: Block) -> Option<[usize; 2]> {
        self.replays.get(&block).copied().or_else(|| core_bites::corner_start(self.blocks, block))
    }

    /// The rectangles of earlier blocks that running this one reads.
    pub fn pieces(&self, block: Block) -> Vec<Piece> {
        core_bites::pieces(self.blocks, block, self.replays.get(&block).copied().unwrap_or_default())
    }

    pub fn keep_corner(&self, block: Block, frame: Frame, words: Vec<u64>) -> Result<KeptCorner<'a>> {
        let expiry = core_bites::corner_expiry(self.blocks, block);
        Ok(KeptCorner { frame, words: self.job.spill_store.put(words)?, expiry })
    }

    /// Frees what is no longer needed now that `core` is solved up to `layer`.
    pub fn retire(&mut self, core: usize, layer: u32) {
        if let Some(previous) = core.checked_sub(1) {
            self.corners[previous].retain(|_, corner| corner.expiry > layer);
        }
    }

    /// Runs blocks that share no arm state, and whose earlier blocks are all done.
    pub fn step(&mut self, mut step: Vec<Block>) -> Result<()> {
        step.sort_by_cached_key(|&block| std::cmp::Reverse(self.blocks.cost(block) as u64));
        let mut works = Vec::new();
        for block in step {
            let arms = ArmKey::distinct(self.blocks, block).map(|key| (key, self.arms.take(key))).collect();
            works.push(Work { block, arms, corner: None });
        }
        // A fixed number of workers bounds the blocks in memory at once. Idle threads help with their bands.
        let workers = self.budget.blocks_at_once.min(works.len());
        let queue = Mutex::new(works.iter_mut());
        let next = || lock(&queue).next();
        (0..workers).into_par_iter().try_for_each(|_| std::iter::from_fn(next).try_for_each(|work| self.run(work)))?;
        for work in works {
            work.arms.into_iter().filter_map(|(_, arm)| arm).for_each(|arm| self.arms.put(arm));
            self.corners[work.block.core].extend(work.corner.map(|corner| (work.block, corner)));
        }
        Ok(())
    }

    fn run(&self, work: &mut Work<'a>) -> Result<()> {
        let blocks = self.blocks;
        let tuning = &self.budget.tuning;
        let block = work.block;
        let mut arms = Vec::new();
        for ((key, arm), other) in work.arms.iter_mut().zip([TOP, RIGHT]) {
            let arm = arm.get_or_insert_with(|| ArmState::new(blocks, tuning, *key, None));
            while arm.strip.areas < block.areas[other] {
                arm.append(blocks, &self.earlier(arm.next_block(blocks))?);
            }
            arms.push(&*arm);
        }
        let pieces = self.pieces(block).into_iter().map(|piece| self.source(&piece).map(|corner| (piece, corner)));
        let pieces = pieces.collect::<Result<_>>()?;
        let task = Task { blocks, tuning, block, arms: [arms[0], arms[arms.len() - 1]], pieces };
        let range = blocks.range(block);
        let losses = if range.layer > self.job.done {
            let losses = task.losses(&|band| self.count_moves(block, band));
            let cols = blocks.sizes(block)[TOP] as u64;
            let index_of = |&[row, col]: &Loss| u64::from(row) * cols + u64::from(col);
            self.job.add(range, task.summarise(&losses), &losses, index_of)?;
            if self.job.sink.wants_bars() {
                self.job.add_for_search(blocks, range, &mut losses.iter().map(index_of));
            }
            losses
        } else {
            self.earlier(block)?
        };
        if let Some(from) = self.corner_start(block) {
            let (frame, words) = task.corner(from, &losses);
            work.corner = Some(self.keep_corner(block, frame, words)?);
        }
        work.arms.retain(|(key, _)| key.last_layer(blocks) > range.layer);
        work.arms.iter_mut().filter_map(|(_, arm)| arm.as_mut()).for_each(|arm| arm.append(blocks, &losses));
        Ok(())
    }

    fn count_moves(&self, block: Block, band: &Band<'_>) {
        let Some(counter) = self.counter else { return };
        let range = self.blocks.range(block);
        let cols = self.blocks.sizes(block)[TOP];
        let mut found = Vec::new();
        let report = |moves, row, col| found.push((moves, (row * cols + col) as u64));
        let wanted = counter.wanted(range.layer);
        let totals = vectorised!(self.budget.tuning.kernel, |_| histogram(band, cols, wanted, report));
        counter.add(range, &totals, found);
    }

    fn earlier(&self, block: Block) -> Result<Vec<Loss>> {
        let cols = self.blocks.sizes(block)[TOP] as u64;
        let place = |index: u64| [(index / cols) as u32, (index % cols) as u32];
        Ok(self.job.earlier::<Bits>(self.blocks, self.blocks.range(block))?.into_iter().map(place).collect())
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
