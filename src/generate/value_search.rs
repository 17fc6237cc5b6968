//! Finds the Grundy values and distances of a box's bars, and stores no positions.

use super::checkpoint::{Claim, Finding, Place, Saver};
use super::ledger::Accounts;
use super::options::check_fits;
use crate::error::{Error, Result};
use crate::game::{Bound, Values};
use crate::method::Layout;
use crate::method::cost::{Cost, Resources, Resume};
use crate::method::job::{Checkpoints, StateForm};
use crate::method::values::packed::{self, Pair};
use crate::method::values::sweep::{Shape, Sweep};
use crate::method::values::{MAX_SQUARES, prefer_speed_if_roomy};
use crate::progress::{Progress, check_cancelled};
use crate::system::lock;
use crate::text::grouped;
use std::sync::Mutex;

pub struct ValueSearch {
    bound: Bound,
    shape: Shape,
    place: Place,
    resources: Resources,
    pub cost: Cost,
    /// Its stage is the longest first row that it has.
    checkpoint: Finding,
}

pub struct BarValues {
    rows: usize,
    /// By columns, then rows: the value in the low half, and half of the distance in the high one.
    words: Vec<u64>,
}

impl BarValues {
    fn place(&self, rows: usize, cols: usize) -> usize {
        (cols - 1) * self.rows + rows - 1
    }

    /// Picks the bars out of the positions whose first row is `cols` long.
    fn keep(&mut self, shape: &Shape, cols: usize, pairs: &[Pair]) {
        let mut serial = 0;
        for rows in 1..=shape.rows {
            let [grundy, half] = pairs[serial];
            let place = self.place(rows, cols);
            self.words[place] = u64::from(half) << 32 | u64::from(grundy);
            serial += if rows < shape.rows { shape.sizes.before(shape.rows - rows, cols) } else { 0 };
        }
    }

    pub fn of(&self, rows: u32, cols: u32) -> Values {
        if rows == 1 {
            // It is a heap in Nim, and one bite takes all but the poison.
            return Values { grundy: cols - 1, distance: u32::from(cols > 1) };
        }
        let word = self.words[self.place(rows as usize, cols as usize)];
        packed::values([word as u16, (word >> 32) as u16])
    }
}

impl ValueSearch {
    /// The shorter side goes first.
    pub fn new(sides @ [rows, cols]: [u32; 2], place: &Place, mut resources: Resources) -> Result<Self> {
        let bound = Bound::in_box(rows, cols);
        bound.check()?;
        // The values of a single row need no sweep.
        let shape = Shape::new(if rows == 1 { [1, 1] } else { sides });
        if rows * cols > MAX_SQUARES {
            return Err(bound.refused(format!("values are for up to {} squares", grouped(MAX_SQUARES.into()))));
        }
        let checkpoint = place.find_own(false, |saved| saved.bound == bound && saved.layout == Layout::Values)?;
        resources.saves_state = true;
        let plan = |resources: Resources| {
            let own_bytes = shape.slab_bytes() + shape.thread_bytes() * resources.threads as f64;
            let cost = Cost::in_memory(resources, own_bytes, 0.0, shape.seconds(resources.threads));
            let cost = Cost {
                memory: resources.with_held(cost.memory),
                least_memory: resources.with_held(cost.least_memory),
                checkpoint_disk: (shape.slab_bytes() * 2.25) as u64,
                resume: Resume::FromCheckpoint,
                ..cost
            };
            Ok((resources, cost))
        };
        let (resources, cost) =
            resources.fit_threads(plan, |(_, cost)| Error::check_memory("", cost.least_memory, resources.budget))?;
        Ok(Self { bound, shape, place: place.clone(), resources, cost, checkpoint })
    }

    /// An earlier release swept single rows too. Nothing of that is needed.
    fn stage(&self) -> u32 {
        if self.shape.width == 1 { 0 } else { self.checkpoint.stage() }
    }

    fn positions(&self) -> u64 {
        self.shape.positions_through(self.shape.width)
    }

    pub fn positions_left(&self) -> u64 {
        self.positions() - self.shape.positions_through(self.stage() as usize)
    }

    /// For what is left, on this machine.
    pub fn seconds(&self) -> f64 {
        let share = self.positions_left() as f64 / self.positions() as f64;
        super::pace::seconds_here(self.cost.seconds * share, self.resources.kernel)
    }

    pub fn check_fits(&self) -> Result<()> {
        let saved_bytes = self.place.file.metadata().map_or(0, |file| file.len());
        let directory = self.place.file.parent().unwrap_or(&self.place.file);
        let room = crate::system::free_disk(directory).saturating_add(saved_bytes);
        check_fits(&self.bound.in_words(), self.cost, self.resources, directory, room, 0)
    }

    /// It ends with the values in the checkpoint, for the caller to remove once they are safe elsewhere.
    pub fn run(self, claim: &Claim, progress: &dyn Progress) -> Result<BarValues> {
        self.check_fits()?;
        super::options::in_pool(self.resources, progress, || self.sweep(claim, progress))
    }

    fn sweep(self, claim: &Claim, progress: &dyn Progress) -> Result<BarValues> {
        let Self { ref shape, resources, .. } = self;
        let mut done = self.stage() as usize;
        if done == 0 {
            claim.start_again(&self.checkpoint, progress)?;
        }
        prefer_speed_if_roomy(self.cost.memory, resources);
        let accounts = &Mutex::new(Accounts::for_search());
        let saver = Saver::new(claim, &self.bound, &Layout::Values, accounts, &|| Ok(()))?;
        let bars = Mutex::new(BarValues { rows: shape.rows, words: vec![0; shape.rows * shape.width] });
        let is_whole = |done: usize| done == shape.width;
        let mut sweep = Sweep::new(shape, if is_whole(done) { 0 } else { done });
        if done > 0 {
            progress.note(&format!("Carrying on with the values of {}, after {done} columns.", self.bound));
            saver.restore(&mut |get| {
                get(&mut lock(&bars).words)?;
                if is_whole(done) { Ok(()) } else { sweep.restore(get) }
            })?;
        }
        progress.start(self.positions(), shape.positions_through(done), self.bound.last_layer());
        let keep = &|cols: usize, pairs: Vec<Pair>| lock(&bars).keep(shape, cols, &pairs);
        while !is_whole(done) {
            let band = sweep.band_after(done, resources.threads);
            sweep.solve(band.clone(), resources.threads, resources.kernel, keep);
            progress.advance(shape.positions_through(*band.end()) - shape.positions_through(done));
            done = *band.end();
            let carry_on = check_cancelled(progress);
            if is_whole(done) || carry_on.is_err() || saver.is_due() {
                saver.save(done as u32, StateForm::Bitmaps, Vec::new(), &mut |put| {
                    put(&lock(&bars).words)?;
                    if is_whole(done) { Ok(()) } else { sweep.save(put) }
                })?;
            }
            carry_on?;
        }
        Ok(bars.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner))
    }
}
