//! The answer for a sum of positions, as text or JSON.

use super::to_json;
use crate::game::{Evidence, Family, GamePosition, Outcome, Position, Source};
use crate::research::sum::Sum;
use crate::text::joined;
use serde_json::json;

pub fn json(parts: &[Position], sum: &Sum, source: Source) -> String {
    let moves = sum.winning_moves.iter().map(|&(part, bite)| {
        json!({ "part": part + 1, "row": bite.row, "col": bite.col, "result": parts[part].after(bite).map(|left| left.rows().to_vec()) })
    });
    to_json(&json!({
        "sum": Vec::from_iter(parts.iter().map(Position::rows)),
        "grundy": sum.grundy,
        "outcome": Outcome::from_losing(sum.grundy == 0).to_string(),
        "winning_moves": Vec::from_iter(moves),
        "source": source.to_string(),
    "check": Evidence::Once.to_string(),
    }))
}

pub fn text(parts: &[Position], sum: &Sum, source: Source) -> String {
    let name = joined(parts.iter().map(Position::label), " + ");
    let outcome = Outcome::from_losing(sum.grundy == 0);
    let moves = sum.winning_moves.iter().filter_map(|&(part, bite)| {
        Some(format!("  * {bite} in part {} leaves {} there\n", part + 1, parts[part].after(bite)?.label()))
    });
    [format!(
        "{name}: {outcome}; Grundy value {}{}\n",
        sum.grundy,
        super::finite::tags(Family::Chomp, source, Evidence::Once)
    )]
    .into_iter()
    .chain(moves)
    .collect()
}
