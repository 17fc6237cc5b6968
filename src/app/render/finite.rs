//! The answer for a position of a finite game, as text or JSON.

use super::board::{Json, MoveJson, Shown};
use super::to_json;
use crate::position::{Board, Outcome};
use crate::table::probe::Reply;
use crate::text::joined;
use serde::Serialize;

/// What to show of a position.
pub struct Findings<B: Board> {
    pub board: B,
    pub outcome: Outcome,
    pub winning: Vec<B::Move>,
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
}

#[derive(Serialize)]
struct Report {
    #[serde(skip_serializing_if = "Option::is_none")]
    game: Option<&'static str>,
    position: Json,
    squares: u64,
    outcome: String,
    winning_moves: Vec<MoveReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<Vec<MoveReport>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<Vec<MoveReport>>,
}

impl<B: Shown> Findings<B> {
    pub fn headline(&self) -> String {
        let name = |play: &B::Move| match B::move_json(play) {
            MoveJson::Snap {} => format!("a snap to {}", self.board.left_by(play).label()),
            _ => B::move_label(play),
        };
        let by = if self.winning.is_empty() {
            String::new()
        } else {
            format!(", by {}", joined(self.winning.iter().map(name), " or "))
        };
        format!("{}: {}{by}", self.board.label(), self.outcome)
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
        let winning =
            |play| MoveReport { name: B::move_json(play), result: self.board.left_by(play).json(), outcome: None };
        let reports = |moves: &Option<Vec<Reply<B::Move>>>, in_turn| {
            let report = |(reply, left): (&Reply<B::Move>, B)| MoveReport {
                name: B::move_json(&reply.play),
                result: left.json(),
                outcome: Some(reply.outcome.to_string()),
            };
            moves.as_ref().map(|moves| self.results(moves, in_turn).map(report).collect())
        };
        to_json(&Report {
            game: B::GAME_NAME,
            position: self.board.json(),
            squares: self.board.size(),
            outcome: self.outcome.to_string(),
            winning_moves: self.winning.iter().map(winning).collect(),
            moves: reports(&self.moves, false),
            line: reports(&self.line, true),
        })
    }

    pub fn text(&self, with_drawing: bool) -> String {
        const PLAYERS: [&str; 2] = ["First ", "Second"];
        let mut text = self.headline() + "\n";
        let describe = |play: &B::Move, left: &B| format!("{} leaves {}", B::move_label(play), left.label());
        if with_drawing {
            text += &self.board.drawing(&self.winning);
            text.extend(self.winning.iter().map(|play| format!("  * {}\n", describe(play, &self.board.left_by(play)))));
        }
        if let Some(moves) = &self.moves {
            text += "Every move:\n";
            for (reply, left) in self.results(moves, false) {
                text += &format!("  {}, a {} for the opponent\n", describe(&reply.play, &left), reply.outcome);
            }
        }
        if let Some(line) = &self.line {
            text += "A whole game:\n";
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
