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
use crate::error::{ErrorKind, Result};
use crate::method::{Job, Stages, positions_in_stages};
use band::Band;
use exchange::ListExchange;
use parcel::Parcel;
use store::Store;

/// Lives are rounded up, so that there are at most this many files.
const MOST_FILES: u32 = 256;
/// No more than this waits to be written, so that a stop takes seconds.
const MOST_UNSAVED_BYTES: u64 = 2 << 30;
/// A front's lists may take this much more, for each position, than those of the front before.
pub const FRONT_MARGIN: f64 = 1.25;

/// How many fronts later a head's list is last read: by the head in which one run of its equal rows has grown as far
/// as the row before the run allows.
pub fn life(head: &[u32], box_width: u32) -> u32 {
    let mut limit = box_width;
    let of_run = |run: &[u32]| run.len() as u32 * (std::mem::replace(&mut limit, run[0]) - run[0]);
    head.chunk_by(|a, b| a == b).map(of_run).max().unwrap_or(0)
}

/// The front in which a list dies is rounded up to a multiple of this.
pub fn death_step(index: &Rows) -> u32 {
    index.last_stage().div_ceil(MOST_FILES)
}

/// `rooms` has, for each front, what the lists may hold in memory while it is solved, its own included.
pub fn solve<'a>(index: &'a Rows, levels: &'a [Level], job: &'a Job<'a>, bands: &Bands, rooms: &[u64]) -> Result<()> {
    let room = |front: u32| rooms[front as usize - 1];
    let tile_width = levels[index.body_rows].tile_width;
    let mut store = Store::new(job, index.head_count());
    store.restore(tile_width, room(job.done + 1))?;
    let mut exchange = job.network.map(|network| ListExchange::join(network, job.resources.threads)).transpose()?;
    exchange.iter().try_for_each(|exchange| exchange.spread(&mut store, room(job.done + 1)))?;
    let mut workers = WorkerPool::new(index, levels, job);
    let mut bytes_per_position = super::plan::list_bytes_per_position(index);
    let mut last_saved = job.done;
    for fronts in bands.between(job.done, job.stop) {
        let [first, last] = [*fronts.start(), *fronts.end()];
        let positions = positions_in_stages(index, fronts.clone());
        // A list that is read within its band is held both in pieces and in its parcel.
        let copied_positions = positions - index.stage_positions(last);
        let expected_bytes = ((positions + copied_positions) as f64 * bytes_per_position * FRONT_MARGIN) as u64;
        store.shrink_to(room(last).saturating_sub(expected_bytes))?;
        let checkpoints = job.checkpoints.filter(|_| first > job.done + 1);
        let due = checkpoints.filter(|checkpoints| checkpoints.is_due() || store.unsaved_bytes() > MOST_UNSAVED_BYTES);
        if due.is_some() {
            workers.store_waiting()?;
            last_saved = first - 1;
        }

        let band = Band::new(index, levels, job, fronts);
        let mut shared = Vec::new();
        let outcome = std::thread::scope(|scope| {
            let store = &store;
            let saver = due.map(|checkpoints| scope.spawn(move || store.save(checkpoints, first - 1, tile_width)));
            let solved = match &mut exchange {
                Some(exchange) => band.share(store, &mut workers, exchange).map(|parcels| shared = parcels),
                None => band.solve(store, &mut workers),
            };
            let saved = saver.map(|saver| saver.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            saved.unwrap_or(Ok(())).and(solved)
        });
        if outcome.as_ref().is_err_and(|error| error.kind() != ErrorKind::Cancelled) {
            return outcome;
        }
        let (last_whole, parcels) = match exchange {
            Some(_) => (if outcome.is_ok() { last } else { first - 1 }, shared),
            None => {
                let (last_whole, parcels) = band.finish();
                workers.gather(first..=last_whole);
                (last_whole, parcels)
            }
        };
        bytes_per_position = parcels.iter().map(Parcel::resident_bytes).sum::<u64>() as f64 / positions as f64;
        if last_whole >= first {
            store.add(parcels);
            store.retire(last_whole);
        }
        if let Some(checkpoints) = job.checkpoints.filter(|_| outcome.is_err() && last_whole > last_saved) {
            workers.store_waiting()?;
            store.save(checkpoints, last_whole, tile_width)?;
        }
        outcome?;
        job.progress.advance(positions);
    }
    workers.store_waiting()
}
