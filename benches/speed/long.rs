//! The row method: against another solver, against blocks, and stopped near its end.

use crate::runs::{Run, Scratch, best_of_three, generate, measure};
use std::process::{Command, Stdio};

/// `CHOMP_ROW_RIVAL` names a program that takes ROWS COLS.
pub fn rival() {
    let Some(program) = std::env::var_os("CHOMP_ROW_RIVAL") else {
        return println!("skipped: CHOMP_ROW_RIVAL is not set");
    };
    for sides in ["10x42", "8x60", "6x120", "5x200"] {
        let theirs = || measure(Command::new(&program).args(sides.split('x')).env("OMP_NUM_THREADS", "2"));
        let [ours, theirs] = best_of_three([&|| generate(&format!("--box {sides}")), &theirs]);
        println!("{sides}: {ours}; rival {theirs}; time {:.2} of the rival's", ours.seconds / theirs.seconds);
    }
}

fn search(flags: &str) -> Run {
    let place = Scratch::new();
    measure(place.chomp(&format!("search --fresh --box {flags} --threads 2")).current_dir(place.0.path()))
}

/// `CHOMP_LISTS_RIVAL`, if it is set, names a program that takes ROWS COLS HEAD_ROWS.
pub fn lists() {
    let free = search("19x20 --memory 256MiB");
    let tight = search(&format!("19x20 --memory {}MiB", (free.mib / 3.0).max(70.0) as u64));
    println!("19x20 in 256 MiB: {free}; spilled {tight}; {:.2} times as long", tight.seconds / free.seconds);
    let Some(program) = std::env::var_os("CHOMP_LISTS_RIVAL") else { return };
    for (sides, head_rows) in [("13x26", "3"), ("16x22", "4"), ("19x20", "6")] {
        let theirs =
            || measure(Command::new(&program).args(sides.split('x')).arg(head_rows).env("OMP_NUM_THREADS", "2"));
        let budget = theirs().mib as u64 + 64;
        let [ours, theirs] = best_of_three([&|| search(&format!("{sides} --memory {budget}MiB")), &theirs]);
        println!("{sides}: {ours}; rival {theirs}; time {:.2} of the rival's", ours.seconds / theirs.seconds);
    }
}

pub fn methods() {
    for sides in ["17x17", "15x19", "13x22", "10x30", "8x40", "6x70", "5x100"] {
        let with = |method| move || generate(&format!("--box {sides} --method {method}"));
        let [blocks, rows, auto] = best_of_three([&with("blocks"), &with("rows"), &with("auto")]);
        let share = auto.seconds / blocks.seconds.min(rows.seconds);
        println!("{sides}: blocks {blocks}; rows {rows}; auto takes {share:.2} of the better one's time");
    }
}

pub fn storage() {
    for method in ["blocks", "rows"] {
        let (table, _) = Scratch::generated(&format!("--box 8x50 --method {method}"));
        let bits = table.figure("bytes") * 8.0 / table.figure("positions");
        let probe = crate::reading::warm_probe(&table, [8, 50]);
        println!("8x50 by {method}: {bits:.4} bit a position; a warm probe {:.2} µs", probe * 1e6);
    }
}

pub fn growth() {
    let grown =
        || measure(&mut Scratch::generated("--box 8x50 --squares 30").0.chomp("generate --box 8x50 --threads 2"));
    let [fresh, grown] = best_of_three([&|| generate("--box 8x50"), &grown]);
    println!("8x50: fresh {fresh}; grown from 30 squares {grown}; {:.2} times as long", grown.seconds / fresh.seconds);
}

/// Stops a run with SIGTERM after four fifths of a whole run's time.
pub fn stopped() {
    for sides in ["13x30", "4x1500"] {
        let words = format!("generate --box {sides} --threads 2");
        let whole = generate(&format!("--box {sides}"));
        let table = Scratch::new();
        let mut run = table.chomp(&words).stderr(Stdio::null()).spawn().expect("it starts");
        std::thread::sleep(std::time::Duration::from_secs_f64(whole.seconds * 0.8));
        // SAFETY: the child has not been waited for, so the number is still its own.
        unsafe { libc::kill(run.id() as i32, libc::SIGTERM) };
        let (stopping, _) = crate::runs::time(|| run.wait().expect("it stops"));
        let rest = measure(&mut table.chomp(&words));
        let share = rest.seconds / whole.seconds;
        println!("{sides}: whole {whole}; it stops in {stopping:.2} s; the rest {rest}, {share:.2} of the whole");
    }
}
