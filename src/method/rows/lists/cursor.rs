//! Reads a list in order, a page at a time, from memory, from its file, or as it is written.

use super::growing::{Link, Next};
use super::parcel::Parcel;
use crate::error::{Error, Result};
use crate::kernel::{HEADER_BYTES, SPARE_BYTES, page};
use crate::method::{PIECE, Spilled};

/// Reads start with one piece, since most lists are short, and double up to this.
pub const MOST_READ_BYTES: usize = 32 << 10;

pub enum Cursor<'a> {
    /// From the next page on.
    Memory(&'a [u8]),
    Disk(Box<Reader<'a>>),
    /// The rest of one piece, and the link to the next.
    Growing(&'a [u8], &'a Link),
}

pub struct Reader<'a> {
    spilled: &'a Spilled,
    buffer: Vec<u8>,
    /// Where the next page starts in the buffer.
    start: usize,
    /// How much of the buffer has been read.
    filled: usize,
    /// The first byte of the parcel that has not been read.
    unread: usize,
    read_bytes: usize,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn new(parcel: &'a Parcel, start: usize) -> Self {
        match parcel.bytes() {
            Some(bytes) => Self::Memory(&bytes[start..]),
            None => Self::Disk(Box::new(Reader {
                spilled: parcel.spilled.get().expect("a parcel is written before it leaves memory"),
                buffer: Vec::new(),
                start: start % PIECE,
                filled: 0,
                unread: start / PIECE * PIECE,
                read_bytes: PIECE,
            })),
        }
    }

    /// `None` if the head is known by now to have no loss.
    #[inline]
    pub fn of_growing(list: &'a Link) -> Option<Self> {
        (!matches!(list.get(), Some(Next::NoLoss))).then_some(Self::Growing(&[], list))
    }

    /// Bytes that start with the next page.
    #[inline(always)]
    pub fn next_page(&mut self) -> Result<&[u8]> {
        match self {
            Self::Memory(rest) => {
                let page = *rest;
                *rest = &page[page::length(page)..];
                Ok(page)
            }
            Self::Disk(reader) => reader.next_page(),
            Self::Growing(rest, link) => {
                if rest.len() <= SPARE_BYTES {
                    match link.wait() {
                        Next::Piece(piece) => (*rest, *link) = (&piece.bytes, &piece.next),
                        Next::NoLoss => return Ok(&[0; HEADER_BYTES + SPARE_BYTES]),
                        Next::Abandoned => return Err(Error::cancelled()),
                    }
                }
                let page = *rest;
                *rest = &page[page::length(page)..];
                Ok(page)
            }
        }
    }

    /// Where the next page is, if it is in memory.
    #[inline(always)]
    pub fn address(&self) -> *const u8 {
        match self {
            Self::Memory(rest) | Self::Growing(rest, _) => rest.as_ptr(),
            Self::Disk(reader) => reader.buffer.as_ptr().wrapping_add(reader.start),
        }
    }
}

impl Reader<'_> {
    fn next_page(&mut self) -> Result<&[u8]> {
        self.read_at_least(HEADER_BYTES)?;
        let length = page::length(&self.buffer[self.start..]);
        self.read_at_least(length + SPARE_BYTES)?;
        self.start += length;
        Ok(&self.buffer[self.start - length..self.filled])
    }

    fn read_at_least(&mut self, count: usize) -> Result<()> {
        if self.start + count <= self.filled {
            return Ok(());
        }
        let used = self.start.min(self.filled);
        self.buffer.copy_within(used..self.filled, 0);
        self.start -= used;
        self.filled -= used;
        let lacking = (self.start + count - self.filled).next_multiple_of(PIECE);
        let more = lacking.max(self.read_bytes).min(self.spilled.length - self.unread);
        if self.buffer.len() < self.filled + more {
            self.buffer.reserve_exact(self.filled + more + PIECE - self.buffer.len());
            self.buffer.resize(self.filled + more + PIECE, 0);
        }
        self.spilled.read_into(self.unread, &mut self.buffer[self.filled..][..more])?;
        self.filled += more;
        self.unread += more;
        self.read_bytes = (2 * self.read_bytes).min(MOST_READ_BYTES);
        Ok(())
    }
}
