//! Answers the positions within one of any game, without a table.

use super::Solution;
use crate::error::{Error, Result};
use crate::game::listing::Place;
use crate::game::{AnyBoard, Bite, Bound, GamePosition, Listing, Outcome, Play};
use crate::progress::Progress;
use crate::table::Answer;

pub enum Solved {
    Diagrams(Solution),
    Listed { bound: Bound, listing: Box<dyn Listing>, losses: Vec<Place> },
}

impl Solved {
    pub fn new(whole: &AnyBoard, wants_values: bool, memory: u64, progress: &dyn Progress) -> Result<Self> {
        if let Some(diagram) = whole.diagram() {
            return Solution::new(diagram, wants_values, memory, progress).map(Self::Diagrams);
        }
        let bound = whole.own_bound();
        let listing = bound.listing().ok_or_else(|| Error::bad_input(format!("{} needs a table", whole.kind())))?;
        Ok(Self::Listed { losses: listing.losses(), listing, bound })
    }

    /// `None` if the position is not within the one that was solved.
    pub fn answer(&self, board: &AnyBoard) -> Option<Answer<Play>> {
        match self {
            Self::Diagrams(solution) => Some(solution.answer(board.diagram()?)?.map_moves(Bite::numbers)),
            Self::Listed { bound, .. } if bound.kind() != board.kind() => None,
            Self::Listed { bound, listing, losses } => {
                let place = |board: &AnyBoard| listing.locate(&board.shape(bound));
                place(board)?;
                let plays = board.plays();
                let loses = |play: &Play| Some(losses.binary_search(&place(&board.left_by(play))?).is_ok());
                let losing: Vec<bool> = plays.iter().map(loses).collect::<Option<_>>()?;
                Some(Answer::from_outcomes(plays, losing.into_iter().map(Outcome::from_losing)))
            }
        }
    }
}
