//! Decides which cells of a line, or keys of an object, are the position. What is unclear is an error.

use super::{Form, Settings};
use crate::files::cells::{cleaned, name};
use crate::game::{Family, plain_number};
use crate::text::quoted;
use serde_json::Value;

pub const HEADER_HELP: &str = "Name the columns in a header: position; or rows and cols; or row1, row2 and so on. Or pick columns with --column, or say what a line is with --input rows or --input bars";

const POSITION_NAMES: [&str; 13] = [
    "position",
    "positions",
    "pos",
    "bar",
    "bars",
    "box",
    "board",
    "shape",
    "partition",
    "diagram",
    "rowlengths",
    "input",
    "query",
];
const OTHER_NAMES: [&str; 12] =
    ["id", "ids", "index", "n", "no", "number", "count", "counts", "total", "squares", "size", "losing"];
const SIDE_NAMES: [&[&str]; 2] = [&["rows", "height"], &["cols", "columns", "width"]];

/// What a header says. Columns that it does not name here are ignored.
pub struct Columns {
    /// One cell that holds all of it.
    whole: Option<usize>,
    numbers: Option<Numbers>,
    game: Option<usize>,
}

/// Cells with one number each.
enum Numbers {
    Sides([usize; 2]),
    Rows(Vec<usize>),
}

/// Whether a header of one cell says that its column is something other than positions.
pub fn names_other_data(cell: &str) -> bool {
    OTHER_NAMES.contains(&&*name(cell))
}

fn row_number(name: &str) -> Option<u32> {
    ["row", "r", "λ", "lambda", "part"].iter().find_map(|prefix| name.strip_prefix(prefix)?.parse().ok())
}

/// The place of the first of the wanted names that is there.
fn find(names: &[String], wanted: &[&str]) -> Result<Option<usize>, String> {
    let Some(at) = wanted.iter().find_map(|wanted| names.iter().position(|name| name == wanted)) else {
        return Ok(None);
    };
    if names[at + 1..].contains(&names[at]) {
        Err(format!("two columns are named {}. Rename one", quoted(&names[at])))
    } else {
        Ok(Some(at))
    }
}

impl Columns {
    /// `Ok(None)` if the cells are no header that we know, or lack a name that was asked for.
    pub fn of(cells: &[String], settings: &Settings<'_>) -> Result<Option<Self>, String> {
        let names = Vec::from_iter(cells.iter().map(|cell| name(cell)));
        let (whole, numbers) = match settings.columns {
            [] => (find(&names, &POSITION_NAMES)?, Numbers::under(&names)?),
            wanted => {
                let lowered = Vec::from_iter(cells.iter().map(|cell| cell.to_lowercase()));
                let places = wanted.iter().map(|wanted| find(&lowered, &[&wanted.trim().to_lowercase()]));
                match (places.collect::<Result<Option<Vec<_>>, _>>()?.as_deref(), settings.form) {
                    (None, _) => (None, None),
                    (Some(&[at]), _) => (Some(at), None),
                    (Some(&[rows, cols]), Form::Bars) => (None, Some(Numbers::Sides([rows, cols]))),
                    (_, Form::Bars) => {
                        return Err("under --input bars, --column takes two names: rows, then columns".into());
                    }
                    (Some(places), _) => (None, Some(Numbers::Rows(places.to_vec()))),
                }
            }
        };
        let game = names.iter().position(|name| name == "game");
        Ok((whole.is_some() || numbers.is_some()).then_some(Self { whole, numbers, game }))
    }

    pub fn are_all_known(words: &[String]) -> bool {
        let is_known = |name: &str| {
            [&POSITION_NAMES, &OTHER_NAMES[..], SIDE_NAMES[0], SIDE_NAMES[1]].concat().contains(&name)
                || row_number(name).is_some()
        };
        words.iter().all(|word| is_known(&name(word)))
    }

    /// Whether some words could be a header. In a sentence, "positions" or "bars" alone does not make it one.
    pub fn are_named_loosely(words: &[String], settings: &Settings<'_>, are_delimited: bool) -> bool {
        let is_sure = are_delimited || !settings.columns.is_empty() || Self::are_all_known(words);
        Self::of(words, settings)
            .is_ok_and(|columns| columns.is_some_and(|columns| is_sure || columns.numbers.is_some()))
    }

    pub fn position(&self, cells: &[String], settings: &Settings<'_>) -> Result<String, String> {
        let cell = |at: usize| cells.get(at).map_or("", String::as_str);
        if let Some(game) = self.game.and_then(|at| Family::named(&cell(at).to_lowercase()))
            && game != settings.kind.family
        {
            return Err(format!("its game is {0}, and that is not the one asked about. Add --game {0}", game.name()));
        }
        let of_numbers = self.numbers.as_ref().map(|numbers| match numbers {
            Numbers::Sides([rows, cols]) => Ok(format!("{}x{}", cell(*rows), cell(*cols))),
            Numbers::Rows(places) => row_list(&Vec::from_iter(places.iter().map(|&at| cell(at).into()))),
        });
        let parsed = |text: &str| crate::game::notation::parse(text).ok();
        match (self.whole.map(cell).unwrap_or_default(), of_numbers) {
            ("", Some(position)) if self.whole.is_none() => position,
            ("", _) => Err("its position cell is empty".into()),
            (whole, Some(Ok(other))) if whole.parse::<u64>().is_ok() && parsed(whole) != parsed(&other) => {
                Err(format!(
                    "it could be the position {whole}, or {other} with that number as its id. Pick the columns with --column"
                ))
            }
            (whole, _) => Ok(whole.into()),
        }
    }
}

impl Numbers {
    fn under(names: &[String]) -> Result<Option<Self>, String> {
        let mut rows = Vec::from_iter(names.iter().zip(0..).filter_map(|(name, at)| Some((row_number(name)?, at))));
        rows.sort_unstable();
        if rows.is_empty() {
            let sides = find(names, SIDE_NAMES[0])?.zip(find(names, SIDE_NAMES[1])?);
            Ok(sides.map(|(rows, cols)| Self::Sides([rows, cols])))
        } else if rows[0].0 <= 1 && rows.windows(2).all(|pair| pair[1].0 == pair[0].0 + 1) {
            Ok(Some(Self::Rows(rows.into_iter().map(|(_, at)| at).collect())))
        } else if find(names, &POSITION_NAMES)?.is_some() {
            Ok(None)
        } else {
            Err("the numbered row columns skip or repeat a number. Name them row1, row2 and so on".into())
        }
    }
}

/// Joins cells that each hold one row.
pub fn row_list(cells: &[String]) -> Result<String, String> {
    let is_padding = |cell: &String| matches!(&*cell.to_lowercase(), "" | "na" | "n/a" | "nan" | "null" | "-");
    let cells = &cells[..cells.iter().rposition(|cell| !is_padding(cell)).map_or(0, |last| last + 1)];
    cells.iter().filter_map(|cell| plain_number(cell)).try_for_each(|number| number.map(drop))?;
    let is_several =
        |cell: &&String| cell.contains(|symbol: char| symbol.is_whitespace() || ",;+/xX×*".contains(symbol));
    match cells.iter().find(is_several) {
        Some(cell) => {
            Err(format!("it has several columns, and {} is not one row's length. {HEADER_HELP}", quoted(cell)))
        }
        None => Ok(cells.join(",")),
    }
}

/// Nested arrays as notation, and how deep they are.
fn text(value: &Value) -> (String, usize) {
    let Value::Array(items) = value else {
        return (cleaned(&value.to_string()), 0);
    };
    let (texts, depths): (Vec<_>, Vec<_>) = items.iter().map(text).unzip();
    match depths.into_iter().max().unwrap_or(0) {
        0 => (texts.join(","), 1),
        depth => (texts.join(&"/".repeat(depth)), depth + 1),
    }
}

/// The notation for a position in JSON: rows, or a solid's nested heights.
pub fn json_position(position: &Value) -> String {
    match text(position) {
        // A last separator shows the dimension of a position that is flat along its first axis.
        (heights, depth @ 2..) => heights + &"/".repeat(depth - 1),
        (text, _) => text,
    }
}

/// The position in one item of a list: a string, an object whose keys are read as a header, or numbers in brackets.
pub fn in_item(item: &str, settings: &Settings<'_>) -> Result<String, String> {
    let is_rows = settings.kind.dimensions == 2 && !item.contains(['"', '\'']);
    // Python prints its strings in single quotes.
    let parse = || serde_json::from_str(item).or_else(|_| serde_json::from_str(&item.replace('\'', "\"")));
    match (!is_rows).then(parse) {
        Some(Ok(Value::Object(object))) => in_object(&object, settings),
        Some(Ok(Value::String(text))) => settings.form.read(text),
        Some(Ok(heights)) => Ok(json_position(&heights)),
        Some(Err(cause)) if item.contains('"') => Err(format!("it is not JSON ({cause})")),
        None | Some(Err(_)) => settings.form.read(item.into()),
    }
}

fn in_object(object: &serde_json::Map<String, Value>, settings: &Settings<'_>) -> Result<String, String> {
    let columns = Columns::of(&Vec::from_iter(object.keys().cloned()), settings)?.ok_or(match settings.columns {
        [] => "it has no \"position\", and no \"rows\" and \"cols\". Pick its keys with --column",
        _ => "it lacks a key that --column names",
    })?;
    let are_sides = settings.form == Form::Bars || settings.kind.family == Family::Yucky;
    let cell = |(key, value): (&String, &Value)| match value {
        Value::Array(_) if are_sides || ["box", "bar"].contains(&&*name(key)) => text(value).0.replace(',', "x"),
        _ => json_position(value),
    };
    columns.position(&Vec::from_iter(object.iter().map(cell)), settings)
}

impl Form {
    /// The position that a line's numbers stand for.
    pub(super) fn read(self, text: String) -> Result<String, String> {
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
