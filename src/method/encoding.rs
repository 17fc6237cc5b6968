//! The two things that a table can hold, and how each is read from its chunks. All else about storing them is shared.

use super::chunk::{self, Chunk, Malformed};
use super::cost::Size;
use super::values::packed::{self, Packed, Pair};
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
            Self::Values => size.slots * size_of::<Pair>() as f64,
        }
    }
}

pub trait Encoding {
    /// What it holds for one position.
    type Item;
    type Block;

    /// From a block's chunks, each after its length.
    fn block(bytes: &[u8], size: u64, chunk_shift: u32) -> Result<Self::Block, Malformed>;

    fn item(chunk: &[u8], offset: u32) -> Result<Self::Item, Malformed>;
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
}
