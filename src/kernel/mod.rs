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
#[cfg(target_arch = "aarch64")]
mod neon;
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

/// The operations that the compiler does not vectorise well by itself. A value proves that this CPU has them, so
/// each takes one.
pub trait Isa: Copy {
    /// [`Self::WORDS`] words of bits.
    type Vector: Copy;
    const WORDS: usize;

    /// Runs an `#[inline(always)]` closure in a function of its own, which lets it recurse.
    fn recurse(self, work: impl FnOnce());

    /// # Safety
    /// `words` must point to [`Self::WORDS`] words.
    unsafe fn load(self, words: *const u64) -> Self::Vector;

    /// # Safety
    /// As for [`Self::load`].
    unsafe fn store(self, words: *mut u64, vector: Self::Vector);

    fn or(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// Each word of `low` shifted down by `shift`, which is below 64, and filled up from that word of `high`.
    fn funnel(self, low: Self::Vector, high: Self::Vector, shift: usize) -> Self::Vector;

    /// A bit for each byte that has a clear bit.
    fn open_bytes(self, vector: Self::Vector) -> u64;

    /// A bit for each of `paths` that is `loss`, or can be bitten down to it. See [`leaf`].
    fn parents(self, paths: &[u32; leaf::BATCH], loss: u32) -> u32;

    /// The same for one or two halves of a batch of short paths, and any of `losses`.
    fn short_parents<const HALVES: usize>(self, paths: [&[u16; leaf::HALF]; HALVES], losses: &[leaf::ShortLoss])
    -> u32;

    /// Bit `bit` of each byte.
    fn pack(self, bytes: &[u8; 64], bit: usize) -> u64;

    /// In each pair of words, swaps the bits of the second under `mask` with those `shift` higher in the first.
    #[inline(always)]
    fn butterfly<const WORDS: usize>(self, lines: [[u64; WORDS]; 2], shift: usize, mask: u64) -> [[u64; WORDS]; 2] {
        portable::butterfly(lines, shift, mask)
    }

    /// The cells at some indexes, each of which has another cell after it.
    fn gather<C: Cell>(self, cells: &[C], indexes: &Lanes) -> Lanes;

    /// For each lane of some cells: the least Grundy value that none has, and the greatest cell.
    fn least_missing<C: Cell>(self, cells: &[Lanes]) -> [Lanes; 2];

    fn prefetch<T>(_address: *const T) {}
}

/// Compiles `work` for each instruction set, and runs the kernel's. All that it calls must be `#[inline(always)]`.
///
/// The functions are declared here so that a profile names each after its caller: `solve_tile::avx512`.
macro_rules! vectorised {
    ($kernel:expr, |$isa:pat_param| $work:expr) => {
        match $kernel.set {
            $crate::kernel::Set::Portable($isa) => $crate::kernel::run_with!(portable, inline(never), $work),
            #[cfg(target_arch = "aarch64")]
            $crate::kernel::Set::Neon($isa) => $crate::kernel::run_with!(neon, inline(never), $work),
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::Set::Avx2($isa) => {
                $crate::kernel::run_with!(avx2, target_feature(enable = "avx2,bmi1,bmi2,popcnt"), $work)
            }
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::Set::Avx512($isa) => {
                $crate::kernel::run_with!(avx512, target_feature(enable = "avx512bw,avx512vl,bmi1,bmi2,popcnt"), $work)
            }
        }
    };
}

macro_rules! run_with {
    ($name:ident, $features:meta, $work:expr) => {{
        #[$features]
        unsafe fn $name<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        let work = $crate::kernel::called_once(
            #[inline(always)]
            || $work,
        );
        // SAFETY: the caller holds a value of the `Isa` that has these features.
        unsafe { $name(work) }
    }};
}
pub(crate) use {run_with, vectorised};

/// Any other kind of closure would be called through a wrapper, which need not be inlined.
pub fn called_once<T, F: FnOnce() -> T>(work: F) -> F {
    work
}

#[derive(Clone, Copy, Debug)]
pub enum Set {
    Portable(portable::Portable),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
}

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    pub set: Set,
    pub name: &'static str,
}

impl Kernel {
    /// Slowest first.
    pub fn available() -> Vec<Self> {
        let sets = [
            Some(Self { set: Set::Portable(portable::Portable), name: "portable" }),
            #[cfg(target_arch = "aarch64")]
            Some(Self { set: Set::Neon(neon::Neon), name: "neon" }),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(|isa| Self { set: Set::Avx2(isa), name: "avx2" }),
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(|isa| Self { set: Set::Avx512(isa), name: "avx512" }),
        ];
        sets.into_iter().flatten().collect()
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
        !matches!(self.set, Set::Portable(_))
    }
}

pub use bitmap::{SPARE_WORDS, append_tails, first_clear, merge_two, next_open_pair, words_for};
pub use histogram::COUNTS;
pub use leaf::{MAX_LEAF, MAX_SPAN, SHORT_SPAN};
pub use matrix::{RowLayout, add_counters, or_bits};
pub use mex::LANES;
pub use page::{HEADER_BYTES, PAGE_BITS, PAGE_WORDS, SPARE_BYTES, Scatter};
pub use reach::{Reaches, WIDE};
pub use scan::losses_of;
pub use transpose::Transpose;
