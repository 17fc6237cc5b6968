//! Solves one band of fronts with lists, and gathers its new lists into parcels.

use super::exchange::ListExchange;
use super::feed::ListFeed;
use super::growing::GrowingLists;
use super::parcel::{Parcel, SHORT_LIST_BYTES};
use super::rounds::Queue;
use super::store::Store;
use super::{MOST_FILES, death_step};
use crate::error::Result;
use crate::method::rows::body::BodySolver;
use crate::method::rows::index::Rows;
use crate::method::rows::output::Task;
use crate::method::rows::tables::Level;
use crate::method::rows::work::life;
use crate::method::rows::workers::WorkerPool;
use crate::method::{Job, Label, Stages};
use crate::system::lock;
use std::ops::RangeInclusive;
use std::sync::Mutex;

pub struct Band<'a> {
    index: &'a Rows,
    levels: &'a [Level],
    job: &'a Job<'a>,
    fronts: RangeInclusive<u32>,
    growing: GrowingLists,
    /// By death, then whether the lists are short.
    parcels: Vec<[Mutex<Vec<Parcel>>; 2]>,
    /// The earliest front with a task that was left unfinished.
    first_broken: Mutex<Option<u32>>,
}

/// Tells the band if a task ends early, by an error or a panic, so that no other thread waits for it.
struct Unfinished<'b> {
    band: &'b Band<'b>,
    front: u32,
}

impl Drop for Unfinished<'_> {
    fn drop(&mut self) {
        let mut first_broken = lock(&self.band.first_broken);
        if first_broken.is_none() {
            self.band.growing.abandon();
        }
        *first_broken = Some(first_broken.map_or(self.front, |front| front.min(self.front)));
    }
}

impl<'a> Band<'a> {
    pub fn new(index: &'a Rows, levels: &'a [Level], job: &'a Job<'a>, fronts: RangeInclusive<u32>) -> Self {
        let [first, last] = [*fronts.start() as usize, *fronts.end() as usize];
        let heads_of = |front| index.body_widths(front).map(move |width| index.heads(front, width) as usize);
        let growing = GrowingLists::new(first..=last, (first..last).flat_map(heads_of).sum());
        let parcels = (0..=MOST_FILES).map(|_| Default::default()).collect();
        Self { index, levels, job, fronts, growing, parcels, first_broken: Mutex::default() }
    }

    /// Solves it in this process alone.
    pub fn solve(&self, store: &Store<'_>, workers: &mut WorkerPool<'a>) -> Result<()> {
        /// Only the last front must come out even. The others need few tasks, each of which costs a table some time.
        const TASKS_A_THREAD: [usize; 2] = [4, 32];
        let of_front = |front: u32| {
            let each = TASKS_A_THREAD[usize::from(front == *self.fronts.end())];
            tasks(self.index, front, each * self.job.resources.threads)
        };
        let queue = &Queue::new(self.fronts.clone().flat_map(of_front).collect(), None);
        workers.work(|solver| self.work(queue, store, solver))
    }

    /// Solves this rank's share of a band of one front, and takes the other ranks' lists.
    pub fn share(
        &self,
        store: &Store<'_>,
        workers: &mut WorkerPool<'a>,
        exchange: &mut ListExchange<'_>,
    ) -> Result<Vec<Parcel>> {
        /// Ranks wait for each other's last task more than once, so theirs are small.
        const TASKS_A_THREAD: usize = 64;
        let tasks = tasks(self.index, *self.fronts.start(), TASKS_A_THREAD * exchange.threads);
        exchange.dealer.share(self.index, tasks, |queue| workers.work(|solver| self.work(queue, store, solver)))?;
        workers.gather(self.fronts.clone());
        exchange.finish_front(self.take_parcels(), &mut workers.waiting, self.job)
    }

    fn work(&self, queue: &Queue, store: &Store<'_>, solver: &mut BodySolver<'a>) -> Result<()> {
        solver.tiles.distant_sources = 1;
        let mut feed = ListFeed::new(self.index, self.levels, store, &self.growing, self.job.resources.kernel);
        while let Some(task) = queue.take() {
            let unfinished = Unfinished { band: self, front: task.front as u32 };
            solver.solve_task(task, |solver, head| {
                feed.solve_head(solver, head)?.map_or(Ok(()), |pages| self.keep(task.front as u32, head, pages))
            })?;
            std::mem::forget(unfinished);
        }
        Ok(())
    }

    fn keep(&self, front: u32, head: &[u32], pages: &[u8]) -> Result<()> {
        let step = death_step(self.index);
        let last_read = (front + life(head, self.index.width as u32)).min(self.index.last_stage());
        let group = last_read.div_ceil(step);
        let label = Label { born: *self.fronts.start(), dies: group * step, is_short: pages.len() < SHORT_LIST_BYTES };
        let parcels = &self.parcels[group as usize][usize::from(label.is_short)];
        Parcel::add_list(&mut lock(parcels), label, self.index.sizes.serial(head), pages)
    }

    fn take_parcels(&self) -> Vec<Parcel> {
        self.parcels.iter().flatten().flat_map(|parcels| std::mem::take(&mut *lock(parcels))).collect()
    }

    /// After [`Self::solve`]: the last front that is whole, and the new lists. Tasks are taken in order, so all before
    /// the first broken one were finished. Lists of later fronts do no harm: they are made again, and the same.
    pub fn finish(self) -> (u32, Vec<Parcel>) {
        let last_whole = lock(&self.first_broken).map_or(*self.fronts.end(), |front| front - 1);
        let parcels = self.take_parcels();
        self.growing.free();
        (last_whole, parcels)
    }
}

/// A front's heads, in about `count` even runs. The largest go first, so that threads finish together.
fn tasks(index: &Rows, front: u32, count: usize) -> Vec<Task> {
    /// Serials within a task have 32 bits.
    const MOST_POSITIONS: u64 = 1 << 30;
    const MOST_HEADS: u64 = 1 << 10;
    let positions = (index.stage_positions(front) / count as u64).min(MOST_POSITIONS);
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
