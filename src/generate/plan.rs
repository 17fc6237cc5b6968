//! The plan of a run, as callers see it.

use super::options::Options;
use super::survey::Survey;
use crate::error::Result;
use crate::game::Bound;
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
    let path = path.as_ref();
    let options = Options { plan_only: true, ..options.clone() };
    let surveys = Survey::of_all(path, Some(bound), &options, 1, &())?;
    Ok(surveys[1..].iter().map(Plan::of).fold(Plan::of(&surveys[0]), Plan::then))
}

impl Plan {
    /// With the plan for the values after it.
    fn then(self, values: Self) -> Self {
        Self {
            positions_left: self.positions_left.max(values.positions_left),
            memory: self.memory.max(values.memory),
            least_memory: self.least_memory.max(values.least_memory),
            disk: self.disk + values.disk,
            scratch_disk: self.scratch_disk.max(values.scratch_disk),
            time: self.time.saturating_add(values.time),
            deletions: [self.deletions, values.deletions].concat(),
            ..self
        }
    }

    pub(crate) fn of(survey: &Survey) -> Self {
        let cost = survey.cost;
        Self {
            method: survey.method.profile().name,
            positions: survey.positions(),
            positions_left: survey.positions_left(),
            memory: cost.map_or(0, |cost| cost.memory),
            least_memory: cost.map_or(0, |cost| cost.least_memory),
            disk: cost.map_or(0, |_| survey.disk()),
            scratch_disk: cost.map_or(0, |cost| cost.scratch_disk),
            time: Duration::try_from_secs_f64(survey.seconds()).unwrap_or(Duration::MAX),
            deletions: survey.deletions().into_iter().map(|(file, _)| file).collect(),
        }
    }
}
