//! What the positions of all finite games have in common.

use super::{AnyBoard, Bound, Kind, Position};
use crate::text::joined;
use std::borrow::Cow;
use std::fmt;

/// A position of a finite game: a [`Position`], a [`Solid`](crate::Solid), a [`YuckyBar`](crate::YuckyBar) or an
/// [`AnyBoard`]. No other type can be one.
pub trait Board: GamePosition + Clone + Send + Sync {
    /// A [`Bite`](crate::Bite), the coordinates of the bitten cell, or the bar that a snap leaves. For an
    /// [`AnyBoard`] it is the numbers of one of those.
    type Move: Clone + fmt::Debug + PartialEq + Send + Sync;

    /// Every move, in order.
    fn moves(&self) -> Vec<Self::Move>;

    /// What a move leaves, or `None` if it is not one of [`moves`](Self::moves).
    fn play(&self, play: &Self::Move) -> Option<Self>;
}

/// A move of any game, as the numbers that a person types for it.
pub type Play = smallvec::SmallVec<[u32; 4]>;

/// A position as numbers, for JSON and Python. It displays as JSON.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(untagged)]
pub enum Array {
    Numbers(Vec<u32>),
    Nested(Vec<Array>),
}

impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Numbers(numbers) => write!(f, "[{}]", joined(numbers, ",")),
            Self::Nested(arrays) => write!(f, "[{}]", joined(arrays, ",")),
        }
    }
}

/// A position, as code that knows no game sees it. It is not exported, which seals [`Board`].
pub trait GamePosition: fmt::Display + Send + Sync {
    fn kind(&self) -> Kind;

    /// A short form for people, which parses back.
    fn label(&self) -> String {
        self.to_string()
    }

    fn array(&self) -> Array;

    /// Its squares or cells, which is its layer.
    fn size(&self) -> u64;

    /// The smallest box that holds it.
    fn sides(&self) -> Vec<u32>;

    fn is_box(&self) -> bool;

    /// Every move, in order.
    fn plays(&self) -> Vec<Play>;

    /// How many moves it has, without listing them.
    fn move_count(&self) -> u64 {
        self.size() - 1
    }

    /// One of [`Self::plays`], counted from 0.
    fn nth_play(&self, number: usize) -> Play {
        self.plays().swap_remove(number)
    }

    /// What one of its moves leaves.
    fn left_by(&self, play: &[u32]) -> AnyBoard;

    /// Its shape in a table of this bound, which is of its kind. An empty shape is outside every table.
    fn shape(&self, bound: &Bound) -> Cow<'_, [u32]>;

    /// Visits the shape that each move leaves, or its mirror image, in order.
    fn each_child(&self, bound: &Bound, visit: &mut dyn FnMut(&[u32])) {
        self.plays().iter().for_each(|play| visit(&self.left_by(play).shape(bound)));
    }

    /// The squares to draw for it, if it is flat.
    fn picture(&self) -> Option<Position> {
        None
    }

    /// Itself, if it is a position of plain Chomp, which alone has values, theorems and published results.
    fn diagram(&self) -> Option<&Position> {
        None
    }

    fn own_bound(&self) -> Bound {
        let squares = self.size().try_into().unwrap_or(u32::MAX);
        Bound { family: self.kind().family, sides: self.sides(), squares: Some(squares) }
    }
}
