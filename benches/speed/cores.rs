//! The gain on 8, 32 and 128 cores, as one thread's time over an [estimate](crate::estimator).
//!
//! It takes half an hour. `CHOMP_BENCH_JOB=10x56` keeps only the jobs that have that text.

use crate::estimator::estimate;
use crate::runs::{Scratch, measure};
use std::hint::black_box;
use std::process::Command;

const CORES: [usize; 3] = [8, 32, 128];
/// Set to a number of threads and a serial share, it makes this program the one whose scaling is known.
const KNOWN_PROGRAM: &str = "CHOMP_BENCH_KNOWN_PROGRAM";

const JOBS: [&str; 10] = [
    "search --fresh --box 19x22",
    "search --fresh --box 10x56",
    "search --fresh --box 6x250",
    "generate --box 19x19",
    "generate --box 10x46",
    "generate --box 6x170",
    "generate --squares 115",
    "search --fresh --box 4x1800",
    "generate --box 15x15 --values",
    "generate --box 3x3x25",
];

/// Each step waits for the last, in registers, so that it takes as long in the serial part as in any thread.
#[inline(never)]
fn work(share: f64) -> u64 {
    const STEPS: f64 = 2e9;
    black_box((0..(STEPS * share) as u64).fold(1_u64, |value, step| value.wrapping_mul(value) ^ step))
}

/// Returns whether this process was started to be that program.
pub fn run_known_program() -> bool {
    let Ok(setting) = std::env::var(KNOWN_PROGRAM) else { return false };
    let (threads, serial_share) = setting.split_once(' ').expect("it has two numbers");
    let [threads, serial_share] = [threads, serial_share].map(|number| number.parse::<f64>().expect("it is a number"));
    work(serial_share);
    std::thread::scope(|scope| {
        (0..threads as usize).for_each(|_| drop(scope.spawn(|| work((1.0 - serial_share) / threads))))
    });
    true
}

/// A program with no serial part shows what the estimator's own switching of threads costs.
fn check_estimator() -> std::io::Result<()> {
    const TOLERANCE: f64 = 0.2;
    let known = |threads: usize, serial_share: f64| {
        let mut command = Command::new(std::env::current_exe().expect("this program has a path"));
        command.env(KNOWN_PROGRAM, format!("{threads} {serial_share}"));
        command
    };
    let alone = measure(&mut known(1, 0.0)).seconds;
    for (cores, serial_share) in [(32, 0.0), (128, 0.0), (32, 0.05)] {
        let estimate = estimate(&mut known(cores, serial_share), cores)?;
        let busy = estimate.cpu_seconds / estimate.seconds;
        let expected = 1.0 / (serial_share + (1.0 - serial_share) / cores as f64);
        println!(
            "a serial share of {serial_share} on {cores} cores: {busy:.1} are busy, and {expected:.1} should be; \
             {:.2} times the CPU time; gain {:.1}",
            estimate.cpu_seconds / alone,
            alone / estimate.seconds
        );
        assert!(serial_share == 0.0 || (busy / expected - 1.0).abs() < TOLERANCE, "the estimator is wrong here");
    }
    Ok(())
}

pub fn run() {
    if let Err(cause) = check_estimator() {
        return println!("skipped: it needs root, and Linux 6.12 or later ({cause})");
    }
    let wanted = std::env::var("CHOMP_BENCH_JOB").unwrap_or_default();
    for job in JOBS.iter().filter(|job| job.contains(&wanted)) {
        let on = |threads: usize, place: &Scratch| {
            let mut command = place.chomp(&format!("{job} --threads {threads} --memory 12GiB"));
            command.current_dir(place.0.path());
            command
        };
        let alone = measure(&mut on(1, &Scratch::new()));
        println!("{job}: one thread {alone}");
        for cores in CORES {
            let estimate = estimate(&mut on(cores, &Scratch::new()), cores).expect("it has worked before");
            println!(
                "  {cores} cores: gain {:.1}; {:.1} are busy; {:.2} times the CPU time; {:.1} MiB more a thread",
                alone.seconds / estimate.seconds,
                estimate.cpu_seconds / estimate.seconds,
                estimate.cpu_seconds / alone.seconds,
                (estimate.mib - alone.mib) / (cores - 1) as f64
            );
        }
    }
}
