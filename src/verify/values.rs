//! Checks stored values against their definitions, and against the table's bits. It shares no code with their solver.

use super::rules::Rules;
use crate::error::{Mend, Result};
use crate::method::values::packed::{self, Pair};
use crate::method::{Extent, Slot};
use crate::position::Values;
use crate::progress::{Progress, check_cancelled};
use crate::table::check::each_layer;
use crate::table::view::View;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The most moves in a table whose values are all checked, unless more is asked for.
const EXHAUSTIVE_MOVES: u64 = 300_000_000;
const SAMPLED_MOVES: u64 = 5_000_000;

pub fn is_small(values: &View) -> bool {
    values.stored_layers().map(|layer| values.method.positions(layer) * u64::from(layer)).sum::<u64>()
        <= EXHAUSTIVE_MOVES
}

fn by_definition(results: &[Values]) -> Values {
    let mut is_reached = vec![false; results.len() + 1];
    results.iter().for_each(|result| is_reached[(result.grundy as usize).min(results.len())] = true);
    let grundy = is_reached.iter().take_while(|&&reached| reached).count() as u32;
    let quickest_win = results.iter().filter(|result| result.grundy == 0).map(|result| result.distance).min();
    Values {
        grundy,
        distance: quickest_win.or(results.iter().map(|result| result.distance).max()).map_or(0, |rest| rest + 1),
    }
}

fn check(
    view: &View,
    extent: Extent,
    mut indexes: impl Iterator<Item = u64>,
    look_up: &dyn Fn(Slot) -> Result<Values>,
    mend: Mend,
) -> Result<u64> {
    let (values, mut verdict, mut child) = (view.expect_values()?, Ok(0), Vec::new());
    let rules = Rules::of(values.bound());
    let mut check_one = |index, shape: &[u32]| {
        let result = |play| {
            rules.play(shape, play, &mut child);
            look_up(values.method.locate(&child).expect("a move stays within the bound"))
        };
        let expected = by_definition(&rules.moves(shape).map(result).collect::<Result<Vec<_>>>()?);
        let stored = look_up(Slot { layer: extent.layer, block: extent.block, index })?;
        if stored == expected {
            return Ok(1 << u32::from(extent.mirrored));
        }
        let [stored, expected] =
            [stored, expected].map(|values| format!("value {} and distance {}", values.grundy, values.distance));
        Err(values.damage(
            extent.layer,
            format!("position {} is stored with {stored}, but its moves give {expected}", rules.label(shape)),
            mend,
        ))
    };
    values.method.each_shape(extent, &mut indexes, &mut |index, shape| {
        verdict = verdict.clone().and_then(|checked: u64| Ok(checked + check_one(index, shape)?));
    });
    verdict
}

/// Where the bits and the values cover a layer alike, as many positions must lose as have the value 0.
fn check_zeros(view: &View, values: &View, layer: u32) -> Result<()> {
    let is_alike = layer <= view.layers && view.method.positions(layer) == values.method.positions(layer);
    if is_alike && view.record(layer)?.tally.losing != values.record(layer)?.tally.losing {
        return Err(values.damage(layer, "its positions of value 0 are not its losses", Mend::RebuildFrom(layer)));
    }
    Ok(())
}

pub fn unpacked_bytes(values: &View) -> u64 {
    /// Its entry in a hash map, at the moment when that doubles.
    const BYTES_PER_BLOCK: u64 = 160;
    let extents = values.stored_layers().flat_map(|layer| values.method.extents(layer));
    extents.map(|extent| extent.size * size_of::<Pair>() as u64 + BYTES_PER_BLOCK).sum()
}

/// Returns how many positions were checked.
pub fn exhaustive(view: &View, progress: &dyn Progress) -> Result<u64> {
    let values = view.expect_values()?;
    let extents = || values.stored_layers().flat_map(|layer| values.method.extents(layer));
    let blocks: FxHashMap<_, Vec<Pair>> =
        extents().map(|extent| Ok(((extent.layer, extent.block), values.pairs(extent)?))).collect::<Result<_>>()?;
    let (look_up, total) =
        (|slot: Slot| Ok(packed::values(blocks[&(slot.layer, slot.block)][slot.index as usize])), AtomicU64::new(0));
    each_layer(values, progress, |layer| {
        for extent in values.method.extents(layer) {
            check_cancelled(progress)?;
            total.fetch_add(check(view, extent, 0..extent.size, &look_up, Mend::RebuildFrom(layer))?, Relaxed);
        }
        check_zeros(view, values, layer)
    })?;
    Ok(total.into_inner())
}

/// Checks a few positions of each layer, and returns how many.
pub fn sampled(view: &View, seed: u64, progress: &dyn Progress) -> Result<u64> {
    let (values, total) = (view.expect_values()?, AtomicU64::new(0));
    let per_layer = (2 * SAMPLED_MOVES / u64::from(values.layers + 1).pow(2)).clamp(1, 200);
    each_layer(values, progress, |layer| {
        let (mut random, extents) =
            (fastrand::Rng::with_seed(seed ^ u64::from(layer) << 32), values.method.extents(layer));
        for _ in 0..per_layer {
            let mut index = random.u64(..extents.iter().map(|extent| extent.size).sum::<u64>());
            let extent =
                extents.iter().find(|extent| index.checked_sub(extent.size).map(|later| index = later).is_none());
            check(
                view,
                *extent.expect("the index is in the layer"),
                [index].into_iter(),
                &|slot| values.values_at(slot),
                Mend::RebuildFrom(1),
            )?;
            total.fetch_add(1, Relaxed);
        }
        check_zeros(view, values, layer)
    })?;
    Ok(total.into_inner())
}
