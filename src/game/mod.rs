//! The games: their positions, moves, notation and bounds. No I/O.
//!
//! A finite game is a folder here that implements [`Game`], and a line in [`GAMES`].

mod any;
mod board;
mod bound;
pub mod by_size;
pub mod chomp;
pub mod counts;
pub mod digest;
pub mod endless;
pub mod facts;
mod kind;
pub mod listing;
pub mod notation;
mod ordinal;
mod outcome;
pub mod rules;
pub mod solid;
#[cfg(test)]
mod toy;
pub mod written;
mod yucky;

pub use any::AnyBoard;
pub use board::{Array, Board, GamePosition, Play};
pub use bound::{Bound, MAX_LAYERS};
pub use by_size::LossesBySize;
pub use chomp::{Bite, CHOMP, DIAGRAMS, Position, column_heights, is_near_bar};
pub use counts::{Counts, MAX_POSITIONS, partitions_by_area};
pub use digest::{LossSummary, RowFactors, row_fingerprint};
pub use endless::{Endless, EndlessAnswer, EndlessBite};
pub use facts::{ArrayForm, MoveForm};
pub use kind::{Family, Kind};
pub use listing::Listing;
pub use notation::{MAX_TEXT, parse_box, plain_number};
pub use ordinal::Ordinal;
pub use outcome::{Outcome, Source, Values};
pub use rules::Rules;
pub use solid::{Cell, MAX_CELLS, Solid, box_cells};
pub use written::Written;
pub use yucky::YuckyBar;

use crate::error::{Error, Result};
use facts::GameFacts;

const GAMES: &[&dyn Game] = &[
    &chomp::Chomp,
    &solid::SolidChomp,
    &yucky::Yucky,
    #[cfg(test)]
    &toy::Nibble,
];

/// The most rows in a position, and the longest row.
pub const MAX_SIDE: u32 = 1_000_000;
pub const MAX_DIMENSIONS: usize = 12;

/// Takes a bar's sides and one of its winning moves. It returns false if that bar is too long to be wanted.
pub type AddMove<'a> = &'a mut dyn FnMut([u32; 2], [u32; 2]) -> bool;

/// All that a finite game must supply.
///
/// A table knows a position only as its *shape*: a few numbers, whose meaning is the game's own affair. The defaults
/// suit a game in which a shape is the two sides of a bar.
pub trait Game: Sync {
    fn facts(&self) -> &'static GameFacts;

    /// As sentences name it.
    fn title(&self, dimensions: usize) -> String;

    /// Its rules for the verifier, which share no code with its solver.
    fn rules(&self, bound: &Bound) -> Box<dyn Rules>;

    /// The finite position that a user has written.
    fn read(&self, written: Written) -> Result<AnyBoard>;

    /// The position that has this shape in a table of this bound.
    fn board(&self, bound: &Bound, shape: &[u32]) -> AnyBoard;

    /// The position that a flat list of numbers stands for.
    fn read_numbers(&self, numbers: &[u32]) -> Result<AnyBoard> {
        match numbers {
            [_, _] => self.whole(numbers),
            _ => Err(Error::bad_input(format!("a bar of {} is two numbers, its rows and columns", self.title(2)))),
        }
    }

    /// Refuses infinite positions, unless the game has them.
    fn check_has_endless(&self) -> Result<()> {
        Err(Error::bad_input(format!("this is infinite Chomp, but {} has only finite bars", self.title(2))))
    }

    /// The whole box with these sides.
    fn whole(&self, sides: &[u32]) -> Result<AnyBoard> {
        self.read(Written::Finite(Position::bar(sides[0], sides[1])?))
    }

    /// The rows and columns that a shape spans. This and the next are asked only in two dimensions.
    fn span(&self, shape: &[u32]) -> [u32; 2] {
        [shape[0], shape[1]]
    }

    /// Appends the shape of the mirror image.
    fn mirror(&self, shape: &[u32], image: &mut Vec<u32>) {
        image.extend(shape.iter().rev());
    }

    /// The sides of an array that can hold any shape of the bound with up to `most_rows` rows.
    fn array_sides(&self, _bound: &Bound, _most_rows: u32) -> Vec<usize> {
        vec![2]
    }

    /// Appends a position as it displays or, with `as_array`, as JSON. An export spends most of its time here.
    fn write(&self, bound: &Bound, shape: &[u32], as_array: bool, text: &mut Vec<u8>) {
        let board = self.board(bound, shape);
        text.extend(if as_array { board.array().to_string() } else { board.to_string() }.bytes());
    }

    /// About how many moves a position of this many squares has.
    fn mean_moves(&self, squares: f64) -> f64 {
        squares
    }

    /// Whether to find the bars' winning moves by one pass over the losses, and not by looking every move up.
    fn finds_bars_from_losses(&self, _bound: &Bound, _is_probing_dearer: bool) -> bool {
        false
    }

    /// For that pass: offers the bars that can move to a loss, each with that move, until a longer one is declined.
    fn each_bar_moving_to(&self, _loss: &[u32], _add: AddMove<'_>) {}

    /// How many layers two bounds must cover alike before their digests can be compared.
    fn layers_that_fix_digests(&self, _bound: &Bound) -> usize {
        0
    }
}
