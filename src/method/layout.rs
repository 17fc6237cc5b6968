//! The one place where methods are listed and chosen.

use super::cost::{Merit, Resources};
use super::{Method, blocks, rows, sieve, solids, values, yucky};
use crate::bound::{Bound, Game};
use crate::error::Result;
use std::sync::Arc;

/// Which method solves a bound of two-dimensional Chomp. The results are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MethodChoice {
    /// The one that is expected to be fastest, within the memory and disk that there are.
    #[default]
    Auto,
    /// The block method, which suits square boxes and bounds on squares.
    Blocks,
    /// The row method, which suits long boxes. For one or two rows it is the sieve.
    Rows,
}

/// How a table numbers its positions. It is stored in the table, so variants keep their order.
#[derive(Clone, Debug, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub enum Layout {
    Blocks {
        bends: Vec<u32>,
    },
    FewRows,
    Solids,
    Yucky,
    Rows {
        head_rows: u32,
    },
    /// As `FewRows`, but staged.
    Sieve,
    /// Grundy values and distances, beside a table of another layout.
    Values,
}

impl Layout {
    /// The best layout for a new table.
    pub fn choose(bound: &Bound, choice: MethodChoice, resources: Resources) -> Result<Self> {
        bound.check()?;
        let rows = bound.reachable_sides()[0];
        match choice {
            MethodChoice::Rows if !bound.is_of_diagrams() => {
                Err(bound.refused("the row method is for Chomp in two dimensions"))
            }
            _ if bound.game == Game::Yucky => Ok(Self::Yucky),
            _ if bound.dimensions() > 2 => Ok(Self::Solids),
            MethodChoice::Blocks => Ok(Self::Blocks { bends: blocks::choose_bends(bound)? }),
            MethodChoice::Rows if rows > 2 => Ok(Self::Rows { head_rows: rows::choose_head(bound, resources)?.0 }),
            MethodChoice::Rows => Ok(Self::FewRows),
            MethodChoice::Auto if bound.sorted_sides()[0] <= sieve::MAX_ROWS => {
                Ok(if sieve::gains_from_stages(bound)? { Self::Sieve } else { Self::FewRows })
            }
            MethodChoice::Auto => Self::faster_of_blocks_and_rows(bound, resources),
        }
    }

    fn faster_of_blocks_and_rows(bound: &Bound, resources: Resources) -> Result<Self> {
        /// Blocks can gain layers in place, every release reads them, and they store a square's mirror images once.
        /// That is worth this much time, and this share more.
        const GRACE_SECONDS: f64 = 0.05;
        const GRACE_SHARE: f64 = 0.1;
        let by_blocks = || Self::choose(bound, MethodChoice::Blocks, resources);
        if bound.reachable_sides()[0] <= 2 {
            return by_blocks();
        }
        let Ok((head_rows, row_merit)) = rows::choose_head(bound, resources) else { return by_blocks() };
        let row_merit = row_merit.later_by(GRACE_SECONDS + GRACE_SHARE * row_merit.seconds);
        // Planning blocks in a long box can take longer than solving it by rows.
        if row_merit.fits() && row_merit.seconds < blocks::least_seconds(bound, resources)? {
            return Ok(Self::Rows { head_rows });
        }
        let is_better = |layout: &Self| {
            let method = layout.method(bound).ok()?;
            Some(Merit::of(&method.cost(resources).ok()?, method.size().bytes, resources) <= row_merit)
        };
        Ok(by_blocks().ok().filter(|layout| is_better(layout) == Some(true)).unwrap_or(Self::Rows { head_rows }))
    }

    /// A layout whose solver shares nothing with this one's, for the same bound.
    pub fn other_method(&self, bound: &Bound, resources: Resources) -> Result<Self> {
        let by = |choice| Self::choose(bound, choice, resources);
        match self {
            Self::Solids | Self::Yucky => Err(bound.refused("only Chomp in two dimensions has a second method")),
            Self::Blocks { .. } => by(MethodChoice::Rows),
            Self::FewRows | Self::Sieve if bound.reachable_sides()[0] > 2 => {
                by(MethodChoice::Rows).or_else(|_| by(MethodChoice::Blocks))
            }
            _ => by(MethodChoice::Blocks),
        }
    }

    /// A layout whose method finds the bars as it solves.
    pub fn for_search(bound: &Bound, resources: Resources) -> Result<Self> {
        let is_few = bound.is_of_diagrams() && bound.sorted_sides()[0] <= sieve::MAX_ROWS;
        Self::choose(bound, if is_few { MethodChoice::Auto } else { MethodChoice::Rows }, resources)
    }

    /// Every layout that a new table of this bound might have been given.
    pub fn candidates(bound: &Bound, resources: Resources) -> Vec<Self> {
        let chosen =
            [MethodChoice::Auto, MethodChoice::Blocks].map(|choice| Self::choose(bound, choice, resources).ok());
        let by_rows = (1..bound.reachable_sides()[0].min(rows::MAX_ROWS)).map(|head_rows| Self::Rows { head_rows });
        chosen
            .into_iter()
            .flatten()
            .chain(by_rows.filter(|layout| bound.is_of_diagrams() && layout.method(bound).is_ok()))
            .collect()
    }

    /// Two threads' seconds for a table, within a factor of ten, or `None` if it is past the limits. It is quick.
    #[cfg(feature = "app")]
    pub fn rough_seconds(bound: &Bound) -> Option<f64> {
        const PER_POSITION: f64 = 2e-10;
        const PER_SIEVED_LINE: f64 = 3e-8;
        const PER_SOLID: f64 = 1e-7;
        /// A longer bound of five rows has too many positions by then.
        const COUNTED_LAYERS: u32 = 10_000;
        bound.check().ok()?;
        match bound.reachable_sides()[..] {
            _ if bound.game == Game::Yucky => Some(f64::from(bound.last_layer()) * PER_SOLID),
            [rows @ ..=sieve::MAX_ROWS, cols] => {
                Some((1..rows).map(|row| f64::from(cols + row) / f64::from(row)).product::<f64>() * PER_SIEVED_LINE)
            }
            [rows, cols] => {
                let counts =
                    crate::bound::counts::partitions_by_area(rows, cols, bound.last_layer().min(COUNTED_LAYERS))?;
                Some(counts.iter().sum::<u64>() as f64 * PER_POSITION)
            }
            _ => Some(super::cost::Population::of(&*Self::Solids.method(bound).ok()?).positions * PER_SOLID),
        }
    }

    pub fn method(&self, bound: &Bound) -> Result<Arc<dyn Method>> {
        bound.check()?;
        Ok(match self {
            Self::Blocks { bends } => Arc::new(blocks::Blocks::new(bound, bends)?),
            Self::FewRows | Self::Sieve => Arc::new(sieve::FewRows::new(bound, *self == Self::Sieve)?),
            Self::Rows { head_rows } => Arc::new(rows::Rows::new(bound, *head_rows)?),
            Self::Values => Arc::new(values::ValueBlocks::new(bound)?),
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

    /// Whether more squares in the same box leave the old layers' numbering alone. The slices of solids change, and
    /// stages that cut across layers would gain blocks.
    pub fn extends_in_place(&self) -> bool {
        matches!(self, Self::Blocks { .. } | Self::FewRows | Self::Yucky | Self::Values)
    }

    /// The first table format that has this layout.
    pub fn format_version(&self) -> u32 {
        if matches!(self, Self::Rows { .. } | Self::Sieve | Self::Values) { 2 } else { 1 }
    }
}
