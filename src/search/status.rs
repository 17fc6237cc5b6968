//! What a search's directory says of its search, whether or not that is running.

use super::agenda::{Agenda, Pending};
use super::bar_moves::BarMoves;
use super::check::is_solved_twice;
use super::directory::{Directory, Folder};
use super::entry::Entry;
use crate::atlas::{Atlas, Bar, Sides, published};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::LossesBySize;
use crate::method::{Layout, positions_in_stages};
use crate::progress::Progress;
use crate::run::Saved;
use std::path::Path;

pub struct Status {
    pub is_running: bool,
    /// `None` once it is reached.
    pub goal: Option<String>,
    /// The names of the finished boxes' folders.
    pub done: Vec<String>,
    /// Those of them that are solved twice.
    pub checked: Vec<String>,
    /// If the search is running, it is at the first.
    pub entries: Vec<Pending>,
    /// The bars with several winning moves.
    pub finds: Vec<Bar>,
    /// The search took nothing from the published results.
    pub is_fresh: bool,
    /// With those, unless it is fresh.
    pub squares: u64,
    /// The same for the bars that are solved twice.
    pub proved_squares: u64,
}

pub fn no_search(path: &Path) -> Error {
    Error::with_remedy(ErrorKind::NoTable, format!("there is no search in {}", path.display()), Remedy::StartSearch)
}

impl Status {
    pub fn read(path: &Path, min_moves: usize, progress: &dyn Progress) -> Result<Self> {
        let directory = Directory { path: path.into() };
        let is_running = directory.is_in_use();
        let Agenda { aim, mut entries } = Agenda::read(&directory.agenda());
        let begun = directory.begun()?;
        let mut own = directory.read(Atlas::default(), progress)?;
        own.check_agree()?;
        if own.folders.is_empty() && own.damaged.is_empty() && entries.is_empty() && begun.is_empty() && !is_running {
            return Err(no_search(path));
        }
        let is_finished = |entry: Entry| {
            own.folder_for(entry).is_some_and(|folder| !entry.is_check || is_solved_twice(folder, &own.atlas))
        };
        entries.retain(|pending| is_running || !is_finished(pending.entry));
        let is_fresh = match &aim {
            Some(aim) => aim.is_fresh,
            None => !own.folders.is_empty() && own.folders.iter().all(|folder| folder.record.is_fresh),
        };
        let all = directory.read(if is_fresh { Atlas::default() } else { published::atlas().clone() }, &())?;
        all.check_agree()?;
        let name = |folder: &Folder| match folder.path.strip_prefix(path) {
            Ok(inner) if !inner.as_os_str().is_empty() => inner.display().to_string(),
            _ => path.file_name().unwrap_or_default().display().to_string(),
        };
        let checked = own.folders.iter().filter(|folder| is_solved_twice(folder, &own.atlas)).map(name).collect();
        for entry in begun {
            let state = directory.checkpoint(entry).find(false)?;
            let saved = state.saved().map(SavedWork::of).transpose()?.unwrap_or_default();
            match entries.iter().position(|pending| pending.entry == entry) {
                Some(0) if is_running => {}
                Some(at) => entries[at] = saved.corrected(entries[at]),
                None => entries.push(saved.pending(entry)),
            }
            own.atlas.add("the box under way", saved.finds)?;
        }
        Ok(Self {
            is_running,
            goal: aim.filter(|_| !entries.is_empty()).map(|aim| aim.in_words),
            done: own.folders.iter().map(name).collect(),
            checked,
            is_fresh,
            entries,
            finds: own.atlas.bars().filter(|bar| bar.moves.len() >= min_moves.max(2)).cloned().collect(),
            squares: all.atlas.all_squares(),
            proved_squares: all.atlas.proved_squares(),
        })
    }

    /// Those of the finds that the published results lack.
    pub fn new_finds(&self) -> Vec<Sides> {
        self.finds.iter().map(Bar::flat_sides).filter(|&sides| !published::atlas().covers(sides)).collect()
    }

    pub fn seconds_left(&self) -> f64 {
        self.entries.iter().fold(0.0, |sum, pending| sum + pending.seconds)
    }
}

/// What a checkpoint holds.
#[derive(Default)]
struct SavedWork {
    share_done: f64,
    cpu_seconds: f64,
    finds: Vec<Bar>,
}

impl SavedWork {
    fn of(saved: &Saved) -> Result<Self> {
        let Some(results) = &saved.counts.results else { return Ok(Self::default()) };
        let cpu_seconds = results.cpu_seconds;
        let sides @ [rows, cols] = saved.bound.flat_sides();
        if saved.layout == Layout::Values {
            // Its stage is the length of the first row.
            let share_done = super::cover::positions([rows, saved.stage]) / super::cover::positions([rows, cols]);
            return Ok(Self { share_done, cpu_seconds, finds: Vec::new() });
        }
        let method = saved.layout.method(&saved.bound)?;
        let [done, all] = [saved.stage, method.last_stage()].map(|last| positions_in_stages(&*method, 1..=last));
        let whole = method.whole_sides(saved.stage).map(|[rows, cols]| [rows, LossesBySize::whole_groups(cols)]);
        let whole = if done == all { Some(sides) } else { whole };
        let finds = whole.map(|whole| BarMoves::new(whole, results).with_several().collect()).unwrap_or_default();
        Ok(Self { share_done: done as f64 / all as f64, cpu_seconds, finds })
    }

    /// From the pace so far, on all of this machine's cores.
    fn pending(&self, entry: Entry) -> Pending {
        let left = if self.share_done > 0.0 { 1.0 / self.share_done - 1.0 } else { 0.0 };
        Pending { entry, seconds: self.cpu_seconds * left / crate::system::cores() as f64, share_done: self.share_done }
    }

    /// A run that was killed has lost what it did after its last save.
    fn corrected(&self, noted: Pending) -> Pending {
        if noted.share_done >= 1.0 {
            return self.pending(noted.entry);
        }
        let seconds = noted.seconds * (1.0 - self.share_done) / (1.0 - noted.share_done);
        Pending { seconds, share_done: self.share_done, ..noted }
    }
}
