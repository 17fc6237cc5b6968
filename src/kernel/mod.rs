//! The inner loops, compiled once for each instruction set and chosen at run time. All the solver's `unsafe` is here.

mod aligned;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
pub mod bitmap;
pub mod gather;
pub mod histogram;
pub mod leaf;
pub mod matrix;
pub mod mex;
pub mod page;
mod portable;
pub mod reach;
pub mod scan;
mod sparse;
pub mod strip;
#[cfg(test)]
mod tests;
pub mod transpose;

use crate::error::{Error, Result};
use crate::text::{joined, quoted};
use mex::{Cell, Lanes};

/// The operations that the compiler does not vectorise well by itself.
pub trait Isa {
    /// [`Self::WORDS`] words of bits.
    type Vector: Copy;
    const WORDS: usize;

    /// Runs a loop in a function of its own, which lets it recurse.
    fn enter(work: impl Loop);

    /// # Safety
    /// `words` must point to [`Self::WORDS`] words.
    unsafe fn load(words: *const u64) -> Self::Vector;

    /// # Safety
    /// As for [`Self::load`].
    unsafe fn store(words: *mut u64, vector: Self::Vector);

    fn or(a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// Each word of `low` shifted down by `shift`, which is below 64, and filled up from that word of `high`.
    fn funnel(low: Self::Vector, high: Self::Vector, shift: usize) -> Self::Vector;

    /// A bit for each byte that has a clear bit.
    fn open_bytes(vector: Self::Vector) -> u64;

    /// A bit for each of `paths` that is `loss`, or can be bitten down to it. See [`leaf`].
    fn parents(paths: &[u32; leaf::BATCH], loss: u32) -> u32;

    /// The same for one or two halves of a batch of short paths, and any of `losses`.
    fn short_parents<const HALVES: usize>(paths: [&[u16; leaf::HALF]; HALVES], losses: &[leaf::ShortLoss]) -> u32;

    /// Bit `bit` of each byte.
    fn pack(bytes: &[u8; 64], bit: usize) -> u64;

    /// In each pair of words, swaps the bits of the second under `mask` with those `shift` higher in the first.
    #[inline(always)]
    fn butterfly<const WORDS: usize>(lines: [[u64; WORDS]; 2], shift: usize, mask: u64) -> [[u64; WORDS]; 2] {
        portable::butterfly(lines, shift, mask)
    }

    /// The cells at some indexes, each of which has another cell after it.
    fn gather<C: Cell>(cells: &[C], indexes: &Lanes) -> Lanes;

    /// For each lane of some cells: the least Grundy value that none has, and the greatest cell.
    fn least_missing<C: Cell>(cells: &[Lanes]) -> [Lanes; 2];

    fn prefetch<T>(_address: *const T) {}
}

/// A loop to compile for each instruction set. `run` and all that it calls must be `#[inline(always)]`.
pub trait Loop {
    fn run<I: Isa>(self);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    set: Set,
    pub name: &'static str,
}

impl Kernel {
    /// Slowest first.
    pub fn available() -> Vec<Self> {
        let sets = [
            (Set::Portable, "portable", true),
            #[cfg(target_arch = "x86_64")]
            (Set::Avx2, "avx2", avx2::is_supported()),
            #[cfg(target_arch = "x86_64")]
            (Set::Avx512, "avx512", avx512::is_supported()),
        ];
        sets.into_iter().filter(|&(_, _, supported)| supported).map(|(set, name, _)| Self { set, name }).collect()
    }

    /// The kernel that `CHOMP_KERNEL` names, else the fastest.
    pub fn choose() -> Result<Self> {
        let available = Self::available();
        let wanted = std::env::var_os("CHOMP_KERNEL").unwrap_or_default();
        available.iter().copied().rfind(|kernel| wanted.is_empty() || wanted == kernel.name).ok_or_else(|| {
            let names = joined(available.iter().map(|kernel| kernel.name), ", ");
            let wanted = quoted(&wanted.to_string_lossy());
            Error::bad_input(format!("CHOMP_KERNEL is {wanted}, but this CPU's kernels are: {names}"))
        })
    }

    pub fn has_vectors(self) -> bool {
        self.set != Set::Portable
    }

    pub fn run(self, work: impl Loop) {
        match self.set {
            Set::Portable => work.run::<portable::Portable>(),
            // SAFETY: a kernel is made only by `available`, which checked the CPU for its instructions.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => unsafe { avx2::run(work) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => unsafe { avx512::run(work) },
        }
    }
}
