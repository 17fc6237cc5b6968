//! Keeps many reads in flight, however few the cores, but starts no thread for reads that do not wait.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::Scope;
use std::time::{Duration, Instant};

const MOST_THREADS: usize = 32;
/// A thread starts in less, and a read from the page cache takes a tenth of it.
const SLOW: Duration = Duration::from_micros(100);
/// Fewer are done sooner than a thread starts.
const LEAST_TASKS_LEFT: usize = 4;

struct Tasks<'a> {
    count: usize,
    run: &'a (dyn Fn(usize) + Sync),
    /// Relaxed, as is the next: they are only counts.
    next: AtomicUsize,
    threads: AtomicUsize,
    most_threads: usize,
}

/// Runs each of `count` tasks. A thread starts others in proportion to how long its task took, and all end before this.
pub fn run_in_flight(count: usize, run: &(dyn Fn(usize) + Sync)) {
    if count <= LEAST_TASKS_LEFT {
        return (0..count).for_each(run);
    }
    let most_threads = MOST_THREADS.min(super::most_threads());
    let tasks = Tasks { count, run, next: 0.into(), threads: 1.into(), most_threads };
    std::thread::scope(|scope| tasks.work(scope));
}

impl Tasks<'_> {
    fn work<'s>(&'s self, scope: &'s Scope<'s, '_>) {
        while let task = self.next.fetch_add(1, Relaxed)
            && task < self.count
        {
            let started = Instant::now();
            (self.run)(task);
            let waits = started.elapsed().div_duration_f32(SLOW) as usize;
            let room = self.most_threads.saturating_sub(self.threads.load(Relaxed));
            (0..waits.min(room)).for_each(|_| self.add_thread(scope));
        }
    }

    fn add_thread<'s>(&'s self, scope: &'s Scope<'s, '_>) {
        let is_wanted = self.next.load(Relaxed) + LEAST_TASKS_LEFT <= self.count;
        if is_wanted && self.threads.fetch_add(1, Relaxed) < self.most_threads {
            // If it cannot start, the others do its share.
            let _ = std::thread::Builder::new().spawn_scoped(scope, move || self.work(scope));
        }
    }
}

#[test]
fn slow_tasks_overlap_and_each_runs_once() {
    let runs = Vec::from_iter((0..200).map(|_| AtomicUsize::new(0)));
    let [under_way, most] = [0, 0].map(AtomicUsize::new);
    run_in_flight(runs.len(), &|task| {
        most.fetch_max(under_way.fetch_add(1, Relaxed) + 1, Relaxed);
        std::thread::sleep(Duration::from_millis(5));
        runs[task].fetch_add(1, Relaxed);
        under_way.fetch_sub(1, Relaxed);
    });
    assert!(runs.iter().all(|runs| runs.load(Relaxed) == 1));
    assert!((2..=MOST_THREADS).contains(&most.into_inner()));
}
