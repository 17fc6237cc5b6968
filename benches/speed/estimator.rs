//! Estimates, on one core, how long a program would take on many.
//!
//! The program is held to one CPU, in time slices so short that its threads advance together. While `k` of them can
//! run, a second of that CPU stands for `1 / min(k, cores)` of a second on the larger machine. So it sees serial parts,
//! uneven shares, barriers and extra work. It does not see memory bandwidth, caches or disks.
//!
//! It needs root, and Linux 6.12 or later, which lets a process ask for its slices.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

const SLICE: Duration = Duration::from_micros(100);
/// Each time that the watcher wakes, the scheduler chooses again.
const WAKING: Duration = Duration::from_micros(200);
const WAKINGS_A_COUNT: u32 = 20;

pub struct Estimate {
    pub cpu_seconds: f64,
    pub seconds: f64,
    pub mib: f64,
}

fn checked(result: impl Into<i64>) -> io::Result<()> {
    if result.into() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// For the calling thread, and for what it starts.
fn schedule(policy: i32, priority: u32, slice: Duration) -> io::Result<()> {
    // SAFETY: all zeros is a valid `sched_attr`, and the kernel reads only the size that it states.
    unsafe {
        let mut attributes: libc::sched_attr = std::mem::zeroed();
        attributes.size = size_of_val(&attributes) as u32;
        attributes.sched_policy = policy as u32;
        attributes.sched_priority = priority;
        attributes.sched_runtime = slice.as_nanos() as u64;
        checked(libc::syscall(libc::SYS_sched_setattr, 0, &attributes, 0))
    }
}

fn stay_on_this_cpu() -> io::Result<()> {
    // SAFETY: all zeros is an empty set, and its size is given.
    unsafe {
        let mut cpus: libc::cpu_set_t = std::mem::zeroed();
        libc::CPU_SET(libc::sched_getcpu() as usize, &mut cpus);
        checked(libc::sched_setaffinity(0, size_of_val(&cpus), &cpus))
    }
}

fn cpu_seconds(process: i32) -> Option<f64> {
    let mut clock = 0;
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: both pointers are to live values.
    let is_read =
        unsafe { libc::clock_getcpuclockid(process, &mut clock) == 0 && libc::clock_gettime(clock, &mut time) == 0 };
    is_read.then_some(time.tv_sec as f64 + time.tv_nsec as f64 / 1e9)
}

fn runnable_threads(process: i32) -> usize {
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let states = threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("stat")).ok());
    states.filter(|state| state.rsplit_once(") ").is_some_and(|(_, rest)| rest.starts_with('R'))).count()
}

/// The peak memory of a process that has ended well, or `None` if it still runs.
fn ended(process: i32) -> Option<f64> {
    let mut status = 0;
    // SAFETY: all zeros is a valid `rusage`, and both pointers are to live values.
    let (found, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(process, &mut status, libc::WNOHANG, &mut usage), usage)
    };
    assert_eq!(status, 0, "the program failed");
    (found != 0).then_some(usage.ru_maxrss as f64 / 1024.0)
}

pub fn estimate(command: &mut Command, cores: usize) -> io::Result<Estimate> {
    let watch = || {
        stay_on_this_cpu()?;
        // The watcher must wake on time, and count the threads while none of them runs.
        schedule(libc::SCHED_FIFO, 1, Duration::ZERO)?;
        // SAFETY: a system call is safe between `fork` and `exec`.
        unsafe { command.pre_exec(|| schedule(libc::SCHED_OTHER, 0, SLICE)) };
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.id() as i32;
        let mut estimate = Estimate { cpu_seconds: 0.0, seconds: 0.0, mib: 0.0 };
        loop {
            (0..WAKINGS_A_COUNT).for_each(|_| std::thread::sleep(WAKING));
            if let Some(now) = cpu_seconds(process) {
                estimate.seconds += (now - estimate.cpu_seconds) / runnable_threads(process).clamp(1, cores) as f64;
                estimate.cpu_seconds = now;
            }
            if let Some(mib) = ended(process) {
                return Ok(Estimate { mib, ..estimate });
            }
        }
    };
    // On a thread of its own, so that the later parts of the benchmark have every CPU again.
    std::thread::scope(|scope| scope.spawn(watch).join().expect("the watcher does not panic"))
}
