//! What a run may use.

use crate::kernel::Kernel;
use std::path::{Path, PathBuf};

/// The program and RocksDB, before any solving.
pub const BASE_BYTES: f64 = (21 << 20) as f64;
/// A worker's stack, and what its allocator keeps.
pub const THREAD_BYTES: u64 = 512 << 10;
/// It is the one account of memory: whatever a command keeps beside its solver is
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
    /// The most of that which may be used, if the user has said.
    pub stated_disk: Option<u64>,
    /// The plan is for another machine, so this one's speed does not count, nor its disk if one is stated.
    pub is_elsewhere: bool,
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
    /// Set if a method with several [solvers](super::Method::solvers) has no choice.
    pub only_solver: Option<Solver>,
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
            stated_disk: None,
            is_elsewhere: false,
            scratch: None,
            threads,
            wanted_threads: threads,
            ranks: 1,
            kernel,
            purpose,
            saves_state: purpose == Purpose::Table,
            state_form: None,
            only_solver: None,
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

    /// Only rank 0 saves.
    pub fn for_other_rank(self) -> Self {
        Self { saves_state: false, state_form: None, ..self }
    }

    pub fn allows_solver(self, solver: Solver) -> bool {
        self.only_solver.is_none_or(|only| only == solver)
    }

    /// What a job may use of the disk that holds `path`.
    pub fn free_disk(self, path: &Path) -> u64 {
        match self.stated_disk {
            Some(stated) if self.is_elsewhere => stated,
            stated => crate::system::free_disk(path).min(stated.unwrap_or(u64::MAX)),
        }
    }

    pub fn scratch_or_temporary(self) -> PathBuf {
        self.scratch.map_or_else(std::env::temp_dir, PathBuf::from)
    }

    /// Whether a solver that needs `bytes` leaves so much over that some may be traded for speed.
    pub fn has_room_to_spare(self, bytes: f64) -> bool {
        2.0 * self.with_huge_pages(bytes) <= self.memory() as f64
    }

    /// What such a solver then takes.
    pub fn with_huge_pages(self, bytes: f64) -> f64 {
        /// What a thread holds in huge pages that are partly filled.
        const BYTES_A_THREAD: f64 = (10 << 20) as f64;
        bytes + BYTES_A_THREAD * self.threads as f64
    }

    /// The same as the next, if there is room to spare beside this much.
    pub fn prefer_speed_beside(self, bytes: u64) {
        if self.has_room_to_spare(bytes as f64) {
            self.prefer_speed();
        }
    }

    /// Lets the allocator spend memory on speed.
    pub fn prefer_speed(self) {
        if self.may_keep_freed {
            crate::system::prefer_speed();
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Table,
    /// Only counts and digests are kept.
    Summaries,
    CountingMoves,
}

/// What the row method keeps between its fronts. A run resumes in the form that it saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StateForm {
    Strands,
    Lists,
}

impl StateForm {
    pub fn manner(self) -> &'static str {
        match self {
            Self::Strands => "with strands",
            Self::Lists => "with lists",
        }
    }
}

/// No two of these share their solving code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Solver {
    Sieve,
    Blocks,
    /// For bits or for values.
    Rows,
    /// For values.
    Moves,
    /// For solids, as is the next.
    Splitting,
    Marking,
}

impl Solver {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sieve => "sieve",
            Self::Blocks => "blocks",
            Self::Rows => "rows",
            Self::Moves => "looking up each move",
            Self::Splitting => "splitting",
            Self::Marking => "marking",
        }
    }
}
