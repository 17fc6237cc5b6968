//! Against an earlier build of chomp, which `CHOMP_EARLIER` names.

use crate::runs::{CHOMP, Run, Scratch, best_of_three, measure};
use std::ffi::{OsStr, OsString};
use std::process::Command;

pub fn earlier() -> Option<OsString> {
    std::env::var_os("CHOMP_EARLIER").or_else(|| {
        println!("skipped: CHOMP_EARLIER is not set");
        None
    })
}

fn run(program: &OsStr, table: &Scratch, words: &str) -> Run {
    measure(Command::new(program).args(words.split(' ')).env("CHOMP_TABLE", table.0.path()).current_dir(table.0.path()))
}

pub fn compare(bound: &str, [now, before]: [Run; 2]) {
    println!("{bound}: {now}; earlier {before}; {:.2} times its rate", before.seconds / now.seconds);
}

/// A dozen shapes, which between them use every solver. Run it after any change to one.
pub fn generating() {
    let Some(earlier) = earlier() else { return };
    let jobs = [
        "search --fresh --min-moves 2 --box 16x22 --threads 1",
        "search --fresh --min-moves 2 --box 10x42 --threads 1",
        "search --fresh --min-moves 2 --box 6x130 --threads 2",
        "search --fresh --min-moves 2 --box 4x1000 --threads 2",
        "generate --box 18x18 --method blocks --threads 2",
        "generate --squares 100 --threads 2",
        "generate --box 8x56 --threads 2",
        "generate --box 5x170 --threads 2",
        "generate --box 5x260 --threads 2",
        "generate --box 4x700 --threads 2",
        "generate --box 3x3x18 --threads 2",
        "generate --box 13x13 --values --threads 2",
        "generate --box 1000x1000 --game yucky --threads 2",
    ];
    for job in jobs {
        let with = |program| move || run(program, &Scratch::new(), job);
        compare(job, best_of_three([&with(CHOMP.as_ref()), &with(&earlier)]));
    }
}

pub fn reading() {
    let Some(earlier) = earlier() else { return };
    for (bound, words) in [
        ("--box 12x12", "verify --exhaustive"),
        ("--box 10x10 --values", "verify --exhaustive"),
        ("--squares 90", "export"),
        ("--box 30x30 --squares 80", "bars"),
        ("--box 3x3000", "query 3x3000"),
        ("--box 3x3", "query 12^11,11 --solve"),
    ] {
        let table = &Scratch::new();
        // Both can read what the earlier one writes.
        run(&earlier, table, &format!("generate {bound}"));
        let with = |program| move || run(program, table, words);
        compare(&format!("{words} of {bound}"), best_of_three([&with(CHOMP.as_ref()), &with(&earlier)]));
    }
}

/// Once each, since they take minutes.
pub fn generating_slowly() {
    let Some(earlier) = earlier() else { return };
    for bound in ["--box 5x5x5", "--box 3x3x24", "--box 4x3000"] {
        let with = |program| run(program, &Scratch::new(), &format!("generate {bound} --threads 2"));
        compare(bound, [CHOMP.as_ref(), &*earlier].map(with));
    }
}
