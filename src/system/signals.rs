//! Turns the signals that end a run into a request to stop, so that a run can save its state first.

use crate::error::{Error, Result};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
use signal_hook::flag;
use std::ffi::c_int;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};

/// Ctrl-C, `kill`, a dropped connection, and the warnings that schedulers send.
const STOPS: [c_int; 6] = [SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGUSR1, SIGUSR2];

/// The number of the signal that has come, or 0. Relaxed: nothing else is handed over with it.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// A shell starts a background job with Ctrl-C ignored, and `nohup` ignores SIGHUP. That is to be respected.
pub fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// With `stops_gently`, a signal only asks the job to stop.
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
    for signal in STOPS.into_iter().filter(|&signal| !is_ignored(signal)) {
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
    match CAUGHT.load(Relaxed) as c_int {
        0 => {}
        // Dying of this one would dump all of the run's memory to the disk.
        SIGXCPU => std::process::exit(128 + SIGXCPU),
        signal => drop(signal_hook::low_level::emulate_default_handler(signal)),
    }
}
