//! Finds the values of a whole box in the row method's order, with a set of values in place of each of its bits.
//!
//! The first row's reaches are cut into a *row state* for each length of the second row. Each thread takes a few lengths of
//! the first row, and hands every row state that it is done with to the thread that has the next.

use super::costs::sweep::{PER_POSITION, PER_ROW, PER_VECTOR};
use crate::error::Result;
use crate::kernel::reach::Line;
use crate::kernel::{Isa, Kernel, Reaches, WIDE, vectorised};
use crate::method::Pair;
use crate::method::checkpoints::{Get, Put};
use crate::method::rows::boxes::Sizes;
use std::ops::RangeInclusive;
use std::sync::mpsc::{Receiver, Sender, channel};

pub struct SweptBox {
    /// At least two.
    pub rows: usize,
    pub width: usize,
    pub sizes: Sizes,
}

impl SweptBox {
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

    pub fn row_state_bytes(&self) -> f64 {
        self.sizes.of(self.rows - 1, self.width) as f64 * Reaches::bytes_each(self.squares()) as f64
    }

    fn worker_bytes(&self) -> f64 {
        self.starts().pop().unwrap_or(0) as f64 * Reaches::bytes_each(self.squares()) as f64
    }

    /// The lengths of the first row that a thread takes at once, so that it fetches a row state once for all of them.
    fn turn(&self) -> usize {
        const CACHE_BYTES: f64 = 1e7;
        ((CACHE_BYTES / self.worker_bytes()) as usize).min(self.width / 64).clamp(1, 8)
    }

    /// Its workers and their results, and a row state as words.
    pub fn thread_bytes(&self) -> f64 {
        let results = self.sizes.of(self.rows - 1, self.width) as f64 * size_of::<Pair>() as f64;
        (self.worker_bytes() + results) * self.turn() as f64 + self.worker_bytes()
    }

    /// The row state of the next second row, from the last one as a first row of that length leaves it.
    fn row_state_after(&self, second_row: usize, row_state: &Reaches) -> Option<Reaches> {
        let before = self.sizes.before(self.rows - 1, second_row);
        let runs = self.sizes.widening(self.rows - 1, second_row).map(|run| run.start - before..run.end - before);
        (second_row < self.width).then(|| row_state.joined(runs))
    }

    pub fn seconds(&self, threads: usize) -> f64 {
        let vectors = (self.squares() / 256) as f64;
        let each = PER_POSITION + PER_ROW * self.rows as f64 + PER_VECTOR * vectors;
        // The longest first row is one thread's work.
        let least_share = self.rows as f64 / (self.rows + self.width) as f64;
        self.sizes.of(self.rows, self.width) as f64 * each * ((1.0 - least_share) / threads as f64 + least_share)
    }
}

/// Takes a length of the first row, and the values of its positions by the serial of their other rows.
pub type Keep<'a> = &'a (dyn Fn(usize, Vec<Pair>) + Sync);

pub struct Sweep<'a> {
    swept_box: &'a SweptBox,
    /// One more than the longest first row that is solved.
    row_states: Vec<Reaches>,
}

impl<'a> Sweep<'a> {
    /// The state after `done` lengths of the first row, but with nothing in it.
    pub fn new(swept_box: &'a SweptBox, done: usize) -> Self {
        let row_state =
            |second_row| Reaches::new(swept_box.sizes.of(swept_box.rows - 2, second_row), swept_box.squares());
        Self { swept_box, row_states: (0..=(done + 1).min(swept_box.width)).map(row_state).collect() }
    }

    pub fn save(&self, put: Put<'_>) -> Result<()> {
        self.row_states.iter().try_for_each(|row_state| put(&row_state.to_words()))
    }

    pub fn restore(&mut self, get: Get<'_>) -> Result<()> {
        self.row_states.iter_mut().try_for_each(|row_state| {
            let mut words = vec![0; row_state.word_count()];
            get(&mut words).map(|()| row_state.set_from(&words))
        })
    }

    /// The next lengths of the first row: enough to keep the threads busy, and few enough to take seconds.
    pub fn band_after(&self, done: usize, threads: usize) -> RangeInclusive<usize> {
        const POSITIONS_A_THREAD: u64 = 50_000_000;
        let swept_box = self.swept_box;
        let enough = swept_box.positions_through(done) + POSITIONS_A_THREAD * threads as u64;
        let round = threads * swept_box.turn();
        let last =
            (done + round..swept_box.width).step_by(round).find(|&last| swept_box.positions_through(last) >= enough);
        done + 1..=last.unwrap_or(swept_box.width)
    }

    pub fn solve(&mut self, band: RangeInclusive<usize>, threads: usize, kernel: Kernel, keep: Keep<'_>) {
        let swept_box = self.swept_box;
        let last = *band.end();
        let threads = threads.min(band.clone().count().div_ceil(swept_box.turn()));
        let (mut senders, receivers): (Vec<Sender<Reaches>>, Vec<_>) = (0..threads).map(|_| channel()).unzip();
        self.row_states.drain(..).for_each(|row_state| drop(senders[0].send(row_state)));
        senders.rotate_left(1);
        let (to_end, ended) = channel();
        // These threads wait for each other, which rayon's must not.
        std::thread::scope(|scope| {
            for (thread, (incoming, to_next)) in receivers.into_iter().zip(senders).enumerate() {
                let starts = band.clone().step_by(swept_box.turn()).skip(thread).step_by(threads);
                let to_end = to_end.clone();
                scope.spawn(move || {
                    let mut workers = Vec::from_iter((0..swept_box.turn()).map(|_| Worker::new(swept_box)));
                    for start in starts {
                        let workers = &mut workers[..swept_box.turn().min(last + 1 - start)];
                        let outgoing = if start + workers.len() > last { &to_end } else { &to_next };
                        take_turn(workers, start, kernel, &incoming, outgoing);
                        workers.iter_mut().for_each(|worker| keep(worker.first_row, std::mem::take(&mut worker.pairs)));
                    }
                });
            }
        });
        self.row_states.extend(ended.try_iter());
    }
}

/// Solves one length of the first row with each worker, from `start` up.
fn take_turn(workers: &mut [Worker<'_>], start: usize, kernel: Kernel, from: &Receiver<Reaches>, to: &Sender<Reaches>) {
    workers.iter_mut().zip(start..).for_each(|(worker, first_row)| worker.begin(first_row));
    // A row state fails to come or go only if another thread has panicked.
    let mut earlier = from.iter().take(start + 1);
    let mut newest = None;
    for second_row in 0.. {
        let Some(mut row_state) = earlier.next().or_else(|| newest.take()) else { return };
        for worker in workers.iter_mut().filter(|worker| worker.first_row >= second_row) {
            worker.solve(second_row, &mut row_state, kernel);
            if worker.first_row == second_row {
                newest = worker.swept_box.row_state_after(second_row, &row_state);
            }
        }
        drop(to.send(row_state));
    }
}

/// Solves one length of the first row. Its lists have an entry for each row between the first and the last.
struct Worker<'a> {
    swept_box: &'a SweptBox,
    first_row: usize,
    pairs: Vec<Pair>,
    reaches: Reaches,
    starts: Vec<usize>,
    lengths: Vec<usize>,
    /// Of the current line, in each row's reaches.
    places: Vec<usize>,
}

impl<'a> Worker<'a> {
    fn new(swept_box: &'a SweptBox) -> Self {
        let mut starts = swept_box.starts();
        let reaches = Reaches::new(starts.pop().unwrap_or(0), swept_box.squares());
        let lengths = vec![0; starts.len()];
        Self { swept_box, first_row: 0, pairs: Vec::new(), reaches, lengths, places: starts.clone(), starts }
    }

    fn begin(&mut self, first_row: usize) {
        self.first_row = first_row;
        self.pairs = vec![[0; 2]; self.swept_box.sizes.of(self.swept_box.rows - 1, first_row)];
        self.restart(0);
    }

    fn solve(&mut self, second_row: usize, row_state: &mut Reaches, kernel: Kernel) {
        if second_row > 0 {
            self.grow(0);
        }
        let mut pairs = std::mem::take(&mut self.pairs);
        let out = &mut pairs[self.swept_box.sizes.before(self.swept_box.rows - 1, second_row)..];
        vectorised!(kernel, |isa| match row_state.vectors_each() {
            1 => self.solve_row_state::<1, _>(isa, row_state, out),
            2 => self.solve_row_state::<2, _>(isa, row_state, out),
            _ => self.solve_row_state::<WIDE, _>(isa, row_state, out),
        });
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
        for run in self.swept_box.sizes.widening(self.swept_box.rows - 2 - row, self.lengths[row]) {
            self.reaches.copy_within(start + run.start..start + run.end, end);
            end += run.len();
        }
        self.lengths[row] += 1;
        self.places[row] = start;
        self.restart(row + 1);
    }

    #[inline(always)]
    fn solve_row_state<const VECTORS: usize, I: Isa>(&mut self, _: I, row_state: &mut Reaches, out: &mut [Pair]) {
        let mut done = 0;
        loop {
            let count = if self.swept_box.rows == 2 { 1 } else { self.lengths[self.lengths.len() - 1] + 1 };
            let out = &mut out[done..done + count];
            Line { first: row_state, first_place: done, others: &mut self.reaches, places: &self.places, out }
                .solve::<VECTORS, I>();
            done += count;
            self.places.iter_mut().for_each(|place| *place += count);
            match (1..self.lengths.len()).rfind(|&row| self.lengths[row] < self.lengths[row - 1]) {
                Some(row) => self.grow(row),
                None => return,
            }
        }
    }
}
