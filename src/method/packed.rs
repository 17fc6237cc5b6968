//! Codes a chunk of values. Each is stored as its excess over the chunk's least, in as few bits as the greatest needs.
//!
//! ```text
//! least Grundy value (2 bytes)  least half distance (2)  the width of each (1, 1)  each position's two excesses
//! ```
//!
//! A distance's last bit is left out: it is 1 exactly if the Grundy value is not 0.

use crate::game::Values;
use crate::method::chunk::{Malformed, word_at};

const HEAD: usize = 6;

pub use crate::kernel::reach::Pair;

pub fn values([grundy, half]: Pair) -> Values {
    Values { grundy: grundy.into(), distance: u32::from(half) * 2 + u32::from(grundy > 0) }
}

/// Appends the chunk after its length.
pub fn encode(pairs: &[Pair], out: &mut Vec<u8>) {
    let least = [0, 1].map(|part| pairs.iter().map(|pair| pair[part]).min().unwrap_or(0));
    let widths = [0, 1]
        .map(|part| u16::BITS - (pairs.iter().map(|pair| pair[part]).max().unwrap_or(0) - least[part]).leading_zeros());
    let width = (widths[0] + widths[1]) as usize;
    let length = (pairs.len() * width).div_ceil(8);
    out.extend(((HEAD + length) as u32).to_le_bytes());
    out.extend(least.into_iter().flat_map(u16::to_le_bytes).chain(widths.map(|width| width as u8)));
    let start = out.len();
    out.resize(start + length + 8, 0);
    let body = &mut out[start..];
    let mut pending = 0;
    let mut bits = 0;
    for pair in pairs {
        pending |= (u64::from(pair[0] - least[0]) | u64::from(pair[1] - least[1]) << widths[0]) << (bits % 8);
        body[bits / 8..][..8].copy_from_slice(&pending.to_le_bytes());
        pending >>= (bits % 8 + width) & !7;
        bits += width;
    }
    out.truncate(start + length);
}

pub struct Packed<'a> {
    least: Pair,
    widths: [usize; 2],
    body: &'a [u8],
}

impl<'a> Packed<'a> {
    /// A chunk that holds at least `count` positions.
    pub fn new(bytes: &'a [u8], count: usize) -> Result<Self, Malformed> {
        let (head, body) = bytes.split_first_chunk::<HEAD>().ok_or(Malformed)?;
        let least = [0, 2].map(|at| u16::from_le_bytes([head[at], head[at + 1]]));
        let widths = [head[4], head[5]].map(usize::from);
        let is_sound = widths.iter().all(|&width| width <= 16) && count * (widths[0] + widths[1]) <= body.len() * 8;
        if is_sound { Ok(Self { least, widths, body }) } else { Err(Malformed) }
    }

    #[inline]
    pub fn get(&self, offset: usize) -> Pair {
        let bit = offset * (self.widths[0] + self.widths[1]);
        let word = word_at(self.body, bit / 8) >> (bit % 8);
        let excess =
            |word: u64, part: usize| self.least[part].wrapping_add((word & ((1 << self.widths[part]) - 1)) as u16);
        [excess(word, 0), excess(word >> self.widths[0], 1)]
    }
}

/// All of a block of `size` positions, from its chunks, each after its length.
pub fn decode_block(block: &[u8], size: u64, shift: u32) -> Result<Vec<Pair>, Malformed> {
    let mut chunks = crate::method::chunk::chunks_of(block);
    let mut pairs = Vec::with_capacity(size as usize);
    for base in (0..size).step_by(1 << shift) {
        let count = (size - base).min(1 << shift) as usize;
        let packed = Packed::new(chunks.next().ok_or(Malformed)?, count)?;
        pairs.extend((0..count).map(|offset| packed.get(offset)));
    }
    Ok(pairs)
}

#[test]
fn no_value_is_cut() {
    use proptest::prelude::*;
    let pairs = (any::<Pair>(), 0..=16_u32, 0..=16_u32).prop_flat_map(|(least, a, b)| {
        let part = |least: u16, bits: u32| least..=least.saturating_add(((1_u32 << bits) - 1) as u16);
        prop::collection::vec([part(least[0], a), part(least[1], b)], 1..100)
    });
    proptest!(crate::property_config(300), |(pairs in pairs)| {
        let mut bytes = Vec::new();
        pairs.chunks(16).for_each(|chunk| encode(chunk, &mut bytes));
        prop_assert_eq!(decode_block(&bytes, pairs.len() as u64, 4), Ok(pairs));
    });
}
