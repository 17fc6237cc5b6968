//! A switch that remembers whether it has ever been on.

use crate::system::sync::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub struct Switch {
    pub is_on: AtomicBool,
    pub has_been_on: AtomicBool,
}

impl Switch {
    pub fn turn_on(&self) {
        self.has_been_on.store(true, Relaxed);
        // Release: whoever sees the switch on also sees the line above, and all that was prepared before it.
        self.is_on.store(true, Release);
    }

    /// Returns whether it was on.
    pub fn turn_off(&self) -> bool {
        // Relaxed: to see this late is only to use what was prepared for a little longer.
        self.is_on.swap(false, Relaxed)
    }

    pub fn is_on(&self) -> bool {
        // Acquire: pairs with `turn_on`.
        self.is_on.load(Acquire)
    }

    /// True in a thread that has seen the switch on, and in any thread that such a one has handed something to.
    pub fn has_been_on(&self) -> bool {
        // Relaxed: it is never cleared, and the handing over orders it.
        self.has_been_on.load(Relaxed)
    }
}
