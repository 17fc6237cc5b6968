//! Orders the blocks so that the arm states in use fit the budget.
//!
//! While they all fit, a step is a whole layer. Otherwise a *wave* of layers is solved together, one core at a time,
//! in tiles of a few top-arm areas. Each arm state then serves every layer of the wave between one load and the next.
//! Quick layers go in waves too, which does for the processor's cache what the others do for memory.

use super::Progress;
use super::arm_cache::MARGIN;
use super::engine::{Engine, Sink};
use crate::error::Result;
use crate::index::blocks::{Block, Blocks, RIGHT, TOP};
use crate::solve::arm_state::ArmKey;
use crate::system;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// Longer waves reload less, but hold more corners and commit less often.
pub const MAX_WAVE: usize = 12;
/// About a second of work, which is all that a stop loses of a wave that is only for speed.
const MAX_QUICK_WAVE_COST: f64 = 2e9;
/// Smaller layers stay in cache anyway, and are not worth more steps.
const LEAST_QUICK_LAYER_COST: f64 = 4e6;

/// Solves up to layer `stop`.
pub fn run(engine: &mut Engine<'_>, stop: u32, sink: &dyn Sink, progress: &dyn Progress) -> Result<()> {
    if engine.budget.is_roomy {
        system::prefer_speed();
    }
    let mut first = engine.first_layer();
    let mut told = false;
    while first <= stop {
        let layer: Vec<Block> = engine.blocks.of_layer(first).filter(|&block| engine.wants(block)).collect();
        let quick_end = engine.budget.quick_wave_ends.iter().find(|&&end| end >= first).map(|&end| end.min(stop));
        let last = if !engine.arms.has_room(&layer) {
            if !std::mem::replace(&mut told, true) {
                progress.note(&format!(
                    "From layer {first} the history outgrows memory: solving in waves, reading it back from the table."
                ));
            }
            let (length, tile_width) = wave_size(engine, first, stop);
            let last = stop.min(first + length as u32 - 1);
            for core in 0..engine.blocks.cores.len() {
                wave(engine, core, first..=last, tile_width, sink, progress)?;
            }
            last
        } else if let Some(last) = quick_end.filter(|&last| last > first) {
            quick_wave(engine, first..=last, sink, progress)?;
            last
        } else {
            step(engine, layer, sink, progress)?;
            (0..engine.blocks.cores.len()).for_each(|core| engine.retire(core, first));
            first
        };
        if first <= engine.done {
            engine.arms.retire(last);
        }
        (first.max(engine.done + 1)..=last).try_for_each(|layer| sink.close(layer))?;
        first = last + 1;
    }
    Ok(())
}

/// The last layer of each wave of a run with memory to spare, in order. They are cut from the end, because a last wave
/// that is long frees one core's states before the next core's reach their peak.
pub fn quick_wave_ends(blocks: &Blocks) -> Vec<u32> {
    let (mut ends, mut total) = (Vec::new(), f64::INFINITY);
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

/// One core's states stay in the processor's cache from each layer to the next.
fn quick_wave(
    engine: &mut Engine<'_>,
    layers: RangeInclusive<u32>,
    sink: &dyn Sink,
    progress: &dyn Progress,
) -> Result<()> {
    for core in 0..engine.blocks.cores.len() {
        for layer in layers.clone() {
            let blocks = engine.blocks.of_core(core, layer).filter(|&block| engine.wants(block)).collect();
            step(engine, blocks, sink, progress)?;
            engine.retire(core, layer);
        }
    }
    Ok(())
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
