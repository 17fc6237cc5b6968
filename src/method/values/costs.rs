//! One thread's seconds for each step of finding values. `cargo bench -- costs` shows how well they fit.

pub const PER_MOVE: f64 = 1.3e-9;
/// A move whose result is numbered by itself, not with sixteen others.
pub const PER_LONE_MOVE: f64 = 1e-8;
pub const PER_BLOCK: f64 = 1e-5;
pub const PER_STORED_POSITION: f64 = 3e-8;
/// To have the kernel map it, and to read it again from memory.
pub const PER_SWEPT_BYTE: f64 = 2e-9;
pub const SERIAL_SHARE: f64 = 0.012;

/// For a position, and for each of its rows and vectors.
pub mod sweep {
    pub const PER_POSITION: f64 = 1.4e-8;
    pub const PER_ROW: f64 = 3.5e-9;
    pub const PER_VECTOR: f64 = 2.5e-9;
}
