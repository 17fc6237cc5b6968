//! How each game's positions and moves are written.

use super::drawing;
use crate::position::solid::Cell;
use crate::position::{AnyBoard, Bite, Board, Position, Solid, YuckyBar};
use crate::text::joined;
use serde::Serialize;
use serde_json::Value;

/// A position in JSON. Rows are kept apart from other values, as there can be very many.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Json {
    Rows(Vec<u32>),
    Other(Value),
}

/// The fields that name a move in JSON. In yucky choccy the result names it.
#[derive(Serialize)]
#[serde(untagged)]
pub enum MoveJson {
    Bite { row: Value, col: Value },
    Cell { at: Value },
    Snap {},
}

pub trait Shown: Board {
    /// How to type a move.
    const MOVE_HELP: &'static str;
    /// Named in JSON where a position could otherwise pass for row lengths.
    const GAME_NAME: Option<&'static str> = None;

    fn json(&self) -> Json;
    /// The numbers that a person types for a move.
    fn numbers(play: &Self::Move) -> Vec<u32>;
    fn move_json(play: &Self::Move) -> MoveJson;
    /// The position as squares, and some moves as bites. `None` if it is not flat.
    fn picture(&self, moves: &[Self::Move]) -> Option<(Position, Vec<Bite>)>;

    fn move_label(play: &Self::Move) -> String {
        format!("({})", joined(Self::numbers(play), ","))
    }

    /// Lines of text, or nothing if it is too large to draw.
    fn drawing(&self, winning: &[Self::Move]) -> String {
        self.picture(winning).map_or_else(String::new, |(position, bites)| drawing::text(&position, &bites))
    }

    /// The move must be one of the position's.
    fn left_by(&self, play: &Self::Move) -> Self {
        self.play(play).expect("it is one of the position's moves")
    }
}

impl Shown for Position {
    const MOVE_HELP: &'static str = "a row and a column, such as 2 3";

    fn json(&self) -> Json {
        Json::Rows(self.rows().to_vec())
    }

    fn numbers(bite: &Bite) -> Vec<u32> {
        vec![bite.row, bite.col]
    }

    fn move_json(bite: &Bite) -> MoveJson {
        MoveJson::Bite { row: bite.row.into(), col: bite.col.into() }
    }

    fn picture(&self, bites: &[Bite]) -> Option<(Position, Vec<Bite>)> {
        Some((self.clone(), bites.to_vec()))
    }
}

impl Shown for YuckyBar {
    const MOVE_HELP: &'static str = "the rows and columns to leave, such as 2x3";
    const GAME_NAME: Option<&'static str> = Some("yucky");

    fn json(&self) -> Json {
        Json::Rows(self.0.to_vec())
    }

    fn numbers(left: &Self) -> Vec<u32> {
        left.0.to_vec()
    }

    fn move_json(_: &Self) -> MoveJson {
        MoveJson::Snap {}
    }

    fn picture(&self, _: &[Self]) -> Option<(Position, Vec<Bite>)> {
        Some((Position::from_valid(vec![self.0[1]; self.0[0] as usize]), Vec::new()))
    }

    fn move_label(_: &Self) -> String {
        "snap".into()
    }
}

impl Shown for Solid {
    const MOVE_HELP: &'static str = "a cell's coordinates, such as 2 1 2";

    fn json(&self) -> Json {
        fn heights(cells: &[Cell], axis: usize) -> Value {
            if axis + 1 == cells[0].len() {
                return cells.len().into();
            }
            cells.chunk_by(|a, b| a[axis] == b[axis]).map(|part| heights(part, axis + 1)).collect()
        }
        Json::Other(heights(self.cells(), 0))
    }

    fn numbers(bite: &Cell) -> Vec<u32> {
        bite.clone()
    }

    fn move_json(bite: &Cell) -> MoveJson {
        MoveJson::Cell { at: bite.clone().into() }
    }

    fn picture(&self, _: &[Cell]) -> Option<(Position, Vec<Bite>)> {
        None
    }
}

pub fn any_json(board: &AnyBoard) -> Json {
    match board {
        AnyBoard::Diagram(position) => position.json(),
        AnyBoard::Solid(solid) => solid.json(),
        AnyBoard::Yucky(bar) => bar.json(),
    }
}
