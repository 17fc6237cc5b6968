//! The kernel for 512-bit vectors.

use super::leaf::{BATCH, HALF, ShortLoss, segment_ends};
use super::mex::{Cell, Lanes, by_windows, last_index};
use bytemuck::cast;
use std::arch::x86_64::*;

/// Only [`Self::detect`] makes one. That, and the bounds that the comments give, make each `unsafe` block here sound.
#[derive(Clone, Copy, Debug)]
pub struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        super::avx2::Avx2::detect()?;
        (is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vl")).then_some(Self(()))
    }
}

impl super::Isa for Avx512 {
    type Vector = __m512i;
    const WORDS: usize = 8;

    #[inline(always)]
    fn recurse(self, work: impl FnOnce()) {
        super::run_with!(recursion, target_feature(enable = "avx512bw,avx512vl,bmi1,bmi2,popcnt"), work());
    }

    #[inline(always)]
    unsafe fn load(self, words: *const u64) -> __m512i {
        // SAFETY: the caller's promise.
        unsafe { _mm512_loadu_si512(words.cast()) }
    }

    #[inline(always)]
    unsafe fn store(self, words: *mut u64, vector: __m512i) {
        // SAFETY: as above.
        unsafe { _mm512_storeu_si512(words.cast(), vector) }
    }

    #[inline(always)]
    fn or(self, a: __m512i, b: __m512i) -> __m512i {
        unsafe { _mm512_or_si512(a, b) }
    }

    #[inline(always)]
    fn funnel(self, low: __m512i, high: __m512i, shift: usize) -> __m512i {
        unsafe {
            let down = _mm512_set1_epi64(shift as i64);
            let up = _mm512_set1_epi64(64 - shift as i64);
            _mm512_or_si512(_mm512_srlv_epi64(low, down), _mm512_sllv_epi64(high, up))
        }
    }

    #[inline(always)]
    fn open_bytes(self, vector: __m512i) -> u64 {
        unsafe { _mm512_cmpneq_epi8_mask(vector, _mm512_set1_epi8(-1)) }
    }

    #[inline(always)]
    fn parents(self, paths: &[u32; BATCH], loss: u32) -> u32 {
        // SAFETY: each load is of 16 of the paths.
        unsafe {
            let zero = _mm512_setzero_si512();
            let mut parents = 0;
            let ends = _mm512_set1_epi32(segment_ends(loss) as i32);
            let loss = _mm512_set1_epi32(loss as i32);
            for at in (0..BATCH).step_by(16) {
                let changed = _mm512_xor_si512(_mm512_loadu_si512(paths.as_ptr().add(at).cast()), loss);
                let later_ends = _mm512_and_si512(ends, _mm512_or_si512(changed, _mm512_sub_epi32(zero, changed)));
                let beyond = _mm512_xor_si512(later_ends, _mm512_sub_epi32(zero, later_ends));
                parents |= u32::from(_mm512_testn_epi32_mask(changed, beyond)) << at;
            }
            parents
        }
    }

    #[inline(always)]
    fn short_parents<const HALVES: usize>(self, paths: [&[u16; HALF]; HALVES], losses: &[ShortLoss]) -> u32 {
        unsafe {
            let zero = _mm512_setzero_si512();
            let paths: __m512i = cast([*paths[0], *paths[HALVES - 1]]);
            let mut parents = 0;
            for loss in losses {
                let changed = _mm512_xor_si512(paths, _mm512_set1_epi32(loss.paths as i32));
                let from_lowest = _mm512_or_si512(changed, _mm512_sub_epi16(zero, changed));
                let later_ends = _mm512_and_si512(_mm512_set1_epi32(loss.ends as i32), from_lowest);
                let beyond = _mm512_xor_si512(later_ends, _mm512_sub_epi16(zero, later_ends));
                parents |= _mm512_testn_epi16_mask(changed, beyond);
            }
            parents >> (BATCH - HALVES * HALF)
        }
    }

    #[inline(always)]
    fn pack(self, bytes: &[u8; 64], bit: usize) -> u64 {
        unsafe { _mm512_test_epi8_mask(std::mem::transmute::<[u8; 64], __m512i>(*bytes), _mm512_set1_epi8(1 << bit)) }
    }

    #[inline(always)]
    fn butterfly<const WORDS: usize>(self, lines: [[u64; WORDS]; 2], shift: usize, mask: u64) -> [[u64; WORDS]; 2] {
        if WORDS != 8 {
            return unsafe { super::avx2::butterfly(lines, shift, mask) };
        }
        // SAFETY: eight words are one vector.
        unsafe {
            let [upper, lower]: [__m512i; 2] = std::mem::transmute_copy(&lines);
            let shift = _mm_cvtsi64_si128(shift as i64);
            let mask = _mm512_set1_epi64(mask as i64);
            let changed = _mm512_and_si512(_mm512_xor_si512(_mm512_srl_epi64(upper, shift), lower), mask);
            std::mem::transmute_copy(&[
                _mm512_xor_si512(upper, _mm512_sll_epi64(changed, shift)),
                _mm512_xor_si512(lower, changed),
            ])
        }
    }

    #[inline(always)]
    fn gather<C: Cell>(self, cells: &[C], indexes: &Lanes) -> Lanes {
        // SAFETY: the indexes are held within `cells`.
        unsafe {
            let indexes = _mm512_min_epu32(cast(*indexes), _mm512_set1_epi32(last_index(cells)));
            let cells = cells.as_ptr();
            cast(match size_of::<C>() {
                2 => _mm512_and_si512(_mm512_i32gather_epi32::<2>(indexes, cells.cast()), _mm512_set1_epi32(0xffff)),
                _ => _mm512_i32gather_epi32::<4>(indexes, cells.cast()),
            })
        }
    }

    #[inline(always)]
    fn least_missing<C: Cell>(self, cells: &[Lanes]) -> [Lanes; 2] {
        unsafe {
            let one = _mm512_set1_epi32(1);
            let low = _mm512_set1_epi32(C::LIMIT as i32 - 1);
            let mut best = _mm512_setzero_si512();
            let least = by_windows(
                #[inline(always)]
                |first| {
                    let first = _mm512_set1_epi32(first as i32);
                    let mut reached = _mm512_setzero_si512();
                    for &cells in cells {
                        let place = _mm512_sub_epi32(_mm512_and_si512(cast(cells), low), first);
                        reached = _mm512_or_si512(reached, _mm512_sllv_epi32(one, place));
                        best = _mm512_max_epu32(best, cast(cells));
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
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
    }
}
