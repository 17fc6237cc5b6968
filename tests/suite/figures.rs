//! Figures say what is asked of them, and their TikZ compiles.

use crate::support::{Ran, Site};

#[test]
fn a_plot_has_a_size_ranges_and_a_title_only_on_request() {
    let site = Site::with("--box 6x120");
    let plot = |flags: &str| site.ok(&format!("plot multiplicity --out - {flags}"));
    assert!(!plot("").contains("box 6x120") && plot("--title 'a<b & c'").contains(">a&lt;b &amp; c</text>"));
    assert!(plot("--size 900x300").contains(r#"width="900" height="300""#));
    // 6x13 and 6x93, and the legend's. Each row of bars is one band.
    assert_eq!(["<circle", "#E4E4E4"].map(|mark| plot("").matches(mark).count()), [2 + 1, 6 + 1]);
    assert_eq!(plot("--x-range 90..95 --y-range 5..6").matches("#5F5F5F").count(), 1);
    site.run("plot bites --out - --x-range 5..1").fails(2, "rising");
    site.run("plot grundy --out -").fails(3, "no values");
}

#[test]
fn a_position_shows_what_each_bite_removes_and_on_request_every_move() {
    let site = Site::with("--box 6x13");
    assert!(site.ok("query 3x5 --format tikz").contains("(3,2) -- (5,2) -- (5,3) -- (3,3) -- cycle"));
    assert_eq!(
        ["", "--all-moves"].map(|flag| site.ok(&format!("query 6x13 --format svg {flag}")).matches(">W<").count()),
        [0, 77 - 2]
    );
    assert!(site.ok("tree 2x2 --pruned --format svg").contains(">(2,2)</text>"));
}

#[test]
#[ignore = "it needs TeX, which tools/test installs if CHOMP_TEX is set"]
fn tikz_and_latex_compile() {
    let site = Site::with("--box 6x13 --values");
    let plots = [
        "multiplicity",
        "atlas",
        "bites",
        "bite-columns",
        "grundy",
        "distance",
        "losing-share",
        "three-rows",
        "first-rows",
    ];
    let plots = plots.map(|kind| format!(r"plot {kind} --out - --format tikz --title '50% of a_b & c^d {{#\x}}'"));
    let others = [
        "query 6x13 --all-moves --format tikz",
        "query 1x1200 --solve --format tikz",
        "tree 2x3 --format tikz",
        "atlas --min-moves 2 --format latex",
    ];
    let body: Vec<String> = plots.iter().map(String::as_str).chain(others).map(|command| site.ok(command)).collect();
    let paper = format!(
        "\\documentclass{{article}}\\usepackage{{tikz,longtable}}\\begin{{document}}\n{}\\end{{document}}",
        body.join("\n")
    );
    std::fs::write(site.directory.path().join("paper.tex"), paper).unwrap();
    let ran = Ran::of(site.program("pdflatex").args(["-halt-on-error", "-interaction=nonstopmode", "paper.tex"]), b"");
    assert!(ran.code == 0 && site.directory.path().join("paper.pdf").exists(), "{}", ran.out);
}
