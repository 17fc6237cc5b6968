//! Divides a layer's blocks among a cluster's ranks.

use super::arm_state::ArmKey;
use super::index::{Block, Blocks, RIGHT, TOP};

/// Work counts this many times as much as history. By work alone, the small cores of a late layer, which have long
/// histories and few positions, would all fall to rank 0. It also commits, so it can do with less work.
const WORK_WEIGHT: u128 = 3;

/// Cuts `layer`, in order, into runs of equal weight, and gives each block with its rank.
pub fn share_out(blocks: &Blocks, layer: impl Iterator<Item = Block>, ranks: usize) -> Vec<(Block, usize)> {
    if ranks == 1 {
        return layer.map(|block| (block, 0)).collect();
    }
    let layer: Vec<Block> = layer.collect();
    let work = parts(&layer, |block| blocks.cost(block) as u128);
    let history = parts(&layer, |block| {
        let keys = ArmKey::both(blocks, block);
        [RIGHT, TOP].map(|side| keys[side].history(blocks, block.areas[1 - side]) as u128).iter().sum()
    });
    let weights: Vec<u128> = work.zip(history).map(|(work, history)| work * WORK_WEIGHT + history + 1).collect();
    let total = weights.iter().sum::<u128>();
    let mut before = 0;
    let assign = |(&block, weight): (&Block, u128)| {
        let middle = before + weight / 2;
        before += weight;
        (block, (middle * ranks as u128 / total) as usize)
    };
    layer.iter().zip(weights).map(assign).collect()
}

/// Each block's part of the layer's total, in whole numbers, so that every machine finds the same cuts.
fn parts(layer: &[Block], measure: impl Fn(Block) -> u128) -> impl Iterator<Item = u128> {
    let amounts: Vec<u128> = layer.iter().copied().map(measure).collect();
    let total = amounts.iter().sum::<u128>().max(1);
    amounts.into_iter().map(move |amount| (amount << 32) / total)
}
