//! Grundy values, distances, best play and sums.

use crate::library::CancelAfter;
use crate::naive;
use crate::plain_values::PlainValues;
use crate::support::{Site, json_lines, listing, numbers, project_file};
use chomp_tablebase::{Bound, Campaign, ErrorKind, Goal, Options, Position, Table, generate, solve};
use serde_json::json;

#[test]
fn every_value_is_the_plain_solvers() {
    for (rows, cols, squares) in [
        (7, 7, 99),
        (5, 11, 99),
        (11, 4, 99),
        (1, 9, 99),
        (1, 1, 1),
        (9, 9, 24),
        (4, 12, 21),
        (2, 140, 999),
        (3, 40, 999),
    ] {
        let site = Site::with(&format!("--box {rows}x{cols} --squares {squares} --values"));
        let plain = PlainValues::new(rows, cols as usize);
        let all = naive::positions(rows, cols, squares);
        let file: String = all.iter().map(|rows| format!("{rows:?}\n")).collect();
        let answers = json_lines(&site.feed("query --json --input rows --file -", file).ok());
        assert_eq!(answers.len(), all.len());
        for (rows, answer) in all.iter().zip(answers) {
            assert_eq!(json!([answer["grundy"], answer["distance"]]), json!(plain.of(rows)), "{rows:?}");
        }
        assert!(site.ok("verify --deep").replace(',', "").contains(&format!("values: all {} positions", all.len())));
        let last = Position::new(all[all.len() - 1].clone()).unwrap();
        assert_eq!(
            solve(&last, &Options::default(), &()).unwrap(),
            Table::open(&site.table).unwrap().answer(&last).unwrap()
        );
    }
}

/// The boxes have sets of one, two and three vectors.
#[test]
fn a_search_for_values_gives_the_plain_solvers() {
    for (rows, cols) in [(1, 5), (2, 300), (3, 100), (3, 180), (4, 9), (9, 9), (6, 14)] {
        let plain = PlainValues::new(rows, cols);
        for (threads, kernel) in [(1, "portable"), (3, "")] {
            let words = format!("search --box {rows}x{cols} --values --fresh --threads {threads} --json");
            let bars = Site::empty().run_with(&[("CHOMP_KERNEL", kernel)], &words).ok();
            let bars: Vec<serde_json::Value> = serde_json::from_str(&bars).unwrap();
            assert_eq!(bars.len(), (0..rows).map(|row| cols - row).sum::<usize>());
            for bar in bars {
                let position = vec![bar["cols"].as_u64().unwrap() as u32; bar["rows"].as_u64().unwrap() as usize];
                assert_eq!(json!([bar["grundy"], bar["distance"]]), json!(plain.of(&position)), "{bar}");
            }
        }
    }
}

#[test]
fn a_stopped_search_for_values_carries_on_to_the_published_ones() {
    let site = Site::empty();
    let mut campaign = Campaign::new(Goal::Boxes(vec![[3, 800]]), site.path("night"));
    campaign.fresh = true;
    let mut options = Options::default();
    options.values = true;
    options.threads = Some(1);
    // The moves of its 85,974,800 positions are found first.
    assert_eq!(campaign.run(&options, &CancelAfter(86_000_000.into())).unwrap_err().kind(), ErrorKind::Cancelled);
    let ran = site.run("search --box 3x800 --values --fresh --out night --format csv").fails(0, "Carrying on");
    let published = std::fs::read_to_string(project_file("tables/published/3x800-values/bars.csv")).unwrap();
    assert!(ran.out.replace('"', "") == published.replace('"', ""));
    assert!(site.ok("sequence A069001 --from night").contains("\n64 138\n"));
}

#[test]
fn a_thin_table_of_values_follows_the_rules_and_resumes() {
    let site = Site::with("--box 4x70");
    let mut options = Options::default();
    options.values = true;
    let plan = site.ok("generate --box 4x70 --values --dry-run");
    assert!(plan.contains("values, by rows"), "{plan}");
    let stopped = generate(&site.table, &Bound::in_box(4, 70), &options, &CancelAfter(900_000.into()));
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
    site.ok("generate");
    assert!(site.ok("verify --deep").contains("values: all"));
}

fn terms(site: &Site, number: &str) -> String {
    Vec::from_iter(site.ok(&format!("sequence {number}")).lines().skip(1).map(|line| line.split(' ').nth(1).unwrap()))
        .join(",")
}

/// The sequences are from the OEIS.
#[test]
fn the_published_values() {
    let site = Site::with("--box 14x14 --values");
    assert_eq!(terms(&site, "A225366"), "0,2,5,6,6,13,20,13,20,19,23,41,33,29");
    let bars = site.json("bars --max-side 9 --format json");
    let lines = bars
        .as_array()
        .unwrap()
        .iter()
        .map(|bar| format!("{},{},{},{}", bar["rows"], bar["cols"], bar["grundy"], bar["distance"]));
    assert!(lines.eq(std::fs::read_to_string(project_file("tests/data/values_9x9.csv")).unwrap().lines().skip(1)));
    assert_eq!(
        terms(&Site::with("--squares 55 --values"), "A284687"),
        "0,2,0,0,0,3,0,2,4,4,8,9,8,11,16,12,38,24,36,37,54,65,72,106,100,156,152,199,202,287,404,358,514,552,606,783,912,1095,1246,1504,1694,2050,2230,2743,3294,3487,4352,4930,5644,6586,7508,8681,10100,11629,13168"
    );
    let long = Site::with("--box 3x150 --values");
    assert!(terms(&long, "A069001").starts_with(
        "2,4,5,9,11,12,13,16,19,21,24,26,28,31,32,35,36,39,42,41,44,46,50,52,55,56,59,62,61,64,67,69,73,74,76,78,80,83,84,85,87,89,93,94,96,97,100,101,106,107,110,113,112,114,118,121,120,124,127,129,132,131,136,138,"
    ));
    assert!(long.ok("query 3x150 --format brief").ends_with("Grundy value 321, distance 299\n"));
}

#[test]
fn with_values_a_line_is_best_play() {
    let site = Site::with("--box 6x13");
    assert!(site.ok("query 6x13 --line").contains("A whole game"));
    let bits = site.sst_files();
    site.ok("generate --box 6x13 --values");
    assert!(bits.iter().all(|file| file.exists()) && site.ok("query 6x13 --line").contains("Best play"));
    let answer = site.json("query 6x13 --line --all-moves --json");
    assert!(answer["line"].as_array().unwrap().iter().map(|step| step["distance"].as_u64().unwrap()).eq((0..53).rev()));
    let plain = PlainValues::new(6, 13);
    for play in answer["moves"].as_array().unwrap() {
        assert_eq!(json!([play["grundy"], play["distance"]]), json!(plain.of(&numbers(&play["result"]))));
    }
    let ones = json_lines(&site.ok("export --grundy 1 --format jsonl"));
    assert_eq!(ones.len(), naive::positions(6, 13, 99).iter().filter(|rows| plain.of(rows)[0] == 1).count());
    assert!(ones.iter().all(|line| plain.of(&numbers(&line["position"]))[0] == 1));
    for layer in site.json("census --values --format json").as_array().unwrap() {
        let in_layer = naive::positions(6, 13, 99).into_iter().filter(|rows| layer["squares"] == naive::squares(rows));
        assert_eq!(layer["longest_game"], in_layer.map(|rows| plain.of(&rows)[1]).max().unwrap());
    }
}

#[test]
fn a_sum_is_settled_by_its_parts_values() {
    let site = Site::with("--box 5x5 --values");
    assert_eq!(
        site.json("query --sum 2,2 3 --json"),
        json!({"sum": [[2, 2], [3]], "grundy": 0, "outcome": "loss", "winning_moves": [], "source": "table", "check": "solved once"})
    );
    assert_eq!(site.json("query --sum 3 3 --json")["sum"], json!([[3], [3]]));
    let answer = site.json("query --sum 3x5 4x4 2,1 --json");
    let plain = PlainValues::new(5, 5);
    let parts = [vec![5; 3], vec![4; 4], vec![2, 1]];
    let total = parts.iter().fold(0, |sum, part| sum ^ plain.of(part)[0]);
    let mut expected = Vec::new();
    for (part, rows) in (1..).zip(&parts) {
        for bite in Position::new(rows.clone()).unwrap().bites() {
            let left = naive::bite(rows, (bite.row, bite.col));
            expected.extend(
                (total ^ plain.of(rows)[0] == plain.of(&left)[0])
                    .then(|| json!({"part": part, "row": bite.row, "col": bite.col, "result": left})),
            );
        }
    }
    assert_eq!((&answer["grundy"], &answer["winning_moves"]), (&json!(total), &json!(expected)));
    let without = Site::with("--box 5x5");
    without.run("query --sum 3x5 4x4").fails(3, "--values");
    let solved = without.json("query --sum 3x5 4x4 2,1 --json --solve");
    assert_eq!([&solved["winning_moves"], &solved["source"]], [&answer["winning_moves"], &json!("solved")]);
}

#[test]
fn values_resume_grow_and_are_repaired() {
    let site = Site::with("--box 11x11");
    let mut options = Options::default();
    options.values = true;
    let digests = |site: &Site| site.ok("census --values --format csv");
    let stopped = generate(&site.table, &Bound::in_box(11, 11), &options, &CancelAfter(500_000.into()));
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(site.ok("query 11x11 --format brief"), "11x11: win, by (2,2)\n");
    site.run("generate --box 11x11 --values").fails(0, "Carrying on");
    let expected = digests(&Site::with("--box 11x11 --values --threads 1"));
    assert_eq!(digests(&site), expected);
    std::fs::remove_file(site.sst_files().pop().unwrap()).unwrap();
    let failure = site.run("verify").fails(4, "--repair --values");
    site.ok(failure.err.split("run: chomp ").nth(1).unwrap());
    assert_eq!(digests(&site), expected);
    site.ok("generate --box 12x12");
    site.run("census --values").fails(3, "--values");
    site.ok("generate --box 12x12 --values");
    assert!(site.ok("verify --samples 5").contains("values: a sample of"));
    assert!(site.ok("verify --deep").contains("values: all") && site.ok("query 12x12").contains("Grundy value 41"));
}

#[test]
fn what_cannot_have_values_is_refused_before_any_work() {
    let site = Site::empty();
    for bound in ["--box 2x2x2", "--game yucky --box 5x5"] {
        site.run(&format!("generate {bound} --values")).fails(2, "values are only for Chomp in two dimensions");
    }
    site.run("generate --box 15x15 --values --memory 100MiB").fails(1, "not enough memory");
    assert!(site.ok("generate --box 13x13 --values --dry-run").contains("method     values"));
    assert!(listing(site.directory.path()).is_empty());
    Site::with("--box 5x5").run("export --grundy 1").fails(3, "has no values");
}

/// The terms are from the OEIS: A225366, A069001 and A284687.
#[test]
fn the_published_values_continue_the_known_sequences() {
    let read = |file: &str| std::fs::read_to_string(project_file(&format!("tables/published/{file}"))).unwrap();
    let of_bars = |file: &str, is_wanted: fn(&[&str]) -> bool| {
        let text = read(file);
        let bars = text.lines().map(|line| Vec::from_iter(line.split(','))).filter(|cells| is_wanted(cells));
        Vec::from_iter(bars.map(|cells| cells[cells.len() - 2])).join(",")
    };
    let squares = of_bars("17x17-values/bars.csv", |cells| cells[0] == cells[1]);
    assert!(squares.starts_with("0,2,5,6,6,13,20,13,20,19,23,41,33,29,"), "{squares}");
    let three_rows = of_bars("3x800-values/bars.csv", |cells| cells[..2].contains(&"3"));
    let known = "2,4,5,9,11,12,13,16,19,21,24,26,28,31,32,35,36,39,42,41,44,46,50,52,55,56,59,62,61,64,67,69,73,74,76,78,\
        80,83,84,85,87,89,93,94,96,97,100,101,106,107,110,113,112,114,118,121,120,124,127,129,132,131,136,138,";
    assert!(three_rows.starts_with(known), "{three_rows}");
    let layers = read("100-squares-values/values.csv");
    let ones = Vec::from_iter(layers.lines().skip(1).map(|line| line.split(',').nth(3).unwrap())).join(",");
    let known = "0,2,0,0,0,3,0,2,4,4,8,9,8,11,16,12,38,24,36,37,54,65,72,106,100,156,152,199,202,287,404,358,514,552,606,\
        783,912,1095,1246,1504,1694,2050,2230,2743,3294,3487,4352,4930,5644,6586,7508,8681,10100,11629,13168,";
    assert!(ones.starts_with(known), "{ones}");
}

/// The hash is that of Heuer's b-file for A069001 in the OEIS.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it uses tools of Linux")]
fn the_published_values_of_three_rows_are_heuers() {
    let run = project_file("tables/published/3x3000-values");
    let script = format!("chomp sequence A069001 --from {} | grep -v '^#' | head -2522 | sha256sum", run.display());
    let hash = Site::empty().shell(&script).ok();
    assert!(hash.starts_with("5f598b3ab755c167bb9d1791a522c2aa1bfbb9d66acb0b5c11eb3fae3b827567"), "{hash}");
}
