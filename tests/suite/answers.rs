//! The stored bits are right.

use crate::naive;
use crate::support::{Ran, Site, bites, project_file};
use chomp_tablebase::{ErrorKind, Outcome, Position, Table};
use std::collections::BTreeSet;

fn matches_naive(bound: &str, rows: usize, cols: u32, squares: u32) {
    let site = Site::with(bound);
    let table = Table::open(&site.table).unwrap();
    let mut solver = naive::Solver::default();
    let mut losing = BTreeSet::new();
    let all = naive::positions(rows, cols, squares);
    for rows in &all {
        let position = Position::new(rows.clone()).unwrap();
        let expected = solver.winning_moves(rows);
        let found: Vec<_> = table.winning_moves(&position).unwrap().iter().map(|bite| (bite.row, bite.col)).collect();
        assert_eq!(found, expected, "{bound}: {rows:?}");
        let outcome = if expected.is_empty() { Outcome::Loss } else { Outcome::Win };
        assert_eq!([table.probe(&position).unwrap(), table.probe(&position.mirrored()).unwrap()], [outcome; 2]);
        losing.extend(expected.is_empty().then_some(position));
    }
    let listed: Vec<_> = table.losing_positions().map(Result::unwrap).collect();
    assert_eq!((listed.len(), BTreeSet::from_iter(listed)), (losing.len(), losing), "{bound}");
    assert_eq!(site.json("info --json")["positions"], all.len());
    assert!(site.ok("verify --deep").contains("exhaustive)"));
    site.ok("verify --samples 5");
}

#[test]
fn a_deep_check_of_a_large_table_solves_it_again() {
    let report = Site::with("--box 15x15").ok("verify --deep --samples 3");
    assert!(
        report.contains("a sample of") && report.contains("ok: solving again") && report.contains("2^64"),
        "{report}"
    );
}

#[test]
fn every_position_of_up_to_36_squares() {
    matches_naive("--squares 36", 36, 36, 36);
}

#[test]
fn every_position_in_boxes() {
    for (rows, cols) in [(8, 8), (6, 13), (13, 6), (7, 8), (5, 17), (5, 5)] {
        matches_naive(&format!("--box {rows}x{cols}"), rows, cols, 999);
    }
}

#[test]
fn every_position_with_few_rows_by_both_engines() {
    for (rows, cols) in [(3, 30), (1, 50), (50, 1), (2, 70), (4, 14), (14, 4), (1, 1), (2, 2), (4, 4)] {
        for engine in ["", "--method blocks"] {
            matches_naive(&format!("--box {rows}x{cols} {engine}"), rows, cols, 999);
        }
    }
}

#[test]
fn every_position_by_the_row_method() {
    for (rows, cols, squares) in
        [(3, 40, 999), (14, 5, 999), (5, 17, 999), (8, 8, 999), (2, 9, 999), (7, 12, 30), (20, 20, 19), (3, 3, 4)]
    {
        matches_naive(&format!("--box {rows}x{cols} --squares {squares} --method rows"), rows, cols, squares);
    }
}

#[test]
fn every_position_in_mixed_bounds() {
    for (rows, cols, squares) in
        [(7, 12, 30), (9, 9, 28), (12, 5, 26), (4, 20, 33), (3, 90, 40), (40, 900, 17), (5, 5, 1)]
    {
        matches_naive(&format!("--box {rows}x{cols} --squares {squares}"), rows, cols, squares);
    }
}

fn reference(name: &str) -> Vec<String> {
    std::fs::read_to_string(project_file(&format!("tests/data/{name}.csv")))
        .unwrap()
        .lines()
        .skip(1)
        .map(String::from)
        .collect()
}

fn counts(site: &Site) -> Vec<String> {
    site.layers().lines().skip(1).map(|line| line.rsplit_once(',').unwrap().0.to_string()).collect()
}

fn check_bars(site: &Site, side: u64) {
    let bars = site.json("bars --format json");
    let lines = bars.as_array().unwrap().iter().flat_map(|bar| {
        bites(&bar["winning_moves"])
            .into_iter()
            .map(move |(row, col)| format!("{},{},{row},{col}", bar["rows"], bar["cols"]))
    });
    let fits = |line: &String| line.split(',').nth(1).unwrap().parse::<u64>().unwrap() <= side;
    assert_eq!(BTreeSet::from_iter(lines), reference("bars_19x19").into_iter().filter(fits).collect());
}

#[test]
fn small_reference_tables() {
    assert_eq!(counts(&Site::with("--box 6x13")), reference("layers_6x13"));
    assert_eq!(counts(&Site::with("--squares 70")), reference("layers_100_squares")[..70]);
    let site = Site::with("--box 14x14");
    assert_eq!(counts(&site), reference("layers_14x14"));
    check_bars(&site, 14);
}

#[test]
#[ignore = "takes a minute"]
fn large_reference_tables() {
    assert_eq!(counts(&Site::with("--squares 100")), reference("layers_100_squares"));
    let site = Site::with("--box 19x19");
    assert_eq!(counts(&site), reference("layers_19x19"));
    check_bars(&site, 19);
}

#[test]
fn digests_do_not_depend_on_threads_or_kernel() {
    let refusal = Ran::of(Site::empty().command("generate --box 5x5").env("CHOMP_KERNEL", "none"), b"")
        .fails(2, "kernels are: portable");
    // Wide enough for sparse strips.
    for bound in ["--box 17x17 --squares 130", "--box 9x24", "--box 9x24 --method blocks"] {
        let expected = Site::with(&format!("{bound} --threads 1")).layers();
        for kernel in refusal.err.trim().rsplit(": ").next().unwrap().split(", ") {
            let site = Site::empty();
            Ran::of(site.command(&format!("generate {bound} --threads 2")).env("CHOMP_KERNEL", kernel), b"").ok();
            assert_eq!(site.layers(), expected, "{bound} with {kernel}");
        }
    }
}

#[test]
fn digests_do_not_depend_on_waves() {
    for (bound, memory) in [("--box 16x16", "38MiB"), ("--squares 84", "40MiB"), ("--box 9x26", "40MiB")] {
        let site = Site::empty();
        let ran = site.run(&format!("generate {bound} --method blocks --memory {memory}"));
        assert!(ran.err.contains("solving in waves"), "{bound}: {}", ran.err);
        assert_eq!(site.layers(), Site::with(bound).layers(), "{bound}");
        site.ok("verify --samples 10");
    }
}

#[test]
fn the_sieve_agrees_with_the_block_engine() {
    for bound in ["--box 4x60", "--box 3x150", "--box 4x140 --squares 200"] {
        let blocks = Site::with(&format!("{bound} --method blocks"));
        let sieve = Site::with(bound);
        assert_eq!([&sieve, &blocks].map(|site| site.json("info --json")["engine"].clone()), ["sieve", "blocks"]);
        assert_eq!(sieve.layers(), blocks.layers());
        assert_eq!(sieve.ok("bars"), blocks.ok("bars"));
    }
}

/// The count is from Garg, arXiv 2604.25952.
#[test]
fn four_rows_of_500() {
    assert_eq!(Site::with("--box 4x500").json("info --json")["losing"], 4_316_097);
}

#[test]
fn long_rows_pass_every_small_integer_limit() {
    let site = Site::with("--box 2x70000");
    assert_eq!(site.ok("query 2x70000 --format brief"), "2x70000: win, by (2,70000)\n");
    assert_eq!(site.ok("query 5000x2 --format brief"), "5000x2: win, by (5000,2)\n");
    let wide = Site::with("--box 5x300 --squares 280");
    assert_eq!(wide.ok("query 270,1,1 --format brief"), "270,1,1: win, by (1,4)\n");
    wide.ok("verify --samples 3");
}

#[test]
fn the_library_tells_its_failures_apart() {
    let site = Site::with("--box 5x5");
    let table = Table::open(&site.table).unwrap();
    let outside = Position::bar(6, 7).unwrap();
    assert_eq!(table.probe(&outside).unwrap_err().kind(), ErrorKind::NotInTable);
    assert_eq!(Table::open(site.table.join("nothing")).unwrap_err().kind(), ErrorKind::NoTable);
    assert_eq!(Position::bar(0, 3).unwrap_err().kind(), ErrorKind::BadInput);
    site.ok("generate --box 7x7");
    assert_eq!(table.probe(&outside).unwrap(), Outcome::Win, "an open table follows its growth");
}

#[test]
fn tables_of_format_1_still_open() {
    let fixtures = [
        ("square", "--squares 14"),
        ("long", "--box 5x12"),
        ("sieve", "--box 4x9"),
        ("solid", "--box 2x3x3"),
        ("yucky", "--game yucky --box 6x9"),
    ];
    for (name, bound) in fixtures {
        let old = Site::copy_of(&project_file(&format!("tests/data/format-1/{name}")));
        let new = Site::with(bound);
        assert_eq!(old.json("info --json")["format_version"], 1);
        assert!(old.ok("verify --deep").contains("exhaustive)"));
        assert_eq!((old.layers(), old.ok("bars")), (new.layers(), new.ok("bars")));
    }
    for (name, bound) in [
        ("square", "--squares 20"),
        ("long", "--box 5x12 --rebuild-from 20"),
        ("long", "--box 6x50"),
        ("sieve", "--box 4x9 --rebuild-from 9"),
    ] {
        let old = Site::copy_of(&project_file(&format!("tests/data/format-1/{name}")));
        old.ok(&format!("generate {bound}"));
        assert_eq!(old.layers(), Site::with(bound).layers());
    }
}
