//! What a position is worth, and how that is known.

use std::fmt;

/// The result of perfect play, for the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// Some move leaves the opponent a loss: an N-position.
    Win,
    /// Every move leaves the opponent a win: a P-position.
    Loss,
}

impl Outcome {
    pub(crate) fn from_losing(losing: bool) -> Self {
        if losing { Self::Loss } else { Self::Win }
    }
}

/// Where an answer comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// It was looked up.
    Table,
    /// It was worked out on the spot.
    Solved,
    /// It is among the published results.
    Published,
    /// It is proved.
    Theorem,
    /// It is among the results in a search's directory.
    Search,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Table => "table",
            Self::Solved => "solved",
            Self::Published => "published",
            Self::Search => "search",
            Self::Theorem => "theorem",
        })
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Win => "win",
            Self::Loss => "loss",
        })
    }
}

/// What a position is worth, beyond its [`Outcome`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Values {
    /// The least number that is the Grundy value of no move's result. It is 0 exactly for a loss.
    pub grundy: u32,
    /// The moves until only the poison is left, when the winner hurries and the loser stalls. It is odd for a win.
    pub distance: u32,
}

impl Values {
    pub(crate) fn outcome(self) -> Outcome {
        Outcome::from_losing(self.grundy == 0)
    }

    /// How much a player would like to move here: any loss before any win, a quick loss and a slow win first.
    pub(crate) fn appeal(self) -> u32 {
        if self.grundy == 0 { u32::MAX - self.distance } else { self.distance }
    }
}

/// What vouches for a result, weakest first. It displays as `chomp atlas` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Evidence {
    /// A list says so, which is no part of any run's results.
    Listed,
    /// One run has found it.
    Once,
    /// Two runs, by routes that differ, agree on it.
    Twice,
    /// A theorem gives it.
    Theorem,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Listed => "only listed",
            Self::Once => "solved once",
            Self::Twice => "solved twice",
            Self::Theorem => "theorem",
        })
    }
}
