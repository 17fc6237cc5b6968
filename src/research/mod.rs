//! Questions about a whole table. The answers are data.

pub mod bars;
pub mod census;
mod export;
pub mod search;
#[cfg(feature = "app")]
pub mod tree;
