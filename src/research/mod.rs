//! Questions about a whole table. The answers are data.

#[cfg(feature = "app")]
pub mod atlas;
pub mod bars;
pub mod census;
mod export;
#[cfg(feature = "app")]
pub mod multiplicity;
pub mod search;
#[cfg(feature = "app")]
pub mod sequence;
#[cfg(feature = "app")]
pub mod sum;
#[cfg(feature = "app")]
pub mod three_rows;
#[cfg(feature = "app")]
pub mod tree;
#[cfg(feature = "app")]
pub mod values;
