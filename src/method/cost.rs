//! What a method expects a run to need.

use super::resources::{BASE_BYTES, Purpose, Resources, StateForm};

/// What an allocator adds to a small block.
pub const ALLOCATION_BYTES: usize = 32;
/// What the MPI library takes in each rank.
pub const MPI_BYTES: usize = 8 << 20;
/// What a block that waits to be committed costs in memory, besides its bytes.
pub const BYTES_PER_BLOCK: u64 = 160;
/// The most stages that wait to be committed. A solver that is further ahead pauses.
pub const MAX_WAITING_STAGES: usize = 1 << 13;

/// The time to read stored layers back, against that to solve them.
pub const READING_BACK: f64 = 0.33;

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
pub struct Suitability {
    lacking_memory: u64,
    lacking_disk: u64,
    pub seconds: f64,
}

impl Suitability {
    /// `table_bytes` counts only if a table is stored.
    pub fn of(cost: &Cost, table_bytes: f64, resources: Resources) -> Self {
        /// Where times are close the smaller state is better: it is saved, loaded and moved sooner, and leaves room for
        /// other work. So each doubling of it counts as this much more time.
        const SHARE_FOR_DOUBLING: f64 = 0.06;
        const SMALL_BYTES: f64 = (256 << 20) as f64;
        let doublings = (1.0 + (cost.memory as f64 + cost.passing_disk() as f64) / SMALL_BYTES).log2();
        let table_bytes = if resources.purpose == Purpose::Table { table_bytes as u64 } else { 0 };
        Self {
            lacking_memory: cost.least_memory.saturating_sub(resources.memory()),
            lacking_disk: table_bytes.saturating_add(cost.passing_disk()).saturating_sub(resources.disk),
            seconds: cost.seconds * (1.0 + doublings * SHARE_FOR_DOUBLING),
        }
    }

    pub fn fits(self) -> bool {
        self.lacking_memory == 0 && self.lacking_disk == 0
    }

    pub fn later_by(self, seconds: f64) -> Self {
        Self { seconds: self.seconds + seconds, ..self }
    }
}

/// The prediction for a whole run. Memory is for each rank.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub memory: u64,
    pub least_memory: u64,
    pub scratch_disk: u64,
    /// Of a checkpoint, and of the next while it is written.
    pub checkpoint_disk: u64,
    pub seconds: f64,
    /// What the spill store may hold before it spills.
    pub spill_room: u64,
    /// The run will ask its sink for blocks that it solved earlier.
    pub reads_back: bool,
    /// The share of the work during which every thread is busy, where the method can tell.
    pub busy_share: Option<f64>,
    pub resume: Resume,
    /// A few words on how the method goes about it, if it has several ways.
    pub manner: Option<&'static str>,
    pub state_form: Option<StateForm>,
}

impl Cost {
    /// For a solver that needs `own_bytes` throughout, while up to `waiting_bytes` of coded blocks wait on the spill store.
    pub fn in_memory(resources: Resources, own_bytes: f64, waiting_bytes: f64, seconds: f64) -> Self {
        const ALLOCATOR_SLACK: f64 = 1.1;
        let least = (BASE_BYTES + own_bytes) * ALLOCATOR_SLACK;
        let spare = (resources.memory() as f64 - least).max(0.0) / ALLOCATOR_SLACK;
        let spill_room = spill_room(spare, 0.0, waiting_bytes);
        Self {
            memory: (least + waiting_bytes.min(spill_room)) as u64,
            least_memory: least as u64,
            scratch_disk: (waiting_bytes - spill_room).max(0.0) as u64,
            seconds,
            spill_room: spill_room as u64,
            reads_back: false,
            checkpoint_disk: 0,
            busy_share: None,
            resume: Resume::ReadsBack,
            manner: None,
            state_form: None,
        }
    }

    /// For a job that only reads, and needs this much beside the program.
    pub fn of_reading(resources: Resources, bytes: u64, one_threads_seconds: f64) -> Self {
        let memory = BASE_BYTES as u64 + bytes;
        let seconds = one_threads_seconds / resources.threads as f64;
        Self { memory, least_memory: memory, ..Self::in_memory(resources, 0.0, 0.0, seconds) }
    }

    /// The disk that is used only while the run lasts.
    pub fn passing_disk(&self) -> u64 {
        self.scratch_disk.saturating_add(self.checkpoint_disk)
    }
}

/// How much of the `spare` memory goes to finished data, of which `waiting` bytes wait to be used or stored. The rest
/// is for a solver's state, which would like `state` bytes. Whatever outgrows its part spills to scratch.
pub fn spill_room(spare: f64, state: f64, waiting: f64) -> f64 {
    /// State is read again and again, and finished data once. So that gets only this share of what both could use.
    const SHARE: f64 = 0.25;
    let left_over = spare - state - waiting;
    if left_over >= 0.0 { waiting + left_over * SHARE } else { (spare - state).max(spare * SHARE) }
}

/// By Amdahl's law. Each method's `serial_share` is fitted to the estimates of `cargo bench -- cores`.
pub fn on_threads(one_threads_seconds: f64, threads: usize, serial_share: f64) -> f64 {
    one_threads_seconds * (serial_share + (1.0 - serial_share) / threads as f64)
}
