//! The arm states in memory. They are a cache in front of the table: one that is dropped is filled again from it.

use super::arm_state::{ArmKey, ArmState};
use super::budget::{Budget, MARGIN};
use super::index::{Block, Blocks, RIGHT, TOP};
use crate::system;
use rustc_hash::FxHashMap;

pub struct ArmCache<'a> {
    blocks: &'a Blocks,
    budget: &'a Budget,
    /// Each with the time of its last use.
    states: FxHashMap<ArmKey, (ArmState, u64)>,
    clock: u64,
    bytes: usize,
    /// The bytes of the states dropped since memory was last handed back to the system.
    dropped: usize,
}

impl<'a> ArmCache<'a> {
    pub fn new(blocks: &'a Blocks, budget: &'a Budget) -> Self {
        Self { blocks, budget, states: FxHashMap::default(), clock: 0, bytes: 0, dropped: 0 }
    }

    fn room(&self) -> f64 {
        self.budget.arm_bytes as f64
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
    pub fn has_room(&self, step: &[Block]) -> bool {
        self.bytes as f64 + self.growth(step) <= self.room()
    }

    /// Drops states until a step fits.
    pub fn make_room(&mut self, step: &[Block], is_needed_soon: impl Fn(ArmKey) -> bool) {
        let held = self.bytes;
        self.evict(held as f64 + self.growth(step) - self.room(), step, &is_needed_soon);
        self.dropped += held - self.bytes;
        // The holes that dropped states leave stay resident until they are handed back.
        if self.dropped as f64 > self.room() / 2.0 {
            system::release_freed_memory();
            self.dropped = 0;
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
        bytes += self.room() / 64.0;
        while let Some((.., key)) = victims.pop().filter(|_| bytes > 0.0) {
            bytes -= self.take(key).map_or(0, |state| state.bytes()) as f64;
        }
    }
}
