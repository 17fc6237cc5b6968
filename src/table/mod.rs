//! The table on disk: its format, and reading and writing it. The only module that uses RocksDB.

pub mod chunk;
pub mod format;
mod handle;
pub mod losing;
pub mod probe;
pub mod store;
pub mod view;
pub mod writer;

pub use handle::Table;
