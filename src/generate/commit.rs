//! Commits closed stages to the table, in order, on a thread of its own.

use super::backlog::Backlog;
use super::coverage::Coverage;
use super::ledger::{Accounts, Bytes, Closed, Held, Ledger};
use crate::error::{Error, ErrorKind, Result};
use crate::method::chunk::chunks_of;
use crate::method::cost::MAX_WAITING_STAGES;
use crate::method::shelf::Shelf;
use crate::method::stages::{Address, BlockName};
use crate::progress::Progress;
use crate::system::{self, lock};
use crate::table::format::{self, LayerRecord};
use crate::table::view::View;
use crate::text;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

/// Stages that finish this close together share a commit, so that small ones do not each cost a file.
const GATHERING: Duration = Duration::from_millis(40);

/// Returns once every stage that has been closed is stored.
pub type Settle<'a> = &'a (dyn Fn() -> Result<()> + Sync);

enum Message {
    Closed(Closed),
    /// Answer once all before this is stored.
    Settle(SyncSender<()>),
}

/// Runs `solve` with a ledger, and returns once every stage that it closed is stored. Those in `coverage` are already.
pub fn with_ledger(
    view: &View,
    coverage: &Coverage,
    shelf: &Shelf,
    accounts: &Mutex<Accounts>,
    progress: &dyn Progress,
    solve: impl FnOnce(&Ledger<'_, '_>, Settle<'_>) -> Result<()>,
) -> Result<()> {
    let held = &Held::default();
    let backlog = &Backlog::default();
    let (sender, receiver) = sync_channel(MAX_WAITING_STAGES / 2);
    std::thread::scope(|scope| {
        let committer = scope.spawn(move || Committer { view, coverage, held, backlog, progress }.run(&receiver));
        let solved = {
            // The committer's own error is the one that is reported.
            let stopped = || Error::new(ErrorKind::Io, "the table's writer has stopped");
            // The committer ends when this is dropped.
            let sender = sender;
            let settle = || {
                let (answer, answered) = sync_channel(1);
                sender.send(Message::Settle(answer)).ok().and_then(|()| answered.recv().ok()).ok_or_else(stopped)
            };
            let on_close = &|closed| {
                backlog.add(&closed);
                sender.send(Message::Closed(closed)).map_err(|_| stopped())?;
                if backlog.fits(shelf.spare_bytes()) { Ok(()) } else { settle() }
            };
            let stages = &*view.method;
            solve(&Ledger { stages, shelf, held: Some(held), history: Some(view), on_close, accounts }, &settle)
        };
        committer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(solved)
    })
}

struct Committer<'a, 's> {
    view: &'a View,
    coverage: &'a Coverage,
    held: &'a Held<'s>,
    backlog: &'a Backlog,
    progress: &'a dyn Progress,
}

impl<'s> Committer<'_, 's> {
    fn run(&self, messages: &Receiver<Message>) -> Result<()> {
        while let Ok(first) = messages.recv() {
            let deadline = Instant::now() + GATHERING;
            let mut stages = Vec::new();
            let mut next = Some(first);
            while let Some(Message::Closed(closed)) = next {
                stages.push(closed);
                let wait = || messages.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
                next = (stages.len() < MAX_WAITING_STAGES / 2).then(wait).flatten();
            }
            self.store(&stages)?;
            if let Some(Message::Settle(answer)) = next {
                let _ = answer.send(());
            }
        }
        Ok(())
    }

    fn store(&self, stages: &[Closed]) -> Result<()> {
        let Some(last) = stages.last() else { return Ok(()) };
        let new: Vec<&Closed> = stages.iter().filter(|closed| !self.coverage.has(closed.stage)).collect();
        let gap = |closed: &Closed| self.coverage.files_before(closed.stage);
        new.chunk_by(|a, b| gap(a) == gap(b)).try_for_each(|stages| self.commit(stages))?;
        let mut held = lock(self.held);
        let later = held.split_off(&Address::first_of(last.stage + 1));
        let stored = std::mem::replace(&mut *held, later);
        drop((held, stored));
        stages.iter().for_each(|closed| self.backlog.remove(closed));
        if let Some(&(layer, _)) = stages.iter().flat_map(|closed| &closed.layers).next_back() {
            self.progress.committed(layer);
        }
        Ok(())
    }

    fn blocks(&self, stage: u32) -> Vec<(BlockName, Bytes<'s>)> {
        let addresses = Address::first_of(stage)..Address::first_of(stage + 1);
        lock(self.held).range(addresses).map(|(_, block)| block.clone()).collect()
    }

    fn commit(&self, stages: &[&Closed]) -> Result<()> {
        let view = self.view;
        let blocks = stages.iter().flat_map(|closed| self.blocks(closed.stage));
        self.check_room(blocks.map(|(_, bytes)| bytes.len() as u64).sum())?;
        view.store.commit(|put| {
            for closed in stages {
                for (name, bytes) in self.blocks(closed.stage) {
                    for (number, chunk) in (0..).zip(chunks_of(&bytes.read(0)?)) {
                        put(view.key(name, number), chunk)?;
                    }
                }
                for &(layer, tally) in &closed.layers {
                    let record = LayerRecord { positions: view.method.positions(layer), tally };
                    put(view.record_key(layer), &format::encode(record))?;
                }
            }
            Ok(())
        })
    }

    /// RocksDB cannot go on after it meets a full disk, so stop just before.
    fn check_room(&self, bytes: u64) -> Result<()> {
        let path = &self.view.store.path;
        let needed = bytes + bytes / 8 + (128 << 10);
        let free = system::free_disk(path);
        if free >= needed {
            return Ok(());
        }
        let message = format!(
            "the disk that holds {} is full: the next commit needs {}, and {} is free. Committed layers are safe: free some space, then run the same command again",
            path.display(),
            text::bytes(needed),
            text::bytes(free)
        );
        Err(Error::new(ErrorKind::Resources, message))
    }
}
