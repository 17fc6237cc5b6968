//! Solves a box for its bars and its layers' digests, and stores no positions.

use super::assembly::{Assembly, Destination, Subject};
use super::checkpoint::{Claim, Finding, Place, Saver};
use super::ledger::{Accounts, Closed, Findings};
use super::options::{check_fits, fitted_cost};
use super::pace::seconds_here;
use crate::error::Result;
use crate::game::Bound;
use crate::method::Layout;
use crate::method::cost::{Cost, Resources};
use crate::method::job::{Checkpoints, SECONDS_BETWEEN_SAVES, StateForm};
use crate::method::network::Network;
use crate::method::stages::positions_in_stages;
use crate::progress::Progress;
use crate::system::files::directory_of;
use crate::system::{self, lock};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// A layer's tally and a bar's move, as they are found, as they are saved, and as they are returned.
const BYTES_PER_LAYER: u64 = 100;

pub struct Search {
    pub subject: Subject,
    pub resources: Resources,
    pub cost: Cost,
    /// Beside the checkpoint if there is one, else the system's temporary directory.
    scratch: PathBuf,
    checkpoint: Finding,
    /// Set if the search would fit in memory but for its checkpoint.
    checkpoint_to_delete: Option<PathBuf>,
}

/// Hears of the stages that a search has closed, and of all that it has found so far.
pub type Watcher<'a> = &'a (dyn Fn(u32, &Findings) + Sync);

impl Search {
    /// A plan, which takes a checkpoint's lists on trust.
    pub fn plan(bound: &Bound, place: Option<&Place>, resources: Resources) -> Result<Self> {
        Self::new(bound, place, false, resources)
    }

    /// A search that is about to run.
    pub fn claimed(bound: &Bound, claim: Option<&Claim>, resources: Resources) -> Result<Self> {
        Self::new(bound, claim.map(|claim| &claim.place), true, resources)
    }

    fn new(bound: &Bound, place: Option<&Place>, reads_lists: bool, resources: Resources) -> Result<Self> {
        bound.check()?;
        let find = |place: &Place| {
            place.find_own(reads_lists, |saved| saved.bound == *bound && saved.accounts.findings.is_some())
        };
        let checkpoint = place.map_or(Ok(Finding::Nothing), find)?;
        let home = place.map_or_else(|| resources.scratch_or_temporary(), |place| directory_of(&place.file).into());
        let mut resources = resources.hold(u64::from(bound.last_layer()) * BYTES_PER_LAYER);
        resources.saves_state = place.is_some();
        resources.disk = system::free_disk(&home);
        let Some(saved) = checkpoint.saved() else { return Self::afresh(bound, resources, &home, checkpoint) };

        let mut in_saved_form = resources;
        in_saved_form.state_form = Some(saved.form);
        let resumed = Self::with_layout(bound, saved.layout.clone(), in_saved_form, &home)?;
        let resumed = Self { checkpoint, ..resumed };
        if resumed.fits_memory() || resumed.positions_left() == 0 {
            return Ok(resumed);
        }
        let afresh = Self::afresh(bound, resources, &home, Finding::TooLarge)?;
        let saved_seconds = resumed.cost.seconds * (1.0 - resumed.positions_left() as f64 / resumed.positions() as f64);
        // Any stop may lose that much.
        if saved_seconds < SECONDS_BETWEEN_SAVES {
            return Ok(afresh);
        }
        let checkpoint_to_delete = place.filter(|_| afresh.fits_memory()).map(|place| place.file.clone());
        Ok(Self { checkpoint_to_delete, ..resumed })
    }

    fn afresh(bound: &Bound, resources: Resources, home: &Path, checkpoint: Finding) -> Result<Self> {
        let chosen_for =
            |choosing_for| Self::with_layout(bound, Layout::for_search(bound, choosing_for)?, resources, home);
        let with_all = chosen_for(resources)?;
        // The layout that suits many threads may not be the one that takes least memory on one.
        let search = if with_all.fits_memory() { with_all } else { chosen_for(resources.with_threads(1))? };
        Ok(Self { checkpoint, ..search })
    }

    fn with_layout(bound: &Bound, layout: Layout, resources: Resources, home: &Path) -> Result<Self> {
        let subject = Subject::new(bound, layout)?;
        assert!(subject.method.reports_bars(), "a search needs a method that reports bars");
        let (resources, cost) = fitted_cost(&*subject.method, resources, home)?;
        Ok(Self {
            subject,
            resources,
            cost,
            scratch: home.into(),
            checkpoint: Finding::Nothing,
            checkpoint_to_delete: None,
        })
    }

    fn fits_memory(&self) -> bool {
        self.cost.least_memory <= self.resources.budget
    }

    fn positions_after(&self, stage: u32) -> u64 {
        positions_in_stages(&*self.subject.method, stage + 1..=self.subject.method.last_stage())
    }

    pub fn positions(&self) -> u64 {
        self.positions_after(0)
    }

    pub fn positions_left(&self) -> u64 {
        self.positions_after(self.checkpoint.stage())
    }

    /// For what is left, on this machine.
    pub fn seconds(&self) -> f64 {
        seconds_here(self.cost.seconds * self.positions_left() as f64 / self.positions() as f64, self.resources.kernel)
    }

    pub fn check_fits(&self) -> Result<()> {
        if self.positions_left() == 0 {
            return Ok(());
        }
        let mut job = self.subject.bound.in_words();
        if let Some(file) = &self.checkpoint_to_delete {
            job = format!("{job} would fit if it started again, without {}, but to carry on it", file.display());
        }
        let room = self.resources.disk.saturating_add(self.checkpoint.attached_bytes());
        check_fits(&job, self.cost, self.resources, &self.scratch, room, 0)
    }

    /// It ends with the findings in the checkpoint, for the caller to remove once they
    /// are safe elsewhere.
    pub fn run(
        self,
        claim: Option<&Claim>,
        network: Option<&dyn Network>,
        progress: &dyn Progress,
        watcher: Watcher<'_>,
    ) -> Result<Findings> {
        self.check_fits()?;
        let Self { ref subject, resources, cost, scratch, checkpoint, .. } = self;
        let done = checkpoint.stage();
        let stop = subject.method.last_stage();
        if let Some(claim) = claim.filter(|_| checkpoint.saved().is_none()) {
            claim.start_again(&checkpoint, progress)?;
        }
        let accounts = if let Finding::Whole(saved) = checkpoint { saved.accounts } else { Accounts::for_search() };
        let accounts = &Mutex::new(accounts);
        let saver = |claim| Saver::new(claim, &subject.bound, &subject.layout, accounts, &|| Ok(()));
        let last_saver = claim.filter(|_| done < stop).map(saver).transpose()?;

        let on_close = &|closed: Closed| {
            closed.layers.last().into_iter().for_each(|&(layer, _)| progress.committed(layer));
            lock(accounts).findings.iter().for_each(|findings| watcher(closed.stage, findings));
            Ok(())
        };
        let assembly = Assembly {
            subject,
            done,
            stop,
            resources,
            cost,
            scratch,
            history: None,
            accounts,
            claim,
            counter: None,
            network,
            progress,
        };
        assembly.run(Destination::Caller(on_close))?;

        let saved = last_saver.map(|saver| saver.save(stop, StateForm::Bitmaps, Vec::new(), &mut |_| Ok(())));
        if let Some(Err(cause)) = saved {
            // The results may yet reach another disk.
            progress.note(&format!("The results are not in the checkpoint: {cause}."));
        }
        Ok(lock(accounts).findings.take().unwrap_or_default())
    }
}
