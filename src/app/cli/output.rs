//! Standard output and standard error, neither of which may panic when its reader has gone.

use crate::app::advice::{exit_code, explain};
use crate::error::{Error, Result};
use std::io::{BufWriter, ErrorKind, Stdout, Write};
use std::path::Path;

pub struct Output {
    stdout: BufWriter<Stdout>,
    closed: bool,
}

impl Output {
    pub fn new() -> Self {
        Self { stdout: BufWriter::with_capacity(1 << 16, std::io::stdout()), closed: false }
    }

    pub fn write(&mut self, text: impl AsRef<[u8]>) -> Result<()> {
        let written = self.stdout.write_all(text.as_ref());
        self.check(written)
    }

    pub fn line(&mut self, text: impl std::fmt::Display) -> Result<()> {
        self.write(format!("{text}\n"))
    }

    /// Writes to a file, or to standard output if its name is `-`.
    pub fn write_to(&mut self, file: &Path, text: impl AsRef<[u8]>) -> Result<()> {
        if file == Path::new("-") {
            return self.write(text);
        }
        std::fs::write(file, text).map_err(|cause| Error::io(format_args!("write {}", file.display()), cause))
    }

    pub fn flush(&mut self) -> Result<()> {
        let flushed = self.stdout.flush();
        self.check(flushed)
    }

    /// Whether the reader has closed the pipe, which is no failure.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    fn check(&mut self, result: std::io::Result<()>) -> Result<()> {
        self.closed |= result.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::BrokenPipe);
        result.map_err(|cause| Error::io("write the output", cause))
    }
}

/// Writes a line to standard error.
pub fn say(message: impl std::fmt::Display) {
    let _ = std::io::stderr().write_all(format!("{message}\n").as_bytes());
}

/// Shows an error, and returns its exit code.
pub fn report(error: &Error) -> u8 {
    say(format_args!("error: {}", explain(error)));
    exit_code(error)
}
