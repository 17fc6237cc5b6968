//! What keeps one client from holding the server's threads or memory.

use crate::progress::Progress;
use axum::body::Bytes;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub const MAX_URL: usize = 4096;
pub const MAX_HEAD: usize = 128 << 10;
pub const MAX_BODY: usize = 256 << 10;
pub const MAX_BATCH: usize = 1000;
pub const MAX_REPLY: usize = 64 << 20;
/// Every move is looked up and listed.
pub const MAX_MOVES: u64 = 250_000;
/// In all the positions of a batch. A short text can stand for a million.
pub const MAX_ROWS: u64 = 2_000_000;
/// The positions of a batch that are looked up together.
pub const LOT: usize = 50;
pub const MAX_SOLVING_BYTES: u64 = 128 << 20;
/// Of bars or of layers, in one reply.
pub const MAX_ITEMS: usize = 600_000;
const MAX_UNSENT_BYTES: usize = 192 << 20;
/// Smaller replies are bounded by the number of connections.
const LEAST_COUNTED_REPLY: usize = 128 << 10;

/// How many costly requests are worked on at once, however many cores there are.
pub const MAX_COSTLY: usize = 8;

/// The table may have half of the open files, and more while they are being read.
pub fn max_connections() -> usize {
    (crate::system::open_file_limit() / 4).clamp(1, 512) as usize
}

/// Costly requests wait in a queue of their own, so that cheap ones never wait behind them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cost {
    Cheap,
    Costly,
}

impl Cost {
    /// Of looking some positions up. It goes by their text, since parsing that may be the costly part.
    pub fn of(texts: &[String], may_solve: bool) -> Self {
        const MOST_CHEAP_BYTES: usize = 512;
        const LARGEST_CHEAP_NUMBER: u32 = 200;
        let is_small =
            |number: &str| number.is_empty() || number.parse().is_ok_and(|number: u32| number <= LARGEST_CHEAP_NUMBER);
        let has_small_numbers = |text: &String| text.split(|symbol: char| !symbol.is_numeric()).all(is_small);
        let is_short = texts.iter().map(String::len).sum::<usize>() <= MOST_CHEAP_BYTES;
        if !may_solve && is_short && texts.iter().all(has_small_numbers) { Self::Cheap } else { Self::Costly }
    }
}

/// Tells a job that nobody waits for it any more.
#[derive(Default)]
pub struct Abandoned(
    /// Relaxed: nothing else is handed over with it.
    AtomicBool,
);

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
