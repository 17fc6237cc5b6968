//! A census of winning moves or of values.

use super::{RowFormat, to_json};
use crate::files::Sheet;
use crate::game::{AnyBoard, Bound, GamePosition};
use crate::research::census::Census;
use crate::research::values::ValueLayer;
use crate::text::{digest_text, joined};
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

fn count(counts: &[u64], at: usize) -> Value {
    counts.get(at).copied().unwrap_or(0).into()
}

pub fn of_moves(census: &Census, bound: &Bound, format: RowFormat) -> String {
    let columns = 0..census.layers.values().map(Vec::len).max().unwrap_or(0);
    let counts = |prefix: &str| {
        let names = once("squares".to_string()).chain(columns.clone().map(|moves| format!("{prefix}{moves}")));
        let row = |(&squares, counts): (&u32, &Vec<u64>)| {
            once(squares.into()).chain(columns.clone().map(|moves| count(counts, moves))).collect()
        };
        Sheet::new(names, census.layers.iter().map(row))
    };
    match format {
        RowFormat::Json => json(census, bound),
        RowFormat::Csv => {
            let firsts = |&squares: &u32| {
                let firsts = first_in(census, squares)
                    .map(|(moves, boards)| format!("with {moves}: {}", labels(boards).join(" ")));
                vec![joined(firsts, "; ").into()]
            };
            counts("with_").beside(Sheet::new(["smallest"], census.layers.keys().map(firsts))).csv()
        }
        RowFormat::Text => {
            let smallest = census.smallest.iter();
            let smallest = smallest.map(|(moves, (squares, boards))| {
                format!("  {moves} (layer {squares}): {}\n", labels(boards).join("  "))
            });
            let title = format!("The smallest positions within {bound}, by number of winning moves:");
            format!("{}\n{title}\n{}", counts("with ").text(), String::from_iter(smallest))
        }
    }
}

fn json(census: &Census, bound: &Bound) -> String {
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

pub fn of_values(layers: &[ValueLayer], format: RowFormat) -> String {
    let row = |ValueLayer { squares, longest_game, by_grundy, digest }: &ValueLayer| {
        vec![
            json!(squares),
            json!(longest_game),
            json!(by_grundy.len() - 1),
            count(by_grundy, 1),
            digest_text(*digest).into(),
        ]
    };
    let sheet =
        Sheet::new(["squares", "longest_game", "greatest_grundy", "with_grundy_1", "digest"], layers.iter().map(row));
    match format {
        RowFormat::Text => sheet.text(),
        RowFormat::Csv => {
            let others =
                (0..layers.iter().map(|layer| layer.by_grundy.len()).max().unwrap_or(0)).filter(|&grundy| grundy != 1);
            let names = others.clone().map(|grundy| format!("with_grundy_{grundy}"));
            let row = move |layer: &ValueLayer| others.clone().map(|grundy| count(&layer.by_grundy, grundy)).collect();
            sheet.beside(Sheet::new(names, layers.iter().map(row))).csv()
        }
        RowFormat::Json => {
            let layer = |ValueLayer { squares, longest_game, by_grundy, digest }: &ValueLayer| json!({ "squares": squares, "longest_game": longest_game, "by_grundy": by_grundy, "digest": digest_text(*digest) });
            to_json(&Vec::from_iter(layers.iter().map(layer)))
        }
    }
}
