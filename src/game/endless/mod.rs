//! Chomp with rows or columns of length ω, and the known bars with longer ordinal sides.

mod boxes;
mod long_row;

use super::written::{Length, Run, Written, from_runs};
use crate::error::{Error, Result};
use crate::game::{Bite, GamePosition, Outcome, Position, Source, column_heights};
use crate::text::{grouped, joined};
use long_row::MAX_WORK;

const ONE: Length = Length::Finite(1);
const TWO: Length = Length::Finite(2);
const TWO_ROWS: Run = Run { length: Length::Omega, count: TWO };
const TWO_COLUMNS: Run = Run { length: TWO, count: Length::Omega };

/// A position with a row or column of length ω, such as `w,5,3`, or a box with ordinal sides, such as `2x(w+1)`.
///
/// ```
/// use chomp_tablebase::{Endless, Outcome};
///
/// let answer = "w,5,3".parse::<Endless>()?.answer()?;
/// assert_eq!((answer.outcome, answer.winning_moves[0].col), (Outcome::Win, Some(6)));
/// # Ok::<(), chomp_tablebase::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endless(Written);

/// What is known of an [`Endless`] position.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EndlessAnswer {
    /// For the player to move.
    pub outcome: Outcome,
    /// The bites that are known to win.
    pub winning_moves: Vec<EndlessBite>,
    /// Whether it is certain that no other bite wins.
    pub is_complete: bool,
    /// Why, in a sentence.
    pub reason: String,
    /// A theorem, or a search of the finite part.
    pub source: Source,
}

/// A winning bite of an [`Endless`] position.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EndlessBite {
    /// Every coordinate, as text. A limit such as `w` or `w^w` stands for the place just past all before it.
    pub at: Vec<String>,
    /// The first coordinate, counted from 1; `None` if it is past all finite ones.
    pub row: Option<u32>,
    /// The second.
    pub col: Option<u32>,
    /// What it leaves, in words or notation.
    pub result: String,
    /// The same, if it is finite.
    pub finite_result: Option<Position>,
}

impl EndlessBite {
    fn at(at: Vec<String>, result: String, finite_result: Option<Position>) -> Self {
        Self { row: at[0].parse().ok(), col: at[1].parse().ok(), at, result, finite_result }
    }
}

impl Endless {
    /// `None` if the position is finite.
    pub(crate) fn new(written: &Written) -> Option<Self> {
        matches!(written, Written::Infinite(_) | Written::OrdinalBox(_)).then(|| Self(written.clone()))
    }

    /// Decides the position. It needs no table.
    ///
    /// # Errors
    /// [`NotInTable`](crate::ErrorKind::NotInTable) if the outcome is not known; [`BadInput`](crate::ErrorKind::BadInput) if the
    /// finite part is too large to solve.
    pub fn answer(&self) -> Result<EndlessAnswer> {
        match &self.0 {
            Written::OrdinalBox(sides) => boxes::decide(sides),
            Written::Infinite(runs) => decide(runs),
            _ => unreachable!("an endless position is not finite"),
        }
    }
}

impl std::fmt::Display for Endless {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&label(&self.0))
    }
}

fn label(written: &Written) -> String {
    match written {
        Written::Finite(position) => position.label(),
        Written::Solid(solid) => solid.label(),
        Written::OrdinalBox(sides) => joined(sides, "x"),
        Written::Infinite(runs) => match merged(runs)[..] {
            [Run { length, count }] => format!("{count}x{length}"),
            ref runs => joined(
                runs.iter().map(|run| {
                    if run.count == ONE { run.length.to_string() } else { format!("{}^{}", run.length, run.count) }
                }),
                ",",
            ),
        },
    }
}

fn merged(runs: &[Run]) -> Vec<Run> {
    let merge = |equal: &[Run]| Run {
        length: equal[0].length,
        count: equal.iter().fold(Length::Finite(0), |count, run| count.plus(run.count)),
    };
    runs.chunk_by(|a, b| a.length == b.length).map(merge).collect()
}

fn after(runs: &[Run], bite: Bite) -> EndlessBite {
    let mut whole_rows = bite.row - 1;
    let mut left = Vec::new();
    for run in runs {
        let whole = run.count.as_finite().map_or(whole_rows, |count| count.min(whole_rows));
        let cut = run.count.as_finite().map_or(Length::Omega, |count| Length::Finite(count - whole));
        left.push(Run { length: run.length, count: Length::Finite(whole) });
        left.push(Run { length: run.length.min(Length::Finite(bite.col - 1)), count: cut });
        whole_rows -= whole;
    }
    let left = from_runs(left).expect("a bite leaves a position");
    EndlessBite::at(vec![bite.row.to_string(), bite.col.to_string()], label(&left), left.into_position().ok())
}

fn decide(runs: &[Run]) -> Result<EndlessAnswer> {
    let runs = &merged(runs)[..];
    let endless_rows = if runs[0].length == Length::Omega { runs[0].count } else { Length::Finite(0) };
    let last = runs[runs.len() - 1];
    let endless_cols = if last.count == Length::Omega { last.length } else { Length::Finite(0) };
    let loss = |reason: &str| {
        Ok(EndlessAnswer {
            outcome: Outcome::Loss,
            winning_moves: Vec::new(),
            is_complete: true,
            reason: reason.into(),
            source: Source::Theorem,
        })
    };
    if runs == [TWO_ROWS] || runs == [TWO_COLUMNS] {
        return loss(
            "Whatever is bitten from two endless lines, the reply leaves the poisoned line one square longer than the other, which loses.",
        );
    } else if runs.len() == 2 && endless_rows == ONE && endless_cols == ONE {
        return loss("Whatever is bitten from one endless arm of the L, the reply cuts the other arm to match.");
    }
    let known = [
        (endless_cols >= TWO, Bite { row: 1, col: 3 }, "two endless columns"),
        (endless_rows >= ONE && endless_cols >= ONE, Bite { row: 2, col: 2 }, "an L with two endless arms"),
        (endless_rows >= TWO, Bite { row: 3, col: 1 }, "two endless rows"),
    ];
    let known: Vec<_> = known.into_iter().filter(|(applies, ..)| *applies).collect();
    if known.is_empty() {
        return cut_endless_line(runs, endless_rows == ONE);
    }
    let reasons = joined(known.iter().map(|(_, bite, left)| format!("{bite} leaves {left}")), ", and ");
    let moves = known.iter().map(|&(_, bite, _)| after(runs, bite)).collect();
    Ok(EndlessAnswer {
        outcome: Outcome::Win,
        winning_moves: moves,
        is_complete: false,
        source: Source::Theorem,
        reason: format!("The bite {reasons}: a loss for the opponent."),
    })
}

/// For exactly one endless line. Any bite that leaves it endless leaves another such win, so only a cut can win.
fn cut_endless_line(runs: &[Run], is_row: bool) -> Result<EndlessAnswer> {
    let rows = |run: &Run| Some(std::iter::repeat_n(run.length.as_finite()?, run.count.as_finite()? as usize));
    let finite: Vec<u32> = runs.iter().filter_map(rows).flatten().collect();
    let (line, rest) = if is_row { ("row", finite) } else { ("column", column_heights(&finite).skip(1).collect()) };
    let length = long_row::winning_length(&rest).ok_or_else(|| {
        Error::bad_input(format!(
            "the finite part is too large to solve: its squares, times the diagrams within it, may be at most {}. Like all with one endless {line}, the position wins by a cut of that {line}",
            grouped(MAX_WORK)
        ))
    })?;
    let cut = Bite { row: 1, col: length + 1 };
    let reason = format!(
        "Cutting the endless {line} to length {length} leaves a finite position that loses; every other bite leaves a win."
    );
    Ok(EndlessAnswer {
        outcome: Outcome::Win,
        source: Source::Solved,
        winning_moves: vec![after(runs, if is_row { cut } else { cut.mirrored() })],
        is_complete: true,
        reason,
    })
}

impl EndlessAnswer {
    /// How sure it is.
    pub fn check(&self) -> super::Evidence {
        if self.source == Source::Theorem { super::Evidence::Theorem } else { super::Evidence::Once }
    }
}
