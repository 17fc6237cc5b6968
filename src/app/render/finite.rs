//! The answer for a position of a finite game, as text or JSON.

use super::board::{Json, MoveJson, drawn, square_of};
use super::figure::Figure;
use super::{drawing, to_json};
use crate::error::{Error, Result};
use crate::files::csv_rows;
use crate::game::{
    Answer, AnyBoard, Array, Bite, Detail, Evidence, Family, Game, GamePosition, Outcome, Play, Reply, Source, Values,
};
use crate::text::joined;
use serde::Serialize;
use serde_json::Value;

/// What to show of a position's answer.
pub struct Shown<'a> {
    pub board: &'a AnyBoard,
    pub answer: &'a Answer<Play>,
    pub detail: Detail,
    /// For each move that fails, a winning move from what it leaves. Empty if they were not looked up.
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

/// What a reader would not take for granted: a game but Chomp, a source but the table, and how sure a listed bar is.
pub fn tags(family: Family, source: Source, check: Evidence) -> String {
    let tags = [
        family.name_in_answers().map(|_| family.flat().to_string()),
        (source != Source::Table).then(|| source.to_string()),
        matches!(source, Source::Published | Source::Search).then(|| check.to_string()),
    ];
    let tags = joined(tags.into_iter().flatten(), ", ");
    if tags.is_empty() { tags } else { format!(" [{tags}]") }
}

/// A position's row of CSV. Brackets keep a spreadsheet from reading a text as a number, or running it.
#[derive(Default)]
pub struct CsvRow {
    pub position: String,
    pub squares: Option<u64>,
    pub outcome: Option<Outcome>,
    pub winning_count: Option<usize>,
    pub winning_moves: Option<String>,
    pub values: Option<Values>,
    pub error: Option<&'static str>,
    pub origin: Option<(Family, Source, Evidence)>,
}

const CSV_COLUMNS: [&str; 11] = [
    "position",
    "squares",
    "outcome",
    "winning_moves",
    "moves",
    "grundy",
    "distance",
    "error",
    "game",
    "source",
    "check",
];

fn csv_line(cells: [Value; 11], outcome_only: bool) -> String {
    let mut cells = Vec::from(cells);
    if outcome_only {
        cells.drain(3..7);
    }
    csv_rows([cells])
}

pub fn csv_header(outcome_only: bool) -> String {
    csv_line(CSV_COLUMNS.map(Value::from), outcome_only)
}

impl CsvRow {
    pub fn line(self, outcome_only: bool) -> String {
        let cells = [
            format!("[{}]", self.position).into(),
            self.squares.into(),
            self.outcome.map(|outcome| outcome.to_string()).into(),
            self.winning_count.into(),
            self.winning_moves.map(|moves| format!("[{moves}]")).into(),
            self.values.map(|values| values.grundy).into(),
            self.values.map(|values| values.distance).into(),
            self.error.into(),
            self.origin.map(|(family, ..)| family.name()).into(),
            self.origin.map(|(_, source, _)| source.to_string()).into(),
            self.origin.map(|(.., check)| check.to_string()).into(),
        ];
        csv_line(cells, outcome_only)
    }
}

pub fn csv_failure(input: &str, error: &Error, outcome_only: bool) -> String {
    let position = input.replace(char::is_control, " ");
    CsvRow { position, error: Some(super::error_name(error)), ..CsvRow::default() }.line(outcome_only)
}

#[derive(Serialize)]
struct AnswerJson {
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
    check: String,
}

impl Shown<'_> {
    fn winning(&self) -> impl Iterator<Item = &Play> {
        self.answer.winning_moves().filter(|_| self.detail > Detail::Outcome)
    }

    fn moves(&self) -> Option<&[Reply<Play>]> {
        (self.detail == Detail::EveryMove).then_some(&self.answer.moves)
    }

    fn values(&self) -> Option<Values> {
        self.answer.values.filter(|_| self.detail > Detail::Outcome)
    }

    fn game(&self) -> Game {
        self.board.kind().game()
    }

    fn reply_to(&self, move_number: usize) -> Option<&Play> {
        self.replies.get(move_number)?.as_ref()
    }

    pub fn csv(&self) -> String {
        let Answer { outcome, source, check, .. } = *self.answer;
        let row = CsvRow {
            position: self.board.to_string(),
            squares: Some(self.board.size()),
            outcome: Some(outcome),
            winning_count: Some(self.winning().count()),
            winning_moves: Some(joined(self.winning().map(|play| self.game().listed(play)), " ")),
            values: self.values(),
            error: None,
            origin: Some((self.board.kind().family, source, check)),
        };
        row.line(self.detail == Detail::Outcome)
    }

    pub fn figure(&self) -> Result<Figure> {
        let board = self.board;
        let picture =
            board.picture().ok_or_else(|| Error::bad_input("only a position in two dimensions has a figure"))?;
        let winning: Vec<Bite> = self.winning().filter_map(|play| square_of(board, play)).collect();
        let note = |reply: &Reply<Play>| match (reply.values, reply.outcome) {
            (Some(values), _) => values.grundy.to_string(),
            (None, Outcome::Win) => "W".into(),
            (None, Outcome::Loss) => "L".into(),
        };
        let replies = self.moves().into_iter().flatten();
        let notes = Vec::from_iter(replies.filter_map(|reply| Some((square_of(board, &reply.play)?, note(reply)))));
        drawing::figure(&picture, &winning, &notes, &self.headline())
    }

    pub fn headline(&self) -> String {
        let moves = joined(self.winning().map(|play| self.game().phrase(play)), " or ");
        let by = if moves.is_empty() { "" } else { ", by " };
        format!(
            "{}: {}{by}{moves}{}{}",
            self.board.label(),
            self.answer.outcome,
            values_text(self.values()),
            tags(self.board.kind().family, self.answer.source, self.answer.check)
        )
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
            name: MoveJson::new(self.game(), play),
            result: Json::Finite(board.left_by(play).array()),
            outcome: None,
            values: None,
            reply: None,
        };
        let reports = |moves: Option<&[Reply<Play>]>, in_turn: bool| {
            let report = |(number, (tried, left)): (usize, (&Reply<Play>, AnyBoard))| MoveReport {
                name: MoveJson::new(self.game(), &tried.play),
                result: Json::Finite(left.array()),
                outcome: Some(tried.outcome.to_string()),
                values: values_report(tried.values),
                reply: self.reply_to(number).filter(|_| !in_turn).map(|reply| winning(&left, reply).into()),
            };
            moves.map(|moves| self.results(moves, in_turn).enumerate().map(report).collect())
        };
        to_json(&AnswerJson {
            game: self.board.kind().family.name_in_answers(),
            position: self.board.array(),
            squares: self.board.size(),
            outcome: self.answer.outcome.to_string(),
            winning_moves: (self.detail > Detail::Outcome)
                .then(|| self.winning().map(|play| winning(self.board, play)).collect()),
            values: values_report(self.values()),
            moves: reports(self.moves(), false),
            line: reports(self.line.as_deref(), true),
            source: self.answer.source.to_string(),
            check: self.answer.check.to_string(),
        })
    }

    pub fn text(&self, with_drawing: bool) -> String {
        const PLAYERS: [&str; 2] = ["First ", "Second"];
        let mut text = self.headline() + "\n";
        let describe = |play: &Play, left: &AnyBoard| format!("{} leaves {}", self.game().label(play), left.label());
        if with_drawing {
            text += &drawn(self.board, &Vec::from_iter(self.winning().cloned()));
            text.extend(self.winning().map(|play| format!("  * {}\n", describe(play, &self.board.left_by(play)))));
        }
        if let Some(moves) = self.moves() {
            text += "Every move:\n";
            for (number, (tried, left)) in self.results(moves, false).enumerate() {
                let reply = self.reply_to(number).map(|reply| format!(", by {}", self.game().phrase(reply)));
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
            text += if line.iter().all(|reply| reply.values.is_some()) && self.values().is_some() {
                "Best play:\n"
            } else {
                "A whole game:\n"
            };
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
