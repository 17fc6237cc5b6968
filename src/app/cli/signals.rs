//! Turns Ctrl-C and SIGTERM into a request to stop, so that a run can save its state first.

use crate::error::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::flag;
use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

/// The number of the signal that has come, or 0.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// A shell starts a background job with Ctrl-C ignored, and that is to be respected.
pub fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// With `stops_gently`, a signal only asks the job to stop. An MPI launcher allows no time for that.
pub fn catch(stops_gently: bool) -> Result<()> {
    // Passing a limit on file size then shows as a failed write, and is reported like a full disk.
    flag::register(SIGXFSZ, Arc::default()).map_err(failure)?;
    if !stops_gently {
        return Ok(());
    }
    // A second Ctrl-C ends the process at once. A second SIGTERM does not, since `timeout` sends its own twice.
    if !is_ignored(SIGINT) {
        let is_second = Arc::new(AtomicBool::new(false));
        flag::register_conditional_default(SIGINT, is_second.clone()).map_err(failure)?;
        flag::register(SIGINT, is_second).map_err(failure)?;
    }
    for signal in [SIGINT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal)) {
        flag::register_usize(signal, CAUGHT.clone(), signal as usize).map_err(failure)?;
    }
    Ok(())
}

fn failure(cause: std::io::Error) -> Error {
    Error::io("catch signals", cause)
}

pub fn has_come() -> bool {
    CAUGHT.load(Relaxed) != 0
}

/// Dies of the signal, if one has come. Only that tells a shell to end its loop.
pub fn pass_on() {
    if let signal @ 1.. = CAUGHT.load(Relaxed) {
        let _ = signal_hook::low_level::emulate_default_handler(signal as c_int);
    }
}
