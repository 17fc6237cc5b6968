//! The one error type.

use std::fmt;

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
}

/// A failure, with a message that names the cause and what to do.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl ErrorKind {
    pub(crate) fn exit_code(self) -> u8 {
        match self {
            Self::NoTable | Self::InUse | Self::Resources | Self::Io => 1,
            Self::BadInput => 2,
            Self::NotInTable => 3,
            Self::Damaged => 4,
        }
    }
}

impl Error {
    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { kind, message }
    }

    pub(crate) fn bad_input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::BadInput, message)
    }

    pub(crate) fn io(doing: impl fmt::Display, cause: std::io::Error) -> Self {
        if cause.kind() == std::io::ErrorKind::StorageFull {
            let message = format!("cannot {doing}: the disk is full. Free some space, then run the same command again");
            return Self::new(ErrorKind::Resources, message);
        }
        Self::new(ErrorKind::Io, format!("cannot {doing}: {cause}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
