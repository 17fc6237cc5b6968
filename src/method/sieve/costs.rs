//! One thread's seconds for each step of the sieve. `cargo bench -- costs` shows how well they fit.

/// A pair is a second and a third row.
pub const PER_PAIR: f64 = 7e-9;
pub const PER_PAIR_AND_WORD: f64 = 1.5e-10;
/// Most sets are scanned only in part, so words past this many count for this share. Fitted to 3x10000 and 3x100000.
pub const WHOLE_WORDS: f64 = 80.0;
pub const SHARE_OF_LATER_WORDS: f64 = 0.04;
pub const PER_LOSS: f64 = 2.5e-8;
pub const PER_BLOCK: f64 = 1.5e-6;
pub const SERIAL_SHARE: f64 = 0.04;
/// On two threads, all told, for a quick estimate.
pub const ROUGHLY_PER_LINE: f64 = 3e-8;
