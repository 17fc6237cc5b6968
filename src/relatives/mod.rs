//! The relatives of Chomp that are answered without a table.

pub mod infinite;
mod long_row;
pub mod yucky;
