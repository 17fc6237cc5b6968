//! The jobs whose output is a folder of results. A search plans its own boxes, and carries on after any stop.

pub mod agenda;
mod bar_moves;
pub mod check;
mod cover;
pub mod directory;
mod entry;
mod finds;
mod goal;
mod job;
pub mod limit;
pub mod most_bars;
mod observer;
mod one_box;
pub mod part;
pub mod plan;
mod planned_box;
mod route;
mod self_check;
pub mod status;
mod values;
mod worker;

pub use entry::box_name;
pub use goal::Goal;
pub use one_box::{Found, search};
pub use planned_box::PlannedBox;

use crate::atlas::{Atlas, Bar, SetAside, Sides, published};
use crate::error::{Error, ErrorKind, Result};
use crate::method::{Network, Purpose, Resources};
use crate::progress::Progress;
use crate::run::Options;
use agenda::Agenda;
use cover::{ALL_HEIGHTS, Region};
use directory::{Directory, Holdings};
use plan::{Planner, SearchPlan};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Instant;
use worker::{Worker, pending};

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
    /// Each of the goal's bars is to be solved twice.
    pub(crate) checks: bool,
    pub(crate) has_values: bool,
    /// Every box that has a checkpoint is finished, whatever the goal.
    pub(crate) finishes_begun: bool,
    /// The goal cannot say which bars were wanted, so they are all that the directory has.
    pub(crate) lists_own_bars: bool,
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
    /// Otherwise all was settled already.
    pub(crate) has_solved: bool,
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
            has_values: false,
            finishes_begun: false,
            lists_own_bars: false,
        }
    }

    /// Searches the boxes that the goal still needs, cheapest first. Bars with several winning moves are told to
    /// `progress` as they are found. With [`Options::values`] the bars have their values too.
    ///
    /// # Errors
    /// [`BadInput`](ErrorKind::BadInput) for a goal past the limits; [`InUse`](ErrorKind::InUse);
    /// [`Resources`](ErrorKind::Resources); [`Io`](ErrorKind::Io); [`Cancelled`](ErrorKind::Cancelled);
    /// [`Damaged`](ErrorKind::Damaged) if a run fails its check of itself, or two runs disagree.
    pub fn run(&self, options: &Options, progress: &dyn Progress) -> Result<Settled> {
        Self { has_values: options.values, ..self.clone() }.lead(options.resources(Purpose::Summaries)?, None, progress)
    }

    /// The one that finishes what was planned or begun in a directory.
    pub(crate) fn left_in(out: &Path) -> Result<Self> {
        let directory = Directory { path: out.into() };
        let nothing = Self { finishes_begun: true, ..Self::new(Goal::Squares(1), out) };
        let Some(aim) = Agenda::read(&directory.agenda()).aim else {
            return Ok(Self { fresh: status::Status::read(out, 0, &())?.is_fresh, lists_own_bars: true, ..nothing });
        };
        let (boxes, heights) = aim.region.into_parts();
        let goal = if boxes.is_empty() { nothing.goal.clone() } else { Goal::Boxes(boxes) };
        let agenda::Aim { is_fresh: fresh, has_values, checks, min_moves, .. } = aim;
        Ok(Self { goal, heights, fresh, has_values, checks, min_moves, ..nothing })
    }

    fn directory(&self) -> Directory {
        Directory { path: self.out.clone() }
    }

    fn published(&self) -> Atlas {
        if self.fresh { Atlas::default() } else { published::atlas().clone() }
    }

    fn holdings(&self, progress: &dyn Progress) -> Result<Holdings> {
        let holdings = self.directory().read(self.published(), progress)?;
        holdings.check_agree().map(|()| holdings)
    }

    pub(crate) fn plan(&self, resources: Resources, progress: &dyn Progress) -> Result<SearchPlan> {
        let seconds = if let Goal::Time(time) = self.goal { time.as_secs_f64() } else { 0.0 };
        Planner::new(self, &self.holdings(progress)?, &self.directory(), resources)?.plan(seconds)
    }

    /// A whole run, or rank 0's part in one.
    pub(crate) fn lead(
        &self,
        resources: Resources,
        network: Option<&dyn Network>,
        progress: &dyn Progress,
    ) -> Result<Settled> {
        let deadline = if let Goal::Time(time) = self.goal { Instant::now().checked_add(time) } else { None };
        let time_left = |deadline: Instant| deadline.saturating_duration_since(Instant::now()).as_secs_f64();
        let directory = &self.directory();
        self.goal.check(&self.heights)?;
        // No directory is made until there is something to put in it.
        let mut lock = directory.has_state().then(|| directory.lock()).transpose()?;
        let mut holdings = self.holdings(progress)?;
        let mut has_solved = false;
        let mut unfinished = None;
        // Planning again after each box lets a time be filled, however the earlier ones went.
        loop {
            let planner = Planner::new(self, &holdings, directory, resources)?;
            let mut plan = planner.plan(deadline.map_or(f64::INFINITY, time_left))?;
            Error::check_all(plan.boxes.iter().map(PlannedBox::check_fits))?;
            if unfinished.is_some() || plan.boxes.is_empty() && holdings.damaged.is_empty() {
                if lock.is_some() && unfinished.is_none() {
                    Agenda::default().write(&directory.agenda());
                }
                return Ok(Settled { has_solved, unfinished, ..self.settled(plan, &planner, &holdings)? });
            }
            let Some(lock) = &lock else {
                lock = Some(directory.lock()?);
                holdings = self.holdings(&())?;
                continue;
            };
            for folder in holdings.damaged.iter().rev() {
                let aside = lock.set_aside(folder, SetAside::Damaged)?;
                let [old, new] = [folder, &aside].map(|path| path.display());
                progress.note(&format!("{old} is now {new}. Its box is solved again if the goal needs it."));
            }
            let new_folders = plan.boxes.iter().filter(|planned| planned.folder.is_none());
            new_folders.into_iter().try_for_each(|planned| directory.check_is_free(planned.entry))?;
            if let Some(next) = plan.boxes.first() {
                plan.aim.in_words += if deadline.is_some() { ", if the time allows" } else { "" };
                let agenda = Agenda { aim: Some(plan.aim), entries: plan.boxes.iter().map(pending).collect() };
                let worker = Worker { lock, is_fresh: self.fresh, deadline, network, progress };
                unfinished = worker.carry_out(next, &agenda, &holdings)?.is_none().then_some(next.entry.sides);
                has_solved = true;
            }
            holdings = self.holdings(&())?;
        }
    }

    fn settled(&self, plan: SearchPlan, planner: &Planner<'_>, holdings: &Holdings) -> Result<Settled> {
        if let Some((sides, cause)) = plan.out_of_reach.first() {
            return Err(Error::new(
                ErrorKind::Resources,
                format!("{} cannot be solved a second time: {cause}", box_name(*sides)),
            ));
        }
        let own = Vec::from_iter(holdings.folders.iter().map(|folder| folder.second_run().sides));
        let region =
            if self.lists_own_bars { Region::of_boxes(&own).with_heights(&self.heights) } else { plan.aim.region };
        let min_moves = if self.wants_most_bars { self.min_moves.max(2) } else { self.min_moves };
        let bars = region.bars().filter_map(|sides| planner.known.bar(sides));
        Ok(Settled {
            bars: bars.filter(|bar| bar.moves.len() >= min_moves).collect(),
            squares: holdings.atlas.all_squares(),
            proved_squares: holdings.atlas.proved_squares(),
            has_solved: false,
            unfinished: None,
        })
    }
}
