//! The operating system: what it lets this process have, its locks and its signals.

#[cfg(feature = "app")]
pub mod allocator;
mod disks;
pub mod files;
mod in_flight;
pub mod locks;
mod memory;
pub mod pages;
#[cfg(feature = "app")]
pub mod signals;
#[cfg(feature = "app")]
mod switch;
pub mod sync;

use rustix::process::{Resource, getrlimit};
use rustix::time::{ClockId, clock_gettime};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// Relaxed: it is set before any other thread starts.
static OWNS_PROCESS: AtomicBool = AtomicBool::new(false);

/// Lets jobs tune the allocator. That cannot be undone, so only the `chomp` command may call it.
#[cfg(feature = "app")]
pub fn own_process() {
    OWNS_PROCESS.store(true, Relaxed);
}

/// The processor time that all this process's threads have used.
pub fn cpu_seconds() -> f64 {
    read_clock(ClockId::ProcessCPUTime).as_secs_f64()
}

/// The processor time that this thread has used.
pub fn thread_time() -> Duration {
    read_clock(ClockId::ThreadCPUTime)
}

fn read_clock(clock: ClockId) -> Duration {
    clock_gettime(clock).try_into().unwrap_or_default()
}

pub fn open_file_limit() -> u64 {
    getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}

/// Shells set the soft limit low for the sake of old programs. If it cannot be raised, it stays.
#[cfg(feature = "app")]
pub fn raise_open_file_limit() {
    /// macOS refuses more.
    const ENOUGH: u64 = 10_240;
    let maximum = getrlimit(Resource::Nofile).maximum;
    let current = Some(maximum.unwrap_or(ENOUGH).min(ENOUGH).max(open_file_limit()));
    let _ = rustix::process::setrlimit(Resource::Nofile, rustix::process::Rlimit { current, maximum });
}

/// Lets the binary's allocator spend memory on speed.
pub fn prefer_speed() {
    #[cfg(feature = "app")]
    if OWNS_PROCESS.load(Relaxed) {
        allocator::prefer_speed();
    }
}

/// Maps every large block by itself, so that history which comes and goes leaves no holes. It costs page faults.
pub fn prefer_thrift() {
    if !OWNS_PROCESS.load(Relaxed) {
        return;
    }
    #[cfg(feature = "app")]
    allocator::prefer_thrift();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it has no preconditions.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 20);
    }
}

/// For a buffer that is about to be filled. A large one gets huge pages, which spare it most of its page faults.
pub fn zeroed_buffer<T: bytemuck::Zeroable>(count: usize) -> Vec<T> {
    const HUGE_PAGE: usize = 2 << 20;
    let mut items: Vec<T> = bytemuck::zeroed_vec(count);
    let start: *mut u8 = items.as_mut_ptr().cast();
    let skipped = start.align_offset(HUGE_PAGE);
    let whole_pages = size_of_val(&items[..]).saturating_sub(skipped) / HUGE_PAGE;
    if whole_pages > 0 && OWNS_PROCESS.load(Relaxed) {
        // SAFETY: the pages lie within the vector, and this advice changes no contents. A kernel may refuse it.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(start.add(skipped).cast(), whole_pages * HUGE_PAGE, libc::MADV_HUGEPAGE);
        }
    }
    items
}

/// Hands freed memory back, which allocators otherwise keep, so that what is resident stays near what is in use.
pub fn release_freed_memory() {
    #[cfg(feature = "app")]
    allocator::release_freed_memory();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it has no preconditions.
    unsafe {
        libc::malloc_trim(0);
    }
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub use disks::{free_disk, is_in_memory, is_same_disk};
pub use files::{directory_of, file_number, is_absent, sync_name};
pub use in_flight::run_in_flight;
pub use locks::Holder;
pub use memory::{available_memory, default_budget, limit_behind, most_threads};
pub use pages::{Pages, rounded_to_pages};
pub use sync::{lock, take_room};
