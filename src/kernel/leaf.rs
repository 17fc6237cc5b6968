//! Finds the losses of a small box, given which of its diagrams already win. Few do not, so those few are listed and
//! tested against each other.
//!
//! A diagram is written as its *path*: from the last row to the first, a 0 for each step right and a 1 for each row.
//! Cut a path before each run of ones. A bite leads to a diagram from exactly those whose paths differ from its path
//! within one of those segments.

use super::Isa;

/// The paths that are tested at once.
pub const BATCH: usize = 32;
/// The most diagrams in a leaf.
pub const MAX_LEAF: usize = 8192;
/// A path has 32 bits, so a leaf's rows and columns add up to at most this.
pub const MAX_SPAN: usize = 32;
/// Within this span a path has 16 bits, and a vector tests twice as many.
pub const SHORT_SPAN: usize = 16;
/// Half of a batch.
pub const HALF: usize = BATCH / 2;

pub fn path(rows: &[u32]) -> u32 {
    rows.iter().rev().zip(0..).map(|(length, below)| 1 << (length + below)).sum()
}

/// The last bit of each segment but the highest.
#[inline(always)]
pub fn segment_ends(path: u32) -> u32 {
    !path & path >> 1
}

/// For each byte, the places of its set bits.
static SET_BITS: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut at = 0;
    while at < 256 * 8 {
        let byte = at / 8;
        let bit = at % 8;
        if byte >> bit & 1 == 1 {
            table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u16;
        }
        at += 1;
    }
    table
};

/// A short path and its segments' ends, as they are tested against others.
#[derive(Clone, Copy, Default)]
pub struct ShortLoss {
    /// Each is there twice, since a vector is filled from 32 bits by a load alone.
    pub paths: u32,
    pub ends: u32,
}

/// Working space.
pub struct Leaf {
    open_bytes: [u16; MAX_LEAF / 8 + 128],
    open: [u16; MAX_LEAF + 2 * BATCH],
    losing_paths: [u32; MAX_LEAF],
    losing_short_paths: [ShortLoss; MAX_LEAF],
    losing_serials: [u16; MAX_LEAF],
}

/// Writes eight places, of which the first `byte.count_ones()` count. That needs no branch.
///
/// # Safety
/// `out` must have room for eight.
#[inline(always)]
unsafe fn list_bits(byte: u8, base: u16, out: *mut u16) -> *mut u16 {
    let places = SET_BITS[usize::from(byte)].map(|place| place.wrapping_add(base));
    // SAFETY: the caller's promise.
    unsafe {
        out.cast::<[u16; 8]>().write_unaligned(places);
        out.add(byte.count_ones() as usize)
    }
}

impl Leaf {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            open_bytes: [0; _],
            open: [0; _],
            losing_paths: [0; _],
            losing_short_paths: [ShortLoss::default(); _],
            losing_serials: [0; _],
        })
    }

    /// Lists the clear bits among the first `count`, and returns how many there are.
    #[inline(always)]
    fn list_open<I: Isa>(&mut self, isa: I, won: &[u64], count: usize) -> usize {
        assert!(count <= MAX_LEAF);
        let won = &won[..count.div_ceil(64 * I::WORDS) * I::WORDS];
        // SAFETY: `won` is whole vectors of at most `MAX_LEAF` bits, and each list has room for all of its items and
        // eight more. Only bytes of `won` are listed.
        let mut listed = unsafe {
            let mut end = self.open_bytes.as_mut_ptr();
            for word in (0..won.len()).step_by(I::WORDS) {
                let mut open = isa.open_bytes(isa.load(won.as_ptr().add(word)));
                if word + I::WORDS == won.len() {
                    open &= u64::MAX >> (64 - (count.div_ceil(8) - word * 8));
                }
                for lane in 0..I::WORDS {
                    end = list_bits((open >> (8 * lane)) as u8, ((word + lane) * 8) as u16, end);
                }
            }
            let bytes = end.offset_from_unsigned(self.open_bytes.as_ptr());
            let mut end = self.open.as_mut_ptr();
            for &byte in self.open_bytes.get_unchecked(..bytes) {
                let at = usize::from(if cfg!(target_endian = "little") { byte } else { byte ^ 7 });
                end = list_bits(!won.as_ptr().cast::<u8>().add(at).read(), byte * 8, end);
            }
            end.offset_from_unsigned(self.open.as_ptr())
        };
        while listed > 0 && usize::from(self.open[listed - 1]) >= count {
            listed -= 1;
        }
        listed
    }

    /// The serials of the losses, in order, among the first `count` diagrams, whose paths are `paths`.
    #[inline(always)]
    pub fn solve<I: Isa>(&mut self, isa: I, won: &[u64], count: usize, paths: &[u32; MAX_LEAF]) -> &[u16] {
        let open = self.list_open(isa, won, count);
        let mut found = 0;
        for first in (0..open).step_by(BATCH) {
            let serials: &[u16; BATCH] = self.open[first..].first_chunk().expect("the list has room to spare");
            let mut batch = [0; BATCH];
            for (path, &serial) in batch.iter_mut().zip(serials) {
                *path = paths[usize::from(serial) % MAX_LEAF];
            }
            let mut unbeaten = u32::MAX >> (BATCH - (open - first).min(BATCH));
            for &loss in &self.losing_paths[..found] {
                unbeaten &= !isa.parents(&batch, loss);
            }
            // Most of these are not needed, but they do not wait on each other.
            let mut parents = [0; BATCH];
            for at in 0..(open - first).min(BATCH) {
                parents[at] = isa.parents(&batch, batch[at]);
            }
            while unbeaten != 0 {
                let at = unbeaten.trailing_zeros() as usize % BATCH;
                unbeaten &= !parents[at];
                self.losing_paths[found % MAX_LEAF] = batch[at];
                self.losing_serials[found % MAX_LEAF] = serials[at];
                found += 1;
            }
        }
        &self.losing_serials[..found]
    }

    /// The same for short paths. Also gives each loss's path.
    #[inline(always)]
    pub fn solve_short<I: Isa>(
        &mut self,
        isa: I,
        won: &[u64],
        count: usize,
        paths: &[u16; MAX_LEAF],
    ) -> (&[u16], &[ShortLoss]) {
        let open = self.list_open(isa, won, count);
        let mut found = 0;
        for first in (0..open).step_by(BATCH) {
            let serials: &[u16; BATCH] = self.open[first..].first_chunk().expect("the list has room to spare");
            let size = (open - first).min(BATCH);
            let mut batch = [0; BATCH];
            for (path, &serial) in batch.iter_mut().zip(serials) {
                *path = paths[usize::from(serial) % MAX_LEAF];
            }
            // An array's `map` would be a call, which is not compiled for the kernel's vectors.
            let [mut twice, mut ends] = [[0; BATCH]; 2];
            for at in 0..BATCH {
                twice[at] = u32::from(batch[at]) * 0x1_0001;
                ends[at] = segment_ends(twice[at]) & 0x7fff_7fff;
            }
            let earlier = &self.losing_short_paths[..found];
            let mut unbeaten = u32::MAX >> (BATCH - size);
            let loss = |at: usize| ShortLoss { paths: twice[at], ends: ends[at] };
            let [first_half, second_half] = batch.as_chunks::<HALF>().0 else { unreachable!("a batch has two halves") };
            // Most of these are not needed, but they do not wait on each other. A parent comes after its child.
            let mut parents = [0; BATCH];
            #[expect(clippy::needless_range_loop, reason = "a fixed count is unrolled")]
            if size <= HALF {
                unbeaten &= !isa.short_parents([first_half], earlier);
                for at in 0..HALF {
                    parents[at] = isa.short_parents([first_half], &[loss(at)]);
                }
            } else {
                unbeaten &= !isa.short_parents([first_half, second_half], earlier);
                for at in 0..HALF {
                    parents[at] = isa.short_parents([first_half, second_half], &[loss(at)]);
                    parents[HALF + at] = isa.short_parents([second_half], &[loss(HALF + at)]) << HALF;
                }
            }
            while unbeaten != 0 {
                let at = unbeaten.trailing_zeros() as usize % BATCH;
                unbeaten &= !parents[at];
                self.losing_short_paths[found % MAX_LEAF] = loss(at);
                self.losing_serials[found % MAX_LEAF] = serials[at];
                found += 1;
            }
        }
        (&self.losing_serials[..found], &self.losing_short_paths[..found])
    }
}
