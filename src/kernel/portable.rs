//! The kernel for any CPU.

use super::leaf::{BATCH, HALF, ShortLoss, segment_ends};
use super::mex::{Cell, LANES, Lanes};

#[derive(Clone, Copy, Debug)]
pub struct Portable;

impl super::Isa for Portable {
    type Vector = [u64; 2];
    const WORDS: usize = 2;

    #[inline(never)]
    fn recurse(self, work: impl FnOnce()) {
        work();
    }

    #[inline(always)]
    unsafe fn load(self, words: *const u64) -> [u64; 2] {
        // SAFETY: the caller's promise.
        unsafe { words.cast::<[u64; 2]>().read() }
    }

    #[inline(always)]
    unsafe fn store(self, words: *mut u64, vector: [u64; 2]) {
        // SAFETY: the caller's promise.
        unsafe { words.cast::<[u64; 2]>().write(vector) }
    }

    #[inline(always)]
    fn or(self, a: [u64; 2], b: [u64; 2]) -> [u64; 2] {
        [a[0] | b[0], a[1] | b[1]]
    }

    #[inline(always)]
    fn funnel(self, low: [u64; 2], high: [u64; 2], shift: usize) -> [u64; 2] {
        [0, 1].map(|at| low[at] >> shift | high[at] << 1 << (63 - shift))
    }

    #[inline(always)]
    fn open_bytes(self, vector: [u64; 2]) -> u64 {
        const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
        // A sum carries into the top bit of each byte that has a clear bit, and the product gathers those.
        let [low, high] = vector.map(|word| {
            ((((!word & LOW_BITS) + LOW_BITS) | !word) & !LOW_BITS).wrapping_mul(0x0002_0408_1020_4081) >> 56
        });
        high << 8 | low
    }

    #[inline(always)]
    fn parents(self, paths: &[u32; BATCH], loss: u32) -> u32 {
        let ends = segment_ends(loss);
        let mut parents = 0;
        for (at, path) in paths.iter().enumerate() {
            let changed = path ^ loss;
            let later_ends = ends & (changed | changed.wrapping_neg());
            parents |= u32::from(changed & (later_ends ^ later_ends.wrapping_neg()) == 0) << at;
        }
        parents
    }

    #[inline(always)]
    fn short_parents<const HALVES: usize>(self, paths: [&[u16; HALF]; HALVES], losses: &[ShortLoss]) -> u32 {
        let mut is_parent = [[0_u8; HALF]; HALVES];
        for loss in losses {
            for (flags, paths) in is_parent.iter_mut().zip(paths) {
                for (flag, path) in flags.iter_mut().zip(paths) {
                    let changed = path ^ loss.paths as u16;
                    let later_ends = loss.ends as u16 & (changed | changed.wrapping_neg());
                    *flag |= u8::from(changed & (later_ends ^ later_ends.wrapping_neg()) == 0);
                }
            }
        }
        let eights = is_parent.as_flattened().as_chunks::<8>().0.iter().rev();
        eights.fold(0, |parents, &flags| parents << 8 | low_bits(u64::from_le_bytes(flags)) as u32)
    }

    #[inline(always)]
    fn pack(self, bytes: &[u8; 64], bit: usize) -> u64 {
        let eights = bytes.as_chunks::<8>().0.iter().rev();
        eights.fold(0, |packed, &eight| packed << 8 | low_bits(u64::from_le_bytes(eight) >> bit))
    }

    #[inline(always)]
    fn gather<C: Cell>(self, cells: &[C], indexes: &Lanes) -> Lanes {
        indexes.map(|index| cells[index as usize].into())
    }

    #[inline(always)]
    fn least_missing<C: Cell>(self, cells: &[Lanes]) -> [Lanes; 2] {
        let mut is_reached = vec![[false; LANES]; cells.len() + 2];
        let mut best = [0; LANES];
        for (lane, &cell) in cells.iter().flat_map(|cells| cells.iter().enumerate()) {
            is_reached[((cell % C::LIMIT) as usize).min(cells.len() + 1)][lane] = true;
            best[lane] = best[lane].max(cell);
        }
        [std::array::from_fn(|lane| is_reached.iter().take_while(|reached| reached[lane]).count() as u32), best]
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

/// The low bit of each byte. The multiplication moves them all into the top byte.
#[inline(always)]
fn low_bits(bytes: u64) -> u64 {
    (bytes & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56
}
