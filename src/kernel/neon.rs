//! The kernel for 64-bit ARM. Its vectors have 128 bits, and it has registers enough to use them in pairs.

use super::leaf::{BATCH, HALF, ShortLoss, segment_ends};
use super::mex::{Cell, Lanes, by_windows};
use bytemuck::cast;
use std::arch::aarch64::*;

/// Every 64-bit ARM processor has NEON. That, and the bounds that the comments give, make each `unsafe` block here sound.
#[derive(Clone, Copy, Debug)]
pub struct Neon;

impl super::Isa for Neon {
    type Vector = uint64x2x2_t;
    const WORDS: usize = 4;

    #[inline(never)]
    fn recurse(self, work: impl FnOnce()) {
        work();
    }

    #[inline(always)]
    unsafe fn load(self, words: *const u64) -> uint64x2x2_t {
        // SAFETY: the caller's promise.
        unsafe { uint64x2x2_t(vld1q_u64(words), vld1q_u64(words.add(2))) }
    }

    #[inline(always)]
    unsafe fn store(self, words: *mut u64, vector: uint64x2x2_t) {
        // SAFETY: as above.
        unsafe {
            vst1q_u64(words, vector.0);
            vst1q_u64(words.add(2), vector.1);
        }
    }

    #[inline(always)]
    fn or(self, a: uint64x2x2_t, b: uint64x2x2_t) -> uint64x2x2_t {
        unsafe { uint64x2x2_t(vorrq_u64(a.0, b.0), vorrq_u64(a.1, b.1)) }
    }

    #[inline(always)]
    fn funnel(self, low: uint64x2x2_t, high: uint64x2x2_t, shift: usize) -> uint64x2x2_t {
        unsafe {
            // A negative count shifts down, and one of 64 leaves nothing.
            let down = vdupq_n_s64(-(shift as i64));
            let up = vdupq_n_s64(64 - shift as i64);
            let joined = |low, high| vorrq_u64(vshlq_u64(low, down), vshlq_u64(high, up));
            uint64x2x2_t(joined(low.0, high.0), joined(low.1, high.1))
        }
    }

    #[inline(always)]
    fn open_bytes(self, vector: uint64x2x2_t) -> u64 {
        let is_full = |words| unsafe { vceqq_u8(vreinterpretq_u8_u64(words), vdupq_n_u8(u8::MAX)) };
        u64::from(!bits_of([is_full(vector.0), is_full(vector.1)]) as u32)
    }

    #[inline(always)]
    fn parents(self, paths: &[u32; BATCH], loss: u32) -> u32 {
        unsafe {
            let ends = vdupq_n_u32(segment_ends(loss));
            let loss = vdupq_n_u32(loss);
            let negated = |lanes| vsubq_u32(vdupq_n_u32(0), lanes);
            let is_missed = |paths| {
                let changed = veorq_u32(paths, loss);
                let later_ends = vandq_u32(ends, vorrq_u32(changed, negated(changed)));
                vreinterpretq_u16_u32(vtstq_u32(changed, veorq_u32(later_ends, negated(later_ends))))
            };
            let eight = |[low, high]: [uint32x4_t; 2]| vuzp1q_u16(is_missed(low), is_missed(high));
            let [[a, b], [c, d]]: [[[uint32x4_t; 2]; 2]; 2] = cast(*paths);
            !bits_of([narrowed(eight(a), eight(b)), narrowed(eight(c), eight(d))]) as u32
        }
    }

    #[inline(always)]
    fn short_parents<const HALVES: usize>(self, paths: [&[u16; HALF]; HALVES], losses: &[ShortLoss]) -> u32 {
        unsafe {
            // A number for each path, which is 0 if it is a parent of a loss.
            let mut misses = [[vdupq_n_u16(u16::MAX); 2]; HALVES];
            for loss in losses {
                let path = vreinterpretq_u16_u32(vdupq_n_u32(loss.paths));
                let shifts = shifts_past_segment(vreinterpretq_u16_u32(vdupq_n_u32(loss.ends)));
                for half in 0..HALVES {
                    let paths: [uint16x8_t; 2] = cast(*paths[half]);
                    for (miss, paths) in misses[half].iter_mut().zip(paths) {
                        let changed = veorq_u16(paths, path);
                        // Only the low byte of a count matters.
                        let shift = vqtbl1q_u8(shifts, vreinterpretq_u8_u16(vclzq_u16(changed)));
                        *miss = vminq_u16(*miss, vshlq_u16(changed, vreinterpretq_s16_u8(shift)));
                    }
                }
            }
            let is_parent = |[low, high]: [uint16x8_t; 2]| narrowed(vceqzq_u16(low), vceqzq_u16(high));
            let parents = bits_of([is_parent(misses[0]), is_parent(misses[HALVES - 1])]) as u32;
            parents >> (BATCH - HALVES * HALF)
        }
    }

    #[inline(always)]
    fn pack(self, bytes: &[u8; 64], bit: usize) -> u64 {
        let [a, b, c, d]: [uint8x16_t; 4] = cast(*bytes);
        let has_bit = |bytes| unsafe { vtstq_u8(bytes, vdupq_n_u8(1 << bit)) };
        bits_of([has_bit(a), has_bit(b), has_bit(c), has_bit(d)])
    }

    #[inline(always)]
    fn gather<C: Cell>(self, cells: &[C], indexes: &Lanes) -> Lanes {
        // NEON cannot gather, but it checks all the indexes at once.
        let [a, b, c, d]: [uint32x4_t; 4] = cast(*indexes);
        let greatest = unsafe { vmaxvq_u32(vmaxq_u32(vmaxq_u32(a, b), vmaxq_u32(c, d))) };
        assert!((greatest as usize) < cells.len());
        let mut gathered = *indexes;
        for lane in &mut gathered {
            // SAFETY: just checked.
            *lane = unsafe { *cells.get_unchecked(*lane as usize) }.into();
        }
        gathered
    }

    #[inline(always)]
    fn least_missing<C: Cell>(self, cells: &[Lanes]) -> [Lanes; 2] {
        unsafe {
            let one = vdupq_n_u32(1);
            let low = vdupq_n_u32(C::LIMIT - 1);
            let mut best = [vdupq_n_u32(0); 4];
            let least = by_windows(
                #[inline(always)]
                |first| {
                    let first = vdupq_n_u32(first);
                    let mut reached = [vdupq_n_u32(0); 4];
                    for &cells in cells {
                        let cells: [uint32x4_t; 4] = cast(cells);
                        for part in 0..4 {
                            // Only the low byte of a count matters, so a larger one must not wrap around.
                            let place = vminq_u32(vsubq_u32(vandq_u32(cells[part], low), first), vdupq_n_u32(32));
                            reached[part] = vorrq_u32(reached[part], vshlq_u32(one, vreinterpretq_s32_u32(place)));
                            best[part] = vmaxq_u32(best[part], cells[part]);
                        }
                    }
                    cast(reached)
                },
            );
            [least, cast(best)]
        }
    }

    #[inline(always)]
    fn prefetch<T>(address: *const T) {
        // SAFETY: a prefetch reads nothing and cannot fault.
        unsafe { std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags)) }
    }
}

/// For each bit of a short path, from the highest: the shift that leaves only the segments below that bit's own.
#[inline(always)]
fn shifts_past_segment(ends: uint16x8_t) -> uint8x16_t {
    let [high, low]: [uint16x8_t; 2] = cast::<[u16; 16], _>(std::array::from_fn(|place| 0x7fff >> place));
    unsafe { narrowed(vclzq_u16(vandq_u16(ends, high)), vclzq_u16(vandq_u16(ends, low))) }
}

/// The low byte of each lane.
#[inline(always)]
fn narrowed(first: uint16x8_t, second: uint16x8_t) -> uint8x16_t {
    unsafe { vuzp1q_u8(vreinterpretq_u8_u16(first), vreinterpretq_u8_u16(second)) }
}

/// A bit for each byte, which is all ones or all zeros. The bits of two vectors are given twice.
#[inline(always)]
fn bits_of<const VECTORS: usize>(flags: [uint8x16_t; VECTORS]) -> u64 {
    unsafe {
        let weights = cast([0x8040_2010_0804_0201_u64; 2]);
        let pair_sums = |at: usize| vpaddq_u8(vandq_u8(flags[at], weights), vandq_u8(flags[at + 1], weights));
        let quarters = vpaddq_u8(pair_sums(0), pair_sums(VECTORS - 2));
        vgetq_lane_u64::<0>(vreinterpretq_u64_u8(vpaddq_u8(quarters, quarters)))
    }
}
