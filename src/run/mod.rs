//! One job, whoever asks for it: its forecast, its threads, its checkpoints, its cluster and its progress.

pub mod checkpoint;
pub mod cluster;
pub mod collector;
#[cfg(feature = "mpi")]
pub mod follower;
pub mod forecast;
mod job;
#[cfg(feature = "mpi")]
pub mod mpi;
pub mod options;
mod pace;
mod readings;
pub mod threads;
pub mod time_left;

pub use checkpoint::{CheckpointLock, CheckpointPlace, CheckpointState, Saved, Saver};
pub use collector::{BlockCollector, ClosedStage, History, LayerCounts, SearchResults};
pub use forecast::{Forecast, choose_to_fit};
pub use job::{PlannedJob, Solve, Surroundings};
pub use options::Options;
pub use readings::{Reading, with_readings};
pub use threads::in_pool;
pub use time_left::{TICK, TimeLeft};
