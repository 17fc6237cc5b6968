//! What the server can give for a position. The page offers that, and nothing else.

use super::limits::MAX_MOVES;
use crate::app::ask::check_listable;
use crate::app::oracle::is_quick_to_solve;
use crate::app::render::board::Json;
use crate::atlas::published;
use crate::error::Result;
use crate::game::{Endless, Family, GamePosition, Source, Written};
use crate::table::Table;

#[derive(serde::Serialize)]
pub struct Offer {
    position: Json,
    /// `?solve=true` answers it.
    solvable: bool,
    stored: bool,
    published: bool,
    by_theorem: bool,
    /// Every position of a game from it can be answered, if need be with `?solve=true`.
    playable: bool,
}

impl Offer {
    pub fn new(written: Written, family: Family, table: &Table) -> Result<Self> {
        if let Some(endless) = Endless::new(&written) {
            let position = Json::Endless(endless.to_string());
            let by_theorem = endless.answer().is_ok();
            return Ok(Self {
                position,
                solvable: false,
                stored: false,
                published: false,
                by_theorem,
                playable: false,
            });
        }
        let board = family.read(written)?;
        let source = board.diagram().and_then(published::known_moves).map(|(_, source)| source);
        let can_list_moves = board.most_moves() <= MAX_MOVES && check_listable(&board, board.most_moves()).is_ok();
        let stored = table.read(|view| view.probe(&board)).is_ok();
        let solvable = can_list_moves && is_quick_to_solve(&board);
        Ok(Self {
            position: Json::Finite(board.array()),
            solvable,
            stored,
            published: source == Some(Source::Published),
            by_theorem: source == Some(Source::Theorem),
            playable: solvable || stored && can_list_moves,
        })
    }
}
