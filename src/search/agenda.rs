//! What a search has yet to do, as it notes it for `--status`.

use crate::atlas::Sides;
use crate::coding;
use crate::run::progress_file::Reading;
use std::path::Path;

#[derive(Clone, Default, bincode::Encode, bincode::Decode)]
pub struct Agenda {
    pub goal: String,
    /// Each with the seconds that it is expected to take. The first is under way.
    pub boxes: Vec<(Sides, f64)>,
    /// In the box that is under way: the bars that are found to have several winning moves, with those.
    pub finds: Vec<(Sides, Vec<Vec<u32>>)>,
    pub is_fresh: bool,
}

impl Agenda {
    pub fn read(file: &Path) -> Option<Self> {
        let bytes = std::fs::read(file).ok()?;
        // Version 0.2 did not write the last field.
        coding::decode(&bytes).or_else(|| coding::decode(&[bytes, coding::encode(false)].concat()))
    }

    /// The reading's time takes the place of the plan's, for the box under way.
    pub fn with_reading(mut self, reading: Option<Reading>) -> Self {
        if let Some(((_, seconds), reading)) = self.boxes.first_mut().zip(reading) {
            *seconds = reading.seconds_left;
        }
        self
    }

    /// One that cannot be written is only missed.
    pub fn write(&self, file: &Path) {
        let _ = if self.boxes.is_empty() {
            std::fs::remove_file(file)
        } else {
            crate::system::files::replace(file, &coding::encode(self))
        };
    }
}
