//! What a search has yet to do. It is only a cache: what is finished or begun is known from the folders and checkpoints.

use super::cover::Region;
use super::entry::Entry;
use serde::{Deserialize, Serialize};
use std::path::Path;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Agenda {
    /// `None` if no search is unfinished.
    pub aim: Option<Aim>,
    /// If a search is running, it is at the first.
    pub entries: Vec<Pending>,
}

/// What a search was asked for, once any time has been turned into bars.
#[derive(Clone, Serialize, Deserialize)]
pub struct Aim {
    pub in_words: String,
    pub region: Region,
    pub is_fresh: bool,
    pub has_values: bool,
    pub checks: bool,
    pub min_moves: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Pending {
    pub entry: Entry,
    /// For what is left after that share.
    pub seconds: f64,
    pub share_done: f64,
}

fn checksum(json: &str) -> String {
    format!("{:08x}", crc32fast::hash(json.as_bytes()))
}

impl Agenda {
    /// One that is missing or damaged is empty.
    pub fn read(file: &Path) -> Self {
        let text = std::fs::read_to_string(file).unwrap_or_default();
        let whole = text.split_once('\n').filter(|(sum, json)| *sum == checksum(json));
        whole.and_then(|(_, json)| serde_json::from_str(json).ok()).unwrap_or_default()
    }

    /// One that cannot be written is only missed.
    pub fn write(&self, file: &Path) {
        let _ = match serde_json::to_string(self) {
            Ok(json) if !self.entries.is_empty() => {
                crate::system::files::replace(file, format!("{}\n{json}", checksum(&json)).as_bytes())
            }
            _ => std::fs::remove_file(file),
        };
    }
}
