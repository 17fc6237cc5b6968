//! Carries a strand's segments from the head that makes them to the one that reads them, which may be close behind.

use crate::error::{Error, Result};
use crate::system::sync::{Arc, Condvar, Mutex, lock};
use std::collections::VecDeque;
use std::sync::PoisonError;

struct Shared<T> {
    queue: Mutex<Queue<T>>,
    changed: Condvar,
}

struct Queue<T> {
    items: VecDeque<T>,
    is_closed: bool,
    /// Waking nobody would still cost a system call.
    is_awaited: bool,
}

/// Dropping it closes the pipe.
pub struct Sender<T>(Arc<Shared<T>>);
pub struct Receiver<T>(Arc<Shared<T>>);

/// Unlike a standard channel, it takes little memory beyond its items, and they can be read without being taken.
pub fn pipe<T>(capacity: usize) -> (Sender<T>, Receiver<T>) {
    let queue = Queue { items: VecDeque::with_capacity(capacity), is_closed: false, is_awaited: false };
    let shared = Arc::new(Shared { queue: Mutex::new(queue), changed: Condvar::new() });
    (Sender(shared.clone()), Receiver(shared))
}

impl<T> Sender<T> {
    pub fn send(&self, item: T) {
        self.change(|queue| queue.items.push_back(item));
    }

    fn change(&self, change: impl FnOnce(&mut Queue<T>)) {
        let mut queue = lock(&self.0.queue);
        change(&mut queue);
        if std::mem::take(&mut queue.is_awaited) {
            drop(queue);
            self.0.changed.notify_one();
        }
    }
}

impl<T> Drop for Sender<T> {
    fn drop(&mut self) {
        self.change(|queue| queue.is_closed = true);
    }
}

impl<T> Receiver<T> {
    /// Waits for the next item. A sender that closes too soon has failed, and has the error to report.
    pub fn receive(&self) -> Result<T> {
        let mut queue = lock(&self.0.queue);
        while queue.items.is_empty() && !queue.is_closed {
            queue.is_awaited = true;
            queue = self.0.changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
        }
        queue.items.pop_front().ok_or_else(Error::cancelled)
    }

    /// Visits the items that have arrived.
    pub fn each(&self, visit: impl FnMut(&T) -> Result<()>) -> Result<()> {
        lock(&self.0.queue).items.iter().try_for_each(visit)
    }
}
