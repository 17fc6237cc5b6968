//! What the server can give for a position. The page offers that, and nothing else.

use super::limits::MAX_MOVES;
use crate::answer::{Oracle, is_lacking, is_quick_to_solve, known};
use crate::app::ask::check_listable;
use crate::app::render::board::Json;
use crate::error::Result;
use crate::game::{Detail, Endless, Family, GamePosition, Source, Written};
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
    pub fn new(written: Written, family: Family, table: Result<&Table>) -> Result<Self> {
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
        let stored = match Oracle::of(table).answer(&board, Detail::Outcome) {
            Err(error) if !is_lacking(&error) => return Err(error),
            answer => answer.is_ok(),
        };
        let source = known::answer(&board, Detail::WinningMoves).map(|answer| answer.source);
        let can_list_moves = board.move_count() <= MAX_MOVES && check_listable(&board).is_ok();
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
