//! What a search is to settle.

use super::cover::Region;
use super::directory::box_name;
use crate::error::{Error, Result};
use crate::game::Bound;
use crate::text::{grouped, joined};
use std::time::Duration;

/// The bar that follows, 29x35, has more than 2^60 positions.
pub const MAX_SQUARES: u32 = 29 * 35 - 1;

/// The bars that a [`Campaign`] is to settle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// Every bar of up to this many squares.
    Squares(u32),
    /// Every bar within one of these boxes, each given as rows and columns.
    Boxes(Vec<[u32; 2]>),
    /// Every bar of up to as many squares as this time allows.
    Time(Duration),
}

impl Goal {
    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::Squares(1..=MAX_SQUARES) | Self::Time(_) => Ok(()),
            Self::Squares(_) => Err(Error::bad_input(format!("a search takes from 1 to {MAX_SQUARES} squares"))),
            Self::Boxes(boxes) if boxes.is_empty() => Err(Error::bad_input("a search needs at least one box")),
            Self::Boxes(boxes) => boxes.iter().try_for_each(|&[rows, cols]| Bound::in_box(rows, cols).check()),
        }
    }

    /// `reach` stands in for a time.
    pub(super) fn region(&self, reach: u32) -> Region {
        match self {
            Self::Squares(squares) => Region::of_squares(*squares),
            Self::Boxes(boxes) => Region::of_boxes(boxes),
            Self::Time(_) => Region::of_squares(reach),
        }
    }

    pub(super) fn describe(&self, reach: u32) -> String {
        match self {
            Self::Squares(squares) => format!("every bar of up to {} squares", grouped((*squares).into())),
            Self::Boxes(boxes) => format!("every bar within {}", joined(boxes.iter().copied().map(box_name), ", ")),
            Self::Time(_) => format!("every bar of up to {} squares, if the time allows", grouped(reach.into())),
        }
    }
}
