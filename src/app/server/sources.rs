//! What the server answers from.

use super::limits::MAX_SOLVING_BYTES;
use crate::answer::{Oracle, Reach};
use crate::error::Result;
use crate::progress::Progress;
use crate::table::Table;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// A table, or the place where one may yet be made.
pub struct ServedTable {
    path: PathBuf,
    table: OnceLock<Table>,
}

impl ServedTable {
    pub fn new(path: &Path, table: Option<Table>) -> Self {
        Self { path: path.into(), table: table.map_or_else(OnceLock::new, OnceLock::from) }
    }

    pub fn opened(&self) -> Option<&Table> {
        self.table.get()
    }

    pub fn get(&self) -> Result<&Table> {
        let table = match self.opened() {
            Some(table) => table,
            None => Table::open(&self.path).map(|table| self.table.get_or_init(|| table))?,
        };
        // It may have grown, or been replaced by another.
        table.current();
        Ok(table)
    }

    /// With no table it solves what is small, whatever was asked.
    pub fn oracle<'a>(&'a self, asked: Reach, progress: &'a dyn Progress) -> Oracle<'a> {
        let table = self.get();
        let reach = if table.is_ok() { asked } else { Reach::Small };
        Oracle { reach, memory: MAX_SOLVING_BYTES, progress, ..Oracle::of(table) }
    }
}
