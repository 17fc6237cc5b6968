//! The operating system: what it lets this process have, and its locks.

mod allocator;

pub use allocator::{Allocator, prefer_speed, prefer_thrift, release_freed_memory};
use rustix::process::{Resource, getrlimit};
use std::path::Path;

/// A panic in one thread ends the whole job, so a poisoned lock needs no handling of its own.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

pub fn open_file_limit() -> u64 {
    getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}

/// The free bytes on the disk that holds, or would hold, `path`.
pub fn free_disk(path: &Path) -> u64 {
    let stats = path.ancestors().chain([Path::new(".")]).find_map(|path| rustix::fs::statvfs(path).ok());
    stats.map_or(u64::MAX, |stats| stats.f_bavail.saturating_mul(stats.f_frsize))
}

/// The most memory that the machine, the control group and `ulimit` leave for `threads` threads.
pub fn available_memory(threads: usize) -> u64 {
    const UNKNOWN_MACHINE: u64 = 4 << 30;
    let read = |path: &Path| std::fs::read_to_string(path).ok();
    let machine = read(Path::new("/proc/meminfo")).and_then(|text| {
        let line = text.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
        Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
    });
    let group = read(Path::new("/proc/self/cgroup")).and_then(|groups| cgroup_limit(&groups, read));
    // These limits count address space, of which each thread's stack and allocator arena reserve much and use little.
    let reserved =
        [(Resource::As, (threads as u64 + 4) * (80 << 20)), (Resource::Data, (threads as u64 + 4) * (8 << 20))];
    let limits =
        reserved.map(|(resource, reserved)| getrlimit(resource).current.map(|limit| limit.saturating_sub(reserved)));
    limits.into_iter().chain([group]).flatten().fold(machine.unwrap_or(UNKNOWN_MACHINE), u64::min)
}

/// The tightest memory limit on our control group or one above it, in version 1 or 2.
fn cgroup_limit(groups: &str, read: impl Fn(&Path) -> Option<String>) -> Option<u64> {
    let mut limits = Vec::new();
    for line in groups.lines() {
        let (root, files, group): (_, &[&str], _) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("/sys/fs/cgroup", &["memory.max", "memory.high"], group),
            [_, "memory", group] => ("/sys/fs/cgroup/memory", &["memory.limit_in_bytes"], group),
            _ => continue,
        };
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let limit = |file: &&str| read(&Path::new(root).join(group).join(file))?.trim().parse::<u64>().ok();
            limits.extend(files.iter().filter_map(limit));
        }
    }
    limits.into_iter().min()
}

/// The memory that this process has in use, where the system tells.
pub fn resident_memory() -> Option<u64> {
    let pages: u64 = std::fs::read_to_string("/proc/self/statm").ok()?.split(' ').nth(1)?.parse().ok()?;
    Some(pages * rustix::param::page_size() as u64)
}

#[test]
fn the_tightest_enclosing_cgroup_counts() {
    let read = |path: &Path| match path.to_str()? {
        "/sys/fs/cgroup/job/step/memory.max" => Some("max\n".into()),
        "/sys/fs/cgroup/job/memory.max" => Some("500\n".into()),
        "/sys/fs/cgroup/memory.max" => Some("900\n".into()),
        "/sys/fs/cgroup/memory/old/memory.limit_in_bytes" => Some("700\n".into()),
        _ => None,
    };
    assert_eq!(cgroup_limit("0::/job/step\n", read), Some(500));
    assert_eq!(cgroup_limit("5:cpu:/job\n4:memory:/old\n", read), Some(700));
    assert_eq!(cgroup_limit("5:cpu:/job\n", read), None);
}
