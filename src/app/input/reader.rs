//! Turns each line of a file into positions, a title, a header or nothing.

use super::brackets::{Brackets, opened_by};
use super::columns::{self, Columns, HEADER_HELP};
use super::extra_column::ExtraColumn;
use super::{Entry, Form, Settings, Visitor};
use crate::app::cli::output::say;
use crate::error::{Error, Result};
use crate::files::cells::{self, has_open_quote};
use crate::files::lines::Line;
use crate::files::{Delimiter, Splitter, is_blank, is_comment};
use crate::game::{MAX_TEXT, notation};
use crate::text::{grouped, joined, quoted};

/// The most lines of title above the first position.
const MAX_TITLES: usize = 20;

struct Header {
    columns: Columns,
    delimiter: Option<Delimiter>,
    width: usize,
}

/// A line of words before any position.
struct Title {
    line: u64,
    text: String,
    looks_like_header: bool,
}

pub struct Reader<'a> {
    settings: &'a Settings<'a>,
    pub visitor: &'a mut dyn Visitor,
    splitter: Splitter,
    count: u64,
    header: Option<Header>,
    /// While a list is open.
    brackets: Option<Brackets>,
    titles: Vec<Title>,
    /// Column names in a comment, or between single spaces. They are the header if the next line has as many cells.
    loose_names: Option<(u64, Vec<String>)>,
    extra_column: ExtraColumn,
    /// The empty columns at the left of the first position.
    margin: Option<usize>,
    /// The rest of this line is being passed over.
    overlong_line: u64,
    last_line: u64,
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
            count: 0,
            header: None,
            brackets: None,
            titles: Vec::new(),
            loose_names: None,
            extra_column: ExtraColumn::new(),
            margin: None,
            overlong_line: 0,
            last_line: 0,
        }
    }

    /// Whether the line opens a quoted cell that later lines may close.
    pub fn may_span(&self, line: &Line) -> bool {
        let may_be_table = self.brackets.is_none() && (self.header.is_some() || self.count == 0);
        may_be_table && !line.goes_on && has_open_quote(&line.text) && !is_comment(&line.text)
    }

    pub fn take(&mut self, line: Line) -> Result<()> {
        let Line { number, goes_on, .. } = line;
        let text = cells::uncommented(&line.text);
        if number == self.overlong_line {
            Ok(())
        } else if let Some(brackets) = self.brackets.take() {
            self.in_brackets(brackets, &line, if is_comment(text) && number > self.last_line { "" } else { text })
        } else if let Some(list) = opened_by(text).filter(|list| self.header.is_none() || list.starts_with("{\"")) {
            self.in_brackets(Brackets::new(self.settings.kind), &line, list)
        } else if goes_on {
            self.overlong_line = number;
            let cause = format!("it is longer than {} bytes, the limit", grouped(MAX_TEXT as u64));
            self.add(number, &String::from_iter(text.chars().take(40)), Err(cause))
        } else if is_blank(text.trim()) || self.take_header(number, text)? || is_comment(text) {
            Ok(())
        } else {
            self.take_data(number, text)
        }
    }

    pub fn finish(self) -> Result<()> {
        if self.brackets.is_some() {
            return Err(Error::bad_input("the file ends within a list. Close its brackets"));
        } else if self.seeks_named_columns() && self.count == 0 {
            return Err(self.lacks_named_columns());
        } else if let Some(finding) = self.extra_column.finding_at_end() {
            return Err(lacks_header(self.last_line, finding));
        } else if self.count == 0 && self.titles.is_empty() {
            say("The file holds no positions.");
        }
        // Words with no position below them were no title.
        self.titles
            .into_iter()
            .try_for_each(|Title { line, text, .. }| self.visitor.take(Entry { line: Some(line), text, fault: None }))
    }

    fn in_brackets(&mut self, mut brackets: Brackets, line: &Line, text: &str) -> Result<()> {
        let is_first_line = !brackets.is_open();
        let items = brackets.feed(text, line.goes_on);
        let is_whole = items.is_ok() && (!brackets.is_open() || line.goes_on || brackets.goes_on_after(text));
        if is_first_line && !line.goes_on && (!is_whole || text.trim() == "[]") {
            // It is no list after all, and fails or passes by itself.
            return self.add(line.number, text.trim(), self.settings.form.read(text.trim().into()));
        }
        for item in items.map_err(|cause| refusal(line.number, cause))? {
            self.add(line.number, &item, columns::in_item(&item, self.settings))?;
        }
        self.last_line = line.number;
        self.brackets = Some(brackets).filter(|brackets| brackets.is_open() || line.goes_on);
        Ok(())
    }

    fn seeks_named_columns(&self) -> bool {
        !self.settings.columns.is_empty() && self.header.is_none()
    }

    fn lacks_named_columns(&self) -> Error {
        let names = joined(self.settings.columns.iter().map(|name| quoted(name)), ", ");
        Error::bad_input(format!("no line near the top has all the columns {names}. Check --column against the header"))
    }

    /// Returns whether the line names columns.
    fn take_header(&mut self, number: u64, text: &str) -> Result<bool> {
        let has_letters = || text.contains(|symbol: char| symbol.is_alphabetic() && !"xXw".contains(symbol));
        if !(self.seeks_named_columns()
            || self.settings.columns.is_empty() && self.settings.form == Form::Auto && has_letters())
        {
            return Ok(false);
        }
        let delimiter = cells::delimiter_of(text);
        // A first column may be named #.
        let commented = text.trim().strip_prefix('#').filter(|rest| !rest.starts_with([',', ';', '\t']));
        if commented.is_some() || delimiter.is_none() {
            let names = self.splitter.split(commented.unwrap_or(text), delimiter.or(Some(Delimiter::Space)));
            let is_loose = (commented.is_some() || names.len() > 1) && !names.iter().any(|name| name.contains(' '));
            if is_loose && self.count == 0 && Columns::are_named_loosely(&names, self.settings, delimiter.is_some()) {
                self.loose_names = Some((number, names));
                return Ok(commented.is_some() || !text.contains("  ") || self.take_table_header(number, text)?);
            }
        }
        Ok(commented.is_none() && !text.trim_start().starts_with("//") && self.take_table_header(number, text)?)
    }

    fn take_table_header(&mut self, number: u64, text: &str) -> Result<bool> {
        for delimiter in [cells::delimiter_of(text), Some(Delimiter::Spaces)] {
            let cells = self.splitter.split(text, delimiter);
            // A line of data may have a note that reads like a column's name.
            if !self.seeks_named_columns() && cells.iter().any(|cell| notation::parse(cell).is_ok()) {
                break;
            } else if let Some(columns) = Columns::of(&cells, self.settings).map_err(|cause| refusal(number, cause))? {
                self.open_table(Header { columns, delimiter, width: cells.len() });
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn open_table(&mut self, header: Header) {
        self.titles.clear();
        self.loose_names = None;
        self.extra_column = ExtraColumn::new();
        self.header = Some(header);
    }

    /// Opens a table under loose names if this, the first line below them, fits them.
    fn settle_loose_names(&mut self, text: &str) -> Result<()> {
        let Some((number, names)) = self.loose_names.take() else { return Ok(()) };
        let delimiter = cells::delimiter_of(text).or(Some(Delimiter::Space));
        if names.len() > 1 && self.splitter.split(text, delimiter).len() != names.len() {
            return Ok(());
        } else if self.settings.columns.is_empty()
            && !Columns::are_all_known(&names)
            && delimiter == Some(Delimiter::Space)
        {
            return Err(lacks_header(number, "it could be a header or a title, since not all its words name columns"));
        }
        if let Some(columns) = Columns::of(&names, self.settings).map_err(|cause| refusal(number, cause))? {
            self.open_table(Header { columns, delimiter, width: names.len() });
        }
        Ok(())
    }

    fn take_data(&mut self, number: u64, text: &str) -> Result<()> {
        if self.count == 0 && self.header.is_none() && self.titles.len() < MAX_TITLES {
            let cells = self.splitter.split(text, cells::delimiter_of(text));
            if self.settings.form == Form::Auto && is_title(text, &cells)
                || self.seeks_named_columns() && self.loose_names.is_none()
            {
                let looks_like_header = cells.len() > 1 || cells.iter().any(|cell| columns::names_other_data(cell));
                self.titles.push(Title { line: number, text: text.trim().into(), looks_like_header });
                return Ok(());
            }
        }
        self.settle_loose_names(text)?;
        let position = match &self.header {
            None if self.seeks_named_columns() => return Err(self.lacks_named_columns()),
            Some(header) if header.width > 1 || !self.settings.columns.is_empty() => {
                header.position_in(&self.splitter.split(text, header.delimiter), self.settings)
            }
            _ => self.lone_position(text).and_then(|position| self.settings.form.read(position)),
        };
        self.pass_titles()?;
        if self.header.is_none()
            && self.settings.form == Form::Auto
            && let Some(finding) = self.extra_column.finding(position.as_deref().unwrap_or(""))
        {
            return Err(lacks_header(number, finding));
        }
        self.add(number, text.trim(), position)
    }

    /// One position, in one cell or with a row in each.
    fn lone_position(&mut self, text: &str) -> Result<String, String> {
        if self.margin == Some(0) && is_plain_rows(text) {
            return Ok(text.into());
        }
        let mut cells = self.splitter.split(text, cells::delimiter_of(text).filter(|_| !is_one_cell(text.trim())));
        let margin = cells.drain(..cells.iter().take_while(|cell| cell.is_empty()).count()).count();
        // Empty columns at the left are a margin only if every line has them. Otherwise a row has been lost.
        let usual = *self.margin.get_or_insert(margin);
        match &cells[..] {
            _ if margin != usual => Err(format!(
                "it starts in column {}, but the first position starts in column {}",
                margin + 1,
                usual + 1
            )),
            [only] if only.contains('.') && only.contains(' ') => {
                columns::row_list(&self.splitter.split(only, Some(Delimiter::Space)))
            }
            [only] => Ok(only.clone()),
            _ => columns::row_list(&cells),
        }
    }

    /// `raw` stands for a line that holds no position.
    fn add(&mut self, line: u64, raw: &str, position: Result<String, String>) -> Result<()> {
        self.pass_titles()?;
        self.count += 1;
        self.last_line = line;
        let faulty = |cause: &str| Entry { line: Some(line), text: raw.into(), fault: Some(Error::bad_input(cause)) };
        self.visitor.take(match position {
            Ok(text) if text.contains('\u{2028}') => faulty("its quotes span several lines"),
            Ok(text) => Entry { line: Some(line), text, fault: None },
            Err(cause) => faulty(&cause),
        })
    }

    fn pass_titles(&mut self) -> Result<()> {
        if let Some(Title { line, text, looks_like_header: true }) = self.titles.last() {
            let cause = format!("{} does not say which column holds the position", quoted(text));
            return Err(refusal(*line, format!("{cause}. {HEADER_HELP}. To pass over it, add --skip-lines {line}")));
        }
        for Title { line, text, .. } in self.titles.drain(..) {
            say(format_args!(
                "line {line}: {} is taken for a title. --input rows would read it as a position",
                quoted(&text)
            ));
        }
        Ok(())
    }
}

fn lacks_header(line: u64, finding: &str) -> Error {
    refusal(line, format!("{finding}. {HEADER_HELP}"))
}

impl Header {
    fn position_in(&self, cells: &[String], settings: &Settings<'_>) -> Result<String, String> {
        if cells.len() <= self.width {
            return self.columns.position(cells, settings);
        }
        Err(format!(
            "it has {} cells, but the header has {}. Put a position with commas in quotes",
            cells.len(),
            self.width
        ))
    }
}

/// Digits parted by single commas or spaces, which need no other look.
fn is_plain_rows(line: &str) -> bool {
    // With no early exit, the compiler tests many bytes at once.
    let has_only = |separator| line.bytes().fold(true, |all, byte| all & (byte.is_ascii_digit() | (byte == separator)));
    line.starts_with(|symbol: char| symbol.is_ascii_digit())
        && line.ends_with(|symbol: char| symbol.is_ascii_digit())
        && (has_only(b',') || has_only(b' '))
}

/// Whether the line's commas belong to one position, in brackets or of a solid.
fn is_one_cell(line: &str) -> bool {
    line.starts_with(['[', '(', '{']) && line.ends_with([']', ')', '}'])
        || line.contains('/') && !line.contains(['"', ';', '\t'])
}

/// Whether a line is prose rather than a mistyped position.
fn has_word(line: &str) -> bool {
    line.split(|symbol: char| !symbol.is_alphabetic())
        .any(|word| word.chars().filter(|letter| !"xXwWω".contains(*letter)).count() >= 2)
}

fn is_title(line: &str, cells: &[String]) -> bool {
    let is_words = |cell: &String| notation::parse(cell).is_err() && cell.contains(char::is_alphabetic);
    cells.first().is_some_and(|first| is_words(first) && !first.starts_with('#'))
        && (has_word(line) || cells.len() > 1 && cells.iter().all(is_words) || columns::names_other_data(line))
}
