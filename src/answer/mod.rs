//! The one answer: from a table, a search, a theorem, the published results or a solving. Front ends only render it.

pub mod known;
mod play;
pub mod solving;

use crate::atlas::Atlas;
use crate::error::{Cause, Error, ErrorKind, Remedy, Result};
use crate::game::{Answer, AnyBoard, Bite, Bound, Detail, Family, Game, GamePosition, Play, Position};
use crate::method::Purpose;
use crate::progress::Progress;
use crate::run::Options;
use crate::system::lock;
use crate::table::{MissingPosition, Table, TableError};
use solving::{Solved, count_within, value_work};
use std::sync::Mutex;

pub use play::{check_game_length, chosen_move};

/// Without a table of yucky choccy.
const MAX_SOLVED_SIDE: u32 = 200;

/// What may answer a position that the table lacks. Each takes in those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Stored,
    /// Solving yucky choccy, beside a table of Chomp.
    OtherGames,
    /// The theorems and the published results.
    Known,
    /// A solving of under a second.
    Small,
    Anything,
}

/// The sources that a question may draw on.
pub struct Oracle<'a> {
    /// Or why there is none.
    pub table: Result<&'a Table>,
    /// The bars in a search's directory.
    pub search: Option<&'a Atlas>,
    pub reach: Reach,
    /// For solving.
    pub memory: u64,
    pub progress: &'a dyn Progress,
    /// A game goes on within the position that was solved last.
    pub solved: Mutex<Option<Solved>>,
}

/// Answers a position without a table: as published, by a theorem, or by solving its sub-diagrams in memory.
///
/// The answer has [`Values`](crate::Values) if the sub-diagrams times the squares are at most four billion, as they are
/// up to 13x13.
///
/// ```
/// use chomp_tablebase::{Bite, Options, solve};
///
/// let answer = solve(&"3x5".parse()?, &Options::default(), &())?;
/// assert!(answer.winning_moves().eq([&Bite { row: 3, col: 4 }]));
/// assert_eq!(answer.values.map(|values| values.grundy), Some(11));
/// # Ok::<(), chomp_tablebase::Error>(())
/// ```
///
/// # Errors
/// [`BadInput`](ErrorKind::BadInput) past a billion sub-diagrams; [`Resources`](ErrorKind::Resources);
/// [`Cancelled`](ErrorKind::Cancelled).
pub fn solve(position: &Position, options: &Options, progress: &dyn Progress) -> Result<Answer<Bite>> {
    let answer =
        Oracle::without_table(options, progress)?.answer(&AnyBoard::Diagram(position.clone()), Detail::EveryMove)?;
    Ok(answer.map_moves(|play| Bite::from_numbers(&play)))
}

/// Whether an error says only that the table does not hold something. Damage never does.
pub fn is_lacking(error: &Error) -> bool {
    error.kind() == ErrorKind::NotInTable
        || matches!(error.facts(), Some(TableError::NoTable(_) | TableError::NoTableFor(_)))
        || matches!(error.cause(), Cause::Plain { remedy: Some(Remedy::TableOfGame), .. })
}

impl<'a> Oracle<'a> {
    /// One that asks the table alone.
    pub fn of(table: Result<&'a Table>) -> Self {
        Self { table, search: None, reach: Reach::Stored, memory: 0, progress: &(), solved: Mutex::default() }
    }

    pub fn without_table(options: &Options, progress: &'a dyn Progress) -> Result<Self> {
        let message = "a solid is answered from a table. Generate one for its box";
        let lack = Error::with_remedy(ErrorKind::BadInput, message, Remedy::TableOfGame);
        let memory = options.resources(Purpose::Summaries)?.budget;
        Ok(Self { reach: Reach::Anything, memory, progress, ..Self::of(Err(lack)) })
    }

    /// The game of a position for which none is named.
    pub fn game(&self) -> Family {
        self.table.as_ref().map(|table| table.view().bound().family).unwrap_or_default()
    }

    pub fn answer(&self, board: &AnyBoard, detail: Detail) -> Result<Answer<Play>> {
        self.answer_all(&[(board, detail)]).swap_remove(0)
    }

    /// One answer for each question, in order. It may have more detail than was asked for.
    pub fn answer_all(&self, questions: &[(&AnyBoard, Detail)]) -> Vec<Result<Answer<Play>>> {
        self.stored_or(questions, |board, detail| {
            let searched = || known::from_atlas(self.search?, board, detail);
            // Solving a small bar tells more than is published, since it gives every move's values.
            let would_have_values = detail > Detail::Outcome && self.solves_values_of(board);
            let published =
                || (self.reach >= Reach::Known && !would_have_values).then(|| known::answer(board, detail))?;
            match searched().or_else(published) {
                Some(answer) => Ok(Some(answer)),
                None => self.solve(board, would_have_values),
            }
        })
    }

    /// `otherwise` is asked only for what the table lacks, and gives `None` if it does not know either.
    fn stored_or(
        &self,
        questions: &[(&AnyBoard, Detail)],
        otherwise: impl Fn(&AnyBoard, Detail) -> Result<Option<Answer<Play>>>,
    ) -> Vec<Result<Answer<Play>>> {
        let stored = match &self.table {
            Ok(table) => table.answer_all(questions),
            Err(error) => vec![Err(error.clone()); questions.len()],
        };
        let complete = |(stored, &(board, detail)): (Result<Answer<Play>>, &(&AnyBoard, Detail))| match stored {
            Err(lack) if is_lacking(&lack) => otherwise(board, detail)?.ok_or_else(|| self.refusal(board, lack)),
            stored => stored,
        };
        stored.into_iter().zip(questions).map(complete).collect()
    }

    fn refusal(&self, board: &AnyBoard, lack: Error) -> Error {
        let Some(TableError::NoTable(path)) = lack.facts() else { return lack };
        let miss = MissingPosition::new(board, &board.own_bound(), path);
        if self.search.is_some() { TableError::NotSearched(miss) } else { TableError::NoTableFor(miss) }.into_error()
    }

    /// Whether it would try to. A position past the limits is then refused by name.
    fn may_solve(&self, board: &AnyBoard) -> bool {
        match board.kind().game() {
            Game::Diagrams => self.reach == Reach::Anything || self.reach == Reach::Small && is_quick_to_solve(board),
            Game::Solids => false,
            Game::Yucky => {
                self.reach > Reach::OtherGames || self.reach == Reach::OtherGames && self.game() != Family::Yucky
            }
        }
    }

    fn solves_values_of(&self, board: &AnyBoard) -> bool {
        let most_work = match self.reach {
            Reach::Stored | Reach::OtherGames | Reach::Known => return false,
            Reach::Small => 5e8,
            Reach::Anything => 4e9,
        };
        board.diagram().is_some_and(|diagram| value_work(diagram) <= most_work)
    }

    /// It solves anew only if the last solving does not hold the position, or lacks values that it `needs`.
    fn solve(&self, board: &AnyBoard, needs_values: bool) -> Result<Option<Answer<Play>>> {
        if !self.may_solve(board) {
            return Ok(None);
        } else if board.kind().game() == Game::Yucky && !is_quick_to_solve(board) {
            let longest = board.sides().into_iter().fold(1, u32::max);
            return Err(TableError::NeedsTable { needed: Bound::yucky(longest, longest), max_side: MAX_SOLVED_SIDE }
                .into_error());
        }
        let mut solved = lock(&self.solved);
        let earlier = solved.as_ref().and_then(|solved| solved.answer(board));
        if let Some(answer) = earlier.filter(|answer| answer.values.is_some() || !needs_values) {
            return Ok(Some(answer));
        }
        // The old solution's memory is freed before the new one's is taken.
        *solved = None;
        Ok(solved.insert(Solved::new(board, needs_values, self.memory, self.progress)?).answer(board))
    }

    /// Every part of a sum, with its values. Solving one may take seconds, so all are known to have them first.
    pub fn with_values(&self, parts: &[Position]) -> Result<Vec<Answer<Bite>>> {
        let boards = Vec::from_iter(parts.iter().cloned().map(AnyBoard::Diagram));
        let is_stored = |part: &Position| match self.table.clone().and_then(|table| table.values(part)) {
            Err(error) if !is_lacking(&error) => Err(error),
            stored => Ok(stored.is_ok()),
        };
        let stored = parts.iter().map(is_stored).collect::<Result<Vec<bool>>>()?;
        let refusal = |labels: String| {
            let message = format!("a sum needs values, and none are stored for {labels}");
            Error::with_remedy(ErrorKind::NotInTable, message, Remedy::AddValuesOrSolve)
        };
        let lacking =
            boards.iter().zip(&stored).filter(|&(board, is_stored)| !is_stored && !self.solves_values_of(board));
        let labels = crate::text::joined(lacking.map(|(board, _)| board.label()), " or ");
        if !labels.is_empty() {
            return Err(refusal(labels));
        }
        let answer = |(board, is_stored): (&AnyBoard, bool)| {
            let answer =
                if is_stored { Some(self.answer(board, Detail::EveryMove)?) } else { self.solve(board, true)? };
            let answer = answer.filter(|answer| answer.values.is_some()).ok_or_else(|| refusal(board.label()))?;
            Ok(answer.map_moves(|play| Bite::from_numbers(&play)))
        };
        boards.iter().zip(stored).map(answer).collect()
    }
}

/// Whether [`Reach::Small`] solves it.
pub fn is_quick_to_solve(board: &AnyBoard) -> bool {
    const MOST_SUB_DIAGRAMS: f64 = 1e8;
    match board {
        AnyBoard::Diagram(position) => count_within(position) <= MOST_SUB_DIAGRAMS,
        AnyBoard::Solid(_) => false,
        AnyBoard::Yucky(bar) => bar.sides().iter().all(|&side| side <= MAX_SOLVED_SIDE),
    }
}
