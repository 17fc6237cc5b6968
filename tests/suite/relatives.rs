//! Yucky choccy, infinite Chomp and higher dimensions.

use crate::naive::{self, Cells, Solver};
use crate::support::{Site, bites, json_lines, numbers};
use serde_json::{Value, json};

#[test]
fn in_yucky_choccy_squares_lose_and_the_rest_snap_to_one() {
    let site = Site::with("--game yucky --box 40x60");
    let bars = site.json("bars --format json");
    assert_eq!(bars.as_array().unwrap().len(), 40 * 60 - 40 * 39 / 2);
    for bar in bars.as_array().unwrap() {
        let expected =
            if bar["rows"] == bar["cols"] { json!([]) } else { json!([{ "result": [bar["rows"], bar["rows"]] }]) };
        assert_eq!(bar["winning_moves"], expected, "{bar}");
    }
    assert_eq!(
        site.json("query 60x7 --json"),
        json!({"game": "yucky", "position": [60, 7], "squares": 420, "outcome": "win", "winning_moves": [{"result": [7, 7]}], "source": "table", "check": "solved once"})
    );
    assert_eq!(site.ok("bars --max-side 3"), "yucky choccy\n   1 2 3\n 1 L W W\n 2 W L W\n 3 W W L\n");
    assert!(site.ok("verify --deep").contains("all 2,400 positions"));
    assert!(site.ok("verify --samples 2").contains("positions follows the rules (up to 2 "));
    let count_nodes = |tree: String| tree.lines().filter(|line| !line.starts_with(' ')).count();
    assert_eq!(count_nodes(site.ok("tree 4x4 --game yucky")), 16);
    let pruned = site.ok("tree 4x4 --game yucky --pruned");
    assert!(pruned.contains("W 3x4\n  * snap -> L 3x3\nW 4x3\n"), "{pruned}");
    assert_eq!(count_nodes(pruned), 16);
}

#[test]
fn the_wrong_game_or_dimension_names_both() {
    let [flat, solid, yucky] = ["--box 5x5", "--box 2x2x2", "--game yucky --box 5x5"].map(Site::with);
    let cases = [
        (&flat, "2x2x2", ["3 dimensions", "2 dimensions"]),
        (&flat, "2x2 --game yucky", ["yucky", "Chomp"]),
        (&solid, "2x2", ["2 dimensions", "3 dimensions"]),
        (&solid, "2x2x2x2", ["4 dimensions", "3 dimensions"]),
        (&solid, "2x2x2 --game yucky", ["3 dimensions", "yucky"]),
        (&yucky, "3,2", ["Chomp", "yucky"]),
        (&yucky, "2x2x2", ["3 dimensions", "yucky"]),
    ];
    for (site, query, [one, other]) in cases {
        site.run(&format!("query {query}")).fails(2, one).fails(2, other);
    }
}

#[test]
fn known_infinite_positions_need_no_table() {
    let site = Site::empty();
    let ask = |position: &str| site.json(&format!("query --json '{position}'"));
    for position in ["2xw", "ωx2", "2 x inf", "w,w", "w^2", "2^w", "w,1^w", "2x(1+w)"] {
        assert_eq!(ask(position)["outcome"], "loss", "{position}");
    }
    for (position, expected) in [
        ("3xw", &[(3, 1)][..]),
        ("wx5", &[(1, 3)]),
        ("wxw", &[(1, 3), (2, 2), (3, 1)]),
        ("w,4,1^w", &[(2, 2)]),
        ("w,w,1", &[(3, 1)]),
        ("5,2^w", &[(1, 3)]),
    ] {
        let answer = ask(position);
        assert_eq!(
            (&bites(&answer["winning_moves"])[..], &answer["winning_moves_complete"]),
            (expected, &false.into()),
            "{position}"
        );
        for play in answer["winning_moves"].as_array().unwrap() {
            assert_eq!(ask(play["result"].as_str().unwrap())["outcome"], "loss");
        }
    }
    assert!(site.ok("query 3xw").contains("may be incomplete"));
    assert_eq!(ask("2x(w+1)")["winning_moves"], json!([{"row": 1, "col": "w", "result": "2xw"}]));
    assert_eq!(ask("(w*2)x1")["winning_moves"], json!([{"row": 2, "col": 1, "result": [1]}]));
    assert_eq!(bites(&ask("w^2 x w^2")["winning_moves"]), [(2, 2)]);
    for position in ["3xw^w", "w^w x 3", "2x2xw^3", "2x2xwxw", "1x2xw"] {
        assert_eq!(ask(position)["outcome"], "loss", "{position}");
    }
    for position in ["3x(w+1)", "3xw^2", "wx(w+1)", "w x w^2", "4xw^w", "2x2xw", "2x2xw^4"] {
        let answer = ask(position);
        assert!(answer["outcome"] == "win" && answer["reason"].as_str().unwrap().contains("Shurman"), "{answer}");
        for play in answer["winning_moves"].as_array().unwrap() {
            assert_eq!(ask(play["result"].as_str().unwrap())["outcome"], "loss", "{position}");
        }
    }
    assert_eq!(ask("wx(w+1)")["winning_moves"][0]["result"], "wx2");
    for (position, cause) in [("4xw^2", "conjecture"), ("5xw^2", "conjecture"), ("wxwxw", "open"), ("5x(w+1)", "open")]
    {
        site.run(&format!("query '{position}'")).fails(3, cause);
    }
    site.run("query w,40^40").fails(2, "too large");
    site.run("query 3^w,1").fails(2, "infinitely many");
}

#[test]
fn an_endless_line_is_cut_to_a_finite_loss() {
    let rests = naive::positions(5, 7, 16);
    let text = |rows: &[u32]| rows.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
    let file: String = rests.iter().map(|rest| format!("\"w,{}\"\n\"{},1^w\"\n", text(rest), text(rest))).collect();
    let answers = json_lines(&Site::empty().feed("query --json --file -", file).ok());
    let mut solver = Solver::default();
    assert_eq!(answers.len(), 2 * rests.len());
    for (rest, answers) in rests.iter().zip(answers.chunks(2)) {
        // Sixty is longer than any cut here, so it stands in for the endless line.
        for (long, answer) in [[&[60], &rest[..]].concat(), [&rest[..], &[1; 60]].concat()].iter().zip(answers) {
            let [bite] = bites(&answer["winning_moves"])[..] else { panic!("{answer}") };
            let left = naive::bite(long, bite);
            assert!(left == numbers(&answer["winning_moves"][0]["result"]) && solver.loses(&left), "{answer}");
        }
    }
}

fn heights(cells: &Cells, sides: &[u32], prefix: &[u32]) -> Value {
    if prefix.len() + 1 == sides.len() {
        return cells.iter().filter(|cell| cell.starts_with(prefix)).count().into();
    }
    (1..=sides[prefix.len()]).map(|next| heights(cells, sides, &[prefix, &[next]].concat())).collect()
}

#[test]
fn every_position_in_higher_dimensions() {
    let boxes: [(&[u32], usize, usize); 7] = [
        (&[3, 3, 3], 99, 979),
        (&[2, 3, 4], 99, 489),
        (&[4, 2, 3], 99, 489),
        (&[2, 2, 2, 2], 99, 167),
        (&[2; 5], 99, 7580),
        (&[3, 3, 3], 4, 20),
        (&[3, 3, 3], 14, 572),
    ];
    for (sides, squares, count) in boxes {
        let name = sides.iter().map(u32::to_string).collect::<Vec<_>>().join("x");
        let site = Site::with(&format!("--box {name} --squares {squares}"));
        let solved: Vec<_> = naive::solve_box(sides).into_iter().filter(|(cells, _)| cells.len() <= squares).collect();
        assert_eq!(solved.len(), count, "{name}");
        assert_eq!(site.json("info --json")["positions"], solved.len());
        let file: String = solved
            .iter()
            .map(|(cells, _)| format!("{}\n", json!({ "position": heights(cells, sides, &[]) })))
            .collect();
        let answers = json_lines(&site.feed("query --json --file -", file).ok());
        assert_eq!(answers.len(), count);
        for (answer, (_, expected)) in answers.iter().zip(&solved) {
            let found: Vec<_> =
                answer["winning_moves"].as_array().unwrap().iter().map(|play| numbers(&play["at"])).collect();
            assert_eq!(&found, expected, "{answer}");
        }
        site.ok("verify --deep");
    }
}

/// The counts are MacMahon's and Dedekind's, less the empty position.
#[test]
fn larger_boxes_have_the_known_numbers_of_positions() {
    for (bound, count) in [
        ("4x4x4", "232,847"),
        ("5x5x5", "267,227,531"),
        ("2x2x2x2x2x2", "7,828,353"),
        ("30x30x30 --squares 10", "1,123"),
    ] {
        assert!(
            Site::empty().ok(&format!("generate --dry-run --box {bound}")).contains(&format!("positions  {count}\n")),
            "{bound}"
        );
    }
}

#[test]
fn a_solid_has_its_published_layers() {
    let published = crate::support::project_file("tables/published/3x3x3x3/layers.csv");
    assert!(
        Site::with("--box 3x3x3x3").ok(&format!("verify --against {}", published.display())).contains("the 81 layers")
    );
}

#[test]
fn a_flat_box_is_plain_chomp() {
    let solid = Site::with("--box 1x6x13");
    let flat = Site::with("--box 6x13");
    assert_eq!(solid.layers(), flat.layers());
    assert_eq!(
        solid.ok("query 1x6x13 13x1x6 --format brief"),
        "1x6x13: win, by (1,4,12) or (1,5,9)\n13x1x6: win, by (9,1,5) or (12,1,4)\n"
    );
    assert_eq!(solid.ok("query 5,5,3/ --format brief"), "5,5,3/: loss\n");
    assert_eq!(solid.json("bars --min-moves 2 --format json")[0]["box"], json!([1, 6, 13]));
}
