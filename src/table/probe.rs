//! Answers questions about positions from a table's bits. It never solves.

use super::view::View;
use crate::bound::{Bound, Game};
use crate::error::{Cause, Error, ErrorKind, Mend, Remedy, Result};
use crate::position::{Board, Outcome, Values};

/// All that is known of a position. `M` is its game's kind of move.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer<M> {
    /// For the player to move.
    pub outcome: Outcome,
    /// If they are known. Then every move has them too.
    pub values: Option<Values>,
    /// Every move, in the order of [`Board::moves`].
    pub moves: Vec<Reply<M>>,
}

/// A move, and what it leaves the opponent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply<M> {
    /// The move.
    pub play: M,
    /// Of the position that it leaves, so a winning move has [`Outcome::Loss`].
    pub outcome: Outcome,
    /// Likewise.
    pub values: Option<Values>,
}

impl<M> Answer<M> {
    pub(crate) fn from_outcomes(moves: Vec<M>, outcomes: impl IntoIterator<Item = Outcome>) -> Self {
        let moves: Vec<_> =
            moves.into_iter().zip(outcomes).map(|(play, outcome)| Reply { play, outcome, values: None }).collect();
        Self {
            outcome: Outcome::from_losing(moves.iter().all(|reply| reply.outcome == Outcome::Win)),
            values: None,
            moves,
        }
    }

    pub(crate) fn from_values(values: Values, moves: Vec<M>, of_moves: impl IntoIterator<Item = Values>) -> Self {
        let reply = |(play, values): (M, Values)| Reply { play, outcome: values.outcome(), values: Some(values) };
        Self {
            outcome: values.outcome(),
            values: Some(values),
            moves: moves.into_iter().zip(of_moves).map(reply).collect(),
        }
    }

    /// The move of best play, by which a winner wins soonest and a loser lasts longest. `None` without values or moves.
    pub fn best_move(&self) -> Option<&Reply<M>> {
        self.values.and(self.moves.iter().max_by_key(|reply| reply.values.map(Values::appeal)))
    }

    /// The moves that leave the opponent a loss.
    pub fn winning_moves(&self) -> impl Iterator<Item = &M> {
        self.moves.iter().filter(|reply| reply.outcome == Outcome::Loss).map(|reply| &reply.play)
    }
}

impl View {
    /// Refuses a question about another game or dimension, naming both.
    pub fn expect_game(&self, game: Game, dimensions: usize, label: &str) -> Result<()> {
        let asked = Bound { game, sides: vec![1; dimensions], squares: None };
        if self.bound().same_game(&asked) {
            return Ok(());
        }
        let (asked, held, path) = (asked.game_title(), self.bound().game_title(), self.store.path.display());
        let message = format!("{label} is for {asked}, but the table at {path} is for {held}");
        Err(Error::with_remedy(ErrorKind::BadInput, message, Remedy::TableOfGame))
    }

    /// The stored bit, or `None` if the shape is outside the bound or not yet committed.
    fn stored(&self, shape: &[u32]) -> Result<Option<Outcome>> {
        let slot = self.method.locate(shape).filter(|slot| slot.layer <= self.layers);
        slot.map(|slot| self.is_losing(slot).map(Outcome::from_losing)).transpose()
    }

    /// Whether every move from the whole box with these sides is stored, though the box itself may be a square too large.
    pub fn answers_box(&self, sides: &[u32]) -> bool {
        let mut sorted = sides.to_vec();
        sorted.sort_unstable();
        let squares = sorted.iter().fold(1, |squares: u64, &side| squares.saturating_mul(side.into()));
        let one_past = u64::from(self.bound().is_of_diagrams() && self.is_complete());
        squares <= u64::from(self.layers) + one_past
            && sorted.iter().zip(self.bound().sorted_sides()).all(|(&side, limit)| side <= limit)
    }

    pub(super) fn not_here(&self, board: &impl Board) -> Error {
        let miss = board.missing_from(self.bound(), &self.store.path);
        Error::of(if miss.grown() == miss.held {
            Cause::NotYet { miss, layers: self.layers }
        } else {
            Cause::Outside(miss)
        })
    }

    /// A position's own bit; `None` for a bar that only its moves answer for.
    fn own_bit<B: Board>(&self, board: &B) -> Result<Option<Outcome>> {
        if (B::GAME, board.dimensions()) != (self.bound().game, self.bound().dimensions()) {
            self.expect_game(B::GAME, board.dimensions(), &board.label())?;
        }
        match self.stored(&board.shape(self.bound()))? {
            None if !(board.is_box() && self.answers_box(&board.own_bound().sides)) => Err(self.not_here(board)),
            own => Ok(own),
        }
    }

    pub fn probe(&self, board: &impl Board) -> Result<Outcome> {
        self.own_bit(board)?.map_or_else(|| Ok(self.answer(board)?.outcome), Ok)
    }

    /// Looks up each move, and checks the position's own bit against them.
    pub fn answer<B: Board>(&self, board: &B) -> Result<Answer<B::Move>> {
        let (own, mut outcomes) = (self.own_bit(board)?, Vec::new());
        board.each_child(self.bound(), &mut |shape| {
            outcomes.push(self.stored(shape)?.ok_or_else(|| self.not_here(board))?);
            Ok(())
        })?;
        let answer = Answer::from_outcomes(board.moves(), outcomes);
        if own.is_some_and(|own| own != answer.outcome) {
            return Err(self.disagreement(board));
        }
        let Some(values) = self.values_of(&board.shape(self.bound()))? else { return Ok(answer) };
        let mut of_moves = Vec::new();
        board.each_child(self.bound(), &mut |shape| self.values_of(shape).map(|values| of_moves.extend(values)))?;
        let valued = Answer::from_values(values, board.moves(), of_moves);
        if valued.outcome != answer.outcome || !valued.winning_moves().eq(answer.winning_moves()) {
            return Err(self.expect_values()?.disagreement(board));
        }
        Ok(valued)
    }

    pub(super) fn disagreement(&self, board: &impl Board) -> Error {
        self.damage(board.size() as u32, format!("{} disagrees with its moves", board.label()), Mend::RebuildFrom(1))
    }
}
