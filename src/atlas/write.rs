//! Writes results as CSV.

use super::bar::Bar;
use crate::game::{LossSummary, LossesBySize};
use crate::table::Layer;
use crate::text::joined;

/// The prefix keeps a spreadsheet from reading a digest as a number.
pub fn digest_text(digest: u64) -> String {
    format!("{digest:#018x}")
}

pub fn layers_csv(layers: &[Layer]) -> String {
    let row = |layer: &Layer| {
        format!("{},{},{},{}\n", layer.squares, layer.positions, layer.losing, digest_text(layer.digest))
    };
    ["squares,positions,losing,digest\n".into()].into_iter().chain(layers.iter().map(row)).collect()
}

pub fn sizes_csv(sizes: &LossesBySize) -> String {
    let row = |([rows, cols], summary): (&[u32; 2], &LossSummary)| {
        format!("{rows},{cols},{},{}\n", summary.losing, digest_text(summary.digest))
    };
    ["rows,cols,losing,digest\n".into()].into_iter().chain(sizes.0.iter().map(row)).collect()
}

pub fn moves_text(bar: &Bar) -> String {
    joined(bar.moves.iter().map(|play| bar.move_form().listed(play)), " ")
}

pub fn bars_csv(bars: &[Bar], dimensions: usize) -> String {
    let (columns, separator) = if dimensions == 2 { ("rows,cols", ",") } else { ("box", "x") };
    let has_values = bars.iter().any(|bar| bar.values.is_some());
    let row = |bar: &Bar| {
        let values = match bar.values {
            Some(values) => format!(",{},{}", values.grundy, values.distance),
            None if has_values => ",,".into(),
            None => String::new(),
        };
        // Bare brackets would make a spreadsheet read (2,100) as a negative amount.
        format!("{},{},\"[{}]\"{values}\n", joined(&bar.sides, separator), bar.moves.len(), moves_text(bar))
    };
    let header = format!("{columns},winning_moves,moves{}\n", if has_values { ",grundy,distance" } else { "" });
    [header].into_iter().chain(bars.iter().map(row)).collect()
}
