//! Lists of bars, as text, a grid, CSV or JSON.

use super::RowFormat;
use super::board::MoveJson;
use crate::atlas::write::values_sheet;
use crate::atlas::{Bar, bars_csv, moves_text};
use crate::files::{Sheet, json_list};
use crate::game::Game;
use crate::text::joined;
use serde_json::{Value, json};

pub fn list(bars: &[Bar], format: RowFormat) -> String {
    match format {
        RowFormat::Text => sheet(bars).text(),
        RowFormat::Csv => bars_csv(bars),
        RowFormat::Json => json_list(bars.iter().map(bar_json)),
    }
}

pub fn bar_json(bar: &Bar) -> Value {
    let name = |play: &Vec<u32>| match MoveJson::new(bar.game(), play) {
        MoveJson::Unnamed {} => json!({ "result": play }),
        named => json!(named),
    };
    let mut object = match bar.sides[..] {
        [rows, cols] => json!({ "rows": rows, "cols": cols }),
        _ => json!({ "box": bar.sides }),
    };
    object["winning_moves"] = bar.moves.iter().map(name).collect();
    if let Some(values) = bar.values {
        object["grundy"] = values.grundy.into();
        object["distance"] = values.distance.into();
    }
    if let Some(game) = bar.family.name_in_answers() {
        object["game"] = game.into();
    }
    object
}

/// In the columns that people read.
pub fn sheet(bars: &[Bar]) -> Sheet<'_> {
    let mut sheet = Sheet::new(
        ["bar", "count"],
        bars.iter().map(|bar| vec![joined(&bar.sides, "x").into(), bar.moves.len().into()]),
    );
    if bars.iter().any(|bar| bar.values.is_some()) {
        sheet = sheet.beside(values_sheet(["Grundy", "distance"], bars));
    }
    if let Some(game) = bars.first().and_then(|bar| bar.family.name_in_answers()) {
        sheet = sheet.beside(Sheet::new(["game"], bars.iter().map(move |_| vec![game.into()])));
    }
    sheet.beside(Sheet::new(["winning moves"], bars.iter().map(|bar| vec![moves_text(bar).into()])))
}

pub fn grid(bars: &[Bar]) -> String {
    let [rows, cols] = [0, 1].map(|axis| bars.iter().map(|bar| bar.sides[axis]).max().unwrap_or(0));
    let width = cols.to_string().len() + 1;
    let line = |head: String, cell: &dyn Fn(u32) -> String| {
        format!("{head:>width$}{}", joined((1..=cols).map(|col| format!("{:>width$}", cell(col))), ""))
    };
    let cell = |row: u32, col: u32| match bars.binary_search_by(|bar| bar.sides[..].cmp(&[row.min(col), row.max(col)]))
    {
        Ok(at) if bars[at].game() == Game::Yucky => if bars[at].moves.is_empty() { "L" } else { "W" }.to_string(),
        Ok(at) => bars[at].moves.len().to_string(),
        Err(_) => String::new(),
    };
    let body = (1..=rows).map(|row| line(row.to_string(), &|col| cell(row, col)));
    [line(String::new(), &|col| col.to_string())]
        .into_iter()
        .chain(body)
        .map(|line| format!("{}\n", line.trim_end()))
        .collect()
}
