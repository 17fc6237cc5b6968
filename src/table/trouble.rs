//! The errors whose facts are about a table.

use crate::error::{Cause, Error, ErrorKind};
use crate::game::{Bound, GamePosition};
use crate::method::encoding::Content;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[cfg_attr(not(feature = "app"), expect(dead_code, reason = "some facts are only for a front end's advice"))]
pub enum Trouble {
    #[error("{} is not in the table at {}, which covers {}", .0.label, .0.path.display(), .0.held.in_words())]
    Outside(Miss),
    #[error(
        "{} is not yet in the table at {}, which has {layers} of its {} layers",
        miss.label, miss.path.display(), miss.held.last_layer()
    )]
    NotYet { miss: Miss, layers: u32 },
    #[error("the table at {} is damaged in layer {layer}: {finding}", path.display())]
    Damaged { path: PathBuf, bound: Bound, layer: u32, finding: String, mend: Mend, content: Content },
    #[error("the table at {} is damaged, and does not open ({finding})", path.display())]
    Unopenable { path: PathBuf, finding: String },
    #[error("there is no table at {}", .0.display())]
    NoTable(PathBuf),
    #[error("there is no table at {}", .0.path.display())]
    NoTableFor(Miss),
    #[error("without a table of {}, a side may be at most {max_side}", needed.kind())]
    NeedsTable { needed: Bound, max_side: u32 },
    #[error(
        "the table at {} has an unfinished growth to {}, which {} would discard",
        path.display(), growth.in_words(), asked.in_words()
    )]
    Growing { path: PathBuf, growth: Bound, asked: Bound },
}

/// A position that a table lacks.
#[derive(Debug)]
#[cfg_attr(not(feature = "app"), expect(dead_code, reason = "some facts are only for a front end's advice"))]
pub struct Miss {
    pub label: String,
    pub path: PathBuf,
    /// With no table, the same as `own`.
    pub held: Bound,
    /// The position's own box and squares.
    pub own: Bound,
    /// It has few enough sub-diagrams to be solved without a table.
    pub is_solvable: bool,
    /// Its rows and columns, if it is one of the bars that searches settle.
    pub bar: Option<[u32; 2]>,
}

impl Miss {
    pub fn new(board: &dyn GamePosition, held: &Bound, path: &Path) -> Self {
        let diagram = board.diagram();
        Self {
            label: board.label(),
            path: path.into(),
            held: held.clone(),
            own: board.own_bound(),
            is_solvable: diagram.is_some_and(|diagram| diagram.is_solvable()),
            bar: diagram.filter(|diagram| diagram.is_bar()).map(|bar| [bar.height(), bar.width()]),
        }
    }

    /// The least bound, of the table's form, that has both the table and the position.
    pub fn grown(&self) -> Bound {
        self.held.extended_to(&self.own)
    }
}

/// What sets a damaged table right.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "app"), expect(dead_code, reason = "the layer is only for a front end's advice"))]
pub enum Mend {
    /// Checking the files finds the damage.
    Repair,
    /// The files are sound, but bits from this layer on may be wrong.
    RebuildFrom(u32),
}

impl Trouble {
    pub fn into_error(self) -> Error {
        let kind = match self {
            Self::Outside(_) | Self::NotYet { .. } => ErrorKind::NotInTable,
            Self::Damaged { .. } | Self::Unopenable { .. } => ErrorKind::Damaged,
            Self::NoTable(_) | Self::NoTableFor(_) | Self::Growing { .. } => ErrorKind::NoTable,
            Self::NeedsTable { .. } => ErrorKind::BadInput,
        };
        Error::of(Cause::Particular { kind, facts: Box::new(self) })
    }
}

impl Error {
    /// For a position that a table lacks, the bound to which the table must be generated to hold it.
    pub fn covering_bound(&self) -> Option<Bound> {
        match self.facts()? {
            Trouble::Outside(miss) | Trouble::NotYet { miss, .. } => Some(miss.grown()),
            _ => None,
        }
    }

    /// For damage, the layer in which it was found.
    pub fn damaged_layer(&self) -> Option<u32> {
        if let Trouble::Damaged { layer, .. } = self.facts()? { Some(*layer) } else { None }
    }

    pub(crate) fn no_table(path: &Path) -> Self {
        Trouble::NoTable(path.into()).into_error()
    }

    pub(crate) fn unopenable(path: &Path, finding: impl Into<String>) -> Self {
        Trouble::Unopenable { path: path.into(), finding: finding.into() }.into_error()
    }
}
