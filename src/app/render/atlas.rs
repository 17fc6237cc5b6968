//! An atlas's bars, each with its source and its check, and the region that they cover.

use super::bars;
use super::figure::tex;
use crate::atlas::write::bars_sheet;
use crate::atlas::{Atlas, Bar};
use crate::files::Sheet;
use crate::text::joined;
use serde_json::Value;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

pub fn coverage(atlas: &Atlas) -> String {
    let [all, proved] = [atlas.all_squares(), atlas.proved_squares()];
    format!("Covered: every bar of up to {all} squares. Proved, by theorems or two runs: up to {proved}.")
}

pub fn boxes(atlas: &Atlas) -> String {
    match joined(atlas.boxes().iter().map(|sides| joined(sides, "x")), ", ") {
        boxes if boxes.is_empty() => "No box is covered whole.".into(),
        boxes => format!("Every bar within these boxes is covered: {boxes}."),
    }
}

/// A `longtable`, which needs that package.
pub fn longtable(sheet: &Sheet<'_>, caption: &str) -> String {
    let columns =
        String::from_iter(sheet.numeric_columns().into_iter().map(|is_numeric| if is_numeric { 'r' } else { 'l' }));
    // Cells between dollars are our own mathematics.
    let cell = |cell: String| if cell.starts_with('$') { cell } else { tex(&cell) };
    let mut rows = sheet.texts().map(|row| joined(row.into_iter().map(cell), " & "));
    let heading = rows.next().unwrap_or_default();
    let rows = String::from_iter(rows.map(|row| row + " \\\\\n"));
    format!(
        "% Needs \\usepackage{{longtable}}.\n\\begin{{longtable}}{{{columns}}}\n\\caption{{{}}} \\\\\n{heading} \\\\ \\hline \\endfirsthead\n{heading} \\\\ \\hline \\endhead\n{rows}\\end{{longtable}}\n",
        tex(caption)
    )
}

/// For each height: how many bars are covered, and how many of them have several winning moves.
pub fn summary(atlas: &Atlas, heights: &RangeInclusive<u32>, is_for_people: bool) -> Sheet<'static> {
    const NAMES: [&str; 7] =
        ["rows", "all_to_length", "bars", "with_2_moves", "with_3_moves", "with_more", "percent_with_several"];
    const HEADINGS: [&str; 7] = ["rows", "all to length", "bars", "2 moves", "3 moves", "more", "% with several"];
    let mut by_rows = BTreeMap::new();
    for bar in atlas.bars().filter(|bar| heights.contains(&bar.sides[0])) {
        let rows = bar.sides[0];
        let [_, length, bars, several @ ..] = by_rows.entry(rows).or_insert_with(|| {
            let length = atlas.covered_length(rows);
            [rows, length, length - rows + 1, 0, 0, 0]
        });
        *bars += u32::from(bar.sides[1] > *length);
        if let Some(beyond_two) = bar.moves.len().checked_sub(2) {
            several[beyond_two.min(2)] += 1;
        }
    }
    let row = |counts: [u32; 6]| {
        let percent = (1000.0 * f64::from(counts[3..].iter().sum::<u32>()) / f64::from(counts[2])).round() / 10.0;
        Vec::from_iter(counts.map(Value::from).into_iter().chain([percent.into()]))
    };
    Sheet::new(if is_for_people { HEADINGS } else { NAMES }, Vec::from_iter(by_rows.into_values().map(row)).into_iter())
}

/// Some of an atlas's bars.
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    pub atlas: &'a Atlas,
    pub bars: &'a [Bar],
}

/// A spreadsheet would take some names for a formula or a number. With `./` a path is still the same path.
fn path_cell(path: &str) -> String {
    let start = if path.starts_with(|first: char| first.is_alphabetic() || "./".contains(first)) { "" } else { "./" };
    format!("{start}{}", path.replace(char::is_control, " "))
}

impl<'a> Listing<'a> {
    /// Where each of some bars comes from, and how sure it is.
    fn sources(self, bars: impl Iterator<Item = &'a Bar> + Clone + 'a, path: fn(&str) -> String) -> Sheet<'a> {
        let atlas = self.atlas;
        let row = move |bar: &Bar| {
            let sides = bar.flat_sides();
            let agreement = atlas.agreement_on(sides);
            vec![
                path(atlas.source(sides)).into(),
                atlas.check(sides).map(|check| check.to_string()).into(),
                agreement.map(|agreement| path(&agreement.runs[1])).into(),
                agreement.map(|agreement| agreement.is_by_other_solver).into(),
                atlas.check_of_values(sides).map(|check| check.to_string()).into(),
            ]
        };
        Sheet::new(["source", "check", "second_run", "by_other_solver", "check_of_values"], bars.map(row))
    }

    /// The check in words.
    fn check(self, bar: &Bar) -> String {
        let sides = bar.flat_sides();
        let is_by_two_solvers = self.atlas.agreement_on(sides).is_some_and(|agreement| agreement.is_by_other_solver);
        joined(self.atlas.check(sides), "") + if is_by_two_solvers { ", by two solvers" } else { "" }
    }

    pub fn text(self) -> Sheet<'a> {
        let row = move |bar: &Bar| {
            let sides = bar.flat_sides();
            let second = self.atlas.agreement_on(sides).map(|agreement| &*agreement.runs[1]);
            vec![self.check(bar).into(), self.atlas.source(sides).into(), second.into()]
        };
        let mut sheet = bars::sheet(self.bars);
        if self.bars.iter().any(|bar| bar.values.is_some()) {
            let of_values = move |bar: &Bar| {
                vec![self.atlas.check_of_values(bar.flat_sides()).map(|check| check.to_string()).into()]
            };
            sheet = sheet.beside(Sheet::new(["check of values"], self.bars.iter().map(of_values)));
        }
        sheet.beside(Sheet::new(["check", "source", "second run"], self.bars.iter().map(row)))
    }

    pub fn csv(self) -> String {
        bars_sheet(self.bars).beside(self.sources(self.bars.iter(), path_cell)).csv()
    }

    pub fn long_csv(self) -> String {
        let bites = self.bars.iter().flat_map(|bar| bar.moves.iter().map(move |bite| (bar, bite)));
        let row = |(bar, bite): (&Bar, &Vec<u32>)| {
            [bar.sides[0], bar.sides[1], bar.moves.len() as u32, bite[0], bite[1]].map(Value::from).into()
        };
        let sheet = Sheet::new(["rows", "cols", "winning_moves", "bite_row", "bite_col"], bites.clone().map(row));
        sheet.beside(self.sources(bites.map(|(bar, _)| bar), path_cell)).csv()
    }

    pub fn json(self) -> String {
        let joint = |(bar, mut sources): (&Bar, Value)| {
            let mut object = bars::bar_json(bar);
            if let (Value::Object(object), Value::Object(sources)) = (&mut object, &mut sources) {
                object.append(sources);
            }
            object
        };
        crate::files::json_list(
            self.bars.iter().zip(self.sources(self.bars.iter(), str::to_string).objects()).map(joint),
        )
    }

    pub fn latex(self) -> Sheet<'a> {
        let row = move |bar: &Bar| {
            let moves = joined(bar.moves.iter().map(|bite| format!("$({})$", joined(bite, ", "))), ", ");
            let name = format!("${}$", joined(&bar.sides, " \\times "));
            vec![name.into(), bar.squares().into(), bar.moves.len().into(), moves.into(), self.check(bar).into()]
        };
        Sheet::new(["Bar", "Squares", "Moves", "Winning bites (row, column)", "Check"], self.bars.iter().map(row))
    }
}
