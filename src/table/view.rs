//! Reads one edition of a table, as far as it was committed when it was opened.

use super::chunk::{Chunk, Malformed};
use super::format::{self, Edition, Key, LayerRecord};
use super::store::{Cursor, Fault, Store, no_table};
use crate::error::{Error, ErrorKind, Result};
use crate::index::bound::{Bound, Game};
use crate::index::{Extent, Numbering, Slot};
use crate::text::shell_word;
use std::path::Path;
use std::sync::Arc;

pub struct View {
    pub store: Arc<Store>,
    pub edition: Edition,
    pub index: Arc<Numbering>,
    /// Layers 1 to this are committed.
    pub layers: u32,
}

impl From<Malformed> for Fault {
    fn from(_: Malformed) -> Self {
        Self("a chunk is malformed".into())
    }
}

impl View {
    pub fn open(path: &Path, cache_bytes: usize) -> Result<Self> {
        let store = Store::open_reader(path, cache_bytes)?;
        let (_, header) = store.header()?.ok_or_else(|| no_table(path))?;
        Self::new(Arc::new(store), header.current)
    }

    pub fn new(store: Arc<Store>, edition: Edition) -> Result<Self> {
        let index = Arc::new(edition.layout.numbering(&edition.bound)?);
        let last_layer = edition.bound.last_layer();
        let last_keys = store.files().into_iter().map(|file| file.last).filter(|key| key.edition == edition.number);
        let written = last_keys.map(|key| key.layer).max().unwrap_or(0).min(last_layer);
        let layers = (written + 1..=last_layer).find(|&layer| index.positions(layer) > 0).unwrap_or(last_layer + 1) - 1;
        Ok(Self { store, edition, index, layers })
    }

    pub fn bound(&self) -> &Bound {
        &self.edition.bound
    }

    pub fn is_complete(&self) -> bool {
        self.layers == self.bound().last_layer()
    }

    /// The committed layers that have positions.
    pub fn stored_layers(&self) -> impl Iterator<Item = u32> {
        (1..=self.layers).filter(|&layer| self.index.positions(layer) > 0)
    }

    /// About how many moves a stored position has.
    pub fn mean_moves(&self) -> u64 {
        let layers = self.stored_layers().map(|layer| (f64::from(layer), self.index.positions(layer) as f64));
        let (squares, positions) =
            layers.fold((0.0, 0.0), |sum, (layer, count)| (sum.0 + layer * count, sum.1 + count));
        let mean = squares / f64::max(positions, 1.0);
        (if self.bound().game == Game::Yucky { 2.0 * mean.sqrt() } else { mean }) as u64 + 1
    }

    pub fn bytes(&self) -> u64 {
        self.store.files().iter().filter(|file| file.first.edition == self.edition.number).map(|file| file.bytes).sum()
    }

    /// The command that makes a table of `bound` in this place.
    pub fn generate_command(&self, bound: &Bound) -> String {
        format!("chomp generate {bound} --table {}", shell_word(&self.store.path))
    }

    /// The error for a fault in `layer`. `repair` is the flag that mends it.
    pub fn damage(&self, layer: u32, cause: &str, repair: &str) -> Error {
        let (path, command) = (self.store.path.display(), self.generate_command(self.bound()));
        let message =
            format!("the table at {path} is damaged in layer {layer}: {cause}. To repair it, run: {command} {repair}");
        Error::new(ErrorKind::Damaged, message)
    }

    pub fn fault(&self, layer: u32, fault: Fault) -> Error {
        fault.outside_cause(&self.store.path).unwrap_or_else(|| self.damage(layer, &fault.0, "--repair"))
    }

    pub fn key(&self, layer: u32, block: u64, chunk: u64) -> Key {
        Key { edition: self.edition.number, layer, block, chunk: chunk as u32 }
    }

    fn value<T>(&self, key: Key, read: impl FnOnce(&[u8]) -> Result<T, Fault>) -> Result<T> {
        let value = self.store.get(key, read).and_then(|value| value.unwrap_or_else(|| Err(Fault::missing(key))));
        value.map_err(|fault| self.fault(key.layer, fault))
    }

    /// The slot must be in a committed layer.
    pub fn is_losing(&self, slot: Slot) -> Result<bool> {
        let shift = self.index.chunk_shift();
        let offset = (slot.index & ((1 << shift) - 1)) as u32;
        self.value(self.key(slot.layer, slot.block, slot.index >> shift), |bytes| {
            Ok(Chunk::new(bytes)?.contains(offset)?)
        })
    }

    pub fn record(&self, layer: u32) -> Result<LayerRecord> {
        self.value(Key::record(self.edition.number, layer), decode_record)
    }

    /// A block's losing indexes, in order.
    pub fn losing(&self, extent: Extent) -> Result<Vec<u64>> {
        let [first, end] = [extent.block, extent.block + 1].map(|block| self.key(extent.layer, block, 0));
        self.next_block(&mut self.store.cursor(first, end), extent)
    }

    /// Reads a whole layer in one pass, which also finds any entry that is missing or extra.
    pub fn read_layer(&self, layer: u32, mut visit: impl FnMut(Extent, Vec<u64>) -> Result<()>) -> Result<LayerRecord> {
        let edition = self.edition.number;
        let mut cursor = self.store.cursor(Key::first(edition, layer), Key::first(edition, layer + 1));
        for extent in self.index.extents(layer) {
            visit(extent, self.next_block(&mut cursor, extent)?)?;
        }
        cursor.expect(Key::record(edition, layer)).and_then(decode_record).map_err(|fault| self.fault(layer, fault))
    }

    fn next_block(&self, cursor: &mut Cursor<'_>, extent: Extent) -> Result<Vec<u64>> {
        let span = 1 << self.index.chunk_shift();
        let mut losing = Vec::new();
        let read = (0..extent.size.div_ceil(span)).try_for_each(|chunk| {
            let bytes = cursor.expect(self.key(extent.layer, extent.block, chunk))?;
            Ok(Chunk::new(bytes)?.decode(chunk * span, span.min(extent.size - chunk * span), &mut losing)?)
        });
        read.map(|()| losing).map_err(|fault| self.fault(extent.layer, fault))
    }

    /// The first layer in a file that is lost or has the wrong length. It reads no file, so it is quick.
    pub fn first_lost_layer(&self) -> Option<u32> {
        let mut files = self.store.files().into_iter().filter(|file| file.first.edition == self.edition.number);
        files
            .find(|file| !file.path.metadata().is_ok_and(|found| found.len() == file.bytes))
            .map(|file| file.first.layer)
    }
}

fn decode_record(bytes: &[u8]) -> Result<LayerRecord, Fault> {
    format::decode(bytes).ok_or_else(|| Fault("its record is malformed".into()))
}
