//! What the rules demand of values: that each follows from those of its moves, and that the zeros are the losses.

use super::costs;
use super::deep::{self, Audit, Definition, Examined, Pick, Sample};
use crate::error::Result;
use crate::game::Values;
use crate::method::{BlockName, Location, Pair, Pairs, packed};
use crate::table::{Repair, View};
use rustc_hash::FxHashMap;

pub const AUDIT: Audit = Audit {
    is_small,
    sample,
    unpacked_bytes,
    seconds_per_move: costs::PER_CHECKED_VALUE,
    exhaustive: deep::exhaustive::<Pairs>,
    sampled: deep::sampled::<Pairs>,
};

fn is_small(values: &View) -> bool {
    const MOST_MOVES: u64 = 300_000_000;
    let moves: u64 = values.stored_layers().map(|layer| values.method.positions(layer) * u64::from(layer)).sum();
    moves <= MOST_MOVES
}

/// Every move of a position is looked up, so the size is always what can be afforded.
fn sample(values: &View, _asked: Option<usize>, seed: u64) -> Sample {
    const MOVES: u64 = 5_000_000;
    let per_layer = (2 * MOVES / u64::from(values.layers + 1).pow(2)).clamp(1, 200) as usize;
    Sample { per_layer, layer_step: 1, seed }
}

fn unpacked_bytes(values: &View) -> u64 {
    /// Its entry in a hash map, at the moment when that doubles.
    const BYTES_PER_BLOCK: u64 = 160;
    let block_ranges = values.stored_layers().flat_map(|layer| values.method.block_ranges(layer));
    block_ranges.map(|range| range.size * size_of::<Pair>() as u64 + BYTES_PER_BLOCK).sum()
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

impl Definition for Pairs {
    type Unpacked = FxHashMap<BlockName, Vec<Pair>>;
    /// Room for what a move leaves.
    type Notes = Vec<u32>;

    fn unpack(values: &View) -> Result<Self::Unpacked> {
        let block_ranges = values.stored_layers().flat_map(|layer| values.method.block_ranges(layer));
        block_ranges.map(|range| Ok((range.name(), values.block::<Self>(range)?))).collect()
    }

    fn unpacked(blocks: &Self::Unpacked, location: Location) -> Values {
        packed::values(blocks[&location.name()][location.index as usize])
    }

    fn fault(
        child: &mut Vec<u32>,
        position: Examined<'_, Values>,
        after: impl Fn(&[u32]) -> Result<Values>,
    ) -> Result<Option<String>> {
        let Examined { shape, stored, rules, .. } = position;
        let result = |play| {
            rules.play(shape, play, child);
            after(child)
        };
        let expected = by_definition(&rules.moves(shape).map(result).collect::<Result<Vec<_>>>()?);
        let text = |values: Values| format!("value {} and distance {}", values.grundy, values.distance);
        Ok((stored != expected)
            .then(|| format!("is stored with {}, but its moves give {}", text(stored), text(expected))))
    }

    fn sample(values: &View, layer: u32, sample: Sample, random: &mut fastrand::Rng, pick: Pick<'_>) -> Result<()> {
        let block_ranges = values.method.block_ranges(layer);
        let bits: u64 = block_ranges.iter().map(|range| range.size).sum();
        for _ in 0..sample.per_layer {
            let mut index = random.u64(..bits);
            for &range in &block_ranges {
                if index < range.size {
                    pick(range, vec![index])?;
                    break;
                }
                index -= range.size;
            }
        }
        Ok(())
    }

    /// Where the bits and the values cover a layer alike, as many positions must lose as have the value 0.
    fn cross_check(bits: &View, values: &View, layer: u32) -> Result<()> {
        let is_alike = layer <= bits.layers && bits.method.positions(layer) == values.method.positions(layer);
        if is_alike && bits.record(layer)?.summary.losing != values.record(layer)?.summary.losing {
            let finding = "its positions of value 0 are not its losses";
            return Err(values.damage(layer, finding, Repair::RebuildFrom(layer)));
        }
        Ok(())
    }
}
