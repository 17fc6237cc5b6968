//! Standard output and standard error, neither of which may panic when its reader has gone.

use crate::app::advice::{exit_code, explain};
use crate::error::{Error, Result};
use crate::system::signals;
use std::fs::File;
use std::io::{BufWriter, ErrorKind, Stdout, Write};
use std::path::Path;

pub struct Output {
    stdout: BufWriter<Stdout>,
    closed: bool,
    outlasts_reader: bool,
}

impl Output {
    pub fn new() -> Self {
        Self { stdout: BufWriter::with_capacity(1 << 16, std::io::stdout()), closed: false, outlasts_reader: false }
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
        let written = File::create(file).and_then(|mut file| file.write_all(text.as_ref()).and_then(|()| sync(&file)));
        written.map_err(|cause| Error::io(format_args!("write {}", file.display()), cause))
    }

    pub fn flush(&mut self) -> Result<()> {
        let flushed = self.stdout.flush();
        self.check(flushed)
    }

    /// Whether the reader has closed the pipe, which is no failure.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// For a job whose exit code is its answer. It goes on to its end, though nobody reads its lines.
    pub fn outlast_reader(&mut self) {
        self.outlasts_reader = true;
    }

    fn check(&mut self, result: std::io::Result<()>) -> Result<()> {
        match result {
            Err(cause) if cause.kind() == ErrorKind::BrokenPipe && self.outlasts_reader => Ok(()),
            result => {
                self.closed |= result.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::BrokenPipe);
                result.map_err(|cause| Error::io("write the output", cause))
            }
        }
    }
}

/// Some file systems report a full disk only here.
fn sync(file: &File) -> std::io::Result<()> {
    if file.metadata()?.is_file() { file.sync_data() } else { Ok(()) }
}

/// Writes a line to standard error.
pub fn say(message: impl std::fmt::Display) {
    let _ = std::io::stderr().write_all(format!("{message}\n").as_bytes());
}

/// Shows an error, and returns its exit code.
pub fn report(error: &Error) -> u8 {
    if error.kind() == crate::ErrorKind::Cancelled && signals::has_come() {
        say("Stopped. All that was stored or saved is safe: run the same command again to resume.");
    } else {
        say(format_args!("error: {}", explain(error)));
    }
    exit_code(error)
}
