//! What keeps one client from holding the server's threads or memory.

use crate::progress::Progress;
use axum::body::Bytes;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub const MAX_CONNECTIONS: usize = 512;
pub const MAX_URL: usize = 4096;
pub const MAX_HEAD: usize = 128 << 10;
pub const MAX_BODY: usize = 256 << 10;
pub const MAX_BATCH: usize = 1000;
pub const MAX_REPLY: usize = 64 << 20;
/// Every move is looked up and listed.
pub const MAX_MOVES: u64 = 250_000;
/// The positions of a batch that are looked up together.
pub const LOT: usize = 50;
pub const MAX_SOLVING_BYTES: u64 = 128 << 20;
/// Of bars or of layers, in one reply.
pub const MAX_ITEMS: usize = 600_000;
const MAX_UNSENT_BYTES: usize = 192 << 20;
/// Smaller replies are bounded by the number of connections.
const LEAST_COUNTED_REPLY: usize = 128 << 10;

/// Tells a job that nobody waits for it any more.
#[derive(Default)]
pub struct Abandoned(AtomicBool);

impl Progress for Abandoned {
    fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// A request's future holds this. It is dropped when the time is up or the client has gone.
#[derive(Default)]
pub struct Waiting(pub Arc<Abandoned>);

impl Drop for Waiting {
    fn drop(&mut self) {
        self.0.0.store(true, Relaxed);
    }
}

/// Counts the bytes of replies that their clients have yet to read.
pub struct Unsent(Arc<Semaphore>);

struct Counted {
    body: String,
    _room: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        self.body.as_bytes()
    }
}

impl Unsent {
    pub fn new() -> Self {
        Self(Arc::new(Semaphore::new(MAX_UNSENT_BYTES)))
    }

    /// `None` if there is no room for the body.
    pub fn admit(&self, body: String) -> Option<Bytes> {
        let counted = if body.len() < LEAST_COUNTED_REPLY { 0 } else { body.len().try_into().ok()? };
        Some(Bytes::from_owner(Counted { body, _room: self.0.clone().try_acquire_many_owned(counted).ok()? }))
    }
}
