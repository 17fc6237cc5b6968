//! A search's directory: a folder of results for each finished box, and a hidden one for what is under way.

use super::entry::{CHECKPOINT, Entry};
use crate::atlas::sources::Contents;
use crate::atlas::{Atlas, Disagreement, Record, Results, STATE, SetAside, is_within, note_skipped};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::DIAGRAMS;
use crate::progress::Progress;
use crate::run::CheckpointPlace;
use crate::system::files::{self, entries};
use crate::system::locks;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

const LOCK: &str = "CHOMP.lock";
const AGENDA: &str = "agenda";
const DRAFT: &str = "results";

pub struct Directory {
    pub path: PathBuf,
}

/// A folder of results that is whole.
pub struct Folder {
    pub path: PathBuf,
    pub record: Record,
    /// Some other run disagrees with it.
    pub is_contested: bool,
}

impl Folder {
    /// The entry that checks it.
    pub fn second_run(&self) -> Entry {
        Entry { sides: self.record.bound.flat_sides(), has_values: self.record.has_values(), is_check: true }
    }
}

/// What a directory holds.
pub struct Holdings {
    /// With the runs that it was read on top of.
    pub atlas: Atlas,
    pub folders: Vec<Folder>,
    pub damaged: Vec<PathBuf>,
    /// The first that was met. The atlas is then not to be shown.
    pub disagreement: Option<Error>,
}

impl Holdings {
    pub fn check_agree(&self) -> Result<()> {
        self.disagreement.clone().map_or(Ok(()), Err)
    }

    /// The folder that an entry's results are compared with.
    pub fn folder_for(&self, entry: Entry) -> Option<&Folder> {
        let of_box = self.folders.iter().filter(|folder| !folder.record.bound.is_cut());
        let fitting = of_box.filter(|folder| folder.second_run().sides == entry.sides);
        let fitting = fitting.filter(|folder| folder.record.has_values() >= entry.has_values);
        fitting.min_by_key(|folder| (!folder.is_contested, folder.record.has_values()))
    }

    fn add(&mut self, path: PathBuf, results: Results) -> Result<()> {
        let name = path.display().to_string();
        let undisputed = results.check_is_undisputed(&path);
        self.folders.push(Folder { path, record: results.record.clone(), is_contested: false });
        let Err(error) = undisputed.and_then(|()| self.atlas.add_run(&name, results)) else { return Ok(()) };
        let Some(Disagreement { sources, .. }) = error.facts() else { return Err(error) };
        for folder in &mut self.folders {
            folder.is_contested |= sources.contains(&folder.path.display().to_string());
        }
        self.disagreement.get_or_insert(error);
        Ok(())
    }
}

impl Directory {
    fn state(&self) -> PathBuf {
        self.path.join(STATE)
    }

    pub fn checkpoint(&self, entry: Entry) -> CheckpointPlace {
        CheckpointPlace::new(&self.state().join(entry.checkpoint_name()))
    }

    /// The entries that have a checkpoint.
    pub fn begun(&self) -> Result<Vec<Entry>> {
        let entry = |file: &PathBuf| Entry::of_checkpoint(file.file_name()?.to_str()?);
        let mut begun = Vec::from_iter(entries(&self.state())?.iter().filter_map(entry));
        begun.sort_unstable();
        Ok(begun)
    }

    pub fn agenda(&self) -> PathBuf {
        self.state().join(AGENDA)
    }

    fn failure(&self, cause: io::Error) -> Error {
        Error::io(format_args!("write to {}", self.path.display()), cause)
    }

    pub fn is_in_use(&self) -> bool {
        File::open(self.state().join(LOCK)).is_ok_and(|lock| locks::is_locked(&lock))
    }

    pub fn has_state(&self) -> bool {
        self.state().exists()
    }

    pub fn lock(&self) -> Result<Lock<'_>> {
        let mut found = entries(&self.state())?;
        found.retain(|entry| !files::is_the_systems(entry));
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
        let lock = Lock { directory: self, _file: file };
        // What would stop the results from being kept must not come to light only after hours.
        lock.fill_draft(|draft| files::try_saving(draft).and_then(|()| files::try_saving(&self.path)))?;
        Ok(lock)
    }

    /// Reads every run in it on top of an atlas, and names all else.
    pub fn read(&self, atlas: Atlas, progress: &dyn Progress) -> Result<Holdings> {
        let Contents { runs, lists, others } = Contents::of(&self.path)?;
        let mut skipped = [lists, others].concat();
        let mut holdings = Holdings { atlas, folders: Vec::new(), damaged: Vec::new(), disagreement: None };
        for path in runs {
            match Results::load_even_if_disputed(&path) {
                Ok(results) if results.record.bound.kind() == DIAGRAMS => holdings.add(path, results)?,
                Ok(_) => skipped.push(path),
                Err(error) if error.kind() == ErrorKind::Damaged && path != self.path => {
                    progress.note(&format!("Left out, since {error}."));
                    holdings.damaged.push(path);
                }
                Err(error) => return Err(error),
            }
        }
        note_skipped(&skipped, progress);
        Ok(holdings)
    }

    fn occupied(&self, path: &Path) -> Error {
        let message = format!("the search needs {}, which holds something else", path.display());
        Error::with_remedy(ErrorKind::BadInput, message, Remedy::OtherOut)
    }

    /// Refuses a box whose results would have nowhere to go.
    pub fn check_is_free(&self, entry: Entry) -> Result<()> {
        let folder = self.path.join(entry.folder_name());
        let is_free = !folder.is_file() && files::is_empty(&folder)?;
        if is_free { Ok(()) } else { Err(self.occupied(&folder)) }
    }
}

/// The sole right to a directory. Dropping it clears the hidden folder, unless a checkpoint is there.
pub struct Lock<'a> {
    pub directory: &'a Directory,
    _file: File,
}

/// The first free name for a folder that is set aside.
pub fn name_aside(folder: &Path, reason: SetAside) -> PathBuf {
    let named = |number: u32| PathBuf::from(format!("{}{}-{number}", folder.display(), reason.mark()));
    (1..).map(named).find(|aside| !aside.exists()).expect("the names do not run out")
}

impl Lock<'_> {
    fn fill_draft(&self, fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
        let draft = self.directory.state().join(DRAFT);
        // A killed run may have left one.
        let _ = fs::remove_dir_all(&draft);
        fs::create_dir(&draft).and_then(|()| fill(&draft)).map_err(|cause| self.directory.failure(cause))
    }

    /// Adds a folder, whole or not at all.
    pub fn add_results(&self, folder: &Path, results: &Results) -> Result<()> {
        let flag = if results.record.has_values() { " --values" } else { "" };
        self.fill_draft(|draft| {
            results.write(draft, &format!("chomp search --fresh {}{flag}", results.record.bound))?;
            // A folder that is not empty cannot be replaced.
            let _ = fs::remove_file(folder.join(".DS_Store"));
            fs::rename(draft, folder)?;
            files::sync_name(folder)
        })
    }

    /// The folder may hold the user's notes, so it is kept. Returns its new name.
    pub fn set_aside(&self, folder: &Path, reason: SetAside) -> Result<PathBuf> {
        let aside = name_aside(folder, reason);
        fs::rename(folder, &aside).map(|()| aside).map_err(|cause| self.directory.failure(cause))
    }

    /// Removes the checkpoints whose work is done, now that an entry's results are safe.
    pub fn remove_checkpoints_within(&self, outer: Entry) -> Result<()> {
        let is_done = |entry: &Entry| {
            is_within(entry.sides, outer.sides)
                && entry.has_values == outer.has_values
                && entry.is_check <= outer.is_check
        };
        for place in self.directory.begun()?.into_iter().filter(is_done).map(|entry| self.directory.checkpoint(entry)) {
            // What a later version wrote is for that version to clear.
            if place.find(false).is_ok() {
                place.lock()?.remove_checkpoint()?;
            }
        }
        Ok(())
    }
}

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        // What cannot be removed does no harm, and the next search tries again.
        let state = self.directory.state();
        let _ = fs::remove_dir_all(state.join(DRAFT));
        // A killed run leaves the place of a checkpoint that it had yet to save.
        for file in entries(&state).unwrap_or_default().iter().map(|place| place.with_extension("")) {
            if file.to_string_lossy().ends_with(CHECKPOINT) && !file.exists() {
                drop(CheckpointPlace::new(&file).lock());
            }
        }
        if entries(&state).is_ok_and(|found| found.iter().all(|entry| entry.ends_with(LOCK))) {
            let _ = fs::remove_file(state.join(LOCK)).and_then(|()| fs::remove_dir(state));
        }
    }
}
