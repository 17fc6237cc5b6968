//! A bar with its winning moves, and the boxes that bars lie within.

use crate::game::{Bite, Family, Game, Kind, Values};

/// The size of a bar or a box: rows, then columns.
pub type Sides = [u32; 2];

pub fn is_within(bar: Sides, outer: Sides) -> bool {
    bar[0] <= outer[0] && bar[1] <= outer[1]
}

/// A bar in memory, and as it is printed.
pub const BYTES_PER_BAR: u64 = 400;

/// A whole bar or box, with its winning moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bar {
    /// Shortest first.
    pub sides: Vec<u32>,
    /// In order. Each is the bitten cell's coordinates or, in yucky choccy, the sides of the bar that is left.
    pub moves: Vec<Vec<u32>>,
    /// If the table has them.
    pub values: Option<Values>,
    pub(crate) family: Family,
}

impl Bar {
    /// One of Chomp, with no values.
    pub(crate) fn new(sides: &[u32], moves: Vec<Vec<u32>>) -> Self {
        Self { sides: sides.to_vec(), moves, values: None, family: Family::Chomp }
    }

    pub(crate) fn with_values(self, values: Option<Values>) -> Self {
        Self { values, ..self }
    }

    /// The winning moves as bites. `None` in yucky choccy, and in more than two dimensions.
    pub fn bites(&self) -> Option<Vec<Bite>> {
        (self.game() == Game::Diagrams).then(|| self.moves.iter().map(|bite| Bite::from_numbers(bite)).collect())
    }

    pub(crate) fn game(&self) -> Game {
        Kind { family: self.family, dimensions: self.sides.len() }.game()
    }

    pub(crate) fn flat_sides(&self) -> Sides {
        [self.sides[0], self.sides[1]]
    }

    pub(crate) fn squares(&self) -> u64 {
        self.sides.iter().map(|&side| u64::from(side)).product()
    }
}

/// The boxes that lie within no other, by rising rows.
pub fn outermost(sorted: impl DoubleEndedIterator<Item = Sides>) -> Vec<Sides> {
    let mut corners: Vec<Sides> = Vec::new();
    for sides in sorted.rev() {
        corners.extend(corners.last().is_none_or(|&last| !is_within(sides, last)).then_some(sides));
    }
    corners.into_iter().rev().collect()
}

pub struct BarList {
    pub bars: Vec<Bar>,
    /// Within these boxes, each bar that is not listed has one winning move.
    pub abridged_within: Vec<Sides>,
}

impl From<Vec<Bar>> for BarList {
    fn from(bars: Vec<Bar>) -> Self {
        Self { bars, abridged_within: Vec::new() }
    }
}
