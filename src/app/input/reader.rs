//! Turns each line of a file into a position, a title, a header or nothing.

use super::columns::{self, Columns, HEADER_HELP};
use super::extra_column::{self, ExtraColumn};
use super::guesses::{has_open_quote, is_one_cell, is_plain_rows, is_title, may_be_header};
use super::lists::List;
use super::{Entry, Form, Settings, Visitor};
use crate::app::cli::output::say;
use crate::error::{Error, Result};
use crate::files::cells::{self, Delimiter, Splitter, is_blank, is_comment};
use crate::files::lines::Line;
use crate::game::notation::{self, MAX_TEXT};
use crate::text::{grouped, quoted};

/// The most lines of title above the first position.
const MAX_TITLES: usize = 20;

struct Header {
    columns: Columns,
    delimiter: Option<Delimiter>,
    width: usize,
}

impl Header {
    fn position_in(&self, cells: &[String]) -> Result<String, String> {
        if cells.len() > self.width {
            let found = cells.len();
            let width = self.width;
            return Err(format!(
                "it has {found} cells, but the header has {width}. Put a position with commas in quotes"
            ));
        }
        self.columns.position(cells)
    }
}

pub struct Reader<'a> {
    settings: &'a Settings<'a>,
    visitor: &'a mut dyn Visitor,
    splitter: Splitter,
    header: Option<Header>,
    /// Lines of words before any position. What follows shows whether they are a title or a header that we lack.
    titles: Vec<(u64, String, Vec<String>)>,
    entries: u64,
    /// The first entry's line and value, if it is a lone number.
    first_number: Option<(u64, u64)>,
    margin: Option<usize>,
    doubt: Option<(ExtraColumn, Vec<Entry>)>,
    list: Option<List>,
    /// The last line was a lone opening bracket. The next shows what it opens.
    is_after_bracket: bool,
    /// The rest of this line is being passed over.
    overlong_line: u64,
}

/// Two numbers as a bar's rows and columns.
fn as_bar(text: String) -> Result<String, String> {
    let sides: Vec<&str> = text
        .split(|symbol: char| symbol.is_whitespace() || ",;xX×*()[]{}".contains(symbol))
        .filter(|side| !side.is_empty())
        .collect();
    if sides.len() == 2 {
        Ok(sides.join("x"))
    } else {
        Err("under --input bars a line has two numbers: rows, then columns".into())
    }
}

fn refusal(line: u64, cause: impl std::fmt::Display) -> Error {
    Error::bad_input(format!("line {line}: {cause}"))
}

impl<'a> Reader<'a> {
    pub fn new(settings: &'a Settings<'a>, visitor: &'a mut dyn Visitor) -> Self {
        Self {
            settings,
            visitor,
            splitter: Splitter::new(),
            header: None,
            titles: Vec::new(),
            entries: 0,
            first_number: None,
            margin: None,
            doubt: (settings.form == Form::Auto).then(Default::default),
            list: None,
            is_after_bracket: false,
            overlong_line: 0,
        }
    }

    /// Whether the line opens a quoted cell that later lines may close.
    pub fn may_span(&self, line: &Line) -> bool {
        (self.header.is_some() || self.entries == 0)
            && !line.goes_on
            && has_open_quote(&line.text)
            && !is_comment(&line.text)
    }

    /// Lines that were held back for a look at the next ones cannot wait for those.
    pub fn catch_up(&mut self) -> Result<()> {
        if self.entries > 0 {
            self.settle_doubt()?;
        }
        self.visitor.catch_up()
    }

    pub fn take(&mut self, Line { number, text, goes_on }: Line) -> Result<()> {
        if number == self.overlong_line {
            return Ok(());
        }
        if text.trim_start().starts_with("{\"") && !goes_on && self.list.is_none() {
            let position = columns::from_json(text.trim(), self.settings.columns, self.settings.form == Form::Bars);
            return self.emit(number, text.trim(), position);
        }
        if self.header.is_none() && !self.settings.columns.is_empty() && self.entries == 0 {
            return self.seek_named_columns(number, &text);
        }
        if self.header.is_none() && self.list.is_none() && !text.trim().is_empty() {
            self.open_indented_list(number, cells::uncommented(&text).trim())?;
        }
        let is_bare = self.header.is_none() && self.list.is_none() && self.settings.form != Form::Bars;
        if is_bare && !goes_on && self.margin == Some(0) && is_plain_rows(&text) {
            return self.emit(number, "", Ok(text));
        }
        let line = cells::uncommented(&text);
        if is_bare && let Some(list) = List::starting_with(line) {
            match serde_json::from_str(line.trim().trim_end_matches(',')) {
                Ok(heights @ serde_json::Value::Array(_)) if (self.settings.takes_heights)() => {
                    return self.emit(number, line, Ok(columns::json_position(&heights)));
                }
                _ => self.list = Some(list),
            }
        }
        if self.list.is_some() { self.take_list(number, line, goes_on) } else { self.take_line(number, &text, goes_on) }
    }

    /// Takes the line for the header if it has every name that was asked for, and otherwise for a title.
    fn seek_named_columns(&mut self, number: u64, line: &str) -> Result<()> {
        if is_blank(line.trim()) {
            return Ok(());
        }
        let delimiter = cells::delimiter_of(line);
        let cells = self.splitter.split(line, delimiter);
        let named = Columns::named(&cells, self.settings.columns, self.settings.form == Form::Bars);
        if let Some(columns) = named.map_err(|cause| refusal(number, cause))? {
            self.header = Some(Header { columns, delimiter, width: cells.len() });
            self.doubt = None;
            self.titles.clear();
        } else if self.titles.len() < MAX_TITLES {
            self.titles.push((number, line.into(), cells));
        } else {
            return Err(self.lacks_named_columns());
        }
        Ok(())
    }

    fn lacks_named_columns(&self) -> Error {
        let names = crate::text::joined(self.settings.columns.iter().map(|name| quoted(name)), ", ");
        Error::bad_input(format!("no line near the top has all the columns {names}. Check --column against the header"))
    }

    /// Indented JSON has each bracket and each number on a line of its own.
    fn open_indented_list(&mut self, number: u64, line: &str) -> Result<()> {
        if !std::mem::replace(&mut self.is_after_bracket, line == "[") {
            return Ok(());
        }
        let is_whole =
            serde_json::from_str::<serde_json::Value>(line.trim_end_matches(',')).is_ok_and(|item| item.is_array());
        let Some(list) = List::after_lone_bracket(line).filter(|_| !is_whole) else { return Ok(()) };
        if (self.settings.takes_heights)() {
            return Err(refusal(number, "a solid's heights must be on one line. Write the JSON without indenting"));
        }
        self.is_after_bracket = false;
        self.list = Some(list);
        Ok(())
    }

    fn take_list(&mut self, number: u64, line: &str, goes_on: bool) -> Result<()> {
        let mut list = self.list.take().unwrap_or_default();
        let positions = list.feed(line, goes_on).map_err(|cause| refusal(number, cause))?;
        self.list = (list.is_open() || goes_on).then_some(list);
        let is_of_bars = self.settings.form == Form::Bars;
        positions
            .into_iter()
            .try_for_each(|text| self.emit(number, "", if is_of_bars { as_bar(text) } else { Ok(text) }))
    }

    fn take_line(&mut self, number: u64, text: &str, too_long: bool) -> Result<()> {
        let line = cells::uncommented(text);
        let trimmed = line.trim();
        if too_long {
            self.overlong_line = number;
            let start: String = text.chars().take(40).collect();
            self.emit(number, &start, Err(format!("it is longer than {} bytes, the limit", grouped(MAX_TEXT as u64))))
        } else if let Some(header) = self.header.as_ref().filter(|_| !self.settings.columns.is_empty()) {
            if is_blank(trimmed) || is_comment(line) {
                return Ok(());
            }
            let position = header.position_in(&self.splitter.split(line, header.delimiter));
            self.emit(number, trimmed, position)
        } else if self.settings.form != Form::Auto {
            if is_blank(trimmed) || is_comment(line) { Ok(()) } else { self.take_plain(number, line) }
        } else if trimmed == "{" || trimmed.starts_with("[{") {
            Err(refusal(number, "JSON must have one whole object on each line"))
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
        if self.settings.form == Form::Auto
            && self.entries == 0
            && self.header.is_none()
            && self.titles.len() < MAX_TITLES
            && is_title(line, &cells)
        {
            self.titles.push((number, trimmed.into(), cells));
            return Ok(());
        }
        let position = self.check_margin(margin).and_then(|()| match &cells[..] {
            [only] => Ok(only.clone()),
            _ => columns::row_list(&cells.iter().map(String::as_str).collect::<Vec<_>>()),
        });
        self.emit(number, trimmed, if self.settings.form == Form::Bars { position.and_then(as_bar) } else { position })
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
                format!(
                    "{} does not say which column holds the position. {HEADER_HELP}. To pass over it, add --skip-lines {number}",
                    quoted(text)
                ),
            ));
        }
        for (number, text, _) in self.titles.drain(..) {
            say(format_args!(
                "line {number}: {} is taken for a title. --input rows would read it as a position",
                quoted(&text)
            ));
        }
        self.entries += 1;
        if self.entries == 1 && self.header.is_none() && self.settings.form == Form::Auto {
            self.first_number = position.as_ref().ok().and_then(|text| Some((line, text.parse().ok()?)));
        }
        let entry = match position.and_then(|text| {
            if text.contains('\u{2028}') { Err("its quotes span several lines".into()) } else { Ok(text) }
        }) {
            Ok(text) => Entry { line: Some(line), text, fault: None },
            Err(cause) => Entry { line: Some(line), text: raw.into(), fault: Some(Error::bad_input(cause)) },
        };
        let Some((doubt, held)) = &mut self.doubt else {
            return self.visitor.take(entry);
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
        self.doubt.take().into_iter().flat_map(|(_, held)| held).try_for_each(|entry| self.visitor.take(entry))
    }

    /// Words with no position below them were no title.
    pub fn finish(mut self) -> Result<()> {
        if self.header.is_none() && !self.settings.columns.is_empty() && self.entries == 0 {
            return Err(self.lacks_named_columns());
        }
        if self.entries == 0 && self.titles.is_empty() {
            say("The file holds no positions.");
        }
        self.settle_doubt()?;
        if self.list.as_ref().is_some_and(List::is_open) {
            return Err(Error::bad_input("the file ends within a list. Close its brackets"));
        } else if let Some((line, count)) =
            self.first_number.filter(|&(_, count)| count > 0 && count + 1 == self.entries)
        {
            self.visitor.catch_up()?;
            say(format_args!(
                "warning: line {line} was read as a position, but {count} is also how many follow. If it is a count, add --skip-lines {line}"
            ));
        }
        self.titles
            .into_iter()
            .try_for_each(|(line, text, _)| self.visitor.take(Entry { line: Some(line), text, fault: None }))
    }
}
