//! The operating system: what it lets this process have, and its locks.

#[cfg(feature = "app")]
pub mod allocator;
pub mod files;
pub mod locks;
pub mod pages;

use rustix::process::{Resource, getrlimit};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static OWNS_PROCESS: AtomicBool = AtomicBool::new(false);

/// Lets jobs tune the allocator. That cannot be undone, so only the `chomp` command may call it.
#[cfg(feature = "app")]
pub fn own_process() {
    OWNS_PROCESS.store(true, Relaxed);
}

/// A panic in one thread ends the whole job, so a poisoned lock needs no handling of its own.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// The processor time that all this process's threads have used.
pub fn cpu_seconds() -> f64 {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}

pub fn open_file_limit() -> u64 {
    getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}

/// The free bytes on the disk that holds, or would hold, `path`.
pub fn free_disk(path: &Path) -> u64 {
    // Through the C library, where a test can stand in for another file system.
    let stats_of = |path: &Path| {
        let path = std::ffi::CString::new(path.as_os_str().as_encoded_bytes()).ok()?;
        // SAFETY: all zeros is a valid `statvfs`, and both pointers are to live values.
        unsafe {
            let mut stats: libc::statvfs = std::mem::zeroed();
            (libc::statvfs(path.as_ptr(), &mut stats) == 0).then_some(stats)
        }
    };
    let stats = path.ancestors().chain([Path::new(".")]).find_map(stats_of);
    // A file system that reports no size, as ramfs and many FUSE mounts do, is not known to be full.
    stats.filter(|stats| stats.f_blocks > 0).map_or(u64::MAX, |stats| stats.f_bavail.saturating_mul(stats.f_frsize))
}

/// Whether two paths are, or would be, on one disk.
pub fn is_same_disk(one: &Path, other: &Path) -> bool {
    let device =
        |path: &Path| path.ancestors().chain([Path::new(".")]).find_map(|path| Some(path.metadata().ok()?.dev()));
    device(one) == device(other)
}

/// Whether files in `directory` are held in memory.
pub fn is_in_memory(directory: &Path) -> bool {
    const TMPFS: u32 = 0x0102_1994;
    const RAMFS: u32 = 0x8584_58f6;
    let stats = directory.ancestors().chain([Path::new(".")]).find_map(|path| rustix::fs::statfs(path).ok());
    stats.is_some_and(|stats| [TMPFS, RAMFS].contains(&(stats.f_type as u32)))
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

/// The most memory that the machine, the control group and `ulimit` leave for `threads` threads.
pub fn available_memory(threads: usize) -> u64 {
    const UNKNOWN_MACHINE: u64 = 4 << 30;
    let read = |path: &Path| std::fs::read_to_string(path).ok();
    let machine = read(Path::new("/proc/meminfo")).and_then(|text| {
        let line = text.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
        Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
    });
    let group = read(Path::new("/proc/self/cgroup")).and_then(|groups| cgroup_room(&groups, read));
    let left = address_limits().map(|(limit, each)| limit.saturating_sub((threads as u64 + HELPER_THREADS) * each));
    left.chain(group).fold(machine.unwrap_or(UNKNOWN_MACHINE), u64::min)
}

/// Beside the workers: the main thread, and those that commit, save and keep time.
const HELPER_THREADS: u64 = 4;

/// Each limit of `ulimit` on address space, and how much of it a thread's stack and allocator arena reserve.
fn address_limits() -> impl Iterator<Item = (u64, u64)> {
    let limit = |(resource, each)| Some((getrlimit(resource).current?, each));
    [(Resource::As, 80 << 20), (Resource::Data, 8 << 20)].into_iter().filter_map(limit)
}

/// The most threads whose reserved addresses leave three quarters of what `ulimit` allows.
pub fn most_threads() -> usize {
    address_limits().map(|(limit, each)| (limit / 4 / each).max(1) as usize).min().unwrap_or(usize::MAX)
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The least memory that is left under the limit of our control group or one above it, in version 1 or 2.
fn cgroup_room(groups: &str, read: impl Fn(&Path) -> Option<String>) -> Option<u64> {
    let mut rooms = Vec::new();
    for line in groups.lines() {
        let (root, limits, usage, prefix, group): (_, &[&str], _, _, _) =
            match line.splitn(3, ':').collect::<Vec<_>>()[..] {
                [_, "", group] => ("/sys/fs/cgroup", &["memory.max", "memory.high"], "memory.current", "", group),
                [_, "memory", group] => {
                    ("/sys/fs/cgroup/memory", &["memory.limit_in_bytes"], "memory.usage_in_bytes", "total_", group)
                }
                _ => continue,
            };
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let text = |file: &str| read(&Path::new(root).join(group).join(file));
            let number = |file: &str| text(file)?.trim().parse::<u64>().ok();
            // Cached files count as usage, but the kernel drops them before it enforces the limit.
            let stats = text("memory.stat").unwrap_or_default();
            let cached = stats.lines().filter_map(|line| match line.strip_prefix(prefix)?.split_once(' ')? {
                ("active_file" | "inactive_file", bytes) => bytes.parse::<u64>().ok(),
                _ => None,
            });
            let used = number(usage).unwrap_or(0).saturating_sub(cached.sum());
            rooms.extend(limits.iter().filter_map(|file| number(file)).map(|limit| limit.saturating_sub(used)));
        }
    }
    rooms.into_iter().min()
}

#[test]
fn the_enclosing_cgroup_with_least_room_counts() {
    let read = |path: &Path| match path.to_str()? {
        "/sys/fs/cgroup/job/step/memory.max" => Some("max\n".into()),
        "/sys/fs/cgroup/job/memory.max" => Some("500\n".into()),
        "/sys/fs/cgroup/busy/memory.max" => Some("800\n".into()),
        "/sys/fs/cgroup/busy/memory.current" => Some("700\n".into()),
        "/sys/fs/cgroup/busy/memory.stat" => Some("anon 550\ninactive_file 100\nactive_file 50\n".into()),
        "/sys/fs/cgroup/memory.max" => Some("900\n".into()),
        "/sys/fs/cgroup/memory/old/memory.limit_in_bytes" => Some("700\n".into()),
        _ => None,
    };
    assert_eq!(cgroup_room("0::/job/step\n", read), Some(500));
    assert_eq!(cgroup_room("0::/busy\n", read), Some(250));
    assert_eq!(cgroup_room("5:cpu:/job\n4:memory:/old\n", read), Some(700));
    assert_eq!(cgroup_room("5:cpu:/job\n", read), None);
}

pub use files::{directory_of, file_number, is_absent, sync_name};
pub use locks::Holder;
pub use pages::{Pages, rounded_to_pages};
