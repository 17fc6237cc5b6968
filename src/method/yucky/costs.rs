//! One thread's seconds for each step of storing yucky choccy. `cargo bench -- costs` shows how well they fit.

pub const PER_POSITION: f64 = 5e-7;
/// On two threads, all told, for a quick estimate.
pub const ROUGHLY_PER_LAYER: f64 = 1e-7;
