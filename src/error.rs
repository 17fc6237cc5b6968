//! The one error type. It holds facts, and each front end words its own advice.

use crate::text::{at_least_bytes, bytes};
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

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("{message}")]
    Plain { kind: ErrorKind, message: String, remedy: Option<Remedy> },
    /// Facts of a type that another module defines.
    #[error("{facts}")]
    Particular { kind: ErrorKind, facts: Box<dyn std::error::Error + Send + Sync> },
    #[error("not enough memory: {job} needs at least {}, and the budget is {}", at_least_bytes(*needed), bytes(*budget))]
    Memory { job: String, needed: u64, budget: u64 },
    #[error("cannot {doing}: {source}")]
    Io { doing: String, source: io::Error },
    #[error("{place}: {inner}")]
    Within { place: String, inner: Error },
}

/// What to do about an error. Each front end names it in its own terms.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Remedy {
    OtherDirectory,
    OtherDirectoryOrWait,
    OtherDirectoryOrBound,
    OtherDisk,
    OtherScratch,
    OtherCheckpoint,
    OtherOut,
    OtherOutOrWait,
    FreeDisk,
    CheckDisk,
    CheckNetwork,
    TryAgain,
    RepairWithBound,
    MakeTable,
    StartSearch,
    ShorterBars,

    SearchAgain,
    CheckMachine,
    OtherMachine,
    TableOfGame,
    FewerThreads,
    AddValues,
    AddValuesOrSolve,
    UseCommandLine,
    AskForSum,
}

impl Error {
    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        match self.cause() {
            Cause::Plain { kind, .. } | Cause::Particular { kind, .. } => *kind,
            Cause::Memory { .. } => ErrorKind::Resources,
            Cause::Io { source, .. } if is_out_of_space(source) => ErrorKind::Resources,
            Cause::Io { .. } => ErrorKind::Io,
            Cause::Within { inner, .. } => inner.kind(),
        }
    }

    pub(crate) fn facts<T: std::error::Error + 'static>(&self) -> Option<&T> {
        if let Cause::Particular { facts, .. } = self.cause() { facts.downcast_ref() } else { None }
    }

    pub(crate) fn is_lack_of_memory(&self) -> bool {
        matches!(self.cause(), Cause::Memory { .. })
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

    /// For a fault that a second run is unlikely to meet.
    pub(crate) fn passing(message: impl Into<String>) -> Self {
        Self::with_remedy(ErrorKind::Io, message, Remedy::TryAgain)
    }

    pub(crate) fn of(cause: Cause) -> Self {
        Self(Arc::new(cause))
    }

    pub(crate) fn within(place: impl fmt::Display, inner: Self) -> Self {
        Self::of(Cause::Within { place: place.to_string(), inner })
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "the job was cancelled")
    }

    pub(crate) fn bad_input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::BadInput, message)
    }

    pub(crate) fn io(doing: impl fmt::Display, source: io::Error) -> Self {
        Self::of(Cause::Io { doing: doing.to_string(), source })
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
