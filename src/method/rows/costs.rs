//! One thread's seconds for each step of the row method. `cargo bench -- costs` shows how well they fit.

pub const PER_POSITION: f64 = 8e-11;
pub const PER_LOSS: f64 = 3e-8;
pub const PER_STORED_LOSS: f64 = 1.4e-8;
pub const PER_STORED_HEAD_AND_AREA: f64 = 2e-9;
/// For the threads to meet. It grows with the root of their number.
pub const PER_BAND: f64 = 1e-4;
/// To have the kernel map and clear a byte.
pub const PER_NEW_BYTE: f64 = 5e-10;
pub const PER_WRITTEN_BYTE: f64 = 1.2e-9;
/// Of all the work: starting, ending, and the waits that the model of bands leaves out.
pub const SERIAL_SHARE: f64 = 0.008;
pub const TO_START: f64 = 4e-3;
/// To find a stored loss's rows, when a table is checked.
pub const PER_SUMMARISED_LOSS: f64 = 1.5e-8;
/// On two threads, all told, for a quick estimate.
pub const ROUGHLY_PER_POSITION: f64 = 2e-10;

pub mod strands {
    pub const PER_POSITION_AND_HEAD_ROW: f64 = 1.2e-11;
    pub const PER_HEAD_ROW: f64 = 1.5e-6;
    /// The part of that which one thread at a time does, to deal the head out.
    pub const PER_DEALT_ROW: f64 = 7e-7;
    /// Written, and read back.
    pub const PER_SPILLED_BYTE: f64 = 2e-9;
}

pub mod lists {
    pub const PER_WRITTEN_LOSS: f64 = 4e-9;
    pub const PER_READ_LOSS: f64 = 7e-10;
    pub const PER_LISTED_POSITION: f64 = 1e-12;
    pub const PER_HEAD: f64 = 1e-6;
    /// To find the list that a bite leads to.
    pub const PER_BITE: f64 = 4e-8;
    /// For each rank, at 1 GB/s and with its checksums.
    pub const PER_EXCHANGED_BYTE: f64 = 1.5e-9;
    pub const PER_BYTE_READ_BACK: f64 = 2.5e-10;
    /// The same, once even the short lists have spilled.
    pub const PER_SPILLED_BITE: f64 = 1.5e-6;
}

/// A task's work, by which ranks share a front, in positions.
pub mod shares {
    pub const PER_BITE: f64 = 200.0;
    /// For each position, and each list that is read whole.
    pub const PER_WHOLE_LIST: f64 = 0.015;
}
