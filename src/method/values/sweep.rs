//! Finds the values of a whole box in the row method's order, with a set of values in place of each of its bits.
//!
//! The first row's reaches lie in *slabs*, one for each length of the second row. Each thread takes one length of the
//! first row, and hands every slab that it is done with to the thread that has the next.

use super::packed::Pair;
use crate::error::Result;
use crate::kernel::reach::{Line, Reaches, WIDE};
use crate::kernel::{Isa, Kernel, Loop};
use crate::method::job::{Get, Put};
use crate::method::rows::boxes::Sizes;
use std::ops::RangeInclusive;
use std::sync::mpsc::{Receiver, Sender, channel};

/// Seconds on one thread, for a position and for each of its rows and quads.
const PER_POSITION: f64 = 6e-9;
const PER_ROW: f64 = 2.2e-9;
const PER_QUAD: f64 = 1.0e-9;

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

    /// Its own reaches, a slab as words, and its results.
    pub fn thread_bytes(&self) -> f64 {
        let reaches = self.starts().pop().unwrap_or(0) as f64 * 2.0;
        let results = self.sizes.of(self.rows - 1, self.width) as f64 * size_of::<Pair>() as f64;
        reaches * Reaches::bytes_each(self.squares()) as f64 + results
    }

    pub fn seconds(&self, threads: usize) -> f64 {
        let quads = (self.squares() / 256) as f64;
        let each = PER_POSITION + PER_ROW * self.rows as f64 + PER_QUAD * quads;
        // The longest first row is one thread's work.
        let least_share = self.rows as f64 / (self.rows + self.width) as f64;
        self.sizes.of(self.rows, self.width) as f64 * each * ((1.0 - least_share) / threads as f64 + least_share)
    }
}

/// Takes a length of the first row, and the values of its positions by the rank of their other rows.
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
        let last = (done + threads..shape.width).step_by(threads).find(|&last| shape.positions_through(last) >= enough);
        done + 1..=last.unwrap_or(shape.width)
    }

    pub fn solve(&mut self, band: RangeInclusive<usize>, threads: usize, kernel: Kernel, keep: Keep<'_>) {
        let shape = self.shape;
        let last = *band.end();
        let threads = threads.min(band.clone().count());
        let (mut senders, receivers): (Vec<Sender<Reaches>>, Vec<_>) = (0..threads).map(|_| channel()).unzip();
        self.slabs.drain(..).for_each(|slab| drop(senders[0].send(slab)));
        senders.rotate_left(1);
        let (to_end, ended) = channel();
        // These threads wait for each other, which rayon's must not.
        std::thread::scope(|scope| {
            for (turn, (incoming, to_next)) in receivers.into_iter().zip(senders).enumerate() {
                let first_rows = band.clone().skip(turn).step_by(threads);
                let to_end = to_end.clone();
                scope.spawn(move || {
                    let mut worker = Worker::new(shape);
                    for first_row in first_rows {
                        let outgoing = if first_row == last { &to_end } else { &to_next };
                        keep(first_row, worker.solve(first_row, kernel, &incoming, outgoing));
                    }
                });
            }
        });
        self.slabs.extend(ended.try_iter());
    }
}

/// One thread's state. Its lists have an entry for each row between the first and the last.
struct Worker<'a> {
    shape: &'a Shape,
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
        Self { shape, reaches, lengths: vec![0; starts.len()], places: starts.clone(), starts }
    }

    fn solve(&mut self, first_row: usize, kernel: Kernel, from: &Receiver<Reaches>, to: &Sender<Reaches>) -> Vec<Pair> {
        let Shape { rows, width, ref sizes } = *self.shape;
        let mut pairs = vec![[0; 2]; sizes.of(rows - 1, first_row)];
        self.restart(0);
        // A slab fails to come or go only if another thread has panicked.
        for (second_row, mut slab) in from.iter().take(first_row + 1).enumerate() {
            if second_row > 0 {
                self.grow(0);
            }
            let before = sizes.before(rows - 1, second_row);
            let out = &mut pairs[before..sizes.of(rows - 1, second_row)];
            kernel.run(SolveSlab { worker: self, slab: &mut slab, out });
            let is_widened = second_row == first_row && first_row < width;
            let runs = sizes.widening(rows - 1, first_row).map(|run| run.start - before..run.end - before);
            let wider = is_widened.then(|| slab.joined(runs));
            [slab].into_iter().chain(wider).for_each(|slab| drop(to.send(slab)));
        }
        pairs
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
