//! The solving methods. Each keeps its numbering, solver and cost model in one folder, behind [`Method`].
//!
//! They know nothing of RocksDB or the terminal: results go to a [`Sink`].

mod blocks;
pub mod checkpoints;
mod choice;
pub mod chunk;
pub mod cost;
pub mod encoding;
pub mod index;
pub mod job;
mod layout;
pub mod network;
pub mod packed;
pub mod resources;
mod route;
mod rows;
pub mod scratch;
mod sieve;
pub mod size;
mod solids;
pub mod spill;
pub mod stages;
pub mod values;
mod yucky;

pub use blocks::{Arm, Bites, Block, Blocks, MAX_WAVE, RIGHT, TOP};
pub use checkpoints::{Checkpoints, Label, Payload, SECONDS_BETWEEN_SAVES, SavedParcel};
pub use choice::{rough_seconds, within_reach_of_rows};
pub use chunk::{BlockCoder, Malformed, chunks_of, decode_block};
pub use cost::{
    ALLOCATION_BYTES, BYTES_PER_BLOCK, Cost, MAX_WAITING_STAGES, MPI_BYTES, READING_BACK, Resume, Suitability,
    on_threads, spill_room,
};
pub use encoding::{Bits, Content, Encoding, Pairs, Probe};
pub use index::{BlockName, BlockRange, Diagrams, Index, Location, positions_in_layers};
pub use job::{Coded, Decode, Job, MoveCounter, Sink};
pub use layout::{ChosenMethod, Layout};
pub use network::{Network, swap_bytes};
pub use packed::Pair;
pub use resources::{BASE_BYTES, Purpose, Resources, Solver, StateForm, THREAD_BYTES};
pub use route::Route;
#[cfg(test)]
pub use rows::faults;
pub use scratch::{PIECE, ScratchFile, Spilled};
pub use sieve::each_third_row;
pub use size::{Population, Size};
pub use spill::{SpillStore, Spillable};
pub use stages::{Stages, layers_through, positions_in_stages};

use crate::error::Result;
use crate::game::LossSummary;

/// Which method solves a bound of two-dimensional Chomp. The results are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MethodChoice {
    /// The one that is expected to be fastest, within the memory and disk that there are.
    #[default]
    Auto,
    /// The block method, which suits square boxes and bounds on squares.
    Blocks,
    /// The row method, which suits long boxes. For one or two rows it is the sieve.
    Rows,
}

/// What holds for a method whatever its bound. It has no defaults, so that a new method must answer for itself.
pub struct Profile {
    /// As `info` gives it. Methods with one name share a solver.
    pub name: &'static str,
    pub content: Content,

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
    fn summarise_coded(&self, range: BlockRange, block: &[u8]) -> Result<LossSummary, Malformed> {
        let losing = Bits::block(block, range.size, self.chunk_shift())?;
        let summary = self.summarise(range, &losing);
        // Otherwise a bit is set where there is no position.
        if summary.losing == losing.len() as u64 * range.weight() { Ok(summary) } else { Err(Malformed) }
    }

    /// For a block whose outcomes follow from a theorem, and so are not stored: what each of its chunks would be.
    fn unstored_chunk(&self, _block: BlockName) -> Option<Vec<u8>> {
        None
    }

    /// One thread's seconds for [`Self::summarise_coded`] on the whole table, beyond those for decoding it.
    fn seconds_to_summarise(&self) -> f64 {
        0.0
    }

    /// Whether every rank of a cluster takes part in [`Self::solve`]. Otherwise rank 0 works alone.
    fn is_shared(&self, _resources: Resources) -> bool {
        false
    }

    /// If it has several solvers for this bound, those that [`Resources::only_solver`] can pick.
    fn solvers(&self) -> &'static [Solver] {
        &[]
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
