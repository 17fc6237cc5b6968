//! Sums up the values of each layer.

use crate::error::Result;
use crate::method::{Pairs, packed};
use crate::progress::Progress;
use crate::system::lock;
use crate::table::{View, each_layer};
use std::sync::Mutex;

#[derive(Default)]
pub struct ValueLayer {
    pub squares: u32,
    pub longest_game: u32,
    /// How many positions have each Grundy value.
    pub by_grundy: Vec<u64>,
    pub digest: u64,
}

/// A count for every Grundy value.
pub const BYTES_A_THREAD: u64 = (size_of::<u64>() << u16::BITS) as u64;

/// `values` is the view of a table's values.
pub fn layers(values: &View, last_layer: u32, progress: &dyn Progress) -> Result<Vec<ValueLayer>> {
    let layers = Mutex::new(Vec::new());
    each_layer(values, progress, |squares| {
        if squares > last_layer {
            return Ok(());
        }
        let digest = values.record(squares)?.summary.digest;
        let mut layer = ValueLayer { squares, digest, by_grundy: vec![0; 1 << 16], longest_game: 0 };
        for range in values.method.block_ranges(squares) {
            for found in values.block::<Pairs>(range)?.into_iter().map(packed::values) {
                layer.by_grundy[found.grundy as usize] += range.weight();
                layer.longest_game = layer.longest_game.max(found.distance);
            }
        }
        layer.by_grundy =
            layer.by_grundy[..layer.by_grundy.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1)].to_vec();
        lock(&layers).push(layer);
        Ok(())
    })?;
    let mut layers = std::mem::take(&mut *lock(&layers));
    layers.sort_unstable_by_key(|layer| layer.squares);
    Ok(layers)
}
