//! What "solved twice" means, how it travels with an answer, and what becomes of runs that disagree.

use crate::checks::falsify;
use crate::support::{Running, Site, edit, listing, project_file, wait_until};
use chomp_tablebase::{Atlas, Evidence, Filter, Options, Source, Table, solve};
use serde_json::{Value, json};

fn check_of(site: &Site, sources: &str, [rows, cols]: [u32; 2]) -> Value {
    let bars = site.json(&format!("atlas {sources} --rows {rows} --json"));
    bars.as_array().unwrap().iter().find(|bar| bar["cols"] == cols).unwrap().clone()
}

#[test]
fn only_routes_that_differ_prove_a_bar() {
    let site = Site::empty();
    let search =
        |form, flags: &str| site.run_with(&[("CHOMP_ROW_STATE", form)], &format!("search --fresh {flags}")).ok();
    search("lists", "--box 9x12 --out first");
    site.shell("cp -r first copy; echo 'A second run found the same' >> copy/9x12/command.txt").ok();
    search("lists", "--box 9x12 --out no-values");
    assert_eq!(check_of(&site, "first copy no-values", [9, 12])["check"], "solved once");
    search("strands", "--box 9x13 --out other");
    let bar = check_of(&site, "first other", [9, 12]);
    assert_eq!(
        [&bar["check"], &bar["second_run"], &bar["by_other_solver"]],
        [&json!("solved twice"), &json!("other/9x13"), &json!(false)]
    );
    assert_eq!(check_of(&site, "first other", [9, 13])["check"], "solved once");
}

#[test]
fn values_have_a_check_of_their_own() {
    let site = Site::empty();
    site.ok("search --fresh --values --box 8x10 --out night");
    site.ok("search --fresh --box 8x11 --check --out night");
    let bar = check_of(&site, "night", [8, 10]);
    assert_eq!([&bar["check"], &bar["check_of_values"]], ["solved twice", "solved once"]);
}

#[test]
fn a_table_that_is_published_keeps_its_route_and_its_name() {
    let site = Site::empty();
    site.shell(&format!("mkdir tools; cp {} tools", project_file("tools/overnight").display())).ok();
    let overnight = |words: &str| site.shell(&format!("CHOMP=chomp {words}"));
    overnight("ONCE=1 CENSUS=1 tools/overnight mine --box 7x12 --method blocks").ok();
    assert_eq!(check_of(&site, "tables/published", [7, 12])["check"], "solved once");
    assert!(site.ok("verify --search tables/published").contains("(rows, "));
    assert_eq!(check_of(&site, "tables/published", [7, 12])["by_other_solver"], true);
    let before = site.read("tables/published/mine/bars.csv");
    overnight("tools/overnight mine --box 8x12").fails(2, "holds the results of the box 7x12");
    assert_eq!(site.read("tables/published/mine/bars.csv"), before);
    overnight("RECOMPUTE=1 VALUES=1 tools/overnight square --box 8x8").ok();
    let bar = check_of(&site, "tables/published/square", [7, 8]);
    assert_eq!([&bar["check"], &bar["check_of_values"]], ["solved twice"; 2]);
    std::fs::remove_file(site.path("tables/published/mine/census.csv")).unwrap();
    site.run("atlas tables/published").fails(4, "census.csv is missing");
}

#[test]
fn a_refuted_box_is_refused_until_a_third_route_has_settled_it() {
    let site = Site::empty();
    site.ok("search --fresh --box 4x9 --out night");
    site.ok("search --fresh --box 6x40 --out night");
    let right = site.ok("atlas night/6x40/bars.csv --rows 6 --format csv").lines().count();
    falsify(&site, "night/6x40", "bars.csv", |text| text.replace("6,13,2,\"[(4,12) (5,9)]", "6,13,1,\"[(4,12)]"));
    // The published results contest it at once. Without them, a second run does.
    site.run("atlas night --published").fails(4, "disagree on 6x13");
    site.run("search --box 6x13 --out night").fails(4, "verify --search");
    site.run("verify --search night").fails(0, "outvoted");
    assert_eq!(listing(&site.path("night")), ["4x9", "6x40", "6x40.refuted-1"]);
    assert_eq!(site.ok("atlas night/6x40/bars.csv --rows 6 --format csv").lines().count(), right);
    assert_eq!(check_of(&site, "night", [6, 13])["winning_moves"].as_array().unwrap().len(), 2);
    assert_eq!(site.ok("verify --search night --recompute").matches("ok: ").count(), 2);
}

#[test]
fn a_second_run_that_disagrees_is_recorded() {
    let site = Site::empty();
    site.ok("search --fresh --box 5x1001 --rows 3 --out long");
    site.shell("mv long/3x1001 long/mine").ok();
    // No list that is built in has this bar's move.
    falsify(&site, "long/mine", "bars.csv", |text| {
        let line = text.lines().last().unwrap();
        text.replace(line, "3,1001,1,\"[(2,2)]\"")
    });
    site.run("verify --search long").fails(4, "the bar 3x1001");
    for words in
        ["atlas long", "search --status --out long", "search --fresh --box 3x5 --out long", "query 3x5 --table long"]
    {
        assert_eq!(site.run(words).fails(4, "disagree").out, "");
    }
    site.run("verify --search long").fails(0, "outvoted");
    assert_eq!(check_of(&site, "long", [3, 1001])["check"], "solved twice");
    assert_eq!(listing(&site.path("long")), ["mine", "mine.dissenting-1", "mine.refuted-1"]);
}

#[test]
fn a_check_goes_on_though_nobody_reads_it() {
    let site = Site::empty();
    site.ok("search --fresh --squares 100 --out night");
    site.shell("set -o pipefail; chomp verify --search night | true").ok();
    let status = site.json("search --status --json --out night");
    assert_eq!(status["checked"], status["done"]);
}

#[test]
fn a_search_with_nothing_to_solve_says_so_and_makes_no_directory() {
    let site = Site::empty();
    for flags in ["", "--check"] {
        site.run(&format!("search --box 10x42 {flags} --out k")).fails(0, "--fresh");
    }
    assert!(!site.path("k").exists());
    let plan = site.json("search --box 8x175 --check --dry-run --json --memory 64GiB --disk 1TB");
    assert_eq!([&plan["boxes"][0]["box"], &plan["boxes"][0]["is_check"]], [&json!([8, 175]), &json!(true)]);
    assert!(!plan["boxes"][0]["route"].as_str().unwrap().contains("heads of 2, with lists"));
}

#[test]
fn no_check_is_planned_by_the_route_that_it_would_check() {
    // Only the sieve reaches so far.
    for flags in ["", "--fresh"] {
        let plan = Site::empty().run(&format!("search --box 3x20000 --check --dry-run {flags}"));
        assert!(plan.err.contains("no second route") && !plan.out.contains("again"), "{}{}", plan.out, plan.err);
    }
}

#[test]
fn a_night_is_finished_with_no_goal_and_its_status_needs_no_agenda() {
    let site = Site::empty();
    let words = "search --fresh --box 13x26 --out night --threads 1";
    let running = Running::of(site.command(words).env("CHOMP_SAVE_SECONDS", "0.1"));
    let status = || site.search_status();
    wait_until(|| status()["finds"][0]["rows"] == 6 && site.path("night/.state/13x26.checkpoint").exists());
    drop(running);
    edit(&site.path("night/.state/agenda"), |text| text.replace("13", "12"));
    let stopped = status();
    assert!(stopped["to_do"][0]["box"] == json!([13, 26]) && stopped["seconds_left"].as_f64() > Some(0.0), "{stopped}");
    assert!(site.run("search --out night").fails(0, "Carrying on").out.contains("13x26"));
    assert_eq!(listing(&site.path("night")), ["13x26"]);
    site.run("search --out nowhere").fails(1, "no search");
}

#[test]
fn with_no_table_named_the_best_source_answers() {
    let site = Site::empty();
    let brief = |words: &str| site.run_unnamed(&format!("query {words} --format brief")).ok();
    assert_eq!(brief("11x64"), "11x64: win, by (3,37) or (5,27) or (7,14) [published, solved twice]\n");
    assert!(brief("8x175").ends_with("[published, solved once]\n") && brief("25x25").ends_with("(2,2) [theorem]\n"));
    assert_eq!(brief("42^8,29,29 --outcome-only"), "42^8,29^2: win [published, solved twice]\n");
    site.run_unnamed("generate --box 5x5").ok();
    assert_eq!(brief("3x5 6,1"), "3x5: win, by (3,4)\n6,1: win, by (1,3); Grundy value 4, distance 3 [solved]\n");
    assert!(site.run_unnamed("play 12x13 --first computer").ok().contains("The computer plays"));
    site.run_unnamed("query 11x64 --table tables/chomp").fails(3, "--solve");
}

#[test]
fn a_searchs_directory_answers_for_its_bars() {
    let site = Site::empty();
    let listed = site.ok("search --fresh --box 6x13 --out night");
    assert_eq!(site.ok("bars --table night"), listed);
    assert_eq!(
        site.ok("query 13x6 --table night --format brief"),
        "13x6: win, by (9,5) or (12,4) [search, solved once]\n"
    );
    site.run("query 7x13 --table night").fails(3, "not among the results in night");
    let atlas = Atlas::open(site.path("night")).unwrap();
    assert_eq!((atlas.get([6, 13]).unwrap().moves.len(), atlas.check([6, 13])), (2, Some(Evidence::Once)));
}

#[test]
fn rust_knows_what_the_command_knows() {
    assert!(Atlas::published().get([4, 2000]).is_some() && Atlas::published().get([3, 99_999]).is_some());
    let answer = solve(&"11x64".parse().unwrap(), &Options::default(), &()).unwrap();
    assert_eq!((answer.source, answer.check, answer.moves.len()), (Source::Published, Evidence::Twice, 703));
    let site = Site::with("--box 2x2x3");
    let table = Table::open(&site.table).unwrap();
    assert!(
        table.export(Filter::default()).all(|loss| table.answer(&loss.unwrap()).unwrap().winning_moves().count() == 0)
    );
}
