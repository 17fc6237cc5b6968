//! A tablebase for the game of Chomp: generate a table of every position up to a bound, then look positions up.
//!
//! ```
//! use chomp_tablebase::{Bite, Bound, Options, Outcome, Position, Table, generate};
//!
//! # let directory = tempfile::tempdir()?;
//! # let path = directory.path();
//! generate(path, &Bound::in_box(6, 13), &Options::default(), &())?;
//!
//! let table = Table::open(path)?;
//! let bar: Position = "6x13".parse()?;
//! assert_eq!(table.probe(&bar)?, Outcome::Win);
//! assert_eq!(table.winning_moves(&bar)?, [Bite { row: 4, col: 12 }, Bite { row: 5, col: 9 }]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod cli;
mod error;
mod generate;
mod index;
mod position;
mod progress;
mod relatives;
mod research;
mod server;
mod solve;
mod system;
mod table;
mod text;
mod verify;

pub use error::{Error, ErrorKind};
pub use generate::{Options, generate};
pub use index::bound::Bound;
pub use position::{Bite, Outcome, Position};
pub use progress::Progress;
pub use table::Table;

/// The `chomp` binary. It is not part of the library's interface.
#[doc(hidden)]
pub use cli::main as run_command_line;
/// The binary's allocator. It is not part of the library's interface.
#[doc(hidden)]
pub use system::Allocator;
#[cfg(fuzzing)]
pub use table::chunk::Chunk;
