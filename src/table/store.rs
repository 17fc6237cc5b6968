//! RocksDB: its options, and opening, reading and adding files. No other file names it.
//!
//! Everything is written as whole SST files whose key ranges never overlap. So there is no write-ahead log and no
//! compaction, and a file holds whole stages.

use super::directory::{self, MARKER, STAGING, is_established};
use super::fault::Fault;
use super::format::{Header, Key, VERSION};
use crate::error::{Error, ErrorKind, Result};
use crate::system::{files, open_file_limit};
use rocksdb::{BlockBasedIndexType, BlockBasedOptions, Cache, DB, Options, ReadOptions};
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

pub struct Store {
    db: DB,
    /// Where the database is. During a salvage, that is not where the table is.
    pub directory: PathBuf,
    /// The table's place, as messages give it.
    pub path: PathBuf,
}

/// A live SST file.
#[derive(Clone)]
pub struct StoredFile {
    pub path: PathBuf,
    pub bytes: u64,
    pub first: Key,
    pub last: Key,
}

impl StoredFile {
    /// Whether it is gone, or has the wrong length.
    pub fn is_lost(&self) -> Result<bool> {
        Ok(files::length(&self.path)? != Some(self.bytes))
    }
}

/// RocksDB's own default.
const LEAST_BLOCK_BYTES: usize = 4 << 10;

/// The size of block at which one look-up reads least of a table of this size.
///
/// RocksDB reads a file's whole index when it first opens the file, whatever the index's type (`CacheDependencies`, from
/// `TableCache::FindTable`), and a position's moves lie in nearly every file. Larger blocks make the indexes smaller.
pub fn block_bytes_for(table_bytes: f64) -> usize {
    const INDEX_BYTES_A_BLOCK: f64 = 7.0;
    const BLOCKS_A_LOOK_UP: f64 = 350.0;
    ((table_bytes * INDEX_BYTES_A_BLOCK / BLOCKS_A_LOOK_UP).sqrt() as usize).max(LEAST_BLOCK_BYTES)
}

fn options(cache_bytes: usize) -> Options {
    options_with(cache_bytes, LEAST_BLOCK_BYTES)
}

fn options_with(cache_bytes: usize, block_bytes: usize) -> Options {
    let mut blocks = BlockBasedOptions::default();
    blocks.set_block_cache(&Cache::new_lru_cache(cache_bytes));
    // Only the top of an open file's index then stays in memory.
    blocks.set_index_type(BlockBasedIndexType::TwoLevelIndexSearch);
    // Neighbouring keys share most of their bytes.
    blocks.set_index_block_restart_interval(32);
    blocks.set_block_size(block_bytes);
    let mut options = Options::default();
    options.set_block_based_table_factory(&blocks);
    // Chunks are coded already.
    options.set_compression_type(rocksdb::DBCompressionType::None);
    options.set_disable_auto_compactions(true);
    keep_open(&mut options, open_file_limit() / 2);
    options.set_skip_stats_update_on_db_open(true);
    // RocksDB opens up to 16 files at the start, and each waits for four reads.
    options.set_max_file_opening_threads(crate::system::most_threads().min(16) as i32);
    // A table with a bad file must still open, so that the rest can be read and the bad part rebuilt.
    options.set_paranoid_checks(false);
    // With no log file, a reader writes nothing at all.
    options.set_info_logger(rocksdb::InfoLogger::new_callback_logger(rocksdb::LogLevel::Fatal, |_, _| {}));
    options.set_stats_dump_period_sec(0);
    options.set_stats_persist_period_sec(0);
    options.set_manifest_preallocation_size(0);
    options
}

/// Files open as they are needed, and up to this many stay open. Each opening reads a file's whole index.
fn keep_open(options: &mut Options, files: u64) {
    const LEAST_FILES_A_SHARD: u64 = 64;
    let files = files.clamp(20, 4096);
    options.set_max_open_files(files as i32);
    // RocksDB splits the limit evenly among shards. In a small shard, files close each other though others have room.
    options.set_table_cache_num_shard_bits((files / LEAST_FILES_A_SHARD).max(1).ilog2() as i32);
}

impl Store {
    /// Opens a table for reading, beside a generator or not. It creates nothing.
    pub fn open_reader(path: &Path, cache_bytes: usize) -> Result<Self> {
        Self::open_reader_in(path, path, cache_bytes)
    }

    /// The same for a table in `directory` that messages call `path`.
    pub fn open_reader_in(directory: &Path, path: &Path, cache_bytes: usize) -> Result<Self> {
        let marker = match File::open(directory.join(MARKER)) {
            Err(cause) if files::is_absent(&cause) => return Err(Self::unmarked(directory, path)),
            opened => opened.map_err(|cause| Error::io(format_args!("read the table at {}", path.display()), cause))?,
        };
        if !is_established(directory)? {
            return Err(Error::no_table(path));
        }
        // A read-only open must not meet a writer, and the shared lock keeps one out meanwhile. A secondary may meet
        // one, but it passes over a lost file as if that were not yet written, so it is used only then.
        let open_beside_writer = || {
            let open = || DB::open_as_secondary(&options(cache_bytes), directory, directory);
            // A generator that has just started replaces the manifest.
            Self::opened((0..5).fold(open(), |opened, _| opened.or_else(|_| open())), directory, path)
        };
        if matches!(marker.try_lock_shared(), Err(TryLockError::WouldBlock)) {
            return open_beside_writer();
        }
        let before = directory::manifest_version(directory);
        let opened = Self::open_at_rest(directory, path, cache_bytes);
        // Where locks are local to a node, only its changes show a generator on another.
        if directory::manifest_version(directory) == before { opened } else { open_beside_writer() }
    }

    fn open_at_rest(directory: &Path, path: &Path, cache_bytes: usize) -> Result<Self> {
        if files::length(&directory.join("CURRENT"))?.is_none() {
            return Err(Error::unopenable(path, "its CURRENT file is missing"));
        }
        let store = Self::opened(DB::open_for_read_only(&options(cache_bytes), directory, false), directory, path)?;
        store.check_manifest_is_whole().map(|()| store)
    }

    fn opened(db: Result<DB, rocksdb::Error>, directory: &Path, path: &Path) -> Result<Self> {
        let db = db.map_err(|error| Fault::from(error).while_opening(path))?;
        Ok(Self { db, directory: directory.into(), path: path.into() })
    }

    /// Why a directory with no marker does not open.
    fn unmarked(directory: &Path, path: &Path) -> Error {
        let open = || Self::opened(DB::open_for_read_only(&options(0), directory, false), directory, path)?.header();
        if directory.join("CURRENT").is_file() && matches!(open(), Ok(Some(_))) {
            Error::unopenable(path, format!("its {MARKER} file is missing"))
        } else {
            Error::no_table(path)
        }
    }

    /// RocksDB takes a manifest that has lost its end for a whole one, and a writer would delete the files that it
    /// no longer lists. A commit or a drop that was stopped leaves just one such file, and the staging directory.
    fn check_manifest_is_whole(&self) -> Result<()> {
        let newest = self.files().iter().filter_map(|file| files::file_number(&file.path, "", ".sst")).max();
        match directory::data_files(&self.directory)?.iter().filter(|(number, _)| Some(*number) > newest).count() {
            0 => Ok(()),
            1 if self.directory.join(STAGING).exists() => Ok(()),
            1 => Err(Error::unopenable(&self.path, "its manifest lacks its last file")),
            count => Err(Error::unopenable(&self.path, format!("its manifest lacks its last {count} files"))),
        }
    }

    /// The caller holds the lock on `directory`, which has its staging directory.
    pub fn open_writer(directory: &Path, path: &Path, may_create: bool) -> Result<Self> {
        let mut options = options(1 << 20);
        options.create_if_missing(may_create);
        // A run may read its history back from every file. A reader in the same process takes half of the limit.
        // Each open file holds about 5 KiB, which a tight budget would feel.
        keep_open(&mut options, (open_file_limit() / 4).min(1024));
        // RocksDB takes any file of its log directory named like `2024.log` for its own, and deletes it.
        options.set_wal_dir(directory.join(STAGING));
        Self::opened(DB::open(&options, directory), directory, path)
    }

    /// The revision that the next header may exceed. An edition's number is the revision that brought it in.
    pub fn last_revision(&self) -> u32 {
        let revision = |file: &StoredFile| if file.last.edition == 0 { file.last.stage } else { file.last.edition };
        self.files().iter().map(revision).max().unwrap_or(0)
    }

    /// The latest header, or `None` if the table's creation stopped short of one.
    pub fn header(&self) -> Result<Option<Header>> {
        if self.files().is_empty() && !is_established(&self.directory)? {
            return Ok(None);
        }
        self.header_of(self.last_revision()).map(Some)
    }

    pub fn header_of(&self, revision: u32) -> Result<Header> {
        self.versioned_header(revision).map(|(_, header)| header)
    }

    /// That of the latest header.
    pub fn format_version(&self) -> Result<u32> {
        self.versioned_header(self.last_revision()).map(|(version, _)| version)
    }

    fn versioned_header(&self, revision: u32) -> Result<(u32, Header)> {
        let unreadable = |finding: &str| Error::unopenable(&self.path, finding);
        let read = self.get(Key::first(0, revision), <[u8]>::to_vec);
        let bytes = read.map_err(|fault| fault.while_opening(&self.path))?.unwrap_or_default();
        let (&version, body) = bytes.split_first_chunk().ok_or_else(|| unreadable("its header is missing"))?;
        let version = u32::from_be_bytes(version);
        if version > VERSION {
            let message = format!(
                "the table at {} has format version {version}, and this chomp reads up to version {VERSION}. Install a newer chomp",
                self.path.display()
            );
            return Err(Error::new(ErrorKind::NoTable, message));
        }
        Header::from_bytes(body).map(|header| (version, header)).ok_or_else(|| unreadable("its header is malformed"))
    }

    pub fn put_header(&self, header: &Header) -> Result<()> {
        let revision = header.editions().map(|edition| edition.number).fold(self.last_revision() + 1, u32::max);
        self.commit(LEAST_BLOCK_BYTES, |put| put(Key::first(0, revision), &header.to_bytes()))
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

    /// The same with no end, for entries that lie close together. It reads ahead.
    pub fn stream(&self, first: Key) -> Cursor<'_> {
        let mut options = ReadOptions::default();
        options.fill_cache(false);
        options.set_readahead_size(512 << 10);
        let mut iterator = self.db.raw_iterator_opt(options);
        iterator.seek(first.to_bytes());
        Cursor { iterator, started: false }
    }

    /// In key order, from the manifest alone.
    pub fn files(&self) -> Vec<StoredFile> {
        let describe = |file: rocksdb::LiveFile| {
            let first = Key::from_bytes(&file.start_key?)?;
            let last = Key::from_bytes(&file.end_key?)?;
            Some(StoredFile {
                path: self.directory.join(file.name.trim_start_matches('/')),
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
    pub fn commit(
        &self,
        block_bytes: usize,
        fill: impl FnOnce(&mut dyn FnMut(Key, &[u8]) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let failed = |error: rocksdb::Error| Fault::from(error).while_writing(&self.path);
        let options = options_with(0, block_bytes);
        let staged = self.directory.join(STAGING).join("commit.tmp");
        let mut writer = rocksdb::SstFileWriter::create(&options);
        writer.open(&staged).map_err(failed)?;
        fill(&mut |key, value| writer.put(key.to_bytes(), value).map_err(failed))?;
        writer.finish().map_err(failed)?;
        self.flush_drive(&staged)?;
        self.ingest(&staged).map_err(|fault| fault.while_writing(&self.path))?;
        self.flush_drive(&self.directory.join("CURRENT"))
    }

    /// On macOS, RocksDB as we build it lacks `F_FULLFSYNC`, so what it syncs may still be in the drive's cache. Rust's
    /// sync of any file empties that.
    fn flush_drive(&self, file: &Path) -> Result<()> {
        let flushed =
            if cfg!(target_os = "macos") { File::open(file).and_then(|file| file.sync_all()) } else { Ok(()) };
        flushed.map_err(|cause| Error::io(format_args!("write to {}", self.path.display()), cause))
    }

    /// Moves an SST file into the database.
    pub fn ingest(&self, file: &Path) -> Result<(), Fault> {
        let ingest = |by_link| {
            let mut options = rocksdb::IngestExternalFileOptions::default();
            options.set_move_files(by_link);
            self.db.ingest_external_file_opts(&options, vec![file])
        };
        // A file system with no hard links may say EPERM, and RocksDB copies instead only after ENOTSUP.
        Ok(ingest(true)
            .or_else(|error| if error.as_ref().contains("while link file") { ingest(false) } else { Err(error) })?)
    }

    /// Reads a whole file, which checks its checksums.
    pub fn scan(&self, file: &StoredFile) -> Result<(), Fault> {
        let mut iterator = self.cursor(file.first, Key::first(file.last.edition, file.last.stage + 1)).iterator;
        while iterator.valid() {
            iterator.next();
        }
        Ok(iterator.status()?)
    }

    /// Drops the files that lie wholly from `first` to `last`, without reading them.
    pub fn drop_files(&self, first: Key, last: Key) -> Result<()> {
        let dropped = self.db.delete_file_in_range(first.to_bytes(), last.to_bytes());
        dropped.map_err(|error| Fault::from(error).while_writing(&self.path))?;
        match self.files().into_iter().find(|file| file.first >= first && file.last <= last) {
            Some(file) => Err(Error::unopenable(&self.path, format!("{} cannot be dropped", file.path.display()))),
            None => Ok(()),
        }
    }
}

pub struct Cursor<'a> {
    iterator: rocksdb::DBRawIterator<'a>,
    started: bool,
}

impl Cursor<'_> {
    /// The value of a key that is past all those asked for so far. `None` if it is missing, or a read has failed.
    pub fn skip_to(&mut self, key: Key) -> Option<&[u8]> {
        let key = key.to_bytes();
        while self.iterator.key()? < &key[..] {
            self.iterator.next();
        }
        self.iterator.item().filter(|(found, _)| *found == key).map(|(_, value)| value)
    }

    /// The next value, which must have this key.
    pub fn expect(&mut self, key: Key) -> Result<&[u8], Fault> {
        if std::mem::replace(&mut self.started, true) {
            self.iterator.next();
        }
        self.iterator.status()?;
        match self.iterator.item() {
            Some((found, value)) if found == key.to_bytes() => Ok(value),
            Some((found, _)) if found < &key.to_bytes()[..] => {
                Err(Fault::Damage("it has an entry that does not belong".into()))
            }
            _ => Err(Fault::missing(key)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A run that reopens files as it reads its history back spends most of its reading on their indexes.
    #[test]
    fn a_writer_keeps_open_the_files_that_it_reads() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path();
        std::fs::create_dir(path.join(STAGING)).unwrap();
        let store = Store::open_writer(path, path, true).unwrap();
        let stages = 0..(open_file_limit() / 8).min(100) as u32;
        for stage in stages.clone() {
            store.commit(LEAST_BLOCK_BYTES, |put| put(Key::first(1, stage), &stage.to_be_bytes())).unwrap();
        }
        let is_readable = |stage: u32| {
            let key = Key::first(1, stage);
            store.cursor(key, Key::last(1, stage)).expect(key).is_ok_and(|value| value == stage.to_be_bytes())
        };
        assert!(stages.clone().all(is_readable));
        // Only a file that is still open can now be read.
        store.files().iter().for_each(|file| std::fs::remove_file(&file.path).unwrap());
        assert!(stages.clone().all(is_readable));
    }
}
