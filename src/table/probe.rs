//! Answers questions about positions from a table, one or many by the same path. It never solves.

use super::errors::{MissingPosition, Repair, TableError};
use super::reads::{Probes, Results};
use super::view::View;
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::{Answer, DIAGRAMS, Detail, GamePosition, Kind, Outcome, Play, Position, Source, Values};
use crate::method::{Bits, Encoding, Location, Pairs};
use rayon::prelude::*;
use std::ops::Range;

/// The probes in memory at once. With fewer, reading the chunks again would take most of the time.
const MAX_PROBES: u64 = 8 << 20;

/// Which of a position's probes are wanted. Its own has the first of the numbers, and its moves have any others.
struct Wanted<'a, B> {
    board: &'a B,
    /// `None` for a bar that only its moves answer for.
    own: Option<Location>,
    numbers: Range<u32>,
}

/// In parallel, unless there is only one. A lone look-up must not need a pool of threads.
pub fn map_all<T: Sync, U: Send>(items: &[T], convert: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
    if items.len() > 1 { items.par_iter().map(convert).collect() } else { items.iter().map(convert).collect() }
}

fn within<'a, T>(numbered: &'a [(u32, T)], numbers: &Range<u32>) -> &'a [(u32, T)] {
    let later = &numbered[numbered.partition_point(|(number, _)| *number < numbers.start)..];
    &later[..later.iter().take_while(|(number, _)| *number < numbers.end).count()]
}

impl<T> Results<T> {
    fn of(&self, numbers: &Range<u32>) -> Result<&[(u32, T)]> {
        within(&self.failed, numbers).first().map_or(Ok(within(&self.kept, numbers)), |(_, error)| Err(error.clone()))
    }
}

/// Numbers the probes of positions, in turn.
#[derive(Default)]
struct Numbering(u32);

impl Numbering {
    fn next<'a, B: GamePosition>(&mut self, board: &'a B, own: Option<Location>, with_moves: bool) -> Wanted<'a, B> {
        let first = self.0;
        self.0 += 1 + if with_moves { board.move_count() as u32 } else { 0 };
        Wanted { board, own, numbers: first..self.0 }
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

    /// Whether every move from the whole box with these sides is stored, though the box itself may be a square too large.
    pub fn answers_box(&self, sides: &[u32]) -> bool {
        let mut sorted = sides.to_vec();
        sorted.sort_unstable();
        let squares = sorted.iter().fold(1, |squares: u64, &side| squares.saturating_mul(side.into()));
        let one_past = u64::from(self.bound().kind() == DIAGRAMS && self.is_complete());
        squares <= u64::from(self.layers) + one_past
            && sorted.iter().zip(self.bound().sorted_sides()).all(|(&side, limit)| side <= limit)
    }

    /// One answer for each question, in order. Many use rayon's current pool.
    pub fn answer_all<B: GamePosition>(&self, mut questions: &[(&B, Detail)]) -> Vec<Result<Answer<Play>>> {
        let mut answers = Vec::with_capacity(questions.len());
        while !questions.is_empty() {
            let mut probes = 0;
            let has_room = |(board, detail): &&(&B, Detail)| {
                let had_room = probes < MAX_PROBES;
                probes += 1 + if *detail > Detail::Outcome || board.is_box() { board.move_count() } else { 0 };
                had_room
            };
            let batch = questions.split_off(..questions.iter().take_while(has_room).count()).unwrap_or_default();
            answers.extend(self.with_values(batch, self.answer_from_bits(batch)));
        }
        answers
    }

    fn answer_from_bits<'a, B: GamePosition>(&self, batch: &[(&'a B, Detail)]) -> Vec<Result<Answer<Play>>> {
        let mut numbering = Numbering::default();
        let number = |(&(board, detail), own): (&(&'a B, Detail), Result<Option<Location>>)| {
            own.map(|own| (numbering.next(board, own, detail > Detail::Outcome || own.is_none()), detail))
        };
        let wanted = Vec::from_iter(batch.iter().zip(map_all(batch, |(board, _)| self.own_place(*board))).map(number));
        let stored = Vec::from_iter(wanted.iter().flatten().map(|(wanted, _)| wanted));
        let losses = self.look_up::<Bits, _, _>(&stored, |loses| loses.then_some(()));
        map_all(&wanted, |wanted| {
            let (wanted, detail) = wanted.as_ref().map_err(Error::clone)?;
            self.answer_from(wanted, *detail, losses.of(&wanted.numbers)?)
        })
    }

    /// Checks the position's own bit against those of its moves.
    fn answer_from<B: GamePosition>(
        &self,
        wanted: &Wanted<'_, B>,
        detail: Detail,
        losses: &[(u32, ())],
    ) -> Result<Answer<Play>> {
        let Wanted { board, own, ref numbers } = *wanted;
        let loses = losses.first().is_some_and(|&(number, ())| number == numbers.start);
        let of_moves = &losses[usize::from(loses)..];
        if detail == Detail::Outcome {
            let loses = if own.is_some() { loses } else { of_moves.is_empty() };
            return Ok(Answer::of_outcome(Outcome::from_losing(loses), Source::Table));
        } else if own.is_some() && loses != of_moves.is_empty() {
            return Err(self.disagreement(board));
        }
        let winning = of_moves.iter().map(|(number, ())| board.nth_play((number - numbers.start - 1) as usize));
        let answer = Answer::of_winning_moves(winning, Source::Table);
        Ok(if detail == Detail::EveryMove { answer.with_every_move(board.plays()) } else { answer })
    }

    fn with_values<'a, B: GamePosition>(
        &self,
        batch: &[(&'a B, Detail)],
        mut answers: Vec<Result<Answer<Play>>>,
    ) -> Vec<Result<Answer<Play>>> {
        let are_wanted = batch.iter().any(|&(_, detail)| detail > Detail::Outcome);
        let part = match are_wanted.then(|| self.values()).transpose().map(Option::flatten) {
            Ok(Some(part)) => part,
            Ok(None) => return answers,
            Err(error) => return vec![Err(error); batch.len()],
        };
        let mut numbering = Numbering::default();
        let number = |(&(board, detail), answer): (&(&'a B, Detail), &Result<_>)| {
            let own = part.place(board).filter(|_| detail > Detail::Outcome && answer.is_ok())?;
            Some(numbering.next(board, Some(own), detail == Detail::EveryMove))
        };
        let wanted = Vec::from_iter(batch.iter().zip(&answers).map(number));
        let values = part.look_up::<Pairs, _, _>(&Vec::from_iter(wanted.iter().flatten()), Some);
        for (wanted, result) in wanted.iter().zip(&mut answers) {
            let (Some(wanted), Ok(answer)) = (wanted, &mut *result) else { continue };
            match values.of(&wanted.numbers).map(|found| answer.add_values(found.iter().map(|&(_, values)| values))) {
                Ok(true) => {}
                Ok(false) => *result = Err(part.disagreement(wanted.board)),
                Err(error) => *result = Err(error),
            }
        }
        answers
    }

    /// This must be the view of a table's values.
    pub fn values_of_all(&self, positions: &[Position]) -> Vec<Result<Values>> {
        let of_batch = |batch: &[Position]| {
            let mut numbering = Numbering::default();
            let places = batch.iter().zip(map_all(batch, |position| self.place(position)));
            let wanted = Vec::from_iter(places.map(|(position, own)| numbering.next(position, own, false)));
            let values = self.look_up::<Pairs, _, _>(&Vec::from_iter(&wanted), Some);
            map_all(&wanted, |wanted| {
                values
                    .of(&wanted.numbers)?
                    .first()
                    .map(|&(_, values)| values)
                    .ok_or_else(|| self.no_values_for(wanted.board))
            })
        };
        positions.chunks(MAX_PROBES as usize).flat_map(of_batch).collect()
    }

    fn look_up<E: Encoding, B: GamePosition, T: Send>(
        &self,
        wanted: &[&Wanted<'_, B>],
        keep: impl Fn(E::Item) -> Option<T> + Sync,
    ) -> Results<T> {
        let share_count = if wanted.len() > 1 { rayon::current_num_threads() } else { 1 };
        let shares = Vec::from_iter(wanted.chunks(wanted.len().div_ceil(share_count).max(1)));
        let gather = |share: &&[&Wanted<'_, B>]| {
            let mut probes = Probes::default();
            share.iter().for_each(|wanted| self.gather(wanted, &mut probes));
            probes
        };
        self.read_probes::<E, T>(map_all(&shares, gather), keep)
    }

    fn gather<B: GamePosition>(&self, Wanted { board, own, numbers }: &Wanted<'_, B>, probes: &mut Probes) {
        own.iter().for_each(|&own| self.add_probe(probes, own, numbers.start));
        let mut number = numbers.start;
        let mut add = |child: Option<Location>| {
            number += 1;
            self.add_probe(probes, child.expect("a move stays within the bound"), number);
        };
        match board.diagram() {
            _ if numbers.len() == 1 => {}
            Some(diagram) if own.is_some() => self.method.locate_children(diagram.rows(), &mut add),
            _ => board.each_child(self.bound(), &mut |shape| add(self.method.locate(shape))),
        }
    }

    /// `None` if the position is outside the bound or not yet committed.
    fn place(&self, board: &impl GamePosition) -> Option<Location> {
        self.method.locate(&board.shape(self.bound())).filter(|location| location.layer <= self.layers)
    }

    fn own_place(&self, board: &impl GamePosition) -> Result<Option<Location>> {
        if board.kind() != self.bound().kind() {
            self.expect_game(board.kind(), &board.label())?;
        }
        match self.place(board) {
            None if !(board.is_box() && self.answers_box(&board.sides())) => Err(self.not_here(board)),
            own => Ok(own),
        }
    }

    fn not_here(&self, board: &dyn GamePosition) -> Error {
        let miss = MissingPosition::new(board, self.bound(), &self.store.path);
        let is_within_bound = miss.grown() == miss.held;
        if is_within_bound { TableError::NotYet { miss, layers: self.layers } } else { TableError::Outside(miss) }
            .into_error()
    }

    fn no_values_for(&self, position: &Position) -> Error {
        let message = format!("the table at {} has no values for {}", self.store.path.display(), position.label());
        Error::with_remedy(ErrorKind::NotInTable, message, Remedy::AddValues)
    }

    fn disagreement(&self, board: &dyn GamePosition) -> Error {
        self.damage(board.size() as u32, format!("{} disagrees with its moves", board.label()), Repair::RebuildFrom(1))
    }
}
