//! Runs the real binary on tables in temporary directories.

use serde_json::Value;
use std::io::{Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

/// The path of the program under test. `tools/test-arm` names another.
pub fn chomp() -> String {
    std::env::var("CHOMP_UNDER_TEST").unwrap_or_else(|_| env!("CARGO_BIN_EXE_chomp").into())
}

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// As a shell gives it.
fn code_of(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap())
}

impl Ran {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let input = input.to_vec();
        std::thread::spawn(move || stdin.write_all(&input));
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!err.contains("panicked"), "{err}");
        Self { code: code_of(output.status), out, err }
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}", self.err);
        self.out
    }

    #[track_caller]
    pub fn fails(self, code: i32, saying: &str) -> Self {
        assert!(self.code == code && self.err.contains(saying), "exit {}: {}", self.code, self.err);
        self
    }
}

pub struct Site {
    pub directory: tempfile::TempDir,
    pub table: PathBuf,
}

impl Site {
    pub fn empty() -> Self {
        let directory = tempfile::tempdir().unwrap();
        Self { table: directory.path().join("table"), directory }
    }

    #[track_caller]
    pub fn with(bound: &str) -> Self {
        let site = Self::empty();
        site.ok(&format!("generate {bound}"));
        site
    }

    pub fn copy_of(table: &Path) -> Self {
        let site = Self::empty();
        Ran::of(Command::new("cp").arg("-r").arg(table).arg(&site.table), b"").ok();
        site
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("CHOMP_TABLE", &self.table).env("CHOMP_DETAILS", "1").current_dir(self.directory.path());
        // Tests that a script starts in the background inherit Ctrl-C as ignored.
        let restore_signals = || {
            for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
                // SAFETY: `signal` may be called between `fork` and `exec`.
                unsafe { libc::signal(signal, libc::SIG_DFL) };
            }
            Ok(())
        };
        // SAFETY: as above.
        unsafe { command.pre_exec(restore_signals) };
        command
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = self.program(&chomp());
        command.args(shlex::split(words).unwrap());
        command
    }

    /// Runs a script in which `chomp` is the binary under test.
    pub fn shell(&self, script: &str) -> Ran {
        let path = format!("{}:{}", Path::new(&chomp()).parent().unwrap().display(), std::env::var("PATH").unwrap());
        Ran::of(self.program("bash").env("PATH", path).args(["-c", script]), b"")
    }

    /// Makes a command meet one of the failures in `tests/data/faults.c`.
    pub fn with_fault<'a>(&self, command: &'a mut Command, fault: &str) -> &'a mut Command {
        // The library is for Linux alone. Elsewhere only the tests that can do without it are run.
        if !cfg!(target_os = "linux") {
            return command;
        }
        let library = self.directory.path().join("faults.so");
        if !library.exists() {
            let mut compile = Command::new("cc");
            compile.args(["-shared", "-fPIC", "-o"]).arg(&library).arg(project_file("tests/data/faults.c")).arg("-ldl");
            Ran::of(&mut compile, b"").ok();
        }
        command.env("LD_PRELOAD", library).env("CHOMP_FAULT", fault)
    }

    pub fn run_with_fault(&self, words: &str, fault: &str) -> Ran {
        Ran::of(self.with_fault(&mut self.command(words), fault), b"")
    }

    /// The contents of every SST file, which a salvage renames.
    pub fn sst_contents(&self) -> Vec<Vec<u8>> {
        self.sst_files().iter().map(|file| std::fs::read(file).unwrap()).collect()
    }

    pub fn spawn(&self, words: &str) -> Running {
        Running::of(&mut self.command(words))
    }

    /// With no table named, and none in the default place.
    pub fn run_unnamed(&self, words: &str) -> Ran {
        Ran::of(self.command(words).env_remove("CHOMP_TABLE"), b"")
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn run_with(&self, settings: &[(&str, &str)], words: &str) -> Ran {
        Ran::of(self.command(words).envs(settings.iter().copied()), b"")
    }

    pub fn run(&self, words: &str) -> Ran {
        self.feed(words, b"")
    }

    pub fn feed(&self, words: &str, input: impl AsRef<[u8]>) -> Ran {
        Ran::of(&mut self.command(words), input.as_ref())
    }

    #[track_caller]
    pub fn ok(&self, words: &str) -> String {
        self.run(words).ok()
    }

    #[track_caller]
    pub fn json(&self, words: &str) -> Value {
        serde_json::from_str(&self.ok(words)).unwrap()
    }

    /// That of the search in `night`, or null if it has not begun.
    pub fn search_status(&self) -> Value {
        serde_json::from_str(&self.run("search --status --json --out night").out).unwrap_or_default()
    }

    /// Each layer's counts and digest.
    #[track_caller]
    pub fn layers(&self) -> String {
        self.ok("info --format csv")
    }

    pub fn committed_layers(&self) -> usize {
        self.run("info --format csv").out.lines().count().saturating_sub(1)
    }

    pub fn sst_files(&self) -> Vec<PathBuf> {
        listing(&self.table).iter().filter(|name| name.ends_with(".sst")).map(|name| self.table.join(name)).collect()
    }
}

/// A process that is killed if its test ends first.
pub struct Running(pub Child);

impl Running {
    pub fn of(command: &mut Command) -> Self {
        Self(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap())
    }

    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("bash").args(["-c", &format!("kill -{name} {}", self.0.id())]).status().unwrap().success()
        );
    }

    /// Reads its messages, a byte at a time, so that `finish` has all that follow this one.
    #[track_caller]
    pub fn wait_to_hear(&mut self, message: &str) {
        let stderr = self.0.stderr.as_mut().unwrap();
        let (mut heard, mut byte) = (Vec::new(), [0]);
        while !heard.ends_with(message.as_bytes()) {
            assert!(stderr.read_exact(&mut byte).is_ok(), "it ended with: {}", String::from_utf8_lossy(&heard));
            heard.extend(byte);
        }
    }

    pub fn finish(mut self) -> Ran {
        let err = std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
        Ran { code: code_of(self.0.wait().unwrap()), out: String::new(), err }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub fn listing(directory: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn numbers(array: &Value) -> Vec<u32> {
    serde_json::from_value(array.clone()).unwrap()
}

pub fn bites(moves: &Value) -> Vec<(u32, u32)> {
    moves
        .as_array()
        .unwrap()
        .iter()
        .map(|bite| (bite["row"].as_u64().unwrap() as u32, bite["col"].as_u64().unwrap() as u32))
        .collect()
}

/// A fixed seed, so that every run tries the same cases.
pub fn property_config(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// Changes a text file.
pub fn edit(file: &Path, change: impl FnOnce(&str) -> String) {
    let text = std::fs::read_to_string(file).unwrap();
    let changed = change(&text);
    assert_ne!(changed, text);
    std::fs::write(file, changed).unwrap();
}
