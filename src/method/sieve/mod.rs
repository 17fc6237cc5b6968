//! The sieve, for up to four long rows.

pub mod costs;
mod index;
mod output;
mod pipeline;
mod plan;
mod sweep;
mod third_rows;

pub use index::{FewRows, MAX_ROWS};
pub use third_rows::each_third_row;

use crate::error::Result;
use crate::game::Bound;
use crate::method::checkpoints::Put;
use crate::method::{Content, Cost, Index, Job, Method, MethodChoice, Payload, Population, Profile, Resources, Size};
use output::PassLosses;
use pipeline::Pipeline;

pub const BY_LAYERS: Profile = Profile {
    name: "sieve",
    content: Content::Bits,
    extends_in_place: true,
    cuts_across_layers: false,
    counts_moves: false,
    checked_by: &[MethodChoice::Rows, MethodChoice::Blocks],
};

pub const BY_PASSES: Profile = Profile { extends_in_place: false, cuts_across_layers: true, ..BY_LAYERS };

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
    fn profile(&self) -> &'static Profile {
        if self.is_staged { &BY_PASSES } else { &BY_LAYERS }
    }

    fn size(&self) -> Size {
        let population = Population::of(self);
        let rows = (1..=MAX_ROWS).filter(|&row| self.longest(row) > 0).count();
        let losing = population.positions * population.density([0.0, 2.0, 1.5, 1.6][rows - 1]);
        let blocks = (0..self.passes()).map(|pass| self.layers_of(pass).len() as u64).sum();
        Size::of_losses(losing, population.positions * if self.is_staged && rows == 3 { 1.1 } else { 2.2 }, blocks)
    }

    fn cost(&self, resources: Resources) -> Result<Cost> {
        Ok(plan::cost(self, resources))
    }

    /// Without stages the state is never saved, so a resumed run sieves from the start and skips only the coding.
    fn solve(&self, job: &Job<'_>) -> Result<()> {
        /// The threads meet, so that a checkpoint can be saved, after about a second's pairs each.
        const BATCH_PAIRS: f64 = 1e8;
        /// Or after this share of a shorter run, each.
        const BATCH_SHARE: f64 = 0.01;
        let (mut first, end) = if self.is_staged { (job.done, job.stop) } else { (0, self.passes_of(job.stop).end) };
        // A lone pass is a few large lists, whose growing would leave holes.
        if self.passes() == 1 {
            crate::system::prefer_thrift();
        }
        let within_batch = job.unstoppable_if_saved();
        let pipeline = Pipeline::new(self, job.resources.kernel, first);
        let output = PassLosses::new(self, &within_batch, first);
        job.restore(&mut |get| pipeline.each_part(get))?;
        let work: Vec<f64> = (0..end).map(|pass| self.work(pass)).collect();
        let batch = (work.iter().sum::<f64>() * BATCH_SHARE).min(BATCH_PAIRS) * job.resources.threads as f64;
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
                checkpoints.save(last, Payload::Sieve, write)
            })?;
            first = last;
        }
        Ok(())
    }

    fn reports_bars(&self) -> bool {
        true
    }
}
