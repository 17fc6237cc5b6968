//! Checks what is stored against the rules of the game: every position, or a sample. It serves bits and values alike.

use super::bitmap::runs;
use crate::error::Result;
use crate::game::Rules;
use crate::method::{BlockRange, Encoding, Location};
use crate::progress::{Progress, check_cancelled};
use crate::table::{Repair, View, each_layer};
use rayon::prelude::*;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Takes a block, and some of its indexes to check.
pub type Pick<'a> = &'a mut dyn FnMut(BlockRange, Vec<u64>) -> Result<()>;

/// What the rules of a game demand of one encoding.
pub trait Definition: Encoding {
    /// A whole edition in memory.
    type Unpacked: Sync;
    /// What a thread remembers from one position to the next.
    type Notes: Default;

    fn unpack(part: &View) -> Result<Self::Unpacked>;

    fn unpacked(all: &Self::Unpacked, location: Location) -> Self::Item;

    /// What is wrong with a position, to follow its name. `after` looks up what a move leaves.
    fn fault(
        notes: &mut Self::Notes,
        position: Examined<'_, Self::Item>,
        after: impl Fn(&[u32]) -> Result<Self::Item>,
    ) -> Result<Option<String>>;

    /// Picks a sample of a layer.
    fn sample(part: &View, layer: u32, sample: Sample, random: &mut fastrand::Rng, pick: Pick<'_>) -> Result<()>;

    /// Compares a layer with the table's other content.
    fn cross_check(_table: &View, _part: &View, _layer: u32) -> Result<()> {
        Ok(())
    }
}

pub struct Examined<'a, T> {
    pub shape: &'a [u32],
    pub stored: T,
    pub rules: &'a dyn Rules,
    pub part: &'a View,
}

/// In the notation that `query` reads.
pub fn label(part: &View, shape: &[u32]) -> String {
    part.bound().board(shape).to_string()
}

struct Checker<'a, D: Definition, F> {
    part: &'a View,
    rules: &'a dyn Rules,
    look_up: F,
    repair: Repair,
    notes: D::Notes,
}

impl<'a, D: Definition, F: Fn(Location) -> Result<D::Item>> Checker<'a, D, F> {
    fn new(part: &'a View, rules: &'a dyn Rules, look_up: F, rebuild_from: u32) -> Self {
        Self { part, rules, look_up, repair: Repair::RebuildFrom(rebuild_from), notes: D::Notes::default() }
    }

    /// Returns how many positions the indexes stand for.
    fn check_all(&mut self, range: BlockRange, mut indexes: impl Iterator<Item = u64>) -> Result<u64> {
        let mut verdict = Ok(());
        let mut checked = 0;
        self.part.method.each_shape(range, &mut indexes, &mut |index, shape| {
            if verdict.is_ok() {
                verdict = self.check(range.location(index), shape);
                checked += self.part.method.weight(range, shape);
            }
        });
        verdict.map(|()| checked)
    }

    fn check(&mut self, location: Location, shape: &[u32]) -> Result<()> {
        let Self { part, rules, ref look_up, .. } = *self;
        let fault = if part.method.locate(shape) == Some(location) {
            let after = |child: &[u32]| look_up(part.method.locate(child).expect("a move stays within the bound"));
            D::fault(&mut self.notes, Examined { shape, stored: look_up(location)?, rules, part }, after)?
        } else {
            Some("is not found where it is stored".into())
        };
        let Some(fault) = fault else { return Ok(()) };
        Err(part.damage(location.layer, format!("position {} {fault}", label(part, shape)), self.repair))
    }
}

/// Checks every position, lowest layer first, so the first that fails is itself wrong. Returns how many there were.
pub fn exhaustive<D: Definition>(table: &View, part: &View, progress: &dyn Progress) -> Result<u64> {
    let all = D::unpack(part)?;
    let rules = &*part.bound().rules();
    // Relaxed: it is read once the threads are joined.
    let total = AtomicU64::new(0);
    each_layer(part, progress, |layer| {
        let check_run = |(range, indexes)| {
            check_cancelled(progress)?;
            Checker::<D, _>::new(part, rules, |location| Ok(D::unpacked(&all, location)), layer)
                .check_all(range, indexes)
        };
        let checked = runs(part, layer).map(check_run).collect::<Vec<_>>().into_iter().sum::<Result<u64>>()?;
        if checked != part.method.positions(layer) {
            let finding = format!("its blocks hold {checked} positions, not all of them");
            return Err(part.damage(layer, finding, Repair::RebuildFrom(1)));
        }
        total.fetch_add(checked, Relaxed);
        D::cross_check(table, part, layer)
    })?;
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

/// Returns how many positions were checked.
pub fn sampled<D: Definition>(table: &View, part: &View, sample: Sample, progress: &dyn Progress) -> Result<u64> {
    let rules = &*part.bound().rules();
    // Relaxed: it is read once the threads are joined.
    let total = AtomicU64::new(0);
    each_layer(part, progress, |layer| {
        let mut random = fastrand::Rng::with_seed(sample.seed ^ u64::from(layer) << 32);
        // What is wrong may be a child's, in any earlier layer.
        let mut checker = Checker::<D, _>::new(part, rules, |location| part.item::<D>(location), 1);
        D::sample(part, layer, sample, &mut random, &mut |range, picks| {
            total.fetch_add(picks.len() as u64, Relaxed);
            checker.check_all(range, picks.into_iter()).map(drop)
        })?;
        D::cross_check(table, part, layer)
    })?;
    Ok(total.into_inner())
}

/// How one content is checked, for a plan that names no encoding.
pub struct Audit {
    /// Whether every position is checked even if that is not asked for.
    pub is_small: fn(&View) -> bool,
    /// A sample that takes minutes at most, or has as many positions a layer as were asked for.
    pub sample: fn(&View, Option<usize>, u64) -> Sample,
    pub unpacked_bytes: fn(&View) -> u64,
    pub seconds_per_move: f64,
    pub exhaustive: fn(&View, &View, &dyn Progress) -> Result<u64>,
    pub sampled: fn(&View, &View, Sample, &dyn Progress) -> Result<u64>,
}
