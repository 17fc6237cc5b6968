//! Reads a list of positions as Sage, Mathematica, Maple, GAP and Python print one, on lines of any number and length.

use crate::game::MAX_TEXT;
use crate::text::quoted;

const OPENERS: [char; 3] = ['[', '(', '{'];
const CLOSERS: [char; 3] = [']', ')', '}'];

#[derive(Default)]
pub struct List {
    depth: usize,
    /// The depth between positions: 1 within an outer bracket, else 0.
    outer: usize,
    position: String,
}

impl List {
    /// A list, if the line starts one: `[[3], [2, 1]]`, or `(5,5,3), (4,2,2)`. So may a lone bracket or a wrapped item.
    pub fn starting_with(line: &str) -> Option<Self> {
        let inside = line.trim().strip_prefix(OPENERS)?.trim_start();
        let is_listlike =
            |symbol: char| symbol.is_ascii_digit() || symbol.is_whitespace() || ",;:^.-\\[](){}".contains(symbol);
        let after_first = || inside.split_once(CLOSERS).map(|(_, rest)| rest.trim_start());
        let is_run = || {
            after_first()
                .is_some_and(|rest| rest.trim_start_matches([',', ';', ' ', '\t']).starts_with(OPENERS) || rest == ",")
        };
        let outer = if inside.starts_with(OPENERS) { 1 } else { is_run().then_some(0)? };
        inside.chars().all(is_listlike).then(|| Self { outer, ..Self::default() })
    }

    /// The list that a bracket on a line of its own has opened, if this next line goes on with one.
    pub fn after_lone_bracket(line: &str) -> Option<Self> {
        let is_digits = |text: &str| {
            !text.is_empty() && text.chars().all(|symbol| symbol.is_ascii_digit() || ", .".contains(symbol))
        };
        if line == "[" || line.strip_prefix('[').is_some_and(is_digits) {
            Some(Self { depth: 1, outer: 1, position: String::new() })
        } else {
            let is_one_number = line.trim_end_matches(',').parse::<f64>().is_ok();
            is_one_number.then(|| Self { depth: 1, outer: 0, position: "[".into() })
        }
    }

    pub fn is_open(&self) -> bool {
        self.depth > 0
    }

    /// Takes the next piece of text, and gives each position that it completes.
    pub fn feed(&mut self, text: &str, goes_on: bool) -> Result<Vec<String>, String> {
        // GAP ends a line that it has cut within a number with a backslash.
        let (text, end) = text.strip_suffix('\\').map_or((text, if goes_on { "" } else { " " }), |text| (text, ""));
        let mut positions = Vec::new();
        for symbol in text.chars().chain(end.chars()) {
            self.depth += usize::from(OPENERS.contains(&symbol));
            if self.depth > self.outer && self.position.len() <= MAX_TEXT {
                self.position.push(symbol);
            }
            if CLOSERS.contains(&symbol) && self.depth > 0 {
                self.depth -= 1;
                positions.extend((self.depth == self.outer).then(|| std::mem::take(&mut self.position)));
            } else if self.depth <= self.outer
                && !(OPENERS.contains(&symbol) || symbol.is_whitespace() || ",;:.".contains(symbol))
            {
                return Err(format!(
                    "a list of positions has {} outside any of them. Put each in brackets",
                    quoted(&symbol.to_string())
                ));
            }
        }
        Ok(positions)
    }
}

/// The positions in one argument. With `takes_heights`, nested lists are heights instead.
pub fn in_argument(text: String, takes_heights: impl Fn() -> bool) -> Vec<String> {
    let Some(mut list) = List::starting_with(&text) else { return vec![text] };
    match serde_json::from_str(&text) {
        Ok(heights) if takes_heights() => vec![super::json_position(&heights)],
        _ => list.feed(&text, false).ok().filter(|_| !list.is_open()).unwrap_or_else(|| vec![text]),
    }
}
