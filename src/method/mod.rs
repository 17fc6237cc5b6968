//! The solving methods. Each keeps its numbering, solver and cost model in one folder, behind [`Method`].
//!
//! They know nothing of RocksDB or the terminal: results go to a [`Sink`].

mod blocks;
pub mod chunk;
pub mod cost;
pub mod index;
pub mod job;
mod layout;
pub mod network;
mod rows;
pub mod scratch;
pub mod shelf;
mod sieve;
mod solids;
pub mod values;
pub mod yucky;

pub use blocks::MAX_WAVE;
pub use index::{Extent, Index, Slot};
pub use layout::{Layout, MethodChoice};

use crate::error::Result;
use cost::{Cost, Resources, Size};
use job::{Job, MoveCounter};

/// One way to number and solve the positions of one bound.
pub trait Method: Index {
    /// As `info` gives it.
    fn name(&self) -> &'static str;

    /// What its table is expected to hold.
    fn size(&self) -> Size;

    /// Predicts a whole run, and refuses one that is past the method's limits.
    fn cost(&self, resources: Resources) -> Result<Cost>;

    /// Adds the blocks of the job's stages to its sink, and closes the stages in order.
    fn solve(&self, job: &Job<'_>) -> Result<()>;

    /// Whether every rank of a cluster takes part in [`Self::solve`]. Otherwise rank 0 works alone.
    fn is_shared(&self, _resources: Resources) -> bool {
        false
    }

    /// Whether it reports the losses near bars to a sink that [wants them](job::Sink::wants_bars).
    fn reports_bars(&self) -> bool {
        false
    }

    /// Solves as [`Self::solve`] does, and counts each position's winning moves. `None` if the method cannot.
    fn count_moves(&self, _job: &Job<'_>, _counter: &dyn MoveCounter) -> Option<Result<()>> {
        None
    }
}
