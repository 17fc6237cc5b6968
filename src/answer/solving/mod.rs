//! Answers the positions within one, by solving them all in memory.

mod losses;
mod values;

use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::chomp::within::{MAX_SUB_DIAGRAMS, serial_terms, sub_diagrams};
use crate::game::{Answer, AnyBoard, Bite, Board, GamePosition, Play, Position, Source, Values, yucky};
use crate::method::BASE_BYTES;
use crate::progress::Progress;
use crate::text::grouped;

pub enum Solved {
    Diagrams(Solution),
    Yucky { sides: [u32; 2], losses: Vec<[u32; 2]> },
}

/// What is known of every diagram within one.
pub struct Solution {
    /// It has no more rows than columns.
    whole: Position,
    terms: Vec<Vec<usize>>,
    known: Known,
}

enum Known {
    /// A bit for each.
    Wins(Vec<u64>),
    Values(Vec<Values>),
}

/// A position's sub-diagrams. Past the limit on solving, they may count as infinitely many.
pub fn count_within(position: &Position) -> f64 {
    if position.squares() <= MAX_SUB_DIAGRAMS { sub_diagrams(position.rows()) } else { f64::INFINITY }
}

/// The work of finding a position's values: about one step for each move of each sub-diagram.
pub fn value_work(position: &Position) -> f64 {
    count_within(position) * position.squares() as f64
}

impl Solved {
    pub fn new(whole: &AnyBoard, wants_values: bool, memory: u64, progress: &dyn Progress) -> Result<Self> {
        match whole {
            AnyBoard::Diagram(position) => Solution::new(position, wants_values, memory, progress).map(Self::Diagrams),
            AnyBoard::Solid(_) => Err(Error::bad_input(format!("{} needs a table", whole.kind()))),
            AnyBoard::Yucky(bar) => Ok(Self::Yucky { sides: bar.0, losses: yucky::bars::losses(bar.0, u32::MAX) }),
        }
    }

    /// With every move. `None` if the position is not within the one that was solved.
    pub fn answer(&self, board: &AnyBoard) -> Option<Answer<Play>> {
        match (self, board) {
            (Self::Diagrams(solution), AnyBoard::Diagram(position)) => solution.answer(position),
            (Self::Yucky { sides, losses }, AnyBoard::Yucky(bar)) if crate::atlas::is_within(bar.0, *sides) => {
                let winning = bar.moves().into_iter().filter(|left| losses.binary_search(&left.0).is_ok());
                let winning = winning.map(|left| Play::from_slice(&left.0));
                Some(Answer::of_winning_moves(winning, Source::Solved).with_every_move(bar.plays()))
            }
            _ => None,
        }
    }
}

impl Solution {
    fn new(position: &Position, wants_values: bool, memory: u64, progress: &dyn Progress) -> Result<Self> {
        if !position.is_solvable() {
            return Err(too_many(position));
        }
        let whole = if position.height() > position.width() { position.mirrored() } else { position.clone() };
        let count = sub_diagrams(whole.rows()) as u64 + 1;
        let fixed = BASE_BYTES as u64 + (whole.squares() + u64::from(whole.height()) * 5) * 8;
        Error::check_memory(format_args!("solving {}", position.label()), fixed + count / 8, memory)?;
        let terms = serial_terms(whole.rows(), usize::MAX).expect("there is no limit");
        progress.start(count, 0, 0);
        let known = if wants_values && fixed + count * size_of::<Values>() as u64 <= memory {
            Known::Values(values::solve(whole.rows(), &terms, progress)?)
        } else {
            Known::Wins(losses::solve(whole.rows(), &terms, progress)?)
        };
        Ok(Self { whole, terms, known })
    }

    /// `None` if neither the position nor its mirror image is within this one.
    fn answer(&self, position: &Position) -> Option<Answer<Play>> {
        let fits = |inner: &Position| {
            inner.height() <= self.whole.height() && inner.rows().iter().zip(self.whole.rows()).all(|(a, b)| a <= b)
        };
        let is_mirrored = !fits(position);
        let within = if is_mirrored { &position.mirrored() } else { position };
        if is_mirrored && !fits(within) {
            return None;
        }
        let serial =
            |rows: &[u32]| rows.iter().zip(&self.terms).map(|(&length, terms)| terms[length as usize]).sum::<usize>();
        let mut child = Vec::new();
        let serials = Vec::from_iter(position.bites().map(|bite| {
            (if is_mirrored { bite.mirrored() } else { bite }).apply(within.rows(), &mut child);
            serial(&child)
        }));
        let loses = |serial: usize| match &self.known {
            Known::Wins(wins) => wins[serial / 64] >> (serial % 64) & 1 == 0,
            Known::Values(values) => values[serial].grundy == 0,
        };
        let winning =
            position.bites().zip(&serials).filter(|&(_, &serial)| loses(serial)).map(|(bite, _)| Bite::numbers(bite));
        let mut answer = Answer::of_winning_moves(winning, Source::Solved).with_every_move(position.plays());
        if let Known::Values(values) = &self.known {
            answer.add_values([serial(within.rows())].into_iter().chain(serials).map(|serial| values[serial]));
        }
        Some(answer)
    }
}

fn too_many(position: &Position) -> Error {
    let count = match count_within(position) {
        count @ ..9e15 => grouped(count as u64),
        count @ ..f64::INFINITY => format!("about {count:.1e}"),
        _ => format!("more than {}", grouped(position.squares().max(MAX_SUB_DIAGRAMS))),
    };
    let label = position.label();
    let limit = grouped(MAX_SUB_DIAGRAMS);
    let message = format!("{label} has {count} sub-diagrams, and at most {limit} are solved without a table");
    Error::with_remedy(ErrorKind::BadInput, message, Remedy::MakeTable)
}
