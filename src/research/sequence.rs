//! The sequences of the OEIS that a table can give.

use super::three_rows::{self, Fate};
use crate::bound::Game;
use crate::error::Result;
use crate::table::view::View;

pub struct Sequence {
    pub number: &'static str,
    pub name: &'static str,
    /// The index of its first term.
    pub offset: usize,
    terms: fn(&View) -> Result<Vec<u64>>,
}

pub const ALL: [Sequence; 6] = [
    Sequence {
        number: "A069001",
        name: "The Grundy value of the bar 3 x n",
        offset: 1,
        terms: |view| over_bars(view, |side| [3, side]),
    },
    Sequence {
        number: "A112470",
        name: "Losing positions of n squares",
        offset: 0,
        terms: |view| over_layers(view, 0, |losing, _| losing),
    },
    Sequence {
        number: "A112471",
        name: "Winning positions of n squares",
        offset: 0,
        terms: |view| over_layers(view, 1, |losing, all| all - losing),
    },
    Sequence {
        number: "A147983",
        name: "Third rows whose losses settle into a period above 1",
        offset: 1,
        terms: periodic_rows,
    },
    Sequence {
        number: "A225366",
        name: "The Grundy value of the bar n x n",
        offset: 1,
        terms: |view| over_bars(view, |side| [side, side]),
    },
    Sequence {
        number: "A284687",
        name: "Positions of n squares with Grundy value 1",
        offset: 1,
        terms: with_value_one,
    },
];

impl Sequence {
    /// As far as the table proves it.
    pub fn terms(&self, view: &View) -> Result<Vec<u64>> {
        view.expect_game(Game::Chomp, 2, self.number)?;
        (self.terms)(view)
    }
}

/// The committed layers that have every partition of their number.
fn whole_layers(view: &View) -> u32 {
    view.layers.min(view.bound().sorted_sides()[0])
}

/// The term for no squares is a convention: whoever faces the empty board has won.
fn over_layers(view: &View, for_empty: u64, term: fn(u64, u64) -> u64) -> Result<Vec<u64>> {
    let of_layer = |layer| view.record(layer).map(|record| term(record.tally.losing, record.positions));
    [Ok(for_empty)].into_iter().chain((1..=whole_layers(view)).map(of_layer)).collect()
}

fn over_bars(view: &View, sides: fn(u32) -> [u32; 2]) -> Result<Vec<u64>> {
    view.expect_values()?;
    let value = |[rows, cols]: [u32; 2]| view.values_of(&vec![cols; rows as usize]).transpose();
    (1..).map(sides).map_while(value).map(|values| Ok(values?.grundy.into())).collect()
}

fn with_value_one(view: &View) -> Result<Vec<u64>> {
    let values = view.expect_values()?;
    let layers = super::values::layers(values, whole_layers(values), &())?;
    Ok(layers.iter().map(|layer| layer.by_grundy.get(1).copied().unwrap_or(0)).collect())
}

fn periodic_rows(view: &View) -> Result<Vec<u64>> {
    let fates = three_rows::fates(&three_rows::losses(view, u32::MAX)?);
    Ok((0..)
        .zip(fates)
        .filter(|(_, fate)| matches!(fate, Fate::Repeats { excesses, .. } if excesses.len() > 1))
        .map(|(third, _)| third)
        .collect())
}
