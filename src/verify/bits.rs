//! What the rules demand of bits: no move from a loss reaches a loss, and every win has a move that does.

use super::bitmap::Bitmap;
use super::costs;
use super::deep::{self, Audit, Definition, Examined, Pick, Sample, label};
use crate::error::Result;
use crate::game::rules::Move;
use crate::method::{Bits, Location, positions_in_layers};
use crate::table::View;

pub const AUDIT: Audit = Audit {
    is_small,
    sample,
    unpacked_bytes: Bitmap::bytes,
    seconds_per_move: costs::PER_CHECKED_MOVE,
    exhaustive: deep::exhaustive::<Bits>,
    sampled: deep::sampled::<Bits>,
};

fn is_small(view: &View) -> bool {
    /// 14x14 has 4 billion.
    const MOST_MOVES: u64 = 5_000_000_000;
    let cost = view.bound().rules().lookup_cost();
    positions_in_layers(&*view.method, 1..=view.layers).saturating_mul(view.mean_moves() * cost) <= MOST_MOVES
}

/// Only rows of thousands of squares make it leave out layers.
fn sample(view: &View, asked: Option<usize>, seed: u64) -> Sample {
    const LOOKUPS: u64 = 25_000_000;
    if let Some(per_layer) = asked {
        return Sample { per_layer, layer_step: 1, seed };
    }
    let for_one_each = (view.stored_layers().count() as u64 * view.mean_moves()).max(1);
    let per_layer = (LOOKUPS / for_one_each).clamp(1, 200) as usize;
    Sample { per_layer, layer_step: for_one_each.div_ceil(4 * LOOKUPS), seed }
}

#[derive(Default)]
pub struct Winners {
    /// Neighbours often win by the same move, so the latest winners are tried first.
    recent: Vec<Move>,
    /// What the last move that was tried leaves.
    child: Vec<u32>,
}

impl Winners {
    /// Whether some move reaches a loss.
    fn find(&mut self, position: &Examined<'_, bool>, loses: impl Fn(&[u32]) -> Result<bool>) -> Result<bool> {
        const REMEMBERED: usize = 24;
        let Examined { shape, rules, .. } = *position;
        let likely = self.recent.iter().copied().filter(|&play| rules.allows(shape, play));
        let mut winner = None;
        for play in likely.chain(rules.moves(shape)) {
            rules.play(shape, play, &mut self.child);
            if loses(&self.child)? {
                winner = Some(play);
                break;
            }
        }
        let Some(winner) = winner else { return Ok(false) };
        self.recent.retain(|&other| other != winner);
        self.recent.insert(0, winner);
        self.recent.truncate(REMEMBERED);
        Ok(true)
    }
}

impl Definition for Bits {
    type Unpacked = Bitmap;
    type Notes = Winners;

    fn unpack(view: &View) -> Result<Bitmap> {
        Bitmap::load(view)
    }

    fn unpacked(bitmap: &Bitmap, location: Location) -> bool {
        bitmap.is_losing(location)
    }

    fn fault(
        winners: &mut Winners,
        position: Examined<'_, bool>,
        after: impl Fn(&[u32]) -> Result<bool>,
    ) -> Result<Option<String>> {
        let is_stored_as_loss = position.stored;
        Ok(match winners.find(&position, after)? {
            true if is_stored_as_loss => {
                let child = label(position.part, &winners.child);
                Some(format!("is stored as a loss, but can move to {child}, also a loss"))
            }
            false if !is_stored_as_loss => Some("is stored as a win, but has no move to a loss".into()),
            _ => None,
        })
    }

    fn sample(view: &View, layer: u32, sample: Sample, random: &mut fastrand::Rng, pick: Pick<'_>) -> Result<()> {
        if random.u64(..sample.layer_step) > 0 {
            return Ok(());
        }
        let mut losses = draw(random, sample.per_layer, view.record(layer)?.summary.losing);
        let mut others = draw(random, sample.per_layer, view.method.positions(layer));
        let read = view.read_layer(layer, |range, losing| {
            let weight = range.weight();
            let losses = losses(losing.len() as u64 * weight).map(|drawn| losing[(drawn / weight) as usize]);
            let others = others(view.method.count(range) * weight).map(|drawn| view.method.nth(range, drawn / weight));
            let picks: Vec<u64> = losses.chain(others).collect();
            if picks.is_empty() { Ok(()) } else { pick(range, picks) }
        });
        read.map(drop)
    }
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
