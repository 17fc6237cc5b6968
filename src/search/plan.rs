//! Predicts each box of a search, and how far a time will reach.

use super::Goal;
use super::cover::{Known, Region};
use super::directory::Directory;
use super::goal::MAX_SQUARES;
use super::job::{Saving, SearchJob};
use super::one_box::hold_bars;
use crate::atlas::{BYTES_PER_BAR, Sides};
use crate::error::{Error, Result};
use crate::game::{Bound, MAX_LAYERS};
use crate::method::Resources;
use crate::method::values::bars::BarValues;
use crate::run::{CheckpointPlace, Forecast};

/// A time is filled only this far, since a plan may be short.
const SHARE_OF_TIME: f64 = 0.85;

/// One box of a search, as it is planned.
pub struct PlannedBox {
    pub sides: Sides,
    /// Of its values if it has any, else of its moves.
    pub forecast: Forecast,
    /// Of its moves, if they follow values.
    second_forecast: Option<Forecast>,
}

impl PlannedBox {
    fn forecasts(&self) -> impl Iterator<Item = &Forecast> {
        [&self.forecast].into_iter().chain(&self.second_forecast)
    }

    pub fn seconds(&self) -> f64 {
        self.forecasts().map(Forecast::seconds).sum()
    }

    pub fn check_fits(&self) -> Result<()> {
        Error::check_all(self.forecasts().map(Forecast::check_fits))
    }
}

pub struct Planner<'a> {
    known: &'a Known,
    directory: &'a Directory,
    resources: Resources,
}

impl<'a> Planner<'a> {
    pub fn new(goal: &Goal, known: &'a Known, directory: &'a Directory, resources: Resources) -> Result<Self> {
        goal.check()?;
        // The bars of every box stay in memory, so those to come are counted from the start.
        let boxes = known.cover(&goal.region(0));
        let to_come: u64 = boxes.iter().map(|&[rows, cols]| u64::from(rows) * u64::from(cols)).sum();
        let listed = match goal {
            Goal::Boxes(boxes) if known.min_moves < 2 => {
                boxes.iter().map(|[rows, cols]| u64::from(rows.saturating_mul(*cols).min(MAX_LAYERS))).sum()
            }
            _ => 0,
        };
        let resources = resources.hold((known.atlas.bars().count() as u64 + to_come + listed) * BYTES_PER_BAR);
        if boxes.is_empty() {
            Forecast::of_reading("listing these bars", resources, 0, 0.0)?.check_fits()?;
        }
        Ok(Self { known, directory, resources })
    }

    pub fn resources_for(&self, [rows, cols]: Sides) -> Resources {
        hold_bars(self.resources, &Bound::in_box(rows, cols), 0)
    }

    fn planned(&self, sides @ [rows, cols]: Sides) -> Result<PlannedBox> {
        let bound = &Bound::in_box(rows, cols);
        let place = CheckpointPlace::new(&self.directory.checkpoint(sides));
        let resources = self.resources_for(sides);
        let values = if self.directory.has_values { BarValues::new(bound)? } else { None };
        let saving = if self.directory.has_values { Saving::Nowhere } else { Saving::Planned(&place) };
        let of_moves = SearchJob::for_moves(bound, saving, resources)?.forecast;
        let Some(values) = values else { return Ok(PlannedBox { sides, forecast: of_moves, second_forecast: None }) };
        let forecast = SearchJob::for_values(bound, values.into(), Saving::Planned(&place), resources)?.forecast;
        Ok(PlannedBox { sides, forecast, second_forecast: Some(of_moves) })
    }

    /// Cheapest first, though a box that was begun goes on.
    pub fn boxes(&self, region: &Region) -> Result<Vec<PlannedBox>> {
        let mut boxes =
            self.known.cover(region).into_iter().map(|sides| self.planned(sides)).collect::<Result<Vec<_>>>()?;
        let order =
            |planned: &PlannedBox| (!self.directory.checkpoint(planned.sides).exists(), planned.forecast.cost.seconds);
        boxes.sort_by(|a, b| order(a).partial_cmp(&order(b)).unwrap_or(std::cmp::Ordering::Equal));
        Ok(boxes)
    }

    /// The most squares whose boxes all fit the machine, and together these seconds.
    pub fn reach(&self, seconds: f64) -> u32 {
        /// For the results of each box, and the plan after it.
        const SECONDS_A_BOX: f64 = 0.05;
        let is_within_reach = |squares: u32| {
            let mut left = seconds * SHARE_OF_TIME;
            // The boxes with most rows are the dearest, and so settle it soonest.
            self.known.cover(&Region::of_squares(squares)).into_iter().rev().all(|sides| {
                let Some(planned) = self.planned(sides).ok().filter(|planned| planned.check_fits().is_ok()) else {
                    return false;
                };
                left -= planned.seconds() + SECONDS_A_BOX;
                left >= 0.0
            })
        };
        Vec::from_iter(1..=MAX_SQUARES).partition_point(|&squares| is_within_reach(squares)) as u32
    }
}
