//! Questions about a whole table. The answers are data.

pub mod bars;
pub mod census;
mod export;
pub mod multiplicity;
pub mod pattern;
pub mod results;
pub mod sequence;
pub mod sum;
pub mod three_rows;
pub mod tree;
pub mod values;
