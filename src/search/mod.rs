//! The jobs whose output is a folder of results. A search plans its own boxes, and carries on after any stop.

mod agenda;
mod cover;
pub mod directory;
mod finds;
mod goal;
pub mod job;
pub mod one_box;
pub mod plan;
pub mod status;
mod step;

pub use directory::box_name;
pub use goal::Goal;
pub use job::SearchJob;
pub use one_box::{Found, search};
pub(crate) use one_box::{Searched, hold_bars};
pub use plan::PlannedBox;

use crate::atlas::{Atlas, Bar, published};
use crate::error::{Error, ErrorKind, Result};
use crate::method::{Network, Purpose, Resources};
use crate::progress::Progress;
use crate::run::{Options, with_progress_file};
use crate::text;
use agenda::Agenda;
use cover::Known;
use directory::Directory;
use plan::Planner;
use std::path::PathBuf;
use std::time::Instant;
use step::Step;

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
        self.lead(options.values, options.resources(Purpose::Summaries)?, None, progress)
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
    pub(crate) fn plan(
        &self,
        has_values: bool,
        resources: Resources,
        progress: &dyn Progress,
    ) -> Result<(Vec<PlannedBox>, Option<u32>)> {
        let directory = &self.directory(has_values);
        let (known, _) = &self.known(has_values, progress)?;
        let planner = Planner::new(&self.goal, known, directory, resources)?;
        let squares = match self.goal {
            Goal::Squares(squares) => Some(squares),
            Goal::Boxes(_) => None,
            Goal::Time(time) => Some(planner.reach(time.as_secs_f64())),
        };
        Ok((planner.boxes(&self.goal.region(squares.unwrap_or(0)))?, squares))
    }

    fn settled(&self, reach: u32, known: &Known) -> Settled {
        let region = self.goal.region(reach);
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
        self.goal.check()?;
        let lock = &directory.lock()?;
        let (mut known, damaged) = self.known(has_values, progress)?;
        damaged.iter().rev().try_for_each(|folder| lock.set_aside(folder, progress))?;
        let mut is_late = false;
        // Planning again after each box lets a time be filled, however the earlier ones went.
        loop {
            let planner = Planner::new(&self.goal, &known, directory, resources)?;
            let reach = deadline_reach(&self.goal, &planner, deadline, is_late);
            let boxes = planner.boxes(&self.goal.region(reach))?;
            Error::check_all(boxes.iter().map(PlannedBox::check_fits))?;
            boxes.iter().try_for_each(|planned| directory.check_is_free(planned.sides))?;
            let seconds = boxes.iter().map(|planned| (planned.sides, planned.seconds())).collect();
            let agenda =
                Agenda { goal: self.goal.describe(reach), boxes: seconds, finds: Vec::new(), is_fresh: self.fresh };
            agenda.write(&directory.agenda());
            let Some(next) = boxes.first() else { return Ok(self.settled(reach, &known)) };
            announce(&boxes, progress);
            let step = Step { directory, lock, known: &known, resources: planner.resources_for(next.sides), network };
            let search = |progress: &dyn Progress| step.search(next.sides, agenda, progress);
            match with_progress_file(progress, &directory.progress_file(), deadline, search) {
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
