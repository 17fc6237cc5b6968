//! All that the solver keeps about the partitions of one arm and area.
//!
//! In any layer exactly one block uses it, so that block can own it: no locks, and it can move between machines.

use super::index::{Block, Blocks, RIGHT, TOP};
use super::moves::{self, Bites};
use crate::kernel::Kernel;
use crate::kernel::matrix::Loss;
use crate::kernel::strip::Strip;
use std::borrow::Cow;
use std::ops::Range;

/// Choices that change speed and memory, never results.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub kernel: Kernel,
    /// 1 to find who wins; 4 or 5 to count winning moves.
    pub planes: usize,
    /// Strips up to this wide are kept as bits, wider ones as lists.
    pub dense_cols: usize,
    /// Longer child lists are made anew, a band at a time, whenever they are needed.
    pub max_list_bytes: usize,
    /// The expected share of losing positions.
    pub density: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, bincode::Encode, bincode::Decode)]
pub struct ArmKey {
    pub core: usize,
    /// Always [`RIGHT`] in a symmetric bound, where one state serves both sides.
    pub side: usize,
    pub area: usize,
}

impl ArmKey {
    pub fn both(blocks: &Blocks, block: Block) -> [Self; 2] {
        let key = |side| Self {
            core: block.core,
            side: if blocks.symmetric { RIGHT } else { side },
            area: block.areas[side],
        };
        [key(RIGHT), key(TOP)]
    }

    /// One state serves both sides of a block that is its own mirror image.
    pub fn distinct(blocks: &Blocks, block: Block) -> impl Iterator<Item = Self> + use<> {
        let keys = Self::both(blocks, block);
        keys.into_iter().take(if keys[RIGHT] == keys[TOP] { 1 } else { 2 })
    }

    /// The block in which this arm meets the other arm's partitions of `area`.
    pub fn meeting(self, area: usize) -> Block {
        let mut areas = [area; 2];
        areas[self.side] = self.area;
        Block { core: self.core, areas }
    }

    /// The other arm's area in the last block that needs this one.
    pub fn last_meeting(self, blocks: &Blocks) -> usize {
        let room = blocks.diagrams.last_layer() as usize - blocks.cores[self.core].area() - self.area;
        room.min(blocks.arm(self.core, 1 - self.side).max_area)
    }

    pub fn last_layer(self, blocks: &Blocks) -> u32 {
        blocks.layer(self.meeting(self.last_meeting(blocks)))
    }

    fn size(self, blocks: &Blocks) -> usize {
        blocks.arm(self.core, self.side).size(self.area)
    }

    /// Whether a strip from outside this process has the form of this state's.
    pub fn fits(self, blocks: &Blocks, strip: &Strip) -> bool {
        let arms = blocks.cores.get(self.core).map(|core| &core.arms).filter(|_| self.side <= TOP);
        arms.is_some_and(|arms| {
            let own = &arms[self.side];
            let other = &arms[1 - self.side];
            self.area <= own.max_area
                && strip.areas <= other.max_area + 1
                && strip.is_sound(other.start(strip.areas), own.size(self.area))
        })
    }

    /// The bytes of child lists worth keeping: none if they serve once or are too long.
    fn list_bytes(self, blocks: &Blocks, tuning: &Tuning) -> usize {
        let arm = blocks.arm(self.core, self.side);
        let entries = |bites: Bites| bites.serials(arm, self.area).len().saturating_mul(bites.per_row(arm, self.area));
        let bytes = entries(Bites::All).saturating_add(entries(Bites::Edge)).saturating_mul(4);
        if self.last_meeting(blocks) == 0 || bytes > tuning.max_list_bytes { 0 } else { bytes }
    }

    /// The rows of the strip once it has met the other arm's partitions of `area`.
    fn strip_rows(self, blocks: &Blocks, area: usize) -> usize {
        blocks.arm(self.core, 1 - self.side).start((area + 1).min(self.last_meeting(blocks)))
    }

    /// The positions that the strip then covers.
    pub fn history(self, blocks: &Blocks, area: usize) -> usize {
        self.size(blocks).saturating_mul(self.strip_rows(blocks, area))
    }

    /// The expected size of the state once it has met the other arm's partitions of `area`.
    pub fn expected_bytes(self, blocks: &Blocks, tuning: &Tuning, area: usize) -> f64 {
        const SPARE_CAPACITY: f64 = 1.06;
        let rows = self.strip_rows(blocks, area);
        let cols = self.size(blocks);
        Strip::bytes_for(rows, cols, cols <= tuning.dense_cols, tuning.density) * SPARE_CAPACITY
            + cols as f64 * if blocks.symmetric { 16.0 } else { 8.0 }
            + (self.list_bytes(blocks, tuning) + ArmState::OVERHEAD) as f64
    }
}

pub struct ArmState {
    pub key: ArmKey,
    pub strip: Strip,
    /// Each partition's fingerprint on each side that this state serves.
    pub fingerprints: [Vec<u64>; 2],
    /// Indexed by [`Bites`].
    lists: Option<[Vec<u32>; 2]>,
}

impl ArmState {
    const OVERHEAD: usize = 512;

    /// Starts with `strip`, if another machine has already gathered one.
    pub fn new(blocks: &Blocks, tuning: &Tuning, key: ArmKey, strip: Option<Strip>) -> Self {
        let arm = blocks.arm(key.core, key.side);
        let cols = key.size(blocks);
        let fingerprints = [RIGHT, TOP].map(|side| {
            let term = |place, part| blocks.cores[key.core].part_fingerprint(side, place, part);
            if blocks.symmetric || side == key.side { arm.sums(key.area, &term) } else { Vec::new() }
        });
        let list = |bites| moves::children(arm, key.area, bites, bites.serials(arm, key.area));
        let lists = (key.list_bytes(blocks, tuning) > 0).then(|| [Bites::All, Bites::Edge].map(list));
        Self { key, strip: strip.unwrap_or_else(|| Strip::new(cols, cols <= tuning.dense_cols)), fingerprints, lists }
    }

    pub fn bytes(&self) -> usize {
        let lists: usize = self.lists.iter().flatten().map(Vec::len).sum();
        Self::OVERHEAD
            + self.strip.bytes()
            + lists * 4
            + (self.fingerprints[RIGHT].len() + self.fingerprints[TOP].len()) * 8
    }

    pub fn children(&self, blocks: &Blocks, bites: Bites, serials: Range<usize>) -> Cow<'_, [u32]> {
        let arm = blocks.arm(self.key.core, self.key.side);
        let area = self.key.area;
        let Some(lists) = &self.lists else {
            return moves::children(arm, area, bites, serials).into();
        };
        let first = bites.serials(arm, area).start;
        let per_row = bites.per_row(arm, area);
        lists[bites as usize][(serials.start - first) * per_row..(serials.end - first) * per_row].into()
    }

    /// The stored block whose losses the strip needs next.
    pub fn next_block(&self, blocks: &Blocks) -> Block {
        blocks.stored(self.key.meeting(self.strip.areas))
    }

    /// Adds the losses of [`Self::next_block`].
    pub fn append(&mut self, blocks: &Blocks, losses: &[Loss]) {
        let block = self.next_block(blocks);
        let row_side = if block == self.key.meeting(self.strip.areas) { 1 - self.key.side } else { self.key.side };
        self.strip.append(blocks.sizes(block)[row_side], losses, row_side);
    }
}
