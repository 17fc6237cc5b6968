//! The arm states in memory. They are a cache in front of the table: one that is dropped is filled again from it.

use super::plan::{BASE_BYTES, Budget};
use crate::index::blocks::{Block, Blocks, RIGHT, TOP};
use crate::solve::arm_state::{ArmKey, ArmState};
use crate::system;
use rustc_hash::FxHashMap;

/// Losses come unevenly, so a state may be this much larger than expected.
pub const MARGIN: f64 = 1.25;

pub struct ArmCache<'a> {
    blocks: &'a Blocks,
    budget: &'a Budget,
    /// Each with the time of its last use.
    states: FxHashMap<ArmKey, (ArmState, u64)>,
    clock: u64,
    bytes: usize,
    /// Starts at the budget, and shrinks if the allocator proves to need more than was allowed for it.
    pub room: f64,
    /// Memory that a program which uses the library held before the run.
    foreign_bytes: f64,
}

impl<'a> ArmCache<'a> {
    pub fn new(blocks: &'a Blocks, budget: &'a Budget) -> Self {
        let ours = BASE_BYTES + blocks.arm(0, RIGHT).counts.bytes() as f64;
        let foreign_bytes = (system::resident_memory().unwrap_or(0) as f64 - 2.0 * ours).max(0.0);
        Self {
            blocks,
            budget,
            states: FxHashMap::default(),
            clock: 0,
            bytes: 0,
            room: budget.arm_bytes as f64,
            foreign_bytes,
        }
    }

    pub fn take(&mut self, key: ArmKey) -> Option<ArmState> {
        let (state, _) = self.states.remove(&key)?;
        self.bytes -= state.bytes();
        Some(state)
    }

    pub fn put(&mut self, state: ArmState) {
        self.bytes += state.bytes();
        self.clock += 1;
        self.states.insert(state.key, (state, self.clock));
    }

    /// Frees the states that no layer after this one needs. Only a replay leaves any.
    pub fn retire(&mut self, layer: u32) {
        let spent: Vec<ArmKey> =
            self.states.keys().copied().filter(|key| key.last_layer(self.blocks) <= layer).collect();
        spent.into_iter().for_each(|key| drop(self.take(key)));
    }

    /// Whether a step can run with nothing dropped.
    pub fn has_room(&mut self, step: &[Block]) -> bool {
        let growth = self.growth(step);
        self.bytes as f64 + growth <= self.room && self.resident_excess(growth) <= 0.0
    }

    /// Drops states until a step fits.
    pub fn make_room(&mut self, step: &[Block], is_needed_soon: impl Fn(ArmKey) -> bool) {
        let growth = self.growth(step);
        self.evict(self.bytes as f64 + growth - self.room, step, &is_needed_soon);
        let excess = self.resident_excess(growth);
        if excess > 0.0 {
            self.evict(excess, step, &is_needed_soon);
            system::release_freed_memory();
        }
    }

    fn growth(&self, step: &[Block]) -> f64 {
        let expected = |key: ArmKey, area| key.expected_bytes(self.blocks, &self.budget.tuning, area);
        let of_state = |(key, area): (ArmKey, usize)| {
            let held =
                self.states.get(&key).map_or(0.0, |(state, _)| expected(key, state.strip.areas.saturating_sub(1)));
            expected(key, area) - held
        };
        let states = step
            .iter()
            .flat_map(|&block| ArmKey::distinct(self.blocks, block).zip([block.areas[TOP], block.areas[RIGHT]]));
        MARGIN * states.map(of_state).sum::<f64>()
    }

    /// How far past the budget the process would be after growing, by the system's count rather than ours.
    fn resident_excess(&mut self, growth: f64) -> f64 {
        let limit = self.budget.resting_bytes as f64 + self.foreign_bytes - growth;
        let excess = || system::resident_memory().unwrap_or(0) as f64 - limit;
        if excess() > 0.0 {
            // Handing memory back is slow, so aim lower from now on.
            self.room = (self.room * 0.99).max(self.budget.arm_bytes as f64 / 2.0);
            system::release_freed_memory();
        }
        excess()
    }

    /// Layers sweep over the states in a cycle, so the one used last is needed furthest ahead.
    fn evict(&mut self, mut bytes: f64, step: &[Block], is_needed_soon: &impl Fn(ArmKey) -> bool) {
        if bytes <= 0.0 {
            return;
        }
        let in_step: Vec<ArmKey> = step.iter().flat_map(|&block| ArmKey::both(self.blocks, block)).collect();
        let idle = self.states.iter().filter(|(key, _)| !in_step.contains(key));
        let mut victims: Vec<_> = idle.map(|(&key, &(_, used))| (!is_needed_soon(key), used, key)).collect();
        victims.sort_unstable();
        // A little extra, so that this search is not needed at every step.
        bytes += self.room / 64.0;
        while let Some((.., key)) = victims.pop().filter(|_| bytes > 0.0) {
            bytes -= self.take(key).map_or(0, |state| state.bytes()) as f64;
        }
    }
}
