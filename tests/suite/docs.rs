//! Runs the `console` blocks of the docs, and compares what they print. A block that is too slow is `text` instead.

use crate::support::{Site, project_file};

fn check(page: &str) {
    let (site, text) = (Site::empty(), std::fs::read_to_string(project_file(page)).unwrap());
    let blocks: Vec<&str> = text.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!blocks.is_empty(), "{page}");
    for block in blocks {
        for step in format!("\n{block}").split("\n$ ").skip(1) {
            let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
            let printed = site.shell(&format!("unset CHOMP_TABLE; set -o pipefail; {command}")).ok();
            assert_eq!(printed.trim_end(), expected.trim_end(), "{page}: {command}");
        }
    }
}

#[test]
fn every_example_prints_what_it_shows() {
    ["README.md", "docs/usage.md", "docs/multiplicity.md", "docs/relatives.md"].into_iter().for_each(check);
}
