//! Tests of the library and the binary from outside. They share one executable, since linking RocksDB is slow.

mod aims;
mod answers;
mod atlas;
mod bulk;
mod checkpoints;
mod checks;
#[cfg(feature = "mpi")]
mod cluster;
mod command_line;
mod copies;
mod damage;
mod docs;
mod durability;
mod failures;
mod figures;
mod files;
mod format;
mod layout;
mod library;
mod limits;
mod lists;
mod machine;
mod memory;
mod naive;
mod notation;
mod other_processor;
#[path = "../common/plain_values.rs"]
mod plain_values;
mod play;
mod relatives;
mod released;
mod research;
mod results;
mod rows;
mod search;
mod server;
mod stopping;
mod support;
mod sureness;
mod values;
mod whole;
