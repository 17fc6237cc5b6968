//! The binary's allocator: the system's, until a run with memory to spare asks for mimalloc.
//!
//! mimalloc uses huge pages and keeps what is freed. That speeds the block method up, but takes up to a fifth more
//! memory, and so would break a tight budget.

use super::switch::Switch;
use mimalloc::MiMalloc;
use rustix::process::{Resource, getrlimit};
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicBool;

/// On while new blocks come from mimalloc.
static MIMALLOC: Switch = Switch { is_on: AtomicBool::new(false), has_been_on: AtomicBool::new(false) };

/// How long mimalloc keeps freed pages. It must outlast a wave, or the kernel clears the same pages again and again.
const PURGE_DELAY_MS: std::ffi::c_long = 20_000;

/// The allocator of the `chomp` binary.
pub struct Allocator;

/// Has no effect in a program that uses another allocator.
pub fn prefer_speed() {
    // mimalloc reserves address space by the gigabyte, which would starve the rest of the process under these limits.
    if [Resource::As, Resource::Data].into_iter().all(|resource| getrlimit(resource).current.is_none()) {
        // SAFETY: nothing uses mimalloc before the first call, and a later one stores the same value.
        unsafe { mimalloc::sys::mi_option_set(mimalloc::sys::mi_option_purge_delay, PURGE_DELAY_MS) };
        MIMALLOC.turn_on();
    }
}

/// Goes back to the system's allocator, for a later job that has less to spare.
pub fn prefer_thrift() {
    if MIMALLOC.turn_off() {
        // Each thread has a heap of its own.
        rayon::broadcast(|_| release_freed_memory());
    }
}

pub fn release_freed_memory() {
    if MIMALLOC.has_been_on() {
        // SAFETY: it has no preconditions.
        unsafe { mimalloc::sys::mi_collect(true) }
    }
}

fn is_mimallocs(block: *mut u8) -> bool {
    // SAFETY: it only looks the address up, and takes any.
    MIMALLOC.has_been_on() && unsafe { mimalloc::sys::mi_any_heap_contains(block.cast()) }
}

// SAFETY: each call is passed on unchanged, and a block always goes back to the allocator that made it.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { if MIMALLOC.is_on() { MiMalloc.alloc(layout) } else { System.alloc(layout) } }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { if MIMALLOC.is_on() { MiMalloc.alloc_zeroed(layout) } else { System.alloc_zeroed(layout) } }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe {
            if is_mimallocs(block) {
                MiMalloc.realloc(block, layout, size)
            } else {
                System.realloc(block, layout, size)
            }
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { if is_mimallocs(block) { MiMalloc.dealloc(block, layout) } else { System.dealloc(block, layout) } }
    }
}
