//! Plans, runs, resumes and repairs the making of a table. It knows a method only by its trait.

pub mod assembly;
mod backlog;
pub mod checkpoint;
pub mod cluster;
mod commit;
mod coverage;
pub mod ledger;
#[cfg(feature = "mpi")]
pub mod mpi;
pub mod options;
pub mod pace;
mod plan;
pub mod pulse;
mod repair;
pub mod run;
pub mod search;
pub mod survey;
pub mod target;
pub mod time_left;
pub mod unstored;
pub mod value_search;

pub use options::Options;
pub use plan::{Plan, plan};

use crate::error::Result;
use crate::game::Bound;
use crate::progress::Progress;
use std::path::Path;

/// Makes the table at `path` cover `bound`: creates it, resumes it or grows it. If it does already, nothing changes.
///
/// Each layer is committed atomically, so the process may be killed at any moment.
///
/// # Errors
/// [`BadInput`](crate::ErrorKind::BadInput) for a bound past the limits; [`NoTable`](crate::ErrorKind::NoTable) if the
/// path holds something else, a table that `bound` would cut, or a growth that it would discard;
/// [`InUse`](crate::ErrorKind::InUse); [`Resources`](crate::ErrorKind::Resources);
/// [`Damaged`](crate::ErrorKind::Damaged) if a layer that it reads back is bad; [`Io`](crate::ErrorKind::Io);
/// [`Cancelled`](crate::ErrorKind::Cancelled).
pub fn generate(path: impl AsRef<Path>, bound: &Bound, options: &Options, progress: &dyn Progress) -> Result<()> {
    run::lead(path.as_ref(), Some(bound), options, None, progress)
}

/// Finishes the table at `path`, or with [`Options::repair`] repairs it. The table knows its own bound and values.
///
/// # Errors
/// As for [`generate`].
pub fn resume(path: impl AsRef<Path>, options: &Options, progress: &dyn Progress) -> Result<()> {
    run::lead(path.as_ref(), None, options, None, progress)
}
