//! Orders the blocks so that the arm states in use fit the budget.
//!
//! While they all fit, a step is a whole layer. Otherwise a *wave* of layers is solved together, one core at a time,
//! in tiles of a few top-arm areas. Each arm state then serves every layer of the wave between one load and the next.
//! Quick layers go in waves too, which does for the processor's cache what the others do for memory.

use super::Progress;
use super::arm_cache::MARGIN;
use super::engine::{Engine, Sink};
use crate::error::Result;
use crate::index::blocks::{Block, RIGHT, TOP};
use crate::solve::arm_state::ArmKey;
use crate::system;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// Longer waves reload less, but hold more corners and commit less often.
pub const MAX_WAVE: usize = 12;
/// About a second of work, which is all that a stop loses of a wave that is only for speed.
const MAX_QUICK_COST: f64 = 2e9;

/// Solves up to layer `stop`.
pub fn run(engine: &mut Engine<'_>, stop: u32, sink: &dyn Sink, progress: &dyn Progress) -> Result<()> {
    if engine.budget.is_roomy {
        system::prefer_speed();
    }
    let mut first = engine.first_layer();
    let mut told = false;
    while first <= stop {
        let layer: Vec<Block> = engine.blocks.of_layer(first).filter(|&block| engine.wants(block)).collect();
        let fits = engine.arms.has_room(&layer);
        if !fits && !std::mem::replace(&mut told, true) {
            progress.note(&format!(
                "From layer {first} the history outgrows memory: solving in waves, reading it back from the table."
            ));
        }
        let (length, tile_width) =
            if fits { (quick_layers(engine, first), usize::MAX) } else { wave_size(engine, first, stop) };
        let last = stop.min(first + length as u32 - 1);
        if fits && last == first {
            step(engine, layer, sink, progress)?;
            (0..engine.blocks.cores.len()).for_each(|core| engine.retire(core, first));
        } else {
            (0..engine.blocks.cores.len())
                .try_for_each(|core| wave(engine, core, first..=last, tile_width, sink, progress))?;
        }
        if first <= engine.done {
            engine.arms.retire(last);
        }
        (first.max(engine.done + 1)..=last).try_for_each(|layer| sink.close(layer))?;
        first = last + 1;
    }
    Ok(())
}

/// How many layers to solve as a wave though they fit, so that one core's states stay in the processor's cache.
fn quick_layers(engine: &Engine<'_>, first: u32) -> usize {
    let blocks = engine.blocks;
    let totals = (first..=blocks.diagrams.last_layer()).take(MAX_WAVE).scan(0.0, |total, layer| {
        *total += blocks.of_layer(layer).map(|block| blocks.cost(block)).sum::<f64>();
        Some(*total)
    });
    if engine.budget.is_roomy { totals.take_while(|&total| total < MAX_QUICK_COST).count().max(1) } else { 1 }
}

/// The positions that a block adds to the table.
pub fn new_positions(engine: &Engine<'_>, block: Block) -> u64 {
    let extent = engine.blocks.extent(block);
    if extent.layer > engine.done { extent.size << u32::from(extent.mirrored) } else { 0 }
}

fn step(engine: &mut Engine<'_>, blocks: Vec<Block>, sink: &dyn Sink, progress: &dyn Progress) -> Result<()> {
    let positions = blocks.iter().map(|&block| new_positions(engine, block)).sum();
    engine.step(blocks, sink)?;
    progress.advance(positions);
    Ok(())
}

fn wave_size(engine: &Engine<'_>, first: u32, stop: u32) -> (usize, usize) {
    let (blocks, budget) = (engine.blocks, engine.budget);
    let ahead = (first..=stop).take(MAX_WAVE).flat_map(|layer| blocks.of_layer(layer));
    let bytes = ahead.flat_map(|block| {
        let keys = ArmKey::both(blocks, block);
        [RIGHT, TOP].map(|side| keys[side].expected_bytes(blocks, &budget.tuning, block.areas[1 - side]))
    });
    wave_shape(engine.arms.room, bytes.fold(1.0, f64::max), budget.blocks_at_once)
}

/// A wave of `length` layers, in tiles `width` wide, works on `2 * width + length - 1` arm states at a time.
pub fn wave_shape(room: f64, state_bytes: f64, blocks_at_once: usize) -> (usize, usize) {
    let states = (room / MARGIN / state_bytes) as usize;
    let width = (states / 5).clamp(1, 8 * blocks_at_once);
    (states.saturating_sub(2 * width - 1).clamp(1, MAX_WAVE), width)
}

fn wave(
    engine: &mut Engine<'_>,
    core: usize,
    layers: RangeInclusive<u32>,
    tile_width: usize,
    sink: &dyn Sink,
    progress: &dyn Progress,
) -> Result<()> {
    let mut tiles: BTreeMap<usize, BTreeMap<u32, Vec<Block>>> = BTreeMap::new();
    for layer in layers.clone() {
        for block in engine.blocks.of_core(core, layer).filter(|&block| engine.wants(block)) {
            tiles.entry(block.areas[TOP] / tile_width).or_default().entry(layer).or_default().push(block);
        }
    }
    while let Some((_, tile)) = tiles.pop_first() {
        let near = [&tile].into_iter().chain(tiles.values().take(1)).flat_map(BTreeMap::values).flatten();
        let soon: FxHashSet<ArmKey> = near.flat_map(|&block| ArmKey::both(engine.blocks, block)).collect();
        for blocks in tile.into_values() {
            engine.arms.make_room(&blocks, |key| soon.contains(&key));
            step(engine, blocks, sink, progress)?;
        }
    }
    engine.retire(core, *layers.end());
    Ok(())
}
