//! The threads that solve a band's heads, and code the band before it meanwhile.

use super::body::{BodySolver, Unreported};
use super::index::Rows;
use super::output::{Solved, SolvedFronts, store};
use super::tables::Level;
use crate::error::{ErrorKind, Result};
use crate::method::{Job, positions_in_stages};
use crate::system::lock;
use rayon::prelude::*;
use std::mem::take;
use std::ops::RangeInclusive;
use std::sync::Arc;

pub struct WorkerPool<'a> {
    index: &'a Rows,
    job: &'a Job<'a>,
    solvers: Vec<BodySolver<'a>>,
    results: Arc<SolvedFronts<'a>>,
    /// The band under way.
    fronts: RangeInclusive<u32>,
    unreported: Arc<Unreported>,
    /// The last band that was solved, until it is stored.
    pub waiting: Vec<Solved<'a>>,
}

impl<'a> WorkerPool<'a> {
    pub fn new(index: &'a Rows, levels: &'a [Level], job: &'a Job<'a>) -> Self {
        let results = Arc::<SolvedFronts<'a>>::default();
        let unreported = Arc::<Unreported>::default();
        let threads = (0..rayon::current_num_threads()).into_par_iter();
        let solvers =
            threads.map(|_| BodySolver::new(index, levels, job, results.clone(), unreported.clone())).collect();
        Self { index, job, solvers, results, fronts: 0..=0, unreported, waiting: Vec::new() }
    }

    pub fn begin(&mut self, fronts: RangeInclusive<u32>) {
        self.unreported.set(positions_in_stages(self.index, fronts.clone()));
        self.fronts = fronts;
    }

    /// Reports the positions of the band, up to this front, that its solvers have not reported as they went.
    pub fn report_through(&self, front: u32) {
        let later = positions_in_stages(self.index, front + 1..=*self.fronts.end());
        self.job.progress.advance(self.unreported.take(u64::MAX).saturating_sub(later));
    }

    /// Runs `work` once on each thread's solver, and stores the last band meanwhile.
    ///
    /// Solvers wait for each other, so `work` must not use rayon, which could put one to sleep beneath another.
    pub fn work(&mut self, work: impl Fn(&mut BodySolver<'a>) -> Result<()> + Sync) -> Result<()> {
        let Self { index, job, .. } = *self;
        let earlier = take(&mut self.waiting);
        let with_solver = |solver: &mut BodySolver<'a>| {
            let outcome = work(solver);
            solver.hand_in();
            outcome.err()
        };
        let solvers = self.solvers.par_iter_mut().with_max_len(1);
        // One failure cancels the heads that wait for its own, and is the one to report.
        let solve = || solvers.filter_map(with_solver).min_by_key(|error| error.kind() == ErrorKind::Cancelled);
        let store = || store(earlier, index, job);
        let (stored, failure) = if job.network.is_some() {
            // Storing comes first, so that other ranks can take over the tasks that it delays.
            rayon::join(store, solve)
        } else {
            let (failure, stored) = rayon::join(solve, store);
            (stored, failure)
        };
        stored.and(failure.map_or(Ok(()), Err))
    }

    /// Collects the threads' results for fronts that their work has solved.
    pub fn gather(&mut self, fronts: RangeInclusive<u32>) {
        let mut results = lock(&self.results);
        let of_front = |front: usize| results.remove(&front).unwrap_or_else(|| Solved::new(self.index, front));
        self.waiting = fronts.map(|front| front as usize).map(of_front).collect();
    }

    /// Closes every front that has been gathered.
    pub fn store_waiting(&mut self) -> Result<()> {
        store(take(&mut self.waiting), self.index, self.job)
    }
}
