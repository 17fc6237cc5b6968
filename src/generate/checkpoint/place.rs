//! Where a checkpoint lies: its file, and a directory beside that for its lock, its lists and the next one's draft.
//!
//! Within a table or a search's directory, both are chomp's. Where the user has named the file, it is chomp's only if
//! it is a checkpoint, and the directory only if the file is or it has the lock. Nothing else is ever replaced.

use super::file::{Contents, MAGIC, Saved, add_to_checksum, examine};
use crate::error::{Error, ErrorKind, Result};
use crate::method::job::Attachment;
use crate::progress::Progress;
use crate::system::locks;
use crate::table::directory::{self, is_absent};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

const LOCK: &str = "CHOMP.lock";
const DRAFT: &str = "CHOMP.draft";
const LISTS: &str = ".lists";

#[derive(Clone)]
pub struct Place {
    pub file: PathBuf,
    directory: PathBuf,
    is_named_by_user: bool,
}

pub enum Finding {
    Nothing,
    Damaged,
    /// It holds little work, and carrying on from it would not fit in memory.
    TooLarge,
    Whole(Box<Saved>),
}

impl Finding {
    pub fn saved(&self) -> Option<&Saved> {
        if let Self::Whole(saved) = self { Some(saved) } else { None }
    }

    /// The last stage that it has, or 0.
    pub fn stage(&self) -> u32 {
        self.saved().map_or(0, |saved| saved.stage)
    }

    /// The disk that its lists take, and that a resumed run need not find again.
    pub fn attached_bytes(&self) -> u64 {
        self.saved().map_or(0, |saved| saved.attachments.iter().map(|attachment| attachment.length).sum())
    }
}

impl Place {
    pub fn new(file: &Path) -> Self {
        Self { file: file.into(), directory: file.with_added_extension("state"), is_named_by_user: false }
    }

    pub fn named_by_user(file: &Path) -> Self {
        Self { is_named_by_user: true, ..Self::new(file) }
    }

    pub fn failure(&self, cause: io::Error) -> Error {
        Error::io(format_args!("use the checkpoint {}", self.file.display()), cause)
    }

    pub fn attached_file(&self, number: u32) -> PathBuf {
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
        let entries = directory::entries(&self.directory)?;
        let is_locks_home = is_checkpoint || entries.is_empty() || entries.iter().any(|entry| entry.ends_with(LOCK));
        let cause = if !start.is_empty() && !is_checkpoint {
            format!("{} is not a checkpoint of this search", self.file.display())
        } else if !is_locks_home || self.directory.is_file() {
            format!("the checkpoint needs the directory {}, which is not chomp's", self.directory.display())
        } else {
            return Ok(());
        };
        Err(Error::bad_input(format!("{cause}. Name another file")))
    }

    pub fn exists(&self) -> bool {
        self.file.exists() || self.directory.exists()
    }

    /// With `reads_lists` it checks those too, as a run must before it relies on them.
    pub fn find(&self, reads_lists: bool) -> Result<Finding> {
        if self.start_of(&self.file)?.is_empty() {
            return Ok(Finding::Nothing);
        }
        let saved = match examine(&self.file).map_err(|cause| self.failure(cause))? {
            Contents::Whole(saved) => saved,
            Contents::Damaged => return Ok(Finding::Damaged),
            Contents::Later => {
                let file = self.file.display();
                let message =
                    format!("the checkpoint {file} is from a later version of chomp. Carry on with that version");
                return Err(Error::new(ErrorKind::NoTable, message));
            }
        };
        for attachment in saved.attachments.iter().filter(|_| reads_lists) {
            match self.is_whole(attachment) {
                Ok(true) => {}
                Err(cause) if !is_absent(&cause) => return Err(self.failure(cause)),
                _ => return Ok(Finding::Damaged),
            }
        }
        Ok(Finding::Whole(saved))
    }

    /// The same for a search, which refuses the checkpoint of any other run.
    pub fn find_own(&self, reads_lists: bool, is_own: impl Fn(&Saved) -> bool) -> Result<Finding> {
        self.check_is_ours()?;
        let finding = self.find(reads_lists)?;
        if finding.saved().is_none_or(is_own) {
            return Ok(finding);
        }
        let file = self.file.display();
        let advice = if self.is_named_by_user { "Name another file, or move it" } else { "Move it" };
        Err(Error::bad_input(format!("{file} is not a checkpoint of this search. {advice}")))
    }

    fn is_whole(&self, attachment: &Attachment) -> io::Result<bool> {
        let mut file = File::open(self.attached_file(attachment.file))?;
        let mut checksum = crc32fast::Hasher::new();
        file.seek(SeekFrom::Start(attachment.offset))?;
        add_to_checksum(&mut checksum, file.take(attachment.length))?;
        Ok(checksum.finalize() == attachment.checksum)
    }

    /// Takes the place for one run.
    pub fn claim(&self) -> Result<Claim> {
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
        Ok(Claim { place: self.clone(), _lock: lock })
    }
}

/// The sole right to a place. Dropping it clears the directory, unless a checkpoint needs that.
pub struct Claim {
    pub place: Place,
    _lock: File,
}

impl Claim {
    fn remove_file(&self, file: &Path) -> Result<()> {
        match fs::remove_file(file) {
            Err(cause) if !is_absent(&cause) => Err(self.place.failure(cause)),
            _ => Ok(()),
        }
    }

    pub fn remove_lists_except(&self, kept: &[Attachment]) -> Result<()> {
        let is_dead = |file: &PathBuf| {
            directory::file_number(file, "", LISTS)
                .is_some_and(|number| kept.iter().all(|kept| u64::from(kept.file) != number))
        };
        directory::entries(&self.place.directory)?
            .into_iter()
            .filter(is_dead)
            .try_for_each(|file| self.remove_file(&file))
    }

    /// Clears the place for a run that has found nothing to carry on from.
    pub fn start_again(&self, finding: &Finding, progress: &dyn Progress) -> Result<()> {
        let file = self.place.file.display();
        let again =
            |cause: &str| progress.note(&format!("The checkpoint {file} {cause}, so the solving starts again."));
        match finding {
            Finding::Damaged => again("is damaged"),
            Finding::TooLarge => again("needs more memory, and holds under a minute's work"),
            Finding::Nothing | Finding::Whole(_) => {}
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

impl Drop for Claim {
    fn drop(&mut self) {
        // What cannot be removed does no harm, and the next run tries again.
        let _ = self.remove_file(&self.place.draft());
        if matches!(self.place.file.try_exists(), Ok(false)) && self.remove_lists_except(&[]).is_ok() {
            let _ = self.remove_file(&self.place.directory.join(LOCK));
            let _ = fs::remove_dir(&self.place.directory);
        }
    }
}
