//! The atlas, lists by multiplicity, three rows and sequences.

use crate::naive::{self, Solver};
use crate::support::{Site, json_lines, numbers, project_file};
use std::collections::BTreeSet;
use std::fs;

#[test]
fn the_built_in_atlas_is_that_of_the_published_runs() {
    let site = Site::empty();
    for file in ["several.csv", "runs.json", "sizes.csv", "README.md"] {
        let script = format!("CHOMP=chomp {} --print {file}", project_file("tools/atlas").display());
        let built_in = fs::read_to_string(project_file("tables").join(file)).unwrap();
        assert!(site.shell(&script).ok() == built_in, "run tools/atlas");
    }
    let found = site.ok("atlas --min-moves 3");
    assert!(found.contains("10x42      3") && found.contains("(5,36) (7,30) (8,26)"), "{found}");
}

#[test]
fn sources_are_joined_and_their_region_is_stated() {
    let long = Site::with("--box 4x20");
    let square = Site::with("--box 6x6");
    fs::write(long.directory.path().join("square.csv"), square.ok("bars --format csv")).unwrap();
    let ran = long.run("atlas table square.csv --format json").fails(0, "Covered");
    assert!(long.ok("atlas table square.csv --summary").contains("covered: 4x20, 6x6."));
    assert!(ran.err.contains("every bar of up to 34 squares"), "{}", ran.err);
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&ran.out).unwrap().as_array().unwrap().len(),
        20 + 19 + 18 + 17 + 2 + 1
    );
    let moves = |words: &str| {
        Vec::from_iter(long.json(words).as_array().unwrap().iter().map(|bar| bar["winning_moves"].clone()))
    };
    assert_eq!(moves("atlas table --json"), moves("bars --json"));
    fs::write(
        long.directory.path().join("square.csv"),
        square.ok("bars --format csv").replace("3,5,1,\"[(3,4)", "3,5,1,\"[(3,3)"),
    )
    .unwrap();
    long.run("atlas table square.csv").fails(4, "disagree on 3x5");
    fs::write(
        long.directory.path().join("several.csv"),
        "rows,cols,winning_moves,moves\n9,9,1,\"[(2,2)]\"\n6,14,1,\"[(2,2)]\"\n# Each bar that is not listed has one winning move within: 9x9 6x14",
    )
    .unwrap();
    let other = Site::with("--box 6x13");
    long.run(&format!("atlas several.csv {}", other.table.display())).fails(4, "disagree on 6x13");
}

#[test]
fn a_miss_says_what_was_published() {
    let site = Site::with("--box 5x5");
    assert_eq!(
        site.run("query 42x10").fails(3, "error: 42x10 wins by (26,8) or (30,7) or (36,5), as published").out,
        ""
    );
    site.run("query 3x99999").fails(3, "error: 3x99999 wins by (");
    site.run("query 14x30").fails(3, "--solve answers it without a table");
    site.run("query 42,42,41").fails(3, "42,42,41 is a win, as published");
    assert!(!site.run("query 42,41,40").err.contains("published"));
}

#[test]
fn positions_are_listed_by_their_number_of_winning_moves() {
    let mut solver = Solver::default();
    for (bound, rows, cols, squares) in
        [("--squares 29", 29, 29, 29), ("--box 9x6 --method rows", 9, 6, 99), ("--box 4x12", 4, 12, 99)]
    {
        let site = Site::with(bound);
        let all = naive::positions(rows, cols, squares);
        for (moves, layer) in [(0, 13), (1, 9), (2, 0), (3, 0), (5, 0)] {
            let is_wanted = |rows: &&Vec<u32>| {
                solver.winning_moves(rows).len() == moves && [0, naive::squares(rows)].contains(&layer)
            };
            let flags = if layer > 0 { format!("--squares {layer}") } else { String::new() };
            let found = json_lines(&site.ok(&format!("export --winning-moves {moves} {flags} --format jsonl")));
            let found: Vec<_> = found.iter().map(|line| numbers(&line["position"])).collect();
            let expected = BTreeSet::from_iter(all.iter().filter(is_wanted));
            assert_eq!((found.len(), BTreeSet::from_iter(&found)), (expected.len(), expected), "{bound}: {moves}");
        }
    }
    let site = Site::with("--box 3x4");
    assert_eq!(site.ok("export --max-squares 3 --columns rows"), "row1,row2,row3,squares\n1,0,0,1\n2,1,0,3\n");
    assert_eq!(site.run("export --max-rows 3 --max-cols 4").err, "");
    ["--max-rows 4", "--max-cols 9", "--squares 5"]
        .iter()
        .for_each(|filter| drop(site.run(&format!("export {filter}")).fails(0, "cut to --box 3x4")));
    let smallest = &site.json("census --format json")[5]["smallest"][0];
    assert_eq!((&smallest["arrays"], &smallest["within"]), (&serde_json::json!([[3, 2, 1]]), &"--box 3x4".into()));
}

/// The terms are from the OEIS, and the figures for a third row of 120 from Brouwer's page on Chomp.
#[test]
fn sequences_stop_at_the_last_term_that_is_proven() {
    let terms =
        |site: &Site, number: &str| Vec::from_iter(site.ok(&format!("sequence {number}")).lines().skip(1)).join(",");
    let site = Site::with("--box 9x30");
    assert_eq!(terms(&site, "A112470"), "0 0,1 1,2 0,3 1,4 0,5 3,6 0,7 3,8 2,9 5");
    assert_eq!(terms(&site, "a112471"), "0 1,1 0,2 2,3 2,4 5,5 4,6 11,7 12,8 20,9 25");
    let long = Site::with("--box 3x3000");
    let expected = [
        120, 400, 402, 422, 424, 513, 576, 583, 585, 593, 605, 610, 861, 888, 890, 892, 904, 1013, 1015, 1059, 1129,
        1141,
    ];
    let expected = Vec::from_iter((1..).zip(expected).map(|(index, term)| format!("{index} {term}"))).join(",");
    let found = terms(&long, "A147983");
    assert!(found.contains("17 904") && expected.starts_with(&found), "{found}");
    let fewer = Site::with("--box 400x3").ok("three-rows --periods");
    let periods = long.ok("three-rows --periods");
    assert!(periods.starts_with(
        "r,last_q,period,first_q,f_minus_q\n0,,1,0,[1]\n1,2,,,\n2,,1,2,[2]\n3,5,,,\n4,7,,,\n5,,1,7,[4]\n"
    ));
    assert!(periods.contains("\n120,,2,170,\"[72,70]\"\n") && fewer.contains("\n120,") && periods.starts_with(&fewer));
    assert_eq!(long.ok("three-rows --max-side 3"), "q,r,f\n0,0,1\n1,0,2\n2,0,3\n1,1,3\n2,1,2\n");
    long.run("sequence A000045").fails(2, "not one of");
}

#[test]
fn every_answer_names_its_source() {
    let site = Site::with("--box 8x30");
    let source = |position: &str| site.json(&format!("query {position} --solve --json"))["source"].clone();
    let sources = ["5,5,3", "31,2", "10x42", "3x9999", "900000x900000", "2x999999", "3xw"].map(source);
    assert_eq!(sources, ["table", "solved", "published", "published", "theorem", "theorem", "theorem"]);
    let small = Site::with("--box 2x2");
    for bar in ["8x22", "30x8", "7x29", "8x8", "2x30", "30x2", "1x30", "30x1"] {
        let moves = |site: &Site| site.json(&format!("query {bar} --solve --json"))["winning_moves"].clone();
        assert_eq!(moves(&small), moves(&site), "{bar}");
    }
}
