//! An atlas's bars, each with its source and its check, and the region that they cover.

use super::bars;
use super::figure::tex;
use crate::atlas::{Atlas, Bar, Evidence, Run, bars_csv};
use crate::text::joined;

pub fn coverage(atlas: &Atlas, lists_long_bars: bool) -> String {
    let boxes = joined(atlas.boxes().iter().map(|sides| joined(sides, "x")), ", ");
    if boxes.is_empty() {
        return "No box is covered whole.".into();
    }
    let is_abridged = lists_long_bars && atlas.is_abridged();
    let unlisted = if is_abridged { " The long bars that are not listed have one winning move each." } else { "" };
    format!(
        "Covered: every bar within {boxes}. With the theorems for squares and for up to three rows, that is every bar of up to {} squares. Proved, by those or by two runs: up to {}.{unlisted}",
        atlas.all_squares(),
        atlas.proved_squares()
    )
}

/// A spreadsheet would take some names for a formula or a number. With `./` a path is still the same path.
fn path_cell(path: &str) -> String {
    let start = if path.starts_with(|first: char| first.is_alphabetic() || "./".contains(first)) { "" } else { "./" };
    format!("\"{start}{}\"", path.replace('"', "\"\"").replace(char::is_control, " "))
}

pub fn runs_csv(atlas: &Atlas) -> String {
    let row = |Run { name, sides: [rows, cols], squares, is_checked, .. }: &Run| {
        let check = if *is_checked { Evidence::Twice } else { Evidence::Once };
        format!("{},{rows},{cols},{squares},{}\n", path_cell(name), check.name())
    };
    ["run,rows,cols,squares,check\n".into()].into_iter().chain(atlas.runs.all().iter().map(row)).collect()
}

/// A `longtable`, which needs that package.
pub fn longtable(columns: &str, heading: &str, caption: &str, rows: impl Iterator<Item = String>) -> String {
    let rows: String = rows.map(|row| row + " \\\\\n").collect();
    format!(
        "% Needs \\usepackage{{longtable}}.\n\\begin{{longtable}}{{{columns}}}\n\\caption{{{}}} \\\\\n{heading} \\\\ \\hline \\endfirsthead\n{heading} \\\\ \\hline \\endhead\n{rows}\\end{{longtable}}\n",
        tex(caption)
    )
}

/// Some of an atlas's bars.
pub struct Listing<'a> {
    pub atlas: &'a Atlas,
    pub bars: &'a [Bar],
}

impl Listing<'_> {
    /// Each bar with its source and its check.
    fn sourced(&self) -> impl Iterator<Item = (&Bar, &str, &'static str)> {
        self.bars.iter().map(|bar| {
            let (source, evidence) = self.atlas.evidence([bar.sides[0], bar.sides[1]]);
            (bar, source, evidence.name())
        })
    }

    pub fn text(&self) -> String {
        let plain = bars::text(self.bars);
        let width = plain.lines().map(str::len).max().unwrap_or(0);
        let ends = [("source", "check")].into_iter().chain(self.sourced().map(|(_, source, check)| (source, check)));
        plain
            .lines()
            .zip(ends)
            .map(|(line, (source, check))| format!("{line:<width$}  {check:<12}  {source}\n"))
            .collect()
    }

    pub fn csv(&self) -> String {
        let of_bars = self.sourced().map(|(_, source, check)| format!("{},{check}", path_cell(source)));
        let ends = ["source,check".into()].into_iter().chain(of_bars);
        bars_csv(self.bars, 2).lines().zip(ends).map(|(line, end)| format!("{line},{end}\n")).collect()
    }

    pub fn long_csv(&self) -> String {
        let mut text = String::from("rows,cols,winning_moves,bite_row,bite_col,source,check\n");
        for (bar, source, check) in self.sourced() {
            let start = format!("{},{}", joined(&bar.sides, ","), bar.moves.len());
            text.extend(
                bar.moves.iter().map(|bite| format!("{start},{},{},{check}\n", joined(bite, ","), path_cell(source))),
            );
        }
        text
    }

    pub fn json(&self) -> String {
        bars::json_lines(self.sourced().map(|(bar, source, check)| {
            let mut object = bars::bar_json(bar);
            object["source"] = source.into();
            object["check"] = check.into();
            object
        }))
    }

    pub fn latex(&self, coverage: &str) -> String {
        let row = |(bar, source, check): (&Bar, &str, &str)| {
            let moves = joined(bar.moves.iter().map(|bite| format!("$({})$", joined(bite, ", "))), ", ");
            let [rows, cols] = [0, 1].map(|axis| bar.sides[axis]);
            format!(
                "${rows} \\times {cols}$ & {} & {} & {moves} & {} & {check}",
                bar.squares(),
                bar.moves.len(),
                tex(source)
            )
        };
        let heading = "Bar & Squares & Moves & Winning bites (row, column) & Source & Check";
        longtable("rrrlll", heading, coverage, self.sourced().map(row))
    }
}
