//! Names a game, for users and for tables.

use super::facts::GameFacts;
use super::written::Written;
use super::{AnyBoard, GAMES, Game};
use crate::error::Result;
use bincode::error::{DecodeError, EncodeError};
use std::fmt;

/// A game as users name it, in any number of dimensions.
#[derive(Clone, Copy, Eq)]
pub struct Family {
    /// Tables store it, so it never changes.
    pub number: u32,
    pub name: &'static str,
    /// One line of help.
    pub about: &'static str,
}

impl Family {
    pub fn all() -> Vec<Self> {
        let mut families: Vec<Self> = GAMES.iter().map(|game| game.facts().family).collect();
        families.dedup();
        families
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().into_iter().find(|family| family.name == name)
    }

    /// In two dimensions.
    pub const fn flat(self) -> Kind {
        Kind { family: self, dimensions: 2 }
    }

    /// The finite position that was written, as one of this family.
    pub fn read(self, written: Written) -> Result<AnyBoard> {
        Kind { family: self, dimensions: written.dimensions() }.game().read(written)
    }
}

impl Default for Family {
    fn default() -> Self {
        super::chomp::CHOMP
    }
}

impl PartialEq for Family {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl fmt::Debug for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl bincode::Encode for Family {
    fn encode<E: bincode::enc::Encoder>(&self, encoder: &mut E) -> Result<(), EncodeError> {
        self.number.encode(encoder)
    }
}

impl<Context> bincode::Decode<Context> for Family {
    fn decode<D: bincode::de::Decoder<Context = Context>>(decoder: &mut D) -> Result<Self, DecodeError> {
        let number = u32::decode(decoder)?;
        Self::all().into_iter().find(|family| family.number == number).ok_or(DecodeError::Other("no such game"))
    }
}

bincode::impl_borrow_decode!(Family);

/// A family in some number of dimensions. A table answers only for its own kind. It displays as its title.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind {
    pub family: Family,
    pub dimensions: usize,
}

impl Kind {
    /// If the family has no game in these dimensions, its first, which will refuse them.
    pub fn game(self) -> &'static dyn Game {
        let mut games = GAMES.iter().filter(|game| game.facts().family == self.family);
        let fitting = games.clone().find(|game| game.facts().dimensions.contains(&self.dimensions));
        *fitting.or_else(|| games.next()).expect("every family has a game")
    }

    pub fn facts(self) -> &'static GameFacts {
        self.game().facts()
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.game().title(self.dimensions))
    }
}
