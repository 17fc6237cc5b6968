//! Text files as people save them, and the CSV files in which results are kept.

pub mod cells;
pub mod csv;
pub mod folder;
pub mod lines;
pub mod results;
pub mod sources;

use crate::error::Error;

pub fn read_failure(label: &str, cause: std::io::Error) -> Error {
    match cause.kind() {
        std::io::ErrorKind::InvalidData => Error::bad_input(format!("cannot read {label}: {cause}")),
        _ => Error::io(format_args!("read {label}"), cause),
    }
}
