//! Turns the library's data into text, CSV, JSON and figures.

pub mod atlas;
pub mod atlas_summary;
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

use super::advice::{explain, summary};
use crate::error::{Error, ErrorKind};

/// One line of JSON.
pub fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("our types are all JSON") + "\n"
}

fn error_name(error: &Error) -> &'static str {
    match error.kind() {
        ErrorKind::BadInput => "bad_position",
        ErrorKind::NotInTable => "not_in_table",
        ErrorKind::Damaged => "damaged_table",
        _ => "failed",
    }
}

pub fn error_json(input: &str, error: &Error) -> String {
    to_json(
        &serde_json::json!({ "input": input, "error": error_name(error), "message": explain(error), "summary": summary(error) }),
    )
}
