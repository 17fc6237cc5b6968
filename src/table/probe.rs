//! Answers questions about positions from a table's bits. It never solves.

use super::errors::{MissingPosition, Repair, TableError};
use super::view::View;
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::{GamePosition, Kind, Outcome, Values};
use crate::method::{Bits, Content};

/// All that is known of a position. `M` is its game's kind of move.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer<M> {
    /// For the player to move.
    pub outcome: Outcome,
    /// If they are known. Then every move has them too.
    pub values: Option<Values>,
    /// Every move, in the order of [`Board::moves`](crate::Board::moves).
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

    /// The same with its moves in another form.
    pub(crate) fn map_moves<N>(self, convert: impl Fn(M) -> N) -> Answer<N> {
        let converted = |Reply { play, outcome, values }| Reply { play: convert(play), outcome, values };
        Answer { outcome: self.outcome, values: self.values, moves: self.moves.into_iter().map(converted).collect() }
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
    pub fn expect_game(&self, asked: Kind, label: &str) -> Result<()> {
        let held = self.bound().kind();
        if held == asked {
            return Ok(());
        }
        let message = format!("{label} is for {asked}, but the table at {} is for {held}", self.store.path.display());
        Err(Error::with_remedy(ErrorKind::BadInput, message, Remedy::TableOfGame))
    }

    /// The stored bit, or `None` if the shape is outside the bound or not yet committed.
    fn stored(&self, shape: &[u32]) -> Result<Option<Outcome>> {
        Ok(self.look_up::<Bits>(shape)?.map(Outcome::from_losing))
    }

    /// Whether every move from the whole box with these sides is stored, though the box itself may be a square too large.
    pub fn answers_box(&self, sides: &[u32]) -> bool {
        let mut sorted = sides.to_vec();
        sorted.sort_unstable();
        let squares = sorted.iter().fold(1, |squares: u64, &side| squares.saturating_mul(side.into()));
        let one_past = u64::from(self.bound().kind().facts().answers_one_past && self.is_complete());
        squares <= u64::from(self.layers) + one_past
            && sorted.iter().zip(self.bound().sorted_sides()).all(|(&side, limit)| side <= limit)
    }

    fn not_here(&self, board: &dyn GamePosition) -> Error {
        let miss = MissingPosition::new(board, self.bound(), &self.store.path);
        let is_within_bound = miss.grown() == miss.held;
        if is_within_bound { TableError::NotYet { miss, layers: self.layers } } else { TableError::Outside(miss) }
            .into_error()
    }

    /// A position's own bit; `None` for a bar that only its moves answer for.
    fn own_bit(&self, board: &dyn GamePosition) -> Result<Option<Outcome>> {
        if board.kind() != self.bound().kind() {
            self.expect_game(board.kind(), &board.label())?;
        }
        match self.stored(&board.shape(self.bound()))? {
            None if !(board.is_box() && self.answers_box(&board.sides())) => Err(self.not_here(board)),
            own => Ok(own),
        }
    }

    pub fn probe(&self, board: &dyn GamePosition) -> Result<Outcome> {
        self.own_bit(board)?.map_or_else(|| Ok(self.answer(board, || board.plays())?.outcome), Ok)
    }

    /// Looks up each move, and checks the position's own bit against them. `moves` names them, once they are found.
    pub fn answer<M>(&self, board: &dyn GamePosition, moves: impl Fn() -> Vec<M>) -> Result<Answer<M>> {
        let own = self.own_bit(board)?;
        let mut outcomes = Vec::new();
        board.each_child(self.bound(), &mut |shape| {
            outcomes.push(self.stored(shape)?.ok_or_else(|| self.not_here(board))?);
            Ok(())
        })?;
        let outcome = Outcome::from_losing(!outcomes.contains(&Outcome::Loss));
        if own.is_some_and(|own| own != outcome) {
            return Err(self.disagreement(board));
        }

        let Some(values) = self.values_of(&board.shape(self.bound()))? else {
            return Ok(Answer::from_outcomes(moves(), outcomes));
        };
        let mut of_moves = Vec::new();
        board.each_child(self.bound(), &mut |shape| self.values_of(shape).map(|values| of_moves.extend(values)))?;
        if values.outcome() != outcome || !of_moves.iter().map(|values| values.outcome()).eq(outcomes) {
            return Err(self.part(Content::Values)?.disagreement(board));
        }
        Ok(Answer::from_values(values, moves(), of_moves))
    }

    fn disagreement(&self, board: &dyn GamePosition) -> Error {
        self.damage(board.size() as u32, format!("{} disagrees with its moves", board.label()), Repair::RebuildFrom(1))
    }
}
