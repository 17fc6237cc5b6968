//! What the hand-written protocols between threads are built from. `tests/interleavings.rs` swaps in loom's own.

#[cfg(feature = "app")]
pub use std::sync::atomic::AtomicBool;
pub use std::sync::atomic::AtomicU64;
pub use std::sync::{Arc, Condvar, Mutex};

/// A panic in one thread ends the whole job, so a poisoned lock needs no handling of its own.
pub fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
