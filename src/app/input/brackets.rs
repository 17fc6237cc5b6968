//! Cuts what is in brackets into positions: JSON, and lists as Sage, Mathematica, Maple, GAP and Python print them.
//!
//! It only finds where each item ends, so that a list of any length is read in flat memory.

use crate::game::{Kind, MAX_TEXT};
use crate::text::quoted;

const OPENERS: [char; 3] = ['[', '(', '{'];
const CLOSERS: [char; 3] = [']', ')', '}'];
const QUOTES: [char; 2] = ['"', '\''];

pub struct Brackets {
    /// How deep one position's numbers lie: 1 for rows, and more for a solid's heights.
    position_depth: usize,
    depth: usize,
    /// The depth between items. It is not known until the opening brackets have ended.
    list_depth: Option<usize>,
    quote: Option<char>,
    is_escaped: bool,
    item: String,
}

/// What follows any `name =` at the start of a line, if that opens a bracket around numbers or JSON.
pub fn opened_by(line: &str) -> Option<&str> {
    let is_name = |name: &str| name.chars().all(|symbol| symbol.is_alphanumeric() || "_ :".contains(symbol));
    let text = line.split_once('=').filter(|(name, _)| is_name(name)).map_or(line, |(_, value)| value).trim_start();
    let inside = text
        .strip_prefix(OPENERS)?
        .trim_start_matches(|symbol: char| symbol.is_whitespace() || OPENERS.contains(&symbol));
    let unquoted = inside.split(QUOTES).next().unwrap_or(inside);
    (!unquoted.contains(char::is_alphabetic)).then_some(text)
}

impl Brackets {
    pub fn new(kind: Kind) -> Self {
        let position_depth = kind.dimensions - 1;
        Self { position_depth, depth: 0, list_depth: None, quote: None, is_escaped: false, item: String::new() }
    }

    pub fn is_open(&self) -> bool {
        self.depth > 0
    }

    /// Whether what is open holds several items, or is known to go on after a line that ends so.
    pub fn goes_on_after(&self, line: &str) -> bool {
        self.list_depth != Some(0) || line.trim_end().ends_with([',', '\\']) || line.trim_end().ends_with(OPENERS)
    }

    /// Takes the next piece of text, and gives each item that it completes.
    pub fn feed(&mut self, text: &str, goes_on: bool) -> Result<Vec<String>, String> {
        // GAP ends a line that it has cut within a number with a backslash.
        let (text, end) = text.strip_suffix('\\').map_or((text, if goes_on { "" } else { " " }), |text| (text, ""));
        text.chars().chain(end.chars()).filter_map(|symbol| self.take(symbol).transpose()).collect()
    }

    fn take(&mut self, symbol: char) -> Result<Option<String>, String> {
        let list_depth = match self.list_depth {
            Some(depth) => depth,
            None if symbol.is_whitespace() || self.depth == 0 && ",;:.".contains(symbol) => return Ok(None),
            None if OPENERS.contains(&symbol) => {
                self.depth += 1;
                self.item.push(symbol);
                return Ok(None);
            }
            None => self.end_opening(symbol),
        };
        let was_in_item = self.depth > list_depth || self.quote.is_some();
        match self.quote {
            Some(quote) if symbol == quote && !self.is_escaped => self.quote = None,
            Some(_) => self.is_escaped = symbol == '\\' && !self.is_escaped,
            None if QUOTES.contains(&symbol) && self.depth > 0 => self.quote = Some(symbol),
            None if OPENERS.contains(&symbol) => self.depth += 1,
            None if CLOSERS.contains(&symbol) && self.depth > 0 => self.depth -= 1,
            None if was_in_item || symbol.is_whitespace() || ",;".contains(symbol) => {}
            None => {
                return Err(format!("{} is outside any position's brackets or quotes", quoted(&symbol.to_string())));
            }
        }
        let is_in_item = self.depth > list_depth || self.quote.is_some();
        if (was_in_item || is_in_item) && self.item.len() <= MAX_TEXT {
            self.item.push(symbol);
        }
        self.list_depth = self.list_depth.filter(|_| self.depth > 0);
        Ok((was_in_item && !is_in_item).then(|| std::mem::take(&mut self.item)))
    }

    /// The first symbol that is no opening bracket shows how many of those are the list's.
    fn end_opening(&mut self, first: char) -> usize {
        let item_depth = match first {
            _ if QUOTES.contains(&first) => usize::from(self.item.ends_with('{')),
            _ if CLOSERS.contains(&first) && self.depth == 1 => 0,
            _ => self.position_depth,
        };
        let list_depth = self.depth.saturating_sub(item_depth);
        self.item.drain(..list_depth);
        *self.list_depth.insert(list_depth)
    }
}

/// The positions in one argument.
pub fn in_argument(text: String, kind: Kind) -> Vec<String> {
    let mut brackets = Brackets::new(kind);
    let items = opened_by(&text).and_then(|list| brackets.feed(list, false).ok()).filter(|items| !items.is_empty());
    let settings = super::Settings { form: super::Form::Auto, skipped_lines: 0, columns: &[], kind };
    match items.filter(|_| !brackets.is_open()) {
        Some(items) => {
            items.into_iter().map(|item| super::columns::in_item(&item, &settings).unwrap_or(item)).collect()
        }
        None => vec![text],
    }
}
