//! The row method under `mpirun`: on one host, and between network namespaces that stand for two.

use crate::generating::side_by_side;
use crate::runs::{CHOMP, Run, Scratch, best_of_three, measure};
use std::process::Command;

const SEARCH: &str = "search --box 16x22 --fresh --threads 1 --out night";

fn search_with(command: &mut Command, place: &Scratch) -> Run {
    measure(command.arg(CHOMP).args(SEARCH.split(' ')).current_dir(place.0.path()))
}

pub fn on_one_host() {
    if !cfg!(feature = "mpi") {
        return println!("skipped: it needs --features mpi");
    }
    let alone = || search_with(&mut Command::new("env"), &Scratch::new());
    let launch =
        "--allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo -n 2";
    let shared = || search_with(Command::new("mpirun").args(launch.split(' ')), &Scratch::new());
    let [one, two, apart] = best_of_three([&alone, &shared, &|| side_by_side(alone)]);
    let gain = one.seconds / two.seconds;
    let most = 2.0 * one.seconds / apart.seconds;
    println!("16x22: one thread {one}; two ranks {two}; {gain:.2} times as fast; two separate runs gain {most:.2}");
}

pub fn between_hosts() {
    if !cfg!(feature = "mpi") {
        return println!("skipped: it needs --features mpi");
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/two-hosts");
    assert!(Command::new(script).arg(CHOMP).status().expect("it starts").success());
}
