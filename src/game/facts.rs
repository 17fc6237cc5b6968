//! The fixed facts about a game.

use super::listing::Listing;
use super::{Bound, Family};
use crate::text::joined;
use std::ops::RangeInclusive;

pub struct GameFacts {
    pub family: Family,
    pub dimensions: RangeInclusive<usize>,
    pub solver: Solver,
    pub array: ArrayForm,
    pub moves: MoveForm,
    /// How to type a move.
    pub move_help: &'static str,
    /// A complete table also answers for a box that is one square past its limit, from the moves alone.
    pub answers_one_past: bool,
}

/// Which methods can solve a game.
#[derive(Clone, Copy)]
pub enum Solver {
    /// Those for Young diagrams.
    Diagrams,
    /// Those for stacks of cells.
    Solids,
    /// The game numbers and solves a bound by itself, in memory.
    Listed(fn(&Bound) -> Box<dyn Listing>),
}

/// What the numbers of a position's [array](super::Array) are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArrayForm {
    /// The lengths of its rows, which zeros may follow.
    Rows,
    /// The heights over its base, in nested lists.
    Heights,
    /// The sides of a bar.
    Sides,
}

/// What the numbers of a [move](super::Play) are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MoveForm {
    /// A row and a column.
    Bite,
    /// A cell's coordinates.
    Cell,
    /// The sides of the bar that it leaves. `noun` is the word for such a move.
    Remainder { noun: &'static str },
}

impl GameFacts {
    /// The game's name, if JSON must give it because an array could pass for row lengths.
    pub fn json_name(&self) -> Option<&'static str> {
        (self.array == ArrayForm::Sides).then_some(self.family.name)
    }
}

impl MoveForm {
    /// In a list of moves: `(2,3)` or `2x3`.
    pub fn listed(self, play: &[u32]) -> String {
        match self {
            Self::Bite | Self::Cell => format!("({})", joined(play, ",")),
            Self::Remainder { .. } => joined(play, "x"),
        }
    }

    /// Beside what it leaves: `(2,3)` or `snap`.
    pub fn label(self, play: &[u32]) -> String {
        if let Self::Remainder { noun } = self { noun.into() } else { self.listed(play) }
    }

    /// In a sentence: `(2,3)` or `a snap to 2x3`.
    pub fn phrase(self, play: &[u32]) -> String {
        if let Self::Remainder { noun } = self {
            format!("a {noun} to {}", self.listed(play))
        } else {
            self.listed(play)
        }
    }

    /// Whether a list of bars is better shown as wins and losses than by their numbers of winning moves.
    pub fn shows_outcomes(self) -> bool {
        matches!(self, Self::Remainder { .. })
    }
}
