//! Splits a line into cells, and takes off what spreadsheets wrap them in.

use crate::game::plain_number;
use std::io::{Cursor, SeekFrom};

/// In order of precedence: a line with a tab may have commas inside its cells.
const DELIMITERS: [u8; 4] = *b"\t;|,";

#[derive(Clone, Copy, PartialEq)]
pub enum Delimiter {
    /// A place in [`DELIMITERS`].
    Byte(usize),
    /// Two or more spaces, as in aligned text.
    Spaces,
    /// Any white space.
    Space,
}

fn outside_quotes(line: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut quoted = false;
    line.bytes().enumerate().filter(move |&(_, byte)| {
        quoted ^= byte == b'"';
        !quoted
    })
}

pub fn delimiter_of(line: &str) -> Option<Delimiter> {
    DELIMITERS
        .iter()
        .position(|&delimiter| outside_quotes(line).any(|(_, byte)| byte == delimiter))
        .map(Delimiter::Byte)
}

/// The line without a comment at its end.
pub fn uncommented(line: &str) -> &str {
    let starts_comment =
        |&(at, byte): &(usize, u8)| byte == b'#' && line[..at].ends_with(' ') && line[at + 1..].starts_with(' ');
    let comment = line.contains('#').then(|| outside_quotes(line).find(starts_comment)).flatten();
    comment.map_or(line, |(at, _)| &line[..at])
}

/// A reader takes long to build, so one is kept for each delimiter.
pub struct Splitter([csv::Reader<Cursor<Vec<u8>>>; 4]);

impl Splitter {
    pub fn new() -> Self {
        let reader = |delimiter| {
            csv::ReaderBuilder::new()
                .delimiter(delimiter)
                .has_headers(false)
                .flexible(true)
                .from_reader(Cursor::default())
        };
        Self(DELIMITERS.map(reader))
    }

    /// The cells, less any empty ones at the end.
    pub fn split(&mut self, line: &str, delimiter: Option<Delimiter>) -> Vec<String> {
        let mut cells = match delimiter {
            None => vec![cleaned(line)],
            Some(Delimiter::Spaces) => line.split("  ").map(cleaned).filter(|cell| !cell.is_empty()).collect(),
            Some(Delimiter::Space) => line.split_whitespace().map(cleaned).collect(),
            Some(Delimiter::Byte(which)) => {
                let delimiter = char::from(DELIMITERS[which]);
                // A quote counts only at the very start of a cell.
                let line = line.replace(&format!("{delimiter} \""), &format!("{delimiter}\"")).replace("=\"", "\"");
                fields(&mut self.0[which], line.trim_start_matches(' ').as_bytes())
            }
        };
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        cells
    }
}

fn fields(reader: &mut csv::Reader<Cursor<Vec<u8>>>, line: &[u8]) -> Vec<String> {
    line.clone_into(reader.get_mut().get_mut());
    let mut record = csv::StringRecord::new();
    let read = reader.seek_raw(SeekFrom::Start(0), csv::Position::new()).and_then(|()| reader.read_record(&mut record));
    read.expect("the line is text in memory");
    record.iter().map(cleaned).collect()
}

pub fn has_open_quote(line: &str) -> bool {
    line.bytes().filter(|&byte| byte == b'"').count() % 2 == 1
}

pub fn cleaned(cell: &str) -> String {
    let cell = cell.trim();
    let cell = cell.strip_prefix("=\"").unwrap_or(cell).trim_matches(['"', '\'', '“', '”', '‘', '’']).trim();
    // A column with gaps comes back from pandas as 5.0, and a formatted one from a spreadsheet as 5E+00.
    plain_number(cell).and_then(Result::ok).unwrap_or_else(|| cell.into())
}

/// A header cell in the form in which names are compared.
pub fn name(cell: &str) -> String {
    let without_unit = cell.split(['(', '[']).next().unwrap_or(cell);
    without_unit.to_lowercase().chars().filter(|symbol| symbol.is_alphanumeric()).collect()
}

pub fn is_comment(line: &str) -> bool {
    let start = line.trim_start_matches(|symbol: char| symbol.is_whitespace() || symbol == '"');
    let is_failed_formula =
        ["#N/A", "#DIV/0", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"].iter().any(|code| start.starts_with(code));
    ["#", "//", "```", "sep=", "SEP="].iter().any(|mark| start.starts_with(mark)) && !is_failed_formula
}

pub fn is_blank(line: &str) -> bool {
    line.chars().all(|symbol| symbol.is_whitespace() || ",;|\"".contains(symbol))
}
