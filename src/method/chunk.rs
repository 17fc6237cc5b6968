//! Codes a chunk, the sorted offsets of its losing positions, by Elias and Fano's method.
//!
//! ```text
//! count (3 bytes)  low width (1 byte)  each offset's low bits  a 1 for each offset, at its high bits + its number
//! ```
//!
//! That is about two bits an entry above the low bits, and a probe can skip to its place by counting zeros.

use crate::kernel::{Kernel, vectorised};

/// The bytes are not a chunk.
#[derive(Debug, PartialEq, Eq)]
pub struct Malformed;

const HEAD: usize = 4;
const MAX_LOW_WIDTH: usize = 24;

/// Appends the chunk that has these items, whose offsets rise, and of which there are fewer than 2^24.
#[inline(always)]
pub fn encode<T>(items: &[T], offset_of: impl Fn(&T) -> u64, out: &mut Vec<u8>) {
    let count = items.len();
    let last = items.last().map_or(0, &offset_of) as usize;
    let low_width = (last / count.max(1)).checked_ilog2().unwrap_or(0) as usize;
    out.extend_from_slice(&(count as u32 | (low_width as u32) << 24).to_le_bytes());
    let low_bytes = (count * low_width).div_ceil(8);
    let high_bytes = ((last >> low_width) + count).div_ceil(8);
    // Both parts are written eight bytes at a time, so each has that much to spare until the end.
    let start = out.len();
    out.resize(start + low_bytes + high_bytes + 16, 0);
    let (lows, highs) = out[start..].split_at_mut(low_bytes + 8);
    let highs = highs.as_chunks_mut::<8>().0;
    // The words being filled stay in registers: reading them back from memory would wait on the last store.
    let mut pending = 0_u64;
    let mut low_bits = 0;
    let mut word = 0_u64;
    let mut at = 0;
    for (number, item) in items.iter().enumerate() {
        let offset = offset_of(item);
        pending |= (offset & ((1 << low_width) - 1)) << (low_bits % 8);
        lows[low_bits / 8..][..8].copy_from_slice(&pending.to_le_bytes());
        pending >>= (low_bits % 8 + low_width) & !7;
        low_bits += low_width;
        let place = (offset >> low_width) as usize + number;
        word = word & u64::from(place / 64 == at).wrapping_neg() | 1 << (place % 64);
        at = place / 64;
        highs[at] = word.to_le_bytes();
    }
    out.copy_within(start + low_bytes + 8.., start + low_bytes);
    out.truncate(start + low_bytes + high_bytes);
}

/// A coded chunk, read in place.
pub struct Chunk<'a> {
    count: usize,
    low_width: usize,
    /// The low bits, and all that follows them.
    lows: &'a [u8],
    highs: &'a [u8],
}

/// Eight bytes from `at`, with zeros past the end.
#[inline]
pub fn word_at(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    match rest.first_chunk() {
        Some(&eight) => u64::from_le_bytes(eight),
        None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

impl<'a> Chunk<'a> {
    /// Checks only the head. Damage further on is found by whatever reads that far.
    pub fn new(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let (&head, lows) = bytes.split_first_chunk::<HEAD>().ok_or(Malformed)?;
        let count = u32::from_le_bytes(head) as usize & 0xff_ffff;
        let low_width = usize::from(head[3]);
        let highs = lows.get((count * low_width).div_ceil(8)..).ok_or(Malformed)?;
        let plausible = low_width <= MAX_LOW_WIDTH && count <= highs.len() * 8 && highs.last() != Some(&0);
        if plausible { Ok(Self { count, low_width, lows, highs }) } else { Err(Malformed) }
    }

    #[inline]
    fn low(&self, number: usize) -> u64 {
        let bit = number * self.low_width;
        word_at(self.lows, bit / 8) >> (bit % 8) & ((1 << self.low_width) - 1)
    }

    /// Whether the position at this offset loses.
    pub fn contains(&self, offset: u32) -> Result<bool, Malformed> {
        let high = offset as usize >> self.low_width;
        let low = u64::from(offset) & ((1 << self.low_width) - 1);
        let mut place = 0;
        let mut zeros_left = high;
        while zeros_left > 0 {
            if place >= self.highs.len() * 8 {
                return Ok(false);
            }
            let mut zeros = !word_at(self.highs, place / 8);
            if let Some(left @ 1..) = zeros_left.checked_sub(zeros.count_ones() as usize) {
                place += 64;
                zeros_left = left;
            } else {
                (1..zeros_left).for_each(|_| zeros &= zeros - 1);
                place += zeros.trailing_zeros() as usize + 1;
                zeros_left = 0;
            }
        }
        while self.highs.get(place / 8).is_some_and(|byte| byte >> (place % 8) & 1 == 1) {
            if place - high >= self.count {
                return Err(Malformed);
            } else if self.low(place - high) == low {
                return Ok(true);
            }
            place += 1;
        }
        Ok(false)
    }

    /// Appends `base` plus each offset, having checked that they rise and stay below `span`.
    pub fn decode(&self, base: u64, span: u64, out: &mut Vec<u64>) -> Result<(), Malformed> {
        let words = (0..self.highs.len()).step_by(8).map(|at| (at * 8, word_at(self.highs, at)));
        if words.clone().map(|(_, word)| word.count_ones() as usize).sum::<usize>() != self.count {
            return Err(Malformed);
        }
        let start = out.len();
        out.resize(start + self.count, 0);
        let indexes = &mut out[start..];
        let mut number = 0;
        for (first_place, mut word) in words {
            while word != 0 {
                let high = (first_place + word.trailing_zeros() as usize - number) as u64;
                indexes[number] = base + (high << self.low_width | self.low(number));
                word &= word - 1;
                number += 1;
            }
        }
        let sound = indexes.is_sorted_by(|a, b| a < b) && indexes.last().is_none_or(|last| last - base < span);
        if sound { Ok(()) } else { Err(Malformed) }
    }
}

/// Codes a block of `size` bits from its losses, whose indexes rise: every chunk in turn, each after its length.
#[inline(always)]
pub fn encode_block<T>(mut losses: &[T], index_of: impl Fn(&T) -> u64, size: u64, shift: u32) -> Vec<u8> {
    let bits_each = (size / losses.len().max(1) as u64).max(1).ilog2() as usize + 3;
    let mut out = Vec::with_capacity(losses.len() * bits_each / 8 + (size >> shift) as usize * 10 + 32);
    for base in (0..size).step_by(1 << shift) {
        let chunk = losses.split_off(..losses.partition_point(|loss| index_of(loss) < base + (1 << shift)));
        encode_after_length(chunk.unwrap_or_default(), |loss| index_of(loss) - base, &mut out);
    }
    out.shrink_to_fit();
    out
}

#[inline(always)]
fn encode_after_length<T>(items: &[T], offset_of: impl Fn(&T) -> u64, out: &mut Vec<u8>) {
    let start = out.len();
    out.extend_from_slice(&[0; 4]);
    encode(items, offset_of, out);
    let length = (out.len() - start - 4) as u32;
    out[start..start + 4].copy_from_slice(&length.to_le_bytes());
}

/// Gives the bytes of [`encode_block`] for losses that come a few at a time, and holds only one chunk's.
pub struct BlockCoder {
    shift: u32,
    kernel: Kernel,
    /// The first index of the chunk that is being filled.
    chunk_start: u64,
    offsets: Vec<u32>,
    bytes: Vec<u8>,
}

impl BlockCoder {
    pub fn new(shift: u32, kernel: Kernel) -> Self {
        Self { shift, kernel, chunk_start: 0, offsets: Vec::new(), bytes: Vec::new() }
    }

    /// Adds the losses at `base` plus each of `serials`, which are past all earlier ones.
    pub fn extend(&mut self, base: u64, mut serials: &[u32]) {
        loop {
            let room = (self.chunk_start + (1 << self.shift)).saturating_sub(base);
            let (within, later) = serials.split_at(serials.partition_point(|&serial| u64::from(serial) < room));
            let to_offset = base.wrapping_sub(self.chunk_start) as u32;
            self.offsets.extend(within.iter().map(|serial| serial.wrapping_add(to_offset)));
            if later.is_empty() {
                return;
            }
            self.close_chunk();
            serials = later;
        }
    }

    /// The block, which has `size` bits.
    pub fn finish(mut self, size: u64) -> Vec<u8> {
        while self.chunk_start < size {
            self.close_chunk();
        }
        self.bytes.shrink_to_fit();
        self.bytes
    }

    fn close_chunk(&mut self) {
        vectorised!(self.kernel, |_| encode_after_length(&self.offsets, |&offset| offset.into(), &mut self.bytes));
        self.offsets.clear();
        self.chunk_start += 1 << self.shift;
    }
}

/// The chunks of a block from [`encode_block`].
pub fn chunks_of(mut block: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (&length, rest) = block.split_first_chunk()?;
        let (chunk, rest) = rest.split_at_checked(u32::from_le_bytes(length) as usize)?;
        block = rest;
        Some(chunk)
    })
}

/// The losing indexes of a block of `size` bits from [`encode_block`].
pub fn decode_block(block: &[u8], size: u64, shift: u32) -> Result<Vec<u64>, Malformed> {
    let mut chunks = chunks_of(block);
    let mut losing = Vec::new();
    for base in (0..size).step_by(1 << shift) {
        Chunk::new(chunks.next().ok_or(Malformed)?)?.decode(base, (size - base).min(1 << shift), &mut losing)?;
    }
    Ok(losing)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::property_config;
    use proptest::prelude::*;

    #[test]
    fn a_chunk_holds_exactly_its_offsets() {
        let sets = (0..=22_u32, 0..12_u32).prop_flat_map(|(span_bits, count_bits)| {
            (Just(1_u32 << span_bits), prop::collection::vec(0..1_u32 << span_bits, 0..1 << count_bits))
        });
        proptest!(property_config(400), |((span, mut offsets) in sets)| {
                    offsets.sort_unstable();
                    offsets.dedup();
        let mut bytes = vec![7];
        let mut decoded = Vec::new();
                    encode(&offsets, |&offset| offset.into(), &mut bytes);
                    let chunk = Chunk::new(&bytes[1..]).unwrap();
                    chunk.decode(5, span.into(), &mut decoded).unwrap();
                    prop_assert!(decoded.iter().map(|index| (index - 5) as u32).eq(offsets.iter().copied()));
                    for probe in offsets.iter().flat_map(|&at| [at, at + 1, at.saturating_sub(1)]).chain([0, span, 1 << 22]) {
                        prop_assert_eq!(chunk.contains(probe), Ok(offsets.binary_search(&probe).is_ok()));
                    }
                });
    }

    #[test]
    fn a_mangled_chunk_is_refused_or_reads_consistently() {
        let refused = std::cell::Cell::new(0);
        let cases = (prop::collection::vec(0..50_u32, 40), any::<prop::sample::Index>(), any::<Option<u8>>());
        proptest!(property_config(5000), |((steps, place, new_byte) in cases)| {
        let mut bytes = Vec::new();
        let mut decoded = Vec::new();
                    encode(&(0..).zip(steps).map(|(number, step)| number * 50 + step).collect::<Vec<u32>>(), |&offset| offset.into(), &mut bytes);
                    let at = place.index(bytes.len());
                    match new_byte {
                        Some(byte) => bytes[at] = byte,
                        None => bytes.truncate(at),
                    }
                    match Chunk::new(&bytes).and_then(|chunk| chunk.decode(0, 2000, &mut decoded).map(|()| chunk)) {
                        Ok(chunk) => prop_assert!(decoded.iter().all(|&index| chunk.contains(index as u32) == Ok(true))),
                        Err(Malformed) => refused.set(refused.get() + 1),
                    }
                });
        assert!(refused.get() > 2500);
    }

    #[test]
    fn a_block_keeps_its_empty_chunks() {
        let block = encode_block(&[3, 40], |&index| index, 70, 4);
        let counts: Vec<usize> = chunks_of(&block).map(|bytes| Chunk::new(bytes).unwrap().count).collect();
        assert_eq!(counts, [1, 0, 1, 0, 0]);
    }
}
