//! Results as rows, and as CSV.

use super::bar::Bar;
use crate::files::Sheet;
use crate::game::LossesBySize;
use crate::table::Layer;
use crate::text::{digest_text, joined};

pub fn layers_csv(layers: &[Layer]) -> String {
    let row = |layer: &Layer| {
        vec![layer.squares.into(), layer.positions.into(), layer.losing.into(), digest_text(layer.digest).into()]
    };
    Sheet::new(["squares", "positions", "losing", "digest"], layers.iter().map(row)).csv()
}

pub fn sizes_csv(sizes: &LossesBySize) -> String {
    let rows = sizes.0.iter().map(|(&[rows, cols], summary)| {
        vec![rows.into(), cols.into(), summary.losing.into(), digest_text(summary.digest).into()]
    });
    Sheet::new(["rows", "cols", "losing", "digest"], rows).csv()
}

pub fn moves_text(bar: &Bar) -> String {
    joined(bar.moves.iter().map(|play| bar.game().listed(play)), " ")
}

/// In the columns of their CSV.
pub fn bars_sheet(bars: &[Bar]) -> Sheet<'_> {
    let is_flat = bars.iter().all(|bar| bar.sides.len() == 2);
    let mut sheet = if is_flat {
        Sheet::new(["rows", "cols"], bars.iter().map(|bar| vec![bar.sides[0].into(), bar.sides[1].into()]))
    } else {
        Sheet::new(["box"], bars.iter().map(|bar| vec![joined(&bar.sides, "x").into()]))
    };
    // Bare brackets would make a spreadsheet read (2,100) as a negative amount.
    let moves = |bar: &Bar| vec![bar.moves.len().into(), format!("[{}]", moves_text(bar)).into()];
    sheet = sheet.beside(Sheet::new(["winning_moves", "moves"], bars.iter().map(moves)));
    if bars.iter().any(|bar| bar.values.is_some()) {
        sheet = sheet.beside(values_sheet(["grundy", "distance"], bars));
    }
    if let Some(game) = bars.first().and_then(|bar| bar.family.name_in_answers()) {
        sheet = sheet.beside(Sheet::new(["game"], bars.iter().map(move |_| vec![game.into()])));
    }
    sheet
}

pub fn values_sheet<'a>(names: [&str; 2], bars: &'a [Bar]) -> Sheet<'a> {
    let row = |bar: &Bar| {
        vec![bar.values.map(|values| values.grundy).into(), bar.values.map(|values| values.distance).into()]
    };
    Sheet::new(names, bars.iter().map(row))
}

pub fn bars_csv(bars: &[Bar]) -> String {
    bars_sheet(bars).csv()
}
