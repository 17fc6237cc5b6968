//! Runs the `console` blocks of the docs, and compares what they print. A block that is too slow is `text` instead.

use crate::support::{Ran, Site, project_file};
use std::collections::BTreeMap;

fn check(page: &str) {
    let site = Site::empty();
    let text = std::fs::read_to_string(project_file(page)).unwrap();
    let blocks: Vec<&str> = text.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!blocks.is_empty(), "{page}");
    for block in blocks {
        for step in format!("\n{block}").split("\n$ ").skip(1) {
            let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
            let printed = site.shell(&format!("unset CHOMP_TABLE CHOMP_DETAILS; set -o pipefail; {command}")).ok();
            assert_eq!(printed.trim_end(), expected.trim_end(), "{page}: {command}");
        }
    }
}

#[test]
fn every_example_prints_what_it_shows() {
    check("README.md");
    for page in ["tables", "searches", "multiplicity", "relatives", "values", "queries"] {
        check(&format!("docs/{page}.md"));
    }
}

#[test]
fn the_row_method_as_it_is_taught_finds_the_losses() {
    let design = std::fs::read_to_string(project_file("docs/design.md")).unwrap();
    let taught = design.split("```python\n").nth(1).unwrap().split("```").next().unwrap();
    let program = format!("from math import comb\n{taught}\nprint(sum(losses(6, 13, [True] + [False] * comb(19, 6))))");
    let site = Site::with("--box 6x13");
    let counted = Ran::of(site.program("python3").args(["-c", &program]), b"").ok();
    assert_eq!(counted.trim(), site.ok("export").lines().skip(1).count().to_string());
}

#[test]
fn pages_for_users_name_no_part_of_the_algorithm() {
    let pages =
        "install usage machines tables queries searches multiplicity values relatives server python cluster trust";
    for page in pages.split(' ').map(|page| format!("docs/{page}.md")).chain(["README.md".into()]) {
        let text = std::fs::read_to_string(project_file(&page)).unwrap().to_lowercase();
        for word in text.split(|symbol: char| !symbol.is_alphabetic()).map(|word| word.trim_end_matches('s')) {
            assert!(
                !["front", "strand", "sieve", "edition", "chunk", "head", "kernel"].contains(&word),
                "{page}: {word}"
            );
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_heading() {
    let docs = std::fs::read_dir(project_file("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain(["README.md", "CONTRIBUTING.md", "tables/README.md"].map(project_file));
    for page in pages.filter(|path| path.extension().is_some_and(|extension| extension == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        for link in text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            assert!(target.exists(), "{page:?}: {link}");
            if !heading.is_empty() {
                let anchors = std::fs::read_to_string(target).unwrap().to_lowercase().replace(' ', "-");
                assert!(anchors.contains(&format!("#-{heading}\n")), "{page:?}: {link}");
            }
        }
    }
}

#[test]
fn the_published_totals_are_those_of_the_files() {
    let page = std::fs::read_to_string(project_file("tables/README.md")).unwrap().replace(',', "");
    for run in std::fs::read_dir(project_file("tables/published")).unwrap().map(Result::unwrap) {
        let read = |name| std::fs::read_to_string(run.path().join(name));
        let (layers, columns) =
            read("layers.csv").map_or_else(|_| (read("totals.csv").unwrap(), [0, 1]), |layers| (layers, [1, 2]));
        let [positions, losing] = columns.map(|column| {
            layers.lines().skip(1).map(|line| line.split(',').nth(column).unwrap().parse::<u64>().unwrap()).sum::<u64>()
        });
        let name = run.file_name().into_string().unwrap();
        let is_within_listed = |[rows, cols]: [u32; 2]| {
            let listed = page.split("(published/").filter_map(|rest| sides_of(rest.split(')').next()?));
            listed.into_iter().any(|[most_rows, most_cols]| rows <= most_rows && cols <= most_cols)
        };
        if page.contains(&format!("(published/{name})")) {
            assert!(page.contains(&format!("(published/{name}) | {positions} | {losing} |")), "{name}");
        } else {
            assert!(sides_of(name.trim_end_matches("-values")).is_some_and(is_within_listed), "{name}");
        }
    }
}

#[test]
fn the_bars_with_several_moves_are_listed_under_their_check() {
    let page = std::fs::read_to_string(project_file("tables/README.md")).unwrap();
    let mut lists = BTreeMap::<_, Vec<_>>::new();
    for bar in Site::empty().json("atlas --min-moves 2 --json").as_array().unwrap() {
        let key = (bar["check"].as_str().unwrap().to_string(), bar["winning_moves"].as_array().unwrap().len());
        lists.entry(key).or_default().push(format!("{}x{}", bar["rows"], bar["cols"]));
    }
    assert!(lists.len() >= 2);
    for ((check, moves), bars) in lists {
        let line = format!("| {check} | {moves} | {} |", bars.join(", ")).replacen("solved", "Solved", 1);
        assert!(page.contains(&line), "{line}");
    }
}

fn sides_of(name: &str) -> Option<[u32; 2]> {
    let (rows, cols) = name.split_once('x')?;
    Some([rows.parse().ok()?, cols.parse().ok()?])
}
