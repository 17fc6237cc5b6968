//! The questions that the library's users ask of a table.

use super::Table;
use crate::error::{Error, ErrorKind, Result};
use crate::game::{Answer, Bite, Board, Detail, GamePosition, Outcome, Play, Position, Values};
use crate::method::Content;
use std::slice::from_ref;
use std::sync::Arc;

impl Table {
    /// Whether the player to move wins or loses.
    ///
    /// # Errors
    /// [`NotInTable`](ErrorKind::NotInTable) if the position is outside the bound or not yet generated;
    /// [`BadInput`](ErrorKind::BadInput) if the table is of another game; [`Damaged`](ErrorKind::Damaged).
    pub fn probe(&self, position: &Position) -> Result<Outcome> {
        self.probe_all(from_ref(position)).swap_remove(0)
    }

    /// Every bite that leaves the opponent a loss, by row, then column.
    ///
    /// # Errors
    /// As for [`probe`](Self::probe).
    pub fn winning_moves(&self, position: &Position) -> Result<Vec<Bite>> {
        self.winning_moves_of_all(from_ref(position)).swap_remove(0)
    }

    /// A position's Grundy value and distance.
    ///
    /// # Errors
    /// As for [`probe`](Self::probe), and [`NotInTable`](ErrorKind::NotInTable) if the table has no values for it.
    pub fn values(&self, position: &Position) -> Result<Values> {
        self.values_of_all(from_ref(position)).swap_remove(0)
    }

    /// The outcome of a position of any finite game, and of each of its moves.
    ///
    /// ```
    /// # use chomp_tablebase::{Bound, Options, Outcome, Table, YuckyBar, generate};
    /// # let directory = tempfile::tempdir()?;
    /// # let path = directory.path();
    /// generate(path, &Bound::yucky(9, 9), &Options::default(), &())?;
    /// let answer = Table::open(path)?.answer(&YuckyBar::new(4, 7)?)?;
    /// assert_eq!(answer.outcome, Outcome::Win);
    /// assert!(answer.winning_moves().eq([&YuckyBar::new(4, 4)?]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As for [`probe`](Self::probe).
    pub fn answer<B: Board>(&self, board: &B) -> Result<Answer<B::Move>> {
        let answer = self.answer_all(&[(board, Detail::EveryMove)]).swap_remove(0)?;
        let mut moves = board.moves().into_iter();
        Ok(answer.map_moves(|_| moves.next().expect("both lists have every move")))
    }

    /// [`probe`](Self::probe) for each position, in order, but many times faster. It uses rayon's current pool.
    ///
    /// ```
    /// # use chomp_tablebase::{Bound, Options, Outcome, Table, generate};
    /// # let directory = tempfile::tempdir()?;
    /// # let path = directory.path();
    /// generate(path, &Bound::in_box(3, 5), &Options::default(), &())?;
    /// let outcomes = Table::open(path)?.probe_all(&["5,5,3".parse()?, "9x9".parse()?]);
    /// assert!(matches!(outcomes[..], [Ok(Outcome::Loss), Err(_)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn probe_all(&self, positions: &[Position]) -> Vec<Result<Outcome>> {
        self.answer_each(positions, Detail::Outcome).map(|answer| Ok(answer?.outcome)).collect()
    }

    /// [`winning_moves`](Self::winning_moves) for each position, as [`probe_all`](Self::probe_all) is for outcomes.
    pub fn winning_moves_of_all(&self, positions: &[Position]) -> Vec<Result<Vec<Bite>>> {
        let bites = |answer: Answer<Play>| answer.winning_moves().map(|play| Bite::from_numbers(play)).collect();
        self.answer_each(positions, Detail::WinningMoves).map(|answer| answer.map(bites)).collect()
    }

    /// [`values`](Self::values) for each position, as [`probe_all`](Self::probe_all) is for outcomes.
    pub fn values_of_all(&self, positions: &[Position]) -> Vec<Result<Values>> {
        match self.current().part(Content::Values) {
            Ok(part) => part.values_of_all(positions),
            Err(error) => vec![Err(error); positions.len()],
        }
    }

    fn answer_each(&self, positions: &[Position], detail: Detail) -> impl Iterator<Item = Result<Answer<Play>>> {
        self.answer_all(&Vec::from_iter(positions.iter().map(|position| (position, detail)))).into_iter()
    }

    /// Asks again of a newer view if an answer was missing: a generator may have added it, or replaced its file.
    pub(crate) fn answer_all<B: GamePosition>(&self, questions: &[(&B, Detail)]) -> Vec<Result<Answer<Play>>> {
        // Values may have been added, which no error would show.
        let view =
            if questions.iter().all(|&(_, detail)| detail == Detail::Outcome) { self.view() } else { self.current() };
        let answers = view.answer_all(questions);
        let may_pass =
            |error: &Error| matches!(error.kind(), ErrorKind::NotInTable | ErrorKind::Damaged | ErrorKind::BadInput);
        if !answers.iter().any(|answer| answer.as_ref().is_err_and(may_pass)) {
            return answers;
        }
        match self.refreshed() {
            Ok(newer) if Arc::ptr_eq(&view, &newer) => answers,
            Ok(newer) => newer.answer_all(questions),
            Err(error) => answers.into_iter().map(|answer| answer.map_err(|_| error.clone())).collect(),
        }
    }
}
