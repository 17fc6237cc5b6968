//! Positions and moves of any game, as JSON and as pictures.

use super::drawing;
use crate::game::{Array, Bite, Game, GamePosition, Play};
use serde::Serialize;
use serde_json::Value;

/// A position in JSON.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Json {
    Finite(Array),
    Endless(String),
}

/// The fields that name a move in JSON.
#[derive(Serialize)]
#[serde(untagged)]
pub enum MoveJson {
    Bite {
        row: Value,
        col: Value,
    },
    Cell {
        at: Value,
    },
    /// Its result names it.
    Unnamed {},
}

impl MoveJson {
    pub fn new(form: Game, play: &[u32]) -> Self {
        match form {
            Game::Diagrams => Self::Bite { row: play[0].into(), col: play[1].into() },
            Game::Solids => Self::Cell { at: play.into() },
            Game::Yucky => Self::Unnamed {},
        }
    }
}

/// The square of the position's picture that stands for a move, if any does.
pub fn square_of(board: &dyn GamePosition, play: &Play) -> Option<Bite> {
    (board.kind().game() == Game::Diagrams).then(|| Bite::from_numbers(play))
}

/// Lines of text, or nothing if it is not flat or is too large to draw.
pub fn drawn(board: &dyn GamePosition, winning: &[Play]) -> String {
    let marked: Vec<Bite> = winning.iter().filter_map(|play| square_of(board, play)).collect();
    board.picture().map_or_else(String::new, |picture| drawing::text(&picture, &marked))
}
