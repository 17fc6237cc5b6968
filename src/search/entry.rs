//! One thing for a search to do, and the names of its files.

use crate::atlas::Sides;

const VALUES: &str = "-values";
const CHECK: &str = "-check";
pub const CHECKPOINT: &str = ".checkpoint";

/// A box to solve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Entry {
    pub sides: Sides,
    pub has_values: bool,
    /// Its bars have been solved before, by another route.
    pub is_check: bool,
}

pub fn box_name([rows, cols]: Sides) -> String {
    format!("{rows}x{cols}")
}

impl Entry {
    pub fn folder_name(self) -> String {
        box_name(self.sides) + if self.has_values { VALUES } else { "" }
    }

    pub fn checkpoint_name(self) -> String {
        self.folder_name() + if self.is_check { CHECK } else { "" } + CHECKPOINT
    }

    pub fn of_checkpoint(name: &str) -> Option<Self> {
        let (rows, cols) = name.split(['-', '.']).next()?.split_once('x')?;
        let sides = [rows.parse().ok()?, cols.parse().ok()?];
        let entry = Self { sides, has_values: name.contains(VALUES), is_check: name.contains(CHECK) };
        (entry.checkpoint_name() == name).then_some(entry)
    }
}

impl std::fmt::Display for Entry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&(box_name(self.sides) + if self.is_check { " again" } else { "" }))
    }
}
