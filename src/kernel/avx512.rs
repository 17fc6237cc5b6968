//! The kernel for 512-bit vectors.

use std::arch::x86_64::*;

/// Private, so that its methods are reached only through [`run`].
struct Avx512;

pub fn is_supported() -> bool {
    super::avx2::is_supported()
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vl")
}

#[target_feature(enable = "avx512f,avx512bw,avx512vl,bmi1,bmi2,popcnt")]
pub fn run(work: impl super::Loop) {
    work.run::<Avx512>();
}

impl super::Isa for Avx512 {
    #[inline(always)]
    fn pack(bytes: &[u8; 64], bit: usize) -> u64 {
        // SAFETY: reached only through `run`, which needs AVX-512BW.
        unsafe { _mm512_test_epi8_mask(std::mem::transmute::<[u8; 64], __m512i>(*bytes), _mm512_set1_epi8(1 << bit)) }
    }

    #[inline(always)]
    fn butterfly<const WORDS: usize>(lines: [[u64; WORDS]; 2], shift: usize, mask: u64) -> [[u64; WORDS]; 2] {
        if WORDS != 8 {
            // SAFETY: reached only through `run`, whose instructions include AVX2.
            return unsafe { super::avx2::butterfly(lines, shift, mask) };
        }
        // SAFETY: reached only through `run`, which needs AVX-512F; and eight words are one vector.
        unsafe {
            let [upper, lower]: [__m512i; 2] = std::mem::transmute_copy(&lines);
            let (shift, mask) = (_mm_cvtsi64_si128(shift as i64), _mm512_set1_epi64(mask as i64));
            let changed = _mm512_and_si512(_mm512_xor_si512(_mm512_srl_epi64(upper, shift), lower), mask);
            std::mem::transmute_copy(&[
                _mm512_xor_si512(upper, _mm512_sll_epi64(changed, shift)),
                _mm512_xor_si512(lower, changed),
            ])
        }
    }

    #[inline(always)]
    fn prefetch<T>(address: *const T) {
        // SAFETY: a prefetch reads nothing and cannot fault.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
    }
}
