//! The command line's contract.

use crate::support::{Site, json_lines, listing};

#[test]
fn json_lines_come_in_order_and_the_worst_code_wins() {
    let site = Site::with("--box 6x13");
    let ran = site.run("query 3x5 40x40 3,5,4 1x1 --json");
    assert_eq!(ran.code, 3);
    let first = r#"{"position":[5,5,5],"squares":15,"outcome":"win","winning_moves":[{"row":3,"col":4,"result":[5,5,3]}],"source":"table","check":"solved once"}"#;
    assert_eq!(ran.out.lines().next(), Some(first));
    let lines = json_lines(&ran.out);
    assert_eq!(
        [&lines[1]["input"], &lines[1]["error"], &lines[2]["error"], &lines[3]["outcome"]],
        ["40x40", "not_in_table", "bad_position", "loss"]
    );
}

#[test]
fn a_bar_is_drawn_with_its_winning_bites() {
    let text = Site::with("--box 6x13").ok("query 6x13");
    let lines: Vec<Vec<&str>> = text.lines().map(|line| line.split_whitespace().collect()).collect();
    assert!(text.starts_with("6x13: win, by (4,12) or (5,9)\n"));
    assert_eq!([lines[2][0], lines[2][9], lines[3][0], lines[3][12], lines[6][1]], ["5", "*", "4", "*", "X"]);
}

#[test]
fn separate_words_make_one_position() {
    let site = Site::with("--box 6x13");
    for (words, expected) in
        [("5 5 3", "5,5,3"), ("6 x 13", "6x13"), ("[5, 5, 3]", "5,5,3"), ("5, 5, 3 2x2", "5,5,3 2x2")]
    {
        assert_eq!(site.ok(&format!("query --json {words}")), site.ok(&format!("query --json {expected}")));
    }
    assert_eq!(site.ok("query --json 2x2 3x3").lines().count(), 2);
}

#[test]
fn the_command_in_a_miss_covers_the_position() {
    for (bound, position) in [
        ("--box 5x8", "9x6"),
        ("--squares 12", "5,5,4"),
        ("--box 6x4 --squares 10", "7,7"),
        ("--box 2x2x2", "3x2x1"),
        ("--game yucky --box 3x3", "5x2"),
    ] {
        let site = Site::with(bound);
        let miss = site.run(&format!("query {position}")).fails(3, "not in the table");
        assert_eq!(miss.out, "");
        site.ok(miss.err.split("run: chomp ").nth(1).unwrap());
        site.ok(&format!("query {position}"));
    }
}

#[test]
fn a_miss_does_not_advise_a_table_past_the_limits() {
    let site = Site::with("--squares 12");
    let hopeless = site.run("query 40x41").fails(3, "No table that one machine could make in a night");
    assert!(!hopeless.err.contains("chomp generate"), "{}", hopeless.err);
    site.run("query 19^18,5").fails(3, "Make another: chomp generate --box 19x19 --table DIR");
    let miss = Site::with("--box 14x14").run("query 40,20,10,5,3,1^13").fails(3, "--solve answers it");
    assert!(miss.err.contains("chomp generate --squares 91") && !miss.err.contains("40 --table"), "{}", miss.err);
    site.run("query 50,1^49").fails(3, "To grow it, run: chomp generate --squares 99");
}

#[test]
fn bad_input_is_refused_and_creates_nothing() {
    let site = Site::empty();
    for position in ["0x5", "3,5,4", "-1", "99999999999x99999999999", "9999x9999x9999"] {
        site.run(&format!("query {position}")).fails(2, "is not a position");
    }
    for bound in [
        "--box 40x40",
        "--box 0x5",
        "--squares 0",
        "--squares 5000",
        "--box 999999x999999",
        "--box 9x9x9",
        "--box 6x9000",
        "--game yucky --box 2x2x2",
    ] {
        site.run(&format!("generate {bound}")).fails(2, "cannot solve");
    }
    site.run("generate --box 7").fails(2, "is not a box");
    site.run("generate").fails(2, "--squares");
    site.run("generate --box 5x5 --threads 0").fails(2, "threads");
    site.run("generate --box 19x19 --memory 10MiB").fails(1, "needs at least");
    site.run("generate --box 30x30").fails(1, "not enough");
    for command in
        ["query 2x2", "info", "verify", "bars", "census", "export", "plot bites --out a.svg", "play 2x2", "serve"]
    {
        site.run(command).fails(1, "there is no table");
    }
    let plan = site.ok("generate --box 19x19 --dry-run");
    assert!(["35,345,263,799", "memory", "disk", "time"].iter().all(|word| plan.contains(word)), "{plan}");
    assert!(listing(site.directory.path()).is_empty());
}

#[test]
fn a_directory_with_something_else_is_left_alone() {
    let site = Site::empty();
    drop(rocksdb::DB::open_default(&site.table).unwrap());
    let before = listing(&site.table);
    site.run("generate --box 5x5 --repair").fails(1, "not a chomp table");
    site.run("query 2x2").fails(1, "there is no table");
    site.run("generate --box 5x5 --table table/CURRENT").fails(1, "not a chomp table");
    assert_eq!(listing(&site.table), before);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn the_default_budget_respects_ulimit() {
    let plan =
        Site::empty().shell("ulimit -v 1200000; chomp generate --box 20x20 --method blocks --threads 2 --dry-run").ok();
    assert!(plan.contains("in waves") && plan.contains("MiB, least"), "{plan}");
}

#[test]
fn a_closed_pipe_is_quiet_and_a_log_has_no_escapes() {
    let site = Site::empty();
    let log = site.run("generate --box 12x12").err;
    assert!(log.contains("positions a second") && !log.contains(['\x1b', '\r']), "{log}");
    let ran = site.shell("set -o pipefail; chomp export | head -1");
    assert_eq!((ran.code, &*ran.out, &*ran.err), (0, "position,squares\n", ""));
}

#[test]
fn every_command_has_an_example_a_page_and_completions() {
    let site = Site::empty();
    site.ok("man --out pages");
    let completions = site.ok("completions bash");
    for command in [
        "generate",
        "query",
        "info",
        "verify",
        "bars",
        "atlas",
        "three-rows",
        "sequence",
        "census",
        "export",
        "plot",
        "tree",
        "play",
        "serve",
        "completions",
        "man",
    ] {
        assert!(site.ok(&format!("{command} --help")).contains(&format!("\n  chomp {command}")), "{command}");
        assert!(
            completions.contains(command) && site.directory.path().join(format!("pages/chomp-{command}.1")).exists()
        );
    }
    assert_eq!(site.ok("--version").trim(), concat!("chomp ", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_dash_is_standard_output() {
    let site = Site::with("--box 5x5");
    assert!(site.ok("plot bites --out -").starts_with("<svg"));
    assert_eq!(site.ok("man --out -"), site.ok("man"));
    assert_eq!(listing(site.directory.path()), ["table"]);
}

#[test]
fn a_refusal_names_its_limit_and_gives_advice_that_helps() {
    Site::empty().run("generate --box 1x1x4096").fails(2, "the limit is 33,554,432");
    let site = Site::with("--box 2x9000");
    site.run("query 9000x2 --all-moves").fails(2, "mirror image");
    assert!(site.ok("query 1x1200 --format tikz").contains("[x=4.16mm, y=4.16mm,"));
    let site = Site::with("--box 2x700000");
    assert!(!site.run("query 2x700000 --all-moves").fails(2, "16 MiB").err.contains("mirror"));
    site.run("query 1x17000 --format tikz").fails(2, "TeX can draw at most");
}
