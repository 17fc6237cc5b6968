//! Passes a file's entries on, once the lines around them show that they are what they seem.

use super::columns::{self, HEADER_HELP};
use super::extra_column::{self, ExtraColumn};
use super::{Entry, Visitor};
use crate::app::cli::output::say;
use crate::error::{Error, Result};
use crate::text::quoted;

/// The most lines of title above the first position.
const MAX_TITLES: usize = 20;

/// A line of words before any position. What follows shows whether it is a title, or a header that we lack.
struct Title {
    line: u64,
    text: String,
    looks_like_header: bool,
}

pub struct Entries<'a> {
    visitor: &'a mut dyn Visitor,
    pub count: u64,
    titles: Vec<Title>,
    /// The first entries, for as long as they might all have a column of ids or of counts.
    held_back: Option<(ExtraColumn, Vec<Entry>)>,
    /// The first entry's line and value, if it is a lone number.
    first_number: Option<(u64, u64)>,
}

pub fn refusal(line: u64, cause: impl std::fmt::Display) -> Error {
    Error::bad_input(format!("line {line}: {cause}"))
}

impl<'a> Entries<'a> {
    /// With `is_guessing`, the first entries are held back for a look at them together.
    pub fn new(visitor: &'a mut dyn Visitor, is_guessing: bool) -> Self {
        Self {
            visitor,
            count: 0,
            titles: Vec::new(),
            held_back: is_guessing.then(Default::default),
            first_number: None,
        }
    }

    pub fn has_room_for_title(&self) -> bool {
        self.count == 0 && self.titles.len() < MAX_TITLES
    }

    pub fn add_title(&mut self, line: u64, text: &str, cells: &[String]) {
        let looks_like_header = cells.len() > 1 || cells.iter().any(|cell| columns::names_other_data(cell));
        self.titles.push(Title { line, text: text.into(), looks_like_header });
    }

    /// What came above a header was no position, and what comes below needs no guess.
    pub fn meet_header(&mut self) -> Result<()> {
        self.titles.clear();
        self.stop_holding_back()
    }

    /// `raw` stands for a line that holds no position.
    pub fn add(&mut self, line: u64, raw: &str, position: Result<String, String>) -> Result<()> {
        self.pass_titles()?;
        self.count += 1;
        let faulty = |cause: &str| Entry { line: Some(line), text: raw.into(), fault: Some(Error::bad_input(cause)) };
        let entry = match position {
            Ok(text) if text.contains('\u{2028}') => faulty("its quotes span several lines"),
            Ok(text) => Entry { line: Some(line), text, fault: None },
            Err(cause) => faulty(&cause),
        };
        let Some((suspect, held)) = &mut self.held_back else { return self.visitor.take(entry) };
        if self.count == 1 {
            self.first_number = entry.text.parse().ok().map(|number| (line, number));
        }
        let persists = suspect.persists(&entry.text);
        held.push(entry);
        match (persists, held.len()) {
            (false, _) => self.release(),
            (true, extra_column::ENOUGH) => self.stop_holding_back(),
            (true, _) => Ok(()),
        }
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

    fn stop_holding_back(&mut self) -> Result<()> {
        let enough = self.held_back.as_ref().filter(|(_, held)| held.len() >= extra_column::ENOUGH_AT_END);
        match enough.and_then(|(suspect, held)| held[0].line.zip(suspect.finding())) {
            Some((line, finding)) => {
                Err(refusal(line, format!("from here on {finding}, and there is no header. {HEADER_HELP}")))
            }
            None => self.release(),
        }
    }

    fn release(&mut self) -> Result<()> {
        self.held_back.take().into_iter().flat_map(|(_, held)| held).try_for_each(|entry| self.visitor.take(entry))
    }

    /// Entries that were held back for a look at the next ones cannot wait for those.
    pub fn catch_up(&mut self) -> Result<()> {
        if self.count > 0 {
            self.stop_holding_back()?;
        }
        self.visitor.catch_up()
    }

    /// Words with no position below them were no title.
    pub fn finish(mut self) -> Result<()> {
        if self.count == 0 && self.titles.is_empty() {
            say("The file holds no positions.");
        }
        self.stop_holding_back()?;
        if let Some((line, count @ 1..)) = self.first_number.filter(|&(_, count)| count == self.count - 1) {
            self.visitor.catch_up()?;
            say(format_args!(
                "warning: line {line} was read as a position, but {count} is also how many follow. If it is a count, add --skip-lines {line}"
            ));
        }
        self.titles
            .into_iter()
            .try_for_each(|Title { line, text, .. }| self.visitor.take(Entry { line: Some(line), text, fault: None }))
    }
}
