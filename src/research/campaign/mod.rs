//! A search of many boxes, which plans itself, keeps its results in a directory, and carries on after any stop.

mod agenda;
mod cover;
pub mod directory;
mod finds;
mod plan;
#[cfg(feature = "app")]
pub mod status;

pub use plan::Stint;

use super::atlas::{Atlas, Sides};
use super::bars::Bar;
use super::published;
use super::search::Searched;
use crate::error::{Error, ErrorKind, Result};
use crate::generate::checkpoint::Place;
use crate::generate::options::Options;
use crate::generate::pulse::with_pulse;
use crate::generate::search::Search;
use crate::generate::value_search::ValueSearch;
use crate::method::cost::{Purpose, Resources};
use crate::method::network::Network;
use crate::progress::Progress;
use crate::text::{self, grouped, joined};
use agenda::Agenda;
use cover::{Known, Region};
use directory::{Directory, Lock, box_name};
use finds::Lookout;
use plan::Planner;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// The bars that a [`Campaign`] is to settle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// Every bar of up to this many squares.
    Squares(u32),
    /// Every bar within one of these boxes, each given as rows and columns.
    Boxes(Vec<[u32; 2]>),
    /// Every bar of up to as many squares as this time allows.
    Time(Duration),
}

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
}

/// What a [`Campaign`] has settled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settled {
    /// The goal's bars, in order of their sides.
    pub bars: Vec<Bar>,
    /// The number of winning moves is now known for every bar of up to this many squares.
    pub squares: u64,
}

impl Campaign {
    /// One that lists every bar, and builds on the published results.
    pub fn new(goal: Goal, out: impl Into<PathBuf>) -> Self {
        Self { goal, out: out.into(), fresh: false, min_moves: 0 }
    }

    /// Searches the boxes that the goal still needs, cheapest first. Bars with several winning moves are told to
    /// `progress` as they are proved. With [`Options::values`] the bars have their values too.
    ///
    /// # Errors
    /// [`BadInput`](ErrorKind::BadInput) for a goal past the limits; [`InUse`](ErrorKind::InUse);
    /// [`Resources`](ErrorKind::Resources); [`Io`](ErrorKind::Io); [`Cancelled`](ErrorKind::Cancelled).
    pub fn run(&self, options: &Options, progress: &dyn Progress) -> Result<Settled> {
        self.lead(options.values, options.resources(Purpose::Tallies)?, None, progress)
    }

    fn directory(&self, has_values: bool) -> Directory {
        Directory { path: self.out.clone(), has_values }
    }

    /// Also gives the damaged folders, which count for nothing.
    fn known(&self, needs_values: bool, progress: &dyn Progress) -> Result<(Known, Vec<PathBuf>)> {
        let mut atlas = if self.fresh { Atlas::default() } else { published::atlas().clone() };
        let runs = self.directory(needs_values).read_into(&mut atlas, progress)?;
        Ok((Known { atlas, min_moves: self.min_moves, needs_values }, runs.damaged))
    }

    /// The boxes in order, and the squares that they would reach if the goal is a number of those or a time.
    #[cfg(feature = "app")]
    pub(crate) fn plan(
        &self,
        has_values: bool,
        resources: Resources,
        progress: &dyn Progress,
    ) -> Result<(Vec<Stint>, Option<u32>)> {
        let directory = &self.directory(has_values);
        let (known, _) = &self.known(has_values, progress)?;
        let planner = Planner::new(&self.goal, known, directory, resources)?;
        let squares = match self.goal {
            Goal::Squares(squares) => Some(squares),
            Goal::Boxes(_) => None,
            Goal::Time(time) => Some(planner.reach(time.as_secs_f64())),
        };
        Ok((planner.stints(&self.region(squares.unwrap_or(0)))?, squares))
    }

    /// `reach` stands in for a time.
    fn region(&self, reach: u32) -> Region {
        match &self.goal {
            Goal::Squares(squares) => Region::of_squares(*squares),
            Goal::Boxes(boxes) => Region::of_boxes(boxes),
            Goal::Time(_) => Region::of_squares(reach),
        }
    }

    fn describe(&self, reach: u32) -> String {
        match &self.goal {
            Goal::Squares(squares) => format!("every bar of up to {} squares", grouped((*squares).into())),
            Goal::Boxes(boxes) => format!("every bar within {}", joined(boxes.iter().copied().map(box_name), ", ")),
            Goal::Time(_) => format!("every bar of up to {} squares, if the time allows", grouped(reach.into())),
        }
    }

    fn settled(&self, reach: u32, known: &Known) -> Settled {
        let region = self.region(reach);
        let bars = region.bars().filter_map(|sides| known.bar(sides));
        let bars = bars.filter(|bar| bar.moves.len() >= self.min_moves).collect();
        Settled { bars, squares: known.atlas.all_squares() }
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
        let directory = &self.directory(has_values);
        plan::check(&self.goal)?;
        let lock = &directory.lock()?;
        let (mut known, damaged) = self.known(has_values, progress)?;
        damaged.iter().rev().try_for_each(|folder| lock.set_aside(folder, progress))?;
        let mut is_late = false;
        // Planning again after each box lets a time be filled, however the earlier ones went.
        loop {
            let planner = Planner::new(&self.goal, &known, directory, resources)?;
            let reach = deadline_reach(&self.goal, &planner, deadline, is_late);
            let stints = planner.stints(&self.region(reach))?;
            Error::check_all(stints.iter().map(Stint::check_fits))?;
            stints.iter().try_for_each(|stint| directory.check_is_free(stint.sides))?;
            let boxes = stints.iter().map(|stint| (stint.sides, stint.seconds)).collect();
            let agenda = Agenda { goal: self.describe(reach), boxes, finds: Vec::new(), is_fresh: self.fresh };
            agenda.write(&directory.agenda());
            let Some(next) = stints.first() else { return Ok(self.settled(reach, &known)) };
            announce(&stints, progress);
            let step = Step { directory, lock, known: &known, resources: planner.resources_for(next.sides), network };
            let search = |progress: &dyn Progress| {
                progress.planned(Duration::try_from_secs_f64(next.seconds).unwrap_or(Duration::MAX));
                step.search(next.sides, agenda, progress)
            };
            match with_pulse(progress, &directory.pulse(), deadline, search) {
                Err(error) if error.kind() == ErrorKind::Cancelled && !progress.is_cancelled() => {
                    progress.note(&format!("The time is up. What is solved of {} is saved.", box_name(next.sides)));
                    is_late = true;
                }
                bars => known.atlas.add(&directory.folder(next.sides).display().to_string(), bars?)?,
            }
        }
    }
}

/// The squares that the time left will reach, or 0 if the goal is not a time.
fn deadline_reach(goal: &Goal, planner: &Planner<'_>, deadline: Option<Instant>, is_late: bool) -> u32 {
    let time_left = |deadline: Instant| deadline.saturating_duration_since(Instant::now()).as_secs_f64();
    match goal {
        Goal::Squares(_) | Goal::Boxes(_) => 0,
        Goal::Time(_) if is_late => planner.reach(0.0),
        Goal::Time(_) => planner.reach(deadline.map_or(f64::INFINITY, time_left)),
    }
}

fn announce(stints: &[Stint], progress: &dyn Progress) {
    let all_seconds: f64 = stints.iter().map(|stint| stint.seconds).sum();
    if let Some(next) = stints.first().filter(|next| next.seconds >= 1.0) {
        let later = match stints.len() - 1 {
            0 => String::new(),
            more => format!(" With the {more} after it, {}.", text::time(all_seconds)),
        };
        progress.note(&format!("Searching {}: roughly {}.{later}", box_name(next.sides), text::time(next.seconds)));
    }
}

struct Step<'a> {
    directory: &'a Directory,
    lock: &'a Lock<'a>,
    known: &'a Known,
    resources: Resources,
    network: Option<&'a dyn Network>,
}

impl Step<'_> {
    /// Returns the box's bars once they are safe in its folder.
    fn search(&self, sides: Sides, agenda: Agenda, progress: &dyn Progress) -> Result<Vec<Bar>> {
        let bound = crate::Bound::in_box(sides[0], sides[1]);
        let claim = Place::new(&self.directory.checkpoint(sides)).claim()?;
        let has_values = self.directory.has_values;
        // The wins and losses take a moment beside the values, and so need no checkpoint of their own.
        let bits_claim = (!has_values).then_some(&claim);
        let find_values = || ValueSearch::new(sides, &claim.place, self.resources)?.run(&claim, progress);
        let values = has_values.then(find_values).transpose()?;
        crate::system::release_freed_memory();
        let search = Search::claimed(&bound, bits_claim, self.resources)?;
        let is_fresh = agenda.is_fresh;
        let lookout = Lookout {
            bound,
            method: search.subject.method.clone(),
            known: self.known,
            progress,
            agenda: Mutex::new(agenda),
            agenda_file: self.directory.agenda(),
            next_look: Mutex::new(Instant::now()),
        };
        let watcher = &|stage, findings: &_| lookout.watch(stage, findings);
        let searched = Searched::run(search, bits_claim, self.network, progress, watcher)?;
        lookout.report(u32::MAX, &searched.moves);
        let with_values = |bar: Bar| {
            let own = values.as_ref().map(|values| values.of(bar.sides[0], bar.sides[1]));
            bar.with_values(own)
        };
        let bars: Vec<Bar> = searched.moves.bars().map(with_values).collect();
        self.lock.add_results(sides, &bars, &searched.layers, is_fresh)?;
        claim.remove_checkpoint()?;
        drop(claim);
        self.lock.remove_checkpoints_within(sides)?;
        Ok(bars)
    }
}
