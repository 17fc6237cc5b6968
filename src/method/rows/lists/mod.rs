//! The row method with lists as its state: each head's losing bodies, written once and never changed.

mod cursor;
mod exchange;
mod feed;
mod parcel;
mod rounds;
mod store;

pub use cursor::MOST_READ_BYTES;
pub use exchange::EXCHANGE_BYTES;
pub use parcel::LIST_HEADER_BYTES;
pub use store::BYTES_PER_HEAD;

use super::index::Rows;
use super::output::Task;
use super::tables::Level;
use super::workers::WorkerPool;
use crate::error::{ErrorKind, Result};
use crate::method::{Job, Label, Stages};
use crate::system::lock;
use exchange::ListExchange;
use feed::ListFeed;
use parcel::{Parcel, SHORT_LIST_BYTES};
use rounds::Queue;
use std::sync::Mutex;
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

/// `room` gives, for each front, what the lists may hold in memory while it is solved, its own included.
pub fn solve<'a>(index: &'a Rows, levels: &'a [Level], job: &'a Job<'a>, room: &dyn Fn(u32) -> u64) -> Result<()> {
    let tile_width = levels[index.body_rows].tile_width;
    let mut store = Store::new(job, index.head_count());
    store.restore(tile_width, room(job.done + 1))?;
    let mut exchange = job.network.map(|network| ListExchange::join(network, job.resources.threads)).transpose()?;
    exchange.iter().try_for_each(|exchange| exchange.spread(&mut store, room(job.done + 1)))?;
    let mut workers = WorkerPool::new(index, levels, job);
    let mut bytes_per_position = super::plan::list_bytes_per_position(index);
    for front in job.done + 1..=job.stop {
        let positions = index.stage_positions(front);
        let expected_bytes = (positions as f64 * bytes_per_position * FRONT_MARGIN) as u64;
        store.shrink_to(room(front).saturating_sub(expected_bytes))?;
        let checkpoints = job.checkpoints.filter(|_| front > job.done + 1);
        let due = checkpoints.filter(|checkpoints| checkpoints.is_due() || store.unsaved_bytes() > MOST_UNSAVED_BYTES);
        if due.is_some() {
            workers.store_waiting()?;
        }
        let solved = std::thread::scope(|scope| {
            let store = &store;
            let saver = due.map(|checkpoints| scope.spawn(move || store.save(checkpoints, front - 1, tile_width)));
            let solved = solve_front(index, levels, job, store, &mut workers, front, exchange.as_mut());
            let saved = saver.map(|saver| saver.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            saved.unwrap_or(Ok(())).and(solved)
        });
        // The front under way has changed no list, so all before it can be saved.
        if let Some(checkpoints) = checkpoints
            && due.is_none()
            && solved.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled)
        {
            store.save(checkpoints, front - 1, tile_width)?;
        }
        let parcels = solved?;
        bytes_per_position = parcels.iter().map(Parcel::resident_bytes).sum::<u64>() as f64 / positions as f64;
        parcels.into_iter().for_each(|parcel| store.add(parcel));
        store.retire(front);
        job.progress.advance(positions);
    }
    workers.store_waiting()
}

/// A front's heads, in runs that share the threads evenly. The largest go first, so that threads finish together.
fn tasks(index: &Rows, front: u32, threads: usize) -> Vec<Task> {
    const TASKS_A_THREAD: u64 = 32;
    /// Serials within a task have 32 bits.
    const MOST_POSITIONS: u64 = 1 << 30;
    const MOST_HEADS: u64 = 1 << 10;
    let positions = (index.stage_positions(front) / (threads as u64 * TASKS_A_THREAD)).min(MOST_POSITIONS);
    let front = front as usize;
    let mut tasks = Vec::new();
    for width in index.body_widths(front).rev() {
        let heads = index.heads(front, width);
        let step = (positions / index.sizes.of(index.body_rows, width) as u64).clamp(1, MOST_HEADS);
        let task = |first_head| Task { front, width, first_head, head_count: step.min(heads - first_head) };
        tasks.extend((0..heads).step_by(step as usize).map(task));
    }
    tasks
}

fn solve_front<'a>(
    index: &Rows,
    levels: &[Level],
    job: &Job<'a>,
    store: &Store<'_>,
    workers: &mut WorkerPool<'a>,
    front: u32,
    exchange: Option<&mut ListExchange<'_>>,
) -> Result<Vec<Parcel>> {
    let fresh = Fresh::new(index, front);
    let mut solve = |queue: &Queue| {
        workers.work(|solver| {
            solver.tiles.distant_sources = 1;
            let mut feed = ListFeed::new(index, levels, store, job.resources.kernel);
            std::iter::from_fn(|| queue.take()).try_for_each(|task| {
                solver.solve_task(task, |solver, head| {
                    feed.solve_head(solver, head)?.map_or(Ok(()), |pages| fresh.add(head, pages))
                })
            })
        })
    };
    let Some(exchange) = exchange else {
        solve(&Queue::new(tasks(index, front, job.resources.threads), None))?;
        workers.gather(front as usize);
        return Ok(fresh.into_parcels());
    };
    // Ranks wait for each other's last task more than once, so theirs are smaller.
    exchange.dealer.share(index, tasks(index, front, 2 * exchange.threads), solve)?;
    workers.gather(front as usize);
    exchange.finish_front(fresh.into_parcels(), &mut workers.waiting, job)
}

/// The lists of the front under way.
struct Fresh<'a> {
    index: &'a Rows,
    front: u32,
    step: u32,
    /// By death, then whether the lists are short.
    parcels: Vec<[Mutex<Vec<Parcel>>; 2]>,
}

impl<'a> Fresh<'a> {
    fn new(index: &'a Rows, front: u32) -> Self {
        let parcels = (0..=MOST_FILES).map(|_| Default::default()).collect();
        Self { index, front, step: death_step(index), parcels }
    }

    fn add(&self, head: &[u32], pages: &[u8]) -> Result<()> {
        let last_read = (self.front + life(head, self.index.width as u32)).min(self.index.last_stage());
        let group = last_read.div_ceil(self.step);
        let label = Label { born: self.front, dies: group * self.step, is_short: pages.len() < SHORT_LIST_BYTES };
        let parcels = &self.parcels[group as usize][usize::from(label.is_short)];
        Parcel::add_list(&mut lock(parcels), label, self.index.sizes.serial(head), pages)
    }

    fn into_parcels(self) -> Vec<Parcel> {
        self.parcels.iter().flatten().flat_map(|parcels| std::mem::take(&mut *lock(parcels))).collect()
    }
}
