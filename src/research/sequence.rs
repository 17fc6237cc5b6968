//! The sequences of the OEIS that a table, or a list of bars, can give.

use super::three_rows::{self, Fate};
use super::{bars, census, values};
use crate::atlas::Atlas;
use crate::error::{Error, ErrorKind, Result};
use crate::game::DIAGRAMS;
use crate::method::Resources;
use crate::table::{Filter, View};

/// The four-row losses are sorted in memory, and number about four million up to here.
const LONGEST_FOUR_ROWS: u32 = 500;

pub struct Sequence {
    pub number: &'static str,
    pub name: &'static str,
    /// The index of its first term.
    pub offset: usize,
    terms: Terms,
}

#[derive(Clone, Copy)]
enum Terms {
    OfBars(OfBars),
    /// For each number of squares.
    Losses,
    Wins,
    WithOneMove,
    WithSeveralMoves,
    WithValue(usize),
    /// The same for every value below the number of squares.
    WithEachValue,
    LossesWithinThreeRows,
    LongPeriods,
    Families(Family),
    FourthRows,
}

#[derive(Clone, Copy)]
enum OfBars {
    SquareValues,
    ThreeRowValues,
    /// For each `n`, the length at which a bite in the second row wins by leaving `n`.
    SecondRowLengths,
    /// Of the bars that a bite in the third row wins.
    ThirdRowLengths,
    ThirdRowsLeft,
}

/// A part of a family of three-row losses `(k + excess + start, k + start, third)`, for every `k`.
#[derive(Clone, Copy)]
enum Family {
    Excess,
    Start,
    Third,
}

const fn entry(number: &'static str, offset: usize, terms: Terms, name: &'static str) -> Sequence {
    Sequence { number, name, offset, terms }
}

#[rustfmt::skip]
pub const ALL: [Sequence; 26] = [
    entry("A029899", 0, Terms::LossesWithinThreeRows, "Losing positions within 3 x n"),
    entry("A029900", 0, Terms::OfBars(OfBars::SecondRowLengths), "The first row that loses over two rows of n"),
    entry("A029901", 0, Terms::OfBars(OfBars::ThirdRowLengths), "Lengths of three-row bars that a bite in the third row wins"),
    entry("A029902", 0, Terms::OfBars(OfBars::ThirdRowsLeft), "What that bite leaves of the third row"),
    entry("A029903", 0, Terms::Families(Family::Excess), "Three-row families of period 1: first row less second"),
    entry("A029904", 0, Terms::Families(Family::Start), "Three-row families of period 1: the least second row"),
    entry("A029905", 0, Terms::Families(Family::Third), "Three-row families of period 1: the third row"),
    entry("A069001", 1, Terms::OfBars(OfBars::ThreeRowValues), "The Grundy value of the bar 3 x n"),
    entry("A112470", 0, Terms::Losses, "Losing positions of n squares"),
    entry("A112471", 0, Terms::Wins, "Winning positions of n squares"),
    entry("A112472", 1, Terms::WithOneMove, "Positions of n squares with one winning move"),
    entry("A112473", 1, Terms::WithSeveralMoves, "Positions of n squares with several winning moves"),
    entry("A147983", 1, Terms::LongPeriods, "Third rows whose losses settle into a period above 1"),
    entry("A225366", 1, Terms::OfBars(OfBars::SquareValues), "The Grundy value of the bar n x n"),
    entry("A284687", 1, Terms::WithValue(1), "Positions of n squares with Grundy value 1"),
    entry("A284688", 1, Terms::WithValue(2), "Positions of n squares with Grundy value 2"),
    entry("A284689", 1, Terms::WithValue(3), "Positions of n squares with Grundy value 3"),
    entry("A284690", 1, Terms::WithValue(4), "Positions of n squares with Grundy value 4"),
    entry("A284692", 1, Terms::WithValue(5), "Positions of n squares with Grundy value 5"),
    entry("A284693", 1, Terms::WithValue(6), "Positions of n squares with Grundy value 6"),
    entry("A284780", 1, Terms::WithValue(7), "Positions of n squares with Grundy value 7"),
    entry("A284781", 1, Terms::WithValue(8), "Positions of n squares with Grundy value 8"),
    entry("A284782", 1, Terms::WithValue(9), "Positions of n squares with Grundy value 9"),
    entry("A284784", 1, Terms::WithValue(10), "Positions of n squares with Grundy value 10"),
    entry("A395126", 1, Terms::FourthRows, "The fourth rows of the four-row losses, in lexicographic order"),
    entry("A401278", 1, Terms::WithEachValue, "Triangle of the positions of n squares with Grundy value k"),
];

impl Sequence {
    /// As far as the bars prove it.
    pub fn terms_of_bars(&self, atlas: &Atlas) -> Result<Vec<u64>> {
        let Terms::OfBars(terms) = self.terms else {
            let message = format!("{} follows from positions, not bars, so it needs a table", self.number);
            return Err(Error::new(ErrorKind::NotInTable, message));
        };
        Ok(terms.of(atlas))
    }

    /// As far as the table proves it.
    pub fn terms(&self, view: &View, resources: Resources) -> Result<Vec<u64>> {
        view.expect_game(DIAGRAMS, self.number)?;
        let fates = || three_rows::losses(view, u32::MAX).map(|losses| (0_u32..).zip(three_rows::fates(&losses)));
        let by_moves =
            || census::take_up_to(view, whole_layers(view), resources, &()).map(|census| census.layers.into_values());
        let by_value = || {
            let stored = Filter { max_squares: Some(whole_layers(view)), ..Filter::default() }.values_in(view)?;
            values::layers(stored, whole_layers(view), &())
        };
        let count = |counts: &[u64], at: usize| counts.get(at).copied().unwrap_or(0);
        Ok(match self.terms {
            Terms::OfBars(terms) => {
                let [rows, cols] = [whole_layers(view), whole_length(view, 3)];
                let [rows, cols] = match terms {
                    OfBars::SquareValues => [rows.min(view.layers.isqrt()); 2],
                    _ if view.bound().is_tall() => [cols, 3],
                    _ => [3, cols],
                };
                if matches!(terms, OfBars::SquareValues | OfBars::ThreeRowValues) {
                    Filter { max_rows: Some(rows), max_cols: Some(cols), ..Filter::default() }.values_in(view)?;
                }
                let mut atlas = Atlas::default();
                atlas.add("the table", bars::list(view, u32::MAX, usize::MAX, &())?)?;
                terms.of(&atlas)
            }
            Terms::Losses => over_layers(view, 0, |losing, _| losing)?,
            Terms::Wins => over_layers(view, 1, |losing, all| all - losing)?,
            Terms::WithOneMove => by_moves()?.map(|counts| count(&counts, 1)).collect(),
            Terms::WithSeveralMoves => by_moves()?.map(|counts| counts.iter().skip(2).sum()).collect(),
            Terms::WithValue(grundy) => by_value()?.iter().map(|layer| count(&layer.by_grundy, grundy)).collect(),
            Terms::WithEachValue => {
                let layers = by_value()?;
                layers
                    .iter()
                    .flat_map(|layer| (0..layer.squares as usize).map(|grundy| count(&layer.by_grundy, grundy)))
                    .collect()
            }
            Terms::LossesWithinThreeRows => losses_within_three_rows(view)?,
            Terms::LongPeriods => {
                let is_long = |fate: &Fate| matches!(fate, Fate::Repeats { excesses, .. } if excesses.len() > 1);
                fates()?.filter(|(_, fate)| is_long(fate)).map(|(third, _)| third.into()).collect()
            }
            Terms::Families(part) => {
                fates()?.filter_map(|(third, fate)| part.of(third, &fate)).map(u64::from).collect()
            }
            Terms::FourthRows => fourth_rows(view)?,
        })
    }
}

impl OfBars {
    fn of(self, atlas: &Atlas) -> Vec<u64> {
        let value =
            |[rows, cols]: [u32; 2]| Some(u64::from(atlas.get([rows.min(cols), rows.max(cols)])?.values?.grundy));
        // Each three-row bar's length, the row of its winning bite, and what that leaves of the row.
        let bites = (1..).map_while(|length: u32| {
            let bite = atlas.get([length.min(3), length.max(3)])?.moves.first()?;
            let [row, col] = if length < 3 { [bite[1], bite[0]] } else { [bite[0], bite[1]] };
            Some((u64::from(length), row, u64::from(col - 1)))
        });
        match self {
            Self::SquareValues => (1..).map_while(|side| value([side, side])).collect(),
            Self::ThreeRowValues => (1..).map_while(|side| value([3, side])).collect(),
            Self::SecondRowLengths => {
                let mut found: Vec<_> =
                    bites.filter(|&(_, row, _)| row == 2).map(|(length, _, left)| (left, length)).collect();
                found.sort_unstable();
                found
                    .into_iter()
                    .zip(0..)
                    .map_while(|((left, length), next)| (left == next).then_some(length))
                    .collect()
            }
            Self::ThirdRowLengths => bites.filter(|&(_, row, _)| row == 3).map(|(length, ..)| length).collect(),
            Self::ThirdRowsLeft => bites.filter(|&(_, row, _)| row == 3).map(|(.., left)| left).collect(),
        }
    }
}

impl Family {
    fn of(self, third: u32, fate: &Fate) -> Option<u32> {
        let Fate::Repeats { start, excesses } = fate else { return None };
        let [excess] = excesses[..] else { return None };
        Some(match self {
            Self::Excess => excess,
            Self::Start => *start,
            Self::Third => third,
        })
    }
}

/// The committed layers that have every partition of their number.
fn whole_layers(view: &View) -> u32 {
    view.layers.min(view.bound().sorted_sides()[0])
}

/// The longest bar of these rows all of whose sub-diagrams are stored.
fn whole_length(view: &View, rows: u32) -> u32 {
    let sides = view.bound().sorted_sides();
    if sides[0] >= rows { sides[1].min(view.layers / rows) } else { 0 }
}

/// The term for no squares is a convention: whoever faces the empty board has won.
fn over_layers(view: &View, for_empty: u64, term: fn(u64, u64) -> u64) -> Result<Vec<u64>> {
    let of_layer = |layer| view.record(layer).map(|record| term(record.summary.losing, record.positions));
    [Ok(for_empty)].into_iter().chain((1..=whole_layers(view)).map(of_layer)).collect()
}

fn losses_within_three_rows(view: &View) -> Result<Vec<u64>> {
    let longest = whole_length(view, 3);
    let mut counts = vec![0; longest as usize + 1];
    three_rows::losses(view, longest)?.iter().for_each(|&[first, ..]| counts[first as usize] += 1);
    (1..counts.len()).for_each(|length| counts[length] += counts[length - 1]);
    Ok(counts)
}

fn fourth_rows(view: &View) -> Result<Vec<u64>> {
    let longest = whole_length(view, 4).min(LONGEST_FOUR_ROWS);
    let mut losses = three_rows::few_row_losses::<4>(view, longest)?;
    losses.sort_unstable();
    Ok(losses.into_iter().map(|[.., fourth]| fourth.into()).collect())
}
