//! Reads many probes at once: each chunk once, many at a time, and a file from end to end where they are dense in it.

use super::format::Key;
use super::view::View;
use crate::error::{Error, Result};
use crate::method::{BlockName, Encoding, Location, Probe};
use crate::system::{lock, run_in_flight};
use rustc_hash::FxHashMap;
use std::sync::Mutex;

/// Probes by block.
pub type Probes = FxHashMap<BlockName, Vec<Probe>>;

/// What came of some probes, each list in order of their numbers.
pub struct Results<T> {
    pub kept: Vec<(u32, T)>,
    pub failed: Vec<(u32, Error)>,
}

struct WantedBlock {
    first: Key,
    name: BlockName,
    /// In order of their chunks.
    probes: Vec<Probe>,
}

/// What one thread reads in a row.
struct Task<'a> {
    blocks: &'a [WantedBlock],
    is_streamed: bool,
}

impl WantedBlock {
    fn by_chunk(&self) -> impl Iterator<Item = &[Probe]> {
        self.probes.chunk_by(|a, b| a.chunk == b.chunk)
    }
}

impl View {
    pub(super) fn add_probe(&self, probes: &mut Probes, location: Location, number: u32) {
        let shift = self.method.chunk_shift();
        let [chunk, offset] = [location.index >> shift, location.index % (1 << shift)].map(|part| part as u32);
        probes.entry(location.name()).or_default().push(Probe { chunk, offset, number });
    }

    /// Keeps what `keep` makes of each probe's item. `E` must be the encoding of this edition's content.
    pub(super) fn read_probes<E: Encoding, T: Send>(
        &self,
        shares: Vec<Probes>,
        keep: impl Fn(E::Item) -> Option<T> + Sync,
    ) -> Results<T> {
        let blocks = self.in_order(shares);
        let tasks = self.tasks(&blocks);
        let results = Mutex::new(Results { kept: Vec::new(), failed: Vec::new() });
        run_in_flight(tasks.len(), &|task| {
            let Results { kept, failed } = self.carry_out::<E, T>(&tasks[task], &keep);
            let results = &mut lock(&results);
            results.kept.extend(kept);
            results.failed.extend(failed);
        });
        let mut results = results.into_inner().expect("no holder panics");
        results.kept.sort_unstable_by_key(|(number, _)| *number);
        results.failed.sort_unstable_by_key(|(number, _)| *number);
        results
    }

    fn in_order(&self, shares: Vec<Probes>) -> Vec<WantedBlock> {
        let merge = |mut all: Probes, share: Probes| {
            share.into_iter().for_each(|(name, probes)| all.entry(name).or_default().extend(probes));
            all
        };
        let wanted = |(name, mut probes): (BlockName, Vec<Probe>)| {
            probes.sort_unstable_by_key(|probe| probe.chunk);
            WantedBlock { first: self.key(name, 0), name, probes }
        };
        let mut blocks = Vec::from_iter(shares.into_iter().reduce(merge).into_iter().flatten().map(wanted));
        blocks.sort_unstable_by_key(|block| block.first);
        blocks
    }

    fn tasks<'a>(&self, mut blocks: &'a [WantedBlock]) -> Vec<Task<'a>> {
        /// To find and read one chunk takes about as long as to stream this many bytes.
        const BYTES_A_READ: u64 = 16 << 10;
        const BYTES_A_STREAM: u64 = 8 << 20;
        /// With fewer, listing the files would take longer than streaming saves.
        const LEAST_STREAMED_CHUNKS: u64 = 2000;
        let chunks = |blocks: &[WantedBlock]| blocks.iter().flat_map(WantedBlock::by_chunk).count() as u64;
        let one_by_one = |blocks: &'a [WantedBlock]| blocks.chunks(1).map(|blocks| Task { blocks, is_streamed: false });
        let mut tasks = Vec::new();
        for file in if chunks(blocks) < LEAST_STREAMED_CHUNKS { Vec::new() } else { self.files() } {
            let own = blocks.split_off(..blocks.partition_point(|block| block.first <= file.last)).unwrap_or_default();
            if chunks(own) * BYTES_A_READ < file.bytes {
                tasks.extend(one_by_one(own));
            } else {
                let length = own.len().div_ceil(file.bytes.div_ceil(BYTES_A_STREAM) as usize);
                tasks.extend(own.chunks(length).map(|blocks| Task { blocks, is_streamed: true }));
            }
        }
        tasks.extend(one_by_one(blocks));
        tasks
    }

    fn carry_out<E: Encoding, T>(&self, task: &Task<'_>, keep: impl Fn(E::Item) -> Option<T>) -> Results<T> {
        let mut stream = task.is_streamed.then(|| self.store.stream(task.blocks[0].first));
        let mut results = Results { kept: Vec::new(), failed: Vec::new() };
        let mut bits = Vec::new();
        for block in task.blocks {
            for probes in block.by_chunk() {
                let chunk = probes[0].chunk;
                let visit = |probe: Probe, item| results.kept.extend(keep(item).map(|kept| (probe.number, kept)));
                let read = |bytes: &[u8]| E::items(bytes, self.method.chunk_shift(), probes, &mut bits, visit);
                // What a stream does not give is asked for by itself, which tells what is wrong with it.
                let outcome: Result<()> =
                    match stream.as_mut().and_then(|stream| stream.skip_to(Key { chunk, ..block.first })) {
                        Some(bytes) => read(bytes).map_err(|fault| self.fault(block.name.layer, fault.into())),
                        None => self.chunk(block.name, chunk.into(), read),
                    };
                if let Err(error) = outcome {
                    results.failed.extend(probes.iter().map(|probe| (probe.number, error.clone())));
                }
            }
        }
        results
    }
}
