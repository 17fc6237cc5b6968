//! How long jobs report to whoever is watching.

use crate::error::{Error, Result};
use std::time::Duration;

/// Receives news of a long job, from any thread. Every method does nothing by default, and `()` ignores all news.
pub trait Progress: Sync {
    /// The next job to start is expected to take this long.
    fn planned(&self, _time: Duration) {}

    /// The job covers `total` positions in layers up to `last_layer`, and `done` of them need no work.
    fn start(&self, _total: u64, _done: u64, _last_layer: u32) {}

    /// This many more positions are done.
    fn advance(&self, _positions: u64) {}

    /// Every layer up to this one is finished for good.
    fn committed(&self, _layer: u32) {}

    /// A sentence for the user.
    fn note(&self, _message: &str) {}

    /// Asked often. Once it is true, the job ends with [`Cancelled`](crate::ErrorKind::Cancelled), and can be resumed.
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Progress for () {}

pub(crate) fn check_cancelled(progress: &dyn Progress) -> Result<()> {
    if progress.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
}
