//! The one form of an answer, wherever it comes from.

use super::board::Play;
use super::outcome::{Evidence, Outcome, Source, Values};

/// How much is asked of a position, or is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Outcome,
    WinningMoves,
    EveryMove,
}

/// All that is known of a position. `M` is its game's kind of move. Answers are equal whatever their sources.
#[derive(Clone, Debug, Eq)]
#[non_exhaustive]
pub struct Answer<M> {
    /// For the player to move.
    pub outcome: Outcome,
    /// If they are known. Then every move has them too.
    pub values: Option<Values>,
    /// Every move, in the order of [`Board::moves`](crate::Board::moves). Of a published or proved bar with more than
    /// 250,000 moves, only those that win.
    pub moves: Vec<Reply<M>>,
    /// Where it comes from.
    pub source: Source,
    /// How sure it is.
    pub check: Evidence,
    /// Which moves are listed.
    pub(crate) detail: Detail,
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

impl<M: PartialEq> PartialEq for Answer<M> {
    fn eq(&self, other: &Self) -> bool {
        (self.outcome, self.values, &self.moves) == (other.outcome, other.values, &other.moves)
    }
}

impl Answer<Play> {
    /// From one run.
    pub(crate) fn of_outcome(outcome: Outcome, source: Source) -> Self {
        Self { outcome, values: None, moves: Vec::new(), source, check: Evidence::Once, detail: Detail::Outcome }
    }

    pub(crate) fn of_winning_moves(winning: impl IntoIterator<Item = Play>, source: Source) -> Self {
        let moves =
            Vec::from_iter(winning.into_iter().map(|play| Reply { play, outcome: Outcome::Loss, values: None }));
        let outcome = Outcome::from_losing(moves.is_empty());
        Self { moves, detail: Detail::WinningMoves, ..Self::of_outcome(outcome, source) }
    }

    /// Lists the moves that fail too. `plays` is every move, in order.
    pub(crate) fn with_every_move(self, plays: Vec<Play>) -> Self {
        let mut winning = self.moves.iter().peekable();
        let reply = |play: Play| {
            let wins = winning.next_if(|winner| winner.play == play).is_some();
            Reply { play, outcome: Outcome::from_losing(wins), values: None }
        };
        Self { moves: plays.into_iter().map(reply).collect(), detail: Detail::EveryMove, ..self }
    }

    /// Takes the position's values, and then those of any moves. Returns false if they contradict the outcomes.
    pub(crate) fn add_values(&mut self, mut values: impl Iterator<Item = Values>) -> bool {
        self.values = values.next();
        self.moves.iter_mut().zip(values).for_each(|(reply, values)| reply.values = Some(values));
        let agree = |values: Option<Values>, outcome| values.is_none_or(|values| values.outcome() == outcome);
        agree(self.values, self.outcome) && self.moves.iter().all(|reply| agree(reply.values, reply.outcome))
    }
}

impl<M> Answer<M> {
    /// The same with its moves in another form.
    pub(crate) fn map_moves<N>(self, mut convert: impl FnMut(M) -> N) -> Answer<N> {
        let Self { outcome, values, moves, source, check, detail } = self;
        let converted = |Reply { play, outcome, values }| Reply { play: convert(play), outcome, values };
        Answer { outcome, values, moves: moves.into_iter().map(converted).collect(), source, check, detail }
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
