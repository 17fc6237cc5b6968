//! Decides which cells of a line are the position. It never guesses: what is unclear is an error.

use crate::files::cells::{cleaned, name};
use crate::game::{ArrayForm, Family, plain_number};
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

/// What a header says. Columns that it does not name here are ignored.
pub enum Columns {
    Position(usize),
    Bar([usize; 2]),
    Rows(Vec<usize>),
}

/// Whether a header of one cell says that its column is something other than positions.
pub fn names_other_data(cell: &str) -> bool {
    OTHER_NAMES.contains(&&*name(cell))
}

impl Columns {
    /// `Ok(None)` if the cells are no header that we know.
    pub fn from_header(cells: &[String]) -> Result<Option<Self>, String> {
        let names: Vec<String> = cells.iter().map(|cell| name(cell)).collect();
        let find = |wanted: &[&str]| -> Result<Option<usize>, String> {
            let Some(at) = wanted.iter().find_map(|wanted| names.iter().position(|name| name == wanted)) else {
                return Ok(None);
            };
            if names[at + 1..].contains(&names[at]) {
                Err(format!("two columns are named {}. Rename one", quoted(&cells[at])))
            } else {
                Ok(Some(at))
            }
        };
        let row_number = |name: &str| {
            ["row", "r", "λ", "lambda", "part"].iter().find_map(|prefix| name.strip_prefix(prefix)?.parse::<u32>().ok())
        };
        let mut rows: Vec<(u32, usize)> =
            names.iter().zip(0..).filter_map(|(name, at)| Some((row_number(name)?, at))).collect();
        rows.sort_unstable();
        Ok(if let Some(at) = find(&POSITION_NAMES)? {
            Some(Self::Position(at))
        } else if rows.windows(2).any(|pair| pair[1].0 != pair[0].0 + 1)
            || rows.first().is_some_and(|first| first.0 > 1)
        {
            return Err("the numbered row columns skip or repeat a number. Name them row1, row2 and so on".into());
        } else if !rows.is_empty() {
            Some(Self::Rows(rows.into_iter().map(|(_, at)| at).collect()))
        } else {
            find(&["rows", "height"])?
                .zip(find(&["cols", "columns", "width"])?)
                .map(|(rows, cols)| Self::Bar([rows, cols]))
        })
    }

    /// The columns with these names, in this order. `Ok(None)` if the cells lack one.
    pub fn named(cells: &[String], wanted: &[String], are_sides: bool) -> Result<Option<Self>, String> {
        let mut places = Vec::new();
        for wanted in wanted {
            let has_name = |&at: &usize| cells[at].to_lowercase() == wanted.trim().to_lowercase();
            match Vec::from_iter((0..cells.len()).filter(has_name))[..] {
                [] => return Ok(None),
                [at] => places.push(at),
                _ => return Err(format!("two columns are named {}. Rename one", quoted(wanted))),
            }
        }
        Ok(Some(match places[..] {
            [at] => Self::Position(at),
            [rows, cols] if are_sides => Self::Bar([rows, cols]),
            _ if are_sides => return Err("under --input bars, --column takes two names: rows, then columns".into()),
            _ => Self::Rows(places),
        }))
    }

    pub fn position(&self, cells: &[String]) -> Result<String, String> {
        let cell = |at: usize| cells.get(at).map_or("", String::as_str);
        match self {
            Self::Position(at) if cell(*at).is_empty() => Err("its position cell is empty".into()),
            Self::Position(at) => Ok(cell(*at).into()),
            Self::Bar([rows, cols]) => Ok(format!("{}x{}", cell(*rows), cell(*cols))),
            Self::Rows(places) => row_list(&places.iter().map(|&at| cell(at)).collect::<Vec<_>>()),
        }
    }
}

/// Joins cells that each hold one row.
pub fn row_list(cells: &[&str]) -> Result<String, String> {
    let is_padding = |cell: &&str| matches!(&*cell.to_lowercase(), "" | "na" | "n/a" | "nan" | "null" | "-");
    let cells = &cells[..cells.iter().rposition(|cell| !is_padding(cell)).map_or(0, |last| last + 1)];
    cells.iter().filter_map(|cell| plain_number(cell)).try_for_each(|number| number.map(drop))?;
    let is_several = |cell: &&&str| cell.contains(|symbol: char| symbol.is_whitespace() || ",;+/xX×*".contains(symbol));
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

/// The position in a line of JSON, whose keys are read as a header's names are. `wanted` are those asked for, if any.
pub fn from_json(line: &str, wanted: &[String], are_sides: bool) -> Result<String, String> {
    let object: serde_json::Map<String, Value> = serde_json::from_str(line.trim_end_matches(','))
        .map_err(|_| "it is not one whole JSON object. Put one on each line")?;
    let keys = Vec::from_iter(object.keys().cloned());
    let columns =
        if wanted.is_empty() { Columns::from_header(&keys)? } else { Columns::named(&keys, wanted, are_sides)? };
    let columns = columns.ok_or(match wanted {
        [] => "it has no \"position\", and no \"rows\" and \"cols\". Pick its keys with --column",
        _ => "it lacks a key that --column names",
    })?;
    let game = object.get("game").and_then(Value::as_str).and_then(Family::named);
    let lists_sides = |key: &str| {
        are_sides
            || ["box", "bar"].contains(&&*name(key))
            || game.is_some_and(|game| game.flat().facts().array == ArrayForm::Sides)
    };
    let cell = |(key, value): (&String, &Value)| match value {
        Value::Array(_) if lists_sides(key) => text(value).0.replace(',', "x"),
        _ => json_position(value),
    };
    columns.position(&Vec::from_iter(object.iter().map(cell)))
}
