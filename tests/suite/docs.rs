//! Runs the `console` blocks of the docs, and compares what they print. A block that is too slow is `text` instead.

use crate::support::{Ran, Site, project_file};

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
    let pages = "install usage tables queries searches multiplicity values relatives server python rust cluster trust";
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
    let pages = docs.chain(["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "tables/README.md"].map(project_file));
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
fn the_smallest_positions_are_those_of_the_published_census() {
    let [census, page] = ["tables/published/100-squares/census.csv", "docs/multiplicity.md"]
        .map(|file| std::fs::read_to_string(project_file(file)).unwrap());
    let first_with = |moves| {
        census.lines().find(|line| line.contains(&format!("with {moves}:"))).unwrap().split(',').next().unwrap()
    };
    assert!(page.contains(&format!("| Fewest squares | {} |", Vec::from_iter((1..=9).map(first_with)).join(" | "))));
}
