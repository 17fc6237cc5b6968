//! Predicts each box of a search, and how far a time will reach.

use super::Goal;
use super::cover::{Known, Region};
use super::directory::Directory;
use crate::error::{Error, Result};
use crate::game::{Bound, MAX_LAYERS};
use crate::generate::checkpoint::Place;
use crate::generate::search::Search;
use crate::generate::value_search::ValueSearch;
use crate::method::cost::{Cost, Resources};
use crate::research::atlas::Sides;
use crate::research::bars::BYTES_PER_BAR;
use crate::research::search::hold_bars;

/// The bar that follows, 29x35, has more than 2^60 positions.
const MAX_SQUARES: u32 = 29 * 35 - 1;
/// A time is filled only this far, since a plan may be short.
const SHARE_OF_TIME: f64 = 0.85;

/// One box of a search, as it is planned.
pub struct Stint {
    pub sides: Sides,
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "it is only printed"))]
    pub positions_left: u64,
    pub seconds: f64,
    pub cost: Cost,
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "it is only printed"))]
    pub scratch_of_other_ranks: Option<u64>,
    fits: Result<()>,
}

impl Stint {
    pub fn check_fits(&self) -> Result<()> {
        self.fits.clone()
    }
}

pub fn check(goal: &Goal) -> Result<()> {
    match goal {
        Goal::Squares(1..=MAX_SQUARES) | Goal::Time(_) => Ok(()),
        Goal::Squares(_) => Err(Error::bad_input(format!("a search takes from 1 to {MAX_SQUARES} squares"))),
        Goal::Boxes(boxes) if boxes.is_empty() => Err(Error::bad_input("a search needs at least one box")),
        Goal::Boxes(boxes) => boxes.iter().try_for_each(|&[rows, cols]| Bound::in_box(rows, cols).check()),
    }
}

pub struct Planner<'a> {
    known: &'a Known,
    directory: &'a Directory,
    resources: Resources,
}

impl<'a> Planner<'a> {
    pub fn new(goal: &Goal, known: &'a Known, directory: &'a Directory, resources: Resources) -> Result<Self> {
        check(goal)?;
        // The bars of every box stay in memory, so those to come are counted from the start.
        let boxes = match goal {
            Goal::Squares(squares) => known.cover(&Region::of_squares(*squares)),
            Goal::Boxes(boxes) => known.cover(&Region::of_boxes(boxes)),
            Goal::Time(_) => Vec::new(),
        };
        let to_come: u64 = boxes.iter().map(|&[rows, cols]| u64::from(rows) * u64::from(cols)).sum();
        let listed = match goal {
            Goal::Boxes(boxes) if known.min_moves < 2 => {
                boxes.iter().map(|[rows, cols]| u64::from(rows.saturating_mul(*cols).min(MAX_LAYERS))).sum()
            }
            _ => 0,
        };
        let resources = resources.hold((known.atlas.bars().count() as u64 + to_come + listed) * BYTES_PER_BAR);
        if boxes.is_empty() {
            resources.with_threads(1).check_room("listing these bars", 0)?;
        }
        Ok(Self { known, directory, resources })
    }

    pub fn resources_for(&self, [rows, cols]: Sides) -> Resources {
        hold_bars(self.resources, &Bound::in_box(rows, cols), 0)
    }

    fn stint(&self, sides @ [rows, cols]: Sides) -> Result<Stint> {
        let checkpoint = &Place::new(&self.directory.checkpoint(sides));
        let bits_checkpoint = (!self.directory.has_values).then_some(checkpoint);
        let search = Search::plan(&Bound::in_box(rows, cols), bits_checkpoint, self.resources_for(sides))?;
        if self.directory.has_values {
            let values = ValueSearch::new(sides, checkpoint, self.resources_for(sides))?;
            return Ok(Stint {
                sides,
                positions_left: values.positions_left(),
                seconds: values.seconds() + search.seconds(),
                cost: values.cost,
                scratch_of_other_ranks: None,
                fits: Error::check_all([values.check_fits(), search.check_fits()]),
            });
        }
        Ok(Stint {
            sides,
            positions_left: search.positions_left(),
            seconds: search.seconds(),
            cost: search.cost,
            scratch_of_other_ranks: crate::generate::cluster::scratch_of_other_ranks(
                &*search.subject.method,
                search.resources,
            ),
            fits: search.check_fits(),
        })
    }

    /// Cheapest first, though a box that was begun goes on.
    pub fn stints(&self, region: &Region) -> Result<Vec<Stint>> {
        let mut stints =
            self.known.cover(region).into_iter().map(|sides| self.stint(sides)).collect::<Result<Vec<_>>>()?;
        let order = |stint: &Stint| (!self.directory.checkpoint(stint.sides).exists(), stint.cost.seconds);
        stints.sort_by(|a, b| order(a).partial_cmp(&order(b)).unwrap_or(std::cmp::Ordering::Equal));
        Ok(stints)
    }

    /// The most squares whose boxes all fit the machine, and together these seconds.
    pub fn reach(&self, seconds: f64) -> u32 {
        /// For the results of each box, and the plan after it.
        const SECONDS_A_BOX: f64 = 0.05;
        let is_within_reach = |squares: u32| {
            let mut left = seconds * SHARE_OF_TIME;
            // The boxes with most rows are the dearest, and so settle it soonest.
            self.known.cover(&Region::of_squares(squares)).into_iter().rev().all(|sides| {
                let Some(stint) = self.stint(sides).ok().filter(|stint| stint.fits.is_ok()) else { return false };
                left -= stint.seconds + SECONDS_A_BOX;
                left >= 0.0
            })
        };
        Vec::from_iter(1..=MAX_SQUARES).partition_point(|&squares| is_within_reach(squares)) as u32
    }
}
