//! What a search's directory says of its search, whether or not that is running.

use super::agenda::Agenda;
use super::directory::Directory;
use crate::atlas::{Atlas, Bar, Folder, Sides, published};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::progress::Progress;
use crate::run::progress_file::Reading;
use std::path::Path;

pub struct Status {
    pub is_running: bool,
    /// `None` once it is reached.
    pub goal: Option<String>,
    /// The names of the finished boxes' folders.
    pub done: Vec<String>,
    /// Those of them that a second, different run has confirmed.
    pub checked: Vec<String>,
    /// Each with its seconds. If the search is running, it is at the first.
    pub boxes: Vec<(Sides, f64)>,
    /// Of that first box.
    pub share_done: Option<f64>,
    /// The bars with several winning moves.
    pub finds: Vec<Bar>,
    /// The search took nothing from the published results.
    pub is_fresh: bool,
    /// With those, unless it is fresh.
    pub squares: u64,
    /// The same for the bars that two different runs have solved.
    pub proved_squares: u64,
}

impl Status {
    pub fn read(path: &Path, min_moves: usize, progress: &dyn Progress) -> Result<Self> {
        let directory = Directory { path: path.into(), has_values: false };
        let is_running = directory.is_in_use();
        let agenda = Agenda::read(&directory.agenda());
        let mut own = Atlas::default();
        let runs = directory.read_into(&mut own, progress)?;
        if runs.whole.is_empty() && runs.damaged.is_empty() && agenda.is_none() && !is_running {
            let message = format!("there is no search in {}", path.display());
            return Err(Error::with_remedy(ErrorKind::NoTable, message, Remedy::StartSearch));
        }
        let goal = agenda.as_ref().map(|agenda| agenda.goal.clone());
        let is_fresh =
            agenda.as_ref().map_or(runs.whole.iter().all(Folder::is_of_fresh_search), |agenda| agenda.is_fresh);
        let reading = Reading::read(&directory.progress_file()).filter(|_| is_running);
        let Agenda { boxes, finds, .. } = agenda.unwrap_or_default().with_reading(reading);
        let mut all = if is_fresh { Atlas::default() } else { published::atlas().clone() };
        all.add(&path.display().to_string(), Vec::from_iter(own.bars().cloned()))?;
        own.runs.all().iter().try_for_each(|run| all.runs.add(run.clone()))?;
        let mut checked = Vec::new();
        for folder in &runs.whole {
            let sides = folder.bound()?.reachable_sides();
            let is_covered = own.runs.checked_length(sides[0]) >= sides[1] && !folder.has_values();
            checked.extend((is_covered || folder.has_check()?).then_some(folder));
        }
        let finds = finds.into_iter().map(|(sides, moves)| Bar::new(&sides, moves));
        own.add("the box under way", Vec::from_iter(finds))?;
        let name = |folder: &Folder| match folder.path.strip_prefix(path) {
            Ok(inner) if !inner.as_os_str().is_empty() => inner.display().to_string(),
            _ => path.file_name().unwrap_or_default().display().to_string(),
        };
        Ok(Self {
            is_running,
            goal,
            done: runs.whole.iter().map(name).collect(),
            checked: checked.into_iter().map(name).collect(),
            is_fresh,
            boxes,
            share_done: reading.map(|reading| reading.share_done),
            finds: own.bars().filter(|bar| bar.moves.len() >= min_moves.max(2)).cloned().collect(),
            squares: all.all_squares(),
            proved_squares: all.proved_squares(),
        })
    }

    /// Those of the finds that the published results lack.
    pub fn new_finds(&self) -> Vec<Sides> {
        let found = self.finds.iter().map(|bar| [bar.sides[0], bar.sides[1]]);
        found.filter(|&sides| !published::atlas().covers(sides)).collect()
    }

    pub fn seconds_left(&self) -> f64 {
        self.boxes.iter().fold(0.0, |sum, (_, seconds)| sum + seconds)
    }
}

#[test]
fn a_find_is_new_unless_it_is_published() {
    let out = tempfile::tempdir().unwrap();
    let file = Directory { path: out.path().into(), has_values: false }.agenda();
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    let finds = vec![([6, 13], vec![vec![4, 12], vec![5, 9]]), ([40, 41], vec![vec![2, 3], vec![3, 2]])];
    Agenda { boxes: vec![([40, 41], 1.0)], finds, ..Agenda::default() }.write(&file);
    let status = Status::read(out.path(), 0, &()).unwrap();
    assert_eq!((status.finds.len(), status.new_finds()), (2, vec![[40, 41]]));
}
