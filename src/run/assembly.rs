//! The one place where a job is put together and run: for a table, a search, a check or a census, and on any rank.

use super::checkpoint::{CheckpointLock, Saver, Settle};
use super::cluster;
use super::collector::{BlockCollector, Held, History, LayerCounts, OnClose};
use super::forecast::Forecast;
use crate::error::Result;
use crate::method::{
    Checkpoints, ChosenMethod, Content, Job, MoveCounter, Network, Resume, Sink, SpillStore, layers_through,
    positions_in_stages,
};
use crate::progress::Progress;
use std::sync::Mutex;

/// Solves, given where the blocks go and how to wait until they are stored.
pub type Solve<'a> = &'a dyn Fn(&dyn Sink, Settle<'_>) -> Result<()>;

pub struct Assembly<'a> {
    pub chosen: &'a ChosenMethod,
    pub forecast: &'a Forecast,
    /// Stages up to this one were solved by an earlier run.
    pub done: u32,
    /// The last stage to solve.
    pub stop: u32,
    /// A table in the same layout, from which earlier blocks can be read.
    pub history: Option<&'a dyn History>,
    pub counts: &'a Mutex<LayerCounts>,
    pub checkpoint: Option<&'a CheckpointLock>,
    /// Set if winning moves are to be counted too.
    pub counter: Option<&'a dyn MoveCounter>,
    pub network: Option<&'a dyn Network>,
    pub progress: &'a dyn Progress,
}

impl<'a> Assembly<'a> {
    /// For the whole bound, in one process, with nothing saved.
    pub fn new(
        chosen: &'a ChosenMethod,
        forecast: &'a Forecast,
        counts: &'a Mutex<LayerCounts>,
        progress: &'a dyn Progress,
    ) -> Self {
        let stop = chosen.method.last_stage();
        Self {
            chosen,
            forecast,
            done: 0,
            stop,
            history: None,
            counts,
            checkpoint: None,
            counter: None,
            network: None,
            progress,
        }
    }

    /// Stores nothing, and tells `on_close` of each stage.
    pub fn run(&self, on_close: OnClose<'_>) -> Result<()> {
        self.run_into(|spill_store, solve| {
            let Self { history, counts, .. } = *self;
            let held = (self.forecast.cost.reads_back && history.is_none()).then(Held::default);
            let stages = &*self.chosen.method;
            solve(&BlockCollector { stages, spill_store, held: held.as_ref(), history, on_close, counts }, &|| Ok(()))
        })
    }

    /// For a caller that makes the sink.
    pub fn run_into(&self, destination: impl FnOnce(&SpillStore, Solve<'_>) -> Result<()> + Send) -> Result<()> {
        let Forecast { resources, cost, home, .. } = self.forecast;
        self.forecast.run(self.progress, || {
            self.announce();
            // What a finished search of bits has found is all in its counts. One of values has yet to read it.
            if self.done == self.stop && self.chosen.method.profile().content == Content::Bits {
                return Ok(());
            }
            let spill_store = &SpillStore::for_run(*cost, resources.scratch.unwrap_or(home).into());
            destination(spill_store, &|sink, settle| self.solve(sink, spill_store, settle))
        })
    }

    fn announce(&self) {
        let ChosenMethod { bound, method, .. } = self.chosen;
        let total = positions_in_stages(&**method, 1..=self.stop);
        let before = positions_in_stages(&**method, 1..=self.done);
        let layers_done = layers_through(&**method, self.done);
        if self.done > 0 {
            let how = if self.forecast.cost.resume == Resume::SolvesAgain && self.done < self.stop {
                "by solving from the start".into()
            } else {
                format!("with {}% of the positions solved", (100.0 * before as f64 / total as f64).floor())
            };
            self.progress.note(&format!("Carrying on after layer {layers_done} of {bound}, {how}."));
        }
        self.progress.planned(self.forecast.time());
        self.progress.start(total, before, layers_through(&**method, self.stop));
        if layers_done > 0 {
            self.progress.committed(layers_done);
        }
    }

    fn solve(&self, sink: &dyn Sink, spill_store: &SpillStore, settle: Settle<'_>) -> Result<()> {
        let method = &self.chosen.method;
        let resources = self.forecast.resources;
        let lock = self.checkpoint.filter(|_| method.profile().cuts_across_layers);
        let saver = lock.map(|lock| Saver::new(lock, self.chosen, self.counts, settle)).transpose()?;
        let job = &Job {
            done: self.done,
            network: self.network.filter(|_| resources.ranks > 1),
            checkpoints: saver.as_ref().map(|saver| saver as &dyn Checkpoints),
            ..Job::new(self.stop, resources, sink, spill_store, self.progress)
        };
        match (self.counter, job.network) {
            (Some(counter), _) => method.count_moves(job, counter).expect("the layout is one that counts"),
            (None, Some(network)) => cluster::solve(self.chosen, self.history, job, network),
            (None, None) => method.solve(job),
        }
    }
}
