//! Lists the positions that have some number of winning moves.

use super::census::Counting;
use crate::error::Result;
use crate::method::{BlockRange, MoveCounter};
use crate::progress::Progress;
use crate::system::lock;
use crate::table::View;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Mutex;

/// A block, and some of its indexes, in order.
pub type Chosen = (BlockRange, Vec<u64>);

struct Collector {
    moves: usize,
    layers: RangeInclusive<u32>,
    /// By layer and block.
    found: Mutex<BTreeMap<u32, BTreeMap<u64, Chosen>>>,
}

impl MoveCounter for Collector {
    fn wanted(&self, layer: u32) -> u32 {
        u32::from(self.layers.contains(&layer)).checked_shl(self.moves as u32).unwrap_or(0)
    }

    fn add(&self, range: BlockRange, _: &[u64], mut wanted: Vec<(usize, u64)>) {
        wanted.retain(|&(moves, _)| moves == self.moves && self.layers.contains(&range.layer));
        if !wanted.is_empty() {
            let mut found = lock(&self.found);
            let (_, indexes) = found.entry(range.layer).or_default().entry(range.block).or_insert((range, Vec::new()));
            indexes.extend(wanted.into_iter().map(|(_, index)| index));
        }
    }
}

/// A bound on the memory for the positions that wait until their layer is whole.
pub fn held_bytes(view: &View, moves: usize, layers: RangeInclusive<u32>) -> u64 {
    /// As it is reported, and as it is kept, in lists that grow by doubling.
    const BYTES_PER_POSITION: f64 = 24.0;
    /// The numbers of winning moves are spread about as by Poisson's law, with a mean of at most this.
    const MEAN_MOVES: f64 = 3.0;
    let share = (1..=moves).fold(1.0, |share, count| share * MEAN_MOVES / count as f64) * 0.2;
    let mut sizes: Vec<u64> = layers.map(|layer| view.method.positions(layer)).collect();
    sizes.sort_unstable();
    let at_once: u64 = sizes.iter().rev().take(crate::method::MAX_WAVE).sum();
    (at_once as f64 * share.min(0.5) * BYTES_PER_POSITION) as u64
}

/// Visits, in order, those with exactly `moves`, in the numbering of `counting`. A layer's are held until it is whole.
pub fn each(
    counting: &Counting<'_>,
    moves: usize,
    layers: RangeInclusive<u32>,
    visit: &(dyn Fn(Chosen) -> Result<()> + Sync),
    progress: &dyn Progress,
) -> Result<()> {
    let collector = Collector { moves, layers, found: Mutex::default() };
    let on_layer = |layer| {
        let blocks = lock(&collector.found).remove(&layer).unwrap_or_default();
        blocks.into_values().try_for_each(|(range, mut indexes)| {
            indexes.sort_unstable();
            visit((range, indexes))
        })
    };
    if collector.layers.is_empty() {
        Ok(())
    } else {
        counting.run(*collector.layers.end(), &collector, &on_layer, progress)
    }
}
