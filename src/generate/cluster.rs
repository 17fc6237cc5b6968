//! Shares the block method among several processes.
//!
//! Each layer's blocks, in order, are cut into runs of equal weight, one for each rank. A rank holds only the arm states
//! of its own blocks. The cuts move slowly, so few states change hands in a layer. Every rank works out the same cuts,
//! so each knows what to send without being asked, and a layer needs one exchange.

use super::Progress;
use super::drivers::code_losses;
use super::engine::{Engine, Sink};
use super::ledger::{Coded, Ledger};
use super::shares::share_out;
use super::waves::new_positions;
use crate::error::{Error, ErrorKind, Result};
use crate::index::blocks::Block;
use crate::index::digest::Tally;
use crate::index::{Extent, Index};
use crate::solve::arm_state::{ArmKey, ArmState};
use crate::solve::core_bites::{Frame, corner_expiry};
use crate::solve::matrix::Loss;
use crate::solve::strip::Strip;
use crate::system::{self, lock};
use crate::table::view::View;
use crate::text;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Mutex;

pub trait Network {
    fn rank(&self) -> usize;

    fn ranks(&self) -> usize;

    /// Sends a message to each rank, and returns the one from each. Every rank calls it at the same point.
    fn exchange(&self, outgoing: Vec<Vec<u8>>) -> Vec<Vec<u8>>;
}

/// Sends one value to each rank. Also returns the bytes that left this one.
pub fn swap<T: bincode::Encode + bincode::Decode<()>>(
    network: &dyn Network,
    outgoing: Vec<T>,
) -> Result<(Vec<T>, u64)> {
    // Fixed-width numbers make bit matrices quick to copy.
    let config = bincode::config::standard().with_fixed_int_encoding();
    let encode = |value| bincode::encode_to_vec(value, config).expect("writing to memory cannot fail");
    let messages: Vec<Vec<u8>> = outgoing.into_iter().map(encode).collect();
    let sent = messages.iter().map(Vec::len).sum::<usize>() - messages[network.rank()].len();
    let garbled = |_| {
        Error::new(ErrorKind::Io, "a message from another rank is garbled. Run the same build of chomp on every node")
    };
    let decode =
        |message: Vec<u8>| bincode::decode_from_slice(&message, config).map(|(value, _)| value).map_err(garbled);
    Ok((network.exchange(messages).into_iter().map(decode).collect::<Result<_>>()?, sent as u64))
}

#[derive(Default, bincode::Encode, bincode::Decode)]
struct Parcel {
    strips: Vec<(ArmKey, Strip)>,
    /// Words go as bytes, which bincode copies whole.
    corners: Vec<(Block, Frame, Vec<u8>)>,
    /// The previous layer's blocks, for rank 0.
    solved: Vec<Coded>,
}

/// Keeps a layer's results until the next exchange.
struct Outbox<'a> {
    /// Needed only to resume.
    table: Option<&'a View>,
    shift: u32,
    solved: Mutex<Vec<Coded>>,
}

impl Sink for Outbox<'_> {
    fn earlier(&self, extent: Extent) -> Result<Vec<u64>> {
        self.table.expect("a fresh run drops no history").losing(extent)
    }

    fn solved(&self, extent: Extent, cols: u64, losses: &[Loss], tally: Tally) -> Result<()> {
        let coded = code_losses(extent, self.shift, cols, losses, tally);
        lock(&self.solved).push(coded);
        Ok(())
    }

    fn close(&self, _layer: u32) -> Result<()> {
        Ok(())
    }
}

/// Who holds what. Every rank keeps the same copy.
#[derive(Default)]
struct Directory {
    arms: FxHashMap<ArmKey, usize>,
    /// A corner's last layer, and the ranks that have it, its maker first.
    corners: FxHashMap<Block, (u32, Vec<usize>)>,
}

/// Runs this rank's share, up to layer `stop`. Rank 0 has the ledger.
pub fn run(
    engine: &mut Engine<'_>,
    stop: u32,
    network: &dyn Network,
    table: Option<&View>,
    ledger: Option<&Ledger<'_, '_>>,
    progress: &dyn Progress,
) -> Result<()> {
    if engine.budget.is_roomy {
        system::prefer_speed();
    } else {
        system::prefer_thrift();
    }
    let mut outbox = Outbox { table, shift: engine.blocks.chunk_shift(), solved: Mutex::default() };
    let mut directory = Directory::default();
    let (mut sent, mut positions) = (0, 0);
    for layer in engine.first_layer()..=stop + 1 {
        let wanted = engine.blocks.of_layer(layer).filter(|&block| layer <= stop && engine.wants(block));
        let shares = share_out(engine.blocks, wanted, network.ranks());
        let mut parcels = directory.pack(engine, &shares, network)?;
        parcels[0].solved = std::mem::take(outbox.solved.get_mut().expect("no holder panics"));
        let (parcels, bytes) = swap(network, parcels)?;
        sent += bytes;
        for parcel in parcels {
            unpack(engine, parcel, ledger)?;
        }
        if let Some(ledger) = ledger.filter(|_| layer > engine.done + 1) {
            ledger.close(layer - 1)?;
        }
        let own = shares.iter().filter(|&&(_, rank)| rank == network.rank()).map(|&(block, _)| block);
        engine.step(own.collect(), &outbox)?;
        (0..engine.blocks.cores.len()).for_each(|core| engine.retire(core, layer));
        if layer <= engine.done {
            engine.arms.retire(layer);
        }
        directory.arms.retain(|key, _| key.last_layer(engine.blocks) > layer);
        directory.corners.retain(|_, (expiry, _)| *expiry > layer);
        let added = shares.iter().map(|&(block, _)| new_positions(engine, block)).sum();
        progress.advance(added);
        positions += added;
    }
    let sent: u64 = swap(network, vec![sent; network.ranks()])?.0.iter().sum();
    let each = sent as f64 / positions as f64;
    progress.note(&format!("{} ranks sent {}: {each:.4} bytes a position.", network.ranks(), text::bytes(sent)));
    Ok(())
}

impl Directory {
    /// Notes who will hold what for these blocks, and packs what this rank must give up or share.
    fn pack(
        &mut self,
        engine: &mut Engine<'_>,
        shares: &[(Block, usize)],
        network: &dyn Network,
    ) -> Result<Vec<Parcel>> {
        let mut parcels: Vec<Parcel> = (0..network.ranks()).map(|_| Parcel::default()).collect();
        for &(block, rank) in shares {
            for key in ArmKey::distinct(engine.blocks, block) {
                if self.arms.insert(key, rank) == Some(network.rank()) && rank != network.rank() {
                    parcels[rank].strips.extend(engine.arms.take(key).map(|arm| (key, arm.strip)));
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
                    parcels[rank].corners.push((
                        source,
                        kept.frame,
                        bytemuck::cast_slice(&kept.words.read(0)?).to_vec(),
                    ));
                }
            }
            if engine.corner_start(block).is_some() {
                self.corners.insert(block, (corner_expiry(engine.blocks, block), vec![rank]));
            }
        }
        Ok(parcels)
    }
}

fn unpack(engine: &mut Engine<'_>, parcel: Parcel, ledger: Option<&Ledger<'_, '_>>) -> Result<()> {
    let (blocks, tuning) = (engine.blocks, &engine.budget.tuning);
    let arms: Vec<_> =
        parcel.strips.into_par_iter().map(|(key, strip)| ArmState::new(blocks, tuning, key, Some(strip))).collect();
    arms.into_iter().for_each(|arm| engine.arms.put(arm));
    for (block, frame, bytes) in parcel.corners {
        let corner = engine.shelve_corner(block, frame, bytemuck::pod_collect_to_vec(&bytes))?;
        engine.corners[block.core].insert(block, corner);
    }
    ledger.map_or(Ok(()), |ledger| parcel.solved.into_iter().try_for_each(|coded| ledger.add(coded)))
}
