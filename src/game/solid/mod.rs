//! Chomp in three or more dimensions.

mod position;
pub mod rules;

pub use position::{Cell, MAX_CELLS, Solid, box_cells, removes};
