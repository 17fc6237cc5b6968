//! The two things that a table can hold, and how each is read from its chunks. All else about storing them is shared.

use super::chunk::{self, Chunk, Malformed};
use super::packed::{self, Packed, Pair};
use super::size::Size;
use crate::game::Values;

/// What an edition of a table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Who wins, read by [`Bits`].
    Bits,
    /// Grundy values and distances, read by [`Pairs`].
    Values,
}

impl Content {
    /// The memory for all blocks, decoded.
    pub fn decoded_bytes(self, size: Size) -> f64 {
        match self {
            Self::Bits => size.losing * size_of::<u64>() as f64,
            Self::Values => size.bits * size_of::<Pair>() as f64,
        }
    }
}

/// One of many look-ups.
#[derive(Clone, Copy)]
pub struct Probe {
    /// In its block.
    pub chunk: u32,
    /// In that.
    pub offset: u32,
    /// In the batch. A position's own probe comes first, and those of its moves follow.
    pub number: u32,
}

pub trait Encoding {
    /// What it holds for one position.
    type Item;
    type Block;

    /// From a block's chunks, each after its length.
    fn block(bytes: &[u8], size: u64, chunk_shift: u32) -> Result<Self::Block, Malformed>;

    fn item(chunk: &[u8], offset: u32) -> Result<Self::Item, Malformed>;

    /// Visits the item for each of many probes. `clear_bits` is room to work in, and is left clear.
    fn items(
        chunk: &[u8],
        chunk_shift: u32,
        probes: &[Probe],
        clear_bits: &mut Vec<u64>,
        visit: impl FnMut(Probe, Self::Item),
    ) -> Result<(), Malformed>;
}

pub struct Bits;

impl Encoding for Bits {
    /// Whether it loses.
    type Item = bool;
    /// The losing indexes, in order.
    type Block = Vec<u64>;

    fn block(bytes: &[u8], size: u64, chunk_shift: u32) -> Result<Vec<u64>, Malformed> {
        chunk::decode_block(bytes, size, chunk_shift)
    }

    fn item(chunk: &[u8], offset: u32) -> Result<bool, Malformed> {
        Chunk::new(chunk)?.contains(offset)
    }

    fn items(
        chunk: &[u8],
        chunk_shift: u32,
        probes: &[Probe],
        bits: &mut Vec<u64>,
        mut visit: impl FnMut(Probe, bool),
    ) -> Result<(), Malformed> {
        /// From this many probes on, decoding a chunk is quicker than searching it for each.
        const PROBES_TO_DECODE: usize = 24;
        let chunk = Chunk::new(chunk)?;
        if probes.len() < PROBES_TO_DECODE {
            return probes.iter().try_for_each(|&probe| chunk.contains(probe.offset).map(|loses| visit(probe, loses)));
        }
        let mut offsets = Vec::new();
        chunk.decode(0, 1 << chunk_shift, &mut offsets)?;
        bits.resize(1 << (chunk_shift - 6), 0);
        offsets.iter().for_each(|&offset| bits[offset as usize / 64] |= 1 << (offset % 64));
        probes.iter().for_each(|&probe| visit(probe, bits[probe.offset as usize / 64] >> (probe.offset % 64) & 1 == 1));
        offsets.iter().for_each(|&offset| bits[offset as usize / 64] = 0);
        Ok(())
    }
}

pub struct Pairs;

impl Encoding for Pairs {
    type Item = Values;
    type Block = Vec<Pair>;

    fn block(bytes: &[u8], size: u64, chunk_shift: u32) -> Result<Vec<Pair>, Malformed> {
        packed::decode_block(bytes, size, chunk_shift)
    }

    fn item(chunk: &[u8], offset: u32) -> Result<Values, Malformed> {
        let offset = offset as usize;
        Ok(packed::values(Packed::new(chunk, offset + 1)?.get(offset)))
    }

    fn items(
        chunk: &[u8],
        _: u32,
        probes: &[Probe],
        _: &mut Vec<u64>,
        mut visit: impl FnMut(Probe, Values),
    ) -> Result<(), Malformed> {
        probes.iter().try_for_each(|&probe| Self::item(chunk, probe.offset).map(|values| visit(probe, values)))
    }
}
