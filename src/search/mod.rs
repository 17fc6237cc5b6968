//! The jobs whose output is a folder of results. A search plans its own boxes, and carries on after any stop.

mod agenda;
mod box_run;
pub mod check;
mod cover;
pub mod directory;
mod finds;
mod goal;
pub mod job;
pub mod limit;
mod most_bars;
mod observer;
pub mod one_box;
pub mod part;
pub mod plan;
mod route;
mod self_check;
pub mod status;

pub use directory::box_name;
pub use goal::Goal;
pub use job::SearchJob;
pub use one_box::{Found, search};
pub(crate) use one_box::{Searched, hold_bars};
pub use plan::PlannedBox;

use crate::atlas::{Atlas, Bar, Sides, published};
use crate::error::{Error, ErrorKind, Result};
use crate::method::{Network, Purpose, Resources};
use crate::progress::Progress;
use crate::run::{CheckpointPlace, Options, with_progress_file};
use crate::text;
use agenda::Agenda;
use check::CheckPlan;
use cover::{ALL_HEIGHTS, Known, Region};
use directory::{Directory, Lock};
use finds::FindReporter;
use plan::{Planner, SearchPlan};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

/// A search for the winning moves of many bars, which may take nights.
///
/// Each finished box becomes a folder in `out`. After any stop, the same call carries on within the box.
///
/// ```
/// use chomp_tablebase::{Campaign, Goal, Options};
///
/// # let directory = tempfile::tempdir()?;
/// let mut campaign = Campaign::new(Goal::Squares(80), directory.path());
/// campaign.fresh = true;
/// campaign.min_moves = 2;
/// let settled = campaign.run(&Options::default(), &())?;
/// assert!(settled.bars.iter().map(|bar| &bar.sides).eq([&[6, 13], &[8, 10]]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Campaign {
    /// What to settle.
    pub goal: Goal,
    /// The directory for results and checkpoints.
    pub out: PathBuf,
    /// Take nothing from the published results.
    pub fresh: bool,
    /// List only the bars with at least this many winning moves.
    pub min_moves: usize,
    /// The goal's bars are only those with so many rows.
    pub(crate) heights: RangeInclusive<u32>,
    /// A time goes to the most new bars, not the most squares.
    pub(crate) wants_most_bars: bool,
    /// Each box is solved a second time, by another route.
    pub(crate) checks: bool,
}

/// What a [`Campaign`] has settled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settled {
    /// The goal's bars, in order of their sides.
    pub bars: Vec<Bar>,
    /// The number of winning moves is now known for every bar of up to this many squares.
    pub squares: u64,
    /// The same for the bars that two different runs have solved.
    pub(crate) proved_squares: u64,
    /// The box that was under way when the time ran out.
    pub(crate) unfinished: Option<Sides>,
}

impl Campaign {
    /// One that lists every bar, and builds on the published results.
    pub fn new(goal: Goal, out: impl Into<PathBuf>) -> Self {
        Self {
            goal,
            out: out.into(),
            fresh: false,
            min_moves: 0,
            heights: ALL_HEIGHTS,
            wants_most_bars: false,
            checks: false,
        }
    }

    /// Searches the boxes that the goal still needs, cheapest first. Bars with several winning moves are told to
    /// `progress` as they are found. With [`Options::values`] the bars have their values too.
    ///
    /// # Errors
    /// [`BadInput`](ErrorKind::BadInput) for a goal past the limits; [`InUse`](ErrorKind::InUse);
    /// [`Resources`](ErrorKind::Resources); [`Io`](ErrorKind::Io); [`Cancelled`](ErrorKind::Cancelled);
    /// [`Damaged`](ErrorKind::Damaged) if a run fails its check of itself.
    pub fn run(&self, options: &Options, progress: &dyn Progress) -> Result<Settled> {
        self.lead(options.values, options.resources(Purpose::Summaries)?, None, progress)
    }

    fn directory(&self, has_values: bool) -> Directory {
        Directory { path: self.out.clone(), has_values }
    }

    fn published(&self) -> Atlas {
        if self.fresh { Atlas::default() } else { published::atlas().clone() }
    }

    /// Also gives the damaged folders, which count for nothing.
    fn known(&self, needs_values: bool, progress: &dyn Progress) -> Result<(Known, Vec<PathBuf>)> {
        let mut atlas = self.published();
        let folders = self.directory(needs_values).read_into(&mut atlas, progress)?;
        Ok((Known { atlas, min_moves: self.min_moves, needs_values }, folders.damaged))
    }

    pub(crate) fn plan(&self, has_values: bool, resources: Resources, progress: &dyn Progress) -> Result<SearchPlan> {
        let (known, _) = &self.known(has_values, progress)?;
        let seconds = if let Goal::Time(time) = self.goal { time.as_secs_f64() } else { 0.0 };
        Planner::new(self, known, &self.directory(has_values), resources)?.plan(seconds)
    }

    /// A whole run, or rank 0's part in one.
    pub(crate) fn lead(
        &self,
        has_values: bool,
        resources: Resources,
        network: Option<&dyn Network>,
        progress: &dyn Progress,
    ) -> Result<Settled> {
        let deadline = if let Goal::Time(time) = self.goal { Instant::now().checked_add(time) } else { None };
        let time_left = |deadline: Instant| deadline.saturating_duration_since(Instant::now()).as_secs_f64();
        let directory = &self.directory(has_values);
        self.goal.check(&self.heights)?;
        let lock = &directory.lock()?;
        let (mut known, damaged) = self.known(has_values, progress)?;
        damaged.iter().rev().try_for_each(|folder| lock.set_aside(folder, progress))?;
        let mut unfinished = None;
        // Planning again after each box lets a time be filled, however the earlier ones went.
        loop {
            if self.checks {
                self.check(lock, resources, network, progress)?;
                (known, _) = self.known(has_values, &())?;
            }
            let planner = Planner::new(self, &known, directory, resources)?;
            let SearchPlan { boxes, region, goal, .. } = planner.plan(deadline.map_or(f64::INFINITY, time_left))?;
            Error::check_all(boxes.iter().map(PlannedBox::check_fits))?;
            boxes.iter().try_for_each(|planned| directory.check_is_free(planned.sides))?;
            let seconds = boxes.iter().map(|planned| (planned.sides, planned.seconds())).collect();
            let goal = if deadline.is_some() { goal + ", if the time allows" } else { goal };
            let agenda = Agenda { goal, boxes: seconds, finds: Vec::new(), is_fresh: self.fresh };
            lock.set_agenda(&agenda);
            let Some(next) = boxes.first() else { return self.settled(region, &known, unfinished) };
            announce(&boxes, progress);
            let search = |progress: &dyn Progress| search_box(&planner, next.sides, lock, agenda, network, progress);
            match with_progress_file(progress, &directory.progress_file(), deadline, search) {
                Err(error) if error.kind() == ErrorKind::Cancelled && !progress.is_cancelled() => {
                    let agenda = Agenda::read(&directory.agenda()).unwrap_or_default();
                    progress.note(&finds::time_is_up(next.sides, &agenda));
                    unfinished = Some(next.sides);
                }
                Err(error) if error.kind() == ErrorKind::Cancelled => {
                    lock.keep_time_left();
                    return Err(error);
                }
                Err(error) => return Err(error),
                Ok(()) => directory.read_box_into(next.sides, &mut known.atlas)?,
            }
        }
    }

    fn check(
        &self,
        lock: &Lock<'_>,
        resources: Resources,
        network: Option<&dyn Network>,
        progress: &dyn Progress,
    ) -> Result<()> {
        let plan = CheckPlan::new(&self.out, resources, &())?;
        for (folder, cause) in &plan.out_of_reach {
            progress.note(&format!("{} cannot be checked: {cause}.", folder.display()));
        }
        plan.run(lock, resources, network, progress, &mut |_, _| Ok(()))
    }

    fn settled(&self, mut region: Region, known: &Known, unfinished: Option<Sides>) -> Result<Settled> {
        // No plan is left that could say which bars were wanted, so they are all that the directory has.
        if self.wants_most_bars {
            let mut own = Atlas::default();
            self.directory(known.needs_values).read_into(&mut own, &())?;
            let heights = *self.heights.start().max(most_bars::HEIGHTS.start())..=*self.heights.end();
            region = Region::of_boxes(&own.boxes()).with_heights(&heights);
        }
        let bars = region.bars().filter_map(|sides| known.bar(sides));
        let bars = bars.filter(|bar| bar.moves.len() >= self.min_moves).collect();
        Ok(Settled {
            bars,
            squares: known.atlas.all_squares(),
            proved_squares: known.atlas.proved_squares(),
            unfinished,
        })
    }
}

/// Returns once the box's results are safe in its folder.
fn search_box(
    planner: &Planner<'_>,
    sides: Sides,
    lock: &Lock<'_>,
    agenda: Agenda,
    network: Option<&dyn Network>,
    progress: &dyn Progress,
) -> Result<()> {
    let Planner { campaign, known, directory, .. } = *planner;
    let reporter = FindReporter { known, progress, agenda: Mutex::new(agenda), agenda_file: directory.agenda() };
    let checkpoint = CheckpointPlace::new(&directory.checkpoint(sides)).lock()?;
    let record =
        planner.box_run(sides).run(&checkpoint, network, progress, &|solved, found| reporter.report(solved, found))?;
    lock.add_results(sides, &record, campaign.fresh)?;
    checkpoint.remove_checkpoint()?;
    drop(checkpoint);
    lock.remove_checkpoints_within(sides)
}

fn announce(boxes: &[PlannedBox], progress: &dyn Progress) {
    let all_seconds: f64 = boxes.iter().map(|planned| planned.seconds()).sum();
    if let Some(next) = boxes.first().filter(|next| next.seconds() >= 1.0) {
        let later = match boxes.len() - 1 {
            0 => String::new(),
            more => format!(" With the {more} after it, {}.", text::time(all_seconds)),
        };
        progress.note(&format!("Searching {}: roughly {}.{later}", box_name(next.sides), text::time(next.seconds())));
    }
}
