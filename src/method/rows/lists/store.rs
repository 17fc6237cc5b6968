//! The lists that are still to be read: in memory while there is room, and in one file for each front in which they die.
//!
//! Spilling and saving a checkpoint are one write, unless the user has named another place for scratch.

use super::cursor::Cursor;
use super::parcel::Parcel;
use super::places::{Place, Places};
use crate::error::{Error, Result};
use crate::method::{Checkpoints, Job, Payload, SavedParcel, ScratchFile, Spilled};
use crate::system::lock;
use rayon::prelude::*;
use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::{Arc, Mutex};

pub struct Store<'a> {
    job: &'a Job<'a>,
    pub places: Places,
    /// A number is used again once its parcel has died.
    parcels: Vec<Option<Parcel>>,
    free_numbers: Vec<usize>,
    /// By the front in which their lists die.
    files: Mutex<BTreeMap<(u32, Disk), Appended>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Disk {
    Checkpoint,
    Scratch,
}

struct Appended {
    file: Arc<ScratchFile>,
    length: u64,
}

impl<'a> Store<'a> {
    pub fn new(job: &'a Job<'a>, heads: usize) -> Self {
        let places = Places(bytemuck::zeroed_vec(heads));
        Self { job, places, parcels: Vec::new(), free_numbers: Vec::new(), files: Mutex::default() }
    }

    /// For a head of an earlier band. `None` if it has no loss.
    #[inline]
    pub fn cursor(&self, head_serial: usize) -> Option<Cursor<'_>> {
        let Place::InParcel { number, start } = self.places.get(head_serial) else { return None };
        Some(Cursor::new(self.parcels[number].as_ref().expect("a list outlives its readers"), start))
    }

    pub fn add(&mut self, parcels: Vec<Parcel>) {
        let mut keep = |parcel| {
            let number = self.free_numbers.pop().unwrap_or_else(|| {
                self.parcels.push(None);
                self.parcels.len() - 1
            });
            self.parcels[number] = Some(parcel);
            number
        };
        let numbers: Vec<usize> = parcels.into_iter().map(&mut keep).collect();
        numbers.into_par_iter().for_each(|number| {
            let lists = self.parcels[number].iter().flat_map(Parcel::lists);
            lists.for_each(|(head_serial, start)| self.places.set(head_serial, Place::InParcel { number, start }));
        });
    }

    /// Drops what no front after this one reads.
    pub fn retire(&mut self, front: u32) {
        let mut dead = Vec::new();
        for (number, parcel) in self.parcels.iter_mut().enumerate() {
            if let Some(parcel) = parcel.take_if(|parcel| parcel.label.dies <= front) {
                dead.push(parcel);
                self.free_numbers.push(number);
            }
        }
        dead.into_par_iter().for_each(drop);
        lock(&self.files).retain(|&(dies, _), _| dies > front);
    }

    pub fn live(&self) -> impl Iterator<Item = &Parcel> {
        self.parcels.iter().flatten()
    }

    /// Of the live parcels.
    pub fn numbers(&self) -> Vec<usize> {
        (0..self.parcels.len()).filter(|&number| self.parcels[number].is_some()).collect()
    }

    pub fn copy_of(&self, number: usize) -> Result<Parcel> {
        self.parcels[number].as_ref().expect("it is live").copy()
    }

    pub fn unsaved_bytes(&self) -> u64 {
        self.live().filter(|parcel| parcel.saved.get().is_none()).map(|parcel| parcel.length() as u64).sum()
    }

    /// Spills until at most `room` bytes are in memory.
    pub fn shrink_to(&mut self, room: u64) -> Result<()> {
        let mut resident: u64 = self.live().map(Parcel::resident_bytes).sum();
        if resident <= room {
            return Ok(());
        }
        let mut parcels = std::mem::take(&mut self.parcels);
        let mut in_memory: Vec<_> = parcels.iter_mut().flatten().filter(|parcel| parcel.bytes().is_some()).collect();
        // A list with a short life has few readers.
        in_memory.sort_by_key(|parcel| (parcel.label.is_short, parcel.label.dies - parcel.label.born));
        let spilled = in_memory.into_iter().try_for_each(|parcel| {
            if resident > room {
                self.spill(parcel)?;
                resident -= parcel.resident_bytes();
                parcel.leave_memory();
            }
            Ok(())
        });
        self.parcels = parcels;
        spilled
    }

    fn spilling_disk(&self) -> Disk {
        if self.job.checkpoints.is_some() && self.job.resources.scratch.is_none() {
            Disk::Checkpoint
        } else {
            Disk::Scratch
        }
    }

    /// Takes `length` bytes of the file for lists that die in this front: at `offset`, or else at its end.
    fn reserve(&self, dies: u32, disk: Disk, offset: Option<u64>, length: u64) -> Result<(Arc<ScratchFile>, u64)> {
        let mut files = lock(&self.files);
        let appended = match files.entry((dies, disk)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let file = match self.job.checkpoints.filter(|_| disk == Disk::Checkpoint) {
                    Some(checkpoints) => ScratchFile::named(&checkpoints.lists_file(dies))?,
                    None => ScratchFile::unnamed(&self.job.spill_store.directory)?,
                };
                entry.insert(Appended { file, length: 0 })
            }
        };
        let offset = offset.unwrap_or(appended.length);
        appended.length = appended.length.max(offset + length);
        Ok((appended.file.clone(), offset))
    }

    fn write(&self, parcel: &Parcel, disk: Disk) -> Result<()> {
        let read_back = parcel.bytes().is_none().then(|| parcel.copy()).transpose()?;
        let bytes = read_back.as_ref().unwrap_or(parcel).bytes().expect("it is in memory");
        let length = bytes.len() as u64;
        let (file, offset) = self.reserve(parcel.label.dies, disk, None, length)?;
        let written = Spilled::write(file, offset, bytes)?;
        if disk == self.spilling_disk() {
            parcel.spilled.get_or_init(|| written);
        }
        if disk == Disk::Checkpoint {
            parcel.saved.get_or_init(|| SavedParcel {
                label: parcel.label,
                offset,
                length,
                checksum: crc32fast::hash(bytes),
            });
        }
        Ok(())
    }

    fn spill(&self, parcel: &Parcel) -> Result<()> {
        if parcel.spilled.get().is_some() { Ok(()) } else { self.write(parcel, self.spilling_disk()) }
    }

    /// Every front up to this one must be closed. `tile_width` fixes how the lists are cut into pages.
    pub fn save(&self, checkpoints: &dyn Checkpoints, front: u32, tile_width: usize) -> Result<()> {
        self.live()
            .filter(|parcel| parcel.saved.get().is_none())
            .try_for_each(|parcel| self.write(parcel, Disk::Checkpoint))?;
        let parcels = self.live().map(|parcel| *parcel.saved.get().expect("it has been written")).collect();
        checkpoints.save(front, Payload::Lists { tile_width: tile_width as u64, parcels }, &mut |_| Ok(()))
    }

    /// Takes up the lists of the job's checkpoint, if it has one, and keeps `room` bytes of them in memory.
    pub fn restore(&mut self, tile_width: usize, room: u64) -> Result<()> {
        let Some(Payload::Lists { tile_width: saved_width, mut parcels }) = self.job.restore(&mut |_| Ok(()))? else {
            return Ok(());
        };
        if saved_width != tile_width as u64 {
            return Err(Error::bad_input("the checkpoint is of another version of chomp. Finish with that one"));
        }
        let mut resident = 0;
        // Short lists have the first claim on memory.
        parcels.sort_by_key(|saved| !saved.label.is_short);
        for saved @ SavedParcel { label, offset, length, checksum } in parcels {
            self.job.check_cancelled()?;
            let (file, _) = self.reserve(label.dies, Disk::Checkpoint, Some(offset), length)?;
            let parcel = Parcel::filled_by(label, length as usize, |bytes| file.read_at(offset, bytes))?;
            let bytes = parcel.bytes().unwrap_or_default();
            if crc32fast::hash(bytes) != checksum {
                return Err(file.changed());
            }
            if self.spilling_disk() == Disk::Checkpoint {
                parcel.spilled.get_or_init(|| Spilled::existing(file, offset, bytes));
            }
            parcel.saved.get_or_init(|| saved);
            resident += parcel.resident_bytes();
            if resident > room {
                self.spill(&parcel)?;
            }
            self.add(vec![parcel]);
            if resident > room {
                self.parcels.last_mut().into_iter().flatten().for_each(Parcel::leave_memory);
            }
        }
        Ok(())
    }
}
