//! The answer for a position of a finite game, as text or JSON.

use super::board::{Json, MoveJson, drawn, square_of};
use super::figure::Figure;
use super::{drawing, to_json};
use crate::error::{Error, Result};
use crate::game::{AnyBoard, Array, Bite, GamePosition, MoveForm, Outcome, Play, Source, Values};
use crate::table::{Answer, Reply};
use crate::text::joined;
use serde::Serialize;

/// What to show of a position.
pub struct Findings {
    pub board: AnyBoard,
    pub outcome: Outcome,
    pub source: Source,
    /// `None` if only the outcome is wanted.
    pub winning: Option<Vec<Play>>,
    pub values: Option<Values>,
    pub moves: Option<Vec<Reply<Play>>>,
    /// For each of those that fails, a winning move from what it leaves. Empty if they were not looked up.
    pub replies: Vec<Option<Play>>,
    /// A whole game, each move from what the last one left.
    pub line: Option<Vec<Reply<Play>>>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<Box<MoveReport>>,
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
    position: Array,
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

impl Findings {
    pub fn of(board: AnyBoard, answer: &Answer<Play>) -> Self {
        let winning = Some(answer.winning_moves().cloned().collect());
        Self {
            board,
            outcome: answer.outcome,
            source: Source::Table,
            winning,
            values: answer.values,
            moves: None,
            replies: Vec::new(),
            line: None,
        }
    }

    fn winning(&self) -> &[Play] {
        self.winning.as_deref().unwrap_or_default()
    }

    fn move_form(&self) -> MoveForm {
        self.board.kind().facts().moves
    }

    fn reply_to(&self, move_number: usize) -> Option<&Play> {
        self.replies.get(move_number)?.as_ref()
    }

    pub fn csv(&self) -> String {
        let board = &self.board;
        let moves = self.winning.as_ref().map(|moves| {
            let names = joined(moves.iter().map(|play| self.move_form().listed(play)), " ");
            format!("{},\"[{names}]\",{},", moves.len(), values_cells(self.values))
        });
        format!("\"[{board}]\",{},{},{}\n", board.size(), self.outcome, moves.unwrap_or_default())
    }

    pub fn figure(&self) -> Result<Figure> {
        let board = &self.board;
        let picture =
            board.picture().ok_or_else(|| Error::bad_input("only a position in two dimensions has a figure"))?;
        let winning: Vec<Bite> = self.winning().iter().filter_map(|play| square_of(board, play)).collect();
        let note = |reply: &Reply<Play>| match (reply.values, reply.outcome) {
            (Some(values), _) => values.grundy.to_string(),
            (None, Outcome::Win) => "W".into(),
            (None, Outcome::Loss) => "L".into(),
        };
        let replies = self.moves.iter().flatten();
        let notes = Vec::from_iter(replies.filter_map(|reply| Some((square_of(board, &reply.play)?, note(reply)))));
        drawing::figure(&picture, &winning, &notes, &self.headline())
    }

    pub fn headline(&self) -> String {
        let moves = joined(self.winning().iter().map(|play| self.move_form().phrase(play)), " or ");
        let by = if moves.is_empty() { "" } else { ", by " };
        format!("{}: {}{by}{moves}{}", self.board.label(), self.outcome, values_text(self.values))
    }

    /// Each move with what it leaves.
    fn results<'a>(
        &'a self,
        moves: &'a [Reply<Play>],
        in_turn: bool,
    ) -> impl Iterator<Item = (&'a Reply<Play>, AnyBoard)> {
        moves.iter().scan(self.board.clone(), move |board, reply| {
            let left = board.left_by(&reply.play);
            if in_turn {
                board.clone_from(&left);
            }
            Some((reply, left))
        })
    }

    pub fn json(&self) -> String {
        let winning = |board: &AnyBoard, play: &Play| MoveReport {
            name: MoveJson::new(self.move_form(), play),
            result: Json::Finite(board.left_by(play).array()),
            outcome: None,
            values: None,
            reply: None,
        };
        let reports = |moves: &Option<Vec<Reply<Play>>>, in_turn: bool| {
            let report = |(number, (tried, left)): (usize, (&Reply<Play>, AnyBoard))| MoveReport {
                name: MoveJson::new(self.move_form(), &tried.play),
                result: Json::Finite(left.array()),
                outcome: Some(tried.outcome.to_string()),
                values: values_report(tried.values),
                reply: self.reply_to(number).filter(|_| !in_turn).map(|reply| winning(&left, reply).into()),
            };
            moves.as_ref().map(|moves| self.results(moves, in_turn).enumerate().map(report).collect())
        };
        to_json(&Report {
            game: self.board.kind().facts().json_name(),
            position: self.board.array(),
            squares: self.board.size(),
            outcome: self.outcome.to_string(),
            winning_moves: self
                .winning
                .as_ref()
                .map(|moves| moves.iter().map(|play| winning(&self.board, play)).collect()),
            values: values_report(self.values),
            moves: reports(&self.moves, false),
            line: reports(&self.line, true),
            source: self.source.to_string(),
        })
    }

    pub fn text(&self, with_drawing: bool) -> String {
        const PLAYERS: [&str; 2] = ["First ", "Second"];
        let mut text = self.headline() + &source_text(self.source) + "\n";
        let describe =
            |play: &Play, left: &AnyBoard| format!("{} leaves {}", self.move_form().label(play), left.label());
        if with_drawing {
            text += &drawn(&self.board, self.winning());
            text.extend(
                self.winning().iter().map(|play| format!("  * {}\n", describe(play, &self.board.left_by(play)))),
            );
        }
        if let Some(moves) = &self.moves {
            text += "Every move:\n";
            for (number, (tried, left)) in self.results(moves, false).enumerate() {
                let reply = self.reply_to(number).map(|reply| format!(", by {}", self.move_form().phrase(reply)));
                text += &format!(
                    "  {}, a {} for the opponent{}{}\n",
                    describe(&tried.play, &left),
                    tried.outcome,
                    reply.unwrap_or_default(),
                    values_text(tried.values)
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
