//! Finds the values of a whole box in the row method's order, with a set of values in place of each of its bits.
//!
//! The first row's reaches lie in *slabs*, one for each length of the second row. Each thread takes a few lengths of
//! the first row, and hands every slab that it is done with to the thread that has the next.

use super::costs::sweep::{PER_POSITION, PER_QUAD, PER_ROW};
use super::packed::Pair;
use crate::error::Result;
use crate::kernel::reach::{Line, Reaches, WIDE};
use crate::kernel::{Isa, Kernel, Loop};
use crate::method::job::{Get, Put};
use crate::method::rows::boxes::Sizes;
use std::ops::RangeInclusive;
use std::sync::mpsc::{Receiver, Sender, channel};

pub struct Shape {
    /// At least two.
    pub rows: usize,
    pub width: usize,
    pub sizes: Sizes,
}

impl Shape {
    pub fn new([rows, width]: [u32; 2]) -> Self {
        let rows = rows.max(2) as usize;
        let width = width as usize;
        Self { rows, width, sizes: Sizes::new(rows, width) }
    }

    fn squares(&self) -> usize {
        self.rows * self.width
    }

    /// The positions whose first row is at most this long.
    pub fn positions_through(&self, first_row: usize) -> u64 {
        self.sizes.of(self.rows, first_row) as u64 - 1
    }

    /// For each row after the first, where its reaches start in a thread's list, and then the end of that. The last
    /// row needs only one reach, unless it is also the second.
    fn starts(&self) -> Vec<usize> {
        let mut starts = vec![1_usize];
        for row in 1..(self.rows - 1).max(2) {
            starts.push(starts[row - 1].saturating_add(self.sizes.of(self.rows - 1 - row, self.width)));
        }
        starts
    }

    pub fn slab_bytes(&self) -> f64 {
        self.sizes.of(self.rows - 1, self.width) as f64 * Reaches::bytes_each(self.squares()) as f64
    }

    fn worker_bytes(&self) -> f64 {
        self.starts().pop().unwrap_or(0) as f64 * Reaches::bytes_each(self.squares()) as f64
    }

    /// The lengths of the first row that a thread takes at once, so that it fetches a slab once for all of them.
    fn turn(&self) -> usize {
        const CACHE_BYTES: f64 = 1e7;
        ((CACHE_BYTES / self.worker_bytes()) as usize).min(self.width / 64).clamp(1, 8)
    }

    /// Its workers and their results, and a slab as words.
    pub fn thread_bytes(&self) -> f64 {
        let results = self.sizes.of(self.rows - 1, self.width) as f64 * size_of::<Pair>() as f64;
        (self.worker_bytes() + results) * self.turn() as f64 + self.worker_bytes()
    }

    /// The slab of the next second row, from the last one as a first row of that length leaves it.
    fn slab_after(&self, second_row: usize, slab: &Reaches) -> Option<Reaches> {
        let before = self.sizes.before(self.rows - 1, second_row);
        let runs = self.sizes.widening(self.rows - 1, second_row).map(|run| run.start - before..run.end - before);
        (second_row < self.width).then(|| slab.joined(runs))
    }

    pub fn seconds(&self, threads: usize) -> f64 {
        let quads = (self.squares() / 256) as f64;
        let each = PER_POSITION + PER_ROW * self.rows as f64 + PER_QUAD * quads;
        // The longest first row is one thread's work.
        let least_share = self.rows as f64 / (self.rows + self.width) as f64;
        self.sizes.of(self.rows, self.width) as f64 * each * ((1.0 - least_share) / threads as f64 + least_share)
    }
}

/// Takes a length of the first row, and the values of its positions by the serial of their other rows.
pub type Keep<'a> = &'a (dyn Fn(usize, Vec<Pair>) + Sync);

pub struct Sweep<'a> {
    shape: &'a Shape,
    /// One more than the longest first row that is solved.
    slabs: Vec<Reaches>,
}

impl<'a> Sweep<'a> {
    /// The state after `done` lengths of the first row, but with nothing in it.
    pub fn new(shape: &'a Shape, done: usize) -> Self {
        let slab = |second_row| Reaches::new(shape.sizes.of(shape.rows - 2, second_row), shape.squares());
        Self { shape, slabs: (0..=(done + 1).min(shape.width)).map(slab).collect() }
    }

    pub fn save(&self, put: Put<'_>) -> Result<()> {
        self.slabs.iter().try_for_each(|slab| put(&slab.to_words()))
    }

    pub fn restore(&mut self, get: Get<'_>) -> Result<()> {
        self.slabs.iter_mut().try_for_each(|slab| {
            let mut words = vec![0; slab.word_count()];
            get(&mut words).map(|()| slab.set_from(&words))
        })
    }

    /// The next lengths of the first row: enough to keep the threads busy, and few enough to take seconds.
    pub fn band_after(&self, done: usize, threads: usize) -> RangeInclusive<usize> {
        const POSITIONS_A_THREAD: u64 = 50_000_000;
        let shape = self.shape;
        let enough = shape.positions_through(done) + POSITIONS_A_THREAD * threads as u64;
        let round = threads * shape.turn();
        let last = (done + round..shape.width).step_by(round).find(|&last| shape.positions_through(last) >= enough);
        done + 1..=last.unwrap_or(shape.width)
    }

    pub fn solve(&mut self, band: RangeInclusive<usize>, threads: usize, kernel: Kernel, keep: Keep<'_>) {
        let shape = self.shape;
        let last = *band.end();
        let threads = threads.min(band.clone().count().div_ceil(shape.turn()));
        let (mut senders, receivers): (Vec<Sender<Reaches>>, Vec<_>) = (0..threads).map(|_| channel()).unzip();
        self.slabs.drain(..).for_each(|slab| drop(senders[0].send(slab)));
        senders.rotate_left(1);
        let (to_end, ended) = channel();
        // These threads wait for each other, which rayon's must not.
        std::thread::scope(|scope| {
            for (thread, (incoming, to_next)) in receivers.into_iter().zip(senders).enumerate() {
                let starts = band.clone().step_by(shape.turn()).skip(thread).step_by(threads);
                let to_end = to_end.clone();
                scope.spawn(move || {
                    let mut workers = Vec::from_iter((0..shape.turn()).map(|_| Worker::new(shape)));
                    for start in starts {
                        let workers = &mut workers[..shape.turn().min(last + 1 - start)];
                        let outgoing = if start + workers.len() > last { &to_end } else { &to_next };
                        take_turn(workers, start, kernel, &incoming, outgoing);
                        workers.iter_mut().for_each(|worker| keep(worker.first_row, std::mem::take(&mut worker.pairs)));
                    }
                });
            }
        });
        self.slabs.extend(ended.try_iter());
    }
}

/// Solves one length of the first row with each worker, from `start` up.
fn take_turn(workers: &mut [Worker<'_>], start: usize, kernel: Kernel, from: &Receiver<Reaches>, to: &Sender<Reaches>) {
    workers.iter_mut().zip(start..).for_each(|(worker, first_row)| worker.begin(first_row));
    // A slab fails to come or go only if another thread has panicked.
    let mut earlier = from.iter().take(start + 1);
    let mut newest = None;
    for second_row in 0.. {
        let Some(mut slab) = earlier.next().or_else(|| newest.take()) else { return };
        for worker in workers.iter_mut().filter(|worker| worker.first_row >= second_row) {
            worker.solve(second_row, &mut slab, kernel);
            if worker.first_row == second_row {
                newest = worker.shape.slab_after(second_row, &slab);
            }
        }
        drop(to.send(slab));
    }
}

/// Solves one length of the first row. Its lists have an entry for each row between the first and the last.
struct Worker<'a> {
    shape: &'a Shape,
    first_row: usize,
    pairs: Vec<Pair>,
    reaches: Reaches,
    starts: Vec<usize>,
    lengths: Vec<usize>,
    /// Of the current line, in each row's reaches.
    places: Vec<usize>,
}

impl<'a> Worker<'a> {
    fn new(shape: &'a Shape) -> Self {
        let mut starts = shape.starts();
        let reaches = Reaches::new(starts.pop().unwrap_or(0), shape.squares());
        Self {
            shape,
            first_row: 0,
            pairs: Vec::new(),
            reaches,
            lengths: vec![0; starts.len()],
            places: starts.clone(),
            starts,
        }
    }

    fn begin(&mut self, first_row: usize) {
        self.first_row = first_row;
        self.pairs = vec![[0; 2]; self.shape.sizes.of(self.shape.rows - 1, first_row)];
        self.restart(0);
    }

    fn solve(&mut self, second_row: usize, slab: &mut Reaches, kernel: Kernel) {
        if second_row > 0 {
            self.grow(0);
        }
        let mut pairs = std::mem::take(&mut self.pairs);
        let out = &mut pairs[self.shape.sizes.before(self.shape.rows - 1, second_row)..];
        kernel.run(SolveSlab { worker: self, slab, out });
        self.pairs = pairs;
    }

    /// Empties this row and all after it.
    #[inline(always)]
    fn restart(&mut self, from: usize) {
        for row in from..self.starts.len() {
            self.lengths[row] = 0;
            self.places[row] = self.starts[row];
            self.reaches.clear(self.starts[row]);
        }
    }

    /// Makes a row one longer, and empties those after it.
    #[inline(always)]
    fn grow(&mut self, row: usize) {
        let start = self.starts[row];
        let mut end = self.places[row];
        for run in self.shape.sizes.widening(self.shape.rows - 2 - row, self.lengths[row]) {
            self.reaches.copy_within(start + run.start..start + run.end, end);
            end += run.len();
        }
        self.lengths[row] += 1;
        self.places[row] = start;
        self.restart(row + 1);
    }

    #[inline(always)]
    fn solve_slab<const QUADS: usize, I: Isa>(&mut self, slab: &mut Reaches, out: &mut [Pair]) {
        let mut done = 0;
        loop {
            let count = if self.shape.rows == 2 { 1 } else { self.lengths[self.lengths.len() - 1] + 1 };
            let out = &mut out[done..done + count];
            Line { first: slab, first_place: done, others: &mut self.reaches, places: &self.places, out }
                .solve::<QUADS, I>();
            done += count;
            self.places.iter_mut().for_each(|place| *place += count);
            match (1..self.lengths.len()).rfind(|&row| self.lengths[row] < self.lengths[row - 1]) {
                Some(row) => self.grow(row),
                None => return,
            }
        }
    }
}

struct SolveSlab<'a, 'b> {
    worker: &'a mut Worker<'b>,
    slab: &'a mut Reaches,
    out: &'a mut [Pair],
}

impl Loop for SolveSlab<'_, '_> {
    #[inline(always)]
    fn run<I: Isa>(self) {
        match self.slab.quads_each() {
            1 => self.worker.solve_slab::<1, I>(self.slab, self.out),
            2 => self.worker.solve_slab::<2, I>(self.slab, self.out),
            _ => self.worker.solve_slab::<WIDE, I>(self.slab, self.out),
        }
    }
}
