//! Finds a position's answer: in the table or, where that is allowed, by solving it.

use crate::bound::{Bound, Game};
use crate::error::{Cause, Error, ErrorKind, Remedy, Result};
use crate::method::yucky::{Yucky, losing_bars};
use crate::position::{Bite, Board, Outcome, Position, Solid, Source, YuckyBar};
use crate::progress::Progress;
use crate::research::published;
use crate::solve::{Solution, has_values, value_work};
use crate::system::lock;
use crate::table::Table;
use crate::table::probe::Answer;
use std::sync::Mutex;

const MAX_YUCKY_SIDE: u32 = 200;
/// In the units of [`value_work`]: under a second.
const SMALL_WORK: f64 = 5e8;

/// What may be solved if the table lacks it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Solving {
    Nothing,
    /// Bars of yucky choccy, beside a table of another game.
    Yucky,
    Small,
    Anything,
}

pub struct Oracle<'a> {
    /// Called only if a position needs the table.
    pub table: &'a (dyn Fn() -> Result<&'a Table> + Sync),
    pub solving: Solving,
    /// A bar may be answered from the published results, or by a theorem.
    pub uses_known: bool,
    pub memory: u64,
    pub wants_values: bool,
    pub progress: &'a dyn Progress,
    /// A game goes on within the position that was solved last.
    pub solved: Mutex<Option<Solution>>,
}

/// A position that an oracle can be asked about.
pub trait Asked: Board {
    /// `None` if the oracle may not solve it.
    fn solved_by(&self, _oracle: &Oracle<'_>) -> Option<Result<Answer<Self::Move>>> {
        None
    }

    /// Its winning moves, if they are published or proved, and solving it would tell no more.
    fn known_to(&self, _oracle: &Oracle<'_>) -> Option<(Vec<Self::Move>, Source)> {
        None
    }
}

/// Whether the server solves it on request.
pub fn is_small(position: &Position) -> bool {
    value_work(position) <= SMALL_WORK
}

/// A table's only complaint about a position is that it is of another game.
fn is_lacking(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::NoTable | ErrorKind::NotInTable | ErrorKind::BadInput)
}

impl Oracle<'_> {
    pub fn answer<B: Asked>(&self, board: &B) -> Result<Answer<B::Move>> {
        self.sourced(board).map(|(answer, _)| answer)
    }

    pub fn sourced<B: Asked>(&self, board: &B) -> Result<(Answer<B::Move>, Source)> {
        self.or_solved(board, (self.table)().and_then(|table| table.answer(board)), |answer| answer)
    }

    pub fn outcome<B: Asked>(&self, board: &B) -> Result<(Outcome, Source)> {
        self.or_solved(board, self.stored_outcome(board), |answer| answer.outcome)
    }

    fn stored_outcome(&self, board: &impl Board) -> Result<Outcome> {
        (self.table)().and_then(|table| table.read(|view| view.probe(board)))
    }

    /// The winning moves of a position that the table lacks, if they need no solving.
    pub fn known<B: Asked>(&self, board: &B) -> Option<(Vec<B::Move>, Source)> {
        let is_outside = || self.stored_outcome(board).is_err_and(|error| is_lacking(&error));
        (self.uses_known && board.is_box() && is_outside()).then(|| board.known_to(self))?
    }

    fn or_solved<B: Asked, T>(
        &self,
        board: &B,
        stored: Result<T>,
        part: impl FnOnce(Answer<B::Move>) -> T,
    ) -> Result<(T, Source)> {
        match stored {
            Err(error) if is_lacking(&error) => match (board.solved_by(self), error.cause()) {
                (Some(solved), _) => solved.map(|answer| (part(answer), Source::Solved)),
                (None, Cause::NoTable(path)) => {
                    Err(Error::of(Cause::NoTableFor(board.missing_from(&board.own_bound(), path))))
                }
                (None, _) => Err(error),
            },
            stored => stored.map(|found| (found, Source::Table)),
        }
    }

    fn may_solve(&self, position: &Position) -> bool {
        self.solving == Solving::Anything || self.solving == Solving::Small && is_small(position)
    }

    /// Whether there is any way to a position's values. It solves nothing.
    pub fn has_values(&self, position: &Position) -> bool {
        let stored = (self.table)().and_then(|table| table.values(position));
        // Damage is reported when the position is answered.
        !stored.is_err_and(|error| is_lacking(&error)) || self.may_solve(position) && has_values(position)
    }

    /// The answer with values if there is any way to them.
    pub fn valued(&self, position: &Position) -> Result<(Answer<Bite>, Source)> {
        match self.sourced(position)? {
            (answer, source) if answer.values.is_none() && has_values(position) => {
                position.solved_by(self).map_or(Ok((answer, source)), |solved| Ok((solved?, Source::Solved)))
            }
            found => Ok(found),
        }
    }

    /// The game of a position for which none is named.
    pub fn game(&self) -> Game {
        (self.table)().map_or(Game::Chomp, |table| table.view().bound().game)
    }
}

impl Asked for Solid {}

impl Asked for Position {
    fn known_to(&self, oracle: &Oracle<'_>) -> Option<(Vec<Bite>, Source)> {
        let gets_values = oracle.wants_values && oracle.may_solve(self) && has_values(self);
        (!gets_values).then(|| published::known_moves(self.height(), self.width()))?
    }

    fn solved_by(&self, oracle: &Oracle<'_>) -> Option<Result<Answer<Bite>>> {
        if !oracle.may_solve(self) {
            return None;
        }
        let mut solved = lock(&oracle.solved);
        let known = solved.as_ref().and_then(|solution| solution.answer(self));
        if let Some(answer) =
            known.filter(|answer| answer.values.is_some() || !(oracle.wants_values && has_values(self)))
        {
            return Some(Ok(answer));
        }
        *solved = None;
        Solution::new(self, oracle.wants_values, oracle.memory, oracle.progress)
            .map(|solution| solved.insert(solution).answer(self))
            .transpose()
    }
}

impl Asked for YuckyBar {
    fn solved_by(&self, oracle: &Oracle<'_>) -> Option<Result<Answer<Self>>> {
        let side = self.0[0].max(self.0[1]);
        if oracle.solving == Solving::Nothing || oracle.solving == Solving::Yucky && oracle.game() == Game::Yucky {
            return None;
        } else if side > MAX_YUCKY_SIDE {
            let message = format!("without a table of yucky choccy, a side may be at most {MAX_YUCKY_SIDE}");
            return Some(Err(Error::with_remedy(ErrorKind::BadInput, message, Remedy::YuckyTable(side))));
        }
        let (losing, moves) = (losing_bars(&Yucky::new(&Bound::yucky(side, side))), self.moves());
        Some(Ok(Answer::from_outcomes(
            moves.clone(),
            moves.iter().map(|left| Outcome::from_losing(losing.contains(&left.0))),
        )))
    }
}
