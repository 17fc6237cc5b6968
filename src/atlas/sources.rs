//! Finds the results in a directory, which may hold other things of the user's too.

use super::Atlas;
use super::folder::{self, ABRIDGED_BARS, BARS, LAYERS, Results, SIZES};
use super::read::{read_bars, read_layers, read_sizes};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::files::read_failure;
use crate::game::{DIAGRAMS, LossesBySize};
use crate::progress::Progress;
use crate::system::files::{directory_of, entries};
use crate::table::{Layer, MARKER};
use crate::text::joined;
use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

/// A search's hidden folder, for what is under way.
pub const STATE: &str = ".state";

/// Why a folder counts for nothing. It is kept, with this in its name.
#[derive(Clone, Copy)]
pub enum SetAside {
    Damaged,
    /// It is a second run that disagreed with the first.
    Dissenting,
    /// A third run has outvoted it.
    Refuted,
}

impl SetAside {
    pub fn mark(self) -> &'static str {
        match self {
            Self::Damaged => ".damaged",
            Self::Dissenting => ".dissenting",
            Self::Refuted => ".refuted",
        }
    }

    fn marks(name: &str) -> bool {
        [Self::Damaged, Self::Dissenting, Self::Refuted].iter().any(|reason| name.contains(reason.mark()))
    }
}

/// All that is in a directory, at any depth, in order of names.
#[derive(Default)]
pub struct Contents {
    pub runs: Vec<PathBuf>,
    /// Files with the name of a result, but outside any run's folder.
    pub lists: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
}

impl Contents {
    pub fn of(directory: &Path) -> Result<Self> {
        let mut contents = Self::default();
        contents.add_directory(directory, &mut HashSet::new())?;
        contents.others.retain(|other| *other != directory.join(STATE));
        Ok(contents)
    }

    fn add_directory(&mut self, directory: &Path, seen: &mut HashSet<PathBuf>) -> Result<()> {
        // A symbolic link may lead in a circle.
        if directory.canonicalize().is_ok_and(|real| !seen.insert(real)) {
            return Ok(());
        }
        let is_run = folder::is_of_a_run(directory)?;
        self.runs.extend(is_run.then(|| directory.into()));
        let mut entries = entries(directory)?;
        entries.sort_unstable();
        for entry in entries {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            if entry.is_dir() && !name.starts_with('.') && !SetAside::marks(&name) && entry.read_dir().is_ok() {
                self.add_subdirectory(entry, seen)?;
            } else if !is_run {
                let is_list = [BARS, ABRIDGED_BARS, LAYERS, SIZES].contains(&&*name);
                if is_list { &mut self.lists } else { &mut self.others }.push(entry);
            }
        }
        Ok(())
    }

    /// One with no results is named once, not file by file.
    fn add_subdirectory(&mut self, directory: PathBuf, seen: &mut HashSet<PathBuf>) -> Result<()> {
        let [results, others] = [self.runs.len() + self.lists.len(), self.others.len()];
        self.add_directory(&directory, seen)?;
        if self.runs.len() + self.lists.len() == results {
            self.others.truncate(others);
            self.others.push(directory);
        }
        Ok(())
    }
}

pub fn note_skipped(skipped: &[PathBuf], progress: &dyn Progress) {
    const MOST_NAMED: usize = 20;
    let names = joined(skipped.iter().take(MOST_NAMED).map(|path| path.display()), ", ");
    match skipped.len().saturating_sub(MOST_NAMED) {
        _ if skipped.is_empty() => {}
        0 => progress.note(&format!("Skipped, as no finished result of this kind: {names}.")),
        more => progress.note(&format!("Skipped, as no finished result of this kind: {names} and {more} more.")),
    }
}

/// One kind of result: how to take it from a run's, and how to read a file of its own.
struct Kind<'a, T> {
    names: &'static [&'static str],
    of_run: &'a mut dyn FnMut(&str, Results) -> Result<Option<T>>,
    of_file: &'a dyn Fn(File, &str) -> Result<T>,
}

impl Atlas {
    /// The bars in a search's directory, in one of its folders, or in a `bars.csv`.
    ///
    /// # Errors
    /// [`NoTable`](ErrorKind::NoTable) if there are none; [`Damaged`](ErrorKind::Damaged) if a folder is, or two runs
    /// disagree; [`BadInput`](ErrorKind::BadInput) for a file that is no list of bars; [`Io`](ErrorKind::Io).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut atlas = Self::default();
        if atlas.add_files(path, &())? {
            return Ok(atlas);
        }
        let message = format!("there is no finished result of a search in {}", path.display());
        Err(Error::with_remedy(ErrorKind::NoTable, message, Remedy::StartSearch))
    }

    /// Adds the bars in a file or under a directory. Returns false for a table, or a directory that has none.
    pub(crate) fn add_files(&mut self, source: &Path, progress: &dyn Progress) -> Result<bool> {
        // A run's bars are added at once, so that those of many runs need not all be held.
        let of_run = &mut |name: &str, results: Results| {
            let is_flat = results.record.bound.kind() == DIAGRAMS;
            is_flat.then(|| self.add_run(name, results).map(|()| Vec::new().into())).transpose()
        };
        let lists = Kind { names: &[BARS, ABRIDGED_BARS], of_run, of_file: &read_bars }.read_all(source, progress)?;
        let has_any = !lists.is_empty();
        lists.into_iter().try_for_each(|(name, list)| self.add(&name, list)).map(|()| has_any)
    }
}

/// The lists of layers in a file or under a directory, each with its place.
pub fn layers_in(source: &Path, progress: &dyn Progress) -> Result<Vec<(String, Vec<Layer>)>> {
    let of_run = &mut |_: &str, results: Results| Ok(Some(results.layers).filter(|layers| !layers.is_empty()));
    Kind { names: &[LAYERS], of_run, of_file: &read_layers }.read_all(source, progress)
}

/// The same for losses by size.
pub fn sizes_in(source: &Path) -> Result<Vec<(String, LossesBySize)>> {
    Kind { names: &[SIZES], of_run: &mut |_, results| Ok(results.sizes), of_file: &read_sizes }.read_all(source, &())
}

impl<T> Kind<'_, T> {
    fn has_name(&self, file: &Path) -> bool {
        self.names.iter().any(|name| file.ends_with(name))
    }

    fn read_file(&mut self, file: &Path) -> Result<(String, T)> {
        let label = file.display().to_string();
        if self.has_name(file)
            && folder::is_of_a_run(directory_of(file))?
            && let Some(checked) = (self.of_run)(&label, Results::load(directory_of(file))?)?
        {
            return Ok((label, checked));
        }
        let opened = File::open(file).map_err(|cause| read_failure(&label, cause))?;
        (self.of_file)(opened, &label).map(|parsed| (label, parsed))
    }

    /// Empty for a table, or a directory with no such results.
    fn read_all(mut self, source: &Path, progress: &dyn Progress) -> Result<Vec<(String, T)>> {
        if source.exists() && !source.is_dir() {
            return Ok(vec![self.read_file(source)?]);
        } else if source.join(MARKER).is_file() {
            return Ok(Vec::new());
        }
        let Contents { runs, lists, others: mut skipped } = Contents::of(source)?;
        let mut found = Vec::new();
        for run in &runs {
            let label = run.display().to_string();
            match (self.of_run)(&label, Results::load(run)?)? {
                Some(parsed) => found.push((label, parsed)),
                None => skipped.push(run.clone()),
            }
        }
        for list in lists {
            match self.has_name(&list).then(|| self.read_file(&list)) {
                Some(Ok(parsed)) => found.push(parsed),
                Some(Err(error)) if runs.is_empty() => return Err(error),
                _ => skipped.push(list),
            }
        }
        note_skipped(&skipped, progress);
        Ok(found)
    }
}
