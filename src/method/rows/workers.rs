//! The threads that solve a front's heads, and code the front before it meanwhile.

use super::body::Solver;
use super::index::Rows;
use super::output::Solved;
use super::tables::Level;
use crate::error::Result;
use crate::game::LossSummary;
use crate::method::Job;
use crate::system::lock;
use rayon::prelude::*;
use std::mem::take;
use std::sync::Mutex;

pub struct WorkerPool<'a> {
    index: &'a Rows,
    job: &'a Job<'a>,
    solvers: Vec<Mutex<Solver<'a>>>,
    /// The last front that was solved, until it is stored.
    pub waiting: Option<Solved<'a>>,
}

impl<'a> WorkerPool<'a> {
    pub fn new(index: &'a Rows, levels: &'a [Level], job: &'a Job<'a>) -> Self {
        let solvers = (0..rayon::current_num_threads()).map(|_| Mutex::new(Solver::new(index, levels, job))).collect();
        Self { index, job, solvers, waiting: None }
    }

    /// Runs `work` once on each thread's solver, and stores the last front meanwhile.
    pub fn work(&mut self, work: impl Fn(&mut Solver<'a>) -> Result<()> + Sync) -> Result<()> {
        let earlier = self.waiting.take();
        let solve = || self.solvers.par_iter().with_max_len(1).try_for_each(|solver| work(&mut lock(solver)));
        let store = || earlier.map_or(Ok(()), |earlier| earlier.store(self.index, self.job));
        if self.job.network.is_some() {
            // Storing comes first, so that other ranks can take over the tasks that it delays.
            let (stored, solved) = rayon::join(store, solve);
            return stored.and(solved);
        }
        // Coding the last front fills the time in which threads would wait for this one's last head.
        let (solved, stored) = rayon::join(solve, store);
        stored.and(solved)
    }

    /// Collects the threads' results, once their work has solved the front.
    pub fn gather(&mut self, front: usize) {
        let summaries = vec![LossSummary::default(); self.index.largest_body(front) + 1];
        let mut solved = Solved { front, batches: Vec::new(), summaries, losing_near_bars: Vec::new() };
        for solver in &self.solvers {
            let solver = &mut *lock(solver);
            solved.batches.append(&mut solver.batches);
            solved.losing_near_bars.append(&mut solver.losing_near_bars);
            for (area, bucket) in solver.tiles.buckets.iter_mut().enumerate() {
                let summary = take(&mut bucket.summary);
                // A tile may reach past a limit on squares.
                if let Some(sum) = solved.summaries.get_mut(area) {
                    *sum += summary;
                }
            }
        }
        self.waiting = Some(solved);
    }

    /// Closes every front that has been solved.
    pub fn store_waiting(&mut self) -> Result<()> {
        self.waiting.take().map_or(Ok(()), |solved| solved.store(self.index, self.job))
    }
}
