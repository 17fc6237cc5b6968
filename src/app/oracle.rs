//! Finds a position's answer: in the table or, where that is allowed, by solving it.

use crate::atlas::published;
use crate::error::{Error, ErrorKind, Result};
use crate::game::facts::Solver;
use crate::game::{AnyBoard, Bite, Bound, Family, GamePosition, Outcome, Play, Position, Source, is_near_bar};
use crate::progress::Progress;
use crate::solve::any::Solved;
use crate::solve::{has_values, value_work};
use crate::system::lock;
use crate::table::{Answer, MissingPosition, Table, TableError};
use std::sync::Mutex;

/// For a game that solves its own bounds.
const MAX_LISTED_SIDE: u32 = 200;
/// In the units of [`value_work`]: under a second.
const SMALL_WORK: f64 = 5e8;

/// What may be solved if the table lacks it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Solving {
    Nothing,
    /// A game that solves its own bounds, as yucky choccy does, beside a table of another.
    OtherGames,
    Small,
    Anything,
}

pub struct Oracle<'a> {
    /// Called only if a position needs the table.
    pub table: &'a (dyn Fn() -> Result<&'a Table> + Sync),
    pub solving: Solving,
    /// A position may be answered from the published results, by a theorem, or by a game that solves its own bounds.
    pub uses_known: bool,
    pub memory: u64,
    pub wants_values: bool,
    pub progress: &'a dyn Progress,
    /// A game goes on within the position that was solved last.
    pub solved: Mutex<Option<Solved>>,
}

fn is_small(position: &Position) -> bool {
    value_work(position) <= SMALL_WORK
}

/// Whether [`Solving::Small`] solves it.
pub fn is_quick_to_solve(board: &AnyBoard) -> bool {
    match board.kind().facts().solver {
        Solver::Diagrams => board.diagram().is_some_and(is_small),
        Solver::Solids => false,
        Solver::Listed(_) => check_listed_size(board).is_ok(),
    }
}

/// A table's only complaint about a position is that it is of another game.
fn is_lacking(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::NoTable | ErrorKind::NotInTable | ErrorKind::BadInput)
}

impl Oracle<'_> {
    pub fn answer(&self, board: &AnyBoard) -> Result<Answer<Play>> {
        self.sourced(board).map(|(answer, _)| answer)
    }

    pub fn sourced(&self, board: &AnyBoard) -> Result<(Answer<Play>, Source)> {
        self.or_solved(board, (self.table)().and_then(|table| table.answer_any(board)), |answer| answer)
    }

    pub fn outcome(&self, board: &AnyBoard) -> Result<(Outcome, Source)> {
        self.or_solved(board, self.stored_outcome(board), |answer| answer.outcome)
    }

    fn stored_outcome(&self, board: &AnyBoard) -> Result<Outcome> {
        (self.table)().and_then(|table| table.read(|view| view.probe(board)))
    }

    /// The winning moves of a position that the table lacks, if they are published or proved, and solving would tell
    /// no more.
    pub fn known(&self, board: &AnyBoard) -> Option<(Vec<Play>, Source)> {
        let position = board.diagram().filter(|diagram| self.uses_known && is_near_bar(diagram.rows()))?;
        let is_outside = self.stored_outcome(board).is_err_and(|error| is_lacking(&error));
        if !is_outside || self.wants_values && self.may_solve(position) && has_values(position) {
            return None;
        }
        let (bites, source) = published::known_moves(position)?;
        Some((bites.into_iter().map(Bite::numbers).collect(), source))
    }

    fn or_solved<T>(&self, board: &AnyBoard, stored: Result<T>, part: fn(Answer<Play>) -> T) -> Result<(T, Source)> {
        let error = match stored {
            Err(error) if is_lacking(&error) => error,
            stored => return stored.map(|found| (found, Source::Table)),
        };
        if self.is_to_be_solved(board)? {
            return Ok((part(self.solve(board)?), Source::Solved));
        }
        Err(match error.facts() {
            Some(TableError::NoTable(path)) => {
                TableError::NoTableFor(MissingPosition::new(board, &board.own_bound(), path)).into_error()
            }
            _ => error,
        })
    }

    fn is_to_be_solved(&self, board: &AnyBoard) -> Result<bool> {
        let family = board.kind().family;
        match board.kind().facts().solver {
            Solver::Diagrams => Ok(board.diagram().is_some_and(|diagram| self.may_solve(diagram))),
            Solver::Solids => Ok(false),
            Solver::Listed(_) if self.solving == Solving::Nothing => Ok(false),
            Solver::Listed(_) if self.solving == Solving::OtherGames && !self.uses_known && self.game() == family => {
                Ok(false)
            }
            Solver::Listed(_) => check_listed_size(board).map(|()| true),
        }
    }

    fn may_solve(&self, position: &Position) -> bool {
        self.solving == Solving::Anything || self.solving == Solving::Small && is_small(position)
    }

    fn solve(&self, board: &AnyBoard) -> Result<Answer<Play>> {
        let mut solved = lock(&self.solved);
        let could_have_values = || self.wants_values && board.diagram().is_some_and(has_values);
        let known = solved.as_ref().and_then(|solved| solved.answer(board));
        if let Some(answer) = known.filter(|answer| answer.values.is_some() || !could_have_values()) {
            return Ok(answer);
        }
        // The old solution's memory is freed before the new one's is taken.
        *solved = None;
        let solved = solved.insert(Solved::new(board, self.wants_values, self.memory, self.progress)?);
        Ok(solved.answer(board).expect("a position is within itself"))
    }

    /// Whether there is any way to a position's values. It solves nothing.
    pub fn has_values(&self, position: &Position) -> bool {
        let stored = (self.table)().and_then(|table| table.values(position));
        // Damage is reported when the position is answered.
        !stored.is_err_and(|error| is_lacking(&error)) || self.may_solve(position) && has_values(position)
    }

    /// The answer with values if there is any way to them.
    pub fn valued(&self, position: &Position) -> Result<(Answer<Bite>, Source)> {
        let board = &AnyBoard::Diagram(position.clone());
        let (mut answer, mut source) = self.sourced(board)?;
        if answer.values.is_none() && has_values(position) && self.may_solve(position) {
            answer = self.solve(board)?;
            source = Source::Solved;
        }
        Ok((answer.map_moves(|play| Bite::from_numbers(&play)), source))
    }

    /// The game of a position for which none is named.
    pub fn game(&self) -> Family {
        (self.table)().map(|table| table.view().bound().family).unwrap_or_default()
    }
}

fn check_listed_size(board: &AnyBoard) -> Result<()> {
    let sides = board.sides();
    let longest = sides.iter().copied().max().unwrap_or(1);
    if longest <= MAX_LISTED_SIDE {
        return Ok(());
    }
    let needed = Bound { family: board.kind().family, sides: vec![longest; sides.len()], squares: None };
    Err(TableError::NeedsTable { needed, max_side: MAX_LISTED_SIDE }.into_error())
}
