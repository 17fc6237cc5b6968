//! Second runs of searches, and the comparison of runs that overlap.

use crate::naive::{self, Solver};
use crate::support::{Running, Site, project_file, wait_until};
use serde_json::json;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::fs;

fn read(site: &Site, file: &str) -> String {
    fs::read_to_string(site.path(file)).unwrap()
}

/// Changes a result as a faulty run would have: no checksum shows it.
pub fn falsify(site: &Site, folder: &str, file: &str, change: impl Fn(&str) -> String) {
    let path = format!("{folder}/{file}");
    let [before, after] = [read(site, &path), change(&read(site, &path))];
    assert_ne!(before, after);
    let [old_sum, new_sum] = [&before, &after].map(|text| hex::encode(Sha256::digest(text)));
    fs::write(site.path(&path), after).unwrap();
    let sums = format!("{folder}/SHA256SUMS");
    fs::write(site.path(&sums), read(site, &sums).replace(&old_sum, &new_sum)).unwrap();
}

fn with_another_last_digit(text: &str) -> String {
    let (start, digit) = text.trim_end().split_at(text.trim_end().len() - 1);
    format!("{start}{}\n", if digit == "0" { 1 } else { 0 })
}

#[test]
fn the_losses_of_each_size_are_those_of_a_naive_solver() {
    let mut solver = Solver::default();
    for ([rows, cols], form) in [([7, 10], "lists"), ([6, 11], "strands"), ([4, 17], ""), ([3, 25], "")] {
        let site = Site::empty();
        site.run_with(&[("CHOMP_ROW_STATE", form)], &format!("search --fresh --box {rows}x{cols} --out night")).ok();
        let mut expected = BTreeMap::new();
        for position in naive::positions(rows as _, cols, 999) {
            if solver.winning_moves(&position).is_empty() {
                *expected.entry([position.len() as u64, position[0].into()]).or_insert(0) += 1;
            }
        }
        let of_line = |line: &str| {
            let cells = Vec::from_iter(line.split(',').take(3).map(|cell| cell.parse::<u64>().unwrap()));
            ([cells[0], cells[1]], cells[2])
        };
        let sizes = read(&site, &format!("night/{rows}x{cols}/sizes.csv"));
        assert_eq!(BTreeMap::from_iter(sizes.lines().skip(1).map(of_line).filter(|&(_, count)| count > 0)), expected);
    }
}

#[test]
fn a_check_takes_another_route_and_is_recorded_once() {
    let site = Site::empty();
    site.ok("search --fresh --box 9x12 --box 4x90 --out night");
    let status = || site.json("search --status --json --out night");
    assert_eq!(status()["checked"], json!([]));
    assert!(status()["proved_squares"].as_u64() < status()["squares"].as_u64());
    assert!(site.ok("atlas night --min-moves 2").contains("solved once"));
    assert!(site.ok("verify --search night --dry-run").contains("That takes roughly"));

    assert_eq!(site.ok("verify --search night").matches("ok: ").count(), 2);
    for (sides, first, second) in [("9x12", "rows", "blocks"), ("4x90", "sieve", "rows")] {
        let record: serde_json::Value = serde_json::from_str(&read(&site, &format!("night/{sides}/run.json"))).unwrap();
        for (solving, method) in [(&record["solvings"][0], first), (&record["solvings"][1], second)] {
            assert!(solving["route"]["method"] == method && solving["cpu_seconds"].is_number(), "{record}");
        }
    }
    assert_eq!(status()["checked"], json!(["4x90", "9x12"]));
    assert_eq!(status()["proved_squares"], status()["squares"]);
    assert!(!site.ok("atlas night --min-moves 2").contains("solved once"));
    assert_eq!(site.ok("verify --search night").matches("skipped: ").count(), 2);
}

#[test]
fn a_box_that_blocks_cannot_take_is_checked_by_rows_in_another_way() {
    let site = Site::empty();
    let plan = |sides: &str| {
        fs::create_dir(site.path(sides)).unwrap();
        let published = project_file("tables/published").join(sides);
        site.shell(&format!("cp {}/* {sides}", published.display())).ok();
        site.run(&format!("verify --search {sides} --recompute --dry-run --threads 2 --memory 64GiB")).out
    };
    assert!(plan("24x25").contains("rows, mirror image") || plan("23x24").contains("rows, mirror image"));
    assert!(plan("6x400").contains("rows, heads of"));
}

#[test]
fn one_command_searches_and_checks() {
    let site = Site::empty();
    site.run("search --fresh --squares 71 --check --out night").fails(0, "by theorems or two runs: up to 71");
    site.ok("search --fresh --box 4x30 --values --check --out values");
    assert_eq!(site.json("atlas values --rows 4 --json")[9]["check_of_values"], "solved twice");
}

#[test]
fn a_changed_digit_of_a_result_is_caught() {
    let another_move = |text: &str| text.replace("(3,4)", "(3,3)");
    type Change = fn(&str) -> String;
    let changes: [(&str, Change, &str); 3] = [
        ("layers.csv", with_another_last_digit, "do not add up"),
        ("sizes.csv", with_another_last_digit, "the losses of 9 rows and 12 columns"),
        ("bars.csv", another_move, "the bar 3x5"),
    ];
    for (file, change, subject) in changes {
        let site = Site::empty();
        site.ok("search --fresh --box 9x12 --out night");
        let whole = read(&site, &format!("night/9x12/{file}"));
        falsify(&site, "night/9x12", file, change);
        if file == "layers.csv" {
            site.run("verify --search night").fails(4, subject);
            site.run("atlas night").fails(4, subject);
        } else {
            // The published results contest these, so one new run outvotes them.
            site.run("verify --search night").fails(0, subject);
            assert!(site.path("night/9x12.refuted-1").exists());
            assert_eq!(read(&site, &format!("night/9x12/{file}")), whole);
        }
    }
}

#[test]
fn a_check_carries_on_after_a_stop() {
    let site = Site::empty();
    site.ok("search --fresh --box 4x420 --out night");
    let running = Running::of(site.command("verify --search night --threads 1").env("CHOMP_SAVE_SECONDS", "0"));
    wait_until(|| site.shell("ls night/.state/*.checkpoint").code == 0);
    running.signal("TERM");
    running.finish().fails(143, "Stopped");
    assert!(site.run("verify --search night").fails(0, "Carrying on").out.starts_with("ok: "));
}

#[test]
fn a_released_search_can_be_checked_and_gains_its_sizes() {
    let site = Site::copy_of(&project_file("tests/data/search-0.2"));
    assert_eq!(site.ok("verify --search table").matches("ok: ").count(), 2);
    site.ok("search --fresh --box 6x13 --out night");
    assert_eq!(read(&site, "table/6x13/sizes.csv"), read(&site, "night/6x13/sizes.csv"));
}

#[test]
fn runs_that_overlap_must_agree_on_every_size() {
    let site = Site::with("--box 6x13");
    site.ok("search --fresh --box 7x20 --out long");
    site.ok("search --fresh --box 9x12 --out wide");
    assert!(site.ok("verify --against long").contains("ok: all the table's losses"));
    site.ok("atlas long wide");
    // Two digests change places, so that the sums of the run itself still agree.
    falsify(&site, "long/7x20", "sizes.csv", |text| {
        let digest = |size: &str| text.lines().find(|line| line.starts_with(size)).unwrap().rsplit(',').next().unwrap();
        text.replace(digest("6,9,"), "?").replace(digest("7,9,"), digest("6,9,")).replace('?', digest("7,9,"))
    });
    assert_ne!(site.run("verify --against long").code, 0);
    assert!(site.run("atlas long wide").err.contains("6 rows and 9 columns"));
}

#[test]
fn solids_values_and_the_sieve_have_a_second_solver() {
    let cases = [
        ("--box 3x3x5", ["splitting", "marking"]),
        ("--box 5x9 --values", ["rows", "looking up each move"]),
        ("--box 3x200", ["rows", "rows"]),
    ];
    for (bound, solvers) in cases {
        let report = Site::with(bound).ok("verify --recompute");
        assert!(solvers.iter().all(|solver| report.contains(&format!("solving again by {solver}"))), "{report}");
    }
}

#[test]
fn the_standalone_checker_takes_exactly_the_losses() {
    let site = Site::with("--box 6x13");
    site.shell(&format!("cc -O2 -o check_losses {}", project_file("tools/check_losses.c").display())).ok();
    let losses = site.ok("export");
    let check = |text: String| {
        fs::write(site.path("losses.csv"), text).unwrap();
        site.shell("./check_losses 6x13 < losses.csv")
    };
    assert!(check(losses.clone()).ok().contains("(4,12) (5,9)"));
    let resaved = format!("A title\r\n\r\n{}", losses.replace("\",", "\";").replace('\n', "\r\n"));
    assert!(check(resaved).ok().contains("Proved"));
    check(losses.replace("\"[5,5,3]\",13\n", "")).fails(1, "5,5,3");
    check(losses.clone() + "\"[5,5,4]\",14\n").fails(1, "5,5,4");
    check(losses + "\"[14]\",14\n").fails(2, "6x13");
}
