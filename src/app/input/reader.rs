//! Turns each line of a file into positions, a title, a header or nothing, by the state that the lines before it left.

use super::columns::{self, Columns};
use super::entries::{Entries, refusal};
use super::guesses::{has_open_quote, is_one_cell, is_plain_rows, is_title, may_be_header};
use super::lists::List;
use super::{Form, Settings, Visitor};
use crate::error::{Error, Result};
use crate::files::lines::Line;
use crate::files::{Delimiter, Splitter, cells, is_blank, is_comment};
use crate::game::{MAX_TEXT, notation};
use crate::text::{grouped, joined, quoted};

enum State {
    /// Before the header that `--column` names.
    SeekingColumns,
    UnderHeader(Header),
    /// Each line stands by itself.
    NoHeader,
    /// The last line was a lone opening bracket, as in indented JSON. The next shows what it opens.
    AfterBracket,
    InList(List),
}

struct Header {
    columns: Columns,
    delimiter: Option<Delimiter>,
    width: usize,
}

pub struct Reader<'a> {
    settings: &'a Settings<'a>,
    pub entries: Entries<'a>,
    splitter: Splitter,
    state: State,
    /// The empty columns at the left of the first position.
    margin: Option<usize>,
    /// The rest of this line is being passed over.
    overlong_line: u64,
}

impl<'a> Reader<'a> {
    pub fn new(settings: &'a Settings<'a>, visitor: &'a mut dyn Visitor) -> Self {
        let state = if settings.columns.is_empty() { State::NoHeader } else { State::SeekingColumns };
        let entries = Entries::new(visitor, settings.form == Form::Auto);
        Self { settings, entries, splitter: Splitter::new(), state, margin: None, overlong_line: 0 }
    }

    /// Whether the line opens a quoted cell that later lines may close.
    pub fn may_span(&self, line: &Line) -> bool {
        let may_be_table = matches!(self.state, State::UnderHeader(_)) || self.entries.count == 0;
        may_be_table && !line.goes_on && has_open_quote(&line.text) && !is_comment(&line.text)
    }

    pub fn take(&mut self, line: Line) -> Result<()> {
        let is_json = line.text.trim_start().starts_with("{\"") && !line.goes_on;
        self.state = match std::mem::replace(&mut self.state, State::NoHeader) {
            State::InList(list) => self.in_list(list, &line)?,
            state if line.number == self.overlong_line || line.text.trim().is_empty() && !line.goes_on => state,
            _ if is_json => self.json(&line)?,
            State::SeekingColumns => self.seek_columns(&line)?,
            State::UnderHeader(header) => self.under_header(header, &line)?,
            State::NoHeader => self.without_header(line)?,
            State::AfterBracket => self.after_bracket(line)?,
        };
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match &self.state {
            State::SeekingColumns => Err(self.lacks_named_columns()),
            State::InList(list) if list.is_open() => {
                self.entries.finish().and(Err(Error::bad_input("the file ends within a list. Close its brackets")))
            }
            _ => self.entries.finish(),
        }
    }

    fn json(&mut self, line: &Line) -> Result<State> {
        let position = columns::from_json(line.text.trim(), self.settings.columns, self.settings.form == Form::Bars);
        self.entries.add(line.number, line.text.trim(), position).map(|()| State::NoHeader)
    }

    /// Takes the line for the header if it has every name that was asked for, and otherwise for a title.
    fn seek_columns(&mut self, Line { number, text, .. }: &Line) -> Result<State> {
        let delimiter = cells::delimiter_of(text);
        let cells = self.splitter.split(text, delimiter);
        let named = Columns::named(&cells, self.settings.columns, self.settings.form == Form::Bars);
        match named.map_err(|cause| refusal(*number, cause))? {
            Some(columns) => return self.open_table(Header { columns, delimiter, width: cells.len() }),
            None if is_blank(text.trim()) => {}
            None if self.entries.has_room_for_title() => self.entries.add_title(*number, text, &cells),
            None => return Err(self.lacks_named_columns()),
        }
        Ok(State::SeekingColumns)
    }

    fn lacks_named_columns(&self) -> Error {
        let names = joined(self.settings.columns.iter().map(|name| quoted(name)), ", ");
        Error::bad_input(format!("no line near the top has all the columns {names}. Check --column against the header"))
    }

    fn open_table(&mut self, header: Header) -> Result<State> {
        self.entries.meet_header().map(|()| State::UnderHeader(header))
    }

    fn under_header(&mut self, header: Header, line: &Line) -> Result<State> {
        let is_named = !self.settings.columns.is_empty();
        if let Some(next_header) = if is_named { None } else { self.header_in(line)? } {
            return self.open_table(next_header);
        }
        match self.data_in(line)? {
            None => {}
            Some(text) if header.width == 1 && !is_named => self.take_plain(line.number, text, false)?,
            Some(text) => {
                let position = header.position_in(&self.splitter.split(text, header.delimiter));
                self.entries.add(line.number, text.trim(), position)?;
            }
        }
        Ok(State::UnderHeader(header))
    }

    fn without_header(&mut self, line: Line) -> Result<State> {
        let holds_rows = self.settings.form != Form::Bars;
        if holds_rows && !line.goes_on && self.margin == Some(0) && is_plain_rows(&line.text) {
            return self.entries.add(line.number, "", Ok(line.text)).map(|()| State::NoHeader);
        }
        let text = cells::uncommented(&line.text).trim();
        if text == "[" {
            return Ok(State::AfterBracket);
        } else if let Some(list) = List::starting_with(text).filter(|_| holds_rows) {
            match serde_json::from_str(text.trim_end_matches(',')) {
                Ok(heights) if (self.settings.takes_heights)() => {
                    self.entries.add(line.number, text, Ok(columns::json_position(&heights)))?
                }
                _ => return self.in_list(list, &line),
            }
        } else if let Some(header) = self.header_in(&line)? {
            return self.open_table(header);
        } else if let Some(text) = self.data_in(&line)? {
            self.take_plain(line.number, text, self.settings.form == Form::Auto)?;
        }
        Ok(State::NoHeader)
    }

    fn after_bracket(&mut self, line: Line) -> Result<State> {
        let text = cells::uncommented(&line.text).trim();
        let is_whole_item = serde_json::from_str::<Vec<serde_json::Value>>(text.trim_end_matches(',')).is_ok();
        match List::after_lone_bracket(text).filter(|_| !is_whole_item) {
            None => self.without_header(line),
            Some(_) if (self.settings.takes_heights)() => {
                Err(refusal(line.number, "a solid's heights must be on one line. Write the JSON without indenting"))
            }
            Some(list) => self.in_list(list, &line),
        }
    }

    fn in_list(&mut self, mut list: List, line: &Line) -> Result<State> {
        let positions =
            list.feed(cells::uncommented(&line.text), line.goes_on).map_err(|cause| refusal(line.number, cause))?;
        positions.into_iter().try_for_each(|text| self.entries.add(line.number, "", self.settings.form.read(text)))?;
        Ok(if list.is_open() || line.goes_on { State::InList(list) } else { State::NoHeader })
    }

    /// The line's text, unless it is blank, a comment or too long.
    fn data_in<'l>(&mut self, line: &'l Line) -> Result<Option<&'l str>> {
        let text = cells::uncommented(&line.text);
        if line.goes_on {
            self.overlong_line = line.number;
            let cause = format!("it is longer than {} bytes, the limit", grouped(MAX_TEXT as u64));
            self.entries.add(line.number, &String::from_iter(line.text.chars().take(40)), Err(cause))?;
        } else if text.trim() == "{" || text.trim().starts_with("[{") {
            return Err(refusal(line.number, "JSON must have one whole object on each line"));
        }
        Ok(Some(text).filter(|text| !line.goes_on && !is_blank(text.trim()) && !is_comment(text)))
    }

    fn header_in(&mut self, line: &Line) -> Result<Option<Header>> {
        let text = cells::uncommented(&line.text);
        let has_letters = text.contains(|symbol: char| symbol.is_alphabetic() && !"xXw".contains(symbol));
        if self.settings.form != Form::Auto || line.goes_on || !has_letters || !may_be_header(text) {
            return Ok(None);
        }
        for delimiter in [cells::delimiter_of(text), Some(Delimiter::Spaces)] {
            let cells = self.splitter.split(text, delimiter);
            // A line of data may have a note that reads like a column's name.
            if cells.iter().any(|cell| notation::parse(cell).is_ok()) {
                break;
            } else if let Some(columns) = Columns::from_header(&cells).map_err(|cause| refusal(line.number, cause))? {
                return Ok(Some(Header { columns, delimiter, width: cells.len() }));
            }
        }
        Ok(None)
    }

    /// A title, or one position in one cell or with a row in each.
    fn take_plain(&mut self, number: u64, text: &str, may_be_title: bool) -> Result<()> {
        let mut cells = self.splitter.split(text, cells::delimiter_of(text).filter(|_| !is_one_cell(text.trim())));
        let margin = cells.drain(..cells.iter().take_while(|cell| cell.is_empty()).count()).count();
        if may_be_title && self.entries.has_room_for_title() && is_title(text, &cells) {
            self.entries.add_title(number, text.trim(), &cells);
            return Ok(());
        }
        // Empty columns at the left are a margin only if every line has them. Otherwise a row has been lost.
        let usual = *self.margin.get_or_insert(margin);
        let position = match &cells[..] {
            _ if margin != usual => Err(format!(
                "it starts in column {}, but the first position starts in column {}",
                margin + 1,
                usual + 1
            )),
            [only] => Ok(only.clone()),
            _ => columns::row_list(&Vec::from_iter(cells.iter().map(String::as_str))),
        };
        self.entries.add(number, text.trim(), position.and_then(|text| self.settings.form.read(text)))
    }
}

impl Header {
    fn position_in(&self, cells: &[String]) -> Result<String, String> {
        if cells.len() <= self.width {
            return self.columns.position(cells);
        }
        Err(format!(
            "it has {} cells, but the header has {}. Put a position with commas in quotes",
            cells.len(),
            self.width
        ))
    }
}

impl Form {
    /// The position that a line's numbers stand for.
    fn read(self, text: String) -> Result<String, String> {
        if self != Self::Bars {
            return Ok(text);
        }
        let is_separator = |symbol: char| symbol.is_whitespace() || ",;xX×*()[]{}".contains(symbol);
        match Vec::from_iter(text.split(is_separator).filter(|side| !side.is_empty()))[..] {
            [rows, cols] => Ok(format!("{rows}x{cols}")),
            _ => Err("under --input bars a line has two numbers: rows, then columns".into()),
        }
    }
}
