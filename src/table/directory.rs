//! A table's directory: which of its files are ours, and a generator's lock on it.

use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::system::files::{entries, length};
use crate::system::{Holder, file_number, locks};
use std::cell::Cell;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// A file with this name marks a directory as a table, even one whose database no longer opens.
pub const MARKER: &str = "CHOMP";
/// The directory for a generator's unfinished files.
pub const STAGING: &str = "staging";
/// The state from which a staged method resumes.
pub const CHECKPOINT: &str = "CHOMP.checkpoint";

/// The SST files, oldest first, each with its number.
pub fn data_files(path: &Path) -> Result<Vec<(u64, PathBuf)>> {
    let mut files: Vec<_> =
        entries(path)?.into_iter().filter_map(|file| Some((file_number(&file, "", ".sst")?, file))).collect();
    files.sort_unstable();
    Ok(files)
}

/// Whether a table's creation got past its header, after which the marker is filled in and layers arrive. Until then
/// there is nothing to lose, and nothing is damage.
pub fn is_established(path: &Path) -> Result<bool> {
    Ok(length(&path.join(MARKER))? > Some(0) || data_files(path)?.len() > 1)
}

/// Whether a table may be started here: the directory is new, empty or marked.
pub fn is_free_or_marked(path: &Path) -> Result<bool> {
    let is_empty = crate::system::files::is_empty(path)?;
    Ok(is_empty && !path.as_os_str().is_empty() && !path.ancestors().any(Path::is_file) || path.join(MARKER).is_file())
}

pub fn occupied(path: &Path) -> Error {
    let message = format!("{} holds something that is not a chomp table", path.display());
    Error::with_remedy(ErrorKind::NoTable, message, Remedy::OtherDirectory)
}

/// The manifest as it is now. Every commit changes it, and another table in the same place has another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ManifestVersion {
    inode: u64,
    length: u64,
    modified: SystemTime,
}

/// `None` if there is no manifest.
pub fn manifest_version(path: &Path) -> Option<ManifestVersion> {
    // A garbled name may be that of the directory itself, which changes all the time.
    let manifest = path
        .join(fs::read_to_string(path.join("CURRENT")).ok()?.trim())
        .metadata()
        .ok()
        .filter(fs::Metadata::is_file)?;
    Some(ManifestVersion { inode: manifest.ino(), length: manifest.len(), modified: manifest.modified().ok()? })
}

/// Whether a generator has the table's lock, on this node or another.
pub fn has_generator(path: &Path) -> bool {
    File::open(path.join(MARKER)).is_ok_and(|marker| matches!(marker.try_lock_shared(), Err(TryLockError::WouldBlock)))
        || File::open(path.join("LOCK")).is_ok_and(|lock| locks::is_locked(&lock))
}

/// Whether a generator may be at work, even on a node whose locks this one cannot see.
pub fn may_be_written(path: &Path) -> bool {
    /// A generator notes its progress there every second. This allows for clocks that differ.
    const SILENCE: Duration = Duration::from_secs(60);
    let changed = path.join(STAGING).metadata().and_then(|staging| staging.modified());
    has_generator(path) || changed.is_ok_and(|changed| changed.elapsed().unwrap_or_default() < SILENCE)
}

/// Returns false if a generator has the lock.
fn lock_marker(marker: &File) -> io::Result<bool> {
    loop {
        match marker.try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::Error(cause)) => return Err(cause),
            // Readers share the lock for the moment that they take to open. Only a generator keeps it to itself.
            Err(TryLockError::WouldBlock) if marker.try_lock_shared().is_err() => return Ok(false),
            Err(TryLockError::WouldBlock) => marker.unlock()?,
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}

fn in_use(path: &Path) -> Error {
    let message = format!("the table at {} is in use by another generator", path.display());
    Error::with_remedy(ErrorKind::InUse, message, Remedy::OtherDirectoryOrWait)
}

fn without_locks(path: &Path, cause: &io::Error) -> Error {
    let message = format!(
        "cannot lock {} ({cause}), and without locks two generators could ruin one table. Mount its file system with locks, or generate on another disk and copy the directory: reading needs none",
        path.display()
    );
    Error::new(ErrorKind::Io, message)
}

/// The exclusive right to write a table. Dropping it clears the staging files.
pub struct Lock {
    pub path: PathBuf,
    /// On SMB a lock is mandatory, so the marker is read and written through this descriptor alone.
    marker: File,
    database_lock: File,
}

impl Lock {
    /// Creates the directory and its marker if need be.
    pub fn take(path: &Path) -> Result<Self> {
        let failed = |cause| Error::io(format_args!("write to {}", path.display()), cause);
        fs::create_dir_all(path).map_err(failed)?;
        let take = |name: &str, try_lock: fn(&File) -> io::Result<bool>| {
            let has_failed_to_lock = Cell::new(false);
            let try_lock = |file: &File| try_lock(file).inspect_err(|_| has_failed_to_lock.set(true));
            match locks::open_locked(&path.join(name), try_lock) {
                Ok(file) => file.ok_or_else(|| in_use(path)),
                Err(cause) if has_failed_to_lock.get() => Err(without_locks(path, &cause)),
                Err(cause) => Err(failed(cause)),
            }
        };
        let marker = take(MARKER, lock_marker)?;
        // The marker's lock may be local to this node. RocksDB's is not, so take that before anything is deleted.
        let database_lock = take("LOCK", |file| locks::try_lock(file, Holder::Process))?;
        let lock = Self { path: path.into(), marker, database_lock };
        lock.clear_staging();
        fs::create_dir(lock.staging()).map_err(failed)?;
        Ok(lock)
    }

    pub fn staging(&self) -> PathBuf {
        self.path.join(STAGING)
    }

    fn clear_staging(&self) {
        // If this fails, so does creating the directory again, which is reported.
        let _ = fs::remove_dir_all(self.staging());
    }

    /// Deletes what is left of a creation that stopped before its first layer.
    pub fn clear_unestablished(&self) -> Result<()> {
        if is_established(&self.path)? {
            return Ok(());
        }
        let is_ours = |file: &PathBuf| {
            let numbered = [("", ".sst"), ("MANIFEST-", ""), ("OPTIONS-", "")];
            file.ends_with("CURRENT")
                || numbered.iter().any(|(prefix, suffix)| file_number(file, prefix, suffix).is_some())
        };
        let cleared = entries(&self.path)?.into_iter().filter(is_ours).try_for_each(fs::remove_file);
        cleared.map_err(|cause| Error::io(format_args!("clear {}", self.path.display()), cause))
    }

    pub fn marker_text(&self) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        let read = (&self.marker).rewind().and_then(|()| (&self.marker).read_to_end(&mut text));
        read.map(|_| text).map_err(|cause| Error::io(format_args!("read {}", self.path.display()), cause))
    }

    pub fn append_to_marker(&self, text: &str) -> Result<()> {
        let written = (&self.marker).write_all(text.as_bytes());
        written.map_err(|cause| Error::io(format_args!("write to {}", self.path.display()), cause))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing the database released its lock, and another node may have taken it since.
        if matches!(locks::try_lock(&self.database_lock, Holder::Process), Ok(true)) {
            self.clear_staging();
        }
    }
}
