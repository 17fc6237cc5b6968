//! One job, whoever asks for it: its forecast, its threads, its checkpoints, its cluster and its progress.

pub mod assembly;
pub mod checkpoint;
pub mod cluster;
pub mod collector;
#[cfg(feature = "mpi")]
pub mod follower;
pub mod forecast;
#[cfg(feature = "mpi")]
pub mod mpi;
pub mod options;
mod pace;
pub mod progress_file;
pub mod threads;
pub mod time_left;
pub mod unstored;

pub use assembly::{Assembly, Solve};
pub use checkpoint::{CheckpointLock, CheckpointPlace, CheckpointState, Saved, Saver};
pub use collector::{BlockCollector, ClosedStage, History, LayerCounts, SearchResults};
pub use forecast::{Forecast, choose_to_fit};
pub use options::Options;
pub use progress_file::with_progress_file;
pub use threads::in_pool;
pub use time_left::{TICK, TimeLeft};
pub use unstored::Unstored;
