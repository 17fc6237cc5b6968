//! Text files as people save them.

pub mod cells;
pub mod lines;
mod sheet;

use crate::error::Error;

pub fn read_failure(label: &str, cause: std::io::Error) -> Error {
    match cause.kind() {
        std::io::ErrorKind::InvalidData => Error::bad_input(format!("cannot read {label}: {cause}")),
        _ => Error::io(format_args!("read {label}"), cause),
    }
}

pub use cells::{Delimiter, Splitter, is_blank, is_comment};
pub use lines::Lines;

pub use sheet::{Sheet, csv_rows, json_list};
