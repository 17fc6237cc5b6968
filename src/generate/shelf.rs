//! Holds finished data until it is needed: in memory while there is room, else in scratch files.

use crate::error::{Error, Result};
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

pub struct Shelf {
    room: u64,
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
    Disk { file: Arc<File>, offset: u64, len: usize },
}

impl Shelf {
    pub fn new(room: u64, directory: PathBuf) -> Self {
        Self { room, used: AtomicU64::new(0), directory, file: Mutex::new(None) }
    }

    pub fn put<T: Pod>(&self, items: Vec<T>) -> Result<Shelved<'_, T>> {
        let bytes = size_of_val(&items[..]) as u64;
        if self.used.fetch_update(Relaxed, Relaxed, |used| Some(used + bytes).filter(|&used| used <= self.room)).is_ok()
        {
            return Ok(Shelved { shelf: self, place: Place::Memory(items.into()) });
        }
        let (file, offset) = self.reserve(bytes).map_err(|cause| self.failure(cause))?;
        file.write_all_at(bytemuck::cast_slice(&items), offset).map_err(|cause| self.failure(cause))?;
        Ok(Shelved { shelf: self, place: Place::Disk { file, offset, len: items.len() } })
    }

    fn reserve(&self, bytes: u64) -> std::io::Result<(Arc<File>, u64)> {
        let mut current = lock(&self.file);
        let (file, offset) = match current.take() {
            Some((file, length)) if length < LEAST_FILE_BYTES.max(self.room / 4) => (file, length),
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
            Place::Disk { file, offset, len } => {
                let mut items = vec![T::zeroed(); len - first];
                let read =
                    file.read_exact_at(bytemuck::cast_slice_mut(&mut items), offset + (first * size_of::<T>()) as u64);
                read.map(|()| items.into()).map_err(|cause| self.shelf.failure(cause))
            }
        }
    }
}

impl<T: Pod> Drop for Shelved<'_, T> {
    fn drop(&mut self) {
        if let Place::Memory(items) = &self.place {
            self.shelf.used.fetch_sub(size_of_val(&**items) as u64, Relaxed);
        }
    }
}
