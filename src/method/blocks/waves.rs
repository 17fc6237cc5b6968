//! Orders the blocks so that the arm states in use fit the budget.
//!
//! While they all fit, a step is a whole layer. Otherwise a *wave* of layers is solved together, one core at a time,
//! in tiles of a few top-arm areas. Each arm state then serves every layer of the wave between one load and the next.
//! Quick layers go in waves too, which does for the processor's cache what the others do for memory.

use super::arm_state::ArmKey;
use super::budget::{MAX_WAVE, wave_shape};
use super::engine::Engine;
use super::index::{Block, RIGHT, TOP};
use crate::error::Result;
use crate::method::Job;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

pub fn run(engine: &mut Engine<'_>) -> Result<()> {
    let Job { done, stop, sink, progress, .. } = *engine.job;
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
                wave(engine, core, first..=last, tile_width)?;
            }
            last
        } else if let Some(last) = quick_end.filter(|&last| last > first) {
            quick_wave(engine, first..=last)?;
            last
        } else {
            step(engine, layer)?;
            (0..engine.blocks.cores.len()).for_each(|core| engine.retire(core, first));
            first
        };
        if first <= done {
            engine.arms.retire(last);
        }
        (first.max(done + 1)..=last).try_for_each(|layer| sink.close(layer))?;
        first = last + 1;
    }
    Ok(())
}

/// One core's states stay in the processor's cache from each layer to the next.
fn quick_wave(engine: &mut Engine<'_>, layers: RangeInclusive<u32>) -> Result<()> {
    for core in 0..engine.blocks.cores.len() {
        for layer in layers.clone() {
            let blocks = engine.blocks.of_core(core, layer).filter(|&block| engine.wants(block)).collect();
            step(engine, blocks)?;
            engine.retire(core, layer);
        }
    }
    Ok(())
}

fn step(engine: &mut Engine<'_>, blocks: Vec<Block>) -> Result<()> {
    let positions = blocks.iter().map(|&block| engine.new_positions(block)).sum();
    engine.step(blocks)?;
    engine.job.progress.advance(positions);
    Ok(())
}

fn wave_size(engine: &Engine<'_>, first: u32, stop: u32) -> (usize, usize) {
    let blocks = engine.blocks;
    let budget = engine.budget;
    let ahead = (first..=stop).take(MAX_WAVE).flat_map(|layer| blocks.of_layer(layer));
    let bytes = ahead.flat_map(|block| {
        let keys = ArmKey::both(blocks, block);
        [RIGHT, TOP].map(|side| keys[side].expected_bytes(blocks, &budget.tuning, block.areas[1 - side]))
    });
    wave_shape(budget.arm_bytes as f64, bytes.fold(1.0, f64::max), budget.blocks_at_once)
}

fn wave(engine: &mut Engine<'_>, core: usize, layers: RangeInclusive<u32>, tile_width: usize) -> Result<()> {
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
            step(engine, blocks)?;
        }
    }
    engine.retire(core, *layers.end());
    Ok(())
}
