//! Where each head's list is.

use crate::system::sync::{AtomicU64, Mutex, lock};
use std::sync::atomic::Ordering::Relaxed;

pub const BYTES_PER_HEAD: usize = size_of::<u64>();
/// A coded place is a parcel's number, from 1, above this many bits of offset; or a growing list's number below them.
const OFFSET_BITS: u32 = 40;

#[derive(Clone, Copy)]
pub enum Place {
    Nowhere,
    /// Among the growing lists of its band. Once that is over, it means that the head has no loss.
    Growing(usize),
    InParcel {
        number: usize,
        start: usize,
    },
}

/// By a head's serial.
pub struct Places(pub Vec<AtomicU64>);

impl Places {
    #[inline]
    pub fn get(&self, head_serial: usize) -> Place {
        // Relaxed: a place is only a number. The list there is handed over by its link, or by the end of its band.
        let coded = self.0[head_serial].load(Relaxed) as usize;
        match (coded >> OFFSET_BITS, coded % (1 << OFFSET_BITS)) {
            (0, 0) => Place::Nowhere,
            (0, number) => Place::Growing(number - 1),
            (number, start) => Place::InParcel { number: number - 1, start },
        }
    }

    pub fn set(&self, head_serial: usize, place: Place) {
        let coded = match place {
            Place::Nowhere => 0,
            Place::Growing(number) => number + 1,
            Place::InParcel { number, start } => (number + 1) << OFFSET_BITS | start,
        };
        // Relaxed: as above.
        self.0[head_serial].store(coded as u64, Relaxed);
    }

    /// The number of a head's growing list. Whoever asks first, reader or writer, takes the next from `numbered`.
    #[inline]
    pub fn growing_number(&self, head_serial: usize, numbered: &Mutex<usize>) -> usize {
        if let Place::Growing(number) = self.get(head_serial) {
            return number;
        }
        let mut numbered = lock(numbered);
        if let Place::Growing(number) = self.get(head_serial) {
            return number;
        }
        self.set(head_serial, Place::Growing(*numbered));
        *numbered += 1;
        *numbered - 1
    }
}
