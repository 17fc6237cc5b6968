//! Holds finished data until it is needed: in memory while there is room, else in scratch files.

use super::cost::Cost;
use super::scratch::{PIECE, ScratchFile, Spilled};
use crate::error::Result;
use crate::system::{lock, zeroed_buffer};
use bytemuck::Pod;
use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

/// A file's space comes back when its last item is dropped, so files are kept short. But each stays open, so they
/// grow with the size of the job.
const LEAST_FILE_BYTES: u64 = 64 << 20;

pub struct SpillStore {
    room: u64,
    file_bytes: u64,
    /// Relaxed: it is only a count, and each change to it is one atomic step.
    used: AtomicU64,
    pub directory: PathBuf,
    /// The file being filled, and its length.
    file: Mutex<Option<(Arc<ScratchFile>, u64)>>,
}

pub struct Spillable<'a, T: Pod> {
    spill_store: &'a SpillStore,
    place: Place<T>,
}

enum Place<T> {
    Memory(Box<[T]>),
    Disk(Spilled),
}

impl SpillStore {
    pub fn new(room: u64, directory: PathBuf) -> Self {
        Self { room, file_bytes: LEAST_FILE_BYTES, used: AtomicU64::new(0), directory, file: Mutex::new(None) }
    }

    pub fn for_run(cost: Cost, directory: PathBuf) -> Self {
        const FILES: u64 = 100;
        Self { file_bytes: LEAST_FILE_BYTES.max(cost.scratch_disk / FILES), ..Self::new(cost.spill_room, directory) }
    }

    pub fn spare_bytes(&self) -> u64 {
        self.room - self.used.load(Relaxed)
    }

    pub fn put<T: Pod>(&self, items: Vec<T>) -> Result<Spillable<'_, T>> {
        let bytes = size_of_val(&items[..]) as u64;
        if crate::system::take_room(&self.used, bytes, self.room) {
            return Ok(Spillable { spill_store: self, place: Place::Memory(items.into()) });
        }
        self.spill(&items)
    }

    /// Writes to a scratch file, whatever room is left.
    pub fn spill<T: Pod>(&self, items: &[T]) -> Result<Spillable<'_, T>> {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        let (file, offset) = self.reserve(bytes.len() as u64)?;
        Ok(Spillable { spill_store: self, place: Place::Disk(Spilled::write(file, offset, bytes)?) })
    }

    fn reserve(&self, bytes: u64) -> Result<(Arc<ScratchFile>, u64)> {
        let mut current = lock(&self.file);
        let (file, offset) = match current.take() {
            Some((file, length)) if length < self.file_bytes => (file, length),
            _ => (ScratchFile::unnamed(&self.directory)?, 0),
        };
        *current = Some((file.clone(), offset + bytes));
        Ok((file, offset))
    }
}

impl<T: Pod> Spillable<'_, T> {
    pub fn len(&self) -> usize {
        match &self.place {
            Place::Memory(items) => items.len(),
            Place::Disk(spilled) => spilled.length / size_of::<T>(),
        }
    }

    /// The items from number `first` on.
    pub fn read(&self, first: usize) -> Result<Cow<'_, [T]>> {
        self.read_part(first..self.len())
    }

    pub fn read_part(&self, part: Range<usize>) -> Result<Cow<'_, [T]>> {
        let spilled = match &self.place {
            Place::Memory(items) => return Ok(items[part].into()),
            Place::Disk(_) if part.is_empty() => return Ok(Cow::default()),
            Place::Disk(spilled) => spilled,
        };
        let piece = PIECE / size_of::<T>();
        let first = part.start / piece * piece;
        let mut items = zeroed_buffer(part.end.next_multiple_of(piece).min(self.len()) - first);
        spilled.read_into(first * size_of::<T>(), bytemuck::cast_slice_mut(&mut items))?;
        items.truncate(part.end - first);
        items.drain(..part.start - first);
        Ok(items.into())
    }
}

impl<T: Pod> Drop for Spillable<'_, T> {
    fn drop(&mut self) {
        if let Place::Memory(items) = &self.place {
            self.spill_store.used.fetch_sub(size_of_val(&**items) as u64, Relaxed);
        }
    }
}

#[test]
fn a_changed_byte_of_a_scratch_file_is_noticed_by_every_read_that_covers_it() {
    let spill_store = SpillStore::new(0, std::env::temp_dir());
    let items = Vec::from_iter(0..9000_u64);
    let spillable = spill_store.put(items.clone()).unwrap();
    for first in [0, 1, 2047, 2048, 8999, 9000] {
        assert_eq!(*spillable.read(first).unwrap(), items[first..]);
    }
    assert_eq!(*spillable.read_part(700..1030).unwrap(), items[700..1030]);
    std::os::unix::fs::FileExt::write_all_at(&lock(&spill_store.file).as_ref().unwrap().0.file, &[0xff], 5000 * 8 + 7)
        .unwrap();
    assert!(
        [0, 4096, 5000].iter().all(|&first| spillable.read(first).unwrap_err().to_string().contains("has changed"))
    );
    assert_eq!(*spillable.read(6144).unwrap(), items[6144..]);
}
