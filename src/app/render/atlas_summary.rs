//! For each height of an atlas, how many bars it covers and how many have several winning moves.

use super::atlas::longtable;
use super::bars::json_lines;
use crate::atlas::Atlas;
use crate::text::joined;
use serde_json::Value;
use std::collections::BTreeMap;

const NAMES: [&str; 6] = ["rows", "all_to_length", "bars", "with_2_moves", "with_3_moves", "with_more"];
const HEADINGS: [&str; 6] = ["rows", "all to length", "bars", "2 moves", "3 moves", "more"];

/// A number for each of [`NAMES`].
type Height = [u32; 6];

pub fn heights(atlas: &Atlas) -> Vec<Height> {
    let mut by_rows = BTreeMap::new();
    for bar in atlas.bars() {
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
    by_rows.into_values().collect()
}

pub fn text(heights: &[Height]) -> String {
    let line = |height: &Height| {
        let cell = |(number, heading): (&u32, &str)| format!("{number:>0$}", heading.len().max(6));
        joined(height.iter().zip(HEADINGS).map(cell), "  ") + "\n"
    };
    joined(HEADINGS.map(|heading| format!("{heading:>6}")), "  ") + "\n" + &String::from_iter(heights.iter().map(line))
}

pub fn csv(heights: &[Height]) -> String {
    NAMES.join(",") + "\n" + &String::from_iter(heights.iter().map(|height| joined(height, ",") + "\n"))
}

pub fn json(heights: &[Height]) -> String {
    json_lines(heights.iter().map(|&height| Value::from_iter(NAMES.into_iter().zip(height))))
}

pub fn latex(heights: &[Height], coverage: &str) -> String {
    longtable("rrrrrr", &HEADINGS.join(" & "), coverage, heights.iter().map(|height| joined(height, " & ")))
}
