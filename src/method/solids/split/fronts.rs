//! Solves the heads of each area, a *front*, in parallel. A layer is whole after the front of its own size.

use super::Split;
use super::group::{GROUP, GroupSolver, Tables};
use super::heads::{Head, LosingBodies, Losses};
use super::serials::{BLOCK_SHIFT, Columns, Serials};
use crate::error::Result;
use crate::game::LossSummary;
use crate::method::solids::index::Solids;
use crate::method::{Index, Job};
use crate::system::lock;
use rayon::prelude::*;
use std::sync::Mutex;

struct Run<'a> {
    split: Split,
    index: &'a Solids,
    job: &'a Job<'a>,
    tables: &'a Tables,
    bodies: Vec<Columns>,
    /// `None` if no positions are kept.
    serials: Option<Serials<'a>>,
}

/// One thread's results.
struct Worker<'a> {
    solver: GroupSolver<'a>,
    head: Columns,
    found: LosingBodies,
    /// By layer.
    summaries: Vec<LossSummary>,
    /// By layer: the keys of this front's losses.
    keys: Vec<Vec<u64>>,
}

/// For the losses that wait until their layers are whole.
pub fn key_bytes(losing: f64, share_of_a_front: f64) -> f64 {
    const MOST_WAITING: f64 = 0.6;
    /// A front's keys are gathered in lists that grow by doubling, and a layer's are copied to be sorted.
    const COPIES_OF_A_FRONT: f64 = 4.0;
    losing * size_of::<u64>() as f64 * (MOST_WAITING + COPIES_OF_A_FRONT * share_of_a_front)
}

pub fn solve(split: Split, index: &Solids, job: &Job<'_>) -> Result<()> {
    let (tables, serials) =
        rayon::join(|| Tables::new(split, index), || job.sink.chunk_shift().map(|_| Serials::new(index)));
    let body = |body: u16| {
        let place = |at: usize| split.place(split.head + at / split.columns, at % split.columns);
        let mut part = Columns::default();
        part.set(index.height(), (0..).map(place).zip(tables.bodies.heights(body).iter().copied()));
        part
    };
    let bodies = (0..tables.bodies.count as u16).map(body).collect();
    let run = Run { split, index, job, tables: &tables, bodies, serials };
    let layers = index.last_layer + 1;
    let worker = |_| Worker {
        solver: GroupSolver::new(&tables),
        head: Columns::default(),
        found: LosingBodies::default(),
        summaries: vec![LossSummary::default(); layers],
        keys: vec![Vec::new(); layers],
    };
    let mut workers: Vec<Worker<'_>> = (0..rayon::current_num_threads()).map(worker).collect();
    let mut losses = Losses::new(&tables.heads);
    let mut waiting = vec![Vec::new(); layers];
    for front in 1..=job.stop as usize {
        run.solve_front(front, &mut workers, &losses)?;
        losses.add_front(workers.iter_mut().map(|worker| &mut worker.found).collect());
        for worker in &mut workers {
            for (parts, keys) in waiting.iter_mut().zip(&mut worker.keys).filter(|(_, keys)| !keys.is_empty()) {
                parts.push(std::mem::take(keys).into_boxed_slice());
            }
        }
        let keys = std::mem::take(&mut waiting[front]).concat();
        run.close(front as u32, keys, workers.iter().map(|worker| worker.summaries[front]).sum())?;
    }
    Ok(())
}

impl Run<'_> {
    fn solve_front(&self, front: usize, workers: &mut [Worker<'_>], losses: &Losses) -> Result<()> {
        let Tables { sheets, heads, .. } = self.tables;
        let with_rest = |last: u16| Some((last, front.checked_sub(sheets.area(last))?));
        // The largest go first, so that threads finish together.
        let queue = Mutex::new((0..sheets.count as u16).rev().filter_map(with_rest));
        let next = || lock(&queue).next();
        workers.par_iter_mut().with_max_len(1).try_for_each(|worker| {
            let mut alike = Vec::new();
            std::iter::from_fn(next).try_for_each(|(last, area)| {
                alike.clear();
                alike.extend(heads.ending_in(last, area));
                alike.chunks(GROUP).try_for_each(|group| {
                    worker.solver.solve(group, losses);
                    group.iter().enumerate().for_each(|(place, head)| self.record(worker, place, head));
                    self.job.check_cancelled()
                })
            })
        })
    }

    fn record(&self, worker: &mut Worker<'_>, place: usize, head: &Head) {
        let split = self.split;
        let losing = &worker.solver.losing[place];
        if losing.is_empty() {
            return;
        }
        worker.found.heads.push((head.numbers[split.head - 1], losing.len() as u16));
        worker.found.bodies.extend(losing);
        let columns = |sheet: usize| {
            let heights = self.tables.sheets.heights(head.sheets[sheet]).iter().enumerate();
            heights.map(move |(column, &height)| (split.place(sheet, column), height))
        };
        worker.head.set(self.index.height(), (0..split.head).flat_map(columns));
        for body in losing.iter().map(|&body| &self.bodies[usize::from(body)]) {
            let layer = worker.head.area + body.area;
            worker.summaries[layer].record(worker.head.fingerprint.wrapping_add(body.fingerprint));
            if let Some(serials) = self.serials.as_ref().filter(|_| layer > self.job.done as usize) {
                worker.keys[layer].push(serials.key(&worker.head, body));
            }
        }
    }

    fn close(&self, layer: u32, mut keys: Vec<u64>, summary: LossSummary) -> Result<()> {
        let job = self.job;
        if layer <= job.done {
            return job.sink.confirm(layer, summary);
        }
        keys.par_sort_unstable();
        self.index.block_ranges(layer).into_par_iter().enumerate().try_for_each(|(number, range)| {
            let [start, end] = [0, 1].map(|next| keys.partition_point(|key| key >> BLOCK_SHIFT < range.block + next));
            // Only the sum of a layer's summaries is kept.
            let summary = if number == 0 { summary } else { LossSummary::default() };
            job.add(range, summary, &keys[start..end], |key| key % (1 << BLOCK_SHIFT))
        })?;
        job.sink.close(layer)?;
        job.progress.advance(self.index.positions(layer));
        Ok(())
    }
}
