//! Keys and metadata records. `docs/format.md` describes the same bytes.

use crate::index::Layout;
use crate::index::bound::Bound;
use crate::index::digest::Tally;

pub const VERSION: u32 = 1;

/// A file with this name marks a directory as a table, even one whose database no longer opens.
pub const MARKER: &str = "CHOMP";
/// The directory for a generator's unfinished files.
pub const STAGING: &str = "staging";

/// Sorts as its fields do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// 0 for headers, whose `layer` is their revision.
    pub edition: u32,
    pub layer: u32,
    pub block: u64,
    pub chunk: u32,
}

impl Key {
    pub fn first(edition: u32, layer: u32) -> Self {
        Self { edition, layer, block: 0, chunk: 0 }
    }

    /// The key of a layer's record, which follows its chunks.
    pub fn record(edition: u32, layer: u32) -> Self {
        Self { edition, layer, block: u64::MAX, chunk: u32::MAX }
    }

    pub fn to_bytes(self) -> [u8; 20] {
        let mut bytes = [0; 20];
        bytes[..4].copy_from_slice(&self.edition.to_be_bytes());
        bytes[4..8].copy_from_slice(&self.layer.to_be_bytes());
        bytes[8..16].copy_from_slice(&self.block.to_be_bytes());
        bytes[16..].copy_from_slice(&self.chunk.to_be_bytes());
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (&edition, rest) = bytes.split_first_chunk()?;
        let (&layer, rest) = rest.split_first_chunk()?;
        let (&block, chunk) = rest.split_first_chunk()?;
        Some(Self {
            edition: u32::from_be_bytes(edition),
            layer: u32::from_be_bytes(layer),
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

#[derive(Clone, Debug, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub struct Header {
    /// What readers use.
    pub current: Edition,
    /// A larger box in the making, which replaces `current` once it is whole.
    pub next: Option<Edition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub struct LayerRecord {
    pub positions: u64,
    pub tally: Tally,
}

pub fn encode(value: impl bincode::Encode) -> Vec<u8> {
    bincode::encode_to_vec(value, bincode::config::standard()).expect("writing to memory cannot fail")
}

/// `None` unless the bytes are exactly one value. The limit stops a bad length from claiming much memory.
pub fn decode<T: bincode::Decode<()>>(bytes: &[u8]) -> Option<T> {
    let (value, used) = bincode::decode_from_slice(bytes, bincode::config::standard().with_limit::<65_536>()).ok()?;
    (used == bytes.len()).then_some(value)
}
