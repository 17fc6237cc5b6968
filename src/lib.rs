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
//!
//! | To | Use |
//! |---|---|
//! | Make a table, or predict the run | [`generate()`], [`plan()`] |
//! | Look positions up | [`Table::probe`], [`Table::answer`], [`Table::probe_all`] |
//! | Answer without a table | [`solve()`], [`Endless::answer`] |
//! | Check a table | [`Table::verify`], [`Table::layers`] |
//! | Study it | [`Table::bars`], [`Table::census`], [`Table::export`] |
//! | Find the bars of a box without a table | [`search()`] |
//! | Search many boxes, for a night or more | [`Campaign`] |
//! | Watch or cancel a long job | [`Progress`] |
//!
//! With `default-features = false` the crate is this library alone, without the `chomp` command.

// Some facts are gathered only for the app to show.
#![cfg_attr(not(feature = "app"), allow(dead_code))]

#[cfg(feature = "app")]
mod app;
mod bound;
mod endless;
mod error;
mod files;
mod generate;
mod kernel;
mod method;
mod position;
mod progress;
#[cfg(feature = "python")]
mod python;
mod research;
mod solve;
mod system;
mod table;
mod text;
mod verify;

/// A fixed seed, so that every run tries the same cases.
#[cfg(test)]
fn property_config(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

pub use bound::Bound;
pub use endless::{Endless, EndlessAnswer, EndlessBite};
pub use error::{Error, ErrorKind};
pub use generate::{Options, Plan, generate, plan, resume};
pub use method::MethodChoice;
pub use position::{AnyBoard, Bite, Board, Outcome, Position, Solid, Values, YuckyBar};
pub use progress::Progress;
pub use research::bars::Bar;
pub use research::campaign::{Campaign, Goal, Settled};
pub use research::census::Census;
pub use research::search::{Found, search};
pub use solve::solve;
pub use table::Table;
pub use table::info::Layer;
pub use table::losing::Filter;
pub use table::probe::{Answer, Reply};
pub use verify::{Check, Verified};

/// The `chomp` binary. It is not part of the library's interface.
#[cfg(feature = "app")]
#[doc(hidden)]
pub use app::cli::main as run_command_line;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub use method::chunk::Chunk;
/// The binary's allocator. It is not part of the library's interface.
#[cfg(feature = "app")]
#[doc(hidden)]
pub use system::allocator::Allocator;
