//! A position whose game is known only when the program runs.

use super::{Array, Board, Bound, GamePosition, Kind, Play, Position, Solid, YuckyBar};
use std::borrow::Cow;
use std::fmt;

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
    fn position(&self) -> &dyn GamePosition {
        match self {
            Self::Diagram(position) => position,
            Self::Solid(solid) => solid,
            Self::Yucky(bar) => bar,
        }
    }

    pub(crate) fn into_diagram(self) -> Option<Position> {
        if let Self::Diagram(position) = self { Some(position) } else { None }
    }
}

impl Board for AnyBoard {
    type Move = Vec<u32>;

    fn moves(&self) -> Vec<Vec<u32>> {
        self.plays().iter().map(|play| play.to_vec()).collect()
    }

    fn play(&self, play: &Vec<u32>) -> Option<Self> {
        self.plays().iter().any(|own| own[..] == play[..]).then(|| self.left_by(play))
    }
}

impl GamePosition for AnyBoard {
    fn kind(&self) -> Kind {
        self.position().kind()
    }

    fn label(&self) -> String {
        self.position().label()
    }

    fn array(&self) -> Array {
        self.position().array()
    }

    fn size(&self) -> u64 {
        self.position().size()
    }

    fn sides(&self) -> Vec<u32> {
        self.position().sides()
    }

    fn is_box(&self) -> bool {
        self.position().is_box()
    }

    fn plays(&self) -> Vec<Play> {
        self.position().plays()
    }

    fn move_count(&self) -> u64 {
        self.position().move_count()
    }

    fn nth_play(&self, number: usize) -> Play {
        self.position().nth_play(number)
    }

    fn left_by(&self, play: &[u32]) -> Self {
        self.position().left_by(play)
    }

    fn shape(&self, bound: &Bound) -> Cow<'_, [u32]> {
        self.position().shape(bound)
    }

    fn each_child(&self, bound: &Bound, visit: &mut dyn FnMut(&[u32])) {
        self.position().each_child(bound, visit)
    }

    fn picture(&self) -> Option<Position> {
        self.position().picture()
    }

    fn diagram(&self) -> Option<&Position> {
        self.position().diagram()
    }
}

impl fmt::Display for AnyBoard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.position(), f)
    }
}
