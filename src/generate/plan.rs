//! The plan of a run, as callers see it.

use super::table_plan::TablePlan;
use crate::error::Result;
use crate::game::Bound;
use crate::run::{Forecast, Options};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// What [`generate`](crate::generate) would do. Sizes are in bytes, and are 0 if there is nothing to solve.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The method's name.
    pub method: &'static str,
    /// In the finished table.
    pub positions: u64,
    /// Still to be stored.
    pub positions_left: u64,
    /// The expected peak.
    pub memory: u64,
    /// The least budget with which the run would start.
    pub least_memory: u64,
    /// Of the finished table.
    pub disk: u64,
    /// The most in scratch files.
    pub scratch_disk: u64,
    /// Within about a factor of two. For a long run it is scaled by a brief trial of this machine.
    pub time: Duration,
    /// The files that a repair or rebuild would delete.
    pub deletions: Vec<PathBuf>,
}

/// Predicts a run of [`generate`](crate::generate), and changes nothing.
///
/// ```
/// use chomp_tablebase::{Bound, Options, plan};
///
/// let plan = plan("no/such/table", &Bound::in_box(19, 19), &Options::default())?;
/// assert_eq!(plan.positions, 35_345_263_799);
/// # Ok::<(), chomp_tablebase::Error>(())
/// ```
///
/// # Errors
/// As for [`generate`](crate::generate), except that a run which would not fit is still planned.
pub fn plan(path: impl AsRef<Path>, bound: &Bound, options: &Options) -> Result<Plan> {
    let options = Options { plan_only: true, ..options.clone() };
    // The bits come first, and then any values.
    let parts = TablePlan::of_all(path.as_ref(), Some(bound), &options, 1, &())?;
    let forecasts = || parts.iter().flat_map(TablePlan::forecast);
    let most = |measure: fn(&Forecast) -> u64| forecasts().map(measure).max().unwrap_or(0);
    Ok(Plan {
        method: parts[0].method.profile().name,
        positions: parts[0].positions(),
        positions_left: parts.iter().map(TablePlan::positions_left).max().unwrap_or(0),
        memory: most(|forecast| forecast.cost.memory),
        least_memory: most(|forecast| forecast.cost.least_memory),
        disk: parts.iter().filter(|part| part.job.is_some()).map(TablePlan::disk).sum(),
        scratch_disk: most(|forecast| forecast.cost.scratch_disk),
        time: forecasts().map(Forecast::time).fold(Duration::ZERO, Duration::saturating_add),
        deletions: parts.iter().flat_map(TablePlan::deletions).map(|(file, _)| file).collect(),
    })
}
