//! Lays out the steps of a check, so that all of them are known to fit before the first is run.

use super::deep::{Audit, Sample};
use super::{again, bits, values};
use crate::error::{Error, Result};
use crate::generate::assembly::Subject;
use crate::generate::unstored::Unstored;
use crate::method::cost::Resources;
use crate::method::encoding::Content;
use crate::method::network::Network;
use crate::progress::Progress;
use crate::table::check::check_records;
use crate::table::view::View;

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
    SolveAgain(Subject),
    /// In its place, if memory is too short.
    NotSolvedAgain(Error),
    /// The table's own method finds a fault of the machine that made it. Another finds a fault of either method too.
    Recompute(Subject),
}

pub struct Planned {
    pub step: Step,
    pub content: Content,
}

#[derive(Clone, Copy)]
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

impl Step {
    /// What it solves, if anything.
    pub fn subject(&self) -> Option<&Subject> {
        match self {
            Self::SolveAgain(subject) | Self::Recompute(subject) => Some(subject),
            Self::Records | Self::Exhaustive | Self::Sample(_) | Self::NotSolvedAgain(_) => None,
        }
    }

    pub fn unpacked_bytes(&self, part: &View) -> u64 {
        if matches!(self, Self::Exhaustive) { (audit(part.content()).unpacked_bytes)(part) } else { 0 }
    }
}

impl Verifier<'_> {
    /// The steps, and a verifier with as many threads as all of them have memory for.
    pub fn fitted(self, request: Request) -> Result<(Self, Vec<Planned>)> {
        let plan = |resources| {
            let verifier = Self { resources, ..self };
            Ok((verifier, verifier.plan(request)?))
        };
        let check = |(verifier, planned): &(Self, Vec<Planned>)| {
            let left_out = planned.iter().find_map(|planned| match &planned.step {
                Step::NotSolvedAgain(cause) => Some(cause.clone()),
                _ => None,
            });
            left_out.map_or_else(|| verifier.check_all_fit(planned), Err)
        };
        self.resources.fit_threads(plan, check)
    }

    fn plan(&self, request: Request) -> Result<Vec<Planned>> {
        let mut planned = Vec::new();
        for part in self.view.parts()? {
            let steps = self.steps_for(part, request);
            planned.extend(steps.into_iter().map(|step| Planned { step, content: part.content() }));
        }
        if request.recompute {
            let step = Step::Recompute(again::by_other_method(self.view, self.resources)?);
            planned.push(Planned { step, content: Content::Bits });
        }
        Ok(planned)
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
        let subject = Subject::of(part);
        match again::run(part, &subject, self.resources).check_fits() {
            Err(error) if error.is_lack_of_memory() => Step::NotSolvedAgain(error),
            _ => Step::SolveAgain(subject),
        }
    }

    pub fn check_all_fit(&self, planned: &[Planned]) -> Result<()> {
        Error::check_all(planned.iter().map(|Planned { step, content }| {
            let part = self.view.part(*content)?;
            match step.subject() {
                Some(subject) => again::run(part, subject, self.resources).check_fits(),
                None => self.resources.check_room("this check", step.unpacked_bytes(part)),
            }
        }))
    }

    /// Returns how many positions it checked by the rules.
    pub fn run(&self, planned: &Planned) -> Result<u64> {
        let Self { view, progress, .. } = *self;
        let part = view.part(planned.content)?;
        let audit = audit(planned.content);
        crate::system::release_freed_memory();
        match &planned.step {
            Step::Records => check_records(part, progress).map(|()| 0),
            Step::Exhaustive => (audit.exhaustive)(view, part, progress),
            Step::Sample(sample) => (audit.sampled)(view, part, *sample, progress),
            Step::SolveAgain(own) => self.solve(part, own, "a second run"),
            Step::Recompute(other) => self.solve(part, other, &format!("a run by {}", other.method.profile().name)),
            Step::NotSolvedAgain(_) => Ok(0),
        }
    }

    fn solve(&self, part: &View, subject: &Subject, source: &str) -> Result<u64> {
        let run = Unstored { network: self.network, ..again::run(part, subject, self.resources) };
        run.run(&|layer, tally| again::compare(part, layer, tally, source), self.progress).map(|()| 0)
    }
}
