//! The table on disk: its format, and reading and writing it. The only module that uses RocksDB.

pub mod bulk;
pub mod check;
pub mod directory;
mod fault;
pub mod format;
mod handle;
pub mod identity;
pub mod info;
pub mod losing;
pub mod probe;
pub mod salvage;
pub mod store;
pub mod trouble;
mod values;
pub mod view;
pub mod writer;

#[cfg(feature = "app")]
pub(crate) use handle::Pinned;
pub use handle::Table;
