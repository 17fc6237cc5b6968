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
//! | Make a table, or predict the run | [`generate()`], [`resume()`], [`plan()`] |
//! | Look positions up | [`Table::probe`], [`Table::answer`], [`Table::probe_all`], [`Table::values_of_all`], [`Table::sum`] |
//! | Answer without a table | [`solve()`], [`Endless::answer`], [`Atlas::published`], [`Atlas::open`] |
//! | Check a table | [`Table::verify`], [`Table::layers`] |
//! | Study it | [`Table::bars`], [`Table::census`], [`Table::export`], [`Table::with_winning_moves`] |
//! | Find the bars of a box without a table | [`search()`] |
//! | Search many boxes, for a night or more | [`Campaign`] |
//! | Watch or cancel a long job | [`Progress`] |
//!
//! # An analysis
//!
//! Of the losing positions within 8x8, how many are their own mirror image, and which has the longest game?
//!
//! ```
//! use chomp_tablebase::{Bound, Options, Position, Table, generate};
//!
//! # let directory = tempfile::tempdir()?;
//! # let path = directory.path();
//! let mut options = Options::default();
//! options.values = true;
//! generate(path, &Bound::in_box(8, 8), &options, &())?;
//!
//! let table = Table::open(path)?;
//! let losses: Vec<Position> = table.losing_positions().collect::<Result<_, _>>()?;
//! let symmetric: Vec<&Position> = losses.iter().filter(|loss| **loss == loss.mirrored()).collect();
//! // They are the eight Ls with equal arms: from any other symmetric position, (2,2) wins.
//! assert!(symmetric.len() == 8 && symmetric.iter().all(|loss| loss.squares() + 1 == 2 * u64::from(loss.width())));
//!
//! let values = table.values_of_all(&losses).into_iter().collect::<Result<Vec<_>, _>>()?;
//! let (longest, values) = losses.iter().zip(values).max_by_key(|(_, values)| values.distance).unwrap();
//! println!("{longest} takes {} moves", values.distance);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! With `default-features = false` the crate is this library alone, without the `chomp` command.

// Some of what the library works out is only ever printed.
#![cfg_attr(not(feature = "app"), allow(dead_code, unused_imports))]

mod answer;
#[cfg(feature = "app")]
mod app;
mod atlas;
mod coding;
mod error;
mod files;
mod game;
mod generate;
mod kernel;
mod method;
mod progress;
#[cfg(feature = "python")]
mod python;
mod research;
mod run;
mod search;
mod system;
mod table;
mod text;
mod verify;

/// The examples of the manual's page on Rust.
#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;

/// A fixed seed, so that every run tries the same cases.
#[cfg(test)]
fn property_config(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

pub use answer::solve;
pub use atlas::{Atlas, Bar};
pub use error::{Error, ErrorKind};
pub use game::endless::{Endless, EndlessAnswer, EndlessBite};
pub use game::{Answer, Evidence, Reply};
pub use game::{AnyBoard, Bite, Board, Bound, Outcome, Position, Solid, Source, Values, YuckyBar};
pub use generate::{Plan, generate, plan, resume};
pub use method::MethodChoice;
pub use progress::Progress;
pub use research::census::Census;
pub use research::sum::Sum;
pub use run::options::Options;
pub use search::{Campaign, Found, Goal, Settled, search};
pub use table::Table;
pub use table::info::Layer;
pub use table::losing::Filter;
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
