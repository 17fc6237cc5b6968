//! The one place where a job is put together and run: for a table, a search, a check or a census, and on any rank.

use super::checkpoint::{Claim, Saver};
use super::cluster;
use super::commit::{Settle, with_ledger};
use super::coverage::Coverage;
use super::ledger::{Accounts, Held, Ledger, OnClose};
use super::options::in_pool;
use crate::error::Result;
use crate::game::Bound;
use crate::method::cost::{Cost, Resources, Resume};
use crate::method::job::{Checkpoints, Job, MoveCounter, Sink};
use crate::method::network::Network;
use crate::method::shelf::Shelf;
use crate::method::stages::{layers_through, positions_in_stages};
use crate::method::{Layout, Method};
use crate::progress::Progress;
use crate::table::view::View;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

/// A bound, and a way to solve it.
#[derive(Clone)]
pub struct Subject {
    pub bound: Bound,
    pub layout: Layout,
    pub method: Arc<dyn Method>,
}

impl Subject {
    pub fn new(bound: &Bound, layout: Layout) -> Result<Self> {
        Ok(Self { bound: bound.clone(), method: layout.method(bound)?, layout })
    }

    pub fn of(view: &View) -> Self {
        Self { bound: view.bound().clone(), layout: view.edition.layout.clone(), method: view.method.clone() }
    }
}

/// Where a job's blocks go.
pub enum Destination<'a> {
    /// Into a table, which has the stages in the coverage already.
    Table(&'a View, &'a Coverage),
    /// Nowhere. The caller hears of each stage's tallies.
    Caller(OnClose<'a>),
    /// To rank 0, from another.
    #[cfg(feature = "mpi")]
    Leader(&'a dyn Sink),
}

pub struct Assembly<'a> {
    pub subject: &'a Subject,
    /// Stages up to this one were solved by an earlier run.
    pub done: u32,
    /// The last stage to solve.
    pub stop: u32,
    pub resources: Resources,
    pub cost: Cost,
    /// For scratch files, unless the resources name another place.
    pub scratch: PathBuf,
    /// A table in the same layout, from which earlier blocks can be read.
    pub history: Option<&'a View>,
    pub accounts: &'a Mutex<Accounts>,
    /// The place for checkpoints.
    pub claim: Option<&'a Claim>,
    /// Set if winning moves are to be counted too.
    pub counter: Option<&'a dyn MoveCounter>,
    pub network: Option<&'a dyn Network>,
    pub progress: &'a dyn Progress,
}

impl Assembly<'_> {
    pub fn run(&self, destination: Destination<'_>) -> Result<()> {
        self.announce();
        if self.done == self.stop {
            return Ok(());
        }
        in_pool(self.resources, self.progress, || self.run_in_pool(destination))
    }

    fn run_in_pool(&self, destination: Destination<'_>) -> Result<()> {
        let shelf = &Shelf::for_run(self.cost, self.resources.scratch.unwrap_or(&self.scratch).into());
        match destination {
            Destination::Table(view, coverage) => {
                let solve = |ledger: &Ledger<'_, '_>, settle: Settle<'_>| self.solve(ledger, shelf, settle);
                with_ledger(view, coverage, shelf, self.accounts, self.progress, solve)
            }
            Destination::Caller(on_close) => {
                let Self { history, accounts, .. } = *self;
                let held = (self.cost.reads_back && history.is_none()).then(Held::default);
                let stages = &*self.subject.method;
                let ledger = Ledger { stages, shelf, held: held.as_ref(), history, on_close, accounts };
                self.solve(&ledger, shelf, &|| Ok(()))
            }
            #[cfg(feature = "mpi")]
            Destination::Leader(relay) => self.solve(relay, shelf, &|| Ok(())),
        }
    }

    fn announce(&self) {
        let Subject { bound, method, .. } = self.subject;
        let total = positions_in_stages(&**method, 1..=self.stop);
        let before = positions_in_stages(&**method, 1..=self.done);
        let layers_done = layers_through(&**method, self.done);
        if self.done > 0 {
            let how = if self.cost.resume == Resume::SolvesAgain && self.done < self.stop {
                "by solving from the start".into()
            } else {
                format!("with {}% of the positions solved", (100.0 * before as f64 / total as f64).floor())
            };
            self.progress.note(&format!("Carrying on after layer {layers_done} of {bound}, {how}."));
        }
        self.progress.start(total, before, layers_through(&**method, self.stop));
        if layers_done > 0 {
            self.progress.committed(layers_done);
        }
    }

    fn solve(&self, sink: &dyn Sink, shelf: &Shelf, settle: Settle<'_>) -> Result<()> {
        let Subject { bound, layout, method } = self.subject;
        let claim = self.claim.filter(|_| method.profile().cuts_across_layers);
        let saver = claim.map(|claim| Saver::new(claim, bound, layout, self.accounts, settle)).transpose()?;
        let job = &Job {
            done: self.done,
            stop: self.stop,
            resources: self.resources,
            sink,
            shelf,
            progress: self.progress,
            network: self.network.filter(|_| self.resources.ranks > 1),
            checkpoints: saver.as_ref().map(|saver| saver as &dyn Checkpoints),
            is_stoppable: true,
        };
        match (self.counter, job.network) {
            (Some(counter), _) => method.count_moves(job, counter).expect("the layout is one that counts"),
            (None, Some(network)) => cluster::solve(self.subject, self.history, job, network),
            (None, None) => method.solve(job),
        }
    }
}
