//! Plans, runs, resumes and repairs the making of a table.

mod arm_cache;
pub mod cluster;
mod drivers;
pub mod engine;
pub mod estimate;
mod ledger;
#[cfg(feature = "mpi")]
pub mod mpi;
mod peaks;
pub mod plan;
mod replay;
pub mod run;
mod shares;
pub mod shelf;
mod target;
pub mod waves;

use crate::error::{Error, ErrorKind, Result};
use crate::index::bound::Bound;
use crate::progress::Progress;
use crate::solve::kernel::Kernel;
use crate::system;
use std::path::Path;

pub const MAX_THREADS: usize = 1024;

/// How to run [`generate`]. Start from the default, and set what you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The number of worker threads. The default is one for each core.
    pub threads: Option<usize>,
    /// The memory budget in bytes. The default is four fifths of what the machine, cgroup and `ulimit` leave.
    pub memory: Option<u64>,
    pub(crate) force_blocks: bool,
    /// A plan may be for a larger machine than this one.
    pub(crate) plan_only: bool,
    /// Check the stored layers first, and rebuild from the first bad one.
    pub(crate) repair: bool,
    pub(crate) rebuild_from: Option<u32>,
}

/// Makes the table at `path` cover `bound`: creates it, resumes it or grows it. If it does already, nothing changes.
///
/// Each layer is committed atomically, so the process may be killed at any moment.
///
/// # Errors
/// [`BadInput`](ErrorKind::BadInput) for a bound past the limits; [`NoTable`](ErrorKind::NoTable) if the path holds
/// something else, or a table that `bound` would cut; [`InUse`](ErrorKind::InUse); [`Resources`](ErrorKind::Resources);
/// [`Damaged`](ErrorKind::Damaged) if a layer that it reads back is bad; [`Io`](ErrorKind::Io).
pub fn generate(path: impl AsRef<Path>, bound: &Bound, options: &Options, progress: &dyn Progress) -> Result<()> {
    run::lead(path.as_ref(), bound, options, None, progress)
}

impl Options {
    pub(crate) fn means(&self, ranks: usize) -> Result<plan::Means> {
        let threads = self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::bad_input(format!("the number of threads must be from 1 to {MAX_THREADS}")));
        }
        let available = system::available_memory(threads);
        let memory =
            self.memory.map_or(available / 5 * 4, |asked| if self.plan_only { asked } else { asked.min(available) });
        Ok(plan::Means { memory, threads, ranks, kernel: Kernel::choose()?, planes: 1 })
    }
}

/// Runs `work` in a pool of its own, so that the caller's use of rayon is not affected.
pub(crate) fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(no_threads)?.install(work)
}

pub(crate) fn no_threads(cause: rayon::ThreadPoolBuildError) -> Error {
    Error::new(ErrorKind::Resources, format!("cannot start the worker threads: {cause}. Lower --threads"))
}
