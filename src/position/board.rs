//! What the three finite games have in common.

use super::solid::Solid;
use super::within::{MAX_SUB_DIAGRAMS, sub_diagrams};
use super::{Bite, Position, YuckyBar};
use crate::bound::{Bound, Game};
use crate::error::{Miss, Result};
use std::borrow::Cow;
use std::fmt;

/// A position of a finite game: a [`Position`], a [`Solid`] or a [`YuckyBar`]. No other type can be one.
pub trait Board: Stored + Clone + Send + Sync {
    /// A [`Bite`], the coordinates of the bitten cell, or the bar that a snap leaves.
    type Move: Clone + fmt::Debug + PartialEq + Send + Sync;

    /// Every move, in order.
    fn moves(&self) -> Vec<Self::Move>;

    /// What a move leaves, or `None` if it is not one of [`moves`](Self::moves).
    fn play(&self, play: &Self::Move) -> Option<Self>;
}

/// How a table sees a position. It is not exported, which seals [`Board`].
pub trait Stored {
    const GAME: Game;

    /// A short form for people, which parses back.
    fn label(&self) -> String;

    fn size(&self) -> u64;

    fn dimensions(&self) -> usize {
        2
    }

    /// The smallest box that holds it.
    fn sides(&self) -> Vec<u32>;

    fn is_box(&self) -> bool;

    /// Its shape in a table of this bound, which is of its game. An empty shape is outside every table.
    fn shape(&self, bound: &Bound) -> Cow<'_, [u32]>;

    /// Visits the shape that each move leaves, or its mirror image, in the order of [`Board::moves`].
    fn each_child(&self, bound: &Bound, visit: &mut dyn FnMut(&[u32]) -> Result<()>) -> Result<()>;

    /// Whether it has few enough sub-diagrams to be solved without a table.
    fn is_solvable(&self) -> bool {
        false
    }

    /// What to say of it to someone whose table lacks it.
    fn missing_from(&self, held: &Bound, path: &std::path::Path) -> Miss {
        Miss {
            label: self.label(),
            path: path.into(),
            held: held.clone(),
            own: self.own_bound(),
            is_solvable: self.is_solvable(),
            is_box: self.is_box(),
        }
    }

    fn own_bound(&self) -> Bound {
        Bound { game: Self::GAME, sides: self.sides(), squares: Some(self.size().try_into().unwrap_or(u32::MAX)) }
    }
}

impl Board for Position {
    type Move = Bite;

    fn moves(&self) -> Vec<Bite> {
        self.bites().collect()
    }

    fn play(&self, bite: &Bite) -> Option<Self> {
        self.after(*bite)
    }
}

impl Stored for Position {
    const GAME: Game = Game::Chomp;

    fn label(&self) -> String {
        self.label()
    }

    fn size(&self) -> u64 {
        self.squares()
    }

    fn sides(&self) -> Vec<u32> {
        vec![self.height(), self.width()]
    }

    fn is_box(&self) -> bool {
        self.is_bar()
    }

    fn is_solvable(&self) -> bool {
        self.squares() <= MAX_SUB_DIAGRAMS && sub_diagrams(self.rows()) <= MAX_SUB_DIAGRAMS as f64
    }

    fn shape(&self, _: &Bound) -> Cow<'_, [u32]> {
        self.rows().into()
    }

    fn each_child(&self, _: &Bound, visit: &mut dyn FnMut(&[u32]) -> Result<()>) -> Result<()> {
        // A child costs time in proportion to its rows, so a tall position is bitten on its side.
        let (mirror, mut child) = ((self.height() > self.width()).then(|| self.mirrored()), Vec::new());
        self.bites().try_for_each(|bite| {
            match &mirror {
                Some(mirror) => bite.mirrored().apply(mirror.rows(), &mut child),
                None => bite.apply(self.rows(), &mut child),
            }
            visit(&child)
        })
    }
}

/// A position of any finite game, as a table lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AnyBoard {
    /// Of Chomp in two dimensions.
    Diagram(Position),
    /// Of Chomp in three or more.
    Solid(Solid),
    /// Of yucky choccy.
    Yucky(YuckyBar),
}

impl AnyBoard {
    pub(crate) fn from_shape(bound: &Bound, shape: &[u32]) -> Self {
        match (bound.game, bound.dimensions()) {
            (Game::Yucky, _) => Self::Yucky(YuckyBar([shape[0], shape[1]])),
            (Game::Chomp, 2) => Self::Diagram(Position::from_valid(shape.to_vec())),
            (Game::Chomp, _) => Self::Solid(Solid::from_shape(&bound.reachable_sides(), shape)),
        }
    }
}

impl fmt::Display for AnyBoard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Diagram(position) => position.fmt(f),
            Self::Solid(solid) => solid.fmt(f),
            Self::Yucky(bar) => bar.fmt(f),
        }
    }
}
