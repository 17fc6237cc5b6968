//! A whole table unpacked in memory, for jobs that look up every move of every position.

use crate::error::Result;
use crate::method::{BlockRange, Location};
use crate::table::View;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::ops::Range;

pub struct Bitmap {
    /// Each block's first bit, by layer and block.
    starts: FxHashMap<(u32, u64), u64>,
    words: Vec<u64>,
}

impl Bitmap {
    pub fn bytes(view: &View) -> u64 {
        /// Its entry in a hash map, at the moment when that doubles.
        const BYTES_PER_BLOCK: u64 = 90;
        let block_ranges = view.stored_layers().flat_map(|layer| view.method.block_ranges(layer));
        block_ranges.map(|range| range.size / 8 + BYTES_PER_BLOCK).sum()
    }

    pub fn load(view: &View) -> Result<Self> {
        let block_ranges = || view.stored_layers().flat_map(|layer| view.method.block_ranges(layer));
        let mut words = vec![0; (block_ranges().map(|range| range.size).sum::<u64>() / 64) as usize + 1];
        let mut starts = FxHashMap::default();
        let mut next = 0;
        for layer in view.stored_layers() {
            view.read_layer(layer, |range, losing| {
                losing.iter().map(|index| next + index).for_each(|bit| words[bit as usize / 64] |= 1 << (bit % 64));
                starts.insert((layer, range.block), next);
                next += range.size;
                Ok(())
            })?;
        }
        Ok(Self { starts, words })
    }

    pub fn is_losing(&self, location: Location) -> bool {
        let bit = self.starts[&(location.layer, location.block)] + location.index;
        self.words[bit as usize / 64] >> (bit % 64) & 1 == 1
    }
}

/// All of a layer's indexes, in runs of a good size for one thread.
pub fn runs(view: &View, layer: u32) -> impl IndexedParallelIterator<Item = (BlockRange, Range<u64>)> {
    const RUN: u64 = 1 << 16;
    let split = |range: BlockRange| {
        (0..range.size).step_by(RUN as usize).map(move |from| (range, from..range.size.min(from + RUN)))
    };
    view.method.block_ranges(layer).into_iter().flat_map(split).collect::<Vec<_>>().into_par_iter()
}
