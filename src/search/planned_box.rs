//! One entry of an agenda: its jobs, as they are planned and as they are run.

use super::entry::Entry;
use super::job::{self, Saving};
use super::observer::Watcher;
use super::route::Earlier;
use super::values::{self, ValuesJob};
use crate::atlas::{BYTES_PER_BAR, Results};
use crate::error::{Error, Result};
use crate::game::Bound;
use crate::method::{Resources, Route};
use crate::run::{CheckpointPlace, Forecast, PlannedJob, Surroundings};
use std::path::PathBuf;

pub struct PlannedBox {
    pub entry: Entry,
    /// The folder with whose results it is compared, if its box has one.
    pub folder: Option<PathBuf>,
    earlier: Earlier,
    resources: Resources,
    /// Of its values if it has any, then of its moves.
    forecasts: Vec<Forecast>,
    /// By which its moves would be found, and with which kernel.
    pub route: Route,
    pub kernel: &'static str,
    /// Those that are not known yet, nor within an earlier box of the plan.
    pub new_bars: usize,
}

fn jobs(
    entry: Entry,
    earlier: &Earlier,
    saving: Saving<'_>,
    resources: Resources,
) -> Result<(PlannedJob, Option<ValuesJob>)> {
    let bound = &Bound::in_box(entry.sides[0], entry.sides[1]);
    bound.check()?;
    let resources = resources.hold(u64::from(bound.last_layer()) * BYTES_PER_BAR);
    let values =
        if entry.has_values { ValuesJob::plan(bound, &earlier.value_routes, saving, resources)? } else { None };
    // The moves take a moment beside the values, and so need no checkpoint of their own.
    let saving = if entry.has_values { Saving::Nowhere } else { saving };
    Ok((job::plan_moves(bound, saving, resources, &|usual| earlier.choose(usual, saving))?, values))
}

impl PlannedBox {
    pub fn new(
        entry: Entry,
        folder: Option<PathBuf>,
        earlier: Earlier,
        checkpoint: &CheckpointPlace,
        resources: Resources,
    ) -> Result<Self> {
        let (moves, values) = jobs(entry, &earlier, Saving::Planned(checkpoint), resources)?;
        let (route, kernel) = (moves.route(), moves.forecast.resources.kernel.name);
        let forecasts = values.into_iter().map(|values| values.job.forecast).chain([moves.forecast]).collect();
        Ok(Self { entry, folder, earlier, resources, forecasts, route, kernel, new_bars: 0 })
    }

    /// Of its largest job.
    pub fn forecast(&self) -> &Forecast {
        &self.forecasts[0]
    }

    pub fn seconds(&self) -> f64 {
        self.forecasts.iter().map(Forecast::seconds).sum()
    }

    pub fn check_fits(&self) -> Result<()> {
        Error::check_all(self.forecasts.iter().map(Forecast::check_fits))
    }

    /// It leaves the checkpoint for the caller to remove.
    pub fn run(&self, with: Surroundings<'_>, watcher: Watcher<'_>) -> Result<Results> {
        let saving = with.lock.map_or(Saving::Nowhere, Saving::Locked);
        let (moves, values) = jobs(self.entry, &self.earlier, saving, self.resources)?;
        if !self.entry.has_values {
            return job::find_moves(moves, with, watcher);
        }
        let mut results = job::find_moves(moves, Surroundings { lock: None, ..with }, watcher)?;
        let bars = &mut results.list.bars;
        let solving = match values {
            Some(values) => values.run(bars, Surroundings { network: None, ..with })?,
            None => values::by_theorem(bars),
        };
        results.record.value_solvings.push(solving);
        Ok(results)
    }
}
