//! Reads positions from files as people save them: plain lists, CSV in its dialects, and JSON lines.

mod cells;
mod columns;
mod extra_column;
mod lines;
pub mod results;

use super::cli::output::say;
use crate::error::{Error, Result};
use crate::position::notation::{self, MAX_TEXT};
use crate::text::{grouped, quoted};
use cells::{Delimiter, Splitter};
pub use columns::json_position;
use columns::{Columns, HEADER_HELP};
use extra_column::ExtraColumn;
use lines::{Line, Lines};
use std::path::Path;

/// The most lines of title above the first position.
const MAX_TITLES: usize = 20;
/// The most lines that one quoted cell may span.
const MAX_CELL_LINES: usize = 8;

/// A position's text, or why a line has none.
pub struct Entry {
    pub line: Option<u64>,
    pub text: String,
    pub fault: Option<Error>,
}

struct Header {
    columns: Columns,
    delimiter: Option<Delimiter>,
    width: usize,
}

impl Header {
    fn position_in(&self, cells: &[String]) -> Result<String, String> {
        if cells.len() > self.width {
            let (found, width) = (cells.len(), self.width);
            return Err(format!(
                "it has {found} cells, but the header has {width}. Put a position with commas in quotes"
            ));
        }
        self.columns.position(cells)
    }
}

struct Reader<'a> {
    visit: &'a mut dyn FnMut(Entry) -> Result<()>,
    splitter: Splitter,
    header: Option<Header>,
    /// Lines of words before any position. What follows shows whether they are a title or a header that we lack.
    titles: Vec<(u64, String, Vec<String>)>,
    has_data: bool,
    margin: Option<usize>,
    doubt: Option<(ExtraColumn, Vec<Entry>)>,
}

/// Passes each position, or bad line, to `visit`. A fault in the file as a whole ends the reading.
pub fn read(path: &Path, visit: &mut dyn FnMut(Entry) -> Result<()>) -> Result<()> {
    let failed = |cause| read_failure(&path.display().to_string(), cause);
    let source: Box<dyn std::io::Read> = if path == Path::new("-") {
        Box::new(std::io::stdin())
    } else {
        Box::new(std::fs::File::open(path).map_err(failed)?)
    };
    let mut lines = Lines::new(source).map_err(failed)?;
    let mut reader = Reader {
        visit,
        splitter: Splitter::new(),
        header: None,
        titles: Vec::new(),
        has_data: false,
        margin: None,
        doubt: Some(Default::default()),
    };
    let is_open = |text: &str| text.matches('"').count() % 2 == 1;
    while let Some(first) = lines.next().map_err(failed)? {
        // In a table, a quoted cell may hold line breaks. If its quote never closes, the lines stand alone after all.
        let mut parts = vec![first];
        let may_span = (reader.header.is_some() || !reader.has_data) && !is_comment(&parts[0].text);
        let mut open = may_span && is_open(&parts[0].text);
        while open && parts.len() < MAX_CELL_LINES {
            let Some(next) = lines.next().map_err(failed)? else { break };
            open ^= is_open(&next.text);
            parts.push(next);
        }
        if !open && parts.len() > 1 {
            let (text, too_long) = (
                crate::text::joined(parts.iter().map(|part| &part.text), "\u{2028}"),
                parts.iter().any(|part| part.too_long),
            );
            parts = vec![Line { number: parts[0].number, text, too_long }];
        }
        parts.into_iter().try_for_each(|line| reader.take(line))?;
    }
    reader.finish()
}

fn read_failure(label: &str, cause: std::io::Error) -> Error {
    match cause.kind() {
        std::io::ErrorKind::InvalidData => Error::bad_input(format!("cannot read {label}: {cause}")),
        _ => Error::io(format_args!("read {label}"), cause),
    }
}

fn is_comment(line: &str) -> bool {
    let start = line.trim_start_matches(|symbol: char| symbol.is_whitespace() || symbol == '"');
    let is_failed_formula =
        ["#N/A", "#DIV/0", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"].iter().any(|code| start.starts_with(code));
    ["#", "//", "```", "sep=", "SEP="].iter().any(|mark| start.starts_with(mark)) && !is_failed_formula
}

/// Whether a line is prose rather than a mistyped position.
fn has_word(line: &str) -> bool {
    line.split(|symbol: char| !symbol.is_alphabetic())
        .any(|word| word.chars().filter(|letter| !"xXwWω".contains(*letter)).count() >= 2)
}

fn is_blank(line: &str) -> bool {
    line.chars().all(|symbol| symbol.is_whitespace() || ",;|\"".contains(symbol)) || matches!(line, "[" | "]")
}

/// A header may begin with a column named #, but a comment that happens to name a column is no header.
fn may_be_header(line: &str) -> bool {
    !is_comment(line) || line.trim().trim_start_matches(['#', '"']).starts_with([',', ';', '\t'])
}

/// Whether the line's commas belong to one position, in brackets or of a solid.
fn is_one_cell(line: &str) -> bool {
    line.starts_with(['[', '(', '{']) && line.ends_with([']', ')', '}'])
        || line.contains('/') && !line.contains(['"', ';', '\t'])
}

fn is_title(line: &str, cells: &[String]) -> bool {
    let is_words = |cell: &String| notation::parse(cell).is_err() && cell.contains(char::is_alphabetic);
    cells.first().is_some_and(|first| is_words(first) && !first.starts_with('#'))
        && (has_word(line) || cells.len() > 1 && cells.iter().all(is_words) || columns::names_other_data(line))
}

fn refusal(line: u64, cause: impl std::fmt::Display) -> Error {
    Error::bad_input(format!("line {line}: {cause}"))
}

impl Reader<'_> {
    fn take(&mut self, Line { number, text, too_long }: Line) -> Result<()> {
        let line = cells::uncommented(&text);
        let trimmed = line.trim();
        if too_long {
            let start: String = text.chars().take(40).collect();
            self.emit(number, &start, Err(format!("it is longer than {} bytes, the limit", grouped(MAX_TEXT as u64))))
        } else if trimmed == "{" || trimmed.starts_with("[{") {
            Err(refusal(number, "JSON must have one whole object on each line"))
        } else if trimmed.starts_with("{\"") {
            self.emit(number, trimmed, columns::from_json(text.trim()))
        } else if is_blank(trimmed) || may_be_header(line) && self.take_header(number, line)? || is_comment(line) {
            Ok(())
        } else if let Some(header) = self.header.as_ref().filter(|header| header.width > 1) {
            let position = header.position_in(&self.splitter.split(line, header.delimiter));
            self.emit(number, trimmed, position)
        } else {
            self.take_plain(number, line)
        }
    }

    /// A line with no header above it: a title, or one position in one cell or with a row in each.
    fn take_plain(&mut self, number: u64, line: &str) -> Result<()> {
        let trimmed = line.trim();
        let mut cells = self.splitter.split(line, cells::delimiter_of(line).filter(|_| !is_one_cell(trimmed)));
        let margin = cells.drain(..cells.iter().take_while(|cell| cell.is_empty()).count()).count();
        if !self.has_data && self.header.is_none() && self.titles.len() < MAX_TITLES && is_title(line, &cells) {
            self.titles.push((number, trimmed.into(), cells));
            return Ok(());
        }
        let position = self.check_margin(margin).and_then(|()| match &cells[..] {
            [only] => Ok(only.clone()),
            _ => columns::row_list(&cells.iter().map(String::as_str).collect::<Vec<_>>()),
        });
        self.emit(number, trimmed, position)
    }

    /// Empty columns at the left are a margin only if every line has them. Otherwise a row has been lost.
    fn check_margin(&mut self, margin: usize) -> Result<(), String> {
        match *self.margin.get_or_insert(margin) {
            usual if usual == margin => Ok(()),
            usual => Err(format!(
                "it starts in column {}, but the first position starts in column {}",
                margin + 1,
                usual + 1
            )),
        }
    }

    fn take_header(&mut self, number: u64, line: &str) -> Result<bool> {
        if !line.contains(|symbol: char| symbol.is_alphabetic() && !"xXw".contains(symbol)) {
            return Ok(false);
        }
        for delimiter in [cells::delimiter_of(line), Some(Delimiter::Spaces)] {
            let cells = self.splitter.split(line, delimiter);
            // A line of data may have a note that reads like a column's name.
            if cells.iter().any(|cell| notation::parse(cell).is_ok()) {
                return Ok(false);
            }
            if let Some(columns) = Columns::from_header(&cells).map_err(|cause| refusal(number, cause))? {
                self.settle_doubt()?;
                self.header = Some(Header { columns, delimiter, width: cells.len() });
                self.titles.clear();
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn emit(&mut self, line: u64, raw: &str, position: Result<String, String>) -> Result<()> {
        if let Some((number, text, _)) =
            self.titles.last().filter(|(.., cells)| cells.len() > 1 || columns::names_other_data(&cells[0]))
        {
            return Err(refusal(
                *number,
                format!("{} does not say which column holds the position. {HEADER_HELP}", quoted(text)),
            ));
        }
        for (number, text, _) in self.titles.drain(..) {
            say(format_args!("line {number}: {} is taken for a title", quoted(&text)));
        }
        self.has_data = true;
        let entry = match position.and_then(|text| {
            if text.contains('\u{2028}') { Err("its quotes span several lines".into()) } else { Ok(text) }
        }) {
            Ok(text) => Entry { line: Some(line), text, fault: None },
            Err(cause) => Entry { line: Some(line), text: raw.into(), fault: Some(Error::bad_input(cause)) },
        };
        let Some((doubt, held)) = &mut self.doubt else {
            return (self.visit)(entry);
        };
        let persists = doubt.persists(&entry.text);
        held.push(entry);
        match (persists, held.len()) {
            (false, _) => self.release(),
            (true, extra_column::ENOUGH) => self.settle_doubt(),
            (true, _) => Ok(()),
        }
    }

    fn settle_doubt(&mut self) -> Result<()> {
        let suspect = self.doubt.as_ref().filter(|(_, held)| held.len() >= extra_column::ENOUGH_AT_END);
        match suspect.and_then(|(doubt, held)| held[0].line.zip(doubt.finding())) {
            Some((line, finding)) => {
                Err(refusal(line, format!("from here on {finding}, and there is no header. {HEADER_HELP}")))
            }
            None => self.release(),
        }
    }

    fn release(&mut self) -> Result<()> {
        self.doubt.take().into_iter().flat_map(|(_, held)| held).try_for_each(&mut *self.visit)
    }

    /// Words with no position below them were no title.
    fn finish(mut self) -> Result<()> {
        if !self.has_data && self.titles.is_empty() {
            say("The file holds no positions.");
        }
        self.settle_doubt()?;
        self.titles
            .into_iter()
            .try_for_each(|(line, text, _)| (self.visit)(Entry { line: Some(line), text, fault: None }))
    }
}
