//! A generator's hold on a table's directory.

use super::format::{self, Header, Key, MARKER, STAGING, VERSION};
use super::store::Store;
use crate::error::{Error, ErrorKind, Result};
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// The exclusive right to write a table. Dropping it clears the staging files.
pub struct Lock {
    path: PathBuf,
    _marker: File,
}

/// Refuses a path that holds something other than a table.
pub fn check_destination(path: &Path) -> Result<()> {
    // A freshly formatted disk has this one entry.
    let is_free = match fs::read_dir(path) {
        Ok(entries) => entries.flatten().all(|entry| entry.file_name() == "lost+found"),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => !path.as_os_str().is_empty(),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotADirectory => false,
        Err(cause) => return Err(Error::io(format_args!("read {}", path.display()), cause)),
    };
    if is_free || path.join(MARKER).is_file() {
        return Ok(());
    }
    let message =
        format!("{} holds something that is not a chomp table. Give --table a new or empty directory", path.display());
    Err(Error::new(ErrorKind::NoTable, message))
}

impl Lock {
    /// Creates the directory if need be.
    pub fn take(path: &Path) -> Result<Self> {
        check_destination(path)?;
        let failed = |cause| Error::io(format_args!("write to {}", path.display()), cause);
        fs::create_dir_all(path).map_err(failed)?;
        let marker = File::options().read(true).append(true).create(true).open(path.join(MARKER)).map_err(failed)?;
        while let Err(refusal) = marker.try_lock() {
            if let TryLockError::Error(cause) = refusal {
                return Err(failed(cause));
            }
            // Readers share the lock for the moment that they take to open. Only a generator keeps it to itself.
            if marker.try_lock_shared().is_err() {
                let message = format!(
                    "the table at {} is in use by another generator. Wait for it, or give --table another directory",
                    path.display()
                );
                return Err(Error::new(ErrorKind::InUse, message));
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

    pub fn is_established(&self) -> bool {
        super::store::is_established(&self.path)
    }

    fn clear_staging(&self) {
        // If this fails, so does creating the directory again, which is reported.
        let _ = fs::remove_dir_all(self.staging());
    }

    /// Deletes the database's own files, and leaves any others.
    pub fn erase(&self) -> Result<()> {
        let failed = |cause| Error::io(format_args!("clear {}", self.path.display()), cause);
        fs::write(self.path.join(MARKER), "").map_err(failed)?;
        for entry in fs::read_dir(&self.path).map_err(failed)? {
            let entry = entry.map_err(failed)?;
            let name = entry.file_name().to_string_lossy().replace(|c: char| c.is_ascii_digit(), "");
            if [".sst", ".log", "MANIFEST-", "OPTIONS-", "CURRENT", "IDENTITY"].contains(&&*name) {
                fs::remove_file(entry.path()).map_err(failed)?;
            }
        }
        Ok(())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        self.clear_staging();
    }
}

pub struct Writer {
    pub store: Arc<Store>,
    pub header: Option<Header>,
    revision: u32,
}

impl Writer {
    pub fn open(lock: &Lock) -> Result<Self> {
        let store = Arc::new(Store::open_writer(&lock.path)?);
        let (revision, header) = store.header()?.unzip();
        let writer = Self { store, header, revision: revision.unwrap_or(0) };
        writer.drop_unused_editions()?;
        Ok(writer)
    }

    /// A number that no edition of this table has had.
    pub fn fresh_edition(&self) -> u32 {
        self.revision + 1
    }

    pub fn set_header(&mut self, header: Header) -> Result<()> {
        if self.header.as_ref() != Some(&header) {
            let value = [&VERSION.to_be_bytes()[..], &format::encode(&header)].concat();
            self.store.commit(|put| put(Key::first(0, self.revision + 1), &value))?;
            (self.header, self.revision) = (Some(header), self.revision + 1);
        }
        let path = &self.store.path;
        if !super::store::is_established(path) {
            let filled = fs::write(path.join(MARKER), "This directory is a table of the chomp tablebase.\n");
            filled.map_err(|cause| Error::io(format_args!("write to {}", path.display()), cause))?;
        }
        self.drop_unused_editions()
    }

    fn drop_unused_editions(&self) -> Result<()> {
        let used = self.header.iter().flat_map(|header| header.next.iter().chain([&header.current]));
        let used: Vec<u32> = used.map(|edition| edition.number).chain([0]).collect();
        while let Some(file) = self.store.files().into_iter().find(|file| !used.contains(&file.first.edition)) {
            self.drop_layers(file.first.edition, 0)?;
        }
        Ok(())
    }

    /// Drops an edition's layers from `first` on, along with any earlier ones that share its file.
    pub fn drop_layers(&self, edition: u32, first: u32) -> Result<()> {
        let last = Key::record(edition, u32::MAX);
        match self.store.files().into_iter().find(|file| (Key::first(edition, first)..=last).contains(&file.last)) {
            Some(file) => self.store.drop_files(file.first, last),
            None => Ok(()),
        }
    }
}
