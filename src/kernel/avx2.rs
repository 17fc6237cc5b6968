//! The kernel for 256-bit vectors.

use std::arch::x86_64::*;

/// Private, so that its methods are reached only through [`run`].
struct Avx2;

pub fn is_supported() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub fn run(work: impl super::Loop) {
    work.run::<Avx2>();
}

impl super::Isa for Avx2 {
    #[inline(always)]
    fn pack(bytes: &[u8; 64], bit: usize) -> u64 {
        let [low, high]: [__m256i; 2] = bytemuck::cast(*bytes);
        // SAFETY: reached only through `run`, which needs AVX2.
        unsafe {
            let to_top = _mm_cvtsi32_si128(7 - bit as i32);
            let low = _mm256_movemask_epi8(_mm256_sll_epi16(low, to_top)) as u32;
            let high = _mm256_movemask_epi8(_mm256_sll_epi16(high, to_top)) as u32;
            u64::from(high) << 32 | u64::from(low)
        }
    }

    #[inline(always)]
    fn butterfly<const WORDS: usize>(lines: [[u64; WORDS]; 2], shift: usize, mask: u64) -> [[u64; WORDS]; 2] {
        // SAFETY: reached only through `run`, which needs AVX2.
        unsafe { butterfly(lines, shift, mask) }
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
            let (shift, mask) = (_mm_cvtsi64_si128(shift as i64), _mm256_set1_epi64x(mask as i64));
            let changed = _mm256_and_si256(_mm256_xor_si256(_mm256_srl_epi64(high, shift), low), mask);
            *upper = bytemuck::cast(_mm256_xor_si256(high, _mm256_sll_epi64(changed, shift)));
            *lower = bytemuck::cast(_mm256_xor_si256(low, changed));
        }
    }
    lines
}
