//! Aiming a search at new bars, understanding a result, and writing it up.

use crate::naive::{self, Solver};
use crate::support::{Site, json_lines, numbers, project_file};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs;

const SERVER: &str = "--threads 32 --memory 256GiB --dry-run --json";

fn boxes(plan: &Value) -> Vec<Vec<u32>> {
    plan["boxes"].as_array().unwrap().iter().map(|planned| numbers(&planned["box"])).collect()
}

#[test]
fn a_night_can_be_aimed_at_the_most_new_bars() {
    let site = Site::empty();
    let plan = |flags: &str| site.json(&format!("search --for 1h --disk 1TB {flags} {SERVER}"));
    let [by_squares, by_bars, narrowed] = ["", "--most-bars", "--most-bars --rows 8..13"].map(plan);
    assert!(by_bars["seconds"].as_f64() <= Some(3600.0));
    assert!(boxes(&by_bars).iter().all(|sides| sides[0] >= 10));
    assert!(plan("--most-bars --rows 6..31")["new_bars"].as_u64() > by_squares["new_bars"].as_u64());
    assert!(!boxes(&narrowed).is_empty() && boxes(&narrowed).iter().all(|sides| (8..=13).contains(&sides[0])));
    assert_eq!(plan("--most-bars"), by_bars);
    site.run("search --for 1h --most-bars --rows 2..5").fails(2, "6 to 31 rows");
    site.run("search --for 1h --rows 9..8").fails(2, "8..13");
}

#[test]
fn a_plan_for_the_most_bars_fills_its_time_though_the_longest_boxes_barely_fit() {
    let site = Site::empty();
    let machine = "--threads 2 --memory 16GiB --disk 70GiB --dry-run --json";
    let plan = site.json(&format!("search --fresh --for 10h --most-bars --rows 8..16 {machine}"));
    let hours = plan["seconds"].as_f64().unwrap() / 3600.0;
    assert!((8.0..10.0).contains(&hours), "{hours}");
}

#[test]
fn a_plan_names_the_route_that_is_then_taken() {
    let site = Site::empty();
    let search = "search --fresh --box 9x20 --out night";
    let plan = site.json(&format!("{search} --dry-run --json"));
    site.ok(search);
    let solving = &serde_json::from_str::<Value>(&site.read("night/9x20/run.json")).unwrap()["solvings"][0];
    let [heads, state, kernel] = [&solving["route"]["head_rows"], &solving["route"]["state"], &solving["kernel"]];
    assert_eq!(
        plan["boxes"][0]["route"],
        format!("rows, heads of {heads}, with {state}, {kernel} kernel").replace('"', "")
    );
}

#[test]
fn a_plan_counts_new_bars_and_names_its_limit() {
    let site = Site::empty();
    site.ok("search --fresh --box 6x13");
    // Of the bars of 3 to 7 rows that are neither square nor within 6x13, there are 4 of length 14, and 7 of 7 rows.
    assert_eq!(site.json("search --fresh --box 7x14 --dry-run --json")["new_bars"], 11);
    let limit = |flags: &str| site.json(&format!("search {flags} {SERVER}"))["limit"].clone();
    assert_eq!(limit("--for 10m --disk 100TB"), "time");
    assert_eq!(limit("--for 100h --disk 20GB"), "disk");
    let table = "generate --box 25x25 --dry-run --threads 32 --memory 256GiB";
    site.ok(&format!("{table} --disk 100TB"));
    site.run(&format!("{table} --disk 20GB")).fails(1, "not enough disk");
}

#[test]
fn parts_copied_together_are_one_result() {
    let site = Site::empty();
    let goal = "search --fresh --squares 120";
    let whole = site.ok(&format!("{goal} --out whole"));
    let planned = |flags: &str| boxes(&site.json(&format!("{goal} {flags} --dry-run --json")));
    let mut shared = ["--part 1/3", "--part 2/3", "--part 3/3"].map(planned).concat();
    shared.sort();
    assert_eq!(shared, Vec::from_iter(BTreeSet::from_iter(planned(""))));
    (1..=3).for_each(|part| drop(site.ok(&format!("{goal} --part {part}/3 --out all/machine-{part}"))));
    assert!(planned("--out all").is_empty());
    assert_eq!(site.ok(&format!("{goal} --out all")), whole);
    assert!(site.ok("atlas all --published --min-moves 3").contains("10x42"));
    site.run("search --squares 9 --part 4/3").fails(2, "2/3");
    site.run("search --for 1h --part 1/3").fails(2, "the same --threads and --memory");
}

#[test]
fn a_pattern_lists_exactly_the_losses_that_match() {
    let mut solver = Solver::default();
    let mut losses = naive::positions(6, 13, 99);
    losses.retain(|rows| solver.winning_moves(rows).is_empty());
    for method in ["blocks", "rows"] {
        let site = Site::with(&format!("--box 6x13 --method {method}"));
        for pattern in ["13,13,13,*,*,*", "*,5,*,2", "*,*", "5,5,3", "5,5,4", "9,*,*,*,*,1"] {
            let wanted = Vec::from_iter(pattern.split(',').map(|row| row.parse::<u32>().ok()));
            let matches = |rows: &&Vec<u32>| {
                let has = |(at, length): (usize, &Option<u32>)| length.is_none() || rows.get(at) == length.as_ref();
                rows.len() <= wanted.len() && wanted.iter().enumerate().all(has)
            };
            let found = json_lines(&site.ok(&format!("export --like '{pattern}' --format jsonl")));
            let found = Vec::from_iter(found.iter().map(|line| numbers(&line["position"])));
            let expected = BTreeSet::from_iter(losses.iter().filter(matches));
            assert_eq!((found.len(), BTreeSet::from_iter(&found)), (expected.len(), expected), "{method}: {pattern}");
        }
        site.run("export --like 5,x").fails(2, "*");
    }
}

#[test]
fn every_bite_from_a_loss_has_a_reply_that_wins() {
    let site = Site::with("--box 5x5");
    let mut solver = Solver::default();
    let answer = site.json("query 5,5,3 --all-moves --json");
    assert_eq!(answer["moves"].as_array().unwrap().len(), 12);
    for bite in answer["moves"].as_array().unwrap() {
        let replies = solver.winning_moves(&numbers(&bite["result"]));
        assert!(replies.contains(&crate::support::bites(&json!([bite["reply"]]))[0]), "{bite}");
    }
    assert!(site.ok("query 2,1 --all-moves").contains("(1,2) leaves 2x1, a win for the opponent, by (2,1)"));
}

#[test]
fn the_move_of_a_published_bar_leaves_a_published_loss() {
    let site = Site::with("--box 2x2");
    site.run("query 42^4,35^6").fails(3, "42^4,35^6 is a loss, as published");
    let named = site.json("query 3x50000 --solve --json");
    assert_eq!((named["winning_moves"].as_array().unwrap().len(), &named["source"]), (1, &json!("published")));
}

#[test]
fn the_summary_counts_the_bars_of_each_height() {
    let site = Site::with("--box 10x14");
    let bars = site.json("bars --json");
    let summary = site.ok("atlas table --summary --format csv");
    for rows in 1..=10 {
        let of_height = Vec::from_iter(bars.as_array().unwrap().iter().filter(|bar| bar["rows"] == rows));
        let with =
            |count| of_height.iter().filter(|bar| bar["winning_moves"].as_array().unwrap().len() == count).count();
        let line = summary.lines().find(|line| line.starts_with(&format!("{rows},"))).unwrap();
        assert!(line.contains(&format!(",{},{},{}", of_height.len(), with(2), with(3))), "{summary}");
    }
}

#[test]
fn every_format_gives_a_bars_source_and_check() {
    let site = Site::empty();
    fs::write(site.path("mine.csv"), "rows,cols,winning_moves,moves\n40,41,2,\"[(2,3),(3,2)]\"\n").unwrap();
    for format in ["text", "csv", "csv --long", "json", "latex"] {
        let listed = site.ok(&format!("atlas mine.csv --published --min-moves 2 --format {format}"));
        assert!(["only listed", "solved twice"].iter().all(|words| listed.contains(words)), "{listed}");
        // This published run is named only as the second run of a bar.
        assert_eq!([listed.contains("mine.csv"), listed.contains("published/9x92")], [format != "latex"; 2]);
    }
    assert!(site.ok("atlas --min-moves 3 --format latex").contains("\\caption{"));
    let long = site.ok("atlas --min-moves 3 --format csv --long");
    let starts = ["10,42,3,5,36,", "10,42,3,7,30,", "10,42,3,8,26,", "11,64,3,3,37,", "11,64,3,5,27,", "11,64,3,7,14,"];
    assert!(long.lines().count() == 7 && long.lines().skip(1).zip(starts).all(|(line, start)| line.starts_with(start)));
}

#[test]
fn the_built_in_atlas_has_every_published_bar() {
    let site = Site::empty();
    let from_files =
        site.shell(&format!("cd {} && chomp atlas published --format csv", project_file("tables").display()));
    let built_in = site.ok("atlas --format csv");
    assert!(built_in.lines().count() > 100_000 && built_in == from_files.ok());
}

#[test]
fn periods_need_no_table() {
    let from_table = Site::with("--box 3x1500").ok("three-rows --periods");
    let solved = Site::empty().ok("three-rows --periods --max-third 500");
    assert!(solved.lines().count() == 502 && from_table.starts_with(&solved));
    let longer = Vec::from_iter(solved.lines().filter(|line| !matches!(line.split(',').nth(2), Some("" | "1"))));
    let published = std::fs::read_to_string(crate::support::project_file("tables/periods.csv")).unwrap();
    assert!(longer.len() > 1 && published.starts_with(&longer.join("\n")));
    // From Nivasch's list.
    assert!(published.contains("\n11036,,6,") && published.contains("\n18718,,8,"));
    // From dannguyen111/chomp.
    assert!(published.contains("\n28109,,8,") && published.contains("\n46110,,8,"));
}

#[test]
fn every_list_can_be_had_as_json() {
    let site = Site::empty();
    for command in ["bars", "atlas", "census", "search", "info", "query"] {
        assert!(site.ok(&format!("{command} --help")).contains("--json"), "{command}");
    }
}
