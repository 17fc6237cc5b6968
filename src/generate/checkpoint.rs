//! Saves a staged method's state now and then, with the accounts of its run.
//!
//! The file is only a short cut: if it is lost or fails its checksum, the run solves from the start.

use super::ledger::Accounts;
use crate::bound::Bound;
use crate::error::{Error, ErrorKind, Result};
use crate::method::Layout;
use crate::method::job::{Checkpoints, Get, Put};
use crate::system::lock;
use crate::table::directory;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// A checkpoint is of use only to the version that wrote it, on a machine of the same byte order.
const MAGIC: &[u8] = b"chomp checkpoint\n";
const VERSION: u64 = 1;
/// So that a run which is stopped near its end resumes near its end. Each costs a few per cent of the run.
const SHARES_TO_SAVE_AT: [f64; 2] = [0.4, 0.8];
/// A run that has come this far so soon is not worth saving.
const LEAST_AGE: [Duration; 2] = [Duration::from_secs(2), Duration::from_millis(250)];
const MOST_WORK_LOST: Duration = Duration::from_secs(600);

#[derive(bincode::Encode, bincode::Decode)]
pub struct Saved {
    pub bound: Bound,
    pub layout: Layout,
    pub stage: u32,
    pub accounts: Accounts,
}

/// Adds up the checksum of all that passes.
struct Summed<T>(T, crc32fast::Hasher);

impl Summed<BufReader<File>> {
    fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(BufReader::new(File::open(path)?), crc32fast::Hasher::new()))
    }

    fn fill(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.0.read_exact(bytes).map(|()| self.1.update(bytes))
    }

    /// The bytes of the [`Saved`], or `None` if another version wrote them.
    fn head(&mut self) -> io::Result<Option<Vec<u8>>> {
        let (mut numbers, length) = ([0_u64; 2], self.0.get_ref().metadata()?.len());
        self.fill(&mut [0; MAGIC.len()])?;
        self.fill(bytemuck::cast_slice_mut(&mut numbers))?;
        if numbers[0] != VERSION || numbers[1] > length {
            return Ok(None);
        }
        let mut bytes = vec![0; numbers[1] as usize];
        self.fill(&mut bytes).map(|()| Some(bytes))
    }

    /// Reads to the end. A checksum that follows its data makes the sum of both this constant.
    fn ends_soundly(mut self) -> io::Result<bool> {
        const RESIDUE: u32 = 0x2144_df1c;
        let mut buffer = vec![0; 1 << 18];
        while let count @ 1.. = self.0.read(&mut buffer)? {
            self.1.update(&buffer[..count]);
        }
        Ok(self.1.finalize() == RESIDUE)
    }
}

fn failure(path: &Path, cause: io::Error) -> Error {
    Error::io(format_args!("use the checkpoint {}", path.display()), cause)
}

/// Whether a file may be replaced by a checkpoint: it is one, or does not exist.
pub fn is_replaceable(path: &Path) -> Result<bool> {
    let mut start = Vec::new();
    match File::open(path).and_then(|file| file.take(MAGIC.len() as u64).read_to_end(&mut start)) {
        Err(cause) if directory::is_absent(&cause) => Ok(true),
        read => read.map(|_| MAGIC.starts_with(&start)).map_err(|cause| failure(path, cause)),
    }
}

/// `None` if there is no checkpoint that is whole.
pub fn find(path: &Path) -> Result<Option<Saved>> {
    let read = || {
        let mut file = Summed::open(path)?;
        let Some(head) = file.head()? else { return Ok(None) };
        let decode = || bincode::decode_from_slice(&head, bincode::config::standard()).ok().map(|(saved, _)| saved);
        Ok(file.ends_soundly()?.then(decode).flatten())
    };
    read().or_else(|cause: io::Error| {
        if directory::is_absent(&cause) || cause.kind() == io::ErrorKind::UnexpectedEof {
            Ok(None)
        } else {
            Err(failure(path, cause))
        }
    })
}

fn unfinished(path: &Path) -> PathBuf {
    path.with_added_extension("part")
}

pub fn remove(path: &Path) -> Result<()> {
    [path.into(), unfinished(path)].iter().try_for_each(|file: &PathBuf| match fs::remove_file(file) {
        Err(cause) if !directory::is_absent(&cause) => Err(failure(path, cause)),
        _ => Ok(()),
    })
}

pub struct CheckpointFile<'a> {
    pub path: &'a Path,
    pub bound: &'a Bound,
    pub layout: &'a Layout,
    pub accounts: &'a Mutex<Accounts>,
    /// Returns once every closed stage is stored.
    pub settle: &'a (dyn Fn() -> Result<()> + Sync),
    pub clock: Mutex<Clock>,
}

pub struct Clock {
    /// The share of the work that was done when it was last asked.
    share_done: Option<f64>,
    saved_at: Instant,
    took: Duration,
}

impl Default for Clock {
    fn default() -> Self {
        Self { share_done: None, saved_at: Instant::now(), took: Duration::ZERO }
    }
}

impl Checkpoints for CheckpointFile<'_> {
    fn is_due(&self, share_done: f64) -> bool {
        let mut clock = lock(&self.clock);
        let (before, age) = (clock.share_done.replace(share_done).unwrap_or(share_done), clock.saved_at.elapsed());
        let is_passed = |(share, least_age): (f64, Duration)| before < share && share <= share_done && age >= least_age;
        share_done < 1.0
            && (SHARES_TO_SAVE_AT.into_iter().zip(LEAST_AGE).any(is_passed)
                || age >= MOST_WORK_LOST.max(clock.took * 10))
    }

    fn save(&self, stage: u32, write: &mut dyn FnMut(Put<'_>) -> Result<()>) -> Result<()> {
        let (started, failed) = (Instant::now(), |cause| failure(self.path, cause));
        let saved = Saved {
            bound: self.bound.clone(),
            layout: self.layout.clone(),
            stage,
            accounts: lock(self.accounts).clone(),
        };
        let head = crate::table::format::encode(saved);
        let file = File::create(unfinished(self.path)).map_err(failed)?;
        let mut file = Summed(BufWriter::with_capacity(1 << 18, file), crc32fast::Hasher::new());
        let mut put = |bytes: &[u8]| file.0.write_all(bytes).map(|()| file.1.update(bytes)).map_err(failed);
        [MAGIC, bytemuck::cast_slice(&[VERSION, head.len() as u64]), &head].into_iter().try_for_each(&mut put)?;
        write(&mut |words| put(bytemuck::cast_slice(words)))?;
        file.0.write_all(&file.1.finalize().to_le_bytes()).and_then(|()| file.0.flush()).map_err(failed)?;
        // Only a power cut loses what is not synced, and a short run has little to lose.
        if lock(&self.clock).saved_at.elapsed() >= MOST_WORK_LOST / 10 {
            file.0.get_ref().sync_all().map_err(failed)?;
        }
        (self.settle)()?;
        fs::rename(unfinished(self.path), self.path).map_err(failed)?;
        let mut clock = lock(&self.clock);
        (clock.saved_at, clock.took) = (Instant::now(), started.elapsed());
        Ok(())
    }

    fn restore(&self, read: &mut dyn FnMut(Get<'_>) -> Result<()>) -> Result<()> {
        let failed = |cause| failure(self.path, cause);
        let mut file = Summed::open(self.path).map_err(failed)?;
        file.head().map_err(failed)?;
        read(&mut |words| file.fill(bytemuck::cast_slice_mut(words)).map_err(failed))?;
        if file.ends_soundly().map_err(failed)? {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::Io,
            format!("the checkpoint {} changed while it was read. Try again", self.path.display()),
        ))
    }
}
