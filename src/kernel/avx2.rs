//! The kernel for 256-bit vectors.

use super::leaf::{BATCH, HALF, ShortLoss, segment_ends};
use super::mex::{Cell, Lanes, by_windows, last_index};
use bytemuck::cast;
use std::arch::x86_64::*;

/// Only [`Self::detect`] makes one. That, and the bounds that the comments give, make each `unsafe` block here sound.
#[derive(Clone, Copy, Debug)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let has_bit_counts = is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("popcnt");
        (has_bit_counts && is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("avx2")).then_some(Self(()))
    }
}

impl super::Isa for Avx2 {
    type Vector = __m256i;
    const WORDS: usize = 4;

    #[inline(always)]
    fn recurse(self, work: impl FnOnce()) {
        super::run_with!(recursion, target_feature(enable = "avx2,bmi1,bmi2,popcnt"), work());
    }

    #[inline(always)]
    unsafe fn load(self, words: *const u64) -> __m256i {
        // SAFETY: the caller's promise.
        unsafe { _mm256_loadu_si256(words.cast()) }
    }

    #[inline(always)]
    unsafe fn store(self, words: *mut u64, vector: __m256i) {
        // SAFETY: as above.
        unsafe { _mm256_storeu_si256(words.cast(), vector) }
    }

    #[inline(always)]
    fn or(self, a: __m256i, b: __m256i) -> __m256i {
        unsafe { _mm256_or_si256(a, b) }
    }

    #[inline(always)]
    fn funnel(self, low: __m256i, high: __m256i, shift: usize) -> __m256i {
        unsafe {
            let down = _mm256_set1_epi64x(shift as i64);
            let up = _mm256_set1_epi64x(64 - shift as i64);
            _mm256_or_si256(_mm256_srlv_epi64(low, down), _mm256_sllv_epi64(high, up))
        }
    }

    #[inline(always)]
    fn open_bytes(self, vector: __m256i) -> u64 {
        unsafe { u64::from(!_mm256_movemask_epi8(_mm256_cmpeq_epi8(vector, _mm256_set1_epi8(-1))) as u32) }
    }

    #[inline(always)]
    fn parents(self, paths: &[u32; BATCH], loss: u32) -> u32 {
        // SAFETY: each load is of 8 of the paths.
        unsafe {
            let zero = _mm256_setzero_si256();
            let mut parents = 0;
            let ends = _mm256_set1_epi32(segment_ends(loss) as i32);
            let loss = _mm256_set1_epi32(loss as i32);
            for at in (0..BATCH).step_by(8) {
                let changed = _mm256_xor_si256(_mm256_loadu_si256(paths.as_ptr().add(at).cast()), loss);
                let later_ends = _mm256_and_si256(ends, _mm256_or_si256(changed, _mm256_sub_epi32(zero, changed)));
                let beyond = _mm256_xor_si256(later_ends, _mm256_sub_epi32(zero, later_ends));
                let is_parent = _mm256_cmpeq_epi32(_mm256_and_si256(changed, beyond), zero);
                parents |= (_mm256_movemask_ps(_mm256_castsi256_ps(is_parent)) as u32) << at;
            }
            parents
        }
    }

    #[inline(always)]
    fn short_parents<const HALVES: usize>(self, paths: [&[u16; HALF]; HALVES], losses: &[ShortLoss]) -> u32 {
        unsafe {
            let [first, last] = short_misses(paths, losses);
            let zero = _mm256_setzero_si256();
            let bytes = _mm256_packs_epi16(_mm256_cmpeq_epi16(first, zero), _mm256_cmpeq_epi16(last, zero));
            // Packing works within each half of a vector.
            let parents = _mm256_movemask_epi8(_mm256_permute4x64_epi64::<0b1101_1000>(bytes)) as u32;
            parents >> (BATCH - HALVES * HALF)
        }
    }

    #[inline(always)]
    fn pack(self, bytes: &[u8; 64], bit: usize) -> u64 {
        let [low, high]: [__m256i; 2] = bytemuck::cast(*bytes);
        unsafe {
            let to_top = _mm_cvtsi32_si128(7 - bit as i32);
            let low = _mm256_movemask_epi8(_mm256_sll_epi16(low, to_top)) as u32;
            let high = _mm256_movemask_epi8(_mm256_sll_epi16(high, to_top)) as u32;
            u64::from(high) << 32 | u64::from(low)
        }
    }

    #[inline(always)]
    fn butterfly<const WORDS: usize>(self, lines: [[u64; WORDS]; 2], shift: usize, mask: u64) -> [[u64; WORDS]; 2] {
        unsafe { butterfly(lines, shift, mask) }
    }

    #[inline(always)]
    fn gather<C: Cell>(self, cells: &[C], indexes: &Lanes) -> Lanes {
        let mut halves: [__m256i; 2] = cast(*indexes);
        for half in &mut halves {
            // SAFETY: the indexes are held within `cells`.
            unsafe {
                let indexes = _mm256_min_epu32(*half, _mm256_set1_epi32(last_index(cells)));
                let cells = cells.as_ptr();
                *half = match size_of::<C>() {
                    2 => {
                        _mm256_and_si256(_mm256_i32gather_epi32::<2>(cells.cast(), indexes), _mm256_set1_epi32(0xffff))
                    }
                    _ => _mm256_i32gather_epi32::<4>(cells.cast(), indexes),
                };
            }
        }
        cast(halves)
    }

    #[inline(always)]
    fn least_missing<C: Cell>(self, cells: &[Lanes]) -> [Lanes; 2] {
        unsafe {
            let one = _mm256_set1_epi32(1);
            let low = _mm256_set1_epi32(C::LIMIT as i32 - 1);
            let mut best = [_mm256_setzero_si256(); 2];
            let least = by_windows(
                #[inline(always)]
                |first| {
                    let first = _mm256_set1_epi32(first as i32);
                    let mut reached = [_mm256_setzero_si256(); 2];
                    for &cells in cells {
                        let cells: [__m256i; 2] = cast(cells);
                        for half in 0..2 {
                            let place = _mm256_sub_epi32(_mm256_and_si256(cells[half], low), first);
                            reached[half] = _mm256_or_si256(reached[half], _mm256_sllv_epi32(one, place));
                            best[half] = _mm256_max_epu32(best[half], cells[half]);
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
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
    }
}

/// # Safety
/// The CPU must have AVX2.
#[inline(always)]
pub unsafe fn butterfly<const WORDS: usize>(
    mut lines: [[u64; WORDS]; 2],
    shift: usize,
    mask: u64,
) -> [[u64; WORDS]; 2] {
    if !WORDS.is_multiple_of(4) {
        return super::portable::butterfly(lines, shift, mask);
    }
    let [uppers, lowers] = &mut lines;
    for (upper, lower) in uppers.as_chunks_mut::<4>().0.iter_mut().zip(lowers.as_chunks_mut::<4>().0) {
        let (high, low): (__m256i, __m256i) = (bytemuck::cast(*upper), bytemuck::cast(*lower));
        // SAFETY: the caller's promise.
        unsafe {
            let shift = _mm_cvtsi64_si128(shift as i64);
            let mask = _mm256_set1_epi64x(mask as i64);
            let changed = _mm256_and_si256(_mm256_xor_si256(_mm256_srl_epi64(high, shift), low), mask);
            *upper = bytemuck::cast(_mm256_xor_si256(high, _mm256_sll_epi64(changed, shift)));
            *lower = bytemuck::cast(_mm256_xor_si256(low, changed));
        }
    }
    lines
}

/// For the first and the last of one or two halves: a number for each path, which is 0 if it is a parent of a loss.
///
/// # Safety
/// The CPU must have AVX2.
#[inline(always)]
unsafe fn short_misses<const HALVES: usize>(paths: [&[u16; HALF]; HALVES], losses: &[ShortLoss]) -> [__m256i; 2] {
    // SAFETY: the caller's promise.
    unsafe {
        let zero = _mm256_setzero_si256();
        let mut misses = [_mm256_set1_epi16(-1); HALVES];
        for loss in losses {
            let path = _mm256_set1_epi32(loss.paths as i32);
            let ends = _mm256_set1_epi32(loss.ends as i32);
            for half in 0..HALVES {
                let changed = _mm256_xor_si256(cast(*paths[half]), path);
                let later_ends = _mm256_and_si256(ends, _mm256_or_si256(changed, _mm256_sub_epi16(zero, changed)));
                let beyond = _mm256_xor_si256(later_ends, _mm256_sub_epi16(zero, later_ends));
                misses[half] = _mm256_min_epu16(misses[half], _mm256_and_si256(changed, beyond));
            }
        }
        [misses[0], misses[HALVES - 1]]
    }
}
