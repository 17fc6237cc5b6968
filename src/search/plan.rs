//! Predicts each box of a search, and how far a time will reach.

use super::box_run::{Attempt, BoxRun};
use super::cover::{ALL_HEIGHTS, Known, Region, positions};
use super::directory::{Directory, box_name};
use super::goal::max_squares;
use super::limit::{Limit, SECONDS_A_BOX, furthest};
use super::{Campaign, Goal, most_bars};
use crate::atlas::{BYTES_PER_BAR, Sides, is_within};
use crate::error::{Error, ErrorKind, Result};
use crate::game::MAX_LAYERS;
use crate::method::Resources;
use crate::run::{CheckpointPlace, Forecast};
use crate::text::{grouped, joined};

/// A time is filled only this far, since a plan may be short.
const SHARE_OF_TIME: f64 = 0.85;
/// A box and its check take about this many times as long as the box, since the check's route is the slower.
const TIMES_WITH_CHECK: f64 = 2.4;

/// One box of a search, as it is planned.
pub struct PlannedBox {
    pub sides: Sides,
    /// Of its values if it has any, then of its moves.
    forecasts: Vec<Forecast>,
    /// By which its moves would be found.
    pub route: String,
    is_to_be_checked: bool,
    /// Those that are not known yet, nor within an earlier box of the plan.
    pub new_bars: usize,
}

impl PlannedBox {
    pub fn new(run: &BoxRun<'_>, checkpoint: &CheckpointPlace) -> Result<Self> {
        let (forecasts, route) = run.plan(checkpoint)?;
        Ok(Self { sides: run.sides, forecasts, route, is_to_be_checked: false, new_bars: 0 })
    }

    /// Of its largest job.
    pub fn forecast(&self) -> &Forecast {
        &self.forecasts[0]
    }

    pub fn seconds(&self) -> f64 {
        let once: f64 = self.forecasts.iter().map(Forecast::seconds).sum();
        if self.is_to_be_checked { once * TIMES_WITH_CHECK } else { once }
    }

    pub fn check_fits(&self) -> Result<()> {
        Error::check_all(self.forecasts.iter().map(Forecast::check_fits))
    }
}

pub struct SearchPlan {
    /// In the order in which they are solved.
    pub boxes: Vec<PlannedBox>,
    /// The bars that are then settled.
    pub region: Region,
    /// The same in words.
    pub goal: String,
    /// The same as a number, if they are every bar of up to that many squares.
    pub squares: Option<u32>,
    pub limit: Option<Limit>,
}

pub struct Planner<'a> {
    pub campaign: &'a Campaign,
    pub known: &'a Known,
    pub directory: &'a Directory,
    resources: Resources,
}

impl<'a> Planner<'a> {
    pub fn new(
        campaign: &'a Campaign,
        known: &'a Known,
        directory: &'a Directory,
        resources: Resources,
    ) -> Result<Self> {
        campaign.goal.check(&campaign.heights)?;
        // The bars of every box stay in memory, so those to come are counted from the start.
        let boxes = known.cover(&campaign.goal.region().with_heights(&campaign.heights));
        let to_come: u64 = boxes.iter().map(|&[rows, cols]| u64::from(rows) * u64::from(cols)).sum();
        let listed = match &campaign.goal {
            Goal::Boxes(boxes) if known.min_moves < 2 => {
                boxes.iter().map(|[rows, cols]| u64::from(rows.saturating_mul(*cols).min(MAX_LAYERS))).sum()
            }
            _ => 0,
        };
        let resources = resources.hold((known.atlas.bars().count() as u64 + to_come + listed) * BYTES_PER_BAR);
        if boxes.is_empty() {
            Forecast::of_reading("listing these bars", resources, 0, 0.0)?.check_fits()?;
        }
        Ok(Self { campaign, known, directory, resources })
    }

    /// `seconds` counts only if the goal is a time.
    pub fn plan(&self, seconds: f64) -> Result<SearchPlan> {
        let Campaign { goal, heights, wants_most_bars, .. } = self.campaign;
        let of_heights = if *heights == ALL_HEIGHTS {
            String::new()
        } else {
            format!(" of {} to {} rows", heights.start(), heights.end())
        };
        let up_to = |squares: u32| {
            let and = if of_heights.is_empty() { " of" } else { " and" };
            format!("every bar{of_heights}{and} up to {} squares", grouped(squares.into()))
        };
        let (region, words, squares, limit) = match goal {
            Goal::Squares(squares) => (goal.region(), up_to(*squares), Some(*squares), None),
            Goal::Boxes(boxes) => {
                let names = joined(boxes.iter().copied().map(box_name), ", ");
                (goal.region(), format!("every bar{of_heights} within {names}"), None, None)
            }
            Goal::Time(_) if *wants_most_bars => {
                let seconds_for = &|sides, most| self.seconds_for(sides, most);
                let (boxes, limit) = most_bars::choose(
                    self.known,
                    heights,
                    self.directory.begun()?,
                    seconds_for,
                    seconds * SHARE_OF_TIME,
                );
                (Region::of_boxes(&boxes), format!("the most new bars{of_heights}"), None, Some(limit))
            }
            Goal::Time(_) => {
                let (squares, limit) = self.reach(seconds * SHARE_OF_TIME);
                (Region::of_squares(squares), up_to(squares), Some(squares), Some(limit))
            }
        };
        let region = region.with_heights(heights);
        Ok(SearchPlan { boxes: self.boxes(&region)?, region, goal: words, squares, limit })
    }

    pub fn box_run(&self, sides: Sides) -> BoxRun<'static> {
        BoxRun { sides, has_values: self.directory.has_values, attempt: Attempt::First, resources: self.resources }
    }

    fn planned(&self, sides: Sides) -> Result<PlannedBox> {
        let planned = PlannedBox::new(&self.box_run(sides), &CheckpointPlace::new(&self.directory.checkpoint(sides)))?;
        Ok(PlannedBox { is_to_be_checked: self.campaign.checks, ..planned })
    }

    /// Cheapest first, though a box that was begun goes on.
    fn boxes(&self, region: &Region) -> Result<Vec<PlannedBox>> {
        let mut boxes =
            self.known.cover(region).into_iter().map(|sides| self.planned(sides)).collect::<Result<Vec<_>>>()?;
        let order = |planned: &PlannedBox| {
            (!self.directory.checkpoint(planned.sides).exists(), planned.forecast().cost.seconds)
        };
        boxes.sort_by(|a, b| order(a).partial_cmp(&order(b)).unwrap_or(std::cmp::Ordering::Equal));
        let solved = Region::of_boxes(&Vec::from_iter(boxes.iter().map(|planned| planned.sides)));
        for bar in solved.with_heights(&self.campaign.heights).bars().filter(|&bar| self.known.is_new(bar)) {
            boxes
                .iter_mut()
                .find(|planned| is_within(bar, planned.sides))
                .into_iter()
                .for_each(|first| first.new_bars += 1);
        }
        Ok(boxes)
    }

    /// The seconds that a box takes, unless that is more than `most`, or it does not fit the machine.
    fn seconds_for(&self, sides: Sides, most: f64) -> Result<f64, Limit> {
        /// No thread solves five rows or more this fast. It spares planning the boxes that are far too large.
        const LEAST_SECONDS_A_POSITION: f64 = 1e-11;
        let workers = (self.resources.threads * self.resources.ranks) as f64;
        let is_far_too_slow = sides[0] > 4 && positions(sides) * LEAST_SECONDS_A_POSITION / workers > most;
        if is_far_too_slow && !self.directory.checkpoint(sides).exists() {
            return Err(Limit::Time);
        }
        let planned = self.planned(sides).map_err(|_| Limit::Size)?;
        match planned.check_fits() {
            Err(refusal) if refusal.is_lack_of_memory() => Err(Limit::Memory),
            Err(refusal) if refusal.kind() == ErrorKind::Resources => Err(Limit::Disk),
            _ => Some(planned.seconds() + SECONDS_A_BOX).filter(|&seconds| seconds <= most).ok_or(Limit::Time),
        }
    }

    /// The most squares whose boxes all fit the machine, and together these seconds.
    fn reach(&self, seconds: f64) -> (u32, Limit) {
        let heights = &self.campaign.heights;
        furthest(0, max_squares(heights), |squares| {
            let boxes = self.known.cover(&Region::of_squares(squares).with_heights(heights));
            // The boxes with most rows are the dearest, and so settle it soonest.
            boxes.into_iter().rev().try_fold(seconds, |left, sides| Ok(left - self.seconds_for(sides, left)?)).map(drop)
        })
    }
}
