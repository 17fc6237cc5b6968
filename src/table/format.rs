//! Keys and metadata records. `docs/format.md` describes the same bytes.

use crate::coding::{decode, encode};
use crate::game::{Bound, LossSummary};
use crate::method::stages::Address;
use crate::method::{BlockName, Layout, Method};

/// The format that is written. All earlier ones are read.
pub const VERSION: u32 = 3;

/// Sorts as its fields do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// 0 for headers, whose `stage` is their revision.
    pub edition: u32,
    pub stage: u32,
    pub block: u64,
    pub chunk: u32,
}

impl Key {
    pub fn first(edition: u32, stage: u32) -> Self {
        Self { edition, stage, block: 0, chunk: 0 }
    }

    pub fn last(edition: u32, stage: u32) -> Self {
        Self { edition, stage, block: u64::MAX, chunk: u32::MAX }
    }

    pub fn chunk(edition: u32, method: &dyn Method, block: BlockName, chunk: u64) -> Self {
        let Address { stage, number } = method.address(block);
        Self { edition, stage, block: number, chunk: chunk as u32 }
    }

    /// A layer's record follows the chunks of the stage that makes the layer whole.
    pub fn record(edition: u32, method: &dyn Method, layer: u32) -> Self {
        let last = Self::last(edition, method.closing_stage(layer));
        if method.profile().cuts_across_layers { Self { chunk: layer, ..last } } else { last }
    }

    pub fn to_bytes(self) -> [u8; 20] {
        let mut bytes = [0; 20];
        bytes[..4].copy_from_slice(&self.edition.to_be_bytes());
        bytes[4..8].copy_from_slice(&self.stage.to_be_bytes());
        bytes[8..16].copy_from_slice(&self.block.to_be_bytes());
        bytes[16..].copy_from_slice(&self.chunk.to_be_bytes());
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (&edition, rest) = bytes.split_first_chunk()?;
        let (&stage, rest) = rest.split_first_chunk()?;
        let (&block, chunk) = rest.split_first_chunk()?;
        Some(Self {
            edition: u32::from_be_bytes(edition),
            stage: u32::from_be_bytes(stage),
            block: u64::from_be_bytes(block),
            chunk: u32::from_be_bytes(chunk.try_into().ok()?),
        })
    }
}

/// One numbering of one bound, and the prefix of its keys.
#[derive(Clone, Debug, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub struct Edition {
    pub number: u32,
    pub bound: Bound,
    pub layout: Layout,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// What readers use.
    pub current: Edition,
    /// A larger box in the making, which replaces `current` once it is whole.
    pub next: Option<Edition>,
    /// Grundy values and distances, for a bound that `current` covers.
    pub values: Option<Edition>,
}

impl Header {
    pub fn editions(&self) -> impl Iterator<Item = &Edition> {
        [&self.current].into_iter().chain(&self.next).chain(&self.values)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let values = self.values.as_ref().map(encode).unwrap_or_default();
        [&VERSION.to_be_bytes()[..], &encode((&self.current, &self.next)), &values].concat()
    }

    /// From the bytes after the version.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let without_values = decode(bytes).map(|(current, next)| Self { current, next, values: None });
        without_values
            .or_else(|| decode(bytes).map(|(current, next, values)| Self { current, next, values: Some(values) }))
    }

    pub fn of(current: Edition) -> Self {
        Self { current, next: None, values: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub struct LayerRecord {
    pub positions: u64,
    pub summary: LossSummary,
}
