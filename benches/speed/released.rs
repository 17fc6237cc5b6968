//! Against an earlier build of chomp, which `CHOMP_EARLIER` names.

use crate::reading::random_positions;
use crate::runs::{CHOMP, Run, Scratch, best_of_three, measure};
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::process::Command;

fn earlier() -> Option<OsString> {
    std::env::var_os("CHOMP_EARLIER").or_else(|| {
        println!("skipped: CHOMP_EARLIER is not set");
        None
    })
}

fn run(program: &OsStr, table: &Scratch, words: &str) -> Run {
    measure(Command::new(program).args(words.split(' ')).env("CHOMP_TABLE", table.0.path()).current_dir(table.0.path()))
}

fn compare(bound: &str, [now, before]: [Run; 2]) {
    println!("{bound}: {now}; earlier {before}; {:.2} times its rate", before.seconds / now.seconds);
}

/// A dozen shapes, which between them use every solver. Run it after any change to one.
pub fn generating() {
    let Some(earlier) = earlier() else { return };
    let jobs = [
        "bars --box 16x22 --threads 1",
        "bars --box 10x42 --threads 1",
        "bars --box 6x130 --threads 2",
        "bars --box 4x1000 --threads 2",
        "generate --box 18x18 --threads 2",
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
        let (table, _) = Scratch::generated(bound);
        let table = &table;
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

pub fn bulk() {
    let Some(earlier) = earlier() else { return };
    let (table, _) = Scratch::generated("--box 19x19");
    let (small, _) = Scratch::generated("--box 14x14");
    let files = Scratch::new();
    let rate = |name: &str, program: &OsStr, lines: usize, flags: &str| {
        let path = files.0.path().join("positions.txt");
        let mut file = std::io::BufWriter::new(std::fs::File::create(&path).expect("there is room"));
        random_positions([19, 19])
            .take(lines)
            .for_each(|position| writeln!(file, "{position}").expect("there is room"));
        drop(file);
        let run = run(program, &table, &format!("query --file {}{flags}", path.display()));
        println!("{name}, {lines} lines: {run}; {:.0} a second", lines as f64 / run.seconds);
        lines as f64 / run.seconds
    };
    let before = rate("earlier", &earlier, 20_000, "");
    let moves = rate("with moves", CHOMP.as_ref(), 1_000_000, "");
    let outcomes = rate("outcomes", CHOMP.as_ref(), 1_000_000, " --outcome-only");
    rate("outcomes", CHOMP.as_ref(), 10_000_000, " --outcome-only");
    println!("times the earlier rate: {:.1} with moves, {:.0} without", moves / before, outcomes / before);
    let [large, small] = [&table, &small].map(|table| move || run(CHOMP.as_ref(), table, "query 6x13"));
    let [large, small] = best_of_three([&large, &small]);
    println!("one query of 19x19 {large}; of 14x14 {small}; {:.2} times as long", large.seconds / small.seconds);
}
