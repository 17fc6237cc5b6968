//! Zeroed memory that is resident only once it is touched, and goes back to the system as soon as it is dropped.
//!
//! Linux allows a process 65,530 mappings. So when there are many, several pieces share one.

use super::lock;
use memmap2::{MmapOptions, MmapRaw, UncheckedAdvice};
use std::io;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};

/// Up to this many mappings, each piece has its own, and so frees its addresses too.
const MOST_LONE_MAPPINGS: usize = 1 << 14;
const LEAST_SHARED_BYTES: usize = 16 << 20;
/// Shared mappings double in size after each this many.
const MAPPINGS_OF_ONE_SIZE: usize = 1 << 10;

/// Relaxed: it is only a count.
static MAPPINGS: AtomicUsize = AtomicUsize::new(0);
/// The mapping that is being shared out, and how much of it is taken.
static SHARED: Mutex<(Weak<Mapping>, usize)> = Mutex::new((Weak::new(), 0));

struct Mapping(MmapRaw);

impl Mapping {
    fn new(length: usize) -> io::Result<Arc<Self>> {
        let memory = MmapRaw::from(MmapOptions::new().len(length).no_reserve_swap().map_anon()?);
        // A huge page would make most of a small piece's unfilled end resident. Not every kernel has them.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::NoHugePage);
        MAPPINGS.fetch_add(1, Relaxed);
        Ok(Arc::new(Self(memory)))
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        MAPPINGS.fetch_sub(1, Relaxed);
    }
}

/// Whole pages of a mapping, which no other piece overlaps.
pub struct Pages {
    mapping: Arc<Mapping>,
    start: usize,
    length: usize,
}

/// The bytes of the whole pages that hold this many.
pub fn rounded_to_pages(bytes: usize) -> usize {
    bytes.next_multiple_of(rustix::param::page_size())
}

impl Pages {
    pub fn new(bytes: usize) -> io::Result<Self> {
        let length = rounded_to_pages(bytes.max(1));
        let Some(excess) = MAPPINGS.load(Relaxed).checked_sub(MOST_LONE_MAPPINGS) else {
            return Ok(Self { mapping: Mapping::new(length)?, start: 0, length });
        };
        let mut shared = lock(&SHARED);
        let (mapping, start) = match shared.0.upgrade() {
            Some(mapping) if shared.1 + length <= mapping.0.len() => (mapping, shared.1),
            _ => (Mapping::new(length.max(LEAST_SHARED_BYTES << (excess / MAPPINGS_OF_ONE_SIZE)))?, 0),
        };
        *shared = (Arc::downgrade(&mapping), start + length);
        Ok(Self { mapping, start, length })
    }

    /// For pages that are about to be filled: one call is cheaper than a fault for each. Not every kernel has it.
    pub fn make_resident(&self) {
        #[cfg(target_os = "linux")]
        let _ = self.mapping.0.advise_range(memmap2::Advice::PopulateWrite, self.start, self.length);
    }
}

impl Deref for Pages {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        // SAFETY: the range is within the mapping, and belongs to this piece alone.
        unsafe { std::slice::from_raw_parts(self.mapping.0.as_ptr().add(self.start), self.length) }
    }
}

impl DerefMut for Pages {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as for reading.
        unsafe { std::slice::from_raw_parts_mut(self.mapping.0.as_mut_ptr().add(self.start), self.length) }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        if self.length < self.mapping.0.len() {
            // On macOS only this advice frees pages.
            #[cfg(target_os = "macos")]
            let advice = UncheckedAdvice::FreeReusable;
            #[cfg(not(target_os = "macos"))]
            let advice = UncheckedAdvice::DontNeed;
            // SAFETY: nothing reads these pages again.
            let _ = unsafe { self.mapping.0.unchecked_advise_range(advice, self.start, self.length) };
        }
    }
}

#[test]
fn pieces_outnumber_the_mappings_that_a_process_may_have() {
    let mut pieces = Vec::from_iter((0..200_000).map(|_| Pages::new(1).unwrap()));
    let marked = || (0..200_000).step_by(998);
    marked().for_each(|number| pieces[number][0] = number as u8);
    // The holes keep the kernel from joining neighbours.
    let kept = Vec::from_iter(pieces.into_iter().step_by(2));
    assert!(marked().all(|number| kept[number / 2][0] == number as u8));
    assert!(MAPPINGS.load(Relaxed) < 20_000);
}
