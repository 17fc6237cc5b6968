//! A whole table unpacked in memory, for jobs that look up every move of every position.

use crate::error::Result;
use crate::method::{Extent, Slot};
use crate::table::view::View;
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
        let extents = view.stored_layers().flat_map(|layer| view.method.extents(layer));
        extents.map(|extent| extent.size / 8 + BYTES_PER_BLOCK).sum()
    }

    pub fn load(view: &View) -> Result<Self> {
        let extents = || view.stored_layers().flat_map(|layer| view.method.extents(layer));
        let mut words = vec![0; (extents().map(|extent| extent.size).sum::<u64>() / 64) as usize + 1];
        let mut starts = FxHashMap::default();
        let mut next = 0;
        for layer in view.stored_layers() {
            view.read_layer(layer, |extent, losing| {
                losing.iter().map(|index| next + index).for_each(|bit| words[bit as usize / 64] |= 1 << (bit % 64));
                starts.insert((layer, extent.block), next);
                next += extent.size;
                Ok(())
            })?;
        }
        Ok(Self { starts, words })
    }

    pub fn is_losing(&self, slot: Slot) -> bool {
        let bit = self.starts[&(slot.layer, slot.block)] + slot.index;
        self.words[bit as usize / 64] >> (bit % 64) & 1 == 1
    }
}

/// All of a layer's indexes, in runs of a good size for one thread.
pub fn runs(view: &View, layer: u32) -> impl IndexedParallelIterator<Item = (Extent, Range<u64>)> {
    const RUN: u64 = 1 << 16;
    let split = |extent: Extent| {
        (0..extent.size).step_by(RUN as usize).map(move |from| (extent, from..extent.size.min(from + RUN)))
    };
    view.method.extents(layer).into_iter().flat_map(split).collect::<Vec<_>>().into_par_iter()
}
