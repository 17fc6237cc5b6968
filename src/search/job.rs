//! Plans and runs one solver over one box, storing no positions, and carries on from its checkpoint.

use super::observer::{Observer, Watcher};
use crate::error::{ErrorKind, Result};
use crate::game::Bound;
use crate::method::values::bars::BarValues;
use crate::method::{Checkpoints, ChosenMethod, Layout, Network, Payload, Resources, SECONDS_BETWEEN_SAVES, StateForm};
use crate::progress::Progress;
use crate::run::{
    Assembly, CheckpointLock, CheckpointPlace, CheckpointState, ClosedStage, Forecast, LayerCounts, Saved, Saver,
    SearchResults, choose_to_fit,
};
use crate::system::{directory_of, lock};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

/// A layer's summary and a bar's move, as they are found, as they are saved, and as they are returned.
const BYTES_PER_LAYER: u64 = 100;

pub struct SearchJob {
    pub chosen: ChosenMethod,
    pub forecast: Forecast,
    checkpoint: CheckpointState,
}

/// Plans a job with some layout and form of state.
pub type PlanWith<'a> = &'a dyn Fn(Layout, Option<StateForm>) -> Result<SearchJob>;

/// Given the usual job for a box, picks the one to run.
type ChooseRoute<'a> = &'a dyn Fn(SearchJob, Resources, PlanWith<'_>) -> Result<SearchJob>;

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

    fn find(self, bound: &Bound, is_of_values: bool) -> Result<CheckpointState> {
        let is_own = |saved: &Saved| {
            saved.bound == *bound && saved.counts.results.is_some() && (saved.layout == Layout::Values) == is_of_values
        };
        let reads_lists = matches!(self, Self::Locked(_));
        self.place().map_or(Ok(CheckpointState::Nothing), |place| place.find_own(reads_lists, is_own))
    }

    fn home(self, resources: Resources) -> PathBuf {
        self.place().map_or_else(|| resources.scratch_or_temporary(), |place| directory_of(&place.file).into())
    }
}

impl SearchJob {
    /// For the bars' winning moves, and the layers' digests.
    pub fn for_moves(bound: &Bound, saving: Saving<'_>, resources: Resources) -> Result<Self> {
        Self::with_route(bound, saving, resources, &|usual, _, _| Ok(usual))
    }

    pub(super) fn with_route(
        bound: &Bound,
        saving: Saving<'_>,
        resources: Resources,
        choose: ChooseRoute<'_>,
    ) -> Result<Self> {
        bound.check()?;
        let mut resources = resources.hold(u64::from(bound.last_layer()) * BYTES_PER_LAYER);
        resources.saves_state = saving.place().is_some();
        resources.disk = resources.free_disk(&saving.home(resources));
        let plan_with = |layout, state_form: Option<StateForm>| {
            let mut resources = resources;
            resources.state_form = state_form.or(resources.state_form);
            Self::new(ChosenMethod::new(bound, layout)?, CheckpointState::Nothing, saving, resources)
        };
        let afresh = |checkpoint| {
            let chosen_for = |choosing_for| {
                choose(plan_with(Layout::for_search(bound, choosing_for)?, None)?, choosing_for, &plan_with)
            };
            Ok(Self { checkpoint, ..choose_to_fit(resources, chosen_for, |job| job.forecast.fits_memory())? })
        };
        let checkpoint = saving.find(bound, false)?;
        let (Some(saved), Some(place)) = (checkpoint.saved(), saving.place()) else { return afresh(checkpoint) };
        let mut resumed = Self::new(ChosenMethod::new(bound, saved.layout.clone())?, checkpoint, saving, resources)?;
        let forecast = &mut resumed.forecast;
        if forecast.fits_memory() {
            return Ok(resumed);
        }
        let afresh = afresh(CheckpointState::TooLarge)?;
        // Any stop may lose that much.
        if forecast.cost.seconds * (1.0 - forecast.share_left) < SECONDS_BETWEEN_SAVES {
            return Ok(afresh);
        } else if afresh.forecast.fits_memory() {
            forecast.job +=
                &format!(" would fit if it started again, without {}, but to carry on it", place.file.display());
        }
        Ok(resumed)
    }

    /// It leaves what it finds in `values`.
    pub fn for_values(bound: &Bound, values: Arc<BarValues>, saving: Saving<'_>, resources: Resources) -> Result<Self> {
        let chosen = ChosenMethod { bound: bound.clone(), layout: Layout::Values, method: values };
        Self::new(chosen, saving.find(bound, true)?, saving, resources)
    }

    fn new(
        chosen: ChosenMethod,
        checkpoint: CheckpointState,
        saving: Saving<'_>,
        mut resources: Resources,
    ) -> Result<Self> {
        resources.saves_state = saving.place().is_some();
        if let Some(saved) = checkpoint.saved() {
            resources.state_form = saved.payload.state_form();
        }
        let stop = chosen.method.last_stage();
        let mut forecast = Forecast::of_solving(&chosen, resources, &saving.home(resources), checkpoint.stage(), stop)?;
        forecast.disk_room = forecast.disk_room.saturating_add(checkpoint.lists_bytes());
        Ok(Self { chosen, forecast, checkpoint })
    }

    /// It ends with its results in the checkpoint, for the caller to remove once they are safe elsewhere.
    pub fn run(
        self,
        checkpoint: Option<&CheckpointLock>,
        network: Option<&dyn Network>,
        progress: &dyn Progress,
        watcher: Watcher<'_>,
    ) -> Result<SearchResults> {
        let Self { ref chosen, ref forecast, checkpoint: found } = self;
        forecast.check_fits()?;
        let done = found.stage();
        if let Some(checkpoint) = checkpoint.filter(|_| found.saved().is_none()) {
            checkpoint.start_again(&found, progress)?;
        }
        let counts = &Mutex::new(found.saved().map_or_else(LayerCounts::for_search, |saved| saved.counts.clone()));
        drop(found);
        let assembly = Assembly { done, checkpoint, network, ..Assembly::new(chosen, forecast, counts, progress) };
        let observer = Observer::new(chosen, counts, watcher);
        let solved = assembly.run(&|closed: ClosedStage| {
            closed.layers.last().into_iter().for_each(|&(layer, _)| progress.committed(layer));
            observer.after_stage(closed.stage)
        });
        match (solved.and_then(|()| observer.at_end()), checkpoint) {
            // Whoever carried on from that state would only meet the same fault.
            (Err(fault), Some(checkpoint)) if fault.kind() == ErrorKind::Damaged => {
                return checkpoint.remove_checkpoint().and(Err(fault));
            }
            (outcome, _) => outcome?,
        }

        if let Some(checkpoint) = checkpoint.filter(|_| done < assembly.stop && chosen.method.reports_bars()) {
            let saver = Saver::new(checkpoint, chosen, counts, &|| Ok(()))?;
            // The results may yet reach another disk.
            if let Err(cause) = saver.save(assembly.stop, Payload::Results, &mut |_| Ok(())) {
                progress.note(&format!("The results are not in the checkpoint: {cause}."));
            }
        }
        Ok(lock(counts).results.take().unwrap_or_default())
    }
}
