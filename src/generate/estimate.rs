//! Predicts the share of losing positions and the size of a table. The constants are fits to measured tables.

use crate::index::bound::Bound;
use crate::index::{Index, Numbering};

pub fn positions(index: &dyn Index, layers: std::ops::RangeInclusive<u32>) -> u64 {
    layers.map(|layer| index.positions(layer)).sum()
}

/// The share of positions that lose.
pub fn density(bound: &Bound, index: &Numbering) -> f64 {
    let layers = 1..=bound.last_layer();
    let total = positions(&**index, layers.clone()) as f64;
    let mean_squares = layers.map(|layer| f64::from(layer) * index.positions(layer) as f64).sum::<f64>() / total;
    let sides: Vec<f64> = bound.reachable_sides().into_iter().map(f64::from).collect();
    let share = match index {
        Numbering::Blocks(_) => {
            // Losses are scarcest among compact shapes, which fill a square box.
            let filled = (2.0 * mean_squares / (sides[0] * sides[1])).min(1.0);
            let compactness = filled * (sides[0] / sides[1]).powi(2);
            (1.45 - 0.75 * compactness) / mean_squares
        }
        Numbering::FewRows(_) => [0.0, 2.0, 1.5, 1.6][sides[0] as usize - 1] / mean_squares,
        Numbering::Solids(_) => (if bound.squares.is_some() { 1.6 } else { 2.2 }) / mean_squares,
        Numbering::Yucky(_) => 0.0,
    };
    share.min(0.5).max(1.0 / total)
}

/// How many blocks a table has.
pub fn blocks(bound: &Bound, index: &Numbering) -> u64 {
    let layers = 1..=bound.last_layer();
    match index {
        Numbering::Blocks(blocks) => {
            let of_core = |core| layers.clone().map(move |layer| blocks.of_core(core, layer).size_hint().0 as u64);
            (0..blocks.cores.len()).flat_map(of_core).sum()
        }
        Numbering::FewRows(index) => layers.map(|layer| index.fourths(layer).len() as u64).sum(),
        Numbering::Solids(_) | Numbering::Yucky(_) => layers.map(|layer| index.extents(layer).len() as u64).sum(),
    }
}

/// The bytes of a whole table.
pub fn disk_bytes(bound: &Bound, index: &Numbering) -> f64 {
    const PER_ENTRY: f64 = 25.0;
    const EMPTY_TABLE: f64 = 12_000.0;
    let layers = 1..=bound.last_layer();
    let total = positions(&**index, layers.clone()) as f64;
    let (stored, slots) = match index {
        Numbering::Blocks(blocks) if blocks.symmetric => (total * 0.52, total * 0.52),
        Numbering::FewRows(_) => (total, total * 2.2),
        _ => (total, total),
    };
    let losing = stored * density(bound, index);
    let records = layers.filter(|&layer| index.positions(layer) > 0).count() as f64;
    let entries = blocks(bound, index) as f64 + records + slots / f64::from(1 << index.chunk_shift());
    losing * ((slots / losing).log2() + 1.9) / 8.0 + entries * PER_ENTRY + EMPTY_TABLE
}
