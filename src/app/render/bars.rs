//! Lists of bars, as text, a grid or JSON.

use super::board::MoveJson;
use crate::atlas::{Bar, moves_text};
use crate::text::joined;
use serde_json::{Value, json};

pub fn bar_json(bar: &Bar) -> Value {
    let name = |play: &Vec<u32>| match MoveJson::new(bar.move_form(), play) {
        MoveJson::Unnamed {} => json!({ "result": play }),
        named => json!(named),
    };
    let moves: Vec<Value> = bar.moves.iter().map(name).collect();
    match bar.sides[..] {
        [rows, cols] => match bar.values {
            Some(values) => {
                json!({ "rows": rows, "cols": cols, "winning_moves": moves, "grundy": values.grundy, "distance": values.distance })
            }
            None => json!({ "rows": rows, "cols": cols, "winning_moves": moves }),
        },
        _ => json!({ "box": bar.sides, "winning_moves": moves }),
    }
}

pub fn json(bars: &[Bar]) -> String {
    json_lines(bars.iter().map(bar_json))
}

/// A JSON array with one item on each line, so that it can be read back a line at a time.
pub fn json_lines(items: impl Iterator<Item = Value>) -> String {
    format!("[\n{}\n]\n", joined(items, ",\n"))
}

pub fn text(bars: &[Bar]) -> String {
    let width = bars.iter().map(|bar| joined(&bar.sides, "x").len()).max().unwrap_or(0).max(3);
    let has_values = bars.iter().any(|bar| bar.values.is_some());
    let row = |bar: &Bar| {
        let [grundy, distance] = bar.values.map_or(["-".into(), "-".into()], |values| {
            [values.grundy, values.distance].map(|number| number.to_string())
        });
        let values = if has_values { format!("{grundy:>6}  {distance:>8}  ") } else { String::new() };
        format!("{:<width$}  {:>5}  {values}{}", joined(&bar.sides, "x"), bar.moves.len(), moves_text(bar))
    };
    let header =
        format!("{:<width$}  count  {}winning moves", "bar", if has_values { "Grundy  distance  " } else { "" });
    lines([header].into_iter().chain(bars.iter().map(row)))
}

pub fn grid(bars: &[Bar]) -> String {
    let [rows, cols] = [0, 1].map(|axis| bars.iter().map(|bar| bar.sides[axis]).max().unwrap_or(0));
    let width = cols.to_string().len() + 1;
    let line = |head: String, cell: &dyn Fn(u32) -> String| {
        format!("{head:>width$}{}", joined((1..=cols).map(|col| format!("{:>width$}", cell(col))), ""))
    };
    let cell = |row: u32, col: u32| match bars.binary_search_by(|bar| bar.sides[..].cmp(&[row.min(col), row.max(col)]))
    {
        Ok(at) if bars[at].move_form().shows_outcomes() => {
            if bars[at].moves.is_empty() { "L" } else { "W" }.to_string()
        }
        Ok(at) => bars[at].moves.len().to_string(),
        Err(_) => String::new(),
    };
    let body = (1..=rows).map(|row| line(row.to_string(), &|col| cell(row, col)));
    lines([line(String::new(), &|col| col.to_string())].into_iter().chain(body))
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}
