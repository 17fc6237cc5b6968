//! What the three finite games have in common, for answers, trees and play.

use super::drawing;
use crate::error::{Error, Result};
use crate::position::solid::{Cell, Solid};
use crate::position::{Bite, Outcome, Position, snaps};
use crate::table::probe::Moves;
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
    Cell { at: Cell },
    Snap {},
}

pub trait Board: Clone {
    type Move: Clone + PartialEq;
    /// How to type a move.
    const MOVE_HELP: &'static str;
    /// Named in JSON where a position could otherwise pass for row lengths.
    const GAME: Option<&'static str> = None;

    fn label(&self) -> String;
    fn squares(&self) -> u64;
    fn json(&self) -> Json;
    fn moves(&self) -> Vec<Self::Move>;
    /// The move must be one of [`Self::moves`].
    fn play(&self, play: &Self::Move) -> Self;
    /// The numbers that a person types for a move.
    fn numbers(play: &Self::Move) -> Vec<u32>;
    fn move_json(play: &Self::Move) -> MoveJson;
    /// Lines of text, or nothing if it is too large to draw.
    fn drawing(&self, winning: &[Self::Move]) -> String;

    fn move_label(play: &Self::Move) -> String {
        format!("({})", joined(Self::numbers(play), ","))
    }
}

pub fn winners<M: Clone>(moves: &Moves<M>) -> Vec<M> {
    moves.iter().filter(|(_, left)| *left == Outcome::Loss).map(|(play, _)| play.clone()).collect()
}

/// A winning move if there is one; else the smallest bite, which leaves the opponent the most room to go wrong.
pub fn best_move<B: Board>(board: &B, moves: &Moves<B::Move>) -> Option<B::Move> {
    let rank = |(play, left): &&(B::Move, Outcome)| (*left == Outcome::Loss, board.play(play).squares());
    moves.iter().max_by_key(rank).map(|(play, _)| play.clone())
}

impl Board for Position {
    type Move = Bite;
    const MOVE_HELP: &'static str = "a row and a column, such as 2 3";

    fn label(&self) -> String {
        self.label()
    }

    fn squares(&self) -> u64 {
        self.squares()
    }

    fn json(&self) -> Json {
        Json::Rows(self.rows().to_vec())
    }

    fn moves(&self) -> Vec<Bite> {
        self.bites().collect()
    }

    fn play(&self, bite: &Bite) -> Self {
        self.after(*bite).expect("the bite is one of the position's moves")
    }

    fn numbers(bite: &Bite) -> Vec<u32> {
        vec![bite.row, bite.col]
    }

    fn move_json(bite: &Bite) -> MoveJson {
        MoveJson::Bite { row: bite.row.into(), col: bite.col.into() }
    }

    fn drawing(&self, winning: &[Bite]) -> String {
        drawing::text(self, winning)
    }
}

/// A position of yucky choccy: rows and columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Choccy(pub [u32; 2]);

impl Choccy {
    pub fn new(position: &Position) -> Result<Self> {
        if position.is_bar() {
            return Ok(Self([position.height(), position.width()]));
        }
        let label = position.label();
        Err(Error::bad_input(format!(
            "{label} is a position of Chomp, but the game here is yucky choccy, which has only whole bars, such as 4x7"
        )))
    }

    pub fn position(self) -> Position {
        Position::from_valid(vec![self.0[1]; self.0[0] as usize])
    }
}

impl Board for Choccy {
    type Move = [u32; 2];
    const MOVE_HELP: &'static str = "the rows and columns to leave, such as 2x3";
    const GAME: Option<&'static str> = Some("yucky");

    fn label(&self) -> String {
        joined(self.0, "x")
    }

    fn squares(&self) -> u64 {
        u64::from(self.0[0]) * u64::from(self.0[1])
    }

    fn json(&self) -> Json {
        Json::Rows(self.0.to_vec())
    }

    fn moves(&self) -> Vec<[u32; 2]> {
        snaps(self.0).collect()
    }

    fn play(&self, left: &[u32; 2]) -> Self {
        Self(*left)
    }

    fn numbers(left: &[u32; 2]) -> Vec<u32> {
        left.to_vec()
    }

    fn move_json(_: &[u32; 2]) -> MoveJson {
        MoveJson::Snap {}
    }

    fn drawing(&self, _: &[[u32; 2]]) -> String {
        drawing::text(&self.position(), &[])
    }

    fn move_label(_: &[u32; 2]) -> String {
        "snap".into()
    }
}

impl Board for Solid {
    type Move = Cell;
    const MOVE_HELP: &'static str = "a cell's coordinates, such as 2 1 2";

    fn label(&self) -> String {
        self.label()
    }

    fn squares(&self) -> u64 {
        self.cells().len() as u64
    }

    fn json(&self) -> Json {
        fn heights(cells: &[Cell], axis: usize) -> Value {
            if axis + 1 == cells[0].len() {
                return cells.len().into();
            }
            cells.chunk_by(|a, b| a[axis] == b[axis]).map(|part| heights(part, axis + 1)).collect()
        }
        Json::Other(heights(self.cells(), 0))
    }

    fn moves(&self) -> Vec<Cell> {
        self.bites().to_vec()
    }

    fn play(&self, bite: &Cell) -> Self {
        self.after(bite)
    }

    fn numbers(bite: &Cell) -> Vec<u32> {
        bite.clone()
    }

    fn move_json(bite: &Cell) -> MoveJson {
        MoveJson::Cell { at: bite.clone() }
    }

    fn drawing(&self, _: &[Cell]) -> String {
        String::new()
    }
}
