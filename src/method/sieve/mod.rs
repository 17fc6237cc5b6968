//! The sieve, for up to four long rows.

mod index;
mod output;
mod pipeline;
mod sweep;

pub use index::{FewRows, MAX_ROWS};

use super::cost::{BYTES_PER_BLOCK, Cost, MAX_WAITING_STAGES, Population, Purpose, Resources, Resume, Size};
use super::job::{Job, Put, StateForm};
use super::{Index, Method};
use crate::bound::Bound;
use crate::error::Result;
use output::Output;
use pipeline::Pipeline;

/// Whether a table takes long enough to need checkpoints. A smaller one is kept in a layout that every release reads.
pub fn gains_from_stages(bound: &Bound) -> Result<bool> {
    let index = FewRows::new(bound, false)?;
    Ok(index.longest(3) > 0 && Population::of(&index).positions > 1e9)
}

impl FewRows {
    /// The pairs of second and third rows that a pass visits.
    fn work(&self, pass: u32) -> f64 {
        let index::Pass { fourth, thirds } = self.pass(pass);
        thirds.map(|third| f64::from(self.longest(2).min((self.last_layer() - third - fourth) / 2) + 1 - third)).sum()
    }
}

impl Method for FewRows {
    fn name(&self) -> &'static str {
        "sieve"
    }

    fn size(&self) -> Size {
        let population = Population::of(self);
        let rows = (1..=MAX_ROWS).filter(|&row| self.longest(row) > 0).count();
        let losing = population.positions * population.density([0.0, 2.0, 1.5, 1.6][rows - 1]);
        let blocks = (0..self.passes()).map(|pass| self.layers_of(pass).len() as u64).sum();
        Size::of_losses(losing, population.positions * if self.is_staged() && rows == 3 { 1.1 } else { 2.2 }, blocks)
    }

    fn cost(&self, resources: Resources) -> Result<Cost> {
        const PER_PAIR: f64 = 7e-9;
        const PER_PAIR_AND_WORD: f64 = 1.5e-10;
        /// Fitted to 3x20000 and 3x100000, which take far less than their words would suggest.
        const MOST_WORDS: u32 = 160;
        const PER_LOSS: f64 = 2.5e-8;
        const PER_BLOCK: f64 = 1.5e-6;
        /// What a thread's allocator keeps of the many small blocks that it codes.
        const KEPT_BYTES: f64 = (2 << 20) as f64;
        let (size, layers, threads) = (self.size(), f64::from(self.last_layer()), resources.threads as f64);
        let work: f64 = (0..self.passes()).map(|pass| self.work(pass)).sum();
        let (first_pass, passes_at_once) = (self.work(0) / work, if self.longest(4) > 0 { threads } else { 1.0 });
        // Without stages, a layer waits until the last of its fourth rows.
        let waiting = if self.is_staged() || self.passes() == 1 { first_pass * passes_at_once * 2.0 } else { 0.45 };
        let waiting_blocks = if self.passes() == 1 {
            MAX_WAITING_STAGES as f64 * 2.0
        } else {
            size.blocks as f64 * waiting + layers * 16.0
        };
        let state = Pipeline::bytes_for(self, resources.threads);
        let uncoded = (size.losing * first_pass * 1.3).min(self.work(0)) * 22.0 + layers * 4.0;
        let solving = state
            + (uncoded + KEPT_BYTES) * passes_at_once
            + waiting_blocks.min(size.blocks as f64) * BYTES_PER_BLOCK as f64;
        // A layer's count is kept in 8 bytes, and takes 16 more to work out, before the solving starts.
        let own = layers * 8.0 + solving.max(layers * 16.0);
        let sweeping = work * (PER_PAIR + PER_PAIR_AND_WORD * f64::from((self.longest(1) / 64).min(MOST_WORDS)))
            / if self.longest(3) > 0 { threads } else { 1.0 };
        let seconds = sweeping + (size.losing * PER_LOSS + size.blocks as f64 * PER_BLOCK) / passes_at_once;
        let coded = if resources.purpose == Purpose::Table { size.disk_bytes(self) * waiting.min(1.0) } else { 0.0 };
        let checkpoint_disk = if self.is_staged() && resources.saves_state { state as u64 * 2 } else { 0 };
        let resume = if self.is_staged() { Resume::FromCheckpoint } else { Resume::SolvesAgain };
        Ok(Cost { checkpoint_disk, resume, ..Cost::in_memory(resources, own, coded, seconds) })
    }

    /// Without stages the state is never saved, so a resumed run sieves from the start and skips only the coding.
    fn solve(&self, job: &Job<'_>) -> Result<()> {
        /// The threads meet, so that a checkpoint can be saved, after about a second's pairs each.
        const BATCH_PAIRS: f64 = 1e8;
        /// Or after this share of a shorter run.
        const BATCH_SHARE: f64 = 0.02;
        let (mut first, end) = if self.is_staged() { (job.done, job.stop) } else { (0, self.passes_of(job.stop).end) };
        let within_batch = job.unstoppable_if_saved();
        let pipeline = Pipeline::new(self, job.resources.kernel, first);
        let output = Output::new(self, &within_batch, first);
        job.restore(&mut |get| pipeline.each_part(get))?;
        let work: Vec<f64> = (0..end).map(|pass| self.work(pass)).collect();
        let batch = (work.iter().sum::<f64>() * BATCH_SHARE).min(BATCH_PAIRS * job.resources.threads as f64);
        let least_passes = if self.longest(4) > 0 { 8 * job.resources.threads as u32 } else { 1 };
        while first < end {
            let mut last = first;
            let mut taken = 0.0;
            while last < end && (taken < batch || last < first + least_passes) {
                taken += work[last as usize];
                last += 1;
            }
            pipeline.run(first..last, &|pass, lanes| {
                within_batch.check_cancelled().and_then(|()| output.finish(pass, lanes))
            })?;
            job.pause_after(last, |checkpoints| {
                let write = &mut |put: Put<'_>| pipeline.each_part(&mut |words| put(words));
                checkpoints.save(last, StateForm::Bitmaps, Vec::new(), write)
            })?;
            first = last;
        }
        Ok(())
    }

    fn reports_bars(&self) -> bool {
        true
    }
}
