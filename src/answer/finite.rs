//! The answer for a position of a finite game, as text or JSON.

use super::board::{Board, Json, MoveJson, best_move, winners};
use super::{Format, Request, to_json};
use crate::error::{Error, Result};
use crate::position::Outcome;
use crate::table::probe::{Moves, outcome_of};
use crate::text::joined;
use serde::Serialize;

/// A whole game takes time in the square of the number of moves.
pub const MAX_GAME_MOVES: usize = 4096;
/// The most bytes, about, in the results of every move.
const MAX_LISTED_BYTES: usize = 16 << 20;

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

/// A move, what it leaves, and the outcome of that.
type Step<B> = (<B as Board>::Move, B, Outcome);

pub fn headline<B: Board>(board: &B, moves: &Moves<B::Move>) -> String {
    let name = |play: &B::Move| match B::move_json(play) {
        MoveJson::Snap {} => format!("a snap to {}", board.play(play).label()),
        _ => B::move_label(play),
    };
    match outcome_of(moves) {
        Outcome::Win => format!("{}: win, by {}", board.label(), joined(winners(moves).iter().map(name), " or ")),
        Outcome::Loss => format!("{}: loss", board.label()),
    }
}

pub fn answer<B: Board>(board: &B, request: Request, look_up: impl Fn(&B) -> Result<Moves<B::Move>>) -> Result<String> {
    let moves = look_up(board)?;
    if request.line && moves.len() > MAX_GAME_MOVES {
        return Err(Error::bad_input(format!(
            "a whole game is listed only from a position with up to {MAX_GAME_MOVES} moves"
        )));
    } else if request.all_moves && moves.len() * to_json(&board.json()).len() > MAX_LISTED_BYTES {
        return Err(Error::bad_input(
            "a list of every move would pass 16 MiB, the limit. Ask about the mirror image, which has fewer rows",
        ));
    }
    let step = |(play, left): &(B::Move, Outcome)| (play.clone(), board.play(play), *left);
    let winning: Vec<Step<B>> = moves.iter().filter(|(_, left)| *left == Outcome::Loss).map(step).collect();
    let all: Option<Vec<Step<B>>> = request.all_moves.then(|| moves.iter().map(step).collect());
    let line = request.line.then(|| whole_game(board, &look_up)).transpose()?;
    if request.format == Format::Json {
        let reports = |steps: Vec<Step<B>>, with_outcome: bool| -> Vec<MoveReport> {
            let report = |(play, left, outcome): Step<B>| MoveReport {
                name: B::move_json(&play),
                result: left.json(),
                outcome: with_outcome.then(|| outcome.to_string()),
            };
            steps.into_iter().map(report).collect()
        };
        return Ok(to_json(&Report {
            game: B::GAME,
            position: board.json(),
            squares: board.squares(),
            outcome: outcome_of(&moves).to_string(),
            winning_moves: reports(winning, false),
            moves: all.map(|steps| reports(steps, true)),
            line: line.map(|steps| reports(steps, true)),
        }));
    }
    let mut text = headline(board, &moves) + "\n";
    let describe = |(play, left, _): &Step<B>| format!("{} leaves {}", B::move_label(play), left.label());
    if request.format == Format::Text {
        text += &board.drawing(&winners(&moves));
        text.extend(winning.iter().map(|step| format!("  * {}\n", describe(step))));
    }
    if let Some(steps) = all {
        text += "Every move:\n";
        text.extend(steps.iter().map(|step| format!("  {}, a {} for the opponent\n", describe(step), step.2)));
    }
    if let Some(steps) = line {
        const PLAYERS: [&str; 2] = ["First ", "Second"];
        text += "A whole game:\n";
        text.extend(
            steps
                .iter()
                .enumerate()
                .map(|(turn, step)| format!("{:>4}. {} {}\n", turn + 1, PLAYERS[turn % 2], describe(step))),
        );
        text +=
            &format!("The {} player must eat the poison, and loses.\n", PLAYERS[steps.len() % 2].trim().to_lowercase());
    }
    Ok(text)
}

fn whole_game<B: Board>(start: &B, look_up: impl Fn(&B) -> Result<Moves<B::Move>>) -> Result<Vec<Step<B>>> {
    let (mut board, mut steps) = (start.clone(), Vec::new());
    loop {
        let moves = look_up(&board)?;
        let Some(play) = best_move(&board, &moves) else {
            return Ok(steps);
        };
        board = board.play(&play);
        steps.push((play, board.clone(), Outcome::from_losing(outcome_of(&moves) == Outcome::Win)));
    }
}
