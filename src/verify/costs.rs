//! One thread's seconds for each step of a check. `cargo bench -- costs` shows how well they fit.

pub const PER_DECODED_BYTE: f64 = 2e-8;
/// Most positions win by one of the first moves tried.
pub const PER_CHECKED_MOVE: f64 = 5.5e-9;
pub const PER_CHECKED_VALUE: f64 = 8e-8;
pub const PER_SAMPLED_MOVE: f64 = 5e-6;
