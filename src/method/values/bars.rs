//! Finds the Grundy values and distances of a box's bars, and stores no positions. A stage is a length of the first row.

use super::MAX_SQUARES;
use super::sweep::{Sweep, SweptBox};
use crate::error::Result;
use crate::game::{Bound, Values};
use crate::method::index::{Indexes, VisitShape};
use crate::method::{
    BlockRange, Checkpoints, Cost, Diagrams, Index, Job, Location, Method, Pair, Payload, Profile, Resources, Resume,
    Size, Stages, packed, positions_in_stages,
};
use crate::system::lock;
use crate::text::grouped;
use std::sync::Mutex;

const PROFILE: Profile = Profile { cuts_across_layers: true, extends_in_place: false, ..super::PROFILE };

pub struct BarValues {
    diagrams: Diagrams,
    swept_box: SweptBox,
    /// By columns, then rows: the value in the low half, and half of the distance in the high one.
    words: Mutex<Vec<u64>>,
}

impl BarValues {
    /// `None` for a single row, whose values need no solving.
    pub fn new(bound: &Bound) -> Result<Option<Self>> {
        if bound.last_layer() > MAX_SQUARES {
            return Err(bound.refused(format!("values are for up to {} squares", grouped(MAX_SQUARES.into()))));
        }
        let diagrams = Diagrams::new(bound)?;
        let words = Mutex::new(vec![0; bound.last_layer() as usize]);
        Ok((diagrams.sides[0] > 1).then(|| Self { swept_box: SweptBox::new(diagrams.sides), diagrams, words }))
    }

    /// A single row is a heap in Nim, and one bite takes all but the poison.
    pub fn of_one_row(cols: u32) -> Values {
        Values { grundy: cols - 1, distance: u32::from(cols > 1) }
    }

    /// Once it is solved.
    pub fn of(&self, rows: u32, cols: u32) -> Values {
        let word = lock(&self.words)[self.place(rows as usize, cols as usize)];
        packed::values([word as u16, (word >> 32) as u16])
    }

    fn place(&self, rows: usize, cols: usize) -> usize {
        (cols - 1) * self.swept_box.rows + rows - 1
    }

    /// Picks the bars out of the positions whose first row is `cols` long.
    fn keep(&self, cols: usize, pairs: &[Pair]) {
        let mut serial = 0;
        for rows in 1..=self.swept_box.rows {
            let [grundy, half] = pairs[serial];
            lock(&self.words)[self.place(rows, cols)] = u64::from(half) << 32 | u64::from(grundy);
            serial += self.swept_box.sizes.before(self.swept_box.rows - rows, cols);
        }
    }
}

/// It has no blocks, so no position has a place.
impl Index for BarValues {
    fn chunk_shift(&self) -> u32 {
        0
    }

    fn last_layer(&self) -> u32 {
        self.diagrams.last_layer()
    }

    fn positions(&self, layer: u32) -> u64 {
        self.diagrams.positions(layer)
    }

    fn block_ranges(&self, _: u32) -> Vec<BlockRange> {
        Vec::new()
    }

    fn locate(&self, _: &[u32]) -> Option<Location> {
        None
    }

    fn each_shape(&self, _: BlockRange, _: Indexes<'_>, _: VisitShape<'_>) {}
}

impl Stages for BarValues {
    fn closing_stage(&self, layer: u32) -> u32 {
        layer.min(self.swept_box.width as u32)
    }

    fn stage_positions(&self, cols: u32) -> u64 {
        self.swept_box.sizes.of(self.swept_box.rows - 1, cols as usize) as u64
    }
}

impl Method for BarValues {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn size(&self) -> Size {
        Size { losing: 0.0, bits: 0.0, blocks: 0, bytes: 0.0 }
    }

    fn cost(&self, resources: Resources) -> Result<Cost> {
        /// The last checkpoint and the next, in each of which a set takes a little more than in memory.
        const COPIES_ON_DISK: f64 = 2.25;
        let state = self.swept_box.row_state_bytes();
        let own_bytes = state + self.swept_box.thread_bytes() * resources.threads as f64;
        let cost = Cost::in_memory(resources, own_bytes, 0.0, self.swept_box.seconds(resources.threads));
        Ok(Cost { checkpoint_disk: (state * COPIES_ON_DISK) as u64, resume: Resume::FromCheckpoint, ..cost })
    }

    /// It ends with the values in the checkpoint, for the caller to remove once they are safe elsewhere.
    fn solve(&self, job: &Job<'_>) -> Result<()> {
        let Resources { threads, kernel, .. } = job.resources;
        job.resources.prefer_speed_beside(self.cost(job.resources)?.memory);
        let mut done = job.done;
        let mut sweep = Sweep::new(&self.swept_box, if done == job.stop { 0 } else { done as usize });
        job.restore(&mut |get| {
            get(&mut lock(&self.words))?;
            if done == job.stop { Ok(()) } else { sweep.restore(get) }
        })?;
        while done < job.stop {
            let band = sweep.band_after(done as usize, threads);
            let last = *band.end() as u32;
            sweep.solve(band, threads, kernel, &|cols, pairs| self.keep(cols, &pairs));
            job.progress.advance(positions_in_stages(self, done + 1..=last));
            done = last;
            let save = |checkpoints: &dyn Checkpoints| {
                checkpoints.save(done, Payload::BarValues, &mut |put| {
                    put(&lock(&self.words))?;
                    if done == job.stop { Ok(()) } else { sweep.save(put) }
                })
            };
            if done == job.stop { job.checkpoints.map_or(Ok(()), save)? } else { job.pause_after(done, save)? }
        }
        Ok(())
    }
}
