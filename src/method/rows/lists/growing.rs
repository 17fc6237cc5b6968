//! The lists of the band under way, which later heads of that band read while they are still being written.

use super::places::Places;
use crate::kernel::SPARE_BYTES;
use crate::system::sync::{Mutex, OnceLock};
use rayon::prelude::*;
use std::ops::RangeInclusive;

/// The rest of a list. Its writer sets it, and readers wait for that.
pub type Link = OnceLock<Next>;

pub enum Next {
    Piece(Box<Piece>),
    /// In place of the first piece.
    NoLoss,
    /// The band has failed, or was cancelled.
    Abandoned,
}

pub struct Piece {
    /// Whole pages, and the spare bytes that the decoder needs.
    pub bytes: Vec<u8>,
    pub next: Link,
}

/// Sets a link to these pages, and returns the next link unless the list is abandoned.
pub fn append<'a>(link: &'a Link, pages: &[u8]) -> Option<&'a Link> {
    let piece = || Next::Piece(Box::new(Piece { bytes: [pages, &[0; SPARE_BYTES]].concat(), next: Link::new() }));
    if let Next::Piece(piece) = link.get_or_init(piece) { Some(&piece.next) } else { None }
}

pub struct GrowingLists {
    pub fronts: RangeInclusive<usize>,
    /// One for each head before the last front, in the order in which they were first asked for.
    lists: Vec<Link>,
    numbered: Mutex<usize>,
}

impl GrowingLists {
    pub fn new(fronts: RangeInclusive<usize>, heads: usize) -> Self {
        Self { fronts, lists: std::iter::repeat_with(Link::new).take(heads).collect(), numbered: Mutex::new(0) }
    }

    /// The start of a head's list. A reader may ask before the writer does.
    #[inline]
    pub fn list(&self, places: &Places, head_serial: usize) -> &Link {
        &self.lists[places.growing_number(head_serial, &self.numbered)]
    }

    /// Wakes every reader, now or when it comes to the end of what is written.
    pub fn abandon(&self) {
        for mut link in &self.lists {
            while let Next::Piece(piece) = link.get_or_init(|| Next::Abandoned) {
                link = &piece.next;
            }
        }
    }

    /// Frees the lists on all threads, since there may be many.
    pub fn free(self) {
        self.lists.into_par_iter().for_each(drop);
    }
}
