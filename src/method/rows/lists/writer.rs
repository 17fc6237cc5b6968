//! Writes one head's list, and shows it piece by piece to the later heads of its band.

use super::growing::{Link, Next, append};
use crate::kernel::{Kernel, PAGE_BITS, page, vectorised};

/// A reader is woken for each piece, so a piece has at least this many pages.
const LEAST_PIECE_PAGES: usize = 32;
const MOST_PIECES: usize = 512;

/// How many of a head's bodies make one piece of its list.
pub fn piece_bodies(bodies: usize) -> usize {
    (bodies / MOST_PIECES).max(LEAST_PIECE_PAGES * PAGE_BITS)
}

pub struct ListWriter<'a> {
    kernel: Kernel,
    pages: Vec<u8>,
    has_losses: bool,
    /// The serial of the first body in the page that is being filled.
    page_start: usize,
    offsets: Vec<u16>,
    /// Where the next piece goes, if any head of the band may read it.
    link: Option<&'a Link>,
    shown_bytes: usize,
    piece_bodies: usize,
    /// The next piece is shown once the pages reach this body.
    piece_end: usize,
}

impl<'a> ListWriter<'a> {
    pub fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            pages: Vec::new(),
            has_losses: false,
            page_start: 0,
            offsets: Vec::new(),
            link: None,
            shown_bytes: 0,
            piece_bodies: 0,
            piece_end: 0,
        }
    }

    pub fn begin(&mut self, bodies: usize, link: Option<&'a Link>) {
        self.pages.clear();
        self.has_losses = false;
        self.link = link;
        self.shown_bytes = 0;
        self.piece_bodies = piece_bodies(bodies);
        self.piece_end = self.piece_bodies;
    }

    /// A segment starts a new page.
    pub fn begin_segment(&mut self, first_body: usize) {
        self.page_start = first_body;
    }

    /// Each place is counted from the body of serial `start`.
    pub fn add_losses(&mut self, start: usize, mut places: &[u32]) {
        #[cfg(test)]
        {
            places = crate::method::faults::drop_a_loss(places);
        }
        self.has_losses |= !places.is_empty();
        loop {
            let room = (self.page_start + PAGE_BITS).saturating_sub(start);
            let (within, later) = places.split_at(places.partition_point(|&place| (place as usize) < room));
            let to_offset = start.wrapping_sub(self.page_start) as u16;
            self.offsets.extend(within.iter().map(|&place| (place as u16).wrapping_add(to_offset)));
            if later.is_empty() {
                return;
            }
            self.close_page();
            places = later;
        }
    }

    pub fn end_segment(&mut self, end_body: usize) {
        while self.page_start < end_body {
            self.close_page();
        }
    }

    /// Returns the list's pages, unless it has no loss.
    pub fn finish(&mut self) -> Option<&[u8]> {
        if self.has_losses || self.shown_bytes > 0 {
            self.show_piece();
        } else if let Some(link) = self.link {
            link.get_or_init(|| Next::NoLoss);
        }
        self.has_losses.then_some(&self.pages)
    }

    fn close_page(&mut self) {
        vectorised!(self.kernel, |_| page::encode(&self.offsets, &mut self.pages));
        self.offsets.clear();
        self.page_start += PAGE_BITS;
        if self.page_start >= self.piece_end {
            self.show_piece();
        }
    }

    fn show_piece(&mut self) {
        if self.shown_bytes < self.pages.len() {
            self.link = self.link.and_then(|link| append(link, &self.pages[self.shown_bytes..]));
        }
        self.shown_bytes = self.pages.len();
        self.piece_end = self.page_start + self.piece_bodies;
    }
}
