//! Where a checkpoint lies: its file, and a directory beside that for its lock, its lists and the next one's draft.
//!
//! Within a table or a search's directory, both are chomp's. Where the user has named the file, it is chomp's only if
//! it is a checkpoint, and the directory only if the file is or it has the lock. Nothing else is ever replaced.

use super::file::{Contents, MAGIC, Saved, add_to_checksum, examine};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::method::SavedParcel;
use crate::progress::Progress;
use crate::system::{files, is_absent, locks};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

const LOCK: &str = "CHOMP.lock";
const DRAFT: &str = "CHOMP.draft";
const LISTS: &str = ".lists";

#[derive(Clone)]
pub struct CheckpointPlace {
    pub file: PathBuf,
    directory: PathBuf,
    is_named_by_user: bool,
}

/// What a run finds in the place.
pub enum CheckpointState {
    Nothing,
    Damaged,
    /// It holds little work, and carrying on from it would not fit in memory.
    TooLarge,
    Whole(Box<Saved>),
}

impl CheckpointState {
    pub fn saved(&self) -> Option<&Saved> {
        if let Self::Whole(saved) = self { Some(saved) } else { None }
    }

    /// The last stage that it has, or 0.
    pub fn stage(&self) -> u32 {
        self.saved().map_or(0, |saved| saved.stage)
    }

    /// The disk that its lists take, and that a resumed run need not find again.
    pub fn lists_bytes(&self) -> u64 {
        self.saved().map_or(0, |saved| saved.payload.parcels().iter().map(|parcel| parcel.length).sum())
    }
}

impl CheckpointPlace {
    pub fn new(file: &Path) -> Self {
        Self { file: file.into(), directory: file.with_added_extension("state"), is_named_by_user: false }
    }

    pub fn named_by_user(file: &Path) -> Self {
        Self { is_named_by_user: true, ..Self::new(file) }
    }

    pub fn failure(&self, cause: io::Error) -> Error {
        Error::io(format_args!("use the checkpoint {}", self.file.display()), cause)
    }

    pub fn lists_file(&self, number: u32) -> PathBuf {
        self.directory.join(format!("{number:06}{LISTS}"))
    }

    pub fn draft(&self) -> PathBuf {
        self.directory.join(DRAFT)
    }

    /// A file's first bytes, or none if it does not exist.
    fn start_of(&self, file: &Path) -> Result<Vec<u8>> {
        let mut start = Vec::new();
        match File::open(file).and_then(|file| file.take(MAGIC.len() as u64).read_to_end(&mut start)) {
            Err(cause) if !is_absent(&cause) => Err(self.failure(cause)),
            _ => Ok(start),
        }
    }

    /// Refuses a place that holds something of the user's.
    fn check_is_ours(&self) -> Result<()> {
        if !self.is_named_by_user {
            return Ok(());
        }
        let start = self.start_of(&self.file)?;
        let is_checkpoint = start == MAGIC
            || !start.is_empty() && matches!(examine(&self.file), Ok(Contents::Whole(_) | Contents::Later));
        let entries = files::entries(&self.directory)?;
        let is_locks_home = is_checkpoint || entries.is_empty() || entries.iter().any(|entry| entry.ends_with(LOCK));
        let cause = if !start.is_empty() && !is_checkpoint {
            format!("{} is not a checkpoint of this search", self.file.display())
        } else if !is_locks_home || self.directory.is_file() {
            format!("the checkpoint needs the directory {}, which is not chomp's", self.directory.display())
        } else {
            return Ok(());
        };
        Err(Error::with_remedy(ErrorKind::BadInput, cause, Remedy::OtherCheckpoint))
    }

    pub fn exists(&self) -> bool {
        self.file.exists() || self.directory.exists()
    }

    /// With `reads_lists` it checks those too, as a run must before it relies on them.
    pub fn find(&self, reads_lists: bool) -> Result<CheckpointState> {
        if self.start_of(&self.file)?.is_empty() {
            return Ok(CheckpointState::Nothing);
        }
        let saved = match examine(&self.file).map_err(|cause| self.failure(cause))? {
            Contents::Whole(saved) => saved,
            Contents::Damaged => return Ok(CheckpointState::Damaged),
            Contents::Later => {
                let file = self.file.display();
                let message =
                    format!("the checkpoint {file} is from a later version of chomp. Carry on with that version");
                return Err(Error::new(ErrorKind::NoTable, message));
            }
        };
        for parcel in saved.payload.parcels().iter().filter(|_| reads_lists) {
            match self.is_whole(parcel) {
                Ok(true) => {}
                Err(cause) if !is_absent(&cause) => return Err(self.failure(cause)),
                _ => return Ok(CheckpointState::Damaged),
            }
        }
        Ok(CheckpointState::Whole(saved))
    }

    /// The same for a search, which refuses the checkpoint of any other run.
    pub fn find_own(&self, reads_lists: bool, is_own: impl Fn(&Saved) -> bool) -> Result<CheckpointState> {
        self.check_is_ours()?;
        let state = self.find(reads_lists)?;
        if state.saved().is_none_or(is_own) {
            return Ok(state);
        }
        let file = self.file.display();
        let remedy = if self.is_named_by_user { Remedy::OtherCheckpoint } else { Remedy::OtherOut };
        Err(Error::with_remedy(ErrorKind::BadInput, format!("{file} is not a checkpoint of this search"), remedy))
    }

    fn is_whole(&self, parcel: &SavedParcel) -> io::Result<bool> {
        let mut file = File::open(self.lists_file(parcel.label.dies))?;
        let mut checksum = crc32fast::Hasher::new();
        file.seek(SeekFrom::Start(parcel.offset))?;
        add_to_checksum(&mut checksum, file.take(parcel.length))?;
        Ok(checksum.finalize() == parcel.checksum)
    }

    /// Takes the place for one run.
    pub fn lock(&self) -> Result<CheckpointLock> {
        self.check_is_ours()?;
        let path = self.directory.join(LOCK);
        let lock = || match fs::create_dir(&self.directory) {
            Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => Err(cause),
            _ => locks::take_lock_file(&path),
        };
        let lock = lock().map_err(|cause| self.failure(cause))?.ok_or_else(|| {
            let file = self.file.display();
            Error::new(ErrorKind::InUse, format!("the checkpoint {file} is in use by another run. Wait for it to end"))
        })?;
        let lock = CheckpointLock { place: self.clone(), _lock: lock };
        // What would stop a save must not come to light only when one is due.
        files::replace_for_good(&self.draft(), MAGIC).map(|()| lock).map_err(|cause| self.failure(cause))
    }
}

/// The sole right to a place. Dropping it clears the directory, unless a checkpoint needs that.
pub struct CheckpointLock {
    pub place: CheckpointPlace,
    _lock: File,
}

impl CheckpointLock {
    fn remove_file(&self, file: &Path) -> Result<()> {
        match fs::remove_file(file) {
            Err(cause) if !is_absent(&cause) => Err(self.place.failure(cause)),
            _ => Ok(()),
        }
    }

    pub fn remove_lists_except(&self, kept: &[SavedParcel]) -> Result<()> {
        let is_dead = |file: &PathBuf| {
            files::file_number(file, "", LISTS)
                .is_some_and(|number| kept.iter().all(|kept| u64::from(kept.label.dies) != number))
        };
        files::entries(&self.place.directory)?.into_iter().filter(is_dead).try_for_each(|file| self.remove_file(&file))
    }

    /// Clears the place for a run that has found nothing to carry on from.
    pub fn start_again(&self, state: &CheckpointState, progress: &dyn Progress) -> Result<()> {
        let file = self.place.file.display();
        let again =
            |cause: &str| progress.note(&format!("The checkpoint {file} {cause}, so the solving starts again."));
        match state {
            CheckpointState::Damaged => again("is damaged"),
            CheckpointState::TooLarge => again("needs more memory, and holds under a minute's work"),
            CheckpointState::Nothing | CheckpointState::Whole(_) => {}
        }
        self.remove_checkpoint()
    }

    pub fn remove_checkpoint(&self) -> Result<()> {
        self.remove_file(&self.place.file)?;
        // Earlier releases drafted a checkpoint under this name.
        let old_draft = self.place.file.with_added_extension("part");
        if old_draft.is_file() && self.place.start_of(&old_draft)? == MAGIC {
            self.remove_file(&old_draft)?;
        }
        self.remove_lists_except(&[])
    }
}

impl Drop for CheckpointLock {
    fn drop(&mut self) {
        // What cannot be removed does no harm, and the next run tries again.
        let _ = self.remove_file(&self.place.draft());
        if matches!(self.place.file.try_exists(), Ok(false)) && self.remove_lists_except(&[]).is_ok() {
            let _ = self.remove_file(&self.place.directory.join(LOCK));
            let _ = fs::remove_dir(&self.place.directory);
        }
    }
}
