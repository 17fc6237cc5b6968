//! The answer for a position of a finite game, as text or JSON.

use super::board::{Json, MoveJson, Shown};
use super::figure::Figure;
use super::{drawing, to_json};
use crate::error::{Error, Result};
use crate::position::{Board, Outcome, Source, Values};
use crate::table::probe::{Answer, Reply};
use crate::text::joined;
use serde::Serialize;

/// What to show of a position.
pub struct Findings<B: Board> {
    pub board: B,
    pub outcome: Outcome,
    pub source: Source,
    /// `None` if only the outcome is wanted.
    pub winning: Option<Vec<B::Move>>,
    pub values: Option<Values>,
    pub moves: Option<Vec<Reply<B::Move>>>,
    /// A whole game, each move from what the last one left.
    pub line: Option<Vec<Reply<B::Move>>>,
}

#[derive(Serialize)]
pub struct MoveReport {
    #[serde(flatten)]
    pub name: MoveJson,
    pub result: Json,
    /// Of the result, for the player who then moves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
    #[serde(flatten)]
    pub values: Option<ValuesReport>,
}

#[derive(Serialize)]
pub struct ValuesReport {
    grundy: u32,
    distance: u32,
}

pub fn values_report(values: Option<Values>) -> Option<ValuesReport> {
    values.map(|Values { grundy, distance }| ValuesReport { grundy, distance })
}

fn values_text(values: Option<Values>) -> String {
    values
        .map_or_else(String::new, |Values { grundy, distance }| format!("; Grundy value {grundy}, distance {distance}"))
}

/// Nothing for the table, which is the usual source.
pub fn source_text(source: Source) -> String {
    if source == Source::Table { String::new() } else { format!(" [{source}]") }
}

/// Two cells of CSV, which are empty if there are no values.
fn values_cells(values: Option<Values>) -> String {
    values.map_or_else(|| ",".into(), |Values { grundy, distance }| format!("{grundy},{distance}"))
}

pub fn csv_header(outcome_only: bool) -> &'static str {
    if outcome_only {
        "position,squares,outcome,error\n"
    } else {
        "position,squares,outcome,winning_moves,moves,grundy,distance,error\n"
    }
}

/// A row for a position that has no answer. Brackets keep a spreadsheet from running its text.
pub fn csv_failure(input: &str, error: &Error, outcome_only: bool) -> String {
    let text = input.replace('"', "\"\"").replace(char::is_control, " ");
    format!("\"[{text}]\",,,{}{}\n", if outcome_only { "" } else { ",,,," }, super::error_name(error))
}

#[derive(Serialize)]
struct Report {
    #[serde(skip_serializing_if = "Option::is_none")]
    game: Option<&'static str>,
    position: Json,
    squares: u64,
    outcome: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    winning_moves: Option<Vec<MoveReport>>,
    #[serde(flatten)]
    values: Option<ValuesReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<Vec<MoveReport>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<Vec<MoveReport>>,
    source: String,
}

impl<B: Shown> Findings<B> {
    pub fn of(board: B, answer: &Answer<B::Move>) -> Self {
        let winning = Some(answer.winning_moves().cloned().collect());
        Self {
            board,
            outcome: answer.outcome,
            source: Source::Table,
            winning,
            values: answer.values,
            moves: None,
            line: None,
        }
    }

    fn winning(&self) -> &[B::Move] {
        self.winning.as_deref().unwrap_or_default()
    }

    pub fn csv(&self) -> String {
        let position = match self.board.json() {
            Json::Rows(rows) if B::GAME_NAME.is_none() => joined(rows, ","),
            _ => self.board.label(),
        };
        let name = |play| if B::GAME_NAME.is_some() { self.board.left_by(play).label() } else { B::move_label(play) };
        let moves = self.winning.as_ref().map(|moves| {
            format!("{},\"[{}]\",{},", moves.len(), joined(moves.iter().map(name), " "), values_cells(self.values))
        });
        format!("\"[{position}]\",{},{},{}\n", self.board.size(), self.outcome, moves.unwrap_or_default())
    }

    pub fn figure(&self) -> Result<Figure> {
        let flat = self.board.picture(self.winning());
        let (position, winning) =
            flat.ok_or_else(|| Error::bad_input("only a position in two dimensions has a figure"))?;
        let note = |reply: &Reply<B::Move>| {
            let bite = self.board.picture(std::slice::from_ref(&reply.play))?.1.pop()?;
            Some((
                bite,
                reply.values.map_or_else(
                    || if reply.outcome == Outcome::Win { "W" } else { "L" }.into(),
                    |values| values.grundy.to_string(),
                ),
            ))
        };
        drawing::figure(
            &position,
            &winning,
            &Vec::from_iter(self.moves.iter().flatten().filter_map(note)),
            &self.headline(),
        )
    }

    pub fn headline(&self) -> String {
        let name = |play: &B::Move| match B::move_json(play) {
            MoveJson::Snap {} => format!("a snap to {}", self.board.left_by(play).label()),
            _ => B::move_label(play),
        };
        let by = if self.winning().is_empty() {
            String::new()
        } else {
            format!(", by {}", joined(self.winning().iter().map(name), " or "))
        };
        format!("{}: {}{by}{}", self.board.label(), self.outcome, values_text(self.values))
    }

    /// Each move with what it leaves.
    fn results<'a>(
        &'a self,
        moves: &'a [Reply<B::Move>],
        in_turn: bool,
    ) -> impl Iterator<Item = (&'a Reply<B::Move>, B)> {
        moves.iter().scan(self.board.clone(), move |board, reply| {
            let left = board.left_by(&reply.play);
            if in_turn {
                board.clone_from(&left);
            }
            Some((reply, left))
        })
    }

    pub fn json(&self) -> String {
        let winning = |play| MoveReport {
            name: B::move_json(play),
            result: self.board.left_by(play).json(),
            outcome: None,
            values: None,
        };
        let reports = |moves: &Option<Vec<Reply<B::Move>>>, in_turn| {
            let report = |(reply, left): (&Reply<B::Move>, B)| MoveReport {
                name: B::move_json(&reply.play),
                result: left.json(),
                outcome: Some(reply.outcome.to_string()),
                values: values_report(reply.values),
            };
            moves.as_ref().map(|moves| self.results(moves, in_turn).map(report).collect())
        };
        to_json(&Report {
            game: B::GAME_NAME,
            position: self.board.json(),
            squares: self.board.size(),
            outcome: self.outcome.to_string(),
            winning_moves: self.winning.as_ref().map(|moves| moves.iter().map(winning).collect()),
            values: values_report(self.values),
            moves: reports(&self.moves, false),
            line: reports(&self.line, true),
            source: self.source.to_string(),
        })
    }

    pub fn text(&self, with_drawing: bool) -> String {
        const PLAYERS: [&str; 2] = ["First ", "Second"];
        let mut text = self.headline() + &source_text(self.source) + "\n";
        let describe = |play: &B::Move, left: &B| format!("{} leaves {}", B::move_label(play), left.label());
        if with_drawing {
            text += &self.board.drawing(self.winning());
            text.extend(
                self.winning().iter().map(|play| format!("  * {}\n", describe(play, &self.board.left_by(play)))),
            );
        }
        if let Some(moves) = &self.moves {
            text += "Every move:\n";
            for (reply, left) in self.results(moves, false) {
                text += &format!(
                    "  {}, a {} for the opponent{}\n",
                    describe(&reply.play, &left),
                    reply.outcome,
                    values_text(reply.values)
                );
            }
        }
        if let Some(line) = &self.line {
            text += if self.values.is_some() { "Best play:\n" } else { "A whole game:\n" };
            for (turn, (reply, left)) in self.results(line, true).enumerate() {
                text += &format!("{:>4}. {} {}\n", turn + 1, PLAYERS[turn % 2], describe(&reply.play, &left));
            }
            text += &format!(
                "The {} player must eat the poison, and loses.\n",
                PLAYERS[line.len() % 2].trim().to_lowercase()
            );
        }
        text
    }
}
