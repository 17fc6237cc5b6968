//! A census of winning moves or of values, as lines of text or CSV, or as JSON.

use super::to_json;
use crate::atlas::digest_text;
use crate::game::{AnyBoard, Bound, GamePosition};
use crate::research::census::Census;
use crate::research::values::ValueLayer;
use crate::text::joined;
use serde_json::{Value, json};
use std::iter::once;

fn labels(boards: &[AnyBoard]) -> Vec<String> {
    boards.iter().map(AnyBoard::to_string).collect()
}

/// The numbers of winning moves that first occur in a layer, each with its positions there.
fn first_in(census: &Census, layer: u32) -> impl Iterator<Item = (usize, &[AnyBoard])> {
    let firsts = census.smallest.iter().filter(move |(_, (first, _))| *first == layer);
    firsts.map(|(&moves, (_, boards))| (moves, &boards[..]))
}

fn columns(census: &Census) -> usize {
    census.layers.values().map(Vec::len).max().unwrap_or(0)
}

fn padded(counts: &[u64], columns: usize) -> impl Iterator<Item = u64> {
    counts.iter().copied().chain(std::iter::repeat(0)).take(columns)
}

pub fn json(census: &Census, bound: &Bound) -> String {
    let smallest = |(moves, boards): (usize, &[AnyBoard])| {
        let arrays = Vec::from_iter(boards.iter().map(AnyBoard::array));
        json!({ "winning_moves": moves, "positions": labels(boards), "arrays": arrays, "within": bound.to_string() })
    };
    let layer = |(&squares, counts): (&u32, &Vec<u64>)| {
        let mut layer = json!({ "squares": squares, "by_winning_moves": counts });
        let smallest: Vec<Value> = first_in(census, squares).map(smallest).collect();
        if !smallest.is_empty() {
            layer["smallest"] = smallest.into();
        }
        layer
    };
    to_json(&Vec::from_iter(census.layers.iter().map(layer)))
}

pub fn csv(census: &Census) -> impl Iterator<Item = String> {
    let columns = columns(census);
    let names = joined((0..columns).map(|moves| format!("with_{moves}")), ",");
    let rows = census.layers.iter().map(move |(&squares, counts)| {
        let firsts =
            first_in(census, squares).map(|(moves, boards)| format!("with {moves}: {}", labels(boards).join(" ")));
        format!("{squares},{},\"{}\"", joined(padded(counts, columns), ","), joined(firsts, "; "))
    });
    once(format!("squares,{names},smallest")).chain(rows)
}

pub fn text(census: &Census, bound: &Bound) -> impl Iterator<Item = String> {
    let columns = columns(census);
    let width = census.layers.values().flatten().max().map_or(0, |most| most.to_string().len()).max(7) + 1;
    let cell = move |text: String| format!("{text:>width$}");
    let names: String = (0..columns).map(|moves| cell(format!("with {moves}"))).collect();
    let rows = census.layers.iter().map(move |(squares, counts)| {
        let cells: String = padded(counts, columns).map(|count| cell(count.to_string())).collect();
        format!("{squares:>7}{cells}")
    });
    let title = format!("\nThe smallest positions within {bound}, by number of winning moves:");
    let smallest = census.smallest.iter();
    let smallest = smallest
        .map(|(moves, (squares, boards))| format!("  {moves} (layer {squares}): {}", labels(boards).join("  ")));
    once(format!("squares{names}")).chain(rows).chain([title]).chain(smallest)
}

const VALUE_COLUMNS: [&str; 5] = ["squares", "longest_game", "greatest_grundy", "with_grundy_1", "digest"];

fn with_grundy(layer: &ValueLayer, grundy: usize) -> u64 {
    layer.by_grundy.get(grundy).copied().unwrap_or(0)
}

fn value_cells(layer: &ValueLayer) -> [String; 5] {
    [
        layer.squares.to_string(),
        layer.longest_game.to_string(),
        (layer.by_grundy.len() - 1).to_string(),
        with_grundy(layer, 1).to_string(),
        digest_text(layer.digest),
    ]
}

pub fn values_json(layers: &[ValueLayer]) -> String {
    let layer = |ValueLayer { squares, longest_game, by_grundy, digest }: &ValueLayer| {
        let digest = digest_text(*digest);
        json!({ "squares": squares, "longest_game": longest_game, "by_grundy": by_grundy, "digest": digest })
    };
    to_json(&Vec::from_iter(layers.iter().map(layer)))
}

/// Programs read the first five columns by their places, so the other counts follow them.
pub fn values_csv(layers: &[ValueLayer]) -> impl Iterator<Item = String> {
    let counted = layers.iter().map(|layer| layer.by_grundy.len()).max().unwrap_or(0);
    let others = move || (0..counted).filter(|&grundy| grundy != 1);
    let names =
        VALUE_COLUMNS.map(String::from).into_iter().chain(others().map(|grundy| format!("with_grundy_{grundy}")));
    let rows = layers.iter().map(move |layer| {
        let counts = others().map(|grundy| with_grundy(layer, grundy).to_string());
        joined(value_cells(layer).into_iter().chain(counts), ",")
    });
    once(joined(names, ",")).chain(rows)
}

pub fn values_text(layers: &[ValueLayer]) -> impl Iterator<Item = String> {
    let rows = once(VALUE_COLUMNS.map(String::from)).chain(layers.iter().map(value_cells));
    rows.map(|cells| joined(cells.map(|cell| format!("{cell:>18}")), " "))
}
