//! What a run may use, and what it is expected to need.

use super::index::{Index, positions_in_layers};
use super::job::StateForm;
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use std::path::{Path, PathBuf};

/// The program and RocksDB, before any solving.
pub const BASE_BYTES: f64 = (21 << 20) as f64;
/// A worker's stack, and what its allocator keeps.
pub const THREAD_BYTES: u64 = 512 << 10;
/// What the MPI library takes in each rank.
pub const MPI_BYTES: usize = 8 << 20;
/// What a block that waits to be committed costs in memory, besides its bytes.
pub const BYTES_PER_BLOCK: u64 = 160;
/// The most stages that wait to be committed. A solver that is further ahead pauses.
pub const MAX_WAITING_STAGES: usize = 1 << 13;

/// The time to read stored layers back, against that to solve them.
pub const READING_BACK: f64 = 0.33;

/// What a run may use. It is also the one account of memory: whatever a command keeps beside its solver is
/// [held](Self::hold) here, and the solver plans within what is left.
#[derive(Clone, Copy)]
pub struct Resources {
    /// For the whole process.
    pub budget: u64,
    /// The part of it that is spoken for.
    held: u64,
    held_by_each_thread: u64,
    /// The free disk, for the table, scratch and checkpoints.
    pub disk: u64,
    /// Where scratch files go, if the user has said.
    pub scratch: Option<&'static Path>,
    pub threads: usize,
    /// More than `threads`, if memory is too short for them all.
    pub wanted_threads: usize,
    pub ranks: usize,
    pub kernel: Kernel,
    pub purpose: Purpose,
    /// Whether there will be checkpoints.
    pub saves_state: bool,
    /// Set if the row method has no choice.
    pub state_form: Option<StateForm>,
    /// False if a later part of the job needs the memory that this one frees.
    pub may_keep_freed: bool,
}

impl Resources {
    pub fn new(budget: u64, threads: usize, kernel: Kernel, purpose: Purpose) -> Self {
        Self {
            budget,
            held: 0,
            held_by_each_thread: THREAD_BYTES,
            disk: u64::MAX,
            scratch: None,
            threads,
            wanted_threads: threads,
            ranks: 1,
            kernel,
            purpose,
            saves_state: purpose == Purpose::Table,
            state_form: None,
            may_keep_freed: true,
        }
    }

    /// Sets memory aside for the whole run.
    pub fn hold(self, bytes: u64) -> Self {
        Self { held: self.held.saturating_add(bytes), ..self }
    }

    pub fn hold_for_each_thread(self, bytes: u64) -> Self {
        Self { held_by_each_thread: self.held_by_each_thread + bytes, ..self }
    }

    /// What is left for the program itself and its solver.
    pub fn memory(self) -> u64 {
        self.budget.saturating_sub(self.with_held(0))
    }

    /// The whole process's need, if this much is needed besides what is held.
    pub fn with_held(self, bytes: u64) -> u64 {
        bytes.saturating_add(self.held).saturating_add(self.held_by_each_thread * self.threads as u64)
    }

    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// The plan for the most threads with which `check` finds enough memory, or else for one.
    pub fn fit_threads<T>(self, plan: impl Fn(Self) -> Result<T>, check: impl Fn(&T) -> Result<()>) -> Result<T> {
        let fits = |planned: &T| !check(planned).is_err_and(|error| error.is_lack_of_memory());
        let with_all = plan(self)?;
        if fits(&with_all) || self.threads == 1 {
            return Ok(with_all);
        }
        let fewer = Vec::from_iter(2..self.threads);
        let more_that_fit =
            fewer.partition_point(|&threads| plan(self.with_threads(threads)).is_ok_and(|planned| fits(&planned)));
        plan(self.with_threads(1 + more_that_fit))
    }

    /// With the most threads that pass `check`. It fails if even one does not.
    pub fn passing(self, check: impl Fn(Self) -> Result<()>) -> Result<Self> {
        let (resources, verdict) =
            self.fit_threads(|resources| Ok((resources, check(resources))), |(_, verdict)| verdict.clone())?;
        verdict.map(|()| resources)
    }

    pub fn scratch_or_temporary(self) -> PathBuf {
        self.scratch.map_or_else(std::env::temp_dir, PathBuf::from)
    }

    /// Refuses a job that needs `bytes` more than the program and what is held, unless they fit.
    pub fn check_room(self, job: impl std::fmt::Display, bytes: u64) -> Result<()> {
        Error::check_memory(job, self.with_held(bytes.saturating_add(BASE_BYTES as u64)), self.budget)
    }

    /// With one rank if the method cannot be shared.
    pub fn for_method(self, method: &dyn super::Method) -> Self {
        Self { ranks: if method.is_shared(self) { self.ranks } else { 1 }, ..self }
    }

    /// Lets the allocator spend memory on speed.
    pub fn prefer_speed(self) {
        if self.may_keep_freed {
            crate::system::prefer_speed();
        }
    }
}

/// What a run does to carry on after a stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resume {
    /// It solves only what follows its last checkpoint.
    FromCheckpoint,
    /// It rebuilds its state from the stored layers.
    ReadsBack,
    /// It solves from the start, and skips only the storing.
    SolvesAgain,
}

/// How well a way of solving suits the resources. Less is better, field by field.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Merit {
    lacking_memory: u64,
    lacking_disk: u64,
    pub seconds: f64,
}

impl Merit {
    /// `table_bytes` counts only if a table is stored.
    pub fn of(cost: &Cost, table_bytes: f64, resources: Resources) -> Self {
        let table_bytes = if resources.purpose == Purpose::Table { table_bytes as u64 } else { 0 };
        Self {
            lacking_memory: cost.least_memory.saturating_sub(resources.memory()),
            lacking_disk: table_bytes.saturating_add(cost.passing_disk()).saturating_sub(resources.disk),
            seconds: cost.seconds,
        }
    }

    pub fn fits(self) -> bool {
        self.lacking_memory == 0 && self.lacking_disk == 0
    }

    pub fn later_by(self, seconds: f64) -> Self {
        Self { seconds: self.seconds + seconds, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Table,
    /// Only counts and digests are kept.
    Tallies,
    CountingMoves,
}

/// The prediction for a whole run. Memory is for each rank.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "app"), expect(dead_code, reason = "some of it is only printed"))]
pub struct Cost {
    pub memory: u64,
    pub least_memory: u64,
    pub scratch_disk: u64,
    /// Of a checkpoint, and of the next while it is written.
    pub checkpoint_disk: u64,
    pub seconds: f64,
    /// What the shelf may hold before it spills.
    pub shelf_bytes: u64,
    /// The run will ask its sink for blocks that it solved earlier.
    pub reads_back: bool,
    /// The share of the work during which every thread is busy, where the method can tell.
    pub busy_share: Option<f64>,
    pub resume: Resume,
    /// A few words on how the method goes about it, if it has several ways.
    pub manner: Option<&'static str>,
}

impl Cost {
    /// For a solver that needs `own_bytes` throughout, while up to `waiting_bytes` of coded blocks wait on the shelf.
    pub fn in_memory(resources: Resources, own_bytes: f64, waiting_bytes: f64, seconds: f64) -> Self {
        const ALLOCATOR_SLACK: f64 = 1.1;
        let least = (BASE_BYTES + own_bytes) * ALLOCATOR_SLACK;
        let shelf = (resources.memory() as f64 - least).max(0.0) / ALLOCATOR_SLACK;
        Self {
            memory: (least + waiting_bytes.min(shelf)) as u64,
            least_memory: least as u64,
            scratch_disk: (waiting_bytes - shelf).max(0.0) as u64,
            seconds,
            shelf_bytes: shelf as u64,
            reads_back: false,
            checkpoint_disk: 0,
            busy_share: None,
            resume: Resume::ReadsBack,
            manner: None,
        }
    }

    /// The disk that is used only while the run lasts.
    pub fn passing_disk(&self) -> u64 {
        self.scratch_disk.saturating_add(self.checkpoint_disk)
    }
}

/// What a table is expected to hold.
#[derive(Clone, Copy)]
pub struct Size {
    pub losing: f64,
    /// The bits of all blocks, gaps included.
    pub slots: f64,
    pub blocks: u64,
    /// Of its chunks.
    pub bytes: f64,
}

impl Size {
    pub fn of_losses(losing: f64, slots: f64, blocks: u64) -> Self {
        Self { losing, slots, blocks, bytes: losing * ((slots / losing).log2() + 1.9) / 8.0 }
    }

    pub fn disk_bytes(self, index: &dyn Index) -> f64 {
        const PER_ENTRY: f64 = 25.0;
        const EMPTY_TABLE: f64 = 12_000.0;
        let records = (1..=index.last_layer()).filter(|&layer| index.positions(layer) > 0).count() as f64;
        let entries = self.blocks as f64 + records + self.slots / f64::from(1 << index.chunk_shift());
        self.bytes + entries * PER_ENTRY + EMPTY_TABLE
    }
}

/// The figures from which each method estimates its losses.
pub struct Population {
    pub positions: f64,
    pub mean_squares: f64,
}

impl Population {
    pub fn of(index: &dyn Index) -> Self {
        Self::up_to(index, index.last_layer())
    }

    pub fn up_to(index: &dyn Index, last_layer: u32) -> Self {
        let layers = 1..=last_layer;
        let positions = positions_in_layers(index, layers.clone()) as f64;
        let squares: f64 = layers.map(|layer| f64::from(layer) * index.positions(layer) as f64).sum();
        Self { positions, mean_squares: squares / positions }
    }

    /// The share of positions that lose, if a position has `winning_moves` on average. Callers fit that to real tables.
    pub fn density(&self, winning_moves: f64) -> f64 {
        (winning_moves / self.mean_squares).min(0.5).max(1.0 / self.positions)
    }

    /// The share of losses among the diagrams of a box. They are scarcest among compact shapes, which fill a square.
    pub fn diagram_density(&self, sides: [u32; 2]) -> f64 {
        let [rows, cols] = sides.map(f64::from);
        let filled = (2.0 * self.mean_squares / (rows * cols)).min(1.0);
        self.density(1.45 - 0.75 * filled * (rows / cols).powi(2))
    }
}
