//! Answers a position without a table, by solving its own sub-diagrams in memory.

pub mod any;
mod losses;
mod values;

use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::chomp::within::{MAX_SUB_DIAGRAMS, serial_terms, sub_diagrams};
use crate::game::{Bite, Board, GamePosition, Outcome, Position, Values};
use crate::method::{BASE_BYTES, Purpose};
use crate::progress::Progress;
use crate::run::Options;
use crate::table::Answer;
use crate::text::grouped;

/// Values take time in proportion to the sub-diagrams times the squares. This is a few seconds.
const MAX_VALUE_WORK: f64 = 4e9;

/// Solves a position's sub-diagrams in memory, and answers it.
///
/// The answer has [`Values`] if the sub-diagrams times the squares are at most four billion, as they are up to 13x13.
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
/// [`BadInput`](crate::ErrorKind::BadInput) past a billion sub-diagrams; [`Resources`](crate::ErrorKind::Resources);
/// [`Cancelled`](crate::ErrorKind::Cancelled).
pub fn solve(position: &Position, options: &Options, progress: &dyn Progress) -> Result<Answer<Bite>> {
    let solution = Solution::new(position, true, options.resources(Purpose::Summaries)?.budget, progress)?;
    Ok(solution.answer(position).expect("a position is within itself"))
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

/// The work of finding a position's values: about one step for each move of each sub-diagram.
pub fn value_work(position: &Position) -> f64 {
    if position.is_solvable() { sub_diagrams(position.rows()) * position.squares() as f64 } else { f64::INFINITY }
}

pub fn has_values(position: &Position) -> bool {
    value_work(position) <= MAX_VALUE_WORK
}

impl Solution {
    pub fn new(position: &Position, wants_values: bool, memory: u64, progress: &dyn Progress) -> Result<Self> {
        if !position.is_solvable() {
            return Err(too_many(position));
        }
        let whole = if position.height() > position.width() { position.mirrored() } else { position.clone() };
        let count = sub_diagrams(whole.rows()) as u64 + 1;
        let fixed = BASE_BYTES as u64 + (whole.squares() + u64::from(whole.height()) * 5) * 8;
        Error::check_memory(format_args!("solving {}", position.label()), fixed + count / 8, memory)?;
        let terms = serial_terms(whole.rows(), usize::MAX).expect("there is no limit");
        progress.start(count, 0, 0);
        let known = if wants_values && has_values(&whole) && fixed + count * size_of::<Values>() as u64 <= memory {
            Known::Values(values::solve(whole.rows(), &terms, progress)?)
        } else {
            Known::Wins(losses::solve(whole.rows(), &terms, progress)?)
        };
        Ok(Self { whole, terms, known })
    }

    /// `None` if neither the position nor its mirror image is within this one.
    pub fn answer(&self, position: &Position) -> Option<Answer<Bite>> {
        let fits = |inner: &Position| {
            inner.height() <= self.whole.height() && inner.rows().iter().zip(self.whole.rows()).all(|(a, b)| a <= b)
        };
        let mirror = position.mirrored();
        let (within, is_mirrored) = [(position, false), (&mirror, true)].into_iter().find(|(inner, _)| fits(inner))?;
        let serial =
            |rows: &[u32]| rows.iter().zip(&self.terms).map(|(&length, terms)| terms[length as usize]).sum::<usize>();
        let mut child = Vec::new();
        let serials = position.bites().map(|bite| {
            (if is_mirrored { bite.mirrored() } else { bite }).apply(within.rows(), &mut child);
            serial(&child)
        });
        Some(match &self.known {
            Known::Wins(wins) => Answer::from_outcomes(
                position.moves(),
                serials.map(|serial| Outcome::from_losing(wins[serial / 64] >> (serial % 64) & 1 == 0)),
            ),
            Known::Values(values) => Answer::from_values(
                values[serial(within.rows())],
                position.moves(),
                serials.map(|serial| values[serial]),
            ),
        })
    }
}

fn too_many(position: &Position) -> Error {
    let count = match (position.squares() <= MAX_SUB_DIAGRAMS).then(|| sub_diagrams(position.rows())) {
        Some(count @ ..9e15) => grouped(count as u64),
        Some(count @ ..f64::INFINITY) => format!("about {count:.1e}"),
        _ => format!("more than {}", grouped(position.squares().max(MAX_SUB_DIAGRAMS))),
    };
    let label = position.label();
    let limit = grouped(MAX_SUB_DIAGRAMS);
    let message = format!("{label} has {count} sub-diagrams, and at most {limit} are solved without a table");
    Error::with_remedy(ErrorKind::BadInput, message, Remedy::MakeTable)
}
