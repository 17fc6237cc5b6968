//! The kernel for any CPU.

pub struct Portable;

impl super::Isa for Portable {
    #[inline(always)]
    fn pack(bytes: &[u8; 64], bit: usize) -> u64 {
        bytes.as_chunks::<8>().0.iter().rev().fold(0, |packed, &eight| {
            // The multiplication moves the low bit of each byte into the top byte.
            let flags = u64::from_le_bytes(eight) >> bit & 0x0101_0101_0101_0101;
            packed << 8 | flags.wrapping_mul(0x0102_0408_1020_4080) >> 56
        })
    }
}

#[inline(always)]
pub fn butterfly<const WORDS: usize>(
    [mut upper, mut lower]: [[u64; WORDS]; 2],
    shift: usize,
    mask: u64,
) -> [[u64; WORDS]; 2] {
    for (upper, lower) in upper.iter_mut().zip(&mut lower) {
        let changed = ((*upper >> shift) ^ *lower) & mask;
        *upper ^= changed << shift;
        *lower ^= changed;
    }
    [upper, lower]
}
