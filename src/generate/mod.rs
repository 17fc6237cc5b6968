//! The jobs whose output is a table: making, growing and repairing one. It knows a method only by its trait.

mod backlog;
mod commit;
mod coverage;
mod plan;
mod repair;
mod request;
pub mod steps;
pub mod table_plan;
pub mod target;

pub use plan::{Plan, plan};

use crate::error::Result;
use crate::game::Bound;
use crate::progress::Progress;
use crate::run::{Options, Reading};
use crate::table::{STAGING, has_generator};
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
    steps::lead(path.as_ref(), Some(bound), options, None, progress)
}

/// Finishes the table at `path`, or with [`Options::repair`] repairs it. The table knows its own bound and values.
///
/// # Errors
/// As for [`generate`].
pub fn resume(path: impl AsRef<Path>, options: &Options, progress: &dyn Progress) -> Result<()> {
    steps::lead(path.as_ref(), None, options, None, progress)
}

/// How far the generator has come that is writing a table, if one is.
pub fn progress_of(table: &Path) -> Option<Reading> {
    crate::coding::decode(&std::fs::read(table.join(STAGING).join(steps::PROGRESS)).ok()?)
        .filter(|_| has_generator(table))
}

/// For a rank that reads back what rank 0 has stored.
#[cfg(feature = "mpi")]
pub fn open_history(
    table: &Path,
    number: u32,
    chosen: &crate::method::ChosenMethod,
) -> Result<Box<dyn crate::run::collector::History>> {
    use crate::table::{format::Edition, store::Store, view::View};
    let edition = Edition { number, bound: chosen.bound.clone(), layout: chosen.layout.clone() };
    Ok(Box::new(View::with_method(Store::open_reader(table, 1 << 20)?.into(), edition, chosen.method.clone())))
}
