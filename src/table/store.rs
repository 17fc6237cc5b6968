//! RocksDB: its options, and opening, reading and adding files. No other file names it.
//!
//! Everything is written as whole SST files whose key ranges never overlap. So there is no write-ahead log and no
//! compaction, and a file holds whole layers.

use super::format::{self, Header, Key, MARKER, VERSION};
use crate::error::{Error, ErrorKind, Result};
use crate::text::shell_word;
use rocksdb::{BlockBasedIndexType, BlockBasedOptions, Cache, DB, Options, ReadOptions};
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

pub struct Store {
    db: DB,
    pub path: PathBuf,
}

/// A live SST file.
pub struct StoredFile {
    pub path: PathBuf,
    pub bytes: u64,
    pub first: Key,
    pub last: Key,
}

/// RocksDB's own words for a failure.
#[derive(Debug)]
pub struct Fault(pub String);

impl From<rocksdb::Error> for Fault {
    fn from(error: rocksdb::Error) -> Self {
        Self(error.into_string())
    }
}

impl Fault {
    pub fn missing(key: Key) -> Self {
        if key == Key::record(key.edition, key.layer) {
            return Self("its record is missing".into());
        }
        Self(format!("chunk {} of block {:#x} is missing", key.chunk, key.block))
    }

    /// The error for a failure that says nothing about the table's contents, if this is one.
    pub fn outside_cause(&self, path: &Path) -> Option<Error> {
        let path = path.display();
        if ["No space left", "Disk quota", "File too large"].iter().any(|cause| self.0.contains(cause)) {
            let message = format!(
                "the disk that holds {path} is full ({}). Committed layers are safe: free some space, then run the same command again",
                self.0
            );
            return Some(Error::new(ErrorKind::Resources, message));
        }
        let causes = ["Permission denied", "Too many open files", "Read-only file system", "Cannot allocate memory"];
        let is_outside = causes.iter().any(|cause| self.0.contains(cause));
        is_outside.then(|| Error::new(ErrorKind::Io, format!("cannot use the table at {path}: {}", self.0)))
    }

    pub fn while_writing(self, path: &Path) -> Error {
        let other = || Error::new(ErrorKind::Io, format!("cannot write the table at {}: {}", path.display(), self.0));
        self.outside_cause(path).unwrap_or_else(other)
    }

    fn while_opening(self, path: &Path) -> Error {
        self.outside_cause(path).unwrap_or_else(|| {
            let message = format!(
                "the table at {} is damaged, and does not open ({}). To make it anew, run: chomp generate --repair --table {} with its --box or --squares",
                path.display(),
                self.0,
                shell_word(path)
            );
            Error::new(ErrorKind::Damaged, message)
        })
    }
}

fn options(cache_bytes: usize) -> Options {
    let mut blocks = BlockBasedOptions::default();
    blocks.set_block_cache(&Cache::new_lru_cache(cache_bytes));
    // A probe then reads a few KiB of a file's index, however large the file.
    blocks.set_index_type(BlockBasedIndexType::TwoLevelIndexSearch);
    let mut options = Options::default();
    options.set_block_based_table_factory(&blocks);
    // Chunks are coded already.
    options.set_compression_type(rocksdb::DBCompressionType::None);
    options.set_disable_auto_compactions(true);
    // Files open as they are needed, and no more than the process may have.
    options.set_max_open_files((crate::system::open_file_limit() / 2).clamp(20, 4096) as i32);
    options.set_skip_stats_update_on_db_open(true);
    options.set_max_file_opening_threads(1);
    // A table with a bad file must still open, so that the rest can be read and the bad part rebuilt.
    options.set_paranoid_checks(false);
    // With no log file, a reader writes nothing at all.
    options.set_info_logger(rocksdb::InfoLogger::new_callback_logger(rocksdb::LogLevel::Fatal, |_, _| {}));
    options.set_stats_dump_period_sec(0);
    options.set_stats_persist_period_sec(0);
    options.set_manifest_preallocation_size(0);
    options
}

pub fn no_table(path: &Path) -> Error {
    let word = shell_word(path);
    let message = format!(
        "there is no table at {}. Check --table, or make one: chomp generate --box 14x14 --table {word}",
        path.display()
    );
    Error::new(ErrorKind::NoTable, message)
}

/// Whether a table's creation got past its header, after which the marker is filled in and layers arrive. Until then
/// there is nothing to lose, and nothing is damage.
pub fn is_established(path: &Path) -> bool {
    let names = || std::fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    path.join(MARKER).metadata().is_ok_and(|marker| marker.len() > 0)
        || names().filter(|name| name.extension().is_some_and(|extension| extension == "sst")).nth(1).is_some()
}

impl Store {
    /// Opens a table for reading, beside a generator or not. It creates nothing.
    pub fn open_reader(path: &Path, cache_bytes: usize) -> Result<Self> {
        let marker = File::open(path.join(MARKER)).map_err(|cause| match cause.kind() {
            std::io::ErrorKind::NotFound | std::io::ErrorKind::NotADirectory => no_table(path),
            _ => Error::io(format_args!("read the table at {}", path.display()), cause),
        })?;
        if !is_established(path) {
            return Err(no_table(path));
        }
        let options = options(cache_bytes);
        // A read-only open must not meet a writer, and the shared lock keeps one out meanwhile. A secondary may meet
        // one, but it passes over a lost file as if that were not yet written, so it is used only then.
        let opened = if matches!(marker.try_lock_shared(), Err(TryLockError::WouldBlock)) {
            let open = || DB::open_as_secondary(&options, path, path);
            // A generator that has just started replaces the manifest.
            (0..5).fold(open(), |opened, _| opened.or_else(|_| open()))
        } else {
            DB::open_for_read_only(&options, path, false)
        };
        Ok(Self { db: opened.map_err(|error| Fault::from(error).while_opening(path))?, path: path.into() })
    }

    /// The caller holds the table's lock.
    pub fn open_writer(path: &Path) -> Result<Self> {
        let mut options = options(1 << 20);
        options.create_if_missing(!is_established(path));
        options.set_max_open_files(32);
        let db = DB::open(&options, path).map_err(|error| Fault::from(error).while_opening(path))?;
        Ok(Self { db, path: path.into() })
    }

    /// The latest header and its revision, or `None` if the table's creation stopped short of one.
    pub fn header(&self) -> Result<Option<(u32, Header)>> {
        let unreadable = |cause: &str| Fault(cause.into()).while_opening(&self.path);
        let files = self.files();
        let Some(key) = files.iter().map(|file| file.last).filter(|key| key.edition == 0).max() else {
            return if files.is_empty() && !is_established(&self.path) {
                Ok(None)
            } else {
                Err(unreadable("it has no header"))
            };
        };
        let bytes = self.get(key, <[u8]>::to_vec).map_err(|fault| fault.while_opening(&self.path))?.unwrap_or_default();
        let (&version, body) = bytes.split_first_chunk().ok_or_else(|| unreadable("its header is missing"))?;
        let version = u32::from_be_bytes(version);
        if version > VERSION {
            let message = format!(
                "the table at {} has format version {version}, and this chomp reads up to version {VERSION}. Install a newer chomp",
                self.path.display()
            );
            return Err(Error::new(ErrorKind::NoTable, message));
        }
        Ok(Some((key.layer, format::decode(body).ok_or_else(|| unreadable("its header is malformed"))?)))
    }

    pub fn get<T>(&self, key: Key, read: impl FnOnce(&[u8]) -> T) -> Result<Option<T>, Fault> {
        Ok(self.db.get_pinned(key.to_bytes())?.map(|value| read(&value)))
    }

    /// Reads the entries from `first` up to, but not including, `end`, past the cache.
    pub fn cursor(&self, first: Key, end: Key) -> Cursor<'_> {
        let mut options = ReadOptions::default();
        options.fill_cache(false);
        options.set_iterate_upper_bound(end.to_bytes());
        let mut iterator = self.db.raw_iterator_opt(options);
        iterator.seek(first.to_bytes());
        Cursor { iterator, started: false }
    }

    /// In key order, from the manifest alone.
    pub fn files(&self) -> Vec<StoredFile> {
        let describe = |file: rocksdb::LiveFile| {
            let (first, last) = (Key::from_bytes(&file.start_key?)?, Key::from_bytes(&file.end_key?)?);
            Some(StoredFile {
                path: self.path.join(file.name.trim_start_matches('/')),
                bytes: file.size as u64,
                first,
                last,
            })
        };
        let mut files: Vec<_> = self.db.live_files().into_iter().flatten().filter_map(describe).collect();
        files.sort_unstable_by_key(|file| file.first);
        files
    }

    /// Adds, all at once or not at all, the entries that `fill` writes in key order.
    pub fn commit(&self, fill: impl FnOnce(&mut dyn FnMut(Key, &[u8]) -> Result<()>) -> Result<()>) -> Result<()> {
        let failed = |error: rocksdb::Error| Fault::from(error).while_writing(&self.path);
        let (options, staged) = (options(0), self.path.join(format::STAGING).join("commit.tmp"));
        let mut writer = rocksdb::SstFileWriter::create(&options);
        writer.open(&staged).map_err(failed)?;
        fill(&mut |key, value| writer.put(key.to_bytes(), value).map_err(failed))?;
        writer.finish().map_err(failed)?;
        let mut ingest = rocksdb::IngestExternalFileOptions::default();
        ingest.set_move_files(true);
        self.db.ingest_external_file_opts(&ingest, vec![staged]).map_err(failed)
    }

    /// Drops the files that lie wholly from `first` to `last`, without reading them.
    pub fn drop_files(&self, first: Key, last: Key) -> Result<()> {
        let dropped = self.db.delete_file_in_range(first.to_bytes(), last.to_bytes());
        dropped.map_err(|error| Fault::from(error).while_writing(&self.path))?;
        match self.files().into_iter().find(|file| file.first >= first && file.last <= last) {
            Some(file) => Err(Fault(format!("{} cannot be dropped", file.path.display())).while_opening(&self.path)),
            None => Ok(()),
        }
    }
}

pub struct Cursor<'a> {
    iterator: rocksdb::DBRawIterator<'a>,
    started: bool,
}

impl Cursor<'_> {
    /// The next value, which must have this key.
    pub fn expect(&mut self, key: Key) -> Result<&[u8], Fault> {
        if std::mem::replace(&mut self.started, true) {
            self.iterator.next();
        }
        self.iterator.status()?;
        match self.iterator.item() {
            Some((found, value)) if found == key.to_bytes() => Ok(value),
            Some((found, _)) if found < &key.to_bytes()[..] => {
                Err(Fault("it has an entry that does not belong".into()))
            }
            _ => Err(Fault::missing(key)),
        }
    }
}
