//! Holds finished data until it is needed: in memory while there is room, else in scratch files.

use super::cost::Cost;
use crate::error::{Error, ErrorKind, Result};
use crate::system::lock;
use bytemuck::Pod;
use std::borrow::Cow;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// A file's space comes back when its last item is dropped, so files are kept short. But each stays open, so they
/// grow with the size of the job.
const LEAST_FILE_BYTES: u64 = 64 << 20;
/// Each piece of this many bytes has a checksum, so that the end of an item can be read without its start.
const PIECE: usize = 16 << 10;

pub struct Shelf {
    room: u64,
    file_bytes: u64,
    used: AtomicU64,
    directory: PathBuf,
    /// The file being filled, and its length. Files have no name, so even `kill -9` leaves none behind.
    file: Mutex<Option<(Arc<File>, u64)>>,
}

pub struct Shelved<'a, T: Pod> {
    shelf: &'a Shelf,
    place: Place<T>,
}

enum Place<T> {
    Memory(Box<[T]>),
    Disk { file: Arc<File>, offset: u64, len: usize, checksums: Box<[u32]> },
}

impl Shelf {
    pub fn new(room: u64, directory: PathBuf) -> Self {
        Self { room, file_bytes: LEAST_FILE_BYTES, used: AtomicU64::new(0), directory, file: Mutex::new(None) }
    }

    pub fn for_run(cost: Cost, directory: PathBuf) -> Self {
        const FILES: u64 = 100;
        Self { file_bytes: LEAST_FILE_BYTES.max(cost.scratch_disk / FILES), ..Self::new(cost.shelf_bytes, directory) }
    }

    pub fn put<T: Pod>(&self, items: Vec<T>) -> Result<Shelved<'_, T>> {
        let bytes = size_of_val(&items[..]) as u64;
        if self.used.fetch_update(Relaxed, Relaxed, |used| Some(used + bytes).filter(|&used| used <= self.room)).is_ok()
        {
            return Ok(Shelved { shelf: self, place: Place::Memory(items.into()) });
        }
        self.spill(&items)
    }

    /// Writes to a scratch file, whatever room is left.
    pub fn spill<T: Pod>(&self, items: &[T]) -> Result<Shelved<'_, T>> {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        let (file, offset) = self.reserve(bytes.len() as u64).map_err(|cause| self.failure(cause))?;
        file.write_all_at(bytes, offset).map_err(|cause| self.failure(cause))?;
        let checksums = bytes.chunks(PIECE).map(crc32fast::hash).collect();
        Ok(Shelved { shelf: self, place: Place::Disk { file, offset, len: items.len(), checksums } })
    }

    fn reserve(&self, bytes: u64) -> std::io::Result<(Arc<File>, u64)> {
        let mut current = lock(&self.file);
        let (file, offset) = match current.take() {
            Some((file, length)) if length < self.file_bytes => (file, length),
            _ => (Arc::new(tempfile::tempfile_in(&self.directory)?), 0),
        };
        *current = Some((file.clone(), offset + bytes));
        Ok((file, offset))
    }

    fn failure(&self, cause: std::io::Error) -> Error {
        Error::io(format_args!("use a scratch file in {}", self.directory.display()), cause)
    }
}

impl<T: Pod> Shelved<'_, T> {
    pub fn len(&self) -> usize {
        match &self.place {
            Place::Memory(items) => items.len(),
            Place::Disk { len, .. } => *len,
        }
    }

    /// The items from number `first` on.
    pub fn read(&self, first: usize) -> Result<Cow<'_, [T]>> {
        match &self.place {
            Place::Memory(items) => Ok(items[first..].into()),
            Place::Disk { len, .. } => {
                let skipped = first % (PIECE / size_of::<T>());
                let mut items = vec![T::zeroed(); len - first + skipped];
                self.read_into(first - skipped, &mut items)?;
                items.drain(..skipped);
                Ok(items.into())
            }
        }
    }

    /// Fills `items` with those from number `first`, which starts a piece, to the last.
    pub fn read_into(&self, first: usize, items: &mut [T]) -> Result<()> {
        let (file, offset, checksums) = match &self.place {
            Place::Memory(held) => {
                items.copy_from_slice(&held[first..]);
                return Ok(());
            }
            Place::Disk { file, offset, checksums, .. } => (file, offset, checksums),
        };
        let (bytes, start): (&mut [u8], _) = (bytemuck::cast_slice_mut(items), first * size_of::<T>());
        file.read_exact_at(bytes, offset + start as u64).map_err(|cause| self.shelf.failure(cause))?;
        if bytes.chunks(PIECE).map(crc32fast::hash).eq(checksums[start / PIECE..].iter().copied()) {
            return Ok(());
        }
        let message = format!(
            "a scratch file in {} has changed since it was written. Committed layers are safe: check the disk, then run the same command again",
            self.shelf.directory.display()
        );
        Err(Error::new(ErrorKind::Io, message))
    }
}

impl<T: Pod> Drop for Shelved<'_, T> {
    fn drop(&mut self) {
        if let Place::Memory(items) = &self.place {
            self.shelf.used.fetch_sub(size_of_val(&**items) as u64, Relaxed);
        }
    }
}

#[test]
fn a_changed_byte_of_a_scratch_file_is_noticed_by_every_read_that_covers_it() {
    let (shelf, items) = (Shelf::new(0, std::env::temp_dir()), Vec::from_iter(0..9000_u64));
    let shelved = shelf.put(items.clone()).unwrap();
    for first in [0, 1, 2047, 2048, 8999, 9000] {
        assert_eq!(*shelved.read(first).unwrap(), items[first..]);
    }
    lock(&shelf.file).as_ref().unwrap().0.write_all_at(&[0xff], 5000 * 8 + 7).unwrap();
    assert!([0, 4096, 5000].iter().all(|&first| shelved.read(first).unwrap_err().to_string().contains("has changed")));
    assert_eq!(*shelved.read(6144).unwrap(), items[6144..]);
}
