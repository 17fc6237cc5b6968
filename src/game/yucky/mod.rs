//! Yucky choccy.

pub mod bars;
mod position;
pub mod rules;

pub use position::YuckyBar;
