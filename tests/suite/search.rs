//! `chomp search`, and the uses of its results.

use crate::support::{Running, Site, listing, wait_until};
use serde_json::{Value, json};
use std::fs;

fn planned(site: &Site, flags: &str) -> Vec<Value> {
    let plan = site.json(&format!("search {flags} --dry-run --json --threads 2 --memory 64GiB"));
    plan["boxes"].as_array().unwrap().iter().map(|planned| planned["box"].clone()).collect()
}

#[test]
fn a_search_by_squares_gives_the_bars_of_a_table() {
    let site = Site::with("--squares 70");
    for format in ["text", "csv", "json"] {
        let found = site.ok(&format!("search --squares 71 --fresh --out night --format {format}"));
        assert_eq!(found, site.ok(&format!("bars --format {format}")));
    }
    assert_eq!(listing(&site.path("night")), ["3x23", "4x17", "5x14", "6x11", "7x10"]);
    assert!(site.ok("verify --against night").contains("the 7 layers that night/7x10"));
    let table = Site::with("--box 7x10");
    assert_eq!(fs::read_to_string(site.path("night/7x10/layers.csv")).unwrap(), table.layers());
    let command = fs::read_to_string(site.path("night/7x10/command.txt")).unwrap();
    assert!(command.contains(table.json("info --json")["digest"].as_str().unwrap()), "{command}");
    assert!(command.contains(site.ok("--version").trim()), "{command}");
    assert!(site.ok("atlas night").contains("every bar of up to 71 squares"));
}

#[test]
fn the_plan_skips_what_is_settled() {
    let site = Site::empty();
    assert!(planned(&site, "--squares 400").is_empty());
    assert_eq!(planned(&site, "--box 9x9 --box 4x2 --box 30x7 --fresh"), [json!([8, 9]), json!([7, 30])]);
    assert_eq!(planned(&site, "--box 3x50 --fresh"), [json!([3, 50])]);
    assert!(planned(&site, "--box 3x200000 --fresh --min-moves 2").is_empty());
    site.ok("search --box 7x30 --fresh");
    assert_eq!(planned(&site, "--box 9x9 --box 6x20 --fresh"), [json!([8, 9])]);
    assert_eq!(listing(&site.path("tables/search")), ["7x30"]);
    let listed = site.run("search --squares 420 --min-moves 3").fails(0, "Solved so far");
    assert!(listed.out.contains("10x42      3") && !listed.err.contains('%'));
    site.run("search --squares 5000").fails(2, "from 1 to");
    site.run("search --for 10").fails(2, "with its unit");
    site.run("search --box 2x2x2").fails(2, "two sides");
    site.run("search --box 22x27 --memory 100MiB").fails(1, "not enough memory");
    site.run("search --status --out nowhere").fails(1, "no search");
}

#[test]
fn a_search_shows_its_finds_and_survives_any_stop() {
    let site = Site::empty();
    let words = "search --box 6x14 --box 13x26 --fresh --min-moves 2 --out night";
    let status = || site.search_status();
    for (signal, code) in [("KILL", 137), ("INT", 130)] {
        let mut running = Running::of(site.command(&format!("{words} --threads 1")).env("CHOMP_SAVE_SECONDS", "0.1"));
        running.wait_to_hear("6x13 has 2 winning moves: (4,12) (5,9)");
        wait_until(|| status()["finds"].as_array().is_some_and(|finds| finds.iter().any(|bar| bar["rows"] == 6)));
        wait_until(|| site.path("night/.state/13x26.checkpoint").exists());
        running.signal("STOP");
        site.run(words).fails(1, "in use by another search");
        assert!(site.ok("search --status --out night").contains("running  13x26: "));
        running.signal(signal);
        if signal == "INT" {
            running.signal("CONT");
        }
        running.finish().fails(code, if signal == "INT" { "Stopped" } else { "" });
        assert_eq!(status()["running"], false);
        assert_eq!(status()["to_do"][0]["box"], json!([13, 26]));
        std::fs::remove_file(site.path("night/.state/agenda")).unwrap();
    }
    site.shell(&format!("ulimit -f 8; chomp {words}")).fails(1, "full");
    let finished = site.run(words).fails(0, "Carrying on");
    assert_eq!(finished.out, site.ok("search --box 13x26 --min-moves 2 --out published"));
    assert_eq!(listing(&site.path("night")), ["13x26"]);
    assert_eq!(status()["done"], json!(["13x26"]));
}

#[test]
fn a_time_is_filled_with_the_boxes_that_fit_in_it() {
    let site = Site::empty();
    let reach = |time: &str| {
        site.json(&format!("search --for {time} --fresh --dry-run --json --memory 1GiB"))["squares"].as_u64()
    };
    assert!(reach("1s") < reach("1m") && reach("1m") < reach("1h"));
    let ran = site.run("search --for 2s --fresh --min-moves 2").fails(0, "Solved so far: every bar of up to ");
    let squares: u32 = ran.err.split("every bar of up to ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert_eq!(ran.out, site.ok(&format!("search --squares {squares} --min-moves 2 --out published")));
}

#[test]
fn a_folder_of_the_users_is_not_replaced() {
    let site = Site::empty();
    fs::create_dir_all(site.path("night/5x9")).unwrap();
    fs::write(site.path("night/5x9/notes"), "mine").unwrap();
    site.run("search --box 5x9 --fresh --out night").fails(2, "holds something else");
    assert_eq!(listing(&site.path("night")), ["5x9"]);
}

#[test]
fn plots_and_sequences_need_no_table() {
    let site = Site::with("--box 3x120");
    site.ok("search --box 3x120 --fresh --out night");
    for source in ["night", "night/3x120", "night/3x120/bars.csv"] {
        for kind in ["multiplicity", "bites", "bite-columns --rows 3"] {
            let plot = format!("plot {kind} --out -");
            assert_eq!(site.ok(&format!("{plot} --from {source}")), site.ok(&plot), "{kind}");
        }
    }
    assert_eq!(site.ok("plot losing-share --out - --from night/3x120"), site.ok("plot losing-share --out -"));
    assert_eq!(site.ok("plot multiplicity --out - --from"), site.ok("plot multiplicity --out - --from night --from"));
    site.run("plot three-rows --out - --from night").fails(2, "only a table");
    site.run("plot grundy --out - --from night").fails(3, "no values");
    let terms = |text: String| text.split_once('\n').unwrap().1.to_string();
    assert_eq!(terms(site.ok("sequence A029900 --from night")), terms(site.ok("sequence A029900")));
    site.run("sequence A112470 --from night").fails(3, "needs a table");
}

#[test]
fn the_map_sets_apart_the_bars_that_lack_a_second_run() {
    let site = Site::empty();
    let sets_apart = || site.ok("plot multiplicity --from night --out -").contains("not yet proved");
    site.ok("search --fresh --box 4x20 --check --out night");
    site.ok("search --fresh --box 5x100 --out night");
    assert!(sets_apart());
    site.ok("verify --search night");
    assert!(!sets_apart());
}

/// The terms are from the OEIS.
#[test]
fn sequences_have_their_listed_terms() {
    let values = Site::with("--squares 30 --values");
    let long = Site::with("--box 4x300");
    let cases = [
        (&values, "A112472", 1, "0,2,2,5,4,10,10,18,21,28,44,56,70,85,115,150,185,250,317,384,472,589"),
        (&values, "A112473", 1, "0,0,0,0,0,1,2,2,4,12,9,11,22,40,52,67,95,121,150,201,275,385,443,570"),
        (&values, "A284688", 1, "0,0,2,1,2,0,0,0,2,2,8,2,19,0,16,16,25,14,50,30,74,64,115,62,123,120"),
        (&values, "A284689", 1, "0,0,0,4,0,0,4,0,4,0,6,6,8,8,8,10,15,26,17,34,39,32,73,54,99,68,133"),
        (&values, "A284690", 1, "0,0,0,0,2,4,2,2,2,0,7,4,0,14,7,18,4,28,16,30,44,65,50,83,100,174,168"),
        (&values, "A284692", 1, "0,0,0,0,0,4,2,2,5,10,4,2,9,6,2,4,18,21,8,44,26,67,54,83,96,142,152"),
        (&values, "A284693", 1, "0,0,0,0,0,0,4,4,6,4,0,10,2,18,10,13,14,18,26,25,30,41,70,72,97,85"),
        (&values, "A284780", 1, "0,0,0,0,0,0,0,10,0,8,6,4,10,2,14,22,14,24,30,24,30,46,56,75,64,114"),
        (&values, "A284781", 1, "0,0,0,0,0,0,0,0,2,8,8,8,8,14,20,22,22,24,26,20,34,34,62,50,60,67,108"),
        (&values, "A284782", 1, "0,0,0,0,0,0,0,0,0,4,2,10,12,12,20,10,24,32,44,31,38,58,66,68,82,84"),
        (&values, "A284784", 1, "0,0,0,0,0,0,0,0,0,0,4,4,10,20,18,18,22,22,46,28,54,60,58,74,90,86"),
        (&values, "A401278", 1, "1,0,2,1,0,2,0,0,1,4,3,0,2,0,2,0,3,0,0,4,4,3,0,0,4,2,2,4,2,2,0,0,2,2,4,10,5,4,2"),
        (&long, "A029899", 0, "0,1,3,5,7,10,13,17,20,25,29,33,39,44,51,56,62,70,76,85,92,100,110,121,129,137"),
        (
            &long,
            "A029900",
            0,
            "1,3,4,6,8,10,11,13,15,16,18,20,21,24,25,27,28,30,32,34,35,37,39,40,42,44,45,48,49,51,53,54,56,57,59,60,63,64,66,68,70,72,73,74,76,78,80,82,83,85,87,89,88,92",
        ),
        (
            &long,
            "A029901",
            0,
            "2,5,7,9,12,14,17,19,22,23,26,29,31,33,36,38,41,43,46,47,50,52,55,58,61,62,65,67,69,71,75,77,79,81,84,86,90,91,94,97,99,101,103,106,108,110,114,115,119,120,123,126,127,131,132,135,137,140,142,145,147",
        ),
        (
            &long,
            "A029902",
            0,
            "1,3,4,6,8,10,12,13,15,16,18,20,21,23,25,27,29,30,32,33,35,37,39,41,43,44,46,47,49,50,52,54,55,57,59,61,63,64,66,68,70,71,73,75,76,78,80,81,83,85,87,89,90,92,93,95,96,98,100,102,103",
        ),
        (&long, "A029903", 0, "1,2,4,5,6,7,9,11,12,14,15,16,17,19,21,22,23,24,25,27"),
        (&long, "A029904", 0, "0,2,7,10,12,19,20,24,27,31,34,36,39,44,48,50,56,60,63,63"),
        (&long, "A029905", 0, "0,2,5,7,9,11,14,17,19,22,24,26,28,31,34,36,38,40,42,45"),
        (&long, "A395126", 1, "0,0,0,1,0,0,1,1,0,0,1,0,2,0,2,0,2,0,0,0,2,0,2,0,2,3,4,0,3,0,3,2,0,2,0,2,0,2,2,3,3"),
    ];
    for (site, number, offset, listed) in cases {
        let expected = Vec::from_iter((offset..).zip(listed.split(',')).map(|(index, term)| format!("{index} {term}")));
        let found = site.ok(&format!("sequence {number}"));
        assert_eq!(Vec::from_iter(found.lines().skip(1).take(expected.len())), expected, "{number}");
    }
    let census = values.ok("census --values --format csv");
    assert!(
        census.contains("digest,with_grundy_0,with_grundy_2,") && census.lines().nth(4).unwrap().contains(",0,1,4,0,")
    );
}
