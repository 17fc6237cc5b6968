//! The list of methods, by the tags that tables store.

use super::{Method, Profile, blocks, rows, sieve, solids, values, yucky};
use crate::error::Result;
use crate::game::Bound;
use std::sync::Arc;

/// How an edition of a table is numbered and coded. It is stored, so variants keep their order.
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
    /// As `FewRows`, but a stage is a pass.
    Sieve,
    /// Unbent blocks, of values.
    Values,
    /// The row method on the box turned on its side. It serves only to check a search.
    MirroredRows {
        head_rows: u32,
    },
    /// The row method on a square box less its last row.
    Square {
        head_rows: u32,
    },
}

impl Layout {
    pub fn profile(&self) -> &'static Profile {
        match self {
            Self::Blocks { .. } => &blocks::PROFILE,
            Self::FewRows => &sieve::BY_LAYERS,
            Self::Solids => &solids::PROFILE,
            Self::Yucky => &yucky::PROFILE,
            Self::Rows { .. } | Self::MirroredRows { .. } | Self::Square { .. } => &rows::PROFILE,
            Self::Sieve => &sieve::BY_PASSES,
            Self::Values => &values::PROFILE,
        }
    }

    pub fn method(&self, bound: &Bound) -> Result<Arc<dyn Method>> {
        bound.check()?;
        Ok(match self {
            Self::Blocks { bends } => Arc::new(blocks::Blocks::new(bound, bends)?),
            Self::FewRows => Arc::new(sieve::FewRows::new(bound, false)?),
            Self::Solids => Arc::new(solids::Solids::new(bound)?),
            Self::Yucky => Arc::new(yucky::Yucky::new(bound)),
            Self::Rows { head_rows } => Arc::new(rows::Rows::new(bound, *head_rows)?),
            Self::MirroredRows { head_rows } => Arc::new(rows::Rows::mirrored(bound, *head_rows)?),
            Self::Square { head_rows } => Arc::new(rows::square::Square::new(bound, *head_rows)?),
            Self::Sieve => Arc::new(sieve::FewRows::new(bound, true)?),
            Self::Values => Arc::new(values::ValueBlocks::new(bound)?),
        })
    }
}

/// A bound, and a way to solve it.
#[derive(Clone)]
pub struct ChosenMethod {
    pub bound: Bound,
    pub layout: Layout,
    pub method: Arc<dyn Method>,
}

impl ChosenMethod {
    pub fn new(bound: &Bound, layout: Layout) -> Result<Self> {
        Ok(Self { bound: bound.clone(), method: layout.method(bound)?, layout })
    }
}
