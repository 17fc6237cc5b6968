//! Works out what a resumed run must redo.
//!
//! The table holds only losses, not the corners that one core hands to the next. Corners follow from the losses and
//! from smaller corners of earlier cores, so a resumed run replays just those that a new layer will read.

use super::core_bites::pieces;
use super::index::{Block, Blocks};
use rustc_hash::FxHashMap;

/// Committed blocks, each with the first row and column of the corner that is needed.
pub type Replays = FxHashMap<Block, [usize; 2]>;

pub fn needed(blocks: &Blocks, done: u32) -> Replays {
    let mut replays = Replays::default();
    let mut readers: Vec<(Block, [usize; 2])> = Vec::new();
    for core in (1..blocks.cores.len()).rev().filter(|_| done > 0) {
        let reach: usize = blocks.cores[core].arms.iter().map(|arm| arm.width).sum();
        let new_layers = done + 1..=blocks.diagrams.last_layer().min(done + 1 + reach as u32);
        readers.extend(new_layers.flat_map(|layer| blocks.of_core(core, layer)).map(|block| (block, [0, 0])));
        let mut sources = Replays::default();
        for piece in readers.iter().flat_map(|&(block, from)| pieces(blocks, block, from)) {
            let (source, from) = piece.stored_source(blocks);
            if blocks.layer(source) <= done {
                let known = sources.entry(source).or_insert(from);
                *known = [known[0].min(from[0]), known[1].min(from[1])];
            }
        }
        readers = sources.into_iter().collect();
        replays.extend(readers.iter().copied());
    }
    replays
}
