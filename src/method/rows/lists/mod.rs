//! The row method with lists as its state: each head's losing bodies, written once and never changed.

mod band;
mod cursor;
mod exchange;
mod feed;
mod growing;
mod parcel;
mod places;
mod rounds;
mod store;
mod writer;

pub use cursor::MOST_READ_BYTES;
pub use exchange::EXCHANGE_BYTES;
pub use parcel::LIST_HEADER_BYTES;
pub use places::BYTES_PER_HEAD;
pub use writer::piece_bodies;

use super::bands::Bands;
use super::index::Rows;
use super::tables::Level;
use super::workers::WorkerPool;
use crate::error::{Error, ErrorKind, Result};
use crate::method::{Job, Stages, positions_in_stages};
use band::Band;
use exchange::ListExchange;
use parcel::Parcel;
use std::ops::RangeInclusive;
use store::Store;

/// Lives are rounded up, so that there are at most this many files.
const MOST_FILES: u32 = 256;
/// No more than this waits to be written, so that a stop takes seconds.
const MOST_UNSAVED_BYTES: u64 = 2 << 30;
/// A front's lists may take this much more, for each position, than those of the front before.
pub const FRONT_MARGIN: f64 = 1.25;

/// The front in which a list dies is rounded up to a multiple of this.
pub fn death_step(index: &Rows) -> u32 {
    index.last_stage().div_ceil(MOST_FILES)
}

/// What a plan allows the lists, and expects of them.
pub struct Budget {
    /// For each front, what the lists may hold in memory while it is solved, its own included.
    pub rooms: Vec<u64>,
    pub bytes_per_position: f64,
}

impl Budget {
    fn room(&self, front: u32) -> u64 {
        self.rooms[front as usize - 1]
    }
}

pub fn solve<'a>(index: &'a Rows, levels: &'a [Level], job: &'a Job<'a>, bands: &Bands, budget: &Budget) -> Result<()> {
    let mut run = ListRun::start(index, levels, job, budget)?;
    for fronts in bands.paced(index, job) {
        make_room(&mut run, &fronts, budget)?;
        run.solve_band(fronts)?;
    }
    run.workers.store_waiting()
}

/// Spills earlier lists, to make room for those that a band is expected to write.
fn make_room(run: &mut ListRun<'_>, fronts: &RangeInclusive<u32>, budget: &Budget) -> Result<()> {
    let positions = positions_in_stages(run.index, fronts.clone());
    // A list that is read within its band is held both in pieces and in its parcel.
    let copied_positions = positions - run.index.stage_positions(*fronts.end());
    let expected_bytes = (positions + copied_positions) as f64 * run.bytes_per_position * FRONT_MARGIN;
    run.store.shrink_to(budget.room(*fronts.end()).saturating_sub(expected_bytes as u64))
}

struct ListRun<'a> {
    index: &'a Rows,
    levels: &'a [Level],
    job: &'a Job<'a>,
    store: Store<'a>,
    workers: WorkerPool<'a>,
    /// In a cluster.
    exchange: Option<ListExchange<'a>>,
    /// In the last band.
    bytes_per_position: f64,
    tile_width: usize,
    last_saved: u32,
}

impl<'a> ListRun<'a> {
    fn start(index: &'a Rows, levels: &'a [Level], job: &'a Job<'a>, budget: &Budget) -> Result<Self> {
        let tile_width = levels[index.body_rows].tile_width;
        let mut store = Store::new(job, index.head_count());
        store.restore(tile_width, budget.room(job.done + 1))?;
        let exchange = job.network.map(|network| ListExchange::join(network, job.resources.threads)).transpose()?;
        if let Some(exchange) = &exchange {
            exchange.spread(&mut store, budget.room(job.done + 1))?;
        }
        let workers = WorkerPool::new(index, levels, job);
        let bytes_per_position = budget.bytes_per_position;
        Ok(Self { index, levels, job, store, workers, exchange, bytes_per_position, tile_width, last_saved: job.done })
    }

    /// If it is cancelled, it saves the fronts that are whole.
    fn solve_band(&mut self, fronts: RangeInclusive<u32>) -> Result<()> {
        let band = Band::new(self.index, self.levels, self.job, fronts.clone());
        self.workers.begin(fronts.clone());
        let (shared, is_cancelled) = match self.solve_while_saving(&band, fronts.start() - 1) {
            Ok(shared) => (shared, false),
            Err(error) if error.kind() == ErrorKind::Cancelled => (Vec::new(), true),
            Err(error) => return Err(error),
        };
        let (last_whole, parcels) = match self.exchange {
            Some(_) if is_cancelled => (fronts.start() - 1, shared),
            Some(_) => (*fronts.end(), shared),
            None => {
                let (last_whole, parcels) = band.finish();
                self.workers.gather(*fronts.start()..=last_whole);
                (last_whole, parcels)
            }
        };
        let bytes: u64 = parcels.iter().map(Parcel::resident_bytes).sum();
        self.bytes_per_position = bytes as f64 / positions_in_stages(self.index, fronts.clone()) as f64;
        if fronts.contains(&last_whole) {
            self.store.add(parcels);
            self.store.retire(last_whole);
        }
        if is_cancelled {
            return self.save_before_stopping(last_whole).and(Err(Error::cancelled()));
        }
        self.workers.report_through(last_whole);
        Ok(())
    }

    /// If a save of the fronts up to `done` is due, another thread makes it meanwhile. Returns a cluster's new lists.
    fn solve_while_saving(&mut self, band: &Band<'a>, done: u32) -> Result<Vec<Parcel>> {
        let Self { job, ref store, tile_width, .. } = *self;
        let checkpoints = job.checkpoints.filter(|_| done > job.done);
        let due = checkpoints.filter(|checkpoints| checkpoints.is_due() || store.unsaved_bytes() > MOST_UNSAVED_BYTES);
        if due.is_some() {
            self.workers.store_waiting()?;
            self.last_saved = done;
        }
        std::thread::scope(|scope| {
            let saver = due.map(|checkpoints| scope.spawn(move || store.save(checkpoints, done, tile_width)));
            let solved = match &mut self.exchange {
                Some(exchange) => band.share(store, &mut self.workers, exchange),
                None => band.solve(store, &mut self.workers).map(|()| Vec::new()),
            };
            let saved = saver.map(|saver| saver.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            saved.unwrap_or(Ok(())).and(solved)
        })
    }

    fn save_before_stopping(&mut self, last_whole: u32) -> Result<()> {
        let Some(checkpoints) = self.job.checkpoints.filter(|_| last_whole > self.last_saved) else { return Ok(()) };
        self.workers.store_waiting()?;
        self.store.save(checkpoints, last_whole, self.tile_width)
    }
}
