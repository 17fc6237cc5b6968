//! A table's directory: which of its files are ours, and a generator's lock on it.

use crate::error::{Error, ErrorKind, Remedy, Result};
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A file with this name marks a directory as a table, even one whose database no longer opens.
pub const MARKER: &str = "CHOMP";
/// The directory for a generator's unfinished files.
pub const STAGING: &str = "staging";
/// The state from which a staged method resumes.
pub const CHECKPOINT: &str = "CHOMP.checkpoint";

/// The number in a name that RocksDB gives, such as `000012.sst`. A user's `2024.log` has too few digits.
pub fn file_number(path: &Path, prefix: &str, suffix: &str) -> Option<u64> {
    let digits = path.file_name()?.to_str()?.strip_prefix(prefix)?.strip_suffix(suffix)?;
    digits.parse().ok().filter(|number: &u64| format!("{number:06}") == digits)
}

/// A directory that does not exist is empty.
pub fn entries(path: &Path) -> Result<Vec<PathBuf>> {
    match fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()) {
        Err(cause) if is_absent(&cause) => Ok(Vec::new()),
        listed => listed.map_err(|cause| Error::io(format_args!("read {}", path.display()), cause)),
    }
}

/// The SST files, oldest first, each with its number.
pub fn data_files(path: &Path) -> Result<Vec<(u64, PathBuf)>> {
    let mut files: Vec<_> =
        entries(path)?.into_iter().filter_map(|file| Some((file_number(&file, "", ".sst")?, file))).collect();
    files.sort_unstable();
    Ok(files)
}

pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// `None` only if the file is known not to exist.
pub fn length(file: &Path) -> Result<Option<u64>> {
    match file.metadata() {
        Ok(found) => Ok(Some(found.len())),
        Err(cause) if is_absent(&cause) => Ok(None),
        Err(cause) => Err(Error::io(format_args!("read {}", file.display()), cause)),
    }
}

/// Whether a table's creation got past its header, after which the marker is filled in and layers arrive. Until then
/// there is nothing to lose, and nothing is damage.
pub fn is_established(path: &Path) -> Result<bool> {
    Ok(length(&path.join(MARKER))? > Some(0) || data_files(path)?.len() > 1)
}

/// Whether a table may be started here: the directory is new, empty or marked.
pub fn is_free_or_marked(path: &Path) -> Result<bool> {
    // A freshly formatted disk has this one entry.
    let is_empty = entries(path)?.iter().all(|entry| entry.ends_with("lost+found"));
    Ok(is_empty && !path.as_os_str().is_empty() && !path.ancestors().any(Path::is_file) || path.join(MARKER).is_file())
}

pub fn occupied(path: &Path) -> Error {
    let message = format!("{} holds something that is not a chomp table", path.display());
    Error::with_remedy(ErrorKind::NoTable, message, Remedy::OtherDirectory)
}

/// The manifest's name and length. Every commit changes one or the other.
pub type Stamp = Option<(Vec<u8>, u64)>;

pub fn stamp(path: &Path) -> Stamp {
    let manifest = fs::read(path.join("CURRENT")).ok()?;
    let length = path.join(str::from_utf8(&manifest).ok()?.trim()).metadata().ok()?.len();
    Some((manifest, length))
}

/// The exclusive right to write a table. Dropping it clears the staging files.
pub struct Lock {
    pub path: PathBuf,
    _marker: File,
}

impl Lock {
    /// Creates the directory and its marker if need be.
    pub fn take(path: &Path) -> Result<Self> {
        let failed = |cause| Error::io(format_args!("write to {}", path.display()), cause);
        fs::create_dir_all(path).map_err(failed)?;
        let marker = File::options().read(true).append(true).create(true).open(path.join(MARKER)).map_err(failed)?;
        while let Err(refusal) = marker.try_lock() {
            if let TryLockError::Error(cause) = refusal {
                let message = format!(
                    "cannot lock {} ({cause}), and without locks two generators could ruin one table. Mount its file system with locks, or generate on another disk and copy the directory: reading needs none",
                    path.display()
                );
                return Err(Error::new(ErrorKind::Io, message));
            }
            // Readers share the lock for the moment that they take to open. Only a generator keeps it to itself.
            if marker.try_lock_shared().is_err() {
                let message = format!("the table at {} is in use by another generator", path.display());
                return Err(Error::with_remedy(ErrorKind::InUse, message, Remedy::OtherDirectoryOrWait));
            }
            marker.unlock().map_err(failed)?;
            std::thread::sleep(Duration::from_millis(1));
        }
        let lock = Self { path: path.into(), _marker: marker };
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

    pub fn fill_marker(&self) -> Result<()> {
        let marker = self.path.join(MARKER);
        if length(&marker)? > Some(0) {
            return Ok(());
        }
        let filled = fs::write(marker, "This directory is a table of the chomp tablebase.\n");
        filled.map_err(|cause| Error::io(format_args!("write to {}", self.path.display()), cause))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        self.clear_staging();
    }
}
