//! Lists that were made in one front, and are last read in one front, side by side.
//!
//! Each list is its head's serial and its own length, in eight bytes each, and then its [pages](crate::kernel::page).

use crate::error::{Error, Result};
use crate::kernel::SPARE_BYTES;
use crate::method::{Label, SavedParcel, Spilled};
use crate::system::{Pages, rounded_to_pages};
use std::sync::OnceLock;

pub const LIST_HEADER_BYTES: usize = 16;
/// Shorter lists are kept apart, and spill last: each would cost a read of its own.
pub const SHORT_LIST_BYTES: usize = 8 << 10;
const LEAST_CAPACITY: usize = 32 << 10;
const MOST_GROWTH: usize = 16 << 20;

pub struct Parcel {
    pub label: Label,
    /// The lists' bytes. The spare ones that the decoder needs follow.
    filled: usize,
    memory: Option<Pages>,
    /// Where it is read from once it has left memory.
    pub spilled: OnceLock<Spilled>,
    /// Its place in the checkpoint's files.
    pub saved: OnceLock<SavedParcel>,
}

impl Parcel {
    fn with_capacity(label: Label, capacity: usize) -> Result<Self> {
        let memory = Pages::new(capacity).map_err(|cause| Error::io("get memory for the lists", cause))?;
        Ok(Self { label, filled: 0, memory: Some(memory), spilled: OnceLock::new(), saved: OnceLock::new() })
    }

    /// A parcel whose [bytes](Self::bytes) `fill` writes.
    pub fn filled_by(label: Label, length: usize, fill: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<Self> {
        let mut parcel = Self::with_capacity(label, length)?;
        parcel.memory.iter().for_each(Pages::make_resident);
        parcel.filled = length.saturating_sub(SPARE_BYTES);
        fill(parcel.bytes_mut())?;
        Ok(parcel)
    }

    /// A copy in memory, wherever this one is.
    pub fn copy(&self) -> Result<Self> {
        Self::filled_by(self.label, self.length(), |copy| match self.bytes() {
            Some(bytes) => {
                copy.copy_from_slice(bytes);
                Ok(())
            }
            None => self.spilled.get().expect("a parcel is written before it leaves memory").read_into(0, copy),
        })
    }

    /// Adds a list to the last of `parcels`, or to a new one.
    pub fn add_list(parcels: &mut Vec<Self>, label: Label, head_serial: usize, pages: &[u8]) -> Result<()> {
        let needed = LIST_HEADER_BYTES + pages.len() + SPARE_BYTES;
        if parcels.last().is_none_or(|last| last.filled + needed > last.capacity()) {
            let grown = parcels.last().map_or(LEAST_CAPACITY, |last| (2 * last.capacity()).min(MOST_GROWTH));
            parcels.push(Self::with_capacity(label, grown.max(needed))?);
        }
        let parcel = parcels.last_mut().expect("one was pushed if there was none");
        let free = &mut parcel.memory.as_deref_mut().expect("a new parcel is in memory")[parcel.filled..];
        free[..8].copy_from_slice(&(head_serial as u64).to_le_bytes());
        free[8..LIST_HEADER_BYTES].copy_from_slice(&(pages.len() as u64).to_le_bytes());
        free[LIST_HEADER_BYTES..][..pages.len()].copy_from_slice(pages);
        parcel.filled += LIST_HEADER_BYTES + pages.len();
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.memory.as_ref().map_or(0, |memory| memory.len())
    }

    pub fn length(&self) -> usize {
        self.filled + SPARE_BYTES
    }

    /// `None` once it has left memory.
    #[inline]
    pub fn bytes(&self) -> Option<&[u8]> {
        Some(&self.memory.as_ref()?[..self.length()])
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        let length = self.length();
        self.memory.as_deref_mut().map_or(&mut [], |memory| &mut memory[..length])
    }

    pub fn resident_bytes(&self) -> u64 {
        self.bytes().map_or(0, |bytes| rounded_to_pages(bytes.len()) as u64)
    }

    /// It must have spilled.
    pub fn leave_memory(&mut self) {
        self.memory = None;
    }

    /// Each list's head, and where its pages start. The parcel must be in memory.
    pub fn lists(&self) -> impl Iterator<Item = (usize, usize)> {
        let bytes = &self.bytes().unwrap_or_default()[..self.filled];
        let number_at = |at: usize| Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
        let mut next = 0;
        std::iter::from_fn(move || {
            let head_serial = number_at(next)?;
            let start = next + LIST_HEADER_BYTES;
            next = start + number_at(next + 8)?;
            Some((head_serial, start))
        })
    }
}
