//! Solves a box for its bars and its layers' digests, and stores no positions.

use super::checkpoint::{self, CheckpointFile, Saved};
use super::ledger::{Accounts, Closed, Findings, Ledger};
use super::options::{Options, cost_with_scratch_in};
use crate::bound::Bound;
use crate::error::{Error, ErrorKind, Result};
use crate::method::cost::{Cost, Purpose, Resources};
use crate::method::index::{layers_through, positions_in_stages};
use crate::method::job::{Checkpoints, Job};
use crate::method::shelf::Shelf;
use crate::method::{Layout, Method};
use crate::progress::Progress;
use crate::system::{self, lock};
use crate::text::bytes;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub struct Search<'a> {
    bound: &'a Bound,
    layout: Layout,
    pub method: Arc<dyn Method>,
    pub resources: Resources,
    pub cost: Cost,
    /// Beside the checkpoint if there is one, else the system's temporary directory.
    pub scratch: PathBuf,
    checkpoint: Option<&'a Path>,
    saved: Option<Saved>,
}

impl<'a> Search<'a> {
    pub fn new(bound: &'a Bound, checkpoint: Option<&'a Path>, options: &Options) -> Result<Self> {
        let resources = options.resources(Purpose::Tallies)?;
        let saved = checkpoint.map(checkpoint::find).transpose()?.flatten();
        if let Some(path) = checkpoint {
            let is_ours = saved.as_ref().is_none_or(|saved| saved.bound == *bound && saved.accounts.findings.is_some());
            if !is_ours || !checkpoint::is_replaceable(path)? {
                let message = format!("{} is not a checkpoint of this search. Name another file", path.display());
                return Err(Error::bad_input(message));
            }
        }
        let layout =
            saved.as_ref().map_or_else(|| Layout::for_search(bound, resources), |saved| Ok(saved.layout.clone()))?;
        let method = layout.method(bound)?;
        assert!(method.reports_bars(), "a search needs a method that reports bars");
        let scratch = checkpoint
            .and_then(|path| Some(std::path::absolute(path).ok()?.parent()?.into()))
            .unwrap_or_else(std::env::temp_dir);
        let mut cost = cost_with_scratch_in(&*method, resources, &scratch)?;
        cost.checkpoint_disk *= u64::from(checkpoint.is_some());
        Ok(Self { bound, layout, method, resources, cost, scratch, checkpoint, saved })
    }

    pub fn check_fits(&self) -> Result<()> {
        Error::check_memory(self.bound, self.cost.least_memory, self.resources.memory)?;
        let (needed, free) = (self.cost.scratch_disk + self.cost.checkpoint_disk, system::free_disk(&self.scratch));
        if needed <= free {
            return Ok(());
        }
        let message = format!(
            "not enough disk: {} needs about {} in {}, and {} is free. Free some space, or put the checkpoint on another disk",
            self.bound,
            bytes(needed),
            self.scratch.display(),
            bytes(free)
        );
        Err(Error::new(ErrorKind::Resources, message))
    }

    /// Runs on rayon's current pool. The checkpoint is deleted at the end.
    pub fn run(self, progress: &dyn Progress) -> Result<Findings> {
        self.check_fits()?;
        let Self { bound, ref layout, resources, .. } = self;
        let (method, fresh) = (&*self.method, Accounts::for_search());
        let (done, accounts) = self.saved.map_or((0, fresh), |saved| (saved.stage, saved.accounts));
        let stop = method.last_stage();
        if done > 0 {
            progress.note(&format!("Carrying on after layer {} of {bound}.", layers_through(method, done)));
        }
        progress.start(
            positions_in_stages(method, 1..=stop),
            positions_in_stages(method, 1..=done),
            method.last_layer(),
        );
        let on_close = &|closed: Closed| {
            closed.layers.last().into_iter().for_each(|&(layer, _)| progress.committed(layer));
            Ok(())
        };
        let shelf = &Shelf::for_run(self.cost, self.scratch);
        let sink =
            &Ledger { index: method, shelf, held: None, history: None, on_close, accounts: Mutex::new(accounts) };
        let file = |path| CheckpointFile {
            path,
            bound,
            layout,
            accounts: &sink.accounts,
            settle: &|| Ok(()),
            clock: Mutex::default(),
        };
        let file = self.checkpoint.filter(|_| method.is_staged()).map(file);
        let checkpoints = file.as_ref().map(|file| file as &dyn Checkpoints);
        method.solve(&Job { done, stop, resources, sink, shelf, progress, network: None, checkpoints })?;
        self.checkpoint.map_or(Ok(()), checkpoint::remove)?;
        Ok(lock(&sink.accounts).findings.take().unwrap_or_default())
    }
}
