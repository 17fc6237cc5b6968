//! The errors whose facts are about a table.

use crate::error::{Cause, Error, ErrorKind};
use crate::game::{Bound, GamePosition};
use crate::game::{Position, is_near_bar};
use crate::method::Content;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum TableError {
    #[error("{} is not in the table at {}, which covers {}", .0.label, .0.path.display(), .0.held.in_words())]
    Outside(MissingPosition),
    #[error(
        "{} is not yet in the table at {}, which has {layers} of its {} layers",
        miss.label, miss.path.display(), miss.held.last_layer()
    )]
    NotYet { miss: MissingPosition, layers: u32 },
    #[error("the table at {} is damaged in layer {layer}: {finding}", path.display())]
    Damaged { path: PathBuf, bound: Bound, layer: u32, finding: String, repair: Repair, content: Content },
    #[error("the table at {} is damaged, and does not open ({finding})", path.display())]
    Unopenable { path: PathBuf, finding: String },
    #[error("there is no table at {}", .0.display())]
    NoTable(PathBuf),
    #[error("there is no table at {}", .0.path.display())]
    NoTableFor(MissingPosition),
    #[error("{} is not among the results in {}", .0.label, .0.path.display())]
    NotSearched(MissingPosition),
    #[error("the values in the table at {} cover {}, which is not all that was asked for", path.display(), covered)]
    LacksValues { path: PathBuf, covered: String, needed: Bound },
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
pub struct MissingPosition {
    pub label: String,
    pub path: PathBuf,
    /// With no table, the same as `own`.
    pub held: Bound,
    /// The position's own box and squares.
    pub own: Bound,
    /// It has few enough sub-diagrams to be solved without a table.
    pub is_solvable: bool,
    /// Itself, if it is a bar that searches settle, or one bite from one.
    pub near_bar: Option<Position>,
}

impl MissingPosition {
    pub fn new(board: &dyn GamePosition, held: &Bound, path: &Path) -> Self {
        let diagram = board.diagram();
        Self {
            label: board.label(),
            path: path.into(),
            held: held.clone(),
            own: board.own_bound(),
            is_solvable: diagram.is_some_and(|diagram| diagram.is_solvable()),
            near_bar: diagram.filter(|diagram| is_near_bar(diagram.rows())).cloned(),
        }
    }

    /// The least bound, of the table's form, that has both the table and the position.
    pub fn grown(&self) -> Bound {
        self.held.extended_to(&self.own)
    }
}

/// What sets a damaged table right.
#[derive(Clone, Copy, Debug)]
pub enum Repair {
    /// Checking the files finds the damage.
    CheckFiles,
    /// The files are sound, but bits from this layer on may be wrong.
    RebuildFrom(u32),
}

impl TableError {
    pub fn into_error(self) -> Error {
        let kind = match self {
            Self::Outside(_) | Self::NotYet { .. } | Self::NotSearched(_) | Self::LacksValues { .. } => {
                ErrorKind::NotInTable
            }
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
            TableError::Outside(miss) | TableError::NotYet { miss, .. } => Some(miss.grown()),
            _ => None,
        }
    }

    /// For damage, the layer in which it was found.
    pub fn damaged_layer(&self) -> Option<u32> {
        if let TableError::Damaged { layer, .. } = self.facts()? { Some(*layer) } else { None }
    }

    pub(crate) fn no_table(path: &Path) -> Self {
        TableError::NoTable(path.into()).into_error()
    }

    pub(crate) fn unopenable(path: &Path, finding: impl Into<String>) -> Self {
        TableError::Unopenable { path: path.into(), finding: finding.into() }.into_error()
    }
}
