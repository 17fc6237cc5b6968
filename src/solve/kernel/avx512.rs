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
    fn prefetch<T>(address: *const T) {
        // SAFETY: a prefetch reads nothing and cannot fault.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
    }
}
