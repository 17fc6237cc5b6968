//! The row method's two forms of state, against each other, blocks and the naive solver.

use crate::naive::{self, Solver};
use crate::support::{Ran, Site, json_lines, numbers};
use std::collections::BTreeSet;
use std::io::Write;

const FORMS: [&str; 2] = ["lists", "strands"];

fn by_rows(form: &str, flags: &str) -> Site {
    let site = Site::empty();
    site.run_with(&[("CHOMP_ROW_STATE", form)], &format!("generate {flags} --method rows --threads 2")).ok();
    site
}

#[test]
fn both_forms_give_the_digests_of_blocks() {
    for bound in ["--box 3x90", "--box 23x7", "--box 11x19", "--box 13x17 --squares 101", "--box 26x26 --squares 30"] {
        let expected = Site::with(&format!("{bound} --method blocks")).layers();
        for form in FORMS {
            let site = by_rows(form, bound);
            assert_eq!(site.layers(), expected, "{bound} with {form}");
            site.ok("verify");
        }
    }
}

#[test]
fn lists_give_the_naive_solvers_losses() {
    let mut solver = Solver::default();
    let all = naive::positions(7, 9, 41);
    let expected = BTreeSet::from_iter(all.into_iter().filter(|rows| solver.winning_moves(rows).is_empty()));
    let exported = json_lines(&by_rows("lists", "--box 7x9 --squares 41").ok("export --format jsonl"));
    assert_eq!(BTreeSet::from_iter(exported.iter().map(|line| numbers(&line["position"]))), expected);
}

#[test]
fn every_kernel_gives_the_same_digests() {
    let site = Site::empty();
    let with = |kernel| {
        site.shell(&format!("CHOMP_ROW_STATE=lists CHOMP_KERNEL={kernel} chomp search --fresh --box 12x17 --out {kernel} && cat {kernel}/*/layers.csv"))
    };
    let expected = with("portable").ok();
    for kernel in ["avx2", "avx512"] {
        match with(kernel) {
            // Straight to the terminal, since what a passing test prints is hidden.
            ran if ran.err.contains("this CPU's kernels") => {
                writeln!(std::io::stderr(), "skipped: this CPU has no {kernel}").unwrap()
            }
            ran => assert_eq!(ran.ok(), expected),
        }
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn state_that_spills_gives_the_same_table_and_a_changed_byte_stops_the_run() {
    let expected = Site::with("--box 10x33").layers();
    for form in FORMS {
        let site = Site::empty();
        let settings = [("CHOMP_ROW_STATE", form)];
        let least = crate::memory::least_bytes(
            &site.run_with(&settings, "generate --box 10x33 --method rows --threads 2 --memory 1"),
        );
        let words = format!("generate --box 10x33 --method rows --threads 2 --memory {least}");
        Ran::of(site.with_fault(site.command(&words).envs(settings), "scratch"), b"")
            .fails(1, "has changed since it was written");
        site.run_with(&settings, &words).ok();
        assert_eq!(site.layers(), expected, "{form}");
    }
}

#[test]
fn large_searches_are_planned_in_little_memory() {
    let plan = |flags: &str| {
        Site::empty().json(&format!("search --fresh {flags} --disk 1TB --dry-run --json"))["boxes"][0].clone()
    };
    for flags in ["--box 19x20 --threads 2 --memory 256MiB", "--box 22x23 --threads 2 --memory 5GiB"] {
        assert!(plan(flags)["route"].as_str().unwrap().contains("with lists") && plan(flags)["fits"] == true);
    }
    assert!(plan("--box 23x24 --threads 64 --memory 64GiB")["busy_share"].as_f64() >= Some(0.8));
}
