//! Finds the results in a directory, which may hold other things of the user's too.

use super::bar::BarList;
use super::folder::{ABRIDGED_BARS, BARS, Folder, LAYERS, SIZES};
use super::read::{read_bars, read_layers, read_sizes};
use crate::error::Result;
use crate::files::read_failure;
use crate::game::LossesBySize;
use crate::progress::Progress;
use crate::system::files::entries;
use crate::table::Layer;
use crate::text::joined;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// A search's hidden folder, for what is under way.
pub const STATE: &str = ".state";
/// In the name of a damaged folder, once a search has set it aside.
pub const SET_ASIDE: &str = ".damaged";

/// All that is in a directory, at any depth, in order of names.
#[derive(Default)]
pub struct Contents {
    pub runs: Vec<Folder>,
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
        let run = Folder::open(directory)?;
        let is_run = run.is_some();
        self.runs.extend(run);
        let mut entries = entries(directory)?;
        entries.sort_unstable();
        for entry in entries {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            if entry.is_dir() && !name.starts_with('.') && !name.contains(SET_ASIDE) && entry.read_dir().is_ok() {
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

/// One kind of result: how to read it from a run's folder, and from a file of its own.
struct Kind<T> {
    names: &'static [&'static str],
    in_folder: fn(&Folder) -> Result<Option<T>>,
    in_file: fn(std::fs::File, &str) -> Result<T>,
}

/// The lists of bars in a file or under a directory, each with its place.
pub fn bars_in(source: &Path, progress: &dyn Progress) -> Result<Vec<(String, BarList)>> {
    Kind { names: &[BARS, ABRIDGED_BARS], in_folder: Folder::bars, in_file: read_bars }.read_all(source, progress)
}

/// The same for lists of layers.
pub fn layers_in(source: &Path, progress: &dyn Progress) -> Result<Vec<(String, Vec<Layer>)>> {
    let in_folder = |folder: &Folder| folder.layers().map(|layers| Some(layers).filter(|layers| !layers.is_empty()));
    Kind { names: &[LAYERS], in_folder, in_file: read_layers }.read_all(source, progress)
}

/// The same for losses by size.
pub fn sizes_in(source: &Path) -> Result<Vec<(String, LossesBySize)>> {
    Kind { names: &[SIZES], in_folder: Folder::sizes, in_file: read_sizes }.read_all(source, &())
}

impl<T> Kind<T> {
    fn has_name(&self, file: &Path) -> bool {
        self.names.iter().any(|name| file.ends_with(name))
    }

    fn read_file(&self, file: &Path) -> Result<(String, T)> {
        let label = file.display().to_string();
        let run = if self.has_name(file) { Folder::open(crate::system::files::directory_of(file))? } else { None };
        if let Some(checked) = run.as_ref().map(self.in_folder).transpose()?.flatten() {
            return Ok((label, checked));
        }
        let opened = std::fs::File::open(file).map_err(|cause| read_failure(&label, cause))?;
        (self.in_file)(opened, &label).map(|parsed| (label, parsed))
    }

    /// Empty for a table, or a directory with no such results.
    fn read_all(&self, source: &Path, progress: &dyn Progress) -> Result<Vec<(String, T)>> {
        if source.exists() && !source.is_dir() {
            return Ok(vec![self.read_file(source)?]);
        } else if source.join(crate::table::directory::MARKER).is_file() {
            return Ok(Vec::new());
        }
        let Contents { runs, lists, others: mut skipped } = Contents::of(source)?;
        let mut found = Vec::new();
        for run in &runs {
            match (self.in_folder)(run)? {
                Some(parsed) => found.push((run.path.display().to_string(), parsed)),
                None => skipped.push(run.path.clone()),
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
