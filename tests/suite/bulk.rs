//! Many positions at once, a live pipe, and answers without a table.

use crate::naive::{self, Solver};
use crate::support::{Ran, Running, Site, bites, json_lines, property_config};
use chomp_tablebase::{Options, Position, Table, solve};
use proptest::prelude::*;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

#[test]
fn bulk_answers_are_the_naive_solvers_in_order() {
    let mut solver = Solver::default();
    for (bound, rows, cols) in [
        ("--box 8x8", 8, 8),
        ("--box 6x11 --method blocks", 6, 11),
        ("--box 11x6 --method rows", 11, 6),
        ("--box 4x15", 4, 15),
    ] {
        let site = Site::with(bound);
        let mut all = naive::positions(rows, cols, 999);
        fastrand::Rng::with_seed(1).shuffle(&mut all);
        let mut positions: Vec<Position> = all.iter().map(|rows| Position::new(rows.clone()).unwrap()).collect();
        positions.push(Position::bar(20, 20).unwrap());
        let table = Table::open(&site.table).unwrap();
        let outcomes = table.probe_all(&positions);
        let moves = table.winning_moves_of_all(&positions);
        assert!(outcomes[all.len()].is_err() && moves[all.len()].is_err());
        let file: String = positions[..all.len()].iter().map(|position| format!("{position}\n")).collect();
        let lines = json_lines(&site.feed("query --json --input rows --file -", file).ok());
        for (at, rows) in all.iter().enumerate() {
            let expected = solver.winning_moves(rows);
            assert_eq!(outcomes[at].as_ref().unwrap().to_string() == "loss", expected.is_empty(), "{bound}: {rows:?}");
            assert!(
                moves[at].as_ref().unwrap().iter().map(|bite| (bite.row, bite.col)).eq(expected.iter().copied()),
                "{bound}: {rows:?}"
            );
            assert_eq!(bites(&lines[at]["winning_moves"]), expected);
        }
    }
}

#[test]
fn csv_has_one_row_a_position_and_keeps_text_as_text() {
    let site = Site::with("--box 6x13");
    let ran = site.run("query 6x13 5,5,3 '=1+A1' 20x20 2xw --format csv");
    let expected = "position,squares,outcome,winning_moves,moves,grundy,distance,error,game,source,check
\"[13,13,13,13,13,13]\",78,win,2,\"[(4,12) (5,9)]\",,,,chomp,table,solved once
\"[5,5,3]\",13,loss,0,[],,,,chomp,table,solved once
[=1+A1],,,,,,,bad_position,,,
[20x20],,,,,,,not_in_table,,,
[2xw],,loss,0,[],,,,chomp,theorem,theorem
";
    assert_eq!((ran.code, &*ran.out), (3, expected));
    assert_eq!(
        site.ok("query 5,5,3 --outcome-only --format csv"),
        "position,squares,outcome,error,game,source,check\n\"[5,5,3]\",13,loss,,chomp,table,solved once\n"
    );
    assert_eq!(
        site.ok("query 5,5,3 --outcome-only --json"),
        "{\"position\":[5,5,3],\"squares\":13,\"outcome\":\"loss\",\"source\":\"table\",\"check\":\"solved once\"}\n"
    );
}

#[test]
fn a_live_pipe_gets_each_answer_before_it_writes_again() {
    let site = Site::with("--box 6x13");
    for lines in [["4,2,2", "6,3,3", "1"], ["1,1", "2,2", "3,3"], ["1", "[[2, 1]]", "5 5 3"]] {
        let mut query = Running(
            site.command("query --outcome-only --file -").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap(),
        );
        let (sender, answers) = std::sync::mpsc::channel();
        let output = BufReader::new(query.0.stdout.take().unwrap());
        std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        for line in lines {
            write!(query.0.stdin.as_ref().unwrap(), "{line}\r\n").unwrap();
            let answer = answers.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
            assert_eq!(answer + "\n", site.ok(&format!("query --outcome-only --format brief '{line}'")));
        }
    }
}

#[test]
fn solving_gives_the_naive_solvers_answers() {
    let site = Site::empty();
    let solver = std::cell::RefCell::new(Solver::default());
    proptest!(property_config(60), |(mut rows in prop::collection::vec(1..10_u32, 1..9))| {
            rows.sort_unstable_by(|a, b| b.cmp(a));
    let position = Position::new(rows.clone()).unwrap();
    let expected = solver.borrow_mut().winning_moves(&rows);
            let answer = solve(&position, &Options::default(), &()).unwrap();
            prop_assert!(answer.winning_moves().map(|bite| (bite.row, bite.col)).eq(expected.iter().copied()));
            // Without values, another solver does the work.
            let outcome = &site.json(&format!("query {position} --solve --outcome-only --json"))["outcome"];
            prop_assert_eq!(outcome == "loss", expected.is_empty());
        });
    assert_eq!(
        site.ok("query 30^7,29 --solve --format brief"),
        Site::with("--box 8x30").ok("query 30^7,29 --format brief").replace('\n', " [solved]\n")
    );
}

#[test]
fn a_table_that_is_named_is_asked_alone() {
    let site = Site::with("--box 3x3");
    site.run("query 3x5").fails(3, "--solve");
    assert!(site.ok("query 3x5 --solve").starts_with("3x5: win, by (3,4); Grundy value 11, distance 11 [solved]\n"));
    assert!(site.feed("play 2x5 --solve --first computer", "quit\n").ok().contains("plays (2,5)"));
    site.run("query 17^16,16 --solve").fails(2, "2,333,606,218 sub-diagrams");
    site.run("query 999999x1000000 --solve").fails(2, "sub-diagrams");
    site.run("query 16^15,15 --solve --memory 50MiB").fails(1, "not enough memory");
    let unnamed = |words: &str| Ran::of(site.command(words).env_remove("CHOMP_TABLE"), b"");
    assert!(unnamed("query 3x5").ok().starts_with("3x5: win, by (3,4)"));
    unnamed("query 16^15,7,1").fails(1, "there is no table");
    unnamed("query 3x5 --table nowhere").fails(1, "there is no table");
}

/// So many probes are streamed from the files, and a damaged part fails only those that are in it.
#[test]
fn a_dense_batch_gives_the_answers_of_single_look_ups() {
    let site = Site::with("--box 14x17");
    let mut random = fastrand::Rng::with_seed(1);
    let position = |_| {
        let mut steps = Vec::from_iter(0..31);
        random.shuffle(&mut steps);
        steps[..14].sort_unstable();
        Position::new((0..14).rev().map(|row| steps[row] - row as u32)).unwrap()
    };
    let positions = Vec::from_iter((0..3000).map(position));
    for is_damaged in [false, true] {
        let table = Table::open(&site.table).unwrap();
        let together = Vec::from_iter(table.winning_moves_of_all(&positions).into_iter().map(Result::ok));
        assert!(positions.iter().zip(&together).all(|(position, moves)| table.winning_moves(position).ok() == *moves));
        assert!(together.contains(&None) == is_damaged && together.iter().any(Option::is_some));
        let largest = site.sst_files().into_iter().max_by_key(|file| file.metadata().unwrap().len()).unwrap();
        let mut bytes = std::fs::read(&largest).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        std::fs::write(largest, bytes).unwrap();
    }
}
