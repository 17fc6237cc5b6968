//! Turns the text of a position into its answer. The command line and the server share it.

pub mod board;
mod drawing;
mod endless;
pub mod finite;
pub mod info;

use crate::error::{Error, ErrorKind, Result};
use crate::index::bound::Game;
use crate::position::notation::{self, Written};
use crate::relatives::infinite;
use crate::table::Table;
use crate::table::view::View;
use board::{Choccy, winners};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The outcome, a drawing and the winning moves
    Text,
    /// One line for each position
    Brief,
    /// One line of JSON for each position
    Json,
    /// A figure of one position
    Svg,
    /// The same figure for LaTeX
    Tikz,
}

#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub format: Format,
    pub all_moves: bool,
    pub line: bool,
    /// By default, the table's.
    pub game: Option<Game>,
}

/// One line of JSON.
pub fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("our types are all JSON") + "\n"
}

pub fn error_json(input: &str, error: &Error) -> String {
    let name = match error.kind() {
        ErrorKind::BadInput => "bad_position",
        ErrorKind::NotInTable => "not_in_table",
        ErrorKind::Damaged => "damaged_table",
        _ => "failed",
    };
    to_json(&serde_json::json!({ "input": input, "error": name, "message": error.to_string() }))
}

/// `table` is called only if the position needs one.
pub fn answer<'a>(text: &str, request: Request, table: impl FnOnce() -> Result<&'a Table>) -> Result<String> {
    let written = notation::parse(text)?;
    let is_figure = matches!(request.format, Format::Svg | Format::Tikz);
    let verdict = match &written {
        Written::Finite(_) | Written::Solid(_) => {
            return table()?.read(|view| from_table(view, &written, request, is_figure));
        }
        _ if request.game == Some(Game::Yucky) => {
            Err(Error::bad_input("this is infinite Chomp, but yucky choccy has only finite bars"))
        }
        _ if is_figure || request.line => Err(Error::bad_input("an infinite position has no figure and no whole game")),
        Written::Infinite(runs) => infinite::decide(runs),
        Written::OrdinalBar(rows, cols) => infinite::decide_bar(rows, cols),
    };
    Ok(endless::answer(&written, &verdict?, request.format))
}

fn from_table(view: &View, written: &Written, request: Request, is_figure: bool) -> Result<String> {
    let figure = if request.format == Format::Svg { drawing::svg } else { drawing::tikz };
    match (written, request.game.unwrap_or(view.bound().game)) {
        (Written::Solid(_), _) if is_figure => Err(Error::bad_input("only a position in two dimensions has a figure")),
        (Written::Solid(solid), _) => finite::answer(solid, request, |solid| view.solid_bites(solid)),
        (written, Game::Yucky) => {
            let bar = Choccy::new(&written.clone().into_position()?)?;
            if is_figure {
                return figure(&bar.position(), &[], &finite::headline(&bar, &view.snaps(bar.0)?));
            }
            finite::answer(&bar, request, |bar| view.snaps(bar.0))
        }
        (written, Game::Chomp) => {
            let position = written.clone().into_position()?;
            if is_figure {
                let moves = view.bites(&position)?;
                return figure(&position, &winners(&moves), &finite::headline(&position, &moves));
            }
            finite::answer(&position, request, |position| view.bites(position))
        }
    }
}
