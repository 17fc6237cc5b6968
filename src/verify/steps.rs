//! Lays out the steps of a check, so that all of them are known to fit before the first is run.

use super::deep::{Audit, Sample};
use super::{again, bits, costs, values};
use crate::error::{Error, Result};
use crate::method::{ChosenMethod, Content, Network, Resources, Solver, positions_in_layers};
use crate::progress::Progress;
use crate::run::{Forecast, PlannedJob, Surroundings};
use crate::table::{View, check_records};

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
    SolveAgain(ChosenMethod),
    /// In its place, if memory is too short.
    NotSolvedAgain(Error),
    /// The table's own method finds a fault of the machine that made it. Another finds a fault of either method too.
    /// A table does not record which of a method's solvers made it, so each of those is run, by its name.
    Recompute(ChosenMethod, Option<Solver>),
}

/// The method or solver of a [`Step::Recompute`].
pub fn solver_name(chosen: &ChosenMethod, solver: Option<Solver>) -> &'static str {
    solver.map_or(chosen.method.profile().name, Solver::name)
}

pub struct Planned {
    pub step: Step,
    pub content: Content,
}

pub struct Verifier<'a> {
    pub view: &'a View,
    pub resources: Resources,
    pub network: Option<&'a dyn Network>,
    pub progress: &'a dyn Progress,
}

pub fn audit(content: Content) -> &'static Audit {
    match content {
        Content::Bits => &bits::AUDIT,
        Content::Values => &values::AUDIT,
    }
}

impl Verifier<'_> {
    pub fn plan(&self, request: Request) -> Result<Vec<Planned>> {
        let mut planned = Vec::new();
        for part in self.view.parts()? {
            let steps = self.steps_for(part, request);
            planned.extend(steps.into_iter().map(|step| Planned { step, content: part.content() }));
        }
        for part in self.view.parts()?.filter(|_| request.recompute) {
            planned.extend(self.recomputing(part)?.into_iter().map(|step| Planned { step, content: part.content() }));
        }
        Ok(planned)
    }

    fn recomputing(&self, part: &View) -> Result<Vec<Step>> {
        let solvers = part.method.solvers();
        if solvers.is_empty() {
            return Ok(vec![Step::Recompute(again::by_other_method(part, self.resources)?, None)]);
        }
        let by = |&solver: &Solver| {
            let chosen = part.chosen_method();
            match self.job(part, &chosen, Some(solver)).and_then(|job| job.forecast.check_fits()) {
                // The bits can still be checked.
                Err(error) if error.is_lack_of_memory() && part.content() == Content::Values => {
                    Step::NotSolvedAgain(Error::within(format!("by {}", solver.name()), error))
                }
                _ => Step::Recompute(chosen, Some(solver)),
            }
        };
        Ok(solvers.iter().map(by).collect())
    }

    pub fn job(&self, part: &View, chosen: &ChosenMethod, solver: Option<Solver>) -> Result<PlannedJob> {
        let mut resources = self.resources;
        resources.only_solver = solver;
        again::plan(part, chosen, part.layers, resources)
    }

    fn steps_for(&self, part: &View, request: Request) -> Vec<Step> {
        let audit = audit(part.content());
        // A number of samples is asked of the bits alone.
        let samples = request.samples.filter(|_| part.content() == Content::Bits);
        let mut steps = vec![Step::Records];
        if request.exhaustive || request.deep && samples.is_none() && (audit.is_small)(part) {
            steps.push(Step::Exhaustive);
        } else if request.deep || request.samples.is_some() {
            steps.push(Step::Sample((audit.sample)(part, samples, request.seed)));
            steps.extend(request.deep.then(|| self.second_run(part)));
        }
        steps
    }

    fn second_run(&self, part: &View) -> Step {
        let chosen = part.chosen_method();
        match self.job(part, &chosen, None).and_then(|job| job.forecast.check_fits()) {
            Err(error) if error.is_lack_of_memory() => Step::NotSolvedAgain(error),
            _ => Step::SolveAgain(chosen),
        }
    }

    pub fn forecast(&self, Planned { step, content }: &Planned) -> Result<Forecast> {
        let part = self.view.part(*content)?;
        let unpacked_bytes = match step {
            Step::SolveAgain(chosen) => return self.job(part, chosen, None).map(|job| job.forecast),
            Step::Recompute(chosen, solver) => return self.job(part, chosen, *solver).map(|job| job.forecast),
            Step::Exhaustive => (audit(*content).unpacked_bytes)(part),
            Step::Records | Step::Sample(_) | Step::NotSolvedAgain(_) => 0,
        };
        Forecast::of_reading("this check", self.resources, unpacked_bytes, one_threads_seconds(step, part))
    }

    pub fn check_all_fit(&self, planned: &[Planned]) -> Result<()> {
        Error::check_all(planned.iter().map(|planned| self.forecast(planned)?.check_fits()))
    }

    /// Returns how many positions it checked by the rules.
    pub fn run(&self, planned: &Planned) -> Result<u64> {
        let Self { view, progress, .. } = *self;
        let part = view.part(planned.content)?;
        let audit = audit(planned.content);
        crate::system::release_freed_memory();
        self.forecast(planned)?.run(progress, || match &planned.step {
            Step::Records => check_records(part, progress).map(|()| 0),
            Step::Exhaustive => (audit.exhaustive)(view, part, progress),
            Step::Sample(sample) => (audit.sampled)(view, part, *sample, progress),
            Step::SolveAgain(own) => self.compare(part, self.job(part, own, None)?, "a second run"),
            Step::Recompute(other, solver) => {
                let source = &format!("a run by {}", solver_name(other, *solver));
                self.compare(part, self.job(part, other, *solver)?, source)
            }
            Step::NotSolvedAgain(_) => Ok(0),
        })
    }

    fn compare(&self, part: &View, job: PlannedJob, source: &str) -> Result<u64> {
        let with = Surroundings::new(self.progress, self.network);
        again::run(part, &job, part.layers, source, with, &|_| Ok(())).map(|()| 0)
    }
}

/// Of a step that solves nothing.
fn one_threads_seconds(step: &Step, part: &View) -> f64 {
    let reading = part.files().iter().map(|file| file.bytes as f64).sum::<f64>() * costs::PER_DECODED_BYTE;
    let positions = positions_in_layers(&*part.method, 1..=part.layers) as f64;
    let stored_share = positions / positions_in_layers(&*part.method, 1..=part.method.last_layer()) as f64;
    let moves = part.mean_moves() as f64;
    match step {
        Step::Records => reading + part.method.seconds_to_summarise() * stored_share,
        Step::Exhaustive => reading + positions * moves * audit(part.content()).seconds_per_move,
        Step::Sample(sample) => {
            let samples = f64::from(part.layers) * sample.per_layer as f64 / sample.layer_step as f64;
            reading / 4.0 + samples * moves * costs::PER_SAMPLED_MOVE
        }
        Step::SolveAgain(_) | Step::NotSolvedAgain(_) | Step::Recompute(..) => 0.0,
    }
}
