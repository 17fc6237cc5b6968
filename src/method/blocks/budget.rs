//! How a run's memory is divided, and the sizes of wave that follow from it.

use super::arm_state::Tuning;
use super::index::Blocks;

/// Losses come unevenly, so an arm state may be this much larger than expected.
pub const MARGIN: f64 = 1.25;
/// Longer waves reload less, but hold more corners and commit less often.
pub const MAX_WAVE: usize = 12;
/// About a second of work, which is all that a stop loses of a wave that is only for speed.
const MAX_QUICK_WAVE_COST: f64 = 2e9;
/// Smaller layers stay in cache anyway, and are not worth more steps.
const LEAST_QUICK_LAYER_COST: f64 = 4e6;

pub struct Budget {
    pub tuning: Tuning,
    pub arm_bytes: u64,
    pub blocks_at_once: usize,
    /// There is so much more memory than is needed that some may be traded for speed.
    pub is_roomy: bool,
    /// Empty unless the run is roomy, and has one rank and few threads.
    pub quick_wave_ends: Vec<u32>,
}

/// The last layer of each wave of a run with memory to spare, in order. They are cut from the end, because a last wave
/// that is long frees one core's states before the next core's reach their peak.
pub fn quick_wave_ends(blocks: &Blocks) -> Vec<u32> {
    let mut ends = Vec::new();
    let mut total = f64::INFINITY;
    for layer in (1..=blocks.diagrams.last_layer()).rev() {
        let cost: f64 = blocks.of_layer(layer).map(|block| blocks.cost(block)).sum();
        total += cost;
        let is_full = ends.last().is_some_and(|end| end - layer >= MAX_WAVE as u32);
        if is_full || total > MAX_QUICK_WAVE_COST || cost < LEAST_QUICK_LAYER_COST {
            ends.push(layer);
            total = cost;
        }
    }
    ends.reverse();
    ends
}

/// A wave of `length` layers, in tiles `width` wide, works on `2 * width + length - 1` arm states at a time.
pub fn wave_shape(room: f64, state_bytes: f64, blocks_at_once: usize) -> (usize, usize) {
    let states = (room / MARGIN / state_bytes) as usize;
    let width = (states / 5).clamp(1, 8 * blocks_at_once);
    (states.saturating_sub(2 * width - 1).clamp(1, MAX_WAVE), width)
}
