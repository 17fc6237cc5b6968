//! Codes the losses among 65,536 neighbouring positions in about ten bits each, and sets their bits again.
//!
//! ```text
//! count (2 bytes)  length of the last part (2)  each offset's low byte  a 1 for each, at its high byte + its number
//! ```
//!
//! That is Elias and Fano's coding with whole low bytes, so that each byte of the last part decodes as one vector.

pub const PAGE_BITS: usize = 1 << 16;
pub const PAGE_WORDS: usize = PAGE_BITS / 64;
pub const HEADER_BYTES: usize = 4;
/// The decoder reads this far past the end of a page.
pub const SPARE_BYTES: usize = LANES;

const LANES: usize = 8;
/// Offsets are set once this many have gathered, which keeps them in the first cache.
const GATHERED: usize = 1024;

type Lanes = [u16; LANES];

/// What one byte of a page's last part adds to the offsets.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Step {
    /// To each of its own.
    own: Lanes,
    /// To all later ones.
    later: Lanes,
}

static STEPS: [Step; 256] = {
    let mut steps = [Step { own: [0; LANES], later: [0; LANES] }; 256];
    let mut byte = 0;
    while byte < 256 {
        let mut ones = 0;
        let mut bit = 0;
        while bit < 8 {
            if byte >> bit & 1 == 1 {
                steps[byte].own[ones] = ((bit - ones) << 8) as u16;
                ones += 1;
            }
            bit += 1;
        }
        steps[byte].later = [((8 - ones) << 8) as u16; LANES];
        byte += 1;
    }
    steps
};

/// Appends the page of these offsets, which rise. Not every position can lose, so their count fits 16 bits.
#[inline(always)]
pub fn encode(offsets: &[u16], out: &mut Vec<u8>) {
    let high_bytes = offsets.last().map_or(0, |&last| (usize::from(last >> 8) + offsets.len()).div_ceil(8));
    out.extend_from_slice(&(offsets.len() as u16).to_le_bytes());
    out.extend_from_slice(&(high_bytes as u16).to_le_bytes());
    out.extend(offsets.iter().map(|&offset| offset as u8));
    let start = out.len();
    out.resize(start + high_bytes + 8, 0);
    let highs = out[start..].as_chunks_mut::<8>().0;
    // The word being filled stays in a register: reading it back would wait on the last store.
    let mut word = 0_u64;
    let mut filling = 0;
    for (number, &offset) in offsets.iter().enumerate() {
        let place = usize::from(offset >> 8) + number;
        word = word & u64::from(place / 64 == filling).wrapping_neg() | 1 << (place % 64);
        filling = place / 64;
        highs[filling] = word.to_le_bytes();
    }
    out.truncate(start + high_bytes);
}

#[inline(always)]
fn header_field(page: &[u8], number: usize) -> usize {
    u16::from_le_bytes([page[2 * number], page[2 * number + 1]]).into()
}

/// The length of the page that `bytes` start with.
#[inline(always)]
pub fn length(bytes: &[u8]) -> usize {
    HEADER_BYTES + header_field(bytes, 0) + header_field(bytes, 1)
}

/// Decodes pages that cover the same positions, and sets their losses in a bitmap.
pub struct Scatter {
    offsets: Box<[u16]>,
    count: usize,
}

impl Scatter {
    pub const BYTES: usize = (GATHERED + PAGE_BITS + LANES) * size_of::<u16>();

    pub fn new() -> Self {
        Self { offsets: vec![0; Self::BYTES / size_of::<u16>()].into(), count: 0 }
    }

    /// Takes the page that `bytes` start with. Its bits are in `target` after [`Self::finish`].
    #[inline(always)]
    pub fn add(&mut self, bytes: &[u8], target: &mut [u64]) {
        let count = header_field(bytes, 0);
        let highs = &bytes[HEADER_BYTES + count..][..header_field(bytes, 1)];
        let lows = bytes[HEADER_BYTES..][..count + LANES].as_ptr();
        let offsets = self.offsets[self.count..][..count + LANES].as_mut_ptr();
        let mut base = [0_u16; LANES];
        let mut done = 0;
        let mut decode = |byte: u8, done: usize| {
            let step = &STEPS[usize::from(byte)];
            // SAFETY: both slices were cut to `count + LANES`, and `done` is at most `count`.
            unsafe {
                let lows = lows.add(done).cast::<[u8; LANES]>().read();
                offsets.add(done).cast::<Lanes>().write(sum(sum(widened(lows), step.own), base));
            }
            base = sum(base, step.later);
            done + byte.count_ones() as usize
        };
        let (words, rest) = highs.as_chunks::<8>();
        for word in words {
            assert!(done + u64::from_ne_bytes(*word).count_ones() as usize <= count, "a page has one mark an offset");
            for &byte in word {
                done = decode(byte, done);
            }
        }
        for &byte in rest {
            done = decode(byte, done.min(count));
        }
        self.count += count;
        if self.count >= GATHERED {
            self.finish(target);
        }
    }

    #[inline(always)]
    pub fn finish(&mut self, target: &mut [u64]) {
        let halves: &mut [u32] = bytemuck::cast_slice_mut(&mut target[..PAGE_WORDS]);
        let mut set = |offset: u16| {
            let half = usize::from(offset / 32) ^ usize::from(cfg!(target_endian = "big"));
            halves[half] |= 1 << (offset % 32);
        };
        // Neighbours often share a word, and would wait on each other. So four distant runs take turns.
        let offsets = &self.offsets[..std::mem::take(&mut self.count)];
        let quarter = offsets.len() / 4;
        let run = |number: usize| offsets[number * quarter..][..quarter].iter();
        for (((&first, &second), &third), &fourth) in run(0).zip(run(1)).zip(run(2)).zip(run(3)) {
            set(first);
            set(second);
            set(third);
            set(fourth);
        }
        offsets[4 * quarter..].iter().copied().for_each(set);
    }
}

#[inline(always)]
fn widened(bytes: [u8; LANES]) -> Lanes {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE2.
    return bytemuck::cast(unsafe {
        use std::arch::x86_64::{_mm_cvtsi64_si128, _mm_setzero_si128, _mm_unpacklo_epi8};
        _mm_unpacklo_epi8(_mm_cvtsi64_si128(i64::from_le_bytes(bytes)), _mm_setzero_si128())
    });
    #[cfg(target_arch = "aarch64")]
    // SAFETY: every 64-bit ARM has NEON.
    return bytemuck::cast(unsafe { std::arch::aarch64::vmovl_u8(bytemuck::cast(bytes)) });
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    bytes.map(u16::from)
}

#[inline(always)]
fn sum(a: Lanes, b: Lanes) -> Lanes {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE2.
    return bytemuck::cast(unsafe { std::arch::x86_64::_mm_add_epi16(bytemuck::cast(a), bytemuck::cast(b)) });
    #[cfg(target_arch = "aarch64")]
    // SAFETY: every 64-bit ARM has NEON.
    return bytemuck::cast(unsafe { std::arch::aarch64::vaddq_u16(bytemuck::cast(a), bytemuck::cast(b)) });
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    std::array::from_fn(|lane| a[lane].wrapping_add(b[lane]))
}

#[test]
fn pages_set_exactly_their_offsets() {
    use proptest::prelude::*;
    let page = (0..15_u32).prop_flat_map(|bits| prop::collection::btree_set(any::<u16>(), 0..1 << bits));
    proptest!(crate::property_config(100), |(pages in prop::collection::vec(page, 1..5))| {
        let mut bytes = Vec::new();
        pages.iter().for_each(|page| encode(&Vec::from_iter(page.iter().copied()), &mut bytes));
        bytes.extend([0xff; SPARE_BYTES]);
        let mut scatter = Scatter::new();
        let mut bits = vec![0; PAGE_WORDS];
        let mut rest = &bytes[..];
        for _ in &pages {
            scatter.add(rest, &mut bits);
            rest = &rest[length(rest)..];
        }
        scatter.finish(&mut bits);
        prop_assert_eq!(rest.len(), SPARE_BYTES);
        for offset in 0..=u16::MAX {
            let is_set = bits[usize::from(offset / 64)] >> (offset % 64) & 1 == 1;
            prop_assert_eq!(is_set, pages.iter().any(|page| page.contains(&offset)));
        }
    });
}
