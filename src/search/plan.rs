//! Lays out what a goal still needs: first runs and second runs, and how far a time will reach.

use super::agenda::Aim;
use super::check::is_out_of_reach;
use super::cover::{ALL_HEIGHTS, Known, Region, positions};
use super::directory::{Directory, Holdings};
use super::entry::{Entry, box_name};
use super::goal::max_squares;
use super::limit::{Limit, SECONDS_A_BOX, furthest};
use super::planned_box::PlannedBox;
use super::route::{Earlier, USUAL_SLOWING};
use super::{Campaign, Goal, most_bars};
use crate::atlas::{BYTES_PER_BAR, Runs, Sides, is_within};
use crate::error::{Error, ErrorKind, Result};
use crate::game::MAX_LAYERS;
use crate::method::{Resources, Route, Solver};
use crate::run::Forecast;
use crate::text::{grouped, joined};

/// A time is filled only this far, since a plan may be short.
const SHARE_OF_TIME: f64 = 0.85;

pub struct SearchPlan {
    /// In the order in which they are solved.
    pub boxes: Vec<PlannedBox>,
    /// The second runs that the goal needs and cannot have, each with the reason.
    pub out_of_reach: Vec<(Sides, Error)>,
    pub aim: Aim,
    /// The aim as a number, if it is every bar of up to that many squares.
    pub squares: Option<u32>,
    pub limit: Option<Limit>,
}

pub struct Planner<'a> {
    campaign: &'a Campaign,
    holdings: &'a Holdings,
    pub known: Known<'a>,
    directory: &'a Directory,
    resources: Resources,
}

impl<'a> Planner<'a> {
    pub fn new(
        campaign: &'a Campaign,
        holdings: &'a Holdings,
        directory: &'a Directory,
        resources: Resources,
    ) -> Result<Self> {
        campaign.goal.check(&campaign.heights)?;
        let known = Known { atlas: &holdings.atlas, min_moves: campaign.min_moves, needs_values: campaign.has_values };
        // The bars of every box stay in memory, so those to come are counted from the start.
        let boxes = known.first_runs(&campaign.goal.region().with_heights(&campaign.heights));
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
        Ok(Self { campaign, holdings, known, directory, resources })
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
        let (region, in_words, squares, limit) = match goal {
            Goal::Squares(squares) => (goal.region(), up_to(*squares), Some(*squares), None),
            Goal::Boxes(boxes) => {
                let names = joined(boxes.iter().copied().map(box_name), ", ");
                (goal.region(), format!("every bar{of_heights} within {names}"), None, None)
            }
            Goal::Time(_) if *wants_most_bars => {
                let (boxes, limit) = self.most_bars(seconds * SHARE_OF_TIME)?;
                (Region::of_boxes(&boxes), format!("the most new bars{of_heights}"), None, Some(limit))
            }
            Goal::Time(_) => {
                let (squares, limit) = self.reach(seconds * SHARE_OF_TIME);
                (Region::of_squares(squares), up_to(squares), Some(squares), Some(limit))
            }
        };
        let Campaign { fresh: is_fresh, has_values, checks, min_moves, .. } = *self.campaign;
        let aim = Aim { in_words, region: region.with_heights(heights), is_fresh, has_values, checks, min_moves };
        let mut plan =
            SearchPlan { boxes: self.first_runs(&aim.region)?, out_of_reach: Vec::new(), aim, squares, limit };
        if checks {
            self.add_second_runs(&mut plan, limit.map_or(f64::INFINITY, |_| seconds))?;
        }
        Ok(plan)
    }

    fn planned(&self, entry: Entry, earlier: Earlier) -> Result<PlannedBox> {
        let folder = self.holdings.folder_for(entry);
        let last_in_folder = folder.and_then(|folder| Some(folder.record.solvings.last()?.route));
        let earlier = Earlier { last_in_folder, is_time_short: matches!(self.campaign.goal, Goal::Time(_)), ..earlier };
        let checkpoint = self.directory.checkpoint(entry);
        PlannedBox::new(entry, folder.map(|folder| folder.path.clone()), earlier, &checkpoint, self.resources)
    }

    fn first_run(&self, sides: Sides) -> Entry {
        Entry { sides, has_values: self.campaign.has_values, is_check: false }
    }

    fn is_begun(&self, entry: Entry) -> bool {
        self.directory.checkpoint(entry).file.exists()
    }

    /// Cheapest first, though a box that was begun goes on.
    fn first_runs(&self, region: &Region) -> Result<Vec<PlannedBox>> {
        let mut entries = if self.campaign.finishes_begun { self.directory.begun()? } else { Vec::new() };
        for entry in self.known.first_runs(region).into_iter().map(|sides| self.first_run(sides)) {
            entries.extend((!entries.contains(&entry)).then_some(entry));
        }
        let planned = |entry: Entry| {
            self.planned(entry, if entry.is_check { self.earlier(entry.sides, &[]) } else { Earlier::default() })
        };
        let mut boxes = entries.into_iter().map(planned).collect::<Result<Vec<_>>>()?;
        let order = |planned: &PlannedBox| (!self.is_begun(planned.entry), planned.forecast().cost.seconds);
        boxes.sort_by(|a, b| order(a).partial_cmp(&order(b)).unwrap_or(std::cmp::Ordering::Equal));
        let solved = Region::of_boxes(&Vec::from_iter(boxes.iter().map(|planned| planned.entry.sides)));
        for bar in solved.with_heights(&self.campaign.heights).bars().filter(|&bar| self.known.is_new(bar)) {
            if let Some(first) = boxes.iter_mut().find(|planned| is_within(bar, planned.entry.sides)) {
                first.new_bars += 1;
            }
        }
        Ok(boxes)
    }

    /// Each follows the last of the first runs that it checks. One is left out if the whole would pass the `seconds`.
    fn add_second_runs(&self, plan: &mut SearchPlan, seconds: f64) -> Result<()> {
        for sides in self.known.second_runs(&plan.aim.region) {
            let entry = Entry { is_check: true, ..self.first_run(sides) };
            if plan.boxes.iter().any(|planned| planned.entry == entry) {
                continue;
            }
            let is_checked =
                |first: &PlannedBox| !first.entry.is_check && self.known.has_new_bars_in_both(first.entry.sides, sides);
            let firsts = Vec::from_iter(plan.boxes.iter().filter(|first| is_checked(first)).map(|first| first.route));
            let place = plan.boxes.iter().rposition(is_checked).map_or(0, |last| last + 1);
            let planned = self.planned(entry, self.earlier(sides, &firsts));
            match planned.and_then(|planned| planned.check_fits().map(|()| planned)) {
                Ok(planned) if plan.boxes.iter().chain([&planned]).map(PlannedBox::seconds).sum::<f64>() > seconds => {}
                Ok(planned) => plan.boxes.insert(place, planned),
                Err(refusal) if is_out_of_reach(&refusal) => plan.out_of_reach.push((sides, refusal)),
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// The routes of the runs that hold a box's unproved bars, and of those that are `planned` to.
    fn earlier(&self, [most_rows, most_cols]: Sides, planned: &[Route]) -> Earlier {
        let routes = |runs: &Runs, least_rows: u32| {
            let unproved = |rows: u32| runs.checked_length(rows).max(rows - 1) + 1;
            let holding = runs.all().iter().filter(|run| {
                (least_rows..=most_rows).any(|rows| unproved(rows) <= run.extent.longest(rows).min(most_cols))
            });
            Vec::from_iter(holding.flat_map(|run| run.routes.iter().copied()))
        };
        let of_planned_values = planned.iter().map(|_| Route::by(Solver::Rows));
        Earlier {
            routes: [&routes(&self.known.atlas.runs, 3), planned].concat(),
            value_routes: routes(&self.known.atlas.value_runs, 2).into_iter().chain(of_planned_values).collect(),
            ..Earlier::default()
        }
    }

    /// The seconds that a box takes, `times` over, unless that is more than `most`, or it does not fit the machine.
    fn seconds_for(&self, sides: Sides, times: f64, most: f64) -> Result<f64, Limit> {
        /// No thread solves five rows or more this fast. It spares planning the boxes that are far too large.
        const LEAST_SECONDS_A_POSITION: f64 = 1e-11;
        let workers = (self.resources.threads * self.resources.ranks) as f64;
        let is_far_too_slow = sides[0] > 4 && positions(sides) * LEAST_SECONDS_A_POSITION / workers > most;
        if is_far_too_slow && !self.is_begun(self.first_run(sides)) {
            return Err(Limit::Time);
        }
        let planned = self.planned(self.first_run(sides), Earlier::default()).map_err(|_| Limit::Size)?;
        let seconds = (planned.seconds() + SECONDS_A_BOX) * times;
        match planned.check_fits() {
            Err(refusal) if refusal.is_lack_of_memory() => Err(Limit::Memory),
            Err(refusal) if refusal.kind() == ErrorKind::Resources => Err(Limit::Disk),
            _ if seconds > most => Err(Limit::Time),
            _ => Ok(seconds),
        }
    }

    /// The most squares whose boxes all fit the machine, and together these seconds.
    fn reach(&self, seconds: f64) -> (u32, Limit) {
        let heights = &self.campaign.heights;
        furthest(0, max_squares(heights), |squares| {
            let region = &Region::of_squares(squares).with_heights(heights);
            let second_runs = if self.campaign.checks { self.known.second_runs(region) } else { Vec::new() };
            let runs = self.known.first_runs(region).into_iter().map(|sides| (sides, 1.0));
            // The boxes with most rows are the dearest, and so settle it soonest.
            let mut runs = runs.chain(second_runs.into_iter().map(|sides| (sides, USUAL_SLOWING))).rev();
            runs.try_fold(seconds, |left, (sides, times)| Ok(left - self.seconds_for(sides, times, left)?)).map(drop)
        })
    }

    /// With checks, the directory's own boxes come first, as far as the time allows.
    fn most_bars(&self, mut seconds: f64) -> Result<(Vec<Sides>, Limit)> {
        let Campaign { checks, ref heights, .. } = *self.campaign;
        let own = self.holdings.folders.iter().filter(|folder| checks && !folder.record.bound.is_cut());
        let own = Region::of_boxes(&Vec::from_iter(own.map(|folder| folder.second_run().sides))).with_heights(heights);
        let mut boxes = self.known.second_runs(&own);
        boxes.retain(|&sides| self.seconds_for(sides, USUAL_SLOWING, seconds).map(|taken| seconds -= taken).is_ok());
        let times = if checks { 1.0 + USUAL_SLOWING } else { 1.0 };
        let begun = self.directory.begun()?.into_iter().filter(|&entry| entry == self.first_run(entry.sides));
        let seconds_for = &|sides, most| self.seconds_for(sides, times, most);
        let (new, limit) =
            most_bars::choose(&self.known, heights, begun.map(|entry| entry.sides).collect(), seconds_for, seconds);
        Ok(([boxes, new].concat(), limit))
    }
}
