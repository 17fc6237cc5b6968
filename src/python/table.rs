//! An open table, as Python calls it.

use super::jobs::{Settings, in_own_pool, pooled, watched};
use super::positions::{AnswerRecord, Given, Many, Nested, One, Pair, answer_all, in_row};
use super::{BarRecord, bar_records};
use crate::answer::Oracle;
use crate::error::{ErrorKind, Result};
use crate::game::{Detail, Family};
use crate::method::Content;
use crate::system::lock;
use crate::{AnyBoard, Check, Filter, Outcome, Position};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use std::path::PathBuf;
use std::sync::Mutex;

/// In place of the answer for a position that the table lacks.
const MISSING: u32 = u32::MAX;

#[pyclass(frozen)]
pub struct Table(crate::Table);

#[pyclass(frozen)]
pub struct Listing(Mutex<Box<dyn Iterator<Item = Result<AnyBoard>> + Send>>);

#[pymethods]
impl Listing {
    fn take(&self, py: Python<'_>, count: usize) -> PyResult<Vec<Nested>> {
        let nested = |board: Result<AnyBoard>| board.map(|board| Nested::of_board(&board));
        Ok(py.detach(|| lock(&self.0).by_ref().take(count).map(nested).collect::<Result<_>>())?)
    }
}

#[pyclass(frozen)]
pub struct PaddedListing {
    #[pyo3(get)]
    shape: Vec<usize>,
    batches: Mutex<Box<dyn Iterator<Item = Result<Vec<u32>>> + Send>>,
}

#[pymethods]
impl PaddedListing {
    /// At least this many numbers, unless the list ends first.
    fn take<'py>(&self, py: Python<'py>, count: usize) -> PyResult<Bound<'py, PyBytes>> {
        let mut taken = 0;
        let parts = pooled(py, || {
            let batches = &mut lock(&self.batches);
            let mut parts = Vec::new();
            while let Some(part) = (taken < count).then(|| batches.next()).flatten().transpose()? {
                taken += part.len();
                parts.push(part);
            }
            Ok(parts)
        })?;
        PyBytes::new_with(py, taken * size_of::<u32>(), |mut bytes| {
            parts.iter().try_for_each(|part| std::io::Write::write_all(&mut bytes, bytemuck::cast_slice(part)))?;
            Ok(())
        })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Limits {
    max_rows: Option<u32>,
    max_cols: Option<u32>,
    max_squares: Option<u32>,
    squares: Option<u32>,
    grundy: Option<u32>,
}

impl From<Limits> for Filter {
    fn from(Limits { max_rows, max_cols, max_squares, squares, grundy }: Limits) -> Self {
        Self { max_rows, max_cols, max_squares, squares, grundy }
    }
}

/// An error names its row. With a `mask`, that stands in for what the table lacks.
fn in_rows<T: Clone>(
    answers: impl IntoIterator<Item = Result<T>>,
    first_row: usize,
    mask: Option<T>,
) -> Result<Vec<T>> {
    let masked = |(row, answer): (usize, Result<T>)| {
        answer.or_else(|error| {
            mask.clone().filter(|_| error.kind() == ErrorKind::NotInTable).ok_or_else(|| in_row(first_row, row, error))
        })
    };
    answers.into_iter().enumerate().map(masked).collect()
}

impl Table {
    fn game(&self) -> Family {
        self.0.view().bound().family
    }

    fn oracle(&self) -> Oracle<'_> {
        Oracle::of(Ok(&self.0))
    }

    fn diagrams(&self, positions: &Many, first_row: usize) -> Result<Vec<Position>> {
        let diagrams = positions.read(self.game(), first_row)?.into_iter().map(Given::into_diagram);
        in_rows(diagrams, first_row, None)
    }
}

#[pymethods]
impl Table {
    #[new]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Ok(Self(py.detach(|| crate::Table::open(path))?))
    }

    /// The game, the box's sides, and the limit on squares.
    fn bound(&self) -> (&'static str, Vec<u32>, Option<u32>) {
        let bound = self.0.bound();
        (bound.family.name(), bound.sides().to_vec(), bound.max_squares())
    }

    fn digest(&self, py: Python<'_>) -> PyResult<u64> {
        Ok(py.detach(|| self.0.digest())?)
    }

    fn loses(&self, py: Python<'_>, position: One) -> PyResult<bool> {
        Ok(py.detach(|| position.read(self.game())?.answer(&self.oracle(), Detail::Outcome))?.loses)
    }

    fn answer(&self, py: Python<'_>, position: One) -> PyResult<AnswerRecord> {
        Ok(py.detach(|| position.read(self.game())?.answer(&self.oracle(), Detail::EveryMove))?)
    }

    /// 1 for each position that loses, and 0 for each that wins.
    fn lose<'py>(
        &self,
        py: Python<'py>,
        positions: Many,
        first_row: usize,
        masks: bool,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let answers = pooled(py, || {
            let batch = positions.read(self.game(), first_row)?;
            let loses = answer_all(
                &batch,
                &self.oracle(),
                Detail::Outcome,
                |answer| answer.outcome == Outcome::Loss,
                |record| record.loses,
            );
            in_rows(loses.into_iter().map(|loses| loses.map(u32::from)), first_row, masks.then_some(MISSING))
        })?;
        Ok(PyBytes::new(py, bytemuck::cast_slice(&answers)))
    }

    /// Each position's Grundy value and distance.
    fn values<'py>(
        &self,
        py: Python<'py>,
        positions: Many,
        first_row: usize,
        masks: bool,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let answers = pooled(py, || {
            self.0.current().part(Content::Values)?;
            let values = self.0.values_of_all(&self.diagrams(&positions, first_row)?);
            let pairs = values.into_iter().map(|values| values.map(|values| [values.grundy, values.distance]));
            in_rows(pairs, first_row, masks.then_some([MISSING; 2]))
        })?;
        Ok(PyBytes::new(py, bytemuck::cast_slice(&answers)))
    }

    fn winning_moves(&self, py: Python<'_>, positions: Many, first_row: usize) -> PyResult<Vec<Vec<Nested>>> {
        pooled(py, || {
            let batch = positions.read(self.game(), first_row)?;
            let of_finite = |answer: crate::Answer<_>| answer.winning_moves().map(Nested::of_play).collect();
            let moves =
                answer_all(&batch, &self.oracle(), Detail::WinningMoves, of_finite, |record| record.winning_moves);
            in_rows(moves, first_row, None)
        })
    }

    /// The Grundy value, and each winning move after its part.
    fn sum(&self, py: Python<'_>, parts: Vec<One>) -> PyResult<(u32, Vec<(usize, Pair)>)> {
        let parts = parts.iter().map(|part| part.read(self.game())?.into_diagram()).collect::<Result<Vec<_>>>()?;
        let sum = py.detach(|| self.0.sum(&parts))?;
        Ok((sum.grundy, sum.winning_moves.iter().map(|(part, bite)| (*part, (bite.row, bite.col))).collect()))
    }

    fn export(&self, limits: Limits) -> Listing {
        Listing(Mutex::new(Box::new(self.0.export(limits.into()))))
    }

    fn export_padded(&self, limits: Limits) -> PyResult<PaddedListing> {
        let (shape, batches) = self.0.export_padded(limits.into())?;
        Ok(PaddedListing { shape, batches: Mutex::new(Box::new(batches)) })
    }

    fn with_winning_moves(
        &self,
        py: Python<'_>,
        moves: u32,
        limits: Limits,
        settings: Settings,
    ) -> PyResult<Vec<Nested>> {
        let find = |progress: &dyn crate::Progress| {
            self.0.with_winning_moves(moves, limits.into(), &settings.options()?, progress)
        };
        Ok(watched(py, settings.progress, find)?.iter().map(Nested::of_board).collect())
    }

    fn bars(&self, py: Python<'_>) -> PyResult<Vec<BarRecord>> {
        watched(py, false, |progress| in_own_pool(|| self.0.bars(progress))).map(bar_records)
    }

    fn census(&self, py: Python<'_>, settings: Settings) -> PyResult<Vec<(u32, Vec<u64>)>> {
        watched(py, settings.progress, |progress| {
            Ok(self.0.census(&settings.options()?, progress)?.layers.into_iter().collect())
        })
    }

    fn layers(&self, py: Python<'_>) -> PyResult<Vec<(u32, u64, u64, u64)>> {
        let layers = py.detach(|| self.0.layers())?;
        Ok(layers.iter().map(|layer| (layer.squares, layer.positions, layer.losing, layer.digest)).collect())
    }

    fn verify(&self, py: Python<'_>, is_deep: bool, settings: Settings) -> PyResult<()> {
        let check = if is_deep { Check::Deep } else { Check::Records };
        watched(py, settings.progress, |progress| self.0.verify(check, &settings.options()?, progress).map(drop))
    }
}
