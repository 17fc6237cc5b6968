//! The row method: against another solver, against blocks, and stopped near its end.

use crate::runs::{Scratch, best_of_three, generate, measure};
use std::io::{BufRead, BufReader};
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

/// Kills a run when it reports 90%.
pub fn killed() {
    for sides in ["10x42", "4x1500"] {
        let words = format!("generate --box {sides} --threads 2");
        let (whole, table) = (generate(&format!("--box {sides}")), Scratch::new());
        let mut run = table.chomp(&words).stderr(Stdio::piped()).spawn().expect("it starts");
        let percent = |line: &str| line.split_once('%')?.0.rsplit(' ').next()?.parse::<u32>().ok();
        let mut lines = BufReader::new(run.stderr.take().expect("it is piped")).lines().map_while(Result::ok);
        let done = lines.find_map(|line| percent(&line).filter(|&done| done >= 90)).expect("it reports progress");
        run.kill().and_then(|()| run.wait()).expect("it stops");
        let rest = measure(&mut table.chomp(&words));
        println!("{sides}: whole {whole}; from {done}% {rest}; {:.2} of the whole", rest.seconds / whole.seconds);
    }
}
