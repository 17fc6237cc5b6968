//! How much memory this process may take.

use rustix::process::{Resource, getrlimit};
use std::path::Path;
use sysinfo::{MemoryRefreshKind, System};

/// The most memory that the machine, the control group and `ulimit` leave for `threads` threads.
pub fn available_memory(threads: usize) -> u64 {
    let mut machine = System::new();
    machine.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    // Only Linux has control groups. Elsewhere their files are absent.
    let read = |path: &Path| std::fs::read_to_string(path).ok();
    let group = read(Path::new("/proc/self/cgroup")).and_then(|groups| cgroup_room(&groups, read));
    let left = address_limits().map(|(limit, each)| limit.saturating_sub((threads as u64 + HELPER_THREADS) * each));
    // On macOS "available" takes in other programs' active pages, which "used" does too.
    let unused = machine.total_memory().saturating_sub(machine.used_memory());
    left.chain(group).fold(machine.available_memory().min(unused), u64::min)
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

/// The budget of a run that is given none.
pub fn default_budget(available: u64) -> u64 {
    available / 5 * 4
}

/// The limit of `ulimit`, if that is what keeps the memory down to this budget.
pub fn limit_behind(budget: u64) -> Option<u64> {
    let threads = super::cores().min(most_threads()) as u64 + HELPER_THREADS;
    address_limits()
        .filter(|&(limit, each)| budget >= default_budget(limit.saturating_sub(threads * each)))
        .map(|(limit, _)| limit)
        .min()
}
