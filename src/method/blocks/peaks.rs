//! Walks through a run of the block method without solving, to find how much it holds at most.

use super::arm_state::{ArmKey, Tuning};
use super::block::BAND;
use super::budget::MAX_WAVE;
use super::core_bites::{corner_expiry, corner_start};
use super::index::{Block, Blocks, RIGHT, TOP};
use super::shares::share_out;
use crate::kernel::matrix::RowLayout;
use crate::method::cost::BYTES_PER_BLOCK;

/// In bytes, for one rank, over a whole run with nothing dropped.
#[derive(Default)]
pub struct Peaks {
    /// Of the rank that holds most.
    pub arms: f64,
    pub corners: f64,
    pub both: f64,
    /// Arms and corners, if the layers go in quick waves.
    pub both_in_waves: f64,
    /// The corners that one layer makes, and its coded blocks.
    pub layer_output: f64,
    /// The entries for corners and waiting blocks, which cannot spill.
    pub bookkeeping: f64,
    pub block_arms: f64,
    pub block_scratch: f64,
    /// Each layer takes as long as its busiest rank.
    pub cost: f64,
    /// The arm states at the end of each layer.
    pub arms_by_layer: Vec<f64>,
}

/// The bytes that one block needs.
struct Footprint {
    arms: f64,
    /// Of those states that a later block needs.
    kept_arms: f64,
    corner: Option<f64>,
    coded: f64,
    scratch: f64,
}

impl Footprint {
    fn new(blocks: &Blocks, tuning: &Tuning, block: Block) -> Self {
        let keys = ArmKey::both(blocks, block);
        let [rows, cols] = blocks.sizes(block);
        let own = [RIGHT, TOP].map(|side| keys[side].expected_bytes(blocks, tuning, block.areas[1 - side]));
        let kept = (0..2).filter(|&side| keys[side].last_meeting(blocks) > block.areas[1 - side]);
        let matrix = |rows: usize, cols| rows as f64 * RowLayout::padded(cols, tuning.planes).row_words() as f64 * 8.0;
        let losing = rows as f64 * cols as f64 * tuning.density;
        let corner = corner_start(blocks, block).map(|from| {
            (rows - from[RIGHT]) as f64 * ((cols.div_ceil(64) - from[TOP] / 64) * tuning.planes * 8) as f64
        });
        let matrices = matrix(cols, rows) + 2.0 * matrix(BAND.min(rows), cols) + corner.unwrap_or(0.0);
        Self {
            arms: own[RIGHT] + own[TOP],
            kept_arms: kept.map(|side| own[side]).sum(),
            corner,
            coded: losing * 1.3,
            scratch: matrices + losing * 24.0 + (rows.max(cols) * 4) as f64,
        }
    }
}

/// What one core holds during a quick wave.
#[derive(Clone, Copy, Default)]
struct CoreInWave {
    arms_before: f64,
    most_arms: f64,
    arms_after: f64,
    corners_made: f64,
}

/// The most that a wave holds: cores take turns, so those before the current one are done and those after it wait.
fn wave_peak(cores: &[CoreInWave]) -> f64 {
    let mut held: f64 = cores.iter().map(|core| core.arms_before).sum();
    let turn = |core: &CoreInWave| {
        let during = held - core.arms_before + core.most_arms + core.corners_made;
        held += core.arms_after - core.arms_before;
        during
    };
    cores.iter().map(turn).fold(0.0, f64::max)
}

impl Peaks {
    pub fn new(blocks: &Blocks, tuning: &Tuning, quick_wave_ends: &[u32], ranks: usize) -> Self {
        let last = blocks.diagrams.last_layer();
        let mut peaks = Self::default();
        // In a cluster a corner is held by its maker and by its reader.
        let share_of_corners = (2.0 / ranks as f64).min(1.0);
        let mut expiring = vec![(0.0, 0.0); last as usize + 1];
        let mut cores = vec![CoreInWave::default(); blocks.cores.len()];
        let mut corners = 0.0;
        let mut corner_count = 0.0;
        let mut corners_before_wave = 0.0;
        for layer in 1..=last {
            let mut output = 0.0;
            let mut count = 0.0;
            cores.iter_mut().for_each(|core| core.arms_after = 0.0);
            let mut rank_arms = vec![0.0; ranks];
            let mut rank_costs = vec![0.0; ranks];
            for (block, rank) in share_out(blocks, blocks.of_layer(layer), ranks) {
                let footprint = Footprint::new(blocks, tuning, block);
                let core = &mut cores[block.core];
                rank_arms[rank] += footprint.kept_arms;
                core.arms_after += footprint.kept_arms;
                core.most_arms = core.most_arms.max(core.arms_after);
                if let Some(size) = footprint.corner {
                    let expiry = &mut expiring[corner_expiry(blocks, block).min(last) as usize];
                    *expiry = (expiry.0 + size, expiry.1 + 1.0);
                    (corners, corner_count, output) = (corners + size, corner_count + 1.0, output + size);
                    core.corners_made += size;
                }
                (output, count) = (output + footprint.coded, count + 1.0);
                peaks.block_arms = peaks.block_arms.max(footprint.arms);
                peaks.block_scratch = peaks.block_scratch.max(footprint.scratch);
                rank_costs[rank] += blocks.cost(block);
            }
            let [arms, cost] = [rank_arms, rank_costs].map(|each| each.into_iter().fold(0.0, f64::max));
            peaks.cost += cost;
            peaks.arms_by_layer.push(arms);
            peaks.arms = peaks.arms.max(arms);
            peaks.corners = peaks.corners.max(corners * share_of_corners);
            peaks.both = peaks.both.max(arms + corners * share_of_corners);
            peaks.layer_output = peaks.layer_output.max(output);
            peaks.bookkeeping =
                peaks.bookkeeping.max((corner_count + count * MAX_WAVE as f64) * BYTES_PER_BLOCK as f64);
            (corners, corner_count) = (corners - expiring[layer as usize].0, corner_count - expiring[layer as usize].1);
            if quick_wave_ends.binary_search(&layer).is_ok() {
                peaks.both_in_waves = peaks.both_in_waves.max(wave_peak(&cores) + corners_before_wave);
                cores
                    .iter_mut()
                    .for_each(|core| *core = CoreInWave { arms_before: core.arms_after, ..Default::default() });
                corners_before_wave = corners;
            }
        }
        peaks
    }
}
