//! Reads positions from files, by the rules in `docs/queries.md`. What a line means depends only on those above it.

mod brackets;
mod columns;
mod extra_column;
mod reader;

use crate::error::{Error, Result};
use crate::files::lines::Line;
use crate::files::{Lines, read_failure};
use crate::game::Kind;
use reader::Reader;
use std::fs::File;
use std::os::fd::AsFd;
use std::path::Path;

pub use brackets::in_argument;
pub use columns::json_position;

/// The most lines that one quoted cell may span.
const MAX_CELL_LINES: usize = 8;

/// A position's text, or why a line has none.
pub struct Entry {
    pub line: Option<u64>,
    pub text: String,
    pub fault: Option<Error>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Form {
    /// Go by the header. With none, each line is one position
    #[default]
    Auto,
    /// Every line is one position, and every number a row's length
    Rows,
    /// Every line is a bar: its rows, then its columns
    Bars,
}

pub struct Settings<'a> {
    pub form: Form,
    pub skipped_lines: u64,
    /// The names of the columns to read, if the header is not to decide.
    pub columns: &'a [String],
    /// The game that is asked about.
    pub kind: Kind,
}

/// Takes a file's entries, in order.
pub trait Visitor {
    fn take(&mut self, entry: Entry) -> Result<()>;

    /// The next line has yet to be written, and its writer may be waiting for the answers so far.
    fn catch_up(&mut self) -> Result<()>;
}

/// A fault in the file as a whole ends the reading.
pub fn read(path: &Path, settings: &Settings<'_>, visitor: &mut dyn Visitor) -> Result<()> {
    let failed = |cause| read_failure(&path.display().to_string(), cause);
    let file = if path == Path::new("-") {
        std::io::stdin().as_fd().try_clone_to_owned().map(File::from)
    } else {
        File::open(path)
    };
    let mut lines = file.and_then(Lines::of_file).map_err(failed)?;
    let mut reader = Reader::new(settings, visitor);
    loop {
        if lines.would_wait() {
            reader.visitor.catch_up()?;
        }
        match lines.next().map_err(failed)? {
            None => return reader.finish(),
            Some(line) if line.number <= settings.skipped_lines => {}
            Some(line) if reader.may_span(&line) => with_quoted_breaks(line, &mut lines)
                .map_err(failed)?
                .into_iter()
                .try_for_each(|line| reader.take(line))?,
            Some(line) => reader.take(line)?,
        }
    }
}

/// In a table, a quoted cell may hold line breaks. If its quote never closes, the lines stand alone after all.
fn with_quoted_breaks(first: Line, lines: &mut Lines<'_>) -> std::io::Result<Vec<Line>> {
    let mut parts = vec![first];
    while parts.len() < MAX_CELL_LINES {
        let Some(next) = lines.next()? else { break };
        let closes = crate::files::cells::has_open_quote(&next.text);
        let goes_on = next.goes_on;
        parts.push(next);
        if closes || goes_on {
            let text = crate::text::joined(parts.iter().map(|part| &part.text), "\u{2028}");
            return Ok(vec![Line { number: parts[0].number, text, goes_on }]);
        }
    }
    Ok(parts)
}
