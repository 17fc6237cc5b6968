//! The games: their positions, moves, notation and bounds. No I/O.

mod answer;
mod any;
mod board;
mod bound;
pub mod by_size;
pub mod chomp;
pub mod counts;
pub mod digest;
pub mod endless;

mod kind;

pub mod notation;
mod ordinal;
mod outcome;
pub mod rules;
pub mod solid;

mod shapes;
pub mod written;
pub mod yucky;

pub use answer::{Answer, Detail, Reply};
pub use any::AnyBoard;
pub use board::{Array, Board, GamePosition, Play};
pub use bound::{Bound, MAX_LAYERS};
pub use by_size::LossesBySize;
pub use chomp::{Bite, Position, column_heights, is_near_bar};
pub use counts::{Counts, MAX_POSITIONS, partitions_by_area};
pub use digest::{LossSummary, RowFactors, row_fingerprint};
pub use endless::{Endless, EndlessAnswer, EndlessBite};

pub use kind::{DIAGRAMS, Family, Game, Kind};

pub use notation::{MAX_TEXT, parse_box, plain_number};
pub use ordinal::Ordinal;
pub use outcome::{Evidence, Outcome, Source, Values};
pub use rules::Rules;
pub use solid::{Cell, MAX_CELLS, Solid, box_cells};
pub use written::Written;
pub use yucky::YuckyBar;

/// The most rows in a position, and the longest row.
pub const MAX_SIDE: u32 = 1_000_000;
pub const MAX_DIMENSIONS: usize = 12;
