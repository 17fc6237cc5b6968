//! One thread's seconds for each step of the block method. `cargo bench -- costs` shows how well they fit.

/// To visit a child's row.
pub const PER_VISIT: f64 = 1.5e-9;
/// To read a byte of an arm state back from the table.
pub const PER_RELOADED_BYTE: f64 = 8e-9;
/// How many times as long the solving takes past memory.
pub const SLOWING_IN_WAVES: f64 = 1.25;
pub const SERIAL_SHARE: f64 = 0.008;
/// No oblong box is quicker than this.
pub const LEAST_PER_POSITION: f64 = 9e-10;

/// A block's work, in visits. These choose a table's spine, which its header records.
pub mod visits {
    pub const PER_BLOCK: f64 = 4000.0;
    pub const PER_ROW: f64 = 20.0;
    pub const COLUMNS_PER_VISIT: f64 = 200.0;
}
