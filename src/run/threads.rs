//! The worker threads of a job.

use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::method::Resources;
use crate::progress::Progress;
use std::cell::Cell;

thread_local! {
    static IS_OUR_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` on the resources' threads, and says so if they are fewer than were wanted.
///
/// They are a pool of their own, so that the caller's use of rayon is not affected.
pub fn in_pool<T: Send>(
    resources: Resources,
    progress: &dyn Progress,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let Resources { threads, wanted_threads, .. } = resources;
    if IS_OUR_WORKER.get() && rayon::current_num_threads() == threads {
        return work();
    }
    if threads < wanted_threads {
        progress.note(&format!("Using {threads} of {wanted_threads} threads: more would not fit in memory."));
    }
    let start = |thread: rayon::ThreadBuilder| {
        IS_OUR_WORKER.set(true);
        thread.run();
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build_scoped(start, |pool| pool.install(work))
        .map_err(no_threads)?
}

fn no_threads(cause: rayon::ThreadPoolBuildError) -> Error {
    Error::with_remedy(ErrorKind::Resources, format!("cannot start the worker threads: {cause}"), Remedy::FewerThreads)
}
