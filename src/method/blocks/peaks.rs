//! Walks through a run of the block method without solving, to find how much it holds at most.

use super::arm_state::{ArmKey, Tuning};
use super::block::BAND;
use super::budget::MAX_WAVE;
use super::core_bites::{corner_expiry, corner_start};
use super::index::{Block, Blocks, RIGHT, TOP};
use super::shares::share_out;
use crate::kernel::RowLayout;
use crate::method::BYTES_PER_BLOCK;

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

/// Some things in memory.
#[derive(Clone, Copy, Default)]
struct Pile {
    bytes: f64,
    count: f64,
}

impl Pile {
    fn add(&mut self, bytes: f64) {
        self.bytes += bytes;
        self.count += 1.0;
    }
}

struct Corners {
    alive: Pile,
    /// By the last layer that reads them.
    expiring: Vec<Pile>,
}

impl Corners {
    fn add(&mut self, bytes: f64, expiry: u32) {
        let last = self.expiring.len() - 1;
        self.expiring[last.min(expiry as usize)].add(bytes);
        self.alive.add(bytes);
    }

    fn expire(&mut self, layer: u32) {
        let expired = self.expiring[layer as usize];
        self.alive.bytes -= expired.bytes;
        self.alive.count -= expired.count;
    }
}

struct LayerLoad {
    output: Pile,
    /// By rank, as is the next.
    arms: Vec<f64>,
    costs: Vec<f64>,
}

impl Peaks {
    pub fn new(blocks: &Blocks, tuning: &Tuning, quick_wave_ends: &[u32], ranks: usize) -> Self {
        let last = blocks.diagrams.last_layer();
        let mut peaks = Self::default();
        let mut corners = Corners { alive: Pile::default(), expiring: vec![Pile::default(); last as usize + 1] };
        let mut cores = vec![CoreInWave::default(); blocks.cores.len()];
        let mut corners_before_wave = 0.0;
        for layer in 1..=last {
            let load = peaks.add_blocks(blocks, tuning, layer, ranks, &mut cores, &mut corners);
            peaks.add_layer(&load, corners.alive, ranks);
            corners.expire(layer);
            if quick_wave_ends.binary_search(&layer).is_ok() {
                peaks.both_in_waves = peaks.both_in_waves.max(wave_peak(&cores) + corners_before_wave);
                for core in &mut cores {
                    *core = CoreInWave { arms_before: core.arms_after, ..Default::default() };
                }
                corners_before_wave = corners.alive.bytes;
            }
        }
        peaks
    }

    fn add_blocks(
        &mut self,
        blocks: &Blocks,
        tuning: &Tuning,
        layer: u32,
        ranks: usize,
        cores: &mut [CoreInWave],
        corners: &mut Corners,
    ) -> LayerLoad {
        let mut load = LayerLoad { output: Pile::default(), arms: vec![0.0; ranks], costs: vec![0.0; ranks] };
        cores.iter_mut().for_each(|core| core.arms_after = 0.0);
        for (block, rank) in share_out(blocks, blocks.of_layer(layer), ranks) {
            let footprint = Footprint::new(blocks, tuning, block);
            let core = &mut cores[block.core];
            core.arms_after += footprint.kept_arms;
            core.most_arms = core.most_arms.max(core.arms_after);
            if let Some(bytes) = footprint.corner {
                corners.add(bytes, corner_expiry(blocks, block));
                core.corners_made += bytes;
                load.output.bytes += bytes;
            }
            load.output.add(footprint.coded);
            load.arms[rank] += footprint.kept_arms;
            load.costs[rank] += blocks.cost(block);
            self.block_arms = self.block_arms.max(footprint.arms);
            self.block_scratch = self.block_scratch.max(footprint.scratch);
        }
        load
    }

    fn add_layer(&mut self, load: &LayerLoad, corners: Pile, ranks: usize) {
        let most = |by_rank: &[f64]| by_rank.iter().copied().fold(0.0, f64::max);
        let arms = most(&load.arms);
        // In a cluster a corner is held by its maker and by its reader.
        let corner_bytes = corners.bytes * (2.0 / ranks as f64).min(1.0);
        let waiting_blocks = corners.count + load.output.count * MAX_WAVE as f64;
        self.cost += most(&load.costs);
        self.arms_by_layer.push(arms);
        self.arms = self.arms.max(arms);
        self.corners = self.corners.max(corner_bytes);
        self.both = self.both.max(arms + corner_bytes);
        self.layer_output = self.layer_output.max(load.output.bytes);
        self.bookkeeping = self.bookkeeping.max(waiting_blocks * BYTES_PER_BLOCK as f64);
    }
}
