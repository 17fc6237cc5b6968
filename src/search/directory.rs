//! A search's directory: a folder of results for each finished box, and a hidden one for what is under way.

use super::agenda::Agenda;
use crate::atlas::sources::Contents;
use crate::atlas::{Atlas, Folder, Record, SET_ASIDE, STATE, Sides, is_within, note_skipped};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::Bound;
use crate::progress::Progress;
use crate::run::CheckpointPlace;
use crate::run::progress_file::{self, Reading};
use crate::system::files::entries;
use crate::system::locks;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

const LOCK: &str = "CHOMP.lock";
const AGENDA: &str = "agenda";
const DRAFT: &str = "results";
const CHECKPOINT: &str = ".checkpoint";
const VALUES: &str = "-values";

pub struct Directory {
    pub path: PathBuf,
    pub has_values: bool,
}

#[derive(Default)]
pub struct Folders {
    pub whole: Vec<Folder>,
    pub damaged: Vec<PathBuf>,
}

pub fn box_name([rows, cols]: Sides) -> String {
    format!("{rows}x{cols}")
}

fn sides_in(name: &str) -> Option<Sides> {
    let (rows, cols) = name.split_once('x')?;
    Some([rows.parse().ok()?, cols.parse().ok()?])
}

impl Directory {
    fn state(&self) -> PathBuf {
        self.path.join(STATE)
    }

    fn name(&self, sides: Sides) -> String {
        box_name(sides) + if self.has_values { VALUES } else { "" }
    }

    pub fn folder(&self, sides: Sides) -> PathBuf {
        self.path.join(self.name(sides))
    }

    pub fn checkpoint(&self, sides: Sides) -> PathBuf {
        self.state().join(self.name(sides) + CHECKPOINT)
    }

    pub fn checkpoint_of_check(&self, sides: Sides) -> PathBuf {
        self.state().join(self.name(sides) + "-check" + CHECKPOINT)
    }

    /// The boxes whose first run has a checkpoint.
    pub fn begun(&self) -> Result<Vec<Sides>> {
        let suffix = if self.has_values { format!("{VALUES}{CHECKPOINT}") } else { CHECKPOINT.into() };
        let sides = |file: &PathBuf| sides_in(file.file_name()?.to_str()?.strip_suffix(&suffix)?);
        Ok(entries(&self.state())?.iter().filter_map(sides).collect())
    }

    pub fn agenda(&self) -> PathBuf {
        self.state().join(AGENDA)
    }

    pub fn progress_file(&self) -> PathBuf {
        self.state().join(progress_file::FILE)
    }

    fn failure(&self, cause: io::Error) -> Error {
        Error::io(format_args!("write to {}", self.path.display()), cause)
    }

    pub fn is_in_use(&self) -> bool {
        File::open(self.state().join(LOCK)).is_ok_and(|lock| locks::is_locked(&lock))
    }

    pub fn lock(&self) -> Result<Lock<'_>> {
        let found = entries(&self.state())?;
        let is_ours = |entry: &PathBuf| {
            entry.ends_with(LOCK) || entry.ends_with(AGENDA) || entry.to_string_lossy().ends_with(CHECKPOINT)
        };
        if !found.is_empty() && !found.iter().any(is_ours) {
            return Err(self.occupied(&self.state()));
        }
        let taken = fs::create_dir_all(self.state()).and_then(|()| locks::take_lock_file(&self.state().join(LOCK)));
        let file = taken.map_err(|cause| self.failure(cause))?.ok_or_else(|| {
            let message = format!("{} is in use by another search", self.path.display());
            Error::with_remedy(ErrorKind::InUse, message, Remedy::OtherOutOrWait)
        })?;
        Ok(Lock { directory: self, _file: file })
    }

    /// Adds the bars of every run in it that is whole, and names all else.
    pub fn read_into(&self, atlas: &mut Atlas, progress: &dyn Progress) -> Result<Folders> {
        let Contents { runs: folders, lists, others } = Contents::of(&self.path)?;
        let mut skipped = [lists, others].concat();
        let mut runs = Folders::default();
        for folder in folders {
            match folder.bars() {
                Ok(Some(list)) => {
                    atlas.add(&folder.path.display().to_string(), list)?;
                    runs.whole.push(folder);
                }
                Ok(None) => skipped.push(folder.path),
                Err(error) if error.kind() == ErrorKind::Damaged && folder.path != self.path => {
                    progress.note(&format!("Left out, since {error}."));
                    runs.damaged.push(folder.path);
                }
                Err(error) => return Err(error),
            }
        }
        note_skipped(&skipped, progress);
        Ok(runs)
    }

    /// Adds the bars of a box that has just been solved, as they are on the disk.
    pub fn read_box_into(&self, sides: Sides, atlas: &mut Atlas) -> Result<()> {
        let path = self.folder(sides);
        let list = Folder::open(&path)?.map(|folder| folder.bars()).transpose()?.flatten();
        let gone = || Error::passing(format!("the results in {} have gone", path.display()));
        atlas.add(&path.display().to_string(), list.ok_or_else(gone)?)
    }

    fn occupied(&self, path: &Path) -> Error {
        let message = format!("the search needs {}, which holds something else", path.display());
        Error::with_remedy(ErrorKind::BadInput, message, Remedy::OtherOut)
    }

    /// Refuses a box whose results would have nowhere to go.
    pub fn check_is_free(&self, sides: Sides) -> Result<()> {
        let folder = self.folder(sides);
        if folder.is_file() || !entries(&folder)?.is_empty() { Err(self.occupied(&folder)) } else { Ok(()) }
    }
}

/// The sole right to a directory. Dropping it clears the hidden folder, unless a checkpoint is there.
pub struct Lock<'a> {
    pub directory: &'a Directory,
    _file: File,
}

impl Lock<'_> {
    /// Adds a box's folder, whole or not at all.
    pub fn add_results(&self, sides: Sides, record: &Record, is_fresh: bool) -> Result<()> {
        let directory = self.directory;
        let draft = directory.state().join(DRAFT);
        let add = || {
            // A killed run may have left one.
            let _ = fs::remove_dir_all(&draft);
            fs::create_dir(&draft)?;
            record.write(&draft, &Bound::in_box(sides[0], sides[1]), is_fresh)?;
            fs::rename(&draft, directory.folder(sides))?;
            File::open(&directory.path)?.sync_all()
        };
        add().map_err(|cause| directory.failure(cause))
    }

    /// Makes room for a box to be solved again. The folder may hold the user's notes, so it is kept.
    pub fn set_aside(&self, damaged: &Path, progress: &dyn Progress) -> Result<()> {
        let named = |number: u32| PathBuf::from(format!("{}{SET_ASIDE}-{number}", damaged.display()));
        let aside = (1..).map(named).find(|aside| !aside.exists()).expect("the names do not run out");
        fs::rename(damaged, &aside).map_err(|cause| self.directory.failure(cause))?;
        let [old, new] = [damaged, &aside].map(Path::display);
        progress.note(&format!("{old} is now {new}. Its box is solved again if the goal needs it."));
        Ok(())
    }

    /// Removes the checkpoints of all boxes within one whose results are safe.
    pub fn remove_checkpoints_within(&self, outer: Sides) -> Result<()> {
        for sides in self.directory.begun()?.into_iter().filter(|&sides| is_within(sides, outer)) {
            let place = CheckpointPlace::new(&self.directory.checkpoint(sides));
            // What a later version wrote is for that version to clear.
            if place.find(false).is_ok() {
                place.lock()?.remove_checkpoint()?;
            }
        }
        Ok(())
    }

    pub(super) fn set_agenda(&self, agenda: &Agenda) {
        // Any reading there is of an earlier box.
        let _ = fs::remove_file(self.directory.progress_file());
        agenda.write(&self.directory.agenda());
    }

    /// For a stop, as the progress file goes with the lock.
    pub(super) fn keep_time_left(&self) {
        let reading = Reading::read(&self.directory.progress_file()).filter(|reading| reading.seconds_left > 0.0);
        let file = self.directory.agenda();
        if let Some(agenda) = Agenda::read(&file) {
            agenda.with_reading(reading).write(&file);
        }
    }
}

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        // What cannot be removed does no harm, and the next search tries again.
        let state = self.directory.state();
        let _ = fs::remove_file(self.directory.progress_file());
        let _ = fs::remove_dir_all(state.join(DRAFT));
        if entries(&state).is_ok_and(|found| found.iter().all(|entry| entry.ends_with(LOCK))) {
            let _ = fs::remove_file(state.join(LOCK)).and_then(|()| fs::remove_dir(state));
        }
    }
}
