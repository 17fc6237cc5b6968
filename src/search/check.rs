//! Solves the boxes of a search's directory a second time, by another route, and records that they agree.

use super::agenda::Agenda;
use super::box_run::{Attempt, BoxRun};
use super::directory::{Directory, Lock, box_name};
use super::plan::PlannedBox;
use crate::atlas::{Atlas, Bar, Folder, Record, Sides, is_within};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::method::{Network, Resources};
use crate::progress::Progress;
use crate::run::{CheckpointPlace, with_progress_file};
use crate::text::time;
use std::path::{Path, PathBuf};

/// A result that is to be checked.
pub struct PlannedCheck {
    pub folder: Folder,
    pub planned: PlannedBox,
    checkpoint: CheckpointPlace,
}

/// What a check of a directory has to do.
#[derive(Default)]
pub struct CheckPlan {
    /// Cheapest first.
    pub checks: Vec<PlannedCheck>,
    /// The results that are checked already, or will be by the check of a larger box.
    pub covered: Vec<PathBuf>,
    /// The results that cannot be checked, each with the reason.
    pub out_of_reach: Vec<(PathBuf, Error)>,
    pub damaged: Vec<PathBuf>,
    is_fresh: bool,
}

fn box_run(folder: &Folder, sides: Sides, resources: Resources) -> BoxRun<'_> {
    BoxRun { sides, has_values: folder.has_values(), attempt: Attempt::Check(folder.route()), resources }
}

impl CheckPlan {
    pub fn new(path: &Path, resources: Resources, progress: &dyn Progress) -> Result<Self> {
        let mut atlas = Atlas::default();
        let runs = Directory { path: path.into(), has_values: false }.read_into(&mut atlas, progress)?;
        let is_fresh = runs.whole.iter().all(Folder::is_of_fresh_search);
        let mut plan = Self { damaged: runs.damaged, is_fresh, ..Self::default() };
        let with_bound = |folder: Folder| Ok::<_, Error>((folder.bound()?, folder));
        let mut folders = runs.whole.into_iter().map(with_bound).collect::<Result<Vec<_>>>()?;
        // A box comes before all that lie within it.
        folders.sort_by_key(|(bound, _)| std::cmp::Reverse(bound.last_layer()));
        for (bound, folder) in folders {
            let sorted = bound.reachable_sides();
            let sides = [sorted[0], sorted[1]];
            let has_values = folder.has_values();
            let is_covered = atlas.runs.checked_length(sides[0]) >= sides[1]
                || plan.checks.iter().any(|check| is_within(sides, check.planned.sides));
            if folder.has_check()? || is_covered && !has_values {
                plan.covered.push(folder.path);
            } else if bound.is_cut() {
                plan.out_of_reach.push((folder.path, Error::bad_input("it is not of a whole box")));
            } else {
                let checkpoint = Directory { path: path.into(), has_values }.checkpoint_of_check(sides);
                plan.add(folder, sides, CheckpointPlace::new(&checkpoint), resources)?;
            }
        }
        plan.checks.sort_by(|a, b| a.planned.seconds().total_cmp(&b.planned.seconds()));
        Ok(plan)
    }

    fn add(&mut self, folder: Folder, sides: Sides, checkpoint: CheckpointPlace, resources: Resources) -> Result<()> {
        let planned = PlannedBox::new(&box_run(&folder, sides, resources), &checkpoint);
        match planned.and_then(|planned| planned.check_fits().map(|()| planned)) {
            Ok(planned) => self.checks.push(PlannedCheck { folder, planned, checkpoint }),
            // The other boxes need not wait for a larger machine.
            Err(refusal) if [ErrorKind::BadInput, ErrorKind::Resources].contains(&refusal.kind()) => {
                self.out_of_reach.push((folder.path, refusal));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Whether the directory has no results at all.
    pub fn is_empty(&self) -> bool {
        self.checks.is_empty() && self.covered.is_empty() && self.out_of_reach.is_empty() && self.damaged.is_empty()
    }

    /// Tells `on_agreed` of each second run, once it is recorded.
    pub fn run(
        &self,
        lock: &Lock<'_>,
        resources: Resources,
        network: Option<&dyn Network>,
        progress: &dyn Progress,
        on_agreed: &mut dyn FnMut(&Folder, &Record) -> Result<()>,
    ) -> Result<()> {
        let directory = lock.directory;
        let stopped_search = Agenda::read(&directory.agenda()).filter(|agenda| agenda.goal != GOAL);
        let is_fresh = stopped_search.as_ref().map_or(self.is_fresh, |agenda| agenda.is_fresh);
        for (done, check) in self.checks.iter().enumerate() {
            let boxes =
                self.checks[done..].iter().map(|check| (check.planned.sides, check.planned.seconds())).collect();
            Agenda { goal: GOAL.into(), boxes, finds: Vec::new(), is_fresh }.write(&directory.agenda());
            let run = |progress: &dyn Progress| check.run(resources, network, progress);
            on_agreed(&check.folder, &with_progress_file(progress, &directory.progress_file(), None, run)?)?;
        }
        stopped_search.unwrap_or_default().write(&directory.agenda());
        Ok(())
    }
}

const GOAL: &str = "a check of every box, by a second run";

impl PlannedCheck {
    fn run(&self, resources: Resources, network: Option<&dyn Network>, progress: &dyn Progress) -> Result<Record> {
        let Self { folder, planned, .. } = self;
        if planned.seconds() >= 1.0 {
            progress.note(&format!("Checking {}: roughly {}.", box_name(planned.sides), time(planned.seconds())));
        }
        let checkpoint = self.checkpoint.lock()?;
        let second = box_run(folder, planned.sides, resources).run(&checkpoint, network, progress, &|_, _| {})?;
        if let Some(subject) = first_difference(folder, &second)? {
            let message =
                format!("a second run ({}) disagrees with {} on {subject}", second.route, folder.path.display());
            checkpoint.remove_checkpoint()?;
            return Err(Error::with_remedy(ErrorKind::Damaged, message, Remedy::ThirdRun));
        }
        let failed = |cause| Error::io(format_args!("write to {}", folder.path.display()), cause);
        second.write_as_check(folder).map_err(failed)?;
        checkpoint.remove_checkpoint().map(|()| second)
    }
}

fn first_difference(first: &Folder, second: &Record) -> Result<Option<String>> {
    let layers = first.layers()?;
    if let Some(layer) = second.layers.iter().find(|layer| layers.get(layer.squares as usize - 1) != Some(layer)) {
        return Ok(Some(format!("the losses of {} squares", layer.squares)));
    }
    let sizes = first.sizes()?;
    if let Some([rows, cols]) =
        sizes.zip(second.sizes.as_ref()).and_then(|(ours, theirs)| theirs.difference_from(&ours))
    {
        return Ok(Some(format!("the losses of {rows} rows and {cols} columns")));
    }
    let mut listed = Atlas::default();
    listed.add("", first.bars()?.map_or_else(Vec::new, |list| list.bars))?;
    let sides = |bar: &Bar| [bar.sides[0], bar.sides[1]];
    let differing = second.bars.iter().find(|&bar| listed.get(sides(bar)) != Some(bar));
    Ok(differing.map(|bar| format!("the bar {}", box_name(sides(bar)))))
}
