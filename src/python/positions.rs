//! Positions as Python hands them over, and answers as it takes them.

use crate::answer::Oracle;
use crate::error::{Error, Result};
use crate::game::{Answer, Array, Detail, Family, GamePosition, Play, Written, notation};
use crate::{AnyBoard, Endless, Outcome, Position, Values};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rayon::prelude::*;

/// A position of any game.
pub enum Given {
    Finite(AnyBoard),
    Endless(Endless),
}

impl Given {
    fn of(written: Written, game: Family) -> Result<Self> {
        Endless::new(&written)
            .map_or_else(|| game.read(written).map(Self::Finite), |endless| Ok(Self::Endless(endless)))
    }

    fn of_numbers(numbers: &[u32], game: Family) -> Result<Self> {
        game.read_numbers(numbers).map(Self::Finite)
    }

    pub fn into_diagram(self) -> Result<Position> {
        let diagram = if let Self::Finite(board) = self { board.into_diagram() } else { None };
        diagram.ok_or_else(|| Error::bad_input("values are only for finite positions of Chomp in two dimensions"))
    }

    pub fn answer(&self, oracle: &Oracle<'_>, detail: Detail) -> Result<AnswerRecord> {
        match self {
            Self::Finite(board) => oracle.answer(board, detail).map(|answer| AnswerRecord::of(board, &answer)),
            Self::Endless(endless) => AnswerRecord::of_endless(endless),
        }
    }
}

#[derive(FromPyObject)]
pub enum One {
    Text(String),
    Numbers(Vec<u32>),
}

impl One {
    pub fn read(&self, game: Family) -> Result<Given> {
        match self {
            Self::Text(text) => Given::of(notation::parse(text)?, game),
            Self::Numbers(numbers) => Given::of_numbers(numbers, game),
        }
    }
}

/// Numbers are native and have 32 bits.
#[derive(FromPyObject)]
pub enum Many {
    /// All positions' numbers, and where each position ends.
    Numbers(PyBackedBytes, PyBackedBytes),
    /// Pairs of rows and columns.
    Bars(PyBackedBytes),
    Texts(Vec<String>),
}

/// Names the row of a batch that starts at `first_row`.
pub fn in_row(first_row: usize, row: usize, inner: Error) -> Error {
    Error::within(format!("row {}", first_row + row), inner)
}

impl Many {
    pub fn read(&self, game: Family, first_row: usize) -> Result<Vec<Given>> {
        let numbers = |bytes: &PyBackedBytes| bytemuck::pod_collect_to_vec::<u8, u32>(bytes);
        let read: Vec<Result<Given>> = match self {
            Self::Numbers(cells, ends) => {
                let cells = numbers(cells);
                let ends = [vec![0], numbers(ends)].concat();
                ends.par_windows(2)
                    .map(|ends| Given::of_numbers(&cells[ends[0] as usize..ends[1] as usize], game))
                    .collect()
            }
            Self::Bars(sides) => {
                let bar = |sides: &[u32]| Given::of(Written::Finite(Position::bar(sides[0], sides[1])?), game);
                numbers(sides).par_chunks_exact(2).map(bar).collect()
            }
            Self::Texts(texts) => texts.par_iter().map(|text| Given::of(notation::parse(text)?, game)).collect(),
        };
        read.into_iter().enumerate().map(|(row, given)| given.map_err(|error| in_row(first_row, row, error))).collect()
    }
}

/// Looks a batch's finite positions up together, and gives what is made of each one's answer.
pub fn answer_all<T>(
    batch: &[Given],
    oracle: &Oracle<'_>,
    detail: Detail,
    of_finite: impl Fn(Answer<Play>) -> T,
    of_endless: impl Fn(AnswerRecord) -> T,
) -> Vec<Result<T>> {
    let finite =
        batch.iter().filter_map(|given| if let Given::Finite(board) = given { Some((board, detail)) } else { None });
    let mut answers = oracle.answer_all(&Vec::from_iter(finite)).into_iter();
    let answer = |given: &Given| match given {
        Given::Finite(_) => answers.next().expect("each has an answer").map(&of_finite),
        Given::Endless(endless) => AnswerRecord::of_endless(endless).map(&of_endless),
    };
    batch.iter().map(answer).collect()
}

/// A number, text, or a tuple of these.
#[derive(Clone)]
pub enum Nested {
    Number(u64),
    Text(String),
    Tuple(Vec<Nested>),
}

impl<'py> IntoPyObject<'py> for Nested {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(match self {
            Self::Number(number) => number.into_pyobject(py)?.into_any(),
            Self::Text(text) => text.into_pyobject(py)?.into_any(),
            Self::Tuple(items) => pyo3::types::PyTuple::new(py, items)?.into_any(),
        })
    }
}

impl Nested {
    pub fn of_numbers(numbers: impl IntoIterator<Item = u32>) -> Self {
        Self::Tuple(numbers.into_iter().map(|number| Self::Number(number.into())).collect())
    }

    pub fn of_play(play: &Play) -> Self {
        Self::of_numbers(play.iter().copied())
    }

    fn of_array(array: Array) -> Self {
        match array {
            Array::Numbers(numbers) => Self::of_numbers(numbers),
            Array::Nested(arrays) => Self::Tuple(arrays.into_iter().map(Self::of_array).collect()),
        }
    }

    pub fn of_board(board: &AnyBoard) -> Self {
        Self::of_array(board.array())
    }
}

pub type Pair = (u32, u32);

pub fn pair(values: Values) -> Pair {
    (values.grundy, values.distance)
}

#[derive(IntoPyObject)]
pub struct AnswerRecord {
    position: Nested,
    pub loses: bool,
    pub winning_moves: Vec<Nested>,
    values: Option<Pair>,
    /// Each with whether what it leaves loses, and its values.
    moves: Option<Vec<(Nested, bool, Option<Pair>)>>,
    /// A place among those.
    best_move: Option<usize>,
    source: String,
    check: String,
    game: &'static str,
}

impl AnswerRecord {
    fn of(board: &AnyBoard, answer: &Answer<Play>) -> Self {
        let reply = |reply: &crate::Reply<Play>| {
            (Nested::of_play(&reply.play), reply.outcome == Outcome::Loss, reply.values.map(pair))
        };
        Self {
            position: Nested::of_board(board),
            loses: answer.outcome == Outcome::Loss,
            winning_moves: answer.winning_moves().map(Nested::of_play).collect(),
            values: answer.values.map(pair),
            moves: (answer.detail == Detail::EveryMove).then(|| answer.moves.iter().map(reply).collect()),
            best_move: answer.best_move().and_then(|best| answer.moves.iter().position(|reply| reply == best)),
            source: answer.source.to_string(),
            check: answer.check.to_string(),
            game: board.kind().family.name(),
        }
    }

    fn of_endless(endless: &Endless) -> Result<Self> {
        let answer = endless.answer()?;
        let place = |text: &String| text.parse().map_or_else(|_| Nested::Text(text.clone()), Nested::Number);
        Ok(Self {
            position: Nested::Text(endless.to_string()),
            loses: answer.outcome == Outcome::Loss,
            winning_moves: answer
                .winning_moves
                .iter()
                .map(|bite| Nested::Tuple(bite.at.iter().map(place).collect()))
                .collect(),
            values: None,
            moves: None,
            best_move: None,
            source: answer.source.to_string(),
            check: answer.check().to_string(),
            game: Family::Chomp.name(),
        })
    }
}
