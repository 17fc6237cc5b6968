//! What one core can do at best with the hot loop's two kinds of access.

use crate::runs::time;
use std::hint::black_box;

fn or_all(words: &[u64]) -> u64 {
    #[inline(always)]
    fn plain(words: &[u64]) -> u64 {
        words.iter().fold(0, |all, word| all | word)
    }
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f")]
        fn avx512(words: &[u64]) -> u64 {
            plain(words)
        }
        #[target_feature(enable = "avx2")]
        fn avx2(words: &[u64]) -> u64 {
            plain(words)
        }
        if is_x86_feature_detected!("avx512f") {
            // SAFETY: the CPU has just been asked.
            return unsafe { avx512(words) };
        } else if is_x86_feature_detected!("avx2") {
            // SAFETY: as above.
            return unsafe { avx2(words) };
        }
    }
    plain(words)
}

pub fn run() {
    for kib in [32, 512, 8 << 10, 1 << 20] {
        let words = vec![1_u64; kib * 128];
        let rounds = (16 << 20) / kib;
        let (seconds, _) = time(|| (0..rounds).fold(0, |all, _| all | or_all(black_box(&words))));
        println!("reading {kib} KiB in order: {:.0} GB/s", (rounds * kib) as f64 * 1024.0 / seconds / 1e9);
    }
    let mut random = fastrand::Rng::with_seed(1);
    let mut marks = [0_u8; 1 << 16];
    let places = [(); 4096].map(|()| random.u16(..8192));
    let rounds = 500_000;
    let (seconds, ()) = time(|| {
        for _ in 0..rounds {
            black_box(&places).iter().for_each(|&place| marks[usize::from(place)] = 1);
            black_box(&marks);
        }
    });
    println!(
        "scattered byte stores in the first-level cache: {:.2} ns each",
        seconds * 1e9 / (rounds * places.len()) as f64
    );
}
