//! The solvers. They know nothing of storage, transport or the terminal.

pub mod arm_state;
pub mod block;
pub mod core_bites;
pub mod kernel;
pub mod matrix;
pub mod moves;
pub mod sieve;
pub mod solids;
pub mod strip;
pub mod yucky;
