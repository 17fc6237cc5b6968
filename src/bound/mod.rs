//! Which positions a table covers, how many they are, and how a layer of them is digested. No I/O.

pub mod counts;
pub mod digest;

use crate::error::{Error, Result};
use crate::position::MAX_SIDE;
use crate::position::solid::MAX_DIMENSIONS;
use crate::text::{grouped, joined};
use std::fmt;

/// The most squares in a table's largest position, and so the most layers.
pub const MAX_LAYERS: u32 = 4_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub enum Game {
    #[default]
    Chomp,
    Yucky,
}

impl Game {
    pub fn name(self) -> &'static str {
        match self {
            Self::Chomp => "chomp",
            Self::Yucky => "yucky",
        }
    }
}

/// The positions that a table covers: those that fit a box, those of at most some number of squares, or both.
///
/// It displays as the flags of `chomp generate`.
#[derive(Clone, Debug, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub struct Bound {
    pub(crate) game: Game,
    /// Empty if there is no box.
    pub(crate) sides: Vec<u32>,
    pub(crate) squares: Option<u32>,
}

impl Bound {
    /// Every position of at most `squares` squares.
    pub fn squares(squares: u32) -> Self {
        Self { game: Game::Chomp, sides: Vec::new(), squares: Some(squares) }
    }

    /// Every position that fits in `rows` rows and `cols` columns.
    pub fn in_box(rows: u32, cols: u32) -> Self {
        Self { game: Game::Chomp, sides: vec![rows, cols], squares: None }
    }

    /// Every position of Chomp that fits in a box with these sides, of which there are three or more.
    pub fn in_solid(sides: &[u32]) -> Self {
        Self { game: Game::Chomp, sides: sides.to_vec(), squares: None }
    }

    /// Every bar of yucky choccy of up to `rows` rows and `cols` columns.
    pub fn yucky(rows: u32, cols: u32) -> Self {
        Self { game: Game::Yucky, ..Self::in_box(rows, cols) }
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
        self.game == Game::Yucky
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
        } else if self.game == Game::Yucky && self.dimensions() > 2 {
            "yucky choccy has two dimensions".to_string()
        } else {
            return Ok(());
        };
        Err(self.refused(cause))
    }

    pub(crate) fn refused(&self, cause: impl fmt::Display) -> Error {
        Error::bad_input(format!("cannot make a table for {self}: {cause}"))
    }

    pub(crate) fn dimensions(&self) -> usize {
        self.sides.len().max(2)
    }

    pub(crate) fn game_title(&self) -> String {
        match (self.game, self.dimensions()) {
            (Game::Yucky, _) => "yucky choccy".to_string(),
            (Game::Chomp, dimensions) => format!("Chomp in {dimensions} dimensions"),
        }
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

    /// Whether the box was given with more rows than columns, and so is stored as its mirror image.
    pub(crate) fn is_tall(&self) -> bool {
        matches!(self.sides[..], [rows, cols] if rows > cols)
    }

    /// Whether the positions are Young diagrams, not solids or bars of yucky choccy.
    pub(crate) fn is_of_diagrams(&self) -> bool {
        self.game == Game::Chomp && self.dimensions() == 2
    }

    /// Whether the limit on squares leaves out part of the box.
    pub(crate) fn is_cut(&self) -> bool {
        self.most_squares() < Self { squares: None, ..self.clone() }.most_squares()
    }

    pub(crate) fn same_game(&self, other: &Self) -> bool {
        self.game == other.game && self.dimensions() == other.dimensions()
    }

    /// Whether a table of this bound answers for everything in `other`.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.same_game(other)
            && self.most_squares() >= other.most_squares()
            && self.reachable_sides().iter().zip(other.reachable_sides()).all(|(&ours, theirs)| ours >= theirs)
    }

    /// The least bound of this one's form that also covers `other`.
    pub(crate) fn extended_to(&self, other: &Self) -> Self {
        let (needed, squares) = (other.sorted_sides(), other.most_squares());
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
            (self.game != Game::Chomp).then(|| format!("--game {}", self.game.name())),
            (!self.sides.is_empty()).then(|| format!("--box {}", joined(&self.sides, "x"))),
            self.squares.map(|squares| format!("--squares {squares}")),
        ];
        f.write_str(&joined(flags.into_iter().flatten(), " "))
    }
}
