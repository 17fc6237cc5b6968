//! Each limit that the docs state, at its edge; and flags that do not apply.

use crate::support::{Site, json_lines};

#[test]
fn each_stated_limit_is_the_real_one() {
    let site = Site::with("--box 2x5000");
    let plan = "generate --table none --dry-run";
    for (words, at_limit, past_it) in [
        ("search --dry-run --squares {}", "1014", "1015"),
        ("search --dry-run --values --box {}", "1x65535", "1x65536"),
        ("search --dry-run --values --box {}", "3x21845", "2x32768"),
        ("search --fresh --values --dry-run --box {}", "2x32767", "2x32768"),
        (&format!("{plan} --method rows --box {{}}"), "3x12000", "3x12001"),
        (&format!("{plan} --method blocks --box {{}}"), "2x1000", "2x1001"),
        (&format!("{plan} --values --box {{}}"), "2x1000", "2x1001"),
        (&format!("{plan} --box {{}}"), "1x1000000", "1x1000001"),
        (&format!("{plan} --game yucky --box {{}}"), "2000x2000", "2000x2001"),
        ("query --outcome-only --solve {}", "1^1000000", "1^1000001"),
        ("query --outcome-only --solve {}", "1000000", "1000001"),
        ("query --line --format brief {}", "4097", "4098"),
        ("tree {}", "1000", "1001"),
        (&format!("{plan} --method rows --box {{}}"), "28x28", "29x29"),
    ] {
        let ran = site.run(&words.replace("{}", at_limit));
        assert!(ran.code == 0 || ran.err.contains("not enough"), "{words} {at_limit}: {}", ran.err);
        site.run(&words.replace("{}", past_it)).fails(2, "");
    }
    let line = |bytes: usize| format!("{}1\n", " ".repeat(bytes - 1));
    site.feed("query --file -", line(65_536)).ok();
    site.feed("query --file -", line(65_537)).fails(2, "65,536 bytes");
    let drawn = |width: u32| site.ok(&format!("query 2x{width}")).contains('X');
    assert!(drawn(60) && !drawn(61));
    site.ok("query 1x20000 --solve --format svg");
    site.run("query 1x20001 --solve --format svg").fails(2, "");
}

#[test]
fn a_single_row_has_values_up_to_the_limit() {
    let site = Site::with("--box 1x300 --values");
    let found = site.ok("search --values --box 1x65535 --format csv");
    assert!(found.starts_with(&site.ok("bars --format csv")) && found.ends_with("1,65535,1,\"[(1,2)]\",65534,1\n"));
}

#[test]
fn a_flag_is_obeyed_or_said_not_to_apply() {
    let site = Site::with("--box 6x13");
    for kind in ["bites", "multiplicity"] {
        let plot = |flags: &str| site.ok(&format!("plot {kind} --out - --from {flags}"));
        assert!(plot("--rows 6").len() < plot("--rows 6,7").len() && plot("--rows 6,7").len() < plot("").len());
    }
    for words in [
        "generate --game yucky",
        "generate --method rows",
        "query 3x3 --format svg --line",
        "query 3x3 --table table --memory 1GiB",
        "verify --seed 5",
        "sequence --list --table table",
        "sequence A029900 --from --threads 1",
        "plot losing-share --out - --rows 3",
        "plot losing-share --out - --max-side 3",
        "plot bites --out - --from --table table",
    ] {
        site.run(words).fails(0, "does not apply");
    }
    site.run("search --status --threads 1").fails(1, "does not apply");
    site.run("generate --rebuild-from 79").fails(0, "no layer 79");
    assert_eq!(site.run("query 3x5 --format svg --all-moves").err, "");
}

#[test]
fn a_time_in_capitals_is_not_months() {
    let site = Site::empty();
    for time in ["90M", "1H30M"] {
        let plan = site.json(&format!("search --for {time} --dry-run --json --memory 1TiB"));
        assert!(plan["seconds"].as_f64() <= Some(5400.0), "{plan}");
    }
}

#[test]
fn every_position_that_can_be_answered_is() {
    let site = Site::empty();
    let ran = site.run("query 3x5 2x2x2 4x4 --solve --format brief").fails(1, "no table");
    assert!(ran.out.starts_with("3x5: win") && ran.out.contains("\n4x4: win"), "{}", ran.out);
    let site = Site::with("--box 6x6");
    for (flags, line) in [
        ("", r#"{"Shape": [5,5,3]}"#),
        ("--column shape", r#"{"shape": "5,5,3", "position": [1]}"#),
        ("--column a,b,c", r#"{"c": 3, "b": 5, "a": 5}"#),
        ("", r#"{"row1": 5, "row2": 5, "row3": 3, "row4": null}"#),
    ] {
        let answers =
            json_lines(&site.feed(&format!("query --json --file - {flags}"), format!("{line}\n{line}\n")).ok());
        assert!(answers.len() == 2 && answers[1]["position"] == serde_json::json!([5, 5, 3]), "{line}");
    }
}
