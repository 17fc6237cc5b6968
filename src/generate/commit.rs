//! Commits closed stages to the table, in order, on a thread of its own.

use super::backlog::Backlog;
use super::coverage::Coverage;
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::method::stages::Address;
use crate::method::{BlockName, MAX_WAITING_STAGES, SpillStore, chunks_of};
use crate::progress::Progress;
use crate::run::collector::{Bytes, Held};
use crate::run::{BlockCollector, ClosedStage, LayerCounts, Solve};
use crate::system::{self, lock};
use crate::table::{LayerRecord, View};
use crate::{coding, text};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

/// Stages that finish this close together share a commit, so that small ones do not each cost a file.
const GATHERING: Duration = Duration::from_millis(40);

enum Message {
    ClosedStage(ClosedStage),
    /// Answer once all before this is stored.
    Settle(SyncSender<()>),
}

/// Runs `solve` with a collector, and returns once every stage that it closed is stored. Those in `coverage` are already.
pub fn with_collector(
    view: &View,
    coverage: &Coverage,
    spill_store: &SpillStore,
    counts: &Mutex<LayerCounts>,
    progress: &dyn Progress,
    solve: Solve<'_>,
) -> Result<()> {
    let block_bytes = crate::table::store::block_bytes_for(view.method.size().bytes);
    let held = &Held::default();
    let backlog = &Backlog::default();
    let (sender, receiver) = sync_channel(MAX_WAITING_STAGES / 2);
    std::thread::scope(|scope| {
        let committer =
            scope.spawn(move || Committer { view, coverage, held, backlog, progress, block_bytes }.run(&receiver));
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
                sender.send(Message::ClosedStage(closed)).map_err(|_| stopped())?;
                if backlog.fits(spill_store.spare_bytes()) { Ok(()) } else { settle() }
            };
            let stages = &*view.method;
            let sink = BlockCollector { stages, spill_store, held: Some(held), history: Some(view), on_close, counts };
            solve(&sink, &settle)
        };
        committer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(solved)
    })
}

struct Committer<'a, 's> {
    view: &'a View,
    coverage: &'a Coverage,
    held: &'a Held<'s>,
    backlog: &'a Backlog,
    block_bytes: usize,
    progress: &'a dyn Progress,
}

impl<'s> Committer<'_, 's> {
    fn run(&self, messages: &Receiver<Message>) -> Result<()> {
        while let Ok(first) = messages.recv() {
            let deadline = Instant::now() + GATHERING;
            let mut stages = Vec::new();
            let mut next = Some(first);
            while let Some(Message::ClosedStage(closed)) = next {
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

    fn store(&self, stages: &[ClosedStage]) -> Result<()> {
        let Some(last) = stages.last() else { return Ok(()) };
        let new: Vec<&ClosedStage> = stages.iter().filter(|closed| !self.coverage.has(closed.stage)).collect();
        let gap = |closed: &ClosedStage| self.coverage.files_before(closed.stage);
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

    fn commit(&self, stages: &[&ClosedStage]) -> Result<()> {
        let view = self.view;
        let blocks = stages.iter().flat_map(|closed| self.blocks(closed.stage));
        self.check_room(blocks.map(|(_, bytes)| bytes.len() as u64).sum())?;
        view.store.commit(self.block_bytes, |put| {
            for closed in stages {
                for (name, bytes) in self.blocks(closed.stage) {
                    for (number, chunk) in (0..).zip(chunks_of(&bytes.read(0)?)) {
                        put(view.key(name, number), chunk)?;
                    }
                }
                for &(layer, summary) in &closed.layers {
                    let record = LayerRecord { positions: view.method.positions(layer), summary };
                    put(view.record_key(layer), &coding::encode(record))?;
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
            "the disk that holds {} is full: the next commit needs {}, and {} is free",
            path.display(),
            text::bytes(needed),
            text::bytes(free)
        );
        Err(Error::with_remedy(ErrorKind::Resources, message, Remedy::FreeDisk))
    }
}
