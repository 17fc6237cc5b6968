//! Checks bits against the game: no move from a loss reaches a loss, and every win has a move that does.

use super::bitmap::{Bitmap, runs};
use super::rules::{Move, Rules};
use crate::error::{Mend, Result};
use crate::method::{Extent, Slot};
use crate::progress::{Progress, check_cancelled};
use crate::table::check::each_layer;
use crate::table::view::View;
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The most moves in a table that is checked in full unless more is asked for. 14x14 has 4 billion.
const EXHAUSTIVE_MOVES: u64 = 5_000_000_000;
/// A lookup in three or more dimensions takes about this many times as long.
const SOLID_COST: u64 = 20;

pub fn is_small(view: &View) -> bool {
    let positions: u64 = view.stored_layers().map(|layer| view.method.positions(layer)).sum();
    let cost = if view.bound().dimensions() > 2 { SOLID_COST } else { 1 };
    positions.saturating_mul(view.mean_moves() * cost) <= EXHAUSTIVE_MOVES
}

struct Checker<'a, F> {
    view: &'a View,
    rules: &'a Rules,
    is_losing: F,
    mend: Mend,
    /// Neighbours often win by the same move, so the latest winners are tried first.
    recent: Vec<Move>,
    child: Vec<u32>,
    checked: u64,
}

impl<'a, F: Fn(Slot) -> Result<bool>> Checker<'a, F> {
    fn new(view: &'a View, rules: &'a Rules, is_losing: F, rebuild_from: u32) -> Self {
        Self {
            view,
            rules,
            is_losing,
            mend: Mend::RebuildFrom(rebuild_from),
            recent: Vec::new(),
            child: Vec::new(),
            checked: 0,
        }
    }

    fn check_all(&mut self, extent: Extent, mut indexes: impl Iterator<Item = u64>) -> Result<()> {
        let mut verdict = Ok(());
        self.view.method.each_shape(extent, &mut indexes, &mut |index, shape| {
            if verdict.is_ok() {
                verdict = self.check(Slot { layer: extent.layer, block: extent.block, index }, shape);
                self.checked += 1 << u32::from(extent.mirrored);
            }
        });
        verdict
    }

    fn check(&mut self, slot: Slot, shape: &[u32]) -> Result<()> {
        let cause = match ((self.is_losing)(slot)?, self.find_winner(shape)?) {
            _ if self.view.method.locate(shape) != Some(slot) => "is not found where it is stored".to_string(),
            (true, true) => {
                format!("is stored as a loss, but can move to {}, also a loss", self.rules.label(&self.child))
            }
            (false, false) => "is stored as a win, but has no move to a loss".to_string(),
            _ => return Ok(()),
        };
        Err(self.view.damage(slot.layer, format!("position {} {cause}", self.rules.label(shape)), self.mend))
    }

    /// Whether some move reaches a loss. If so, `child` is that loss.
    fn find_winner(&mut self, shape: &[u32]) -> Result<bool> {
        const REMEMBERED: usize = 24;
        let likely = self.recent.iter().copied().filter(|&play| self.rules.allows(shape, play));
        let mut winner = None;
        for play in likely.chain(self.rules.moves(shape)) {
            self.rules.play(shape, play, &mut self.child);
            let slot = self.view.method.locate(&self.child).expect("a move stays within the bound");
            if (self.is_losing)(slot)? {
                winner = Some(play);
                break;
            }
        }
        if let Some(play) = winner {
            self.recent.retain(|&other| other != play);
            self.recent.insert(0, play);
            self.recent.truncate(REMEMBERED);
        }
        Ok(winner.is_some())
    }
}

/// Checks every position, lowest layer first, so the first that fails is itself wrong. Returns how many there were.
pub fn exhaustive(view: &View, progress: &dyn Progress) -> Result<u64> {
    let (bitmap, rules) = (Bitmap::load(view)?, Rules::of(view.bound()));
    let total = AtomicU64::new(0);
    let check_layer = |layer| {
        let check_run = |(extent, indexes)| {
            check_cancelled(progress)?;
            let mut checker = Checker::new(view, &rules, |slot| Ok(bitmap.is_losing(slot)), layer);
            checker.check_all(extent, indexes).map(|()| checker.checked)
        };
        let checked = runs(view, layer).map(check_run).collect::<Vec<_>>().into_iter().sum::<Result<u64>>()?;
        if checked != view.method.positions(layer) {
            return Err(view.damage(
                layer,
                format!("its blocks hold {checked} positions, not all of them"),
                Mend::RebuildFrom(1),
            ));
        }
        total.fetch_add(checked, Relaxed);
        Ok(())
    };
    each_layer(view, progress, check_layer)?;
    Ok(total.into_inner())
}

#[derive(Clone, Copy)]
pub struct Sample {
    /// This many losses in a layer, and as many positions of any kind.
    pub per_layer: usize,
    /// One layer in this many is sampled.
    pub layer_step: u64,
    pub seed: u64,
}

impl Sample {
    /// A sample that takes minutes at most. Only rows of thousands of squares make it leave out layers.
    pub fn affordable(view: &View, seed: u64) -> Self {
        const LOOKUPS: u64 = 25_000_000;
        let for_one_each = (view.stored_layers().count() as u64 * view.mean_moves()).max(1);
        Self {
            per_layer: (LOOKUPS / for_one_each).clamp(1, 200) as usize,
            layer_step: for_one_each.div_ceil(4 * LOOKUPS),
            seed,
        }
    }
}

/// Returns how many positions were checked.
pub fn sampled(view: &View, sample: Sample, progress: &dyn Progress) -> Result<u64> {
    let Sample { per_layer: samples, layer_step, seed } = sample;
    let rules = Rules::of(view.bound());
    let total = AtomicU64::new(0);
    let check_layer = |layer: u32| {
        let mut random = fastrand::Rng::with_seed(seed ^ u64::from(layer) << 32);
        if random.u64(..layer_step) > 0 {
            return Ok(());
        }
        // The wrong bit may be a child's, in any earlier layer.
        let mut checker = Checker::new(view, &rules, |slot| view.is_losing(slot), 1);
        let mut losses = draw(&mut random, samples, view.record(layer)?.tally.losing);
        let mut others = draw(&mut random, samples, view.method.positions(layer));
        view.read_layer(layer, |extent, losing| {
            let weight = 1 << u32::from(extent.mirrored);
            let mut picks: Vec<u64> =
                losses(losing.len() as u64 * weight).map(|pick| losing[(pick / weight) as usize]).collect();
            picks.extend(others(view.method.count(extent) * weight).map(|pick| view.method.nth(extent, pick / weight)));
            total.fetch_add(picks.len() as u64, Relaxed);
            if picks.is_empty() { Ok(()) } else { checker.check_all(extent, picks.into_iter()) }
        })
        .map(drop)
    };
    each_layer(view, progress, check_layer)?;
    Ok(total.into_inner())
}

/// Picks up to `samples` of `total` items. Each call takes the next `count` items, and gives the picks among them.
fn draw(random: &mut fastrand::Rng, samples: usize, total: u64) -> impl FnMut(u64) -> std::vec::IntoIter<u64> + use<> {
    let mut picks: Vec<u64> = if total <= samples as u64 {
        (0..total).collect()
    } else {
        (0..samples).map(|_| random.u64(..total)).collect()
    };
    picks.sort_unstable();
    picks.dedup();
    let mut start = 0;
    move |count| {
        let taken = picks.partition_point(|&pick| pick < start + count);
        let within: Vec<u64> = picks.drain(..taken).map(|pick| pick - start).collect();
        start += count;
        within.into_iter()
    }
}
