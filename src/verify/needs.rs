//! Predicts a step of a check.

use super::steps::{Planned, Step, Verifier, audit};
use super::{again, costs};
use crate::error::Result;
use crate::generate::pace::seconds_here;
use crate::method::cost::{BASE_BYTES, Cost};
use crate::method::index::positions_in_layers;
use crate::table::view::View;

/// What a step is expected to take.
pub struct Needs {
    pub memory: u64,
    pub least_memory: u64,
    pub scratch_disk: u64,
    pub seconds: f64,
}

impl Verifier<'_> {
    pub fn needs(&self, Planned { step, content }: &Planned) -> Result<Needs> {
        let resources = self.resources;
        let part = self.view.part(*content)?;
        if let Some(subject) = step.subject() {
            let Cost { memory, least_memory, scratch_disk, seconds, .. } =
                again::run(part, subject, resources).cost()?;
            return Ok(Needs { memory, least_memory, scratch_disk, seconds: seconds_here(seconds, resources.kernel) });
        }
        let memory = resources.with_held(BASE_BYTES as u64 + step.unpacked_bytes(part));
        let seconds = seconds_here(one_threads_seconds(step, part) / resources.threads as f64, resources.kernel);
        Ok(Needs { memory, least_memory: memory, scratch_disk: 0, seconds })
    }
}

/// Of a step that solves nothing.
fn one_threads_seconds(step: &Step, part: &View) -> f64 {
    let reading = part.files().iter().map(|file| file.bytes as f64).sum::<f64>() * costs::PER_DECODED_BYTE;
    let positions = positions_in_layers(&*part.method, 1..=part.layers) as f64;
    let stored_share = positions / positions_in_layers(&*part.method, 1..=part.method.last_layer()) as f64;
    let moves = part.mean_moves() as f64;
    match step {
        Step::Records => reading + part.method.seconds_to_tally() * stored_share,
        Step::Exhaustive => reading + positions * moves * audit(part.content()).seconds_per_move,
        Step::Sample(sample) => {
            let samples = f64::from(part.layers) * sample.per_layer as f64 / sample.layer_step as f64;
            reading / 4.0 + samples * moves * costs::PER_SAMPLED_MOVE
        }
        Step::SolveAgain(_) | Step::NotSolvedAgain(_) | Step::Recompute(_) => 0.0,
    }
}
