//! What a method hands over to be saved, and gets back when it resumes. `docs/format.md` has the bytes.

use super::resources::StateForm;
use crate::error::Result;
use std::path::PathBuf;

/// Takes the next words of a state.
pub type Put<'a> = &'a mut dyn FnMut(&[u64]) -> Result<()>;
/// Fills a slice with the next words of a state.
pub type Get<'a> = &'a mut dyn FnMut(&mut [u64]) -> Result<()>;

/// A killed run loses at most this much work, or else the stage under way.
pub const SECONDS_BETWEEN_SAVES: f64 = 55.0;

/// Whose state a checkpoint holds. It is stored, so variants keep their order.
#[derive(Clone, bincode::Encode, bincode::Decode)]
pub enum Payload {
    /// Nobody's: the search is finished, and its results are yet to be written.
    Results,
    Strands,
    /// They lie in files beside the checkpoint. `tile_width` fixes how they are cut into pages.
    Lists {
        tile_width: u64,
        parcels: Vec<SavedParcel>,
    },
    Sieve,
    BarValues,
}

impl Payload {
    pub fn state_form(&self) -> Option<StateForm> {
        match self {
            Self::Strands => Some(StateForm::Strands),
            Self::Lists { .. } => Some(StateForm::Lists),
            Self::Results | Self::Sieve | Self::BarValues => None,
        }
    }

    pub fn parcels(&self) -> &[SavedParcel] {
        if let Self::Lists { parcels, .. } = self { parcels } else { &[] }
    }
}

/// What the lists of a parcel share.
#[derive(Clone, Copy, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub struct Label {
    pub born: u32,
    /// No later front reads them.
    pub dies: u32,
    pub is_short: bool,
}

/// A parcel's place in the file for the front in which it dies. It need not be written again for the next checkpoint.
#[derive(Clone, Copy, bincode::Encode, bincode::Decode)]
pub struct SavedParcel {
    pub label: Label,
    pub offset: u64,
    pub length: u64,
    pub checksum: u32,
}

/// Keeps a method's state between stages, so that a run can resume from there.
pub trait Checkpoints: Sync {
    /// Whether to save before the next stage. It is asked once between each two.
    fn is_due(&self) -> bool;

    fn seconds_between_saves(&self) -> f64;

    /// Where the lists go that die in this front.
    fn lists_file(&self, dies: u32) -> PathBuf;

    /// Every stage up to `stage` must be closed, and nothing of a later one added. Files with no parcel are deleted.
    fn save(&self, stage: u32, payload: Payload, write: &mut dyn FnMut(Put<'_>) -> Result<()>) -> Result<()>;

    fn restore(&self, read: &mut dyn FnMut(Get<'_>) -> Result<()>) -> Result<Payload>;
}
