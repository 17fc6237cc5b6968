//! Runs the library's work without the interpreter's lock, in threads that a `fork` cannot strand.

use crate::app::cli::progress::ProgressDisplay;
use crate::error::{Error, Result};
use crate::method::Purpose;
use crate::run::in_pool;
use crate::{Options, Progress};
use pyo3::prelude::*;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// A forked child would have rayon's global pool, but none of its threads. So that pool is never used.
pub fn in_own_pool<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    in_pool(Options::default().resources(Purpose::Summaries)?, &(), work)
}

/// For parallel work that is short enough to need no watching.
pub fn pooled<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    Ok(py.detach(|| in_own_pool(work))?)
}

/// Shows progress if that is wanted, and carries a Ctrl-C to the job.
struct Watch {
    display: Box<dyn Progress>,
    /// Relaxed: nothing else is handed over with it.
    is_interrupted: AtomicBool,
}

impl Progress for Watch {
    fn planned(&self, time: Duration) {
        self.display.planned(time);
    }

    fn start(&self, total: u64, done: u64, last_layer: u32) {
        self.display.start(total, done, last_layer);
    }

    fn advance(&self, positions: u64) {
        self.display.advance(positions);
    }

    fn committed(&self, layer: u32) {
        self.display.committed(layer);
    }

    fn note(&self, message: &str) {
        self.display.note(message);
    }

    fn is_cancelled(&self) -> bool {
        self.is_interrupted.load(Relaxed)
    }
}

/// Runs a job, which starts its own threads, without the interpreter's lock. Python handles signals only on its own thread, so that one keeps asking.
pub fn watched<T: Send>(
    py: Python<'_>,
    shows_progress: bool,
    job: impl FnOnce(&dyn Progress) -> Result<T> + Send,
) -> PyResult<T> {
    py.detach(|| {
        let watch = &Watch {
            display: if shows_progress { Box::new(ProgressDisplay::new()) } else { Box::new(()) },
            is_interrupted: false.into(),
        };
        let (finished, has_finished) = std::sync::mpsc::channel::<()>();
        std::thread::scope(|scope| {
            let worker = scope.spawn(move || (job(watch), finished).0);
            let mut signalled = Ok(());
            while has_finished.recv_timeout(Duration::from_millis(30))
                == Err(std::sync::mpsc::RecvTimeoutError::Timeout)
            {
                signalled = signalled.and_then(|()| Python::attach(|py| py.check_signals()));
                watch.is_interrupted.store(signalled.is_err(), Relaxed);
            }
            let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            signalled.and_then(|()| Ok(result?))
        })
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    threads: Option<usize>,
    memory: Option<String>,
    pub progress: bool,
}

impl Settings {
    pub fn options(&self) -> Result<Options> {
        let size = |text| {
            parse_size::parse_size(text)
                .map_err(|_| Error::bad_input("memory is a number of bytes, or a size such as \"8GiB\""))
        };
        Ok(Options { threads: self.threads, memory: self.memory.as_ref().map(size).transpose()?, ..Options::default() })
    }
}
