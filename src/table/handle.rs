//! The library's handle on a table, which follows it as a generator adds to it.

use super::directory::{ManifestVersion, manifest_version};
use super::view::View;
use crate::error::{Error, Result};
use crate::game::Bound;
use crate::method::Resources;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};

const CACHE_BYTES: usize = 32 << 20;

/// An open table. It never writes, may be shared among threads, and may be used beside a running generator.
pub struct Table {
    /// As it was given, for messages.
    path: PathBuf,
    /// Absolute, since the program may change its directory.
    directory: PathBuf,
    cache_bytes: usize,
    latest: RwLock<(Option<ManifestVersion>, Arc<View>)>,
}

/// A view whose files no generator will delete while this lives.
pub(crate) struct Pinned {
    view: Arc<View>,
    _first_files: Vec<File>,
}

impl std::ops::Deref for Pinned {
    type Target = View;

    fn deref(&self) -> &View {
        &self.view
    }
}

impl Table {
    /// Opens the table in a directory.
    ///
    /// # Errors
    /// [`NoTable`](crate::ErrorKind::NoTable) if there is none, or its format is newer than this library;
    /// [`Damaged`](crate::ErrorKind::Damaged); [`Io`](crate::ErrorKind::Io).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let directory = std::path::absolute(path).map_err(|_| Error::no_table(path))?;
        Self::open_in(directory, path, CACHE_BYTES)
    }

    fn open_in(directory: PathBuf, path: &Path, cache_bytes: usize) -> Result<Self> {
        let latest = (manifest_version(&directory), Arc::new(View::open(&directory, path, cache_bytes)?));
        Ok(Self { path: path.into(), directory, cache_bytes, latest: RwLock::new(latest) })
    }

    /// What the table covers once it is complete. It also answers for mirror images.
    pub fn bound(&self) -> Bound {
        self.current().bound().clone()
    }

    /// The latest view, for a job that reads the whole table.
    pub(crate) fn pinned(&self) -> Result<Pinned> {
        loop {
            let view = self.refreshed()?;
            let files = view.parts()?.filter_map(|edition| File::open(&edition.files().first()?.path).ok());
            // Where there are no locks there is no generator either.
            let files = files.filter(|file| file.lock_shared().is_ok()).collect();
            // A generator replaces the header before it drops an edition.
            if self.refreshed()?.store.last_revision() == view.store.last_revision() {
                return Ok(Pinned { view, _first_files: files });
            }
        }
    }

    /// The same for a job with a budget, and the resources that reading the table leaves it.
    pub(crate) fn pinned_within(&self, resources: Resources) -> Result<(Pinned, Resources)> {
        const LEAST_CACHE_BYTES: usize = 1 << 20;
        /// A layer's counts, and the lists of layers that readers make.
        const BYTES_PER_LAYER: u64 = 40;
        let cache_bytes = if resources.budget >= 1 << 30 { CACHE_BYTES } else { LEAST_CACHE_BYTES };
        let view = Self::open_in(self.directory.clone(), &self.path, cache_bytes)?.pinned()?;
        let block = view.parts()?.map(View::block_bytes).max().unwrap_or(0);
        let held = cache_bytes as u64 + u64::from(view.layers) * BYTES_PER_LAYER;
        Ok((view, resources.hold(held).hold_for_each_thread(block)))
    }

    /// The latest view that opens.
    pub(crate) fn current(&self) -> Arc<View> {
        self.refreshed().unwrap_or_else(|_| self.view())
    }

    pub(crate) fn view(&self) -> Arc<View> {
        self.latest.read().expect("no holder panics").1.clone()
    }

    /// The view, opened anew if the table has changed.
    pub(crate) fn refreshed(&self) -> Result<Arc<View>> {
        let now = manifest_version(&self.directory);
        if now != self.latest.read().expect("no holder panics").0 {
            let mut latest = self.latest.write().expect("no holder panics");
            if now != latest.0 {
                *latest = (now, Arc::new(View::open(&self.directory, &self.path, self.cache_bytes)?));
            }
        }
        Ok(self.view())
    }
}

impl std::fmt::Debug for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Table").field("path", &self.path).finish_non_exhaustive()
    }
}
