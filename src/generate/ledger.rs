//! Collects solved blocks and commits whole layers, in order, on a thread of its own.

use super::Progress;
use super::shelf::{Shelf, Shelved};
use crate::error::{Error, ErrorKind, Result};
use crate::index::Extent;
use crate::index::digest::Tally;
use crate::system::lock;
use crate::table::chunk::{self, Chunk};
use crate::table::format::{self, Key, LayerRecord};
use crate::table::view::View;
use crate::{system, text};
use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Layers that finish this close together share a commit, so that small layers do not each cost a file.
const GATHERING: Duration = Duration::from_millis(40);
const MAX_WAITING_LAYERS: usize = 1 << 14;
/// What a waiting block costs in memory besides its bytes.
pub const BYTES_PER_BLOCK: u64 = 160;

/// A block's losses, ready to store.
#[derive(bincode::Encode, bincode::Decode)]
pub struct Coded {
    layer: u32,
    block: u64,
    tally: Tally,
    bytes: Vec<u8>,
}

impl Coded {
    pub fn new(extent: Extent, shift: u32, losing: impl ExactSizeIterator<Item = u64>, tally: Tally) -> Self {
        Self { layer: extent.layer, block: extent.block, tally, bytes: chunk::encode_block(losing, extent.size, shift) }
    }
}

type Entry<'a> = Arc<(Tally, Shelved<'a, u8>)>;
/// Blocks stay here, by layer, until they can be read from the table.
type Waiting<'a> = Mutex<BTreeMap<u32, BTreeMap<u64, Entry<'a>>>>;

pub struct Ledger<'a, 's> {
    pub view: &'a View,
    shelf: &'s Shelf,
    waiting: &'a Waiting<'s>,
    finished_layers: SyncSender<u32>,
}

/// Runs `solve` with a ledger, and returns once all the layers that it closed are committed.
pub fn with_ledger(
    view: &View,
    shelf: &Shelf,
    progress: &dyn Progress,
    solve: impl FnOnce(&Ledger<'_, '_>) -> Result<()>,
) -> Result<()> {
    let waiting = &Waiting::default();
    let (finished_layers, receiver) = sync_channel(MAX_WAITING_LAYERS);
    std::thread::scope(|scope| {
        let writer = scope.spawn(move || commit_layers(view, waiting, &receiver, progress));
        let solved = solve(&Ledger { view, shelf, waiting, finished_layers });
        writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(solved)
    })
}

impl Ledger<'_, '_> {
    pub fn add(&self, coded: Coded) -> Result<()> {
        let entry = Arc::new((coded.tally, self.shelf.put(coded.bytes)?));
        lock(self.waiting).entry(coded.layer).or_default().insert(coded.block, entry);
        Ok(())
    }

    pub fn code_and_add(&self, extent: Extent, losing: &[u64], tally: Tally) -> Result<()> {
        self.add(Coded::new(extent, self.view.index.chunk_shift(), losing.iter().copied(), tally))
    }

    /// Hands over a layer, all of whose blocks have been added.
    pub fn close(&self, layer: u32) -> Result<()> {
        // The writer's own error is the one that is reported.
        self.finished_layers.send(layer).map_err(|_| Error::new(ErrorKind::Io, "the table's writer has stopped"))
    }

    /// The losing indexes of a block that is solved, whether or not it is committed yet.
    pub fn losing(&self, extent: Extent) -> Result<Vec<u64>> {
        let entry = lock(self.waiting).get(&extent.layer).and_then(|blocks| blocks.get(&extent.block).cloned());
        let Some(entry) = entry else {
            return self.view.losing(extent);
        };
        let (span, mut losing) = (1 << self.view.index.chunk_shift(), Vec::new());
        for (number, bytes) in (0..).zip(chunk::chunks_of(&entry.1.read(0)?)) {
            let decoded = Chunk::new(bytes).and_then(|chunk| chunk.decode(number * span, span, &mut losing));
            decoded.map_err(|_| Error::new(ErrorKind::Io, "a scratch file was changed. Run the same command again"))?;
        }
        Ok(losing)
    }
}

fn commit_layers(view: &View, waiting: &Waiting<'_>, finished: &Receiver<u32>, progress: &dyn Progress) -> Result<()> {
    while let Ok(first) = finished.recv() {
        let deadline = Instant::now() + GATHERING;
        let more =
            std::iter::from_fn(|| finished.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok());
        let layers: Vec<u32> = [first].into_iter().chain(more).take(MAX_WAITING_LAYERS).collect();
        let bytes =
            layers.iter().map(|layer| lock(waiting)[layer].values().map(|entry| entry.1.len() as u64).sum::<u64>());
        check_room(view, first, bytes.sum())?;
        view.store.commit(|put| {
            for &layer in &layers {
                let blocks = lock(waiting)[&layer].clone();
                for (&block, entry) in &blocks {
                    for (number, bytes) in (0..).zip(chunk::chunks_of(&entry.1.read(0)?)) {
                        put(view.key(layer, block, number), bytes)?;
                    }
                }
                let record = LayerRecord {
                    positions: view.index.positions(layer),
                    tally: blocks.values().map(|entry| entry.0).sum(),
                };
                put(Key::record(view.edition.number, layer), &format::encode(record))?;
            }
            Ok(())
        })?;
        layers.iter().for_each(|layer| drop(lock(waiting).remove(layer)));
        progress.committed(layers[layers.len() - 1]);
    }
    Ok(())
}

/// RocksDB cannot go on after it meets a full disk, so stop just before.
fn check_room(view: &View, layer: u32, bytes: u64) -> Result<()> {
    let (needed, free) = (bytes + bytes / 8 + (128 << 10), system::free_disk(&view.store.path));
    if free >= needed {
        return Ok(());
    }
    let message = format!(
        "the disk that holds {} is full: the commit from layer {layer} needs {}, and {} is free. Earlier layers are safe: free some space, then run the same command again",
        view.store.path.display(),
        text::bytes(needed),
        text::bytes(free)
    );
    Err(Error::new(ErrorKind::Resources, message))
}
