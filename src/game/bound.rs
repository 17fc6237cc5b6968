//! Which positions a table covers.

use super::{Family, Game, Kind, MAX_DIMENSIONS, MAX_SIDE};
use crate::error::{Error, Result};
use crate::text::{grouped, joined};
use std::fmt;

/// The most squares in a table's largest position, and so the most layers.
pub const MAX_LAYERS: u32 = 4_000_000;

/// The positions that a table covers: those that fit a box, those of at most some number of squares, or both.
///
/// It displays as the flags of `chomp generate`.
#[derive(Clone, Debug, PartialEq, Eq, bincode::Encode, bincode::Decode, serde::Serialize, serde::Deserialize)]
pub struct Bound {
    #[serde(rename = "game")]
    pub(crate) family: Family,
    /// Empty if there is no box.
    #[serde(rename = "box")]
    pub(crate) sides: Vec<u32>,
    pub(crate) squares: Option<u32>,
}

impl Bound {
    /// Every position of at most `squares` squares.
    pub fn squares(squares: u32) -> Self {
        Self { family: Family::Chomp, sides: Vec::new(), squares: Some(squares) }
    }

    /// Every position that fits in `rows` rows and `cols` columns.
    pub fn in_box(rows: u32, cols: u32) -> Self {
        Self { family: Family::Chomp, sides: vec![rows, cols], squares: None }
    }

    /// Every position of Chomp that fits in a box with these sides, of which there are three or more.
    pub fn in_solid(sides: &[u32]) -> Self {
        Self { family: Family::Chomp, sides: sides.to_vec(), squares: None }
    }

    /// Every bar of yucky choccy of up to `rows` rows and `cols` columns.
    pub fn yucky(rows: u32, cols: u32) -> Self {
        Self { family: Family::Yucky, ..Self::in_box(rows, cols) }
    }

    /// The positions of this bound's box that have at most `squares` squares.
    pub fn with_squares(self, squares: u32) -> Self {
        Self { squares: Some(squares), ..self }
    }

    /// The sides of the box, as they were given. Empty if there is no box.
    pub fn sides(&self) -> &[u32] {
        &self.sides
    }

    /// The limit on squares, if there is one.
    pub fn max_squares(&self) -> Option<u32> {
        self.squares
    }

    /// Whether the game is yucky choccy, not Chomp.
    pub fn is_yucky(&self) -> bool {
        self.family == Family::Yucky
    }

    pub(crate) fn check(&self) -> Result<()> {
        let cause = if self.sides.contains(&0) || self.squares == Some(0) {
            "it holds no position. Sides and squares start at 1".to_string()
        } else if self.sides.len() == 1 {
            "a box has at least two sides".to_string()
        } else if self.sides.iter().any(|&side| side > MAX_SIDE) || self.most_squares() > MAX_LAYERS.into() {
            format!("the limits are {} a side and {} squares", grouped(MAX_SIDE.into()), grouped(MAX_LAYERS.into()))
        } else if self.dimensions() > MAX_DIMENSIONS {
            format!("a box may have at most {MAX_DIMENSIONS} dimensions")
        } else if self.is_yucky() && self.dimensions() > 2 {
            format!("{} has two dimensions", self.kind())
        } else {
            return Ok(());
        };
        Err(self.refused(cause))
    }

    pub(crate) fn refused(&self, cause: impl fmt::Display) -> Error {
        Error::bad_input(format!("cannot solve {}: {cause}", self.in_words()))
    }

    pub(crate) fn dimensions(&self) -> usize {
        self.sides.len().max(2)
    }

    pub(crate) fn kind(&self) -> Kind {
        Kind { family: self.family, dimensions: self.dimensions() }
    }

    pub(crate) fn game(&self) -> Game {
        self.kind().game()
    }

    /// For errors, which may be read where there are no flags.
    pub(crate) fn in_words(&self) -> String {
        let sides = joined(&self.sides, "x");
        let words = match self.squares {
            None => format!("the box {sides}"),
            Some(squares) if sides.is_empty() => format!("the bound of {squares} squares"),
            Some(squares) => format!("the box {sides} cut to {squares} squares"),
        };
        if self.family == Family::Chomp { words } else { format!("{words} of {}", self.kind()) }
    }

    fn most_squares(&self) -> u64 {
        let volume = self.sorted_sides().iter().fold(1, |volume: u64, &side| volume.saturating_mul(side.into()));
        volume.min(self.squares.map_or(u64::MAX, u64::from))
    }

    pub(crate) fn last_layer(&self) -> u32 {
        self.most_squares().min(MAX_LAYERS.into()) as u32
    }

    /// The box, shortest side first, which is how tables store it. Without a box, two endless sides.
    pub(crate) fn sorted_sides(&self) -> Vec<u32> {
        let mut sides = if self.sides.is_empty() { vec![u32::MAX; 2] } else { self.sides.clone() };
        sides.sort_unstable();
        sides
    }

    /// The sorted sides, each cut to the length that a position can reach.
    pub(crate) fn reachable_sides(&self) -> Vec<u32> {
        self.sorted_sides().into_iter().map(|side| side.min(self.last_layer())).collect()
    }

    /// The same for two dimensions.
    pub(crate) fn flat_sides(&self) -> [u32; 2] {
        let sides = self.reachable_sides();
        [sides[0], sides[1]]
    }

    /// The most rows and columns of a position, as a flat box was given.
    pub(crate) fn upright_sides(&self) -> [u32; 2] {
        let sides = self.reachable_sides();
        if self.is_tall() { [sides[1], sides[0]] } else { [sides[0], sides[1]] }
    }

    /// Whether the box was given with more rows than columns, and so is stored as its mirror image.
    pub(crate) fn is_tall(&self) -> bool {
        matches!(self.sides[..], [rows, cols] if rows > cols)
    }

    /// Whether the limit on squares leaves out part of the box.
    pub(crate) fn is_cut(&self) -> bool {
        self.most_squares() < Self { squares: None, ..self.clone() }.most_squares()
    }

    /// Whether a table of this bound answers for everything in `other`.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.kind() == other.kind()
            && self.most_squares() >= other.most_squares()
            && self.reachable_sides().iter().zip(other.reachable_sides()).all(|(&ours, theirs)| ours >= theirs)
    }

    /// The least bound of this one's form that also covers `other`.
    pub(crate) fn extended_to(&self, other: &Self) -> Self {
        let needed = other.sorted_sides();
        let squares = other.most_squares();
        let mut axes: Vec<usize> = (0..self.sides.len()).collect();
        axes.sort_by_key(|&axis| self.sides[axis]);
        let mut extended = self.clone();
        for (axis, side) in axes.into_iter().zip(needed) {
            extended.sides[axis] = extended.sides[axis].max(side);
        }
        extended.squares = self.squares.map(|limit| limit.max(squares.try_into().unwrap_or(u32::MAX)));
        extended
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flags = [
            (self.family != Family::Chomp).then(|| format!("--game {}", self.family.name())),
            (!self.sides.is_empty()).then(|| format!("--box {}", joined(&self.sides, "x"))),
            self.squares.map(|squares| format!("--squares {squares}")),
        ];
        f.write_str(&joined(flags.into_iter().flatten(), " "))
    }
}
