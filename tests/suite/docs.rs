//! Runs the `console` blocks of the docs, and compares what they print. A block that is too slow is `text` instead.

use crate::support::{Site, project_file};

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
    ["README.md", "docs/usage.md", "docs/multiplicity.md", "docs/relatives.md", "docs/values.md", "docs/queries.md"]
        .into_iter()
        .for_each(check);
}

#[test]
fn every_link_leads_to_a_file_and_heading() {
    let docs = std::fs::read_dir(project_file("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain(["README.md", "tables/README.md"].map(project_file));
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
        let row = format!("(published/{}) | {positions} | {losing} |", run.file_name().display());
        assert!(page.contains(&row), "{row}");
    }
}
