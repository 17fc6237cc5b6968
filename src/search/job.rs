//! Plans and runs the job that finds a box's bars. It stores no positions, and carries on from its checkpoint.

use super::bar_moves::BarMoves;
use super::observer::{Observer, Watcher};
use crate::atlas::{Record, Results, Solving};
use crate::error::{ErrorKind, Result};
use crate::game::{Bound, LossSummary};
use crate::method::{Checkpoints, ChosenMethod, Layout, Payload, Resources, SECONDS_BETWEEN_SAVES};
use crate::run::{
    CheckpointLock, CheckpointPlace, CheckpointState, ClosedStage, PlannedJob, Saved, Saver, SearchResults,
    Surroundings, choose_to_fit,
};
use crate::system::{directory_of, lock};
use crate::table::Layer;
use std::path::PathBuf;

/// A layer's summary and a bar's move, as they are found, as they are saved, and as they are returned.
const BYTES_PER_LAYER: u64 = 100;

/// Where a job's checkpoint is.
#[derive(Clone, Copy)]
pub enum Saving<'a> {
    Nowhere,
    /// For a plan, which takes the checkpoint's lists on trust.
    Planned(&'a CheckpointPlace),
    Locked(&'a CheckpointLock),
}

impl Saving<'_> {
    fn place(&self) -> Option<&CheckpointPlace> {
        match self {
            Self::Nowhere => None,
            Self::Planned(place) => Some(place),
            Self::Locked(lock) => Some(&lock.place),
        }
    }

    pub fn find(self, bound: &Bound, is_of_values: bool) -> Result<CheckpointState> {
        let Some(place) = self.place() else { return Ok(CheckpointState::Nothing) };
        let is_own = |saved: &Saved| {
            saved.bound == *bound && saved.counts.results.is_some() && (saved.layout == Layout::Values) == is_of_values
        };
        place.find_own(matches!(self, Self::Locked(_)), is_own)
    }

    fn home(self, resources: Resources) -> PathBuf {
        self.place().map_or_else(|| resources.scratch_or_temporary(), |place| directory_of(&place.file).into())
    }

    /// The job for all that the checkpoint lacks.
    pub fn plan(
        self,
        chosen: ChosenMethod,
        checkpoint: CheckpointState,
        mut resources: Resources,
    ) -> Result<PlannedJob> {
        resources.saves_state = self.place().is_some();
        let stages = [checkpoint.stage(), chosen.method.last_stage()];
        PlannedJob::new(chosen, checkpoint, stages, resources, &self.home(resources))
    }
}

/// A job that was begun keeps its route. Otherwise `choose` is given the usual job, and returns the one to run.
pub fn plan_moves(
    bound: &Bound,
    saving: Saving<'_>,
    resources: Resources,
    choose: &dyn Fn(PlannedJob) -> Result<PlannedJob>,
) -> Result<PlannedJob> {
    bound.check()?;
    let mut resources = resources.hold(u64::from(bound.last_layer()) * BYTES_PER_LAYER);
    resources.saves_state = saving.place().is_some();
    resources.disk = resources.free_disk(&saving.home(resources));
    let plan_for = |choosing_for| {
        let usual = ChosenMethod::new(bound, Layout::for_search(bound, choosing_for)?)?;
        choose(saving.plan(usual, CheckpointState::Nothing, resources)?)
    };
    let from_the_start = || choose_to_fit(resources, plan_for, |job| Some(&job.forecast));

    let checkpoint = saving.find(bound, false)?;
    let (Some(saved), Some(place)) = (checkpoint.saved(), saving.place()) else {
        return Ok(PlannedJob { checkpoint, ..from_the_start()? });
    };
    let mut resumed = saving.plan(ChosenMethod::new(bound, saved.layout.clone())?, checkpoint, resources)?;
    if resumed.forecast.fits_memory() {
        return Ok(resumed);
    }
    let restarted = PlannedJob { checkpoint: CheckpointState::TooLarge, ..from_the_start()? };
    let saved_seconds = resumed.forecast.cost.seconds * (1.0 - resumed.forecast.share_left);
    // Any stop may lose that much.
    if saved_seconds < SECONDS_BETWEEN_SAVES {
        return Ok(restarted);
    }
    if restarted.forecast.fits_memory() {
        let file = place.file.display();
        resumed.forecast.job += &format!(" would fit if it started again, without {file}, but to carry on it");
    }
    Ok(resumed)
}

/// It ends with its results in the checkpoint, for the caller to remove once they are safe elsewhere.
pub fn run(job: &PlannedJob, with: Surroundings<'_>, watcher: Watcher<'_>) -> Result<SearchResults> {
    lock(&job.counts).results.get_or_insert_with(SearchResults::new);
    let observer = Observer::new(&job.chosen, &job.counts, watcher);
    let on_close = |closed: ClosedStage| {
        if let Some(&(layer, _)) = closed.layers.last() {
            with.progress.committed(layer);
        }
        observer.after_stage(closed.stage)
    };
    let outcome = job.run(with, &on_close).and_then(|()| observer.at_end());
    match (outcome, with.lock) {
        // Whoever carried on from that state would only meet the same fault.
        (Err(fault), Some(lock)) if fault.kind() == ErrorKind::Damaged => lock.remove_checkpoint().and(Err(fault))?,
        (Ok(()), Some(lock)) if job.done < job.stop && job.chosen.method.reports_bars() => {
            let saver = Saver::new(lock, &job.chosen, &job.counts, &|| Ok(()))?;
            // The results may yet reach another disk.
            if let Err(cause) = saver.save(job.stop, Payload::Results, &mut |_| Ok(())) {
                with.progress.note(&format!("The results are not in the checkpoint: {cause}."));
            }
        }
        (outcome, _) => outcome?,
    }
    crate::system::release_freed_memory();
    Ok(lock(&job.counts).results.take().unwrap_or_default())
}

pub fn find_moves(job: PlannedJob, with: Surroundings<'_>, watcher: Watcher<'_>) -> Result<Results> {
    let found = run(&job, with, watcher)?;
    let ChosenMethod { bound, method, .. } = &job.chosen;
    let total: LossSummary = found.layers.iter().map(|&(_, summary)| summary).sum();
    let solving = Solving::here(job.route(), job.forecast.resources.kernel.name, found.cpu_seconds, total.digest);
    let layer = |&(squares, summary): &(u32, LossSummary)| Layer::new(squares, method.positions(squares), summary);
    Ok(Results {
        record: Record::new(bound.clone(), total.losing, vec![solving]),
        list: Vec::from_iter(BarMoves::new(bound.flat_sides(), &found).bars()).into(),
        layers: found.layers.iter().map(layer).collect(),
        sizes: found.by_size.map(|by_size| by_size.within(bound.flat_sides())),
    })
}
