//! Questions about a whole table. The answers are data.

pub mod atlas;
pub mod bars;
pub mod campaign;
pub mod census;
mod export;
pub mod multiplicity;
pub mod published;
pub mod search;
#[cfg(feature = "app")]
pub mod sequence;
pub mod sum;
pub mod theorems;
#[cfg(feature = "app")]
pub mod three_rows;
#[cfg(feature = "app")]
pub mod tree;
#[cfg(feature = "app")]
pub mod values;
