//! Chomp in two dimensions.

mod position;
pub mod rules;
pub mod within;

pub use position::{Bite, Position, area, column_heights, is_near_bar};
