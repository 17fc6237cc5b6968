//! Bars, the census, exports, pictures, trees, and known claims about the game.

use crate::naive::{self, Solver};
use crate::support::{Site, bites, json_lines, numbers};
use chomp_tablebase::{Bite, Outcome, Position, Table};
use std::collections::{BTreeMap, BTreeSet};

#[test]
fn the_claims_in_stewarts_column() {
    let site = Site::with("--box 13x13");
    let table = Table::open(&site.table).unwrap();
    let moves = |rows, cols| table.winning_moves(&Position::bar(rows, cols).unwrap()).unwrap();
    let loses = |rows: Vec<u32>| table.probe(&Position::new(rows).unwrap()).unwrap() == Outcome::Loss;
    for n in 2..=13 {
        assert!((1..=13).all(|rows| !moves(rows, n).is_empty()));
        assert_eq!((moves(2, n), moves(n, n)), (vec![Bite { row: 2, col: n }], vec![Bite { row: 2, col: 2 }]));
        for other in 1..=n {
            assert_eq!(loses(vec![n, other]), other + 1 == n);
            assert_eq!(loses([vec![n], vec![1; other as usize - 1]].concat()), other == n);
        }
    }
    assert_eq!([moves(1, 1).len(), moves(3, 5).len(), moves(6, 13).len()], [0, 1, 2]);
}

#[test]
fn bars_are_filtered_gridded_and_reach_one_square_past_the_bound() {
    let site = Site::with("--box 6x13 --squares 77");
    assert_eq!(
        site.ok("bars --min-moves 2 --format csv"),
        "rows,cols,winning_moves,moves\n6,13,2,\"[(4,12) (5,9)]\"\n"
    );
    assert!(site.ok("bars --grid").trim_end().ends_with("1  1  2"));
    assert_eq!(site.ok("query 6x13 --format brief"), "6x13: win, by (4,12) or (5,9)\n");
    let small = Site::with("--squares 11");
    assert_eq!(small.json("bars --format json").as_array().unwrap().len(), 12 + 5 + 2);
    small.run("query 7,5").fails(3, "--squares 12");
}

#[test]
fn the_census_matches_the_naive_solver() {
    for (bound, rows, cols, squares) in
        [("--squares 34", 34, 34, 34), ("--box 9x9", 9, 9, 99), ("--box 12x6", 12, 6, 99), ("--box 4x12", 4, 12, 99)]
    {
        let mut solver = Solver::default();
        let mut counts = BTreeMap::<u32, Vec<u32>>::new();
        let mut smallest = BTreeMap::new();
        for position in naive::positions(rows, cols, squares) {
            let moves = solver.winning_moves(&position).len();
            let layer = naive::squares(&position);
            let row = counts.entry(layer).or_default();
            row.resize(row.len().max(moves + 1), 0);
            row[moves] += 1;
            let (first, examples) = smallest.entry(moves as u64).or_insert((layer, BTreeSet::new()));
            examples.extend((*first == layer).then_some(position));
        }
        let census = Site::with(bound).json("census --format json");
        let mut found_counts = BTreeMap::new();
        let mut found_smallest = BTreeMap::new();
        for layer in census.as_array().unwrap() {
            let squares = layer["squares"].as_u64().unwrap() as u32;
            found_counts.insert(squares, numbers(&layer["by_winning_moves"]));
            for entry in layer["smallest"].as_array().into_iter().flatten() {
                let examples = entry["positions"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|text| text.as_str().unwrap().parse::<Position>().unwrap().rows().to_vec());
                found_smallest.insert(entry["winning_moves"].as_u64().unwrap(), (squares, examples.collect()));
            }
        }
        assert_eq!((found_counts, found_smallest), (counts, smallest), "{bound}");
    }
}

#[test]
fn the_census_is_the_same_in_waves() {
    let site = Site::with("--box 16x16 --squares 135");
    let tight = site.run("census --format csv --memory 48MiB").fails(0, "solving in waves");
    assert_eq!(tight.out, site.ok("census --format csv"));
}

#[test]
fn export_filters_match_the_naive_solver() {
    let mut solver = Solver::default();
    for (rows, cols) in [(8, 8), (6, 10), (10, 6), (4, 12)] {
        let site = Site::with(&format!("--box {rows}x{cols}"));
        for (max_rows, max_cols, max_squares) in [(3, 99, 99), (99, 4, 99), (5, 7, 22), (99, 99, 9)] {
            let filter = format!("--max-rows {max_rows} --max-cols {max_cols} --max-squares {max_squares}");
            let mut expected = naive::positions(max_rows.min(rows), max_cols.min(cols), max_squares);
            expected.retain(|position| solver.loses(position));
            let mut found: Vec<_> = json_lines(&site.ok(&format!("export {filter} --format jsonl")))
                .iter()
                .map(|line| numbers(&line["position"]))
                .collect();
            found.sort();
            expected.sort();
            assert_eq!(found, expected, "{rows}x{cols} {filter}");
            let bfile = site.ok(&format!("export {filter} --format bfile"));
            assert_eq!(
                bfile.lines().count() as u32 - 1,
                (rows as u32 * cols).min(max_rows as u32 * max_cols).min(max_squares)
            );
            for (layer, line) in (1..).zip(bfile.lines().skip(1)) {
                assert_eq!(
                    line,
                    format!("{layer} {}", expected.iter().filter(|position| naive::squares(position) == layer).count())
                );
            }
        }
    }
}

#[test]
fn pictures_are_labelled_and_marked() {
    for bound in ["--box 6x13", "--box 1x1"] {
        let site = Site::with(bound);
        for (kind, label) in [
            ("multiplicity", "columns"),
            ("bites", "one of several"),
            ("losing-share", "per cent"),
            ("three-rows", "third row"),
        ] {
            site.ok(&format!("plot {kind} --out plot.svg"));
            let svg = std::fs::read_to_string(site.directory.path().join("plot.svg")).unwrap();
            assert!(svg.starts_with("<svg") && svg.contains(label), "{kind}");
        }
    }
    let site = Site::with("--box 6x13");
    let marks = |kind: &str, mark: &str| site.ok(&format!("plot {kind} --out -")).matches(mark).count();
    // Each legend has one more. The 63 bars are 1x1, with no bite, 6x13, with two, and 61 with one.
    assert_eq!([marks("bites", "<circle"), marks("bites", "<polygon")], [61 + 1, 2 + 1]);
    assert_eq!([marks("multiplicity", "#E4E4E4"), marks("multiplicity", "#5F5F5F")], [61, 1]);
    assert_eq!(site.ok("query 6x13 --format svg").matches("<circle").count(), 2);
    assert!(site.ok("query 6x13 --format tikz").contains(r"\fill (11.5,3.5) circle"));
}

#[test]
fn a_line_and_all_moves_agree_with_the_naive_solver() {
    let site = Site::with("--box 6x9");
    let mut solver = Solver::default();
    for start in ["6x9", "5,5,3", "1"] {
        let answer = site.json(&format!("query {start} --line --all-moves --json"));
        let mut rows = numbers(&answer["position"]);
        assert_eq!(bites(&answer["moves"]).len() as u32, naive::squares(&rows) - 1);
        for (bite, play) in bites(&answer["moves"]).into_iter().zip(answer["moves"].as_array().unwrap()) {
            assert_eq!(play["outcome"] == "loss", solver.loses(&naive::bite(&rows, bite)));
        }
        for (bite, play) in bites(&answer["line"]).into_iter().zip(answer["line"].as_array().unwrap()) {
            let left = naive::bite(&rows, bite);
            assert!(left == numbers(&play["result"]) && solver.loses(&left) != solver.loses(&rows));
            rows = left;
        }
        assert_eq!(rows, [1]);
    }
}

#[test]
fn a_tree_merges_labels_and_prunes() {
    let site = Site::empty();
    let mut solver = Solver::default();
    let tree = site.ok("tree 3x4");
    let nodes: Vec<&str> = tree.lines().filter(|line| !line.starts_with(' ')).collect();
    assert_eq!(nodes.len(), 34);
    for node in nodes {
        assert_eq!(node.starts_with('L'), solver.loses(node[2..].parse::<Position>().unwrap().rows()), "{node}");
    }
    let pruned = "W 2x2\n  * (2,2) -> L 2,1\nL 2,1\n    (1,2) -> W 2x1\n    (2,1) -> W 1x2\nW 2x1\n  * (2,1) -> L 1x1\nW 1x2\n  * (1,2) -> L 1x1\nL 1x1\n";
    assert_eq!(site.ok("tree 2x2 --pruned"), pruned);
    assert_eq!(site.ok("tree 2x2 --pruned --format dot").matches("penwidth").count(), 3);
    assert_eq!(site.ok("tree 2x2 --pruned --format svg").matches("<path").count(), 5);
    assert_eq!(site.ok("tree 1x300 --format svg").matches("<path").count(), 300 * 299 / 2);
    for large in ["7x7", "1000x1000", "1000000x1000000"] {
        site.run(&format!("tree {large}")).fails(2, "more than 1000 positions");
    }
}
