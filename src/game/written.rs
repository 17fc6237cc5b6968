//! A position as it was written, before any game has read it.

use super::chomp::Position;
use super::ordinal::Ordinal;
use super::solid::Solid;
use super::{AnyBoard, Family, MAX_SIDE, YuckyBar};
use crate::error::{Error, Result};
use crate::text::grouped;
use std::fmt;

pub const EMPTY: &str = "it has no squares, and the empty board is not a position";

/// What a piece of text denotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Written {
    Finite(Position),
    /// Some row or column has length ω.
    Infinite(Vec<Run>),
    /// A bar with a side longer than ω, or a box of more dimensions with any infinite side.
    OrdinalBox(Vec<Ordinal>),
    Solid(Solid),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Length {
    Finite(u32),
    Omega,
}

/// `count` rows of one length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub length: Length,
    pub count: Length,
}

impl Run {
    pub fn single(length: u32) -> Self {
        Self { length: Length::Finite(length), count: Length::Finite(1) }
    }
}

impl Length {
    pub fn as_finite(self) -> Option<u32> {
        match self {
            Self::Finite(number) => Some(number),
            Self::Omega => None,
        }
    }

    pub fn plus(self, other: Self) -> Self {
        self.as_finite().zip(other.as_finite()).map_or(Self::Omega, |(a, b)| Self::Finite(a.saturating_add(b)))
    }
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finite(number) => write!(f, "{number}"),
            Self::Omega => f.write_str("w"),
        }
    }
}

impl Written {
    pub fn into_solid(self) -> Result<Solid> {
        match self {
            Self::Solid(solid) => Ok(solid),
            _ => Err(Error::bad_input("this needs a position in three or more dimensions, such as 2x2x2 or 3,2/2,1")),
        }
    }

    pub fn into_position(self) -> Result<Position> {
        match self {
            Self::Finite(position) => Ok(position),
            _ => Err(Error::bad_input("this needs a finite position in two dimensions, such as 6x13 or 5,5,3")),
        }
    }
}

pub fn too_long() -> String {
    format!("a side may be at most {}", grouped(MAX_SIDE.into()))
}

/// Checks a list of rows and puts it in order, poisoned row first.
pub fn from_runs(mut runs: Vec<Run>) -> Result<Written, String> {
    const ZERO: Length = Length::Finite(0);
    runs.retain(|run| run.count != ZERO);
    drop_trailing_zeros(&mut runs);
    if let Some(turn) = first_turn(&runs) {
        let row = runs[..turn].iter().fold(Length::Finite(1), |row, run| row.plus(run.count));
        let length = runs[turn].length;
        return Err(format!("the rows rise and fall, at row {row} (length {length}). List them longest first"));
    }
    if runs.first().ok_or(EMPTY)?.length < runs[runs.len() - 1].length {
        runs.reverse();
        drop_trailing_zeros(&mut runs);
    }
    if runs[..runs.len() - 1].iter().any(|run| run.count == Length::Omega) {
        return Err("no row can follow infinitely many rows".into());
    }
    let finite_rows: u64 = runs.iter().filter_map(|run| run.count.as_finite()).map(u64::from).sum();
    if finite_rows > MAX_SIDE.into() || runs.iter().any(|run| run.length.as_finite() > Some(MAX_SIDE)) {
        return Err(too_long());
    }
    let rows = |run: &Run| Some(std::iter::repeat_n(run.length.as_finite()?, run.count.as_finite()? as usize));
    Ok(match runs.iter().map(rows).collect::<Option<Vec<_>>>() {
        Some(rows) => Written::Finite(Position::from_valid(rows.into_iter().flatten().collect())),
        None => Written::Infinite(runs),
    })
}

fn drop_trailing_zeros(runs: &mut Vec<Run>) {
    while runs.pop_if(|run| run.length == Length::Finite(0)).is_some() {}
}

/// The first run that goes against the direction of those before it.
fn first_turn(runs: &[Run]) -> Option<usize> {
    let steps = (1..runs.len()).map(|at| (at, runs[at].length.cmp(&runs[at - 1].length)));
    let mut steps = steps.filter(|(_, step)| step.is_ne());
    let (_, direction) = steps.next()?;
    steps.find(|&(_, step)| step != direction).map(|(at, _)| at)
}

impl Position {
    /// The position with these row lengths. Trailing zeros are dropped, and rising rows are read from the other end.
    ///
    /// # Errors
    /// [`BadInput`](crate::ErrorKind::BadInput) if the rows rise and fall, are empty, or pass 1,000,000 in number or
    /// length.
    pub fn new(rows: impl IntoIterator<Item = u32>) -> Result<Self> {
        let runs = rows.into_iter().take(MAX_SIDE as usize + 1).map(Run::single).collect();
        from_runs(runs).map_err(Error::bad_input)?.into_position()
    }

    /// The whole bar of `rows` rows, each of `cols` squares.
    ///
    /// # Errors
    /// [`BadInput`](crate::ErrorKind::BadInput) if a side is 0 or above 1,000,000.
    pub fn bar(rows: u32, cols: u32) -> Result<Self> {
        Self::new(std::iter::repeat_n(cols, rows as usize))
    }
}

impl Family {
    /// The finite position that was written, as one of this family.
    pub fn read(self, written: Written) -> Result<AnyBoard> {
        match (self, written) {
            (Self::Chomp, Written::Solid(solid)) => Ok(AnyBoard::Solid(solid)),
            (Self::Chomp, written) => written.into_position().map(AnyBoard::Diagram),
            (Self::Yucky, Written::Solid(solid)) => Err(Error::bad_input(format!(
                "{solid} is for Chomp in {} dimensions, but the game here is yucky choccy, which has two",
                solid.dimensions()
            ))),
            (Self::Yucky, written) => YuckyBar::from_diagram(&written.into_position()?).map(AnyBoard::Yucky),
        }
    }

    /// The position that a flat list of numbers stands for.
    #[cfg(feature = "python")]
    pub fn read_numbers(self, numbers: &[u32]) -> Result<AnyBoard> {
        let is_falling = numbers.is_sorted_by(|a, b| a >= b)
            && numbers.first().is_some_and(|first| (1..=MAX_SIDE).contains(first))
            && numbers.len() <= MAX_SIDE as usize;
        match (self, numbers) {
            (Self::Chomp, _) if is_falling => {
                let filled = numbers.partition_point(|&length| length > 0);
                Ok(AnyBoard::Diagram(Position::from_valid(numbers[..filled].to_vec())))
            }
            (Self::Chomp, _) => Position::new(numbers.iter().copied()).map(AnyBoard::Diagram),
            (Self::Yucky, &[rows, cols]) => YuckyBar::new(rows, cols).map(AnyBoard::Yucky),
            (Self::Yucky, _) => Err(Error::bad_input("a bar of yucky choccy is two numbers, its rows and columns")),
        }
    }
}
