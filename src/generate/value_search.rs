//! Finds the Grundy values and distances of a box's bars, and stores no positions.

use super::checkpoint::{Claim, Clock, Finding, Place, Saver, damage_note};
use super::ledger::Accounts;
use super::options::check_scratch;
use crate::bound::Bound;
use crate::error::{Error, Result};
use crate::method::Layout;
use crate::method::cost::{Cost, Resources, Resume};
use crate::method::job::{Checkpoints, StateForm};
use crate::method::values::MAX_SQUARES;
use crate::method::values::packed::{self, Pair};
use crate::method::values::sweep::{Shape, Sweep};
use crate::position::Values;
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
    /// The longest first row in the checkpoint.
    done: usize,
    has_damaged_checkpoint: bool,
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

    pub fn of(&self, rows: u32, cols: u32) -> Values {
        let word = self.words[self.place(rows as usize, cols as usize)];
        packed::values([word as u16, (word >> 32) as u16])
    }
}

impl ValueSearch {
    /// The shorter side goes first.
    pub fn new(sides @ [rows, cols]: [u32; 2], place: &Place, resources: Resources) -> Result<Self> {
        let bound = Bound::in_box(rows, cols);
        bound.check()?;
        let shape = Shape::new(sides);
        if shape.rows * shape.width > MAX_SQUARES as usize {
            return Err(bound.refused(format!("values are for up to {} squares", grouped(MAX_SQUARES.into()))));
        }
        place.check_is_ours()?;
        let finding = place.find(false)?;
        let done = match &finding {
            Finding::Whole(saved) if saved.bound == bound && saved.layout == Layout::Values => saved.stage as usize,
            Finding::Whole(_) => {
                let file = place.file.display();
                return Err(Error::bad_input(format!("{file} is not a checkpoint of this search. Move it")));
            }
            Finding::Nothing | Finding::Damaged => 0,
        };
        let own_bytes = shape.slab_bytes() + shape.thread_bytes() * resources.threads as f64;
        let cost = Cost::in_memory(resources, own_bytes, 0.0, shape.seconds(resources.threads));
        let cost = Cost {
            memory: resources.with_held(cost.memory),
            least_memory: resources.with_held(cost.least_memory),
            checkpoint_disk: (shape.slab_bytes() * 2.25) as u64,
            resume: Resume::FromCheckpoint,
            ..cost
        };
        let has_damaged_checkpoint = matches!(finding, Finding::Damaged);
        Ok(Self { bound, shape, place: place.clone(), resources, cost, done, has_damaged_checkpoint })
    }

    fn positions(&self) -> u64 {
        self.shape.positions_through(self.shape.width)
    }

    pub fn positions_left(&self) -> u64 {
        self.positions() - self.shape.positions_through(self.done)
    }

    /// For what is left, on this machine.
    pub fn seconds(&self) -> f64 {
        let share = self.positions_left() as f64 / self.positions() as f64;
        super::pace::seconds_here(self.cost.seconds * share, self.resources.kernel)
    }

    pub fn check_fits(&self) -> Result<()> {
        Error::check_memory(&self.bound, self.cost.least_memory, self.resources.budget)?;
        let saved_bytes = self.place.file.metadata().map_or(0, |file| file.len());
        let directory = self.place.file.parent().unwrap_or(&self.place.file);
        check_scratch(&self.bound, self.cost.checkpoint_disk.saturating_sub(saved_bytes), directory, "use another disk")
    }

    /// It ends with the values in the checkpoint, for the caller to remove once they are safe elsewhere.
    pub fn run(self, claim: &Claim, progress: &dyn Progress) -> Result<BarValues> {
        self.check_fits()?;
        let Self { ref shape, resources, mut done, .. } = self;
        if self.has_damaged_checkpoint {
            progress.note(&damage_note(&claim.place));
            claim.remove_checkpoint()?;
        }
        if self.cost.memory * 5 / 4 + (40 << 20) <= resources.budget {
            resources.prefer_speed();
        }
        let accounts = &Mutex::new(Accounts::for_search());
        let layout = &Layout::Values;
        let saver = Saver { claim, bound: &self.bound, layout, accounts, settle: &|| Ok(()), clock: Clock::start()? };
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
        let keep = &|cols: usize, pairs: Vec<Pair>| {
            let mut bars = lock(&bars);
            let mut rank = 0;
            for rows in 1..=shape.rows {
                let [grundy, half] = pairs[rank];
                let place = bars.place(rows, cols);
                bars.words[place] = u64::from(half) << 32 | u64::from(grundy);
                rank += if rows < shape.rows { shape.sizes.before(shape.rows - rows, cols) } else { 0 };
            }
        };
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
