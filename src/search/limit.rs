//! How far a plan for a time can go.

/// For the results of each box, and the plan after it.
pub const SECONDS_A_BOX: f64 = 0.05;

/// What keeps a plan for a time from going further.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Time,
    Memory,
    Disk,
    /// The next box is too large for chomp on any machine.
    Size,
}

/// The greatest number up to `most` that passes, given that `least` does, and what stops the next.
pub fn furthest(mut least: u32, most: u32, passes: impl Fn(u32) -> Result<(), Limit>) -> (u32, Limit) {
    let mut failure = (most + 1, Limit::Size);
    let mut step = 1;
    while least + 1 < failure.0 {
        // The steps start small, since a large box is slow to plan.
        let next = (least + step).min(least.midpoint(failure.0));
        match passes(next) {
            Ok(()) => (least, step) = (next, step * 2),
            Err(limit) => failure = (next, limit),
        }
    }
    (least, failure.1)
}
