//! What the hand-written protocols between threads are built from. `tests/interleavings.rs` swaps in loom's own.

#[cfg(feature = "app")]
pub use std::sync::atomic::AtomicBool;
pub use std::sync::atomic::AtomicU64;
pub use std::sync::{Arc, Condvar, Mutex, OnceLock};

/// A panic in one thread ends the whole job, so a poisoned lock needs no handling of its own.
pub fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Adds to a count, unless that would take it past `room`. Relaxed: nothing is handed over with it.
pub fn take_room(used: &AtomicU64, bytes: u64, room: u64) -> bool {
    use std::sync::atomic::Ordering::Relaxed;
    loop {
        let before = used.load(Relaxed);
        if before + bytes > room {
            return false;
        } else if used.compare_exchange_weak(before, before + bytes, Relaxed, Relaxed).is_ok() {
            return true;
        }
    }
}
