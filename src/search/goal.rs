//! What a search is to settle.

use super::cover::Region;
use crate::error::{Error, Result};
use crate::game::Bound;
use std::ops::RangeInclusive;
use std::time::Duration;

/// The bar that follows, 29x35, has more than 2^60 positions.
const MAX_SQUARES: u32 = 29 * 35 - 1;
/// The limit where no bar has that many rows.
const MAX_SQUARES_OF_LOW_BARS: u32 = 100_000;

pub fn max_squares(heights: &RangeInclusive<u32>) -> u32 {
    if *heights.end() < 29 { MAX_SQUARES_OF_LOW_BARS } else { MAX_SQUARES }
}

/// The bars that a [`Campaign`](crate::Campaign) is to settle.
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
    pub(super) fn check(&self, heights: &RangeInclusive<u32>) -> Result<()> {
        let most = max_squares(heights);
        match self {
            Self::Squares(squares) if !(1..=most).contains(squares) => {
                Err(Error::bad_input(format!("a search takes from 1 to {most} squares")))
            }
            Self::Squares(_) | Self::Time(_) => Ok(()),
            Self::Boxes(boxes) if boxes.is_empty() => Err(Error::bad_input("a search needs at least one box")),
            Self::Boxes(boxes) => boxes.iter().try_for_each(|&[rows, cols]| Bound::in_box(rows, cols).check()),
        }
    }

    /// Empty for a time, which only a plan can turn into bars.
    pub(super) fn region(&self) -> Region {
        match self {
            Self::Squares(squares) => Region::of_squares(*squares),
            Self::Boxes(boxes) => Region::of_boxes(boxes),
            Self::Time(_) => Region::of_boxes(&[]),
        }
    }
}
