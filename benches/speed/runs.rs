//! Times whole processes.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

pub const CHOMP: &str = env!("CARGO_BIN_EXE_chomp");

#[derive(Clone, Copy)]
pub struct Run {
    pub seconds: f64,
    /// The peak of the largest process.
    pub mib: f64,
    /// From the disk.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only a part for Linux reads it"))]
    pub read_mib: f64,
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.3} s, {:.0} MiB", self.seconds, self.mib)
    }
}

/// A child's peak memory starts from its parent's, which an earlier part may have raised.
fn forget_own_peak() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it has no preconditions.
    unsafe {
        libc::malloc_trim(0);
    }
    std::fs::write("/proc/self/clear_refs", "5").expect("Linux resets the peak");
}

pub fn measure(command: &mut Command) -> Run {
    forget_own_peak();
    let started = Instant::now();
    let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("it starts").id();
    // SAFETY: all zeros is a valid `rusage`, and both pointers are to live values.
    let (status, usage) = unsafe {
        let mut status = 0;
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::wait4(process as i32, &mut status, 0, &mut usage);
        (status, usage)
    };
    assert!(ExitStatus::from_raw(status).success(), "{command:?} failed");
    Run {
        seconds: started.elapsed().as_secs_f64(),
        mib: usage.ru_maxrss as f64 / 1024.0,
        read_mib: usage.ru_inblock as f64 / 2048.0,
    }
}

/// Runs the contestants in turn, three times over, and keeps each one's best.
pub fn best_of_three<const N: usize>(contestants: [&dyn Fn() -> Run; N]) -> [Run; N] {
    let rounds = [(); 3].map(|()| contestants.map(|contestant| contestant()));
    std::array::from_fn(|at| {
        rounds.iter().map(|round| round[at]).min_by(|a, b| a.seconds.total_cmp(&b.seconds)).expect("there are three")
    })
}

pub fn time<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let started = Instant::now();
    let result = work();
    (started.elapsed().as_secs_f64(), result)
}

/// A table in a temporary directory.
pub struct Scratch(pub tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("there is room"))
    }

    /// Generates with two threads unless the flags say otherwise.
    pub fn generated(flags: &str) -> (Self, Run) {
        let table = Self::new();
        let threads = if flags.contains("--threads") { "" } else { " --threads 2" };
        let run = measure(&mut table.chomp(&format!("generate {flags}{threads}")));
        (table, run)
    }

    pub fn chomp(&self, words: &str) -> Command {
        let mut command = Command::new(CHOMP);
        command.args(words.split(' ')).env("CHOMP_TABLE", self.0.path());
        command
    }

    pub fn output(&self, words: &str) -> String {
        String::from_utf8(self.chomp(words).output().expect("it runs").stdout).expect("it is text")
    }

    pub fn info(&self) -> serde_json::Value {
        serde_json::from_str(&self.output("info --json")).expect("it is JSON")
    }

    pub fn figure(&self, name: &str) -> f64 {
        self.info()[name].as_f64().expect("it is a number")
    }
}

pub fn generate(flags: &str) -> Run {
    Scratch::generated(flags).1
}
