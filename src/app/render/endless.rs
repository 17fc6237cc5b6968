//! The answer for an infinite position, as text or JSON.

use super::board::{Json, MoveJson};
use super::finite::{CsvRow, MoveReport};
use super::to_json;
use crate::game::Family;
use crate::game::{Endless, EndlessAnswer, EndlessBite, GamePosition};
use crate::text::joined;
use serde_json::{Value, json};

pub fn json(position: &Endless, answer: &EndlessAnswer, outcome_only: bool) -> String {
    if outcome_only {
        return to_json(
            &json!({ "position": position.to_string(), "squares": null, "outcome": answer.outcome.to_string(), "source": answer.source.to_string(), "check": answer.check().to_string() }),
        );
    }
    let place = |text: &String| text.parse::<u32>().map_or_else(|_| text.clone().into(), Value::from);
    let report = |bite: &EndlessBite| MoveReport {
        name: match &bite.at[..] {
            [row, col] => MoveJson::Bite { row: place(row), col: place(col) },
            at => MoveJson::Cell { at: at.iter().map(place).collect() },
        },
        result: bite
            .finite_result
            .as_ref()
            .map_or_else(|| Json::Endless(bite.result.clone()), |left| Json::Finite(left.array())),
        outcome: None,
        values: None,
        reply: None,
    };
    to_json(&json!({
        "position": position.to_string(),
        "squares": null,
        "outcome": answer.outcome.to_string(),
        "winning_moves": answer.winning_moves.iter().map(report).collect::<Vec<_>>(),
        "winning_moves_complete": answer.is_complete,
        "reason": answer.reason,
        "source": answer.source.to_string(), "check": answer.check().to_string(),
    }))
}

fn bite_label(bite: &EndlessBite) -> String {
    format!("({})", joined(&bite.at, ","))
}

pub fn csv(position: &Endless, answer: &EndlessAnswer, outcome_only: bool) -> String {
    let row = CsvRow {
        position: position.to_string(),
        outcome: Some(answer.outcome),
        winning_count: answer.is_complete.then_some(answer.winning_moves.len()),
        winning_moves: Some(joined(answer.winning_moves.iter().map(bite_label), " ")),
        origin: Some((Family::Chomp, answer.source, answer.check())),
        ..CsvRow::default()
    };
    row.line(outcome_only)
}

pub fn text(position: &Endless, answer: &EndlessAnswer, outcome_only: bool) -> String {
    if outcome_only {
        return format!("{position}: {} [{}]\n", answer.outcome, answer.source);
    }
    let bites = &answer.winning_moves;
    let by =
        if bites.is_empty() { String::new() } else { format!(", by {}", joined(bites.iter().map(bite_label), " or ")) };
    let mut text = format!("{position}: {}{by} [{}]\n", answer.outcome, answer.source);
    text.extend(bites.iter().map(|bite| format!("  * {} leaves {}\n", bite_label(bite), bite.result)));
    text += &format!("  {}\n", answer.reason);
    if !answer.is_complete {
        text += "  The list of winning moves may be incomplete.\n";
    }
    text
}
