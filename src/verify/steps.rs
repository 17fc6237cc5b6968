//! Lays out the steps of a check, so that all of them are known to fit before the first is run.

use super::again::{self, Solver};
use super::bitmap::Bitmap;
use super::deep::{self, Sample};
use super::values;
use crate::error::{Cause, Error, Result};
use crate::generate::pace::seconds_here;
use crate::method::Method;
use crate::method::cost::{BASE_BYTES, Resources};
use crate::method::index::positions_in_layers;
use crate::method::network::Network;
use crate::progress::Progress;
use crate::table::check::check_records;
use crate::table::view::View;

/// One thread's seconds, fitted to runs on a Zen 3.
mod costs {
    pub const PER_DECODED_BYTE: f64 = 2e-8;
    /// Most positions win by one of the first moves tried.
    pub const PER_CHECKED_MOVE: f64 = 8e-9;
    pub const PER_CHECKED_VALUE: f64 = 8e-8;
    pub const PER_SAMPLED_MOVE: f64 = 5e-6;
}

#[derive(Clone, Copy)]
pub struct Request {
    pub deep: bool,
    pub exhaustive: bool,
    pub recompute: bool,
    /// For each layer.
    pub samples: Option<usize>,
    pub seed: u64,
}

pub enum Step {
    Records,
    Exhaustive,
    Sample(Sample),
    /// One wrong bit breaks the rules at one position, and all that is solved from it agrees with it. No sample finds
    /// that, but a second run does.
    SolveAgain,
    /// In its place, if memory is too short.
    NotSolvedAgain(Error),
    Recompute(Solver),
}

pub struct Planned {
    pub step: Step,
    pub of_values: bool,
}

/// What a step is expected to take.
pub struct Needs {
    pub memory: u64,
    pub least_memory: u64,
    pub scratch_disk: u64,
    pub seconds: f64,
}

pub struct Verifier<'a> {
    pub view: &'a View,
    pub resources: Resources,
    pub network: Option<&'a dyn Network>,
    pub progress: &'a dyn Progress,
}

impl<'a> Verifier<'a> {
    pub fn plan(&self, request: Request) -> Result<Vec<Planned>> {
        let mut planned = self.steps_for(request, false)?;
        if self.view.values()?.is_some() {
            planned.extend(self.steps_for(request, true)?);
        }
        if request.recompute {
            let step = Step::Recompute(Solver::other(self.view, self.resources)?);
            planned.push(Planned { step, of_values: false });
        }
        Ok(planned)
    }

    fn steps_for(&self, request: Request, of_values: bool) -> Result<Vec<Planned>> {
        let part = self.part(of_values)?;
        let is_small =
            if of_values { values::is_small(part) } else { request.samples.is_none() && deep::is_small(part) };
        let mut steps = vec![Step::Records];
        if request.exhaustive || request.deep && is_small {
            steps.push(Step::Exhaustive);
        } else if request.deep || request.samples.is_some() {
            let chosen = |per_layer| Sample { per_layer, layer_step: 1, seed: request.seed };
            steps.push(Step::Sample(request.samples.map_or_else(|| Sample::affordable(part, request.seed), chosen)));
            if request.deep {
                steps.push(match again::run(part, &*part.method, self.resources, self.progress).check_fits() {
                    Err(error) if matches!(error.cause(), Cause::Memory { .. }) => Step::NotSolvedAgain(error),
                    _ => Step::SolveAgain,
                });
            }
        }
        Ok(steps.into_iter().map(|step| Planned { step, of_values }).collect())
    }

    fn part(&self, of_values: bool) -> Result<&'a View> {
        if of_values { self.view.expect_values() } else { Ok(self.view) }
    }

    fn solver<'s>(step: &'s Step, part: &'s View) -> Option<&'s dyn Method> {
        match step {
            Step::SolveAgain => Some(&*part.method),
            Step::Recompute(solver) => Some(&*solver.method),
            Step::Records | Step::Exhaustive | Step::Sample(_) | Step::NotSolvedAgain(_) => None,
        }
    }

    fn unpacked_bytes(planned: &Planned, part: &View) -> u64 {
        match planned.step {
            Step::Exhaustive if planned.of_values => values::unpacked_bytes(part),
            Step::Exhaustive => Bitmap::bytes(part),
            _ => 0,
        }
    }

    pub fn needs(&self, planned: &Planned) -> Result<Needs> {
        let part = self.part(planned.of_values)?;
        let kernel = self.resources.kernel;
        if let Some(method) = Self::solver(&planned.step, part) {
            let cost = again::run(part, method, self.resources, self.progress).cost()?;
            let seconds = seconds_here(cost.seconds, kernel);
            return Ok(Needs {
                memory: cost.memory,
                least_memory: cost.least_memory,
                scratch_disk: cost.scratch_disk,
                seconds,
            });
        }
        let reading = part.files().iter().map(|file| file.bytes as f64).sum::<f64>() * costs::PER_DECODED_BYTE;
        let moves = part.mean_moves() as f64;
        let per_move = if planned.of_values { costs::PER_CHECKED_VALUE } else { costs::PER_CHECKED_MOVE };
        let work = match planned.step {
            Step::Exhaustive => reading + positions_in_layers(&*part.method, 1..=part.layers) as f64 * moves * per_move,
            Step::Sample(sample) => {
                let positions = f64::from(part.layers) * sample.per_layer as f64 / sample.layer_step as f64;
                reading / 4.0 + positions * moves * costs::PER_SAMPLED_MOVE
            }
            Step::Records => reading,
            _ => 0.0,
        };
        let memory = self.resources.with_held(BASE_BYTES as u64 + Self::unpacked_bytes(planned, part));
        let seconds = seconds_here(work / self.resources.threads as f64, kernel);
        Ok(Needs { memory, least_memory: memory, scratch_disk: 0, seconds })
    }

    /// A refusal names the greatest need, since meeting that meets them all.
    pub fn check_all_fit(&self, planned: &[Planned]) -> Result<()> {
        let refusals = planned.iter().filter_map(|planned| self.check_fits(planned).err());
        let need = |error: &Error| if let Cause::Memory { needed, .. } = error.cause() { *needed } else { 0 };
        refusals.max_by_key(need).map_or(Ok(()), Err)
    }

    fn check_fits(&self, planned: &Planned) -> Result<()> {
        let part = self.part(planned.of_values)?;
        match Self::solver(&planned.step, part) {
            Some(method) => again::run(part, method, self.resources, self.progress).check_fits(),
            None => self.resources.check_room("this check", Self::unpacked_bytes(planned, part)),
        }
    }

    /// Returns how many positions it checked by the rules.
    pub fn run(&self, planned: &Planned) -> Result<u64> {
        let Self { view, resources, network, progress } = *self;
        let part = self.part(planned.of_values)?;
        crate::system::release_freed_memory();
        match &planned.step {
            Step::Records => check_records(part, progress).map(|()| 0),
            Step::Exhaustive if planned.of_values => values::exhaustive(view, progress),
            Step::Exhaustive => deep::exhaustive(view, progress),
            Step::Sample(sample) if planned.of_values => values::sampled(view, sample.seed, progress),
            Step::Sample(sample) => deep::sampled(view, *sample, progress),
            Step::SolveAgain => Solver::own(part).compare(part, resources, network, progress).map(|()| 0),
            Step::Recompute(solver) => solver.compare(part, resources, network, progress).map(|()| 0),
            Step::NotSolvedAgain(_) => Ok(0),
        }
    }
}
