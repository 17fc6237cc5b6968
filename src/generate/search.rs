//! Solves a box for its bars and its layers' digests, and stores no positions.

use super::checkpoint::{Claim, Clock, Finding, Place, Saved, Saver, damage_note};
use super::cluster::{self, Subject};
use super::ledger::{Accounts, Closed, Findings, Ledger};
use super::options::{check_scratch, whole_cost};
use crate::bound::Bound;
use crate::error::{Error, Result};
use crate::method::cost::{Cost, Resources};
use crate::method::index::{layers_through, positions_in_stages};
use crate::method::job::{Checkpoints, Job, StateForm};
use crate::method::network::Network;
use crate::method::shelf::Shelf;
use crate::method::{Layout, Method};
use crate::progress::Progress;
use crate::system::{self, lock};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// A layer's tally and a bar's move, as they are found, as they are saved, and as they are returned.
const BYTES_PER_LAYER: u64 = 100;

pub struct Search {
    pub bound: Bound,
    layout: Layout,
    pub method: Arc<dyn Method>,
    pub resources: Resources,
    pub cost: Cost,
    /// Beside the checkpoint if there is one, else the system's temporary directory.
    pub scratch: PathBuf,
    saved: Option<Box<Saved>>,
    has_damaged_checkpoint: bool,
}

/// Hears of the stages that a search has closed, and of all that it has found so far.
pub type Watcher<'a> = &'a (dyn Fn(u32, &Findings) + Sync);

impl Search {
    /// A plan, which takes a checkpoint's lists on trust.
    pub fn plan(bound: &Bound, checkpoint: Option<&Path>, resources: Resources) -> Result<Self> {
        Self::new(bound, checkpoint.map(Place::new).as_ref(), false, resources)
    }

    /// A search that is about to run.
    pub fn claimed(bound: &Bound, claim: Option<&Claim>, resources: Resources) -> Result<Self> {
        Self::new(bound, claim.map(|claim| &claim.place), true, resources)
    }

    fn new(bound: &Bound, place: Option<&Place>, reads_lists: bool, resources: Resources) -> Result<Self> {
        bound.check()?;
        let finding = match place {
            Some(place) => place.check_is_ours().and_then(|()| place.find(reads_lists))?,
            None => Finding::Nothing,
        };
        let has_damaged_checkpoint = matches!(finding, Finding::Damaged);
        let saved = if let Finding::Whole(saved) = finding { Some(saved) } else { None };
        if let Some((place, saved)) = place.zip(saved.as_ref())
            && (saved.bound != *bound || saved.accounts.findings.is_none())
        {
            let file = place.file.display();
            return Err(Error::bad_input(format!("{file} is not a checkpoint of this search. Name another file")));
        }
        let beside = |place: &Place| Some(std::path::absolute(&place.file).ok()?.parent()?.into());
        let scratch: PathBuf = place.and_then(beside).unwrap_or_else(std::env::temp_dir);
        let mut resources = resources.hold(u64::from(bound.last_layer()) * BYTES_PER_LAYER);
        resources.saves_state = place.is_some();
        resources.disk = system::free_disk(&scratch);
        resources.state_form = saved.as_ref().map(|saved| saved.form).or(resources.state_form);
        let layout = match &saved {
            Some(saved) => saved.layout.clone(),
            None => Layout::for_search(bound, resources)?,
        };
        let method = layout.method(bound)?;
        assert!(method.reports_bars(), "a search needs a method that reports bars");
        let resources = resources.for_method(&*method);
        let cost = whole_cost(&*method, resources, &scratch)?;
        Ok(Self { bound: bound.clone(), layout, method, resources, cost, scratch, saved, has_damaged_checkpoint })
    }

    /// The stages that the checkpoint has.
    fn done(&self) -> u32 {
        self.saved.as_ref().map_or(0, |saved| saved.stage)
    }

    pub fn positions(&self) -> u64 {
        positions_in_stages(&*self.method, 1..=self.method.last_stage())
    }

    pub fn positions_left(&self) -> u64 {
        positions_in_stages(&*self.method, self.done() + 1..=self.method.last_stage())
    }

    /// For what is left, on this machine.
    pub fn seconds(&self) -> f64 {
        let share = self.positions_left() as f64 / self.positions() as f64;
        super::pace::seconds_here(self.cost.seconds * share, self.resources.kernel)
    }

    pub fn check_fits(&self) -> Result<()> {
        if self.positions_left() == 0 {
            return Ok(());
        }
        Error::check_memory(&self.bound, self.cost.least_memory, self.resources.budget)?;
        let attachments = self.saved.iter().flat_map(|saved| &saved.attachments);
        let needed = self.cost.passing_disk().saturating_sub(attachments.map(|attachment| attachment.length).sum());
        let advice = if self.resources.saves_state { "use another disk" } else { "set TMPDIR to another disk" };
        check_scratch(&self.bound, needed, &self.scratch, advice)
    }

    /// Runs on rayon's current pool. It ends with the findings in the checkpoint, for the caller to remove once they
    /// are safe elsewhere.
    pub fn run(
        self,
        claim: Option<&Claim>,
        network: Option<&dyn Network>,
        progress: &dyn Progress,
        watcher: Watcher<'_>,
    ) -> Result<Findings> {
        self.check_fits()?;
        let method = &*self.method;
        let done = self.done();
        let stop = method.last_stage();
        let total = self.positions();
        let before = total - self.positions_left();
        if let Some(claim) = claim.filter(|_| self.has_damaged_checkpoint) {
            progress.note(&damage_note(&claim.place));
            claim.remove_checkpoint()?;
        }
        if done > 0 {
            progress.note(&super::run::carrying_on(&self.bound, layers_through(method, done), before, total));
        }
        progress.start(total, before, method.last_layer());
        let accounts = &Mutex::new(self.saved.map_or_else(Accounts::for_search, |saved| saved.accounts));
        let on_close = &|closed: Closed| {
            closed.layers.last().into_iter().for_each(|&(layer, _)| progress.committed(layer));
            lock(accounts).findings.iter().for_each(|findings| watcher(closed.stage, findings));
            Ok(())
        };
        let shelf = &Shelf::for_run(self.cost, self.scratch);
        let sink = &Ledger { index: method, shelf, held: None, history: None, on_close, accounts };
        let saver = |claim| {
            let settle = &|| Ok(());
            Ok(Saver { claim, bound: &self.bound, layout: &self.layout, accounts, settle, clock: Clock::start()? })
        };
        let saver = claim.map(saver).transpose()?;
        if done < stop {
            let checkpoints = saver.as_ref().filter(|_| method.is_staged()).map(|saver| saver as &dyn Checkpoints);
            let job = Job { done, network, checkpoints, ..Job::new(stop, self.resources, sink, shelf, progress) };
            cluster::solve(Subject { bound: &self.bound, layout: &self.layout, method, history: None }, &job)?;
            if let Some(Err(cause)) =
                saver.map(|saver| saver.save(stop, StateForm::Bitmaps, Vec::new(), &mut |_| Ok(())))
            {
                // The results may yet reach another disk.
                progress.note(&format!("The results are not in the checkpoint: {cause}."));
            }
        }
        Ok(lock(accounts).findings.take().unwrap_or_default())
    }
}
