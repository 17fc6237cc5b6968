//! The extension module of the Python package. `chomp_tablebase/__init__.py` gives it its public face.

mod jobs;
mod positions;
mod table;

use crate::answer::Oracle;
use crate::app::advice::explain;
use crate::error::{Cause, Error, ErrorKind, Remedy, Result};
use crate::game::{Detail, Family};
use crate::text::joined;
use crate::{Bar, Bound, Campaign, Goal, MethodChoice, Options, Progress};
use jobs::{Settings, watched};
use positions::{AnswerRecord, One, Pair, pair};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::time::Duration;

pyo3::import_exception!(chomp_tablebase.errors, ChompError);
pyo3::import_exception!(chomp_tablebase.errors, BadPosition);
pyo3::import_exception!(chomp_tablebase.errors, NotInTable);
pyo3::import_exception!(chomp_tablebase.errors, DamagedTable);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let message = joined([error.to_string()].into_iter().chain(advice(&error).map(String::from)), ". ");
        match error.kind() {
            ErrorKind::BadInput => BadPosition::new_err(message),
            ErrorKind::NotInTable if matches!(error.facts(), Some(crate::table::TableError::LacksValues { .. })) => {
                NotInTable::new_err(message + ". Add them with generate(values=True)")
            }
            ErrorKind::NotInTable => NotInTable::new_err(message),
            // The package has the `chomp` command, and only that can rebuild from a layer.
            ErrorKind::Damaged => DamagedTable::new_err(explain(&error)),
            _ => ChompError::new_err(message),
        }
    }
}

/// For the errors that do not make plain what to do.
fn advice(error: &Error) -> Option<&'static str> {
    let Cause::Plain { remedy: Some(remedy), .. } = error.cause() else { return None };
    Some(match remedy {
        Remedy::FreeDisk | Remedy::CheckDisk | Remedy::TryAgain => {
            "What was stored is safe, and the same call carries on"
        }
        Remedy::OtherCheckpoint => "Give another checkpoint",
        Remedy::OtherOut | Remedy::OtherOutOrWait => "Give another directory",
        Remedy::RepairWithBound => "Repair it with the bound and game that it was last made for",
        Remedy::MakeTable => "Make one with generate()",
        _ => return None,
    })
}

/// It is the system's, unless the `chomp` command asks for another.
#[global_allocator]
static ALLOCATOR: crate::Allocator = crate::Allocator;

type BarRecord = (Vec<u32>, Vec<Vec<u32>>, Option<Pair>);

fn bar_records(bars: Vec<Bar>) -> Vec<BarRecord> {
    bars.into_iter().map(|bar| (bar.sides, bar.moves, bar.values.map(pair))).collect()
}

fn game_named(name: &str) -> Result<Family> {
    Family::named(name).ok_or_else(|| Error::bad_input("the game is \"chomp\" or \"yucky\""))
}

/// The table that is to be made.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Order {
    game: String,
    sides: Vec<u32>,
    squares: Option<u32>,
    method: String,
    values: bool,
    repair: bool,
}

impl Order {
    /// `None` for the table's own.
    fn bound(&self) -> Result<Option<Bound>> {
        let bound = Bound { family: game_named(&self.game)?, sides: self.sides.clone(), squares: self.squares };
        Ok((!self.sides.is_empty() || self.squares.is_some()).then_some(bound))
    }

    fn options(&self, settings: &Settings) -> Result<Options> {
        let method = match &*self.method {
            "auto" => MethodChoice::Auto,
            "blocks" => MethodChoice::Blocks,
            "rows" => MethodChoice::Rows,
            _ => return Err(Error::bad_input("the method is \"auto\", \"blocks\" or \"rows\"")),
        };
        Ok(Options { method, values: self.values, repair: self.repair, ..settings.options()? })
    }
}

#[pyfunction]
fn generate(py: Python<'_>, path: PathBuf, order: Order, settings: Settings) -> PyResult<()> {
    let options = &order.options(&settings)?;
    watched(py, settings.progress, |progress| match order.bound()? {
        Some(bound) => crate::generate(path, &bound, options, progress),
        None => crate::resume(path, options, progress),
    })
}

#[derive(IntoPyObject)]
struct PlanRecord {
    method: &'static str,
    positions: u64,
    positions_left: u64,
    memory: u64,
    least_memory: u64,
    disk: u64,
    scratch_disk: u64,
    seconds: f64,
}

#[pyfunction]
fn plan(py: Python<'_>, path: PathBuf, order: Order, settings: Settings) -> PyResult<PlanRecord> {
    let bound = order.bound()?.ok_or_else(|| Error::bad_input("give box, squares or both"))?;
    let crate::Plan { method, positions, positions_left, memory, least_memory, disk, scratch_disk, time, .. } =
        py.detach(|| crate::plan(path, &bound, &order.options(&settings)?))?;
    Ok(PlanRecord {
        method,
        positions,
        positions_left,
        memory,
        least_memory,
        disk,
        scratch_disk,
        seconds: time.as_secs_f64(),
    })
}

#[pyfunction]
fn solve(py: Python<'_>, position: One, game: &str, settings: Settings) -> PyResult<AnswerRecord> {
    let position = position.read(game_named(game)?)?;
    watched(py, settings.progress, |progress| {
        position.answer(&Oracle::without_table(&settings.options()?, progress)?, Detail::EveryMove)
    })
}

#[pyfunction]
fn search(py: Python<'_>, sides: Pair, checkpoint: Option<PathBuf>, settings: Settings) -> PyResult<Vec<BarRecord>> {
    let search = |progress: &dyn Progress| {
        crate::search(sides.0, sides.1, checkpoint.as_deref(), &settings.options()?, progress)
    };
    Ok(bar_records(watched(py, settings.progress, search)?.bars))
}

/// Exactly one of the first three is given.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct CampaignRecord {
    squares: Option<u32>,
    boxes: Vec<[u32; 2]>,
    seconds: Option<f64>,
    out: PathBuf,
    fresh: bool,
    min_moves: usize,
    values: bool,
}

#[pyfunction]
fn campaign(py: Python<'_>, record: CampaignRecord, settings: Settings) -> PyResult<Vec<BarRecord>> {
    let CampaignRecord { squares, boxes, seconds, out, fresh, min_moves, values } = record;
    let time = seconds.map(Duration::try_from_secs_f64).transpose();
    let time = time.map_err(|_| Error::bad_input("the time is a number of seconds, from 0 up"))?;
    let goal = squares.map(Goal::Squares).or(time.map(Goal::Time)).unwrap_or(Goal::Boxes(boxes));
    let campaign = Campaign { fresh, min_moves, ..Campaign::new(goal, out) };
    let options = &Options { values, ..settings.options()? };
    Ok(bar_records(watched(py, settings.progress, |progress| campaign.run(options, progress))?.bars))
}

#[pyfunction]
fn atlas() -> (Vec<BarRecord>, Vec<String>) {
    let atlas = crate::atlas::published::atlas();
    let checks = atlas.bars().map(|bar| joined(atlas.check(bar.flat_sides()), ""));
    (bar_records(atlas.bars().cloned().collect()), checks.collect())
}

#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| crate::app::cli::run(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::table::{Listing, PaddedListing, Table};
    #[pymodule_export]
    use super::{atlas, campaign, generate, plan, run_command, search, solve};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
