//! The solving methods. Each keeps its numbering, solver and cost model in one folder, behind [`Method`].
//!
//! They know nothing of RocksDB or the terminal: results go to a [`Sink`].

mod blocks;
mod choice;
pub mod chunk;
pub mod cost;
pub mod encoding;
pub mod index;
pub mod job;
mod layout;
mod listed;
pub mod network;
mod rows;
pub mod scratch;
pub mod shelf;
mod sieve;
mod solids;
pub mod stages;
pub mod values;

#[cfg(feature = "app")]
pub use blocks::MAX_WAVE;
pub use choice::MethodChoice;
#[cfg(feature = "app")]
pub use choice::rough_seconds;
pub use index::{Extent, Index, Slot};
pub use layout::Layout;
pub use stages::Stages;

use crate::error::Result;
use crate::game::digest::Tally;
use chunk::Malformed;
use cost::{Cost, Resources, Size};
use encoding::{Bits, Content, Encoding};
use job::{Job, MoveCounter};

/// What holds for a method whatever its bound. It has no defaults, so that a new method must answer for itself.
pub struct Profile {
    /// As `info` gives it. Methods with one name share a solver.
    pub name: &'static str,
    pub content: Content,
    /// The first table format that has its layout.
    pub first_format: u32,
    /// More squares in the same box leave the old layers' numbering alone.
    pub extends_in_place: bool,
    /// Its stages are not layers. Its state is then not in its blocks, and it resumes from a checkpoint.
    pub cuts_across_layers: bool,
    /// It has [`Method::count_moves`].
    pub counts_moves: bool,
    /// The methods that can check its results, best first.
    pub checked_by: &'static [MethodChoice],
}

/// One way to number and solve the positions of one bound.
pub trait Method: Stages {
    fn profile(&self) -> &'static Profile;

    /// What its table is expected to hold.
    fn size(&self) -> Size;

    /// Predicts a whole run, and refuses one that is past the method's limits.
    fn cost(&self, resources: Resources) -> Result<Cost>;

    /// Adds the blocks of the job's stages to its sink, and closes the stages in order.
    fn solve(&self, job: &Job<'_>) -> Result<()>;

    /// Counts and digests a block from its chunks, each after its length.
    fn tally_coded(&self, extent: Extent, block: &[u8]) -> Result<Tally, Malformed> {
        let losing = Bits::block(block, extent.size, self.chunk_shift())?;
        let tally = self.tally(extent, &losing);
        // Otherwise a bit is set where there is no position.
        if tally.losing == losing.len() as u64 * extent.weight() { Ok(tally) } else { Err(Malformed) }
    }

    /// One thread's seconds for [`Self::tally_coded`] on the whole table, beyond those for decoding it.
    #[cfg(feature = "app")]
    fn seconds_to_tally(&self) -> f64 {
        0.0
    }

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
