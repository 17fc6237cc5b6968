//! Positions of yucky choccy.

use crate::error::{Error, Result};
use crate::game::Family;
use crate::game::{AnyBoard, Array, Board, Bound, GamePosition, Kind, Play, Position};
use std::borrow::Cow;
use std::fmt;

/// A bar of yucky choccy. A move snaps it along a grid line, and is named by the bar that it leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct YuckyBar(pub(crate) [u32; 2]);

impl YuckyBar {
    /// The bar of `rows` rows and `cols` columns.
    ///
    /// # Errors
    /// [`BadInput`](crate::ErrorKind::BadInput) if a side is 0 or above 1,000,000.
    pub fn new(rows: u32, cols: u32) -> Result<Self> {
        Self::from_diagram(&Position::bar(rows, cols)?)
    }

    /// Its rows, then its columns.
    pub fn sides(self) -> [u32; 2] {
        self.0
    }

    pub(crate) fn from_diagram(position: &Position) -> Result<Self> {
        if position.is_bar() {
            return Ok(Self([position.height(), position.width()]));
        }
        let label = position.label();
        Err(Error::bad_input(format!(
            "{label} is a position of Chomp, but the game here is yucky choccy, which has only whole bars, such as 4x7"
        )))
    }
}

impl fmt::Display for YuckyBar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&crate::text::joined(self.0, "x"))
    }
}

impl Board for YuckyBar {
    type Move = Self;

    fn moves(&self) -> Vec<Self> {
        let [rows, cols] = self.0;
        (1..rows).map(|fewer| Self([fewer, cols])).chain((1..cols).map(|fewer| Self([rows, fewer]))).collect()
    }

    fn play(&self, left: &Self) -> Option<Self> {
        (left < self && (left.0[0] == self.0[0] || left.0[1] == self.0[1])).then_some(*left)
    }
}

impl GamePosition for YuckyBar {
    fn kind(&self) -> Kind {
        Family::Yucky.flat()
    }

    fn array(&self) -> Array {
        Array::Numbers(self.0.to_vec())
    }

    fn size(&self) -> u64 {
        u64::from(self.0[0]) * u64::from(self.0[1])
    }

    fn sides(&self) -> Vec<u32> {
        self.0.to_vec()
    }

    fn is_box(&self) -> bool {
        true
    }

    fn shape(&self, _: &Bound) -> Cow<'_, [u32]> {
        self.0[..].into()
    }

    fn plays(&self) -> Vec<Play> {
        self.moves().iter().map(|left| Play::from_slice(&left.0)).collect()
    }

    fn move_count(&self) -> u64 {
        self.0.into_iter().map(|side| u64::from(side - 1)).sum()
    }

    fn left_by(&self, left: &[u32]) -> AnyBoard {
        AnyBoard::Yucky(Self([left[0], left[1]]))
    }

    fn picture(&self) -> Option<Position> {
        let [rows, cols] = self.0;
        Some(Position::from_valid(vec![cols; rows as usize]))
    }
}
