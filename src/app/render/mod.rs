//! Turns the library's data into text, CSV, JSON and figures.

pub mod bars;
pub mod board;
pub mod drawing;
pub mod endless;
pub mod export;
pub mod finite;
pub mod info;
pub mod plot;
pub mod tree;

use super::advice::explain;
use crate::error::{Error, ErrorKind};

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
    to_json(&serde_json::json!({ "input": input, "error": name, "message": explain(error) }))
}
