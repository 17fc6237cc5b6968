//! A generator's changes to a table's header and editions.

use super::directory::{Lock, is_established};
use super::format::{Header, Key};
use super::identity::Identity;
use super::store::{Store, StoredFile};
use crate::error::Result;
use crate::game::Bound;
use std::fs::{File, TryLockError};
use std::sync::Arc;

pub struct Writer<'a> {
    pub store: Arc<Store>,
    lock: &'a Lock,
}

impl<'a> Writer<'a> {
    pub fn open(lock: &'a Lock) -> Result<Self> {
        lock.clear_unestablished()?;
        let store = Store::open_writer(&lock.path, &lock.path, !is_established(&lock.path)?)?;
        Ok(Self { store: Arc::new(store), lock })
    }

    /// Also drops the editions that the header does not name. Returns false if a reader is still using one of them.
    pub fn set_header(&self, header: &Header, wanted_values: Option<&Bound>) -> Result<bool> {
        if self.store.header()?.as_ref() != Some(header) {
            self.store.put_header(header)?;
        }
        let revision = self.store.last_revision();
        Identity { revision, header: header.clone(), wanted_values: wanted_values.cloned() }.write(self.lock)?;
        let mut unused = unused_files(&self.store, header);
        unused.dedup_by_key(|file| file.first.edition);
        let mut all_dropped = true;
        for first in unused {
            // Readers pin an edition by sharing a lock on its first file. NFS locks only what is open for writing.
            let pin = File::options().write(true).open(&first.path).or_else(|_| File::open(&first.path));
            if pin.as_ref().is_ok_and(|pin| matches!(pin.try_lock(), Err(TryLockError::WouldBlock))) {
                all_dropped = false;
            } else {
                self.store.drop_files(first.first, Key::last(first.first.edition, u32::MAX))?;
            }
        }
        Ok(all_dropped)
    }
}

/// The files of editions that have been replaced or discarded.
pub fn unused_files(store: &Store, header: &Header) -> Vec<StoredFile> {
    let is_used = |number| number == 0 || header.editions().any(|edition| edition.number == number);
    store.files().into_iter().filter(|file| !is_used(file.first.edition)).collect()
}
