//! Finds a position's answer: in the table or, where that is allowed, by solving it.

use crate::bound::{Bound, Game};
use crate::error::{Error, ErrorKind, Result};
use crate::method::yucky::{Yucky, losing_bars};
use crate::position::{Bite, Board, Outcome, Position, Solid, YuckyBar};
use crate::progress::Progress;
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
}

impl Oracle<'_> {
    pub fn answer<B: Asked>(&self, board: &B) -> Result<Answer<B::Move>> {
        self.or_solved(board, (self.table)().and_then(|table| table.answer(board)), |answer| answer)
    }

    pub fn outcome<B: Asked>(&self, board: &B) -> Result<Outcome> {
        self.or_solved(board, (self.table)().and_then(|table| table.read(|view| view.probe(board))), |answer| {
            answer.outcome
        })
    }

    fn or_solved<B: Asked, T>(
        &self,
        board: &B,
        stored: Result<T>,
        part: impl FnOnce(Answer<B::Move>) -> T,
    ) -> Result<T> {
        match stored {
            // A table's only complaint about a position is that it is of another game.
            Err(error) if matches!(error.kind(), ErrorKind::NoTable | ErrorKind::NotInTable | ErrorKind::BadInput) => {
                board.solved_by(self).map_or(Err(error), |solved| solved.map(part))
            }
            stored => stored,
        }
    }

    /// The answer with values if there is any way to them.
    pub fn valued(&self, position: &Position) -> Result<Answer<Bite>> {
        match self.answer(position)? {
            answer if answer.values.is_none() && has_values(position) => position.solved_by(self).unwrap_or(Ok(answer)),
            answer => Ok(answer),
        }
    }

    /// The game of a position for which none is named.
    pub fn game(&self) -> Game {
        (self.table)().map_or(Game::Chomp, |table| table.view().bound().game)
    }
}

impl Asked for Solid {}

impl Asked for Position {
    fn solved_by(&self, oracle: &Oracle<'_>) -> Option<Result<Answer<Bite>>> {
        if !(oracle.solving == Solving::Anything || oracle.solving == Solving::Small && value_work(self) <= SMALL_WORK)
        {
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
            let command = format!("chomp generate --game yucky --box {side}x{side} --table tables/yucky");
            return Some(Err(Error::bad_input(format!(
                "without a table of yucky choccy, a side may be at most {MAX_YUCKY_SIDE}. Make one: {command}"
            ))));
        }
        let (losing, moves) = (losing_bars(&Yucky::new(&Bound::yucky(side, side))), self.moves());
        Some(Ok(Answer::from_outcomes(
            moves.clone(),
            moves.iter().map(|left| Outcome::from_losing(losing.contains(&left.0))),
        )))
    }
}
