//! Which stages of an edition are stored.

use crate::method::Stages;
use crate::table::StoredFile;
use std::ops::RangeInclusive;

/// The stages of each file, in order.
#[derive(Clone, Default)]
pub struct Coverage(Vec<RangeInclusive<u32>>);

impl Coverage {
    pub fn of<'a>(files: impl IntoIterator<Item = &'a StoredFile>) -> Self {
        Self(files.into_iter().map(|file| file.first.stage..=file.last.stage).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, stage: u32) -> bool {
        self.0.get(self.files_before(stage)).is_some_and(|file| file.contains(&stage))
    }

    /// How many files lie before a stage that is not stored. A new file must not reach over an old one.
    pub fn files_before(&self, stage: u32) -> usize {
        self.0.partition_point(|file| *file.end() < stage)
    }

    /// The stages up to `last` that have positions and are not stored.
    pub fn missing(&self, stages: &dyn Stages, last: u32) -> impl DoubleEndedIterator<Item = u32> {
        (1..=last).filter(move |&stage| !self.has(stage) && stages.stage_positions(stage) > 0)
    }
}
