//! The one error type. It holds facts; the app adds advice about its own flags.

use crate::bound::Bound;
use crate::text::bytes;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

/// What went wrong, in the terms that a caller acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A malformed position, bound or option, or one past a stated limit.
    BadInput,
    /// The table does not hold the answer, or does not yet.
    NotInTable,
    /// The table's files or contents are wrong.
    Damaged,
    /// There is no table at the path, or none that this version can use.
    NoTable,
    /// Another generator is writing the table.
    InUse,
    /// There is too little memory or disk.
    Resources,
    /// Any other failure of the operating system.
    Io,
    /// [`Progress::is_cancelled`](crate::Progress::is_cancelled) stopped the job.
    Cancelled,
}

/// A failure, with a message that names the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Arc<Cause>);

// An error never changes, so a panic cannot leave one half-updated. Its `io::Error` hides that from the compiler.
impl std::panic::UnwindSafe for Error {}
impl std::panic::RefUnwindSafe for Error {}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("{message}")]
    Plain { kind: ErrorKind, message: String, remedy: Option<Remedy> },
    #[error("{} is not in the table at {}, which covers {}", .0.label, .0.path.display(), .0.held)]
    Outside(Miss),
    #[error(
        "{} is not yet in the table at {}, which has {layers} of its {} layers",
        miss.label, miss.path.display(), miss.held.last_layer()
    )]
    NotYet { miss: Miss, layers: u32 },
    #[error("the table at {} is damaged in layer {layer}: {finding}", path.display())]
    Damaged { path: PathBuf, bound: Bound, layer: u32, finding: String, mend: Mend, in_values: bool },
    #[error("the table at {} is damaged, and does not open ({finding})", path.display())]
    Unopenable { path: PathBuf, finding: String },
    #[error("there is no table at {}", .0.display())]
    NoTable(PathBuf),
    #[error("there is no table at {}", .0.path.display())]
    NoTableFor(Miss),
    #[error(
        "the table at {} has an unfinished growth to {growth}, which {asked} would discard",
        path.display()
    )]
    Growing { path: PathBuf, growth: Bound, asked: Bound },
    #[error("not enough memory: {job} needs at least {}, and the budget is {}", bytes(*needed), bytes(*budget))]
    Memory { job: String, needed: u64, budget: u64 },
    #[error("cannot {doing}: {source}")]
    Io { doing: String, source: io::Error },
    #[error("{place}: {inner}")]
    Within { place: String, inner: Error },
}

/// A position that a table lacks.
#[derive(Debug)]
pub struct Miss {
    pub label: String,
    pub path: PathBuf,
    /// With no table, the same as `own`.
    pub held: Bound,
    /// The position's own box and squares.
    pub own: Bound,
    /// It has few enough sub-diagrams to be solved without a table.
    pub is_solvable: bool,
    pub is_box: bool,
}

impl Miss {
    /// The least bound, of the table's form, that has both the table and the position.
    pub fn grown(&self) -> Bound {
        self.held.extended_to(&self.own)
    }
}

/// What sets a damaged table right.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Mend {
    /// Checking the files finds the damage.
    Repair,
    /// The files are sound, but bits from this layer on may be wrong.
    RebuildFrom(u32),
}

/// A setting to change. Each front end names it in its own terms.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Remedy {
    OtherDirectory,
    OtherDirectoryOrWait,
    OtherDirectoryOrBound,
    OtherDisk,
    TableOfGame,
    FewerThreads,
    AddValues,
    UseCommandLine,
    /// One of yucky choccy, with this side.
    YuckyTable(u32),
}

impl Error {
    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        match self.cause() {
            Cause::Plain { kind, .. } => *kind,
            Cause::Outside(_) | Cause::NotYet { .. } => ErrorKind::NotInTable,
            Cause::Damaged { .. } | Cause::Unopenable { .. } => ErrorKind::Damaged,
            Cause::NoTable(_) | Cause::NoTableFor(_) | Cause::Growing { .. } => ErrorKind::NoTable,
            Cause::Memory { .. } => ErrorKind::Resources,
            Cause::Io { source, .. } if is_out_of_space(source) => ErrorKind::Resources,
            Cause::Io { .. } => ErrorKind::Io,
            Cause::Within { inner, .. } => inner.kind(),
        }
    }

    /// For a position that a table lacks, the bound to which the table must be generated to hold it.
    pub fn covering_bound(&self) -> Option<Bound> {
        match self.cause() {
            Cause::Outside(miss) | Cause::NotYet { miss, .. } => Some(miss.grown()),
            _ => None,
        }
    }

    /// For damage, the layer in which it was found.
    pub fn damaged_layer(&self) -> Option<u32> {
        match self.cause() {
            Cause::Damaged { layer, .. } => Some(*layer),
            _ => None,
        }
    }

    pub(crate) fn cause(&self) -> &Cause {
        &self.0
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self::of(Cause::Plain { kind, message: message.into(), remedy: None })
    }

    pub(crate) fn with_remedy(kind: ErrorKind, message: impl Into<String>, remedy: Remedy) -> Self {
        Self::of(Cause::Plain { kind, message: message.into(), remedy: Some(remedy) })
    }

    pub(crate) fn of(cause: Cause) -> Self {
        Self(Arc::new(cause))
    }

    pub(crate) fn bad_input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::BadInput, message)
    }

    pub(crate) fn io(doing: impl fmt::Display, source: io::Error) -> Self {
        Self::of(Cause::Io { doing: doing.to_string(), source })
    }

    pub(crate) fn no_table(path: &Path) -> Self {
        Self::of(Cause::NoTable(path.into()))
    }

    pub(crate) fn unopenable(path: &Path, finding: impl Into<String>) -> Self {
        Self::of(Cause::Unopenable { path: path.into(), finding: finding.into() })
    }

    /// Of the checks of a job's parts, the refusal that asks for most memory, since that is the least for the whole.
    pub(crate) fn check_all(checks: impl IntoIterator<Item = Result<()>>) -> Result<()> {
        let needed = |error: &Self| if let Cause::Memory { needed, .. } = error.cause() { *needed } else { 0 };
        let refusals = checks.into_iter().filter_map(Result::err);
        refusals.min_by_key(|error| std::cmp::Reverse(needed(error))).map_or(Ok(()), Err)
    }

    /// Refuses a job that needs more memory than it may have.
    pub(crate) fn check_memory(job: impl fmt::Display, needed: u64, budget: u64) -> Result<()> {
        if needed <= budget { Ok(()) } else { Err(Self::of(Cause::Memory { job: job.to_string(), needed, budget })) }
    }
}

pub(crate) fn is_out_of_space(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge)
}
