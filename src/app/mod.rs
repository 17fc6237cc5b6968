//! The command line and the server: they read input, call the library, and render what it returns.

pub(crate) mod advice;
pub(crate) mod ask;
pub mod cli;

mod input;
pub(crate) mod render;
mod server;
