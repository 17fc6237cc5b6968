//! The bitmaps that heads hand on.
//!
//! A *strand* has a bit for each body: "under this head, the body loses, or a bite in this row of the head wins". The
//! heads that are bitten down to this one at the end of that row take it as their own bitmap for the row. It is cut
//! into the bodies' segments. So it widens by gaining a segment, and spills a segment at a time.

use crate::error::Result;
use crate::kernel::{Kernel, words_for};
use crate::method::rows::boxes::Sizes;
use crate::method::rows::tile::widen_with;
use crate::method::{SpillStore, Spillable};
use std::borrow::Cow;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub enum Segment<'a> {
    Memory(Vec<u64>),
    Disk(Spillable<'a, u64>),
}

impl Segment<'_> {
    pub fn words(&self) -> Result<Cow<'_, [u64]>> {
        match self {
            Self::Memory(words) => Ok(words.into()),
            Self::Disk(spillable) => spillable.read(0),
        }
    }
}

/// Holds segments: in memory while there is room, else in scratch files.
pub struct Strands<'a> {
    pub sizes: &'a Sizes,
    pub body_rows: usize,
    pub tile_width: usize,
    pub kernel: Kernel,
    pub spill_store: &'a SpillStore,
    pub room: u64,
    /// Relaxed: it is only a count, and each change to it is one atomic step.
    pub held: AtomicU64,
}

impl<'a> Strands<'a> {
    /// How many segments the bodies of this width have.
    pub fn segments(&self, width: usize) -> usize {
        width.saturating_sub(self.tile_width) + 1
    }

    /// The box that a segment has a bit for each diagram of: its rows and width.
    fn box_of(&self, width: usize, segment: usize) -> (usize, usize) {
        if segment == 0 {
            (self.body_rows, width.min(self.tile_width))
        } else {
            (self.body_rows - 1, self.tile_width + segment)
        }
    }

    /// The serial of a segment's first body.
    pub fn origin(&self, segment: usize) -> usize {
        if segment == 0 { 0 } else { self.sizes.before(self.body_rows, self.tile_width + segment) }
    }

    pub fn zeros(&self, width: usize, segment: usize) -> Vec<u64> {
        let (rows, width) = self.box_of(width, segment);
        vec![0; words_for(self.sizes.of(rows, width))]
    }

    pub fn keep(&self, words: Vec<u64>) -> Result<Segment<'a>> {
        let bytes = words.capacity() as u64 * 8;
        if crate::system::take_room(&self.held, bytes, self.room) {
            Ok(Segment::Memory(words))
        } else {
            self.spill_store.spill(&words).map(Segment::Disk)
        }
    }

    pub fn take(&self, segment: Segment<'a>) -> Result<Vec<u64>> {
        match segment {
            Segment::Memory(words) => {
                self.held.fetch_sub(words.capacity() as u64 * 8, Relaxed);
                Ok(words)
            }
            Segment::Disk(spillable) => spillable.read(0).map(Cow::into_owned),
        }
    }

    /// From the last segment for bodies of `width - 1` columns, makes the last for those of `width`.
    pub fn widened(&self, last: &[u64], width: usize) -> Vec<u64> {
        let (rows, _) = self.box_of(width, self.segments(width) - 1);
        let length = words_for(self.sizes.of(rows, width));
        let mut words = Vec::with_capacity(length);
        if width == self.tile_width + 1 {
            // The new segment grows from the end of the first tile.
            let start = self.sizes.before(self.body_rows, width - 1);
            let count = self.sizes.of(rows, width - 1);
            words.extend((0..count).step_by(64).map(|bit| crate::kernel::bitmap::window(last, start + bit)));
        } else {
            words.extend_from_slice(last);
        }
        words.resize(length, 0);
        widen_with(self.kernel, &mut words, self.sizes, rows, width - 1);
        words
    }
}
