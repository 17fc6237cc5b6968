//! Shares a front's tasks among a cluster's ranks, so that they finish together however their speeds vary.
//!
//! The tasks are dealt by each rank's recent speed. Shortly before they should all be done, the ranks meet, and those
//! that are left are dealt again. Every rank works the same deal out for itself.

use crate::error::{Error, ErrorKind, Result};
use crate::method::Network;
use crate::method::network::swap;
use crate::method::rows::costs::shares::{PER_BITE, PER_WHOLE_LIST};
use crate::method::rows::index::Rows;
use crate::method::rows::output::Task;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// The ranks meet after this share of a round's expected time.
const MEETING: f64 = 0.75;
/// A shorter round is not worth a meeting.
const LEAST_SECONDS: f64 = 0.004;
/// Nor is one with a late task of more than this share, for which the others would wait.
const LARGEST_LATE_TASK: f64 = 0.1;

/// One rank's tasks in a round, for its threads to take in order.
pub struct Queue {
    tasks: Vec<Task>,
    /// Relaxed: it only deals out numbers, and the tasks never change.
    taken: AtomicUsize,
    deadline: Option<Instant>,
}

impl Queue {
    pub fn new(tasks: Vec<Task>, deadline: Option<Instant>) -> Self {
        Self { tasks, taken: AtomicUsize::new(0), deadline }
    }

    pub fn take(&self) -> Option<Task> {
        let is_late = self.deadline.is_some_and(|deadline| self.taken() > 0 && Instant::now() >= deadline);
        if is_late { None } else { self.tasks.get(self.taken.fetch_add(1, Relaxed)).copied() }
    }

    fn taken(&self) -> usize {
        self.taken.load(Relaxed).min(self.tasks.len())
    }
}

#[derive(Clone, Copy, bincode::Encode, bincode::Decode)]
struct Speed {
    work: f64,
    seconds: f64,
}

/// What each rank tells all the others at a meeting.
#[derive(Clone, bincode::Encode, bincode::Decode)]
struct RoundReport {
    /// How many of its tasks are done. `None` if it has been asked to stop, as all then do.
    done: Option<usize>,
    speed: Speed,
}

struct Deal {
    /// A rank for each task.
    owners: Vec<usize>,
    meeting: Option<Duration>,
}

pub struct Dealer<'a> {
    network: &'a dyn Network,
    /// By rank, of late.
    speeds: Vec<Speed>,
}

/// In positions.
fn work(index: &Rows, task: &Task) -> f64 {
    let bodies = index.sizes.of(index.body_rows, task.width) as f64;
    let whole_lists = (task.front - index.head_rows * task.width) as f64;
    task.head_count as f64 * (bodies * (1.0 + whole_lists * PER_WHOLE_LIST) + task.front as f64 * PER_BITE)
}

impl<'a> Dealer<'a> {
    /// `threads` has each rank's.
    pub fn new(network: &'a dyn Network, threads: &[usize]) -> Self {
        /// Until there are measurements.
        const A_THREAD: Speed = Speed { work: 1e7, seconds: 0.003 };
        let speeds = threads.iter().map(|&threads| Speed { work: threads as f64 * A_THREAD.work, ..A_THREAD });
        Self { network, speeds: speeds.collect() }
    }

    /// Gives `solve` this rank's queue for each round, until all ranks together have done all the tasks.
    pub fn share(
        &mut self,
        index: &Rows,
        mut tasks: Vec<Task>,
        mut solve: impl FnMut(&Queue) -> Result<()>,
    ) -> Result<()> {
        while !tasks.is_empty() {
            let Deal { owners, meeting } = self.deal(index, &tasks);
            let own = tasks.iter().zip(&owners).filter(|&(_, &owner)| owner == self.network.rank());
            let started = Instant::now();
            let queue = Queue::new(own.map(|(&task, _)| task).collect(), meeting.map(|meeting| started + meeting));
            let done = match solve(&queue) {
                Ok(()) => Some(queue.taken()),
                Err(error) if error.kind() == ErrorKind::Cancelled => None,
                Err(error) => return Err(error),
            };
            let work = queue.tasks[..queue.taken()].iter().map(|task| work(index, task)).sum();
            let mut done =
                self.meet(RoundReport { done, speed: Speed { work, seconds: started.elapsed().as_secs_f64() } })?;

            let is_left = |&(_, owner): &(Task, usize)| {
                let is_left = done[owner] == 0;
                done[owner] = done[owner].saturating_sub(1);
                is_left
            };
            tasks = tasks.into_iter().zip(owners).filter(is_left).map(|(task, _)| task).collect();
        }
        Ok(())
    }

    /// Each task goes to the rank that would finish it first.
    fn deal(&self, index: &Rows, tasks: &[Task]) -> Deal {
        let mut ends = vec![0.0_f64; self.speeds.len()];
        let mut owners = Vec::new();
        let mut spans = Vec::new();
        for task in tasks {
            let work = work(index, task);
            let end_with = |rank: usize| ends[rank] + work * self.speeds[rank].seconds / self.speeds[rank].work;
            let owner = (0..ends.len()).min_by(|&a, &b| end_with(a).total_cmp(&end_with(b))).unwrap_or(0);
            let span = ends[owner]..end_with(owner);
            ends[owner] = span.end;
            owners.push(owner);
            spans.push(span);
        }
        let seconds = ends.into_iter().fold(0.0, f64::max);
        let late = spans.iter().filter(|span| span.end > seconds / 2.0);
        let longest_late = late.map(|span| span.end - span.start).fold(0.0, f64::max);
        let is_worth_meeting = seconds >= LEAST_SECONDS && longest_late <= seconds * LARGEST_LATE_TASK;
        Deal { owners, meeting: is_worth_meeting.then(|| Duration::from_secs_f64(seconds * MEETING)) }
    }

    /// Returns how many tasks each rank has done.
    fn meet(&mut self, own: RoundReport) -> Result<Vec<usize>> {
        /// Of the speed that was measured before.
        const MEMORY: f64 = 0.5;
        let reports = swap(self.network, vec![own; self.network.ranks()])?;
        for (speed, report) in self.speeds.iter_mut().zip(&reports).filter(|(_, report)| report.speed.work > 0.0) {
            speed.work = speed.work * MEMORY + report.speed.work;
            speed.seconds = speed.seconds * MEMORY + report.speed.seconds;
        }
        let done: Option<Vec<usize>> = reports.iter().map(|report| report.done).collect();
        done.ok_or_else(Error::cancelled)
    }
}
