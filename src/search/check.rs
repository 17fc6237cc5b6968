//! Solves the folders of a search's directory again, by other routes, and settles any disagreement.

use super::agenda::Agenda;
use super::cover::Known;
use super::directory::{Directory, Folder, Holdings};
use super::entry::Entry;
use super::planned_box::PlannedBox;
use super::route::Earlier;
use super::worker::{Worker, pending};
use crate::atlas::runs::Extent;
use crate::atlas::{Atlas, Solving, is_within, published};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::method::{Network, Resources};
use crate::progress::Progress;
use std::path::{Path, PathBuf};

pub struct Checker {
    pub directory: Directory,
    /// Also the folders that are solved twice already.
    pub checks_all: bool,
    pub resources: Resources,
}

/// What a check of a directory has to do.
pub struct CheckPlan {
    /// Those that settle a disagreement, and then the cheapest first.
    pub boxes: Vec<PlannedBox>,
    /// The results that are solved twice already, or will be by the check of a larger box.
    pub covered: Vec<PathBuf>,
    /// The results that cannot be checked, each with the reason.
    pub out_of_reach: Vec<(PathBuf, Error)>,
    pub holdings: Holdings,
}

/// Whether the other boxes can go on without one that is refused so.
pub fn is_out_of_reach(refusal: &Error) -> bool {
    [ErrorKind::BadInput, ErrorKind::Resources].contains(&refusal.kind())
}

impl Checker {
    /// The published results do not count as a check, but they can contest a folder.
    fn holdings(&self, progress: &dyn Progress) -> Result<Holdings> {
        let own = self.directory.read(Atlas::default(), progress)?;
        let with_published = self.directory.read(published::atlas().clone(), &())?;
        Ok(Holdings { atlas: own.atlas, ..with_published })
    }

    /// It leaves out the folders that are `done`.
    pub fn plan(&self, done: &[PathBuf], progress: &dyn Progress) -> Result<CheckPlan> {
        let holdings = self.holdings(progress)?;
        let mut folders = Vec::from_iter(holdings.folders.iter().filter(|folder| !done.contains(&folder.path)));
        // A box comes before all that lie within it.
        folders.sort_by_key(|folder| std::cmp::Reverse(folder.record.bound.last_layer()));
        let (mut boxes, mut covered, mut out_of_reach) = (Vec::<PlannedBox>::new(), Vec::new(), Vec::new());
        for folder in folders {
            let entry = folder.second_run();
            let holds = |outer: &PlannedBox| {
                is_within(entry.sides, outer.entry.sides) && outer.entry.has_values >= entry.has_values
            };
            let is_covered = is_solved_twice(folder, &holdings.atlas) || boxes.iter().any(holds);
            if is_covered && !folder.is_contested && !self.checks_all {
                covered.push(folder.path.clone());
                continue;
            }
            let mut planned = self.plan_one(folder, entry);
            if let Err(refusal) = planned.as_ref().map(drop).map_err(Error::clone)
                && entry.has_values
                && is_out_of_reach(&refusal)
            {
                out_of_reach.push((folder.path.clone(), Error::within("its values", refusal)));
                if holdings.atlas.runs.agreement_on(entry.sides).is_some() && !folder.is_contested && !self.checks_all {
                    continue;
                }
                planned = self.plan_one(folder, Entry { has_values: false, ..entry });
            }
            match planned {
                Ok(planned) => boxes.push(planned),
                Err(refusal) if is_out_of_reach(&refusal) => out_of_reach.push((folder.path.clone(), refusal)),
                Err(error) => return Err(error),
            }
        }
        let is_calm =
            |planned: &PlannedBox| !holdings.folder_for(planned.entry).is_some_and(|folder| folder.is_contested);
        boxes.sort_by(|a, b| is_calm(a).cmp(&is_calm(b)).then(a.seconds().total_cmp(&b.seconds())));
        Ok(CheckPlan { boxes, covered, out_of_reach, holdings })
    }

    fn plan_one(&self, folder: &Folder, entry: Entry) -> Result<PlannedBox> {
        let record = &folder.record;
        if record.bound.is_cut() {
            return Err(Error::bad_input("it is not of a whole box"));
        }
        let routes = |solvings: &[Solving]| Vec::from_iter(solvings.iter().map(|solving| solving.route));
        let earlier = Earlier {
            routes: [routes(&record.solvings), routes(&record.dissents)].concat(),
            last_in_folder: record.solvings.last().map(|solving| solving.route),
            value_routes: routes(&record.value_solvings),
            is_time_short: false,
        };
        let checkpoint = self.directory.checkpoint(entry);
        let planned = PlannedBox::new(entry, Some(folder.path.clone()), earlier, &checkpoint, self.resources)?;
        planned.check_fits().map(|()| planned)
    }

    /// Tells `on_recorded` of each new solving. Returns the plan that is left, which has no boxes.
    pub fn run(
        &self,
        network: Option<&dyn Network>,
        progress: &dyn Progress,
        on_recorded: &mut dyn FnMut(&Path, &Solving) -> Result<()>,
    ) -> Result<CheckPlan> {
        /// A run whose route is not known needs two more.
        const MOST_RUNS: usize = 2;
        let lock = &self.directory.lock()?;
        let agenda_file = &self.directory.agenda();
        let mut of_search = Agenda::read(agenda_file);
        of_search
            .entries
            .retain(|pending| of_search.aim.as_ref().is_some_and(|aim| aim.checks || !pending.entry.is_check));
        let mut runs = Vec::<PathBuf>::new();
        loop {
            let most_runs = if self.checks_all { 1 } else { MOST_RUNS };
            let is_done = |folder: &&PathBuf| runs.iter().filter(|run| run == folder).count() >= most_runs;
            let plan = self.plan(&Vec::from_iter(runs.iter().filter(is_done).cloned()), &())?;
            let Some(next) = plan.boxes.first() else { return Ok(plan) };
            let folder = next.folder.clone().unwrap_or_default();
            let entries = plan.boxes.iter().map(pending).chain(of_search.entries.iter().copied()).collect();
            let is_fresh = plan.holdings.folders.iter().all(|folder| folder.record.is_fresh);
            let worker = Worker { lock, is_fresh, deadline: None, network, progress };
            let solving = worker.carry_out(next, &Agenda { entries, ..of_search.clone() }, &plan.holdings);
            // Its checkpoint is all that a stopped check needs.
            of_search.write(agenda_file);
            solving?.iter().try_for_each(|solving| on_recorded(&folder, solving))?;
            runs.push(folder);
        }
    }
}

pub fn is_solved_twice(folder: &Folder, atlas: &Atlas) -> bool {
    let known = Known { atlas, min_moves: 0, needs_values: folder.record.has_values() };
    let extent = Extent::of(&folder.record.bound);
    // A square's own run is checked too, though a theorem gives its one bar.
    let is_twice = |sides| atlas.runs.agreement_on(sides).is_some() && known.is_proved(sides);
    (1..=extent.sides[0]).map(|rows| [rows, extent.longest(rows)]).filter(|sides| sides[0] <= sides[1]).all(is_twice)
}

impl CheckPlan {
    /// Fails unless every result in the directory is whole, agrees with the others, and has been checked.
    pub fn verdict(&self) -> Result<()> {
        if let Some(disagreement) = &self.holdings.disagreement {
            let message = format!("{disagreement}, and solving again has not settled it");
            return Err(Error::with_remedy(ErrorKind::Damaged, message, Remedy::OtherMachine));
        } else if let Some(folder) = self.holdings.damaged.first() {
            let message = format!("the results in {} are damaged, and so were not checked", folder.display());
            return Err(Error::with_remedy(ErrorKind::Damaged, message, Remedy::SearchAgain));
        }
        match self.out_of_reach.len() {
            0 => Ok(()),
            count => Err(Error::new(ErrorKind::Resources, format!("{count} of the results could not be checked"))),
        }
    }
}
