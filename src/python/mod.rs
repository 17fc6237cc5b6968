//! The extension module of the Python package. `chomp_tablebase/__init__.py` gives it its public face.

use crate::app::advice::explain;
use crate::app::cli::meter::Meter;
use crate::error::{Error, ErrorKind, Result};
use crate::{AnyBoard, Bar, Bite, Bound, Filter, MethodChoice, Options, Outcome, Position, Progress, Values};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rayon::prelude::*;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

pyo3::import_exception!(chomp_tablebase.errors, ChompError);
pyo3::import_exception!(chomp_tablebase.errors, BadPosition);
pyo3::import_exception!(chomp_tablebase.errors, NotInTable);
pyo3::import_exception!(chomp_tablebase.errors, DamagedTable);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::BadInput => BadPosition::new_err(error.to_string()),
            ErrorKind::NotInTable => NotInTable::new_err(error.to_string()),
            ErrorKind::Damaged => DamagedTable::new_err(explain(&error)),
            _ => ChompError::new_err(error.to_string()),
        }
    }
}

/// Shows progress if that is wanted, and carries a Ctrl-C to the job.
struct Watch {
    meter: Box<dyn Progress>,
    is_interrupted: AtomicBool,
}

impl Progress for Watch {
    fn start(&self, total: u64, done: u64, last_layer: u32) {
        self.meter.start(total, done, last_layer);
    }

    fn advance(&self, positions: u64) {
        self.meter.advance(positions);
    }

    fn committed(&self, layer: u32) {
        self.meter.committed(layer);
    }

    fn note(&self, message: &str) {
        self.meter.note(message);
    }

    fn is_cancelled(&self) -> bool {
        self.is_interrupted.load(Relaxed)
    }
}

/// Runs a job without the interpreter's lock. Python handles signals only on its own thread, so that one keeps asking.
fn watched<T: Send>(
    py: Python<'_>,
    shows_progress: bool,
    job: impl FnOnce(&dyn Progress) -> Result<T> + Send,
) -> PyResult<T> {
    py.detach(|| {
        let watch = &Watch {
            meter: if shows_progress { Box::new(Meter::new()) } else { Box::new(()) },
            is_interrupted: false.into(),
        };
        let (finished, has_finished) = std::sync::mpsc::channel::<()>();
        std::thread::scope(|scope| {
            let worker = scope.spawn(move || (job(watch), finished).0);
            let mut signalled = Ok(());
            while has_finished.recv_timeout(Duration::from_millis(30))
                == Err(std::sync::mpsc::RecvTimeoutError::Timeout)
            {
                signalled = signalled.and_then(|()| Python::attach(|py| py.check_signals()));
                watch.is_interrupted.store(signalled.is_err(), Relaxed);
            }
            let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            signalled.and_then(|()| Ok(result?))
        })
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    threads: Option<usize>,
    memory: Option<String>,
    progress: bool,
}

impl Settings {
    fn options(&self) -> Result<Options> {
        let size = |text| {
            parse_size::parse_size(text)
                .map_err(|_| Error::bad_input("memory is a number of bytes, or a size such as \"8GiB\""))
        };
        Ok(Options { threads: self.threads, memory: self.memory.as_ref().map(size).transpose()?, ..Options::default() })
    }
}

type Pair = (u32, u32);
type BarRecord = (Vec<u32>, Vec<Vec<u32>>, Option<Pair>);
type AnswerRecord = (Vec<u32>, Vec<Pair>, Option<Pair>);

fn pair(values: Values) -> Pair {
    (values.grundy, values.distance)
}

fn pairs<'a>(bites: impl IntoIterator<Item = &'a Bite>) -> Vec<Pair> {
    bites.into_iter().map(|bite| (bite.row, bite.col)).collect()
}

fn answer_record(position: &Position, answer: &crate::Answer<Bite>) -> AnswerRecord {
    (position.rows().to_vec(), pairs(answer.winning_moves()), answer.values.map(pair))
}

fn bar_records(bars: Vec<Bar>) -> Vec<BarRecord> {
    bars.into_iter().map(|bar| (bar.sides, bar.moves, bar.values.map(pair))).collect()
}

/// Runs `ask` on the rows of an array of native 32-bit numbers. An error names its row.
fn for_array<T: Send>(
    cells: &[u8],
    width: usize,
    first_row: usize,
    ask: impl Fn(&[Position]) -> Vec<Result<T>>,
) -> Result<Vec<T>> {
    let within =
        |row: usize, inner| Error::of(crate::error::Cause::Within { place: format!("row {}", first_row + row), inner });
    let parse = |(row, bytes): (usize, &[u8])| {
        let mut rows: Vec<u32> = bytemuck::pod_collect_to_vec(bytes);
        if rows.is_sorted_by(|a, b| a >= b)
            && (1..=crate::position::MAX_SIDE).contains(&rows[0])
            && width <= crate::position::MAX_SIDE as usize
        {
            rows.truncate(rows.partition_point(|&length| length > 0));
            return Ok(Position::from_valid(rows));
        }
        Position::new(rows).map_err(|error| within(row, error))
    };
    let positions = cells.par_chunks(width * 4).enumerate().map(parse).collect::<Result<Vec<_>>>()?;
    ask(&positions).into_iter().enumerate().map(|(row, answer)| answer.map_err(|error| within(row, error))).collect()
}

#[pyclass(frozen)]
struct Table(crate::Table);

#[pyclass(frozen)]
struct Listing(Mutex<Box<dyn Iterator<Item = Result<AnyBoard>> + Send>>);

#[pymethods]
impl Listing {
    fn take(&self, py: Python<'_>, count: usize) -> PyResult<Vec<Vec<u32>>> {
        let rows = |board| match board? {
            AnyBoard::Diagram(position) => Ok(position.rows().to_vec()),
            _ => Err(Error::bad_input("in Python, only positions of Chomp in two dimensions are listed")),
        };
        Ok(py.detach(|| crate::system::lock(&self.0).by_ref().take(count).map(rows).collect::<Result<_>>())?)
    }
}

#[pymethods]
impl Table {
    #[new]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Ok(Self(py.detach(|| crate::Table::open(path))?))
    }

    fn loses(&self, py: Python<'_>, position: &str) -> PyResult<bool> {
        Ok(py.detach(|| self.0.probe(&position.parse()?))? == Outcome::Loss)
    }

    fn answer(&self, py: Python<'_>, position: &str) -> PyResult<AnswerRecord> {
        let position = &position.parse()?;
        Ok(answer_record(position, &py.detach(|| self.0.answer(position))?))
    }

    fn lose<'py>(
        &self,
        py: Python<'py>,
        cells: &[u8],
        width: usize,
        first_row: usize,
    ) -> PyResult<pyo3::Bound<'py, PyBytes>> {
        let outcomes = py.detach(|| for_array(cells, width, first_row, |positions| self.0.probe_all(positions)))?;
        Ok(PyBytes::new(py, &Vec::from_iter(outcomes.into_iter().map(|outcome| u8::from(outcome == Outcome::Loss)))))
    }

    fn winning_moves(&self, py: Python<'_>, cells: &[u8], width: usize, first_row: usize) -> PyResult<Vec<Vec<Pair>>> {
        let moves =
            py.detach(|| for_array(cells, width, first_row, |positions| self.0.winning_moves_of_all(positions)))?;
        Ok(moves.iter().map(pairs).collect())
    }

    /// The limits are on rows, columns and squares; then come the exact squares and the Grundy value.
    fn export(&self, limits: [Option<u32>; 5]) -> Listing {
        let [max_rows, max_cols, max_squares, squares, grundy] = limits;
        Listing(Mutex::new(Box::new(self.0.export(Filter { max_rows, max_cols, max_squares, squares, grundy }))))
    }

    fn bars(&self, py: Python<'_>) -> PyResult<Vec<BarRecord>> {
        watched(py, false, |progress| self.0.bars(progress)).map(bar_records)
    }

    fn census(&self, py: Python<'_>, settings: Settings) -> PyResult<Vec<(u32, Vec<u64>)>> {
        watched(py, settings.progress, |progress| {
            Ok(self.0.census(&settings.options()?, progress)?.layers.into_iter().collect())
        })
    }

    fn layers(&self, py: Python<'_>) -> PyResult<Vec<(u32, u64, u64, u64)>> {
        Ok(py
            .detach(|| self.0.layers())?
            .iter()
            .map(|layer| (layer.squares, layer.positions, layer.losing, layer.digest))
            .collect())
    }

    fn verify(&self, py: Python<'_>, is_deep: bool, settings: Settings) -> PyResult<()> {
        let check = if is_deep { crate::Check::Deep } else { crate::Check::Records };
        watched(py, settings.progress, |progress| self.0.verify(check, &settings.options()?, progress))
    }
}

#[pyfunction]
fn generate(
    py: Python<'_>,
    path: PathBuf,
    bound: (Vec<u32>, Option<u32>),
    method: &str,
    values: bool,
    settings: Settings,
) -> PyResult<()> {
    let method = match method {
        "auto" => MethodChoice::Auto,
        "blocks" => MethodChoice::Blocks,
        "rows" => MethodChoice::Rows,
        _ => return Err(Error::bad_input("the method is \"auto\", \"blocks\" or \"rows\"").into()),
    };
    let (bound, options) =
        (Bound { squares: bound.1, ..Bound::in_solid(&bound.0) }, Options { method, values, ..settings.options()? });
    watched(py, settings.progress, |progress| crate::generate(path, &bound, &options, progress))
}

#[pyfunction]
fn solve(py: Python<'_>, position: &str, settings: Settings) -> PyResult<AnswerRecord> {
    let position = &position.parse()?;
    Ok(answer_record(
        position,
        &watched(py, settings.progress, |progress| crate::solve(position, &settings.options()?, progress))?,
    ))
}

#[pyfunction]
fn search(py: Python<'_>, sides: Pair, checkpoint: Option<PathBuf>, settings: Settings) -> PyResult<Vec<BarRecord>> {
    let search = |progress: &dyn Progress| {
        crate::search(sides.0, sides.1, checkpoint.as_deref(), &settings.options()?, progress)
    };
    Ok(bar_records(watched(py, settings.progress, search)?.bars))
}

#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| crate::app::cli::run(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Listing, Table, generate, run_command, search, solve};
}
