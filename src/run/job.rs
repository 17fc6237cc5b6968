//! The one job: what is solved, by which route, and how far. A table, a search's box and a second run are each one.

use super::checkpoint::{CheckpointLock, CheckpointState, Saver, Settle};
use super::cluster;
use super::collector::{BlockCollector, Held, History, LayerCounts, OnClose};
use super::forecast::Forecast;
use crate::error::Result;
use crate::method::{
    Checkpoints, ChosenMethod, Content, Job, MoveCounter, Network, Payload, Resources, Resume, Route, Sink, SpillStore,
    layers_through, positions_in_stages,
};
use crate::progress::Progress;
use std::path::Path;
use std::sync::Mutex;

/// Solves, given where the blocks go and how to wait until they are stored.
pub type Solve<'a> = &'a dyn Fn(&dyn Sink, Settle<'_>) -> Result<()>;

pub struct PlannedJob {
    pub chosen: ChosenMethod,
    pub forecast: Forecast,
    pub checkpoint: CheckpointState,
    /// Stages up to this one were solved by an earlier run.
    pub done: u32,
    /// The last stage to solve.
    pub stop: u32,
    /// From the checkpoint on.
    pub counts: Mutex<LayerCounts>,
}

/// What a job works with, once it runs.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub progress: &'a dyn Progress,
    pub lock: Option<&'a CheckpointLock>,
    /// A table in the same layout, from which earlier blocks can be read.
    pub history: Option<&'a dyn History>,
    /// Set if winning moves are to be counted too.
    pub counter: Option<&'a dyn MoveCounter>,
    pub network: Option<&'a dyn Network>,
}

impl<'a> Surroundings<'a> {
    pub fn new(progress: &'a dyn Progress, network: Option<&'a dyn Network>) -> Self {
        Self { progress, lock: None, history: None, counter: None, network }
    }
}

impl PlannedJob {
    /// For the stages after `done`, up to `stop`. Its files go in `home`.
    pub fn new(
        chosen: ChosenMethod,
        checkpoint: CheckpointState,
        [done, stop]: [u32; 2],
        mut resources: Resources,
        home: &Path,
    ) -> Result<Self> {
        if let Some(saved) = checkpoint.saved() {
            resources.state_form = saved.payload.state_form();
        }
        let mut forecast = Forecast::of_solving(&chosen, resources, home, done, stop)?;
        forecast.disk_room = forecast.disk_room.saturating_add(checkpoint.lists_bytes());
        let counts = Mutex::new(checkpoint.saved().map(|saved| saved.counts.clone()).unwrap_or_default());
        Ok(Self { chosen, forecast, checkpoint, done, stop, counts })
    }

    pub fn route(&self) -> Route {
        let route = Route::of(&self.chosen.layout);
        // The checkpoint of a finished run does not say which form its state had.
        let is_finished = self.checkpoint.saved().is_some_and(|saved| matches!(saved.payload, Payload::Results));
        Route {
            method: route.method.or(self.forecast.resources.only_solver),
            state: self.forecast.cost.state_form.filter(|_| !is_finished),
            ..route
        }
    }

    /// Stores nothing, and tells `on_close` of each stage.
    pub fn run(&self, with: Surroundings<'_>, on_close: OnClose<'_>) -> Result<()> {
        self.run_into(with, |spill_store, solve| {
            let held = (self.forecast.cost.reads_back && with.history.is_none()).then(Held::default);
            let collector = BlockCollector {
                stages: &*self.chosen.method,
                spill_store,
                held: held.as_ref(),
                history: with.history,
                on_close,
                counts: &self.counts,
            };
            solve(&collector, &|| Ok(()))
        })
    }

    /// For a caller that makes the sink.
    pub fn run_into(
        &self,
        with: Surroundings<'_>,
        destination: impl FnOnce(&SpillStore, Solve<'_>) -> Result<()> + Send,
    ) -> Result<()> {
        let Forecast { resources, cost, home, .. } = &self.forecast;
        self.forecast.run(with.progress, || {
            if let Some(lock) = with.lock.filter(|_| self.checkpoint.saved().is_none()) {
                lock.start_again(&self.checkpoint, with.progress)?;
            }
            self.announce(with.progress);
            // What a finished search of bits has found is all in its counts. One of values has yet to read it.
            if self.done == self.stop && self.chosen.method.profile().content == Content::Bits {
                return Ok(());
            }
            let spill_store = &SpillStore::for_run(*cost, resources.scratch.unwrap_or(home).into());
            destination(spill_store, &|sink, settle| self.solve(with, sink, spill_store, settle))
        })
    }

    fn announce(&self, progress: &dyn Progress) {
        let ChosenMethod { bound, method, .. } = &self.chosen;
        let total = positions_in_stages(&**method, 1..=self.stop);
        let before = positions_in_stages(&**method, 1..=self.done);
        let layers_done = layers_through(&**method, self.done);
        if self.done > 0 {
            let how = if self.forecast.cost.resume == Resume::SolvesAgain && self.done < self.stop {
                "by solving from the start".into()
            } else {
                format!("with {}% of the positions solved", (100.0 * before as f64 / total as f64).floor())
            };
            progress.note(&format!("Carrying on after layer {layers_done} of {bound}, {how}."));
        }
        progress.planned(self.forecast.time());
        progress.start(total, before, layers_through(&**method, self.stop));
        if layers_done > 0 {
            progress.committed(layers_done);
        }
    }

    fn solve(
        &self,
        with: Surroundings<'_>,
        sink: &dyn Sink,
        spill_store: &SpillStore,
        settle: Settle<'_>,
    ) -> Result<()> {
        let method = &self.chosen.method;
        let resources = self.forecast.resources;
        let lock = with.lock.filter(|_| method.profile().cuts_across_layers);
        let saver = lock.map(|lock| Saver::new(lock, &self.chosen, &self.counts, settle)).transpose()?;
        let job = &Job {
            done: self.done,
            network: with.network.filter(|_| resources.ranks > 1),
            checkpoints: saver.as_ref().map(|saver| saver as &dyn Checkpoints),
            ..Job::new(self.stop, resources, sink, spill_store, with.progress)
        };
        match (with.counter, job.network) {
            (Some(counter), _) => method.count_moves(job, counter).expect("the layout is one that counts"),
            (None, Some(network)) => cluster::solve(&self.chosen, with.history, job, network),
            (None, None) => method.solve(job),
        }
    }
}
