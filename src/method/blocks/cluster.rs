//! Shares the block method among several processes.
//!
//! Each layer's blocks, in order, are cut into runs of equal weight, one for each rank. A rank holds only the arm states
//! of its own blocks. The cuts move slowly, so few states change hands in a layer. Every rank works out the same cuts,
//! so each knows what to send without being asked. Under a limit on squares, two ranks are 50 times as fast as by rows.

use super::arm_state::{ArmKey, ArmState};
use super::core_bites::{Frame, corner_expiry};
use super::engine::Engine;
use super::index::Block;
use super::shares::share_out;
use crate::error::Result;
use crate::kernel::strip::Strip;
use crate::method::network::{garbled, swap};
use crate::method::{Job, Network};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

#[derive(Default, bincode::Encode, bincode::Decode)]
struct Message {
    strips: Vec<(ArmKey, Strip)>,
    /// Words go as bytes, which bincode copies whole.
    corners: Vec<(Block, Frame, Vec<u8>)>,
}

/// Who holds what. Every rank keeps the same copy.
#[derive(Default)]
struct Directory {
    arms: FxHashMap<ArmKey, usize>,
    /// A corner's last layer, and the ranks that have it, its maker first.
    corners: FxHashMap<Block, (u32, Vec<usize>)>,
}

/// Runs this rank's share.
pub fn run(engine: &mut Engine<'_>, network: &dyn Network) -> Result<()> {
    let Job { done, stop, sink, progress, .. } = *engine.job;
    let mut directory = Directory::default();
    for layer in engine.first_layer()..=stop {
        let wanted = engine.blocks.of_layer(layer).filter(|&block| engine.wants(block));
        let shares = share_out(engine.blocks, wanted, network.ranks());
        for message in swap(network, directory.pack(engine, &shares, network)?)? {
            unpack(engine, message)?;
        }
        let own = shares.iter().filter(|&&(_, rank)| rank == network.rank()).map(|&(block, _)| block);
        engine.step(own.collect())?;
        (0..engine.blocks.cores.len()).for_each(|core| engine.retire(core, layer));
        if layer <= done {
            engine.arms.retire(layer);
        } else {
            sink.close(layer)?;
        }
        directory.arms.retain(|key, _| key.last_layer(engine.blocks) > layer);
        directory.corners.retain(|_, (expiry, _)| *expiry > layer);
        progress.advance(shares.iter().map(|&(block, _)| engine.new_positions(block)).sum());
    }
    Ok(())
}

impl Directory {
    /// Notes who will hold what for these blocks, and packs what this rank must give up or share.
    fn pack(
        &mut self,
        engine: &mut Engine<'_>,
        shares: &[(Block, usize)],
        network: &dyn Network,
    ) -> Result<Vec<Message>> {
        let mut messages: Vec<Message> = (0..network.ranks()).map(|_| Message::default()).collect();
        for &(block, rank) in shares {
            for key in ArmKey::distinct(engine.blocks, block) {
                if self.arms.insert(key, rank) == Some(network.rank()) && rank != network.rank() {
                    messages[rank].strips.extend(engine.arms.take(key).map(|arm| (key, arm.strip)));
                }
            }
            for piece in engine.pieces(block) {
                let (source, _) = piece.stored_source(engine.blocks);
                let (_, holders) = self.corners.get_mut(&source).expect("a corner is made before it is read");
                if holders.contains(&rank) {
                    continue;
                }
                holders.push(rank);
                if holders[0] == network.rank() {
                    let kept = &engine.corners[source.core][&source];
                    let bytes = bytemuck::cast_slice(&kept.words.read(0)?).to_vec();
                    messages[rank].corners.push((source, kept.frame, bytes));
                }
            }
            if engine.corner_start(block).is_some() {
                self.corners.insert(block, (corner_expiry(engine.blocks, block), vec![rank]));
            }
        }
        Ok(messages)
    }
}

fn unpack(engine: &mut Engine<'_>, message: Message) -> Result<()> {
    let blocks = engine.blocks;
    let tuning = &engine.budget.tuning;
    if !message.strips.iter().all(|(key, strip)| key.fits(blocks, strip)) {
        return Err(garbled());
    }
    let arms: Vec<_> =
        message.strips.into_par_iter().map(|(key, strip)| ArmState::new(blocks, tuning, key, Some(strip))).collect();
    arms.into_iter().for_each(|arm| engine.arms.put(arm));
    for (block, frame, bytes) in message.corners {
        let corner = engine.keep_corner(block, frame, bytemuck::pod_collect_to_vec(&bytes))?;
        engine.corners[block.core].insert(block, corner);
    }
    Ok(())
}
