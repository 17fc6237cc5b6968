//! Recovers the files of a table whose database does not open.
//!
//! RocksDB's own repair moves files that are not ours, and leaves the rest where they cannot be dropped. So a new
//! database is built in a temporary directory, from symbolic links to the old files. The table is untouched until that
//! database is installed.

use super::directory::{self, Lock, STAGING};
use super::fault::Fault;
use super::store::Store;
use crate::error::{Error, ErrorKind, Result};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Salvage {
    pub store: Arc<Store>,
    /// The files that RocksDB finds corrupt.
    pub corrupt: Vec<PathBuf>,
    shadow: tempfile::TempDir,
}

impl Salvage {
    pub fn scan(path: &Path) -> Result<Self> {
        let failed = |cause| Error::io("make a temporary database for the repair", cause);
        let files = directory::data_files(path)?;
        let shadow = tempfile::tempdir().map_err(failed)?;
        fs::create_dir(shadow.path().join(STAGING)).map_err(failed)?;
        // RocksDB numbers new files after the highest that it finds, so none will take an old file's name.
        let highest = files.last().map_or(0, |(number, _)| *number);
        File::create(shadow.path().join(format!("{:06}.sst", highest + 100))).map_err(failed)?;
        let store = Store::open_writer(shadow.path(), path, true)?;
        let mut corrupt = Vec::new();
        for (number, file) in files {
            let link = shadow.path().join(STAGING).join(number.to_string());
            let known = store.files().len();
            std::path::absolute(&file).and_then(|file| std::os::unix::fs::symlink(file, &link)).map_err(failed)?;
            match store.ingest(&link) {
                Ok(()) if store.files().len() > known => {}
                Ok(()) => {
                    let message = format!("{} is not a file of a chomp table. Move it elsewhere", file.display());
                    return Err(Error::new(ErrorKind::NoTable, message));
                }
                Err(Fault::Damage(_)) => corrupt.push(file),
                Err(fault) => return Err(fault.while_opening(path)),
            }
        }
        Ok(Self { store: Arc::new(store), corrupt, shadow })
    }

    /// Makes the new database the table's. If this is stopped, the table still does not open, and can be salvaged again.
    pub fn install(self, lock: &Lock) -> Result<()> {
        let files: Vec<PathBuf> = self.store.files().into_iter().map(|file| file.path).collect();
        drop(self.store);
        let installed =
            install(self.shadow.path(), &files, lock).and_then(|()| self.corrupt.iter().try_for_each(fs::remove_file));
        installed.map_err(|cause| Error::io(format_args!("repair {}", lock.path.display()), cause))
    }
}

fn install(shadow: &Path, files: &[PathBuf], lock: &Lock) -> io::Result<()> {
    let copy = |from: &Path, to: &Path| {
        let mut copy = crate::system::files::create_anew(to)?;
        io::copy(&mut File::open(from)?, &mut copy).and_then(|_| copy.sync_all())
    };
    let current = lock.path.join("CURRENT");
    if current.try_exists()? {
        fs::remove_file(&current)?;
    }
    for file in files {
        let place = lock.path.join(file.strip_prefix(shadow).map_err(io::Error::other)?);
        if place.try_exists()? {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        if file.is_symlink() { fs::rename(fs::read_link(file)?, place)? } else { copy(file, &place)? }
    }
    let manifest = fs::read_to_string(shadow.join("CURRENT"))?;
    copy(&shadow.join(manifest.trim()), &lock.path.join(manifest.trim()))?;
    let staged = lock.staging().join("CURRENT");
    copy(&shadow.join("CURRENT"), &staged)?;
    fs::rename(staged, &current)?;
    crate::system::sync_name(&current)
}
