//! Finds the Grundy values and best moves of several positions at once, each in a lane of its own.

use super::Isa;

pub const LANES: usize = 16;
pub type Lanes = [u32; LANES];

/// A Grundy value in the low half. The best move is the one to the greatest cell.
pub trait Cell: bytemuck::Pod + Into<u32> + Send + Sync {
    const HALF: u32 = size_of::<Self>() as u32 * 4;
    /// Above every value that fits.
    const LIMIT: u32 = 1 << Self::HALF;

    fn from_bits(bits: u32) -> Self;
}

impl Cell for u16 {
    fn from_bits(bits: u32) -> Self {
        bits as Self
    }
}

impl Cell for u32 {
    fn from_bits(bits: u32) -> Self {
        bits
    }
}

/// The greatest index at which a vector instruction may read four bytes.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn last_index<C>(cells: &[C]) -> i32 {
    assert!(cells.len() >= 2);
    (cells.len() - 2).min(i32::MAX as usize) as i32
}

pub struct Mex<'a, C> {
    /// With [`LANES`] spare ones after the last that a move leads to.
    pub cells: &'a [C],
    /// Some moves lead to a start plus an offset for each lane.
    pub starts: &'a [usize],
    pub offsets: &'a [Lanes],
    /// The others lead to neighbouring cells, from one of these plus `shift` on.
    pub runs: &'a [usize],
    pub shift: usize,
    pub scratch: &'a mut Vec<Lanes>,
}

impl<C: Cell> Mex<'_, C> {
    /// For each lane: the least value that no move reaches, and the greatest cell that one does.
    #[inline(always)]
    pub fn run<I: Isa>(self, isa: I) -> [Lanes; 2] {
        self.scratch.resize(self.starts.len() + self.runs.len(), [0; LANES]);
        let (scattered, adjacent) = self.scratch.split_at_mut(self.starts.len());
        for ((reached, &start), offsets) in scattered.iter_mut().zip(self.starts).zip(self.offsets) {
            *reached = isa.gather(&self.cells[start..], offsets);
        }
        for (reached, &start) in adjacent.iter_mut().zip(self.runs) {
            let cells: &[C; LANES] = self.cells[start + self.shift..].first_chunk().expect("there are spare cells");
            for lane in 0..LANES {
                reached[lane] = cells[lane].into();
            }
        }
        isa.least_missing::<C>(self.scratch)
    }
}

/// [`Isa::least_missing`], for vectors that can shift each lane by its own count. Values go in windows of 32, as bits.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[inline(always)]
pub fn by_windows(mut window: impl FnMut(u32) -> Lanes) -> Lanes {
    let mut least = [0; LANES];
    let mut first = 0;
    loop {
        let reached = window(first);
        let mut is_open = false;
        for lane in 0..LANES {
            least[lane] += if least[lane] == first { reached[lane].trailing_ones() } else { 0 };
            is_open |= least[lane] == first + 32;
        }
        if !is_open {
            return least;
        }
        first += 32;
    }
}
