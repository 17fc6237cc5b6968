//! The answer for an infinite position, as text or JSON.

use super::board::{Board, Json, MoveJson};
use super::finite::MoveReport;
use super::{Format, to_json};
use crate::position::notation::{Length, Written};
use crate::relatives::infinite::{Left, Verdict, label};
use crate::text::joined;
use serde_json::{Value, json};

fn left_label(left: &Left) -> String {
    match left {
        Left::Written(written) => label(written),
        Left::Arms(length) => format!("an L with two arms of length {length}"),
    }
}

pub fn answer(written: &Written, verdict: &Verdict, format: Format) -> String {
    if format == Format::Json {
        let place = |length: Length| length.as_finite().map_or_else(|| "w".into(), Value::from);
        let report = |([row, col], left): &([Length; 2], Left)| MoveReport {
            name: MoveJson::Bite { row: place(*row), col: place(*col) },
            result: match left {
                Left::Written(Written::Finite(position)) => position.json(),
                _ => Json::Other(left_label(left).into()),
            },
            outcome: None,
        };
        return to_json(&json!({
            "position": label(written),
            "squares": null,
            "outcome": verdict.outcome.to_string(),
            "winning_moves": verdict.moves.iter().map(report).collect::<Vec<_>>(),
            "winning_moves_complete": verdict.complete,
            "reason": verdict.reason,
        }));
    }
    let bites: Vec<String> = verdict.moves.iter().map(|([row, col], _)| format!("({row},{col})")).collect();
    let by = if bites.is_empty() { String::new() } else { format!(", by {}", joined(&bites, " or ")) };
    let mut text = format!("{}: {}{by}\n", label(written), verdict.outcome);
    text.extend(
        bites.iter().zip(&verdict.moves).map(|(bite, (_, left))| format!("  * {bite} leaves {}\n", left_label(left))),
    );
    text += &format!("  {}\n", verdict.reason);
    if !verdict.complete {
        text += "  The list of winning moves may be incomplete.\n";
    }
    text
}
