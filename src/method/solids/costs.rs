//! One thread's seconds for each step of solving solids. `cargo bench -- costs` shows how well they fit.

/// On two threads, all told, for a quick estimate.
pub const ROUGHLY_PER_POSITION: f64 = 1e-7;

pub mod split {
    pub const PER_HEAD_BITE: f64 = 3e-8;
    pub const PER_POSITION: f64 = 2e-9;
    pub const PER_WORD: f64 = 1e-9;
    pub const PER_LOSS: f64 = 1.2e-7;
    pub const PER_TABLE_BYTE: f64 = 3e-9;
    pub const SERIAL_SHARE: f64 = 0.008;
}

pub mod marking {
    pub const PER_POSITION: f64 = 1.5e-7;
    /// For each position too.
    pub const PER_SQUARED_HEIGHT: f64 = 2e-11;
    /// It takes this many slices to keep one more thread busy.
    pub const SLICES_A_THREAD: f64 = 40.0;
}
