//! Large tables, against the earlier build that `CHOMP_EARLIER` names. Each build reads a table of its own making.

use crate::reading::random_positions;
use crate::released::{compare, earlier};
use crate::runs::{CHOMP, Run, Scratch, best_of_three, measure};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::process::Command;

struct Side {
    program: OsString,
    table: Scratch,
    made: Run,
}

impl Side {
    fn new(program: &OsStr, bound: &str) -> Self {
        let table = Scratch::new();
        let made = measure(
            Command::new(program)
                .args(format!("generate {bound} --threads 2").split(' '))
                .env("CHOMP_TABLE", table.0.path()),
        );
        Self { program: program.into(), table, made }
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.args(words.split(' ')).env("CHOMP_TABLE", self.table.0.path());
        command
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        fs::read_dir(self.table.0.path()).expect("it is there").map(|entry| entry.expect("it is listed").path())
    }

    fn mib(&self) -> f64 {
        self.files().map(|file| file.metadata().expect("it is there").len() as f64).sum::<f64>() / 1048576.0
    }

    fn cold(&self, words: &str) -> Run {
        for file in self.files().map(|file| File::open(file).expect("it opens")) {
            // SAFETY: the descriptor is open, and this advice changes no contents.
            unsafe { libc::posix_fadvise(file.as_raw_fd(), 0, 0, libc::POSIX_FADV_DONTNEED) };
        }
        measure(&mut self.command(words))
    }
}

/// The first of a fixed series of random positions in a box.
fn typical_position(sides: [u32; 2]) -> String {
    random_positions(sides).next().expect("there is no end of them").to_string()
}

pub fn square() {
    let Some(earlier) = earlier() else { return };
    let sides = [(CHOMP.as_ref(), "--box 20x20"), (&*earlier, "--box 19x20"), (&*earlier, "--box 20x20")];
    let mib = sides.map(|_| std::cell::Cell::new(0.0));
    let make = |at: usize| {
        let side = Side::new(sides[at].0, sides[at].1);
        mib[at].set(side.mib());
        side.made
    };
    let runs = best_of_three([&|| make(0), &|| make(1), &|| make(2)]);
    println!("20x20: {}, {:.0} MiB on disk", runs[0], mib[0].get());
    for at in [1, 2] {
        let [time, size] = [runs[0].seconds / runs[at].seconds, mib[0].get() / mib[at].get()];
        println!("  {time:.2} of the time and {size:.2} of the size of the earlier {}: {}", sides[at].1, runs[at]);
    }
}

pub fn look_ups() {
    let Some(earlier) = earlier() else { return };
    let [now, before] = &[CHOMP.as_ref(), &*earlier].map(|program| Side::new(program, "--box 20x21"));
    compare("generate --box 20x21", [now.made, before.made]);
    let files = Scratch::new();
    let query = |lines: usize| {
        let file = files.0.path().join(lines.to_string());
        let text: String = random_positions([20, 21]).take(lines).map(|position| format!("{position}\n")).collect();
        fs::write(&file, text).expect("there is room");
        format!("query --file {}", file.display())
    };
    let both = |name: &str, run: &dyn Fn(&Side) -> Run| compare(name, best_of_three([&|| run(now), &|| run(before)]));
    let outcomes = &(query(1_000_000) + " --outcome-only");
    both("a million outcomes, nothing cached", &|side| side.cold(outcomes));
    both("the same, cached", &|side| measure(&mut side.command(outcomes)));
    let with_moves = &query(10_000);
    both("10,000 positions with their moves, nothing cached", &|side| side.cold(with_moves));

    let library = files.0.path().join("faults.so");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/faults.c");
    measure(Command::new("cc").args(["-shared", "-fPIC", source, "-ldl", "-o"]).arg(&library));
    for flags in ["", " --all-moves"] {
        let words = &format!("query {}{flags}", typical_position([20, 21]));
        let delayed =
            |side: &Side| measure(side.command(words).env("LD_PRELOAD", &library).env("CHOMP_FAULT", "slow-reads"));
        compare(&format!("one position{flags}, at 8 ms a read"), [now, before].map(delayed));
        both("  the same, cached", &|side| measure(&mut side.command(words)));
    }
    compare("verify", [now, before].map(|side| side.cold("verify --threads 2")));
}

/// The largest table takes several minutes to make, so the earlier build is left out there.
pub fn bytes_read() {
    let Some(earlier) = earlier() else { return };
    for sides @ [rows, cols] in [[18, 19], [20, 21], [21, 23]] {
        for (name, program) in
            [("now", CHOMP.as_ref()), ("earlier", &*earlier)].into_iter().take(if rows < 21 { 2 } else { 1 })
        {
            let side = Side::new(program, &format!("--box {rows}x{cols}"));
            let read = side.cold(&format!("query {}", typical_position(sides))).read_mib;
            println!("{rows}x{cols}, {name}: {read:.1} MiB read of {:.0}; made in {}", side.mib(), side.made);
        }
    }
}
