//! Reads one edition of a table, as far as it was committed when it was opened.

use super::errors::{Repair, TableError};
use super::fault::Fault;
use super::format::{Edition, Header, Key, LayerRecord};
use super::store::{Cursor, Store, StoredFile};
use crate::coding;
use crate::error::{Error, Result};
use crate::error::{ErrorKind, Remedy};
use crate::game::Values;
use crate::game::{Bound, LossSummary};
use crate::method::{
    Bits, BlockName, BlockRange, ChosenMethod, Content, Decode, Encoding, Location, Method, Population, layers_through,
};
use crate::method::{Malformed, Pairs};
use crate::run::History;
use std::path::Path;
use std::sync::{Arc, OnceLock};

pub struct View {
    pub store: Arc<Store>,
    pub edition: Edition,
    pub method: Arc<dyn Method>,
    /// Layers 1 to this are committed.
    pub layers: u32,
    values_edition: Option<Edition>,
    values: OnceLock<Result<Option<Box<View>>>>,
}

impl View {
    /// Messages call the directory `path`.
    pub fn open(directory: &Path, path: &Path, cache_bytes: usize) -> Result<Self> {
        let store = Store::open_reader_in(directory, path, cache_bytes)?;
        let header = store.header()?.ok_or_else(|| Error::no_table(path))?;
        Ok(Self { values_edition: header.values, ..Self::new(Arc::new(store), header.current)? })
    }

    pub fn new(store: Arc<Store>, edition: Edition) -> Result<Self> {
        let method = edition.layout.method(&edition.bound)?;
        Ok(Self::with_method(store, edition, method))
    }

    pub fn with_method(store: Arc<Store>, edition: Edition, method: Arc<dyn Method>) -> Self {
        let mut view = Self { store, edition, method, layers: 0, values_edition: None, values: OnceLock::new() };
        let written = view.files().last().map_or(0, |file| file.last.stage);
        view.layers = layers_through(&*view.method, view.next_stage(written).map_or(u32::MAX, |next| next - 1));
        view
    }

    /// The first stage after this one that has positions.
    fn next_stage(&self, stage: u32) -> Option<u32> {
        (stage + 1..=self.method.last_stage()).find(|&next| self.method.stage_positions(next) > 0)
    }

    /// The table's values, if it has any. Their index is built at the first call.
    pub fn values(&self) -> Result<Option<&View>> {
        let open = || {
            self.values_edition.clone().map(|edition| Self::new(self.store.clone(), edition).map(Box::new)).transpose()
        };
        self.values.get_or_init(open).as_ref().map(Option::as_deref).map_err(Error::clone)
    }

    pub fn content(&self) -> Content {
        self.method.profile().content
    }

    /// The edition that holds this content, for a job that needs it.
    pub fn part(&self, content: Content) -> Result<&View> {
        match content {
            Content::Bits => Ok(self),
            Content::Values => self.values()?.ok_or_else(|| self.no_values()),
        }
    }

    /// The bits, then any values.
    pub fn parts(&self) -> Result<impl Iterator<Item = &View>> {
        Ok([self].into_iter().chain(self.values()?))
    }

    pub fn header(&self) -> Result<Header> {
        self.store.header()?.ok_or_else(|| Error::no_table(&self.store.path))
    }

    pub fn bound(&self) -> &Bound {
        &self.edition.bound
    }

    pub fn chosen_method(&self) -> ChosenMethod {
        ChosenMethod { bound: self.bound().clone(), layout: self.edition.layout.clone(), method: self.method.clone() }
    }

    pub fn is_complete(&self) -> bool {
        self.layers == self.bound().last_layer()
    }

    /// The committed layers that have positions.
    pub fn stored_layers(&self) -> impl Iterator<Item = u32> {
        (1..=self.layers).filter(|&layer| self.method.positions(layer) > 0)
    }

    /// About how many moves a position has.
    pub fn mean_moves(&self) -> u64 {
        let mean = Population::up_to(&*self.method, self.layers.max(1)).mean_squares;
        (if self.bound().is_yucky() { 2.0 * mean.sqrt() } else { mean }) as u64 + 1
    }

    /// About the memory for one thread to hold the largest block, both coded and as indexes.
    pub fn block_bytes(&self) -> u64 {
        /// Blocks are uneven in their share of losses, and a list grows by doubling.
        const MARGIN: f64 = 2.0;
        let largest_layer = self.stored_layers().max_by_key(|&layer| self.method.positions(layer));
        let block_ranges = largest_layer.map(|layer| self.method.block_ranges(layer)).unwrap_or_default();
        let stored = block_ranges.iter().filter(|range| self.method.unstored_chunk(range.name()).is_none());
        let bits = stored.map(|range| range.size).max().unwrap_or(0) as f64;
        let size = self.method.size();
        let decoded = self.content().decoded_bytes(size);
        (bits * (size.bytes + decoded) / size.bits * MARGIN) as u64
    }

    /// The edition's files, in order.
    pub fn files(&self) -> Vec<StoredFile> {
        self.store.files().into_iter().filter(|file| file.first.edition == self.edition.number).collect()
    }

    pub fn damage(&self, layer: u32, finding: impl Into<String>, repair: Repair) -> Error {
        let path = self.store.path.clone();
        let bound = self.bound().clone();
        TableError::Damaged { path, bound, layer, finding: finding.into(), repair, content: self.content() }
            .into_error()
    }

    pub(super) fn fault(&self, layer: u32, fault: Fault) -> Error {
        fault.into_error(&self.store.path, |finding| self.damage(layer, finding, Repair::CheckFiles))
    }

    pub fn key(&self, block: BlockName, chunk: u64) -> Key {
        Key::chunk(self.edition.number, &*self.method, block, chunk)
    }

    pub fn record_key(&self, layer: u32) -> Key {
        Key::record(self.edition.number, &*self.method, layer)
    }

    fn value<T>(&self, layer: u32, key: Key, read: impl FnOnce(&[u8]) -> Result<T, Fault>) -> Result<T> {
        let value = self.store.get(key, read).and_then(|value| value.unwrap_or_else(|| Err(Fault::missing(key))));
        value.map_err(|fault| self.fault(layer, fault))
    }

    pub(super) fn chunk<T>(
        &self,
        block: BlockName,
        chunk: u64,
        read: impl FnOnce(&[u8]) -> Result<T, Malformed>,
    ) -> Result<T> {
        match self.method.unstored_chunk(block) {
            Some(bytes) => read(&bytes).map_err(|fault| self.fault(block.layer, fault.into())),
            None => self.value(block.layer, self.key(block, chunk), |bytes| Ok(read(bytes)?)),
        }
    }

    /// The location must be in a committed layer, and `E` must be the encoding of this edition's content.
    pub fn item<E: Encoding>(&self, location: Location) -> Result<E::Item> {
        let shift = self.method.chunk_shift();
        let offset = (location.index & ((1 << shift) - 1)) as u32;
        self.chunk(location.name(), location.index >> shift, |chunk| E::item(chunk, offset))
    }

    /// The values of a shape, or `None` if the table has none for it.
    pub fn values_of(&self, shape: &[u32]) -> Result<Option<Values>> {
        let Some(part) = self.values()? else { return Ok(None) };
        let location = part.method.locate(shape).filter(|location| location.layer <= part.layers);
        location.map(|location| part.item::<Pairs>(location)).transpose()
    }

    pub fn no_values(&self) -> Error {
        let message = format!("the table at {} has no values", self.store.path.display());
        Error::with_remedy(ErrorKind::NotInTable, message, Remedy::AddValues)
    }

    pub fn record(&self, layer: u32) -> Result<LayerRecord> {
        self.value(layer, self.record_key(layer), decode_record)
    }

    pub fn block<E: Encoding>(&self, range: BlockRange) -> Result<E::Block> {
        self.decoded::<E>(range, &self.coded(range)?)
    }

    fn decoded<E: Encoding>(&self, range: BlockRange, block: &[u8]) -> Result<E::Block> {
        E::block(block, range.size, self.method.chunk_shift()).map_err(|fault| self.fault(range.layer, fault.into()))
    }

    /// A block's chunks, each after its length.
    fn coded(&self, range: BlockRange) -> Result<Vec<u8>> {
        if let Some(chunk) = self.method.unstored_chunk(range.name()) {
            let chunks = range.size.div_ceil(1 << self.method.chunk_shift());
            return Ok([&(chunk.len() as u32).to_le_bytes()[..], &chunk].concat().repeat(chunks as usize));
        }
        let first = self.key(range.name(), 0);
        self.next_block(&mut self.store.cursor(first, Key { block: first.block + 1, ..first }), range)
    }

    /// Visits the losing indexes of each of a layer's blocks.
    pub fn read_layer(
        &self,
        layer: u32,
        mut visit: impl FnMut(BlockRange, Vec<u64>) -> Result<()>,
    ) -> Result<LayerRecord> {
        self.read_coded_layer(layer, |range, block| visit(range, self.decoded::<Bits>(range, &block)?))
    }

    /// A layer that is a stage is read in one pass, which also finds any entry that is extra.
    pub(super) fn read_coded_layer(
        &self,
        layer: u32,
        mut visit: impl FnMut(BlockRange, Vec<u8>) -> Result<()>,
    ) -> Result<LayerRecord> {
        let edition = self.edition.number;
        let block_ranges = self.method.block_ranges(layer);
        if self.method.profile().cuts_across_layers {
            block_ranges.into_iter().try_for_each(|range| visit(range, self.coded(range)?))?;
            return self.record(layer);
        }
        let mut cursor = self.store.cursor(Key::first(edition, layer), Key::first(edition, layer + 1));
        for range in block_ranges {
            visit(range, self.next_block(&mut cursor, range)?)?;
        }
        cursor.expect(self.record_key(layer)).and_then(decode_record).map_err(|fault| self.fault(layer, fault))
    }

    fn next_block(&self, cursor: &mut Cursor<'_>, range: BlockRange) -> Result<Vec<u8>> {
        let mut block = Vec::new();
        for chunk in 0..range.size.div_ceil(1 << self.method.chunk_shift()) {
            let bytes = cursor.expect(self.key(range.name(), chunk)).map_err(|fault| self.fault(range.layer, fault))?;
            block.extend_from_slice(&(bytes.len() as u32).to_le_bytes());
            block.extend_from_slice(bytes);
        }
        Ok(block)
    }

    /// Fails if a file is lost, has the wrong length, or has yet to be made again. It reads no file, so it is quick.
    pub fn check_files_are_there(&self) -> Result<()> {
        let mut expected = 1;
        for file in self.files() {
            if file.first.stage > expected || file.is_lost()? {
                let layer = layers_through(&*self.method, expected - 1) + 1;
                return Err(self.damage(layer, "its file is missing or has the wrong length", Repair::CheckFiles));
            }
            expected = self.next_stage(file.last.stage).unwrap_or(file.last.stage + 1);
        }
        Ok(())
    }
}

impl History for View {
    fn edition_number(&self) -> u32 {
        self.edition.number
    }

    fn decode_with(&self, range: BlockRange, decode: Decode<'_>) -> Result<()> {
        decode(&self.coded(range)?).map_err(|fault| self.fault(range.layer, fault.into()))
    }

    fn confirm(&self, layer: u32, summary: LossSummary) -> Result<()> {
        let differs = || self.damage(layer, "its losses do not match its digest", Repair::CheckFiles);
        if self.record(layer)?.summary == summary { Ok(()) } else { Err(differs()) }
    }
}

fn decode_record(bytes: &[u8]) -> Result<LayerRecord, Fault> {
    coding::decode(bytes).ok_or_else(|| Fault::Damage("its record is malformed".into()))
}
