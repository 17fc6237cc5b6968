//! The one place where methods are listed and chosen.

use super::cost::Resources;
use super::{Method, blocks, sieve, solids, yucky};
use crate::bound::{Bound, Game};
use crate::error::Result;
use std::sync::Arc;

/// Which method solves a bound of two-dimensional Chomp. The results are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MethodChoice {
    /// The one that is expected to be fastest.
    #[default]
    Auto,
    /// The block method, which suits square boxes and bounds on squares.
    Blocks,
}

/// How a table numbers its positions. It is stored in the table, so variants keep their order.
#[derive(Clone, Debug, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub enum Layout {
    Blocks { bends: Vec<u32> },
    FewRows,
    Solids,
    Yucky,
}

impl Layout {
    /// The best layout for a new table.
    pub fn choose(bound: &Bound, choice: MethodChoice, _resources: Resources) -> Result<Self> {
        bound.check()?;
        Ok(if bound.game == Game::Yucky {
            Self::Yucky
        } else if bound.dimensions() > 2 {
            Self::Solids
        } else if bound.sorted_sides()[0] <= sieve::MAX_ROWS && choice == MethodChoice::Auto {
            Self::FewRows
        } else {
            Self::Blocks { bends: blocks::choose_bends(bound)? }
        })
    }

    /// Every layout that a new table of this bound might have been given.
    pub fn candidates(bound: &Bound, resources: Resources) -> Vec<Self> {
        let choose = |choice| Self::choose(bound, choice, resources).ok();
        [MethodChoice::Auto, MethodChoice::Blocks].into_iter().filter_map(choose).collect()
    }

    /// A quick test that [`Self::choose`] would refuse the bound. It misses some that only a full count would catch.
    #[cfg(feature = "app")]
    pub fn is_plainly_too_large(bound: &Bound) -> bool {
        const COUNTED_LAYERS: u32 = 10_000;
        bound.check().is_err()
            || match (bound.game, &bound.reachable_sides()[..]) {
                (Game::Chomp, &[rows, cols]) if rows > sieve::MAX_ROWS => {
                    let layers = bound.last_layer().min(COUNTED_LAYERS);
                    cols > blocks::MAX_WIDTH || crate::bound::counts::partitions_by_area(rows, cols, layers).is_none()
                }
                _ => false,
            }
    }

    pub fn method(&self, bound: &Bound) -> Result<Arc<dyn Method>> {
        bound.check()?;
        Ok(match self {
            Self::Blocks { bends } => Arc::new(blocks::Blocks::new(bound, bends)?),
            Self::FewRows => Arc::new(sieve::FewRows::new(bound)?),
            Self::Solids => Arc::new(solids::Solids::new(bound)?),
            Self::Yucky => Arc::new(yucky::Yucky::new(bound)),
        })
    }

    /// A layout whose method can [count moves](Method::count_moves) in the bound of a table that has this one.
    pub fn for_counting(&self, bound: &Bound, resources: Resources) -> Option<Self> {
        match self {
            Self::Blocks { .. } => Some(self.clone()),
            Self::Solids | Self::Yucky => None,
            _ => Self::choose(bound, MethodChoice::Blocks, resources).ok(),
        }
    }

    /// Whether more squares in the same box leave the old layers' numbering alone. The slices of solids change.
    pub fn extends_in_place(&self) -> bool {
        matches!(self, Self::Blocks { .. } | Self::FewRows | Self::Yucky)
    }

    /// The first table format that has this layout.
    pub fn format_version(&self) -> u32 {
        1
    }
}
