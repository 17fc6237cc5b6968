//! Questions about a whole table, and pictures of the answers.

pub mod bars;
pub mod census;
pub mod export;
mod histogram;
pub mod plot;
pub mod tree;
pub mod tree_output;
