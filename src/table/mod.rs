//! The table on disk: its format, and reading and writing it. The only module that uses RocksDB.

pub mod check;
pub mod directory;
pub mod errors;
mod fault;
pub mod format;
mod handle;
pub mod identity;
pub mod info;
pub mod losing;
pub mod probe;
mod questions;
mod reads;
pub mod salvage;
pub mod store;
pub mod view;
pub mod writer;

pub use check::{check_records, corrupt_files, each_layer, inconsistent_stages};
pub use directory::{CHECKPOINT, MARKER, ManifestVersion, STAGING, has_generator, may_be_written};
pub use errors::{MissingPosition, Repair, TableError};
pub use format::{Edition, Header, LayerRecord};
pub(crate) use handle::Pinned;
pub use handle::Table;
pub use info::{Layer, whole_digest};
pub use losing::Filter;
pub use probe::map_all;
pub use salvage::Salvage;
pub use store::StoredFile;
pub use view::View;
pub use writer::unused_files;
