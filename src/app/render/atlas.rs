//! The region that an atlas covers, and its bars as a LaTeX table.

use crate::atlas::{Atlas, Bar};
use crate::text::joined;

pub fn coverage(atlas: &Atlas) -> String {
    let boxes = joined(atlas.boxes().iter().map(|sides| joined(sides, "x")), ", ");
    if boxes.is_empty() {
        return "No box is covered whole.".into();
    }
    let unlisted =
        if atlas.is_abridged() { " The long bars that are not listed have one winning move each." } else { "" };
    format!(
        "Covered: every bar within {boxes}. With the theorems for squares and for up to three rows, that is every bar of up to {} squares.{unlisted}",
        atlas.all_squares()
    )
}

/// A `longtable`, which needs that package.
pub fn latex(bars: &[Bar], coverage: &str) -> String {
    let row = |bar: &Bar| {
        let moves = joined(bar.moves.iter().map(|bite| format!("$({})$", joined(bite, ", "))), ", ");
        let [rows, cols] = [0, 1].map(|axis| u64::from(bar.sides[axis]));
        format!("${rows} \\times {cols}$ & {} & {} & {moves} \\\\\n", rows * cols, bar.moves.len())
    };
    let head = "\\begin{longtable}{rrrl}\nBar & Squares & Winning moves & Bites (row, column) \\\\ \\hline \\endhead\n";
    format!(
        "% {coverage}\n% Needs \\usepackage{{longtable}}.\n{head}{}\\end{{longtable}}\n",
        String::from_iter(bars.iter().map(row))
    )
}
