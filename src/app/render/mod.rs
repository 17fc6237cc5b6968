//! Turns the library's data into text, CSV, JSON and figures.

pub mod atlas;
pub mod bars;
pub mod board;
mod canvas;
pub mod census;
pub mod drawing;
pub mod endless;
pub mod export;
pub mod figure;
pub mod finite;
pub mod info;
pub mod plot;
pub mod search;
pub mod sum;
pub mod tree;

use super::advice::summary;
use crate::error::{Error, ErrorKind};

/// One line of JSON.
pub fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("our types are all JSON") + "\n"
}

pub fn error_name(error: &Error) -> &'static str {
    match error.kind() {
        _ if matches!(
            error.facts(),
            Some(crate::table::TableError::NoTable(_) | crate::table::TableError::NoTableFor(_))
        ) =>
        {
            "not_in_table"
        }
        ErrorKind::BadInput => "bad_position",
        ErrorKind::NotInTable => "not_in_table",
        ErrorKind::Damaged => "damaged_table",
        _ => "failed",
    }
}

/// `message` is for whoever runs the command, or for a stranger.
pub fn error_json(input: &str, error: &Error, message: fn(&Error) -> String) -> String {
    to_json(
        &serde_json::json!({ "input": input, "error": error_name(error), "message": message(error), "summary": summary(error) }),
    )
}

/// How rows are printed.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum RowFormat {
    Text,
    Csv,
    Json,
}
