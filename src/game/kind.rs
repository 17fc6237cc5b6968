//! The games, and the words for them and their moves.

use crate::text::joined;
use std::fmt;

/// A game as users name it, in any number of dimensions. Tables store it, so variants keep their order.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, bincode::Encode, bincode::Decode, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
pub enum Family {
    /// Bite a square and all beyond it
    #[default]
    Chomp,
    /// Yucky choccy: snap the bar along a grid line
    Yucky,
}

impl Family {
    pub fn name(self) -> &'static str {
        match self {
            Self::Chomp => "chomp",
            Self::Yucky => "yucky",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Chomp, Self::Yucky].into_iter().find(|family| family.name() == name)
    }

    /// Its name, if an answer must give it. The positions of yucky choccy could pass for Chomp's.
    pub fn name_in_answers(self) -> Option<&'static str> {
        (self == Self::Yucky).then(|| self.name())
    }

    /// In two dimensions.
    pub const fn flat(self) -> Kind {
        Kind { family: self, dimensions: 2 }
    }
}

/// A family in some number of dimensions. A table answers only for its own kind. It displays as its title.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind {
    pub family: Family,
    pub dimensions: usize,
}

pub const DIAGRAMS: Kind = Family::Chomp.flat();

impl Kind {
    pub fn game(self) -> Game {
        match (self.family, self.dimensions) {
            (Family::Chomp, 2) => Game::Diagrams,
            (Family::Chomp, _) => Game::Solids,
            (Family::Yucky, _) => Game::Yucky,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.family {
            Family::Chomp => write!(f, "Chomp in {} dimensions", self.dimensions),
            Family::Yucky => f.write_str("yucky choccy"),
        }
    }
}

/// The finite games, by the form of their positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Game {
    /// Chomp in two dimensions. A move is a row and a column.
    Diagrams,
    /// Chomp in three or more. A move is a cell's coordinates.
    Solids,
    /// A move is the sides of the bar that it leaves.
    Yucky,
}

impl Game {
    /// A move in a list: `(2,3)` or `2x3`.
    pub fn listed(self, play: &[u32]) -> String {
        if self == Self::Yucky { joined(play, "x") } else { format!("({})", joined(play, ",")) }
    }

    /// A move beside what it leaves: `(2,3)` or `snap`.
    pub fn label(self, play: &[u32]) -> String {
        if self == Self::Yucky { "snap".into() } else { self.listed(play) }
    }

    /// A move in a sentence: `(2,3)` or `a snap to 2x3`.
    pub fn phrase(self, play: &[u32]) -> String {
        if self == Self::Yucky { format!("a snap to {}", self.listed(play)) } else { self.listed(play) }
    }

    /// How to type a move.
    pub fn move_help(self) -> &'static str {
        match self {
            Self::Diagrams => "a row and a column, such as 2 3",
            Self::Solids => "a cell's coordinates, such as 2 1 2",
            Self::Yucky => "the rows and columns to leave, such as 2x3",
        }
    }
}
