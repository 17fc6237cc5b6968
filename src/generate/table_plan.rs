//! Works out what a request would do, without writing to the table.

use super::coverage::Coverage;
use super::repair::{self, FileToDrop};
use super::request::Request;
use super::target::{EditionRole, Target};
use crate::error::{Error, ErrorKind, Result};
use crate::game::Bound;
use crate::method::{ChosenMethod, Content, Method, Purpose, Resources, positions_in_layers};
use crate::progress::Progress;
use crate::run::{CheckpointPlace, CheckpointState, Forecast, Options, PlannedJob, Saved, choose_to_fit, in_pool};
use crate::table::identity::Identity;
use crate::table::store::Store;
use crate::table::{CHECKPOINT, Edition, Header, ManifestVersion, STAGING, Salvage, View, directory, unused_files};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct TablePlan {
    pub path: PathBuf,
    /// Of the table as it was planned.
    pub manifest_version: Option<ManifestVersion>,
    pub request: Request,
    pub target: Target,
    pub method: Arc<dyn Method>,
    pub salvage: Option<Salvage>,
    pub to_drop: Vec<FileToDrop>,
    /// The stages that are stored, once the unsound files are gone.
    pub coverage: Coverage,
    /// From the first stage that is missing to the last, if any is.
    pub missing: Option<RangeInclusive<u32>>,
    /// Of the editions that will be dropped before the run.
    pub unused_bytes: u64,
    /// The header or the directory needs a change, whether or not any stage is missing.
    pub is_untidy: bool,
    /// `None` if no stage is missing.
    pub job: Option<PlannedJob>,
}

impl TablePlan {
    /// Of the bits, then of any values that follow them. With no bound, the table must be there.
    pub fn of_all(
        path: &Path,
        bound: Option<&Bound>,
        options: &Options,
        ranks: usize,
        progress: &dyn Progress,
    ) -> Result<Vec<Self>> {
        let bits = Self::new(Content::Bits, path, bound, options, ranks, progress)?;
        let of_values = |bound| Self::new(Content::Values, path, Some(bound), options, 1, progress);
        let values = bits.request.values_after.as_ref().map(of_values).transpose()?;
        Ok([bits].into_iter().chain(values).collect())
    }

    /// That of the values supposes that the bits will be there.
    pub fn new(
        content: Content,
        path: &Path,
        bound: Option<&Bound>,
        options: &Options,
        ranks: usize,
        progress: &dyn Progress,
    ) -> Result<Self> {
        bound.map_or(Ok(()), Bound::check)?;
        let mut resources = options.resources(Purpose::Table)?;
        resources.ranks = ranks;
        resources.disk = resources.free_disk(path);
        let plan = |choosing_for| {
            let plan = || Self::choosing_for(choosing_for, content, path, bound, options, resources, progress);
            // Only a repair has work for threads so soon.
            if options.repair { in_pool(resources, &(), plan) } else { plan() }
        };
        // A table that is begun keeps its layout.
        choose_to_fit(resources, plan, |planned| planned.forecast().filter(|_| planned.coverage.is_empty()))
    }

    /// A new edition gets the layout that suits the first resources.
    fn choosing_for(
        choosing_for: Resources,
        content: Content,
        path: &Path,
        bound: Option<&Bound>,
        options: &Options,
        resources: Resources,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let manifest_version = directory::manifest_version(path);
        let mut salvage = None;
        let existing = match open_existing(path) {
            Err(error) if options.repair && may_be_salvaged(path, &error)? => {
                let (salvaged, header) = repair::salvage(path, bound, resources, progress)?;
                Some((salvage.insert(salvaged).store.clone(), header))
            }
            opened => opened?,
        };
        let header = existing.as_ref().map(|(_, header)| header);
        let earlier_wish = Identity::read(path)?.and_then(|identity| identity.wanted_values);
        let request = Request::new(bound, header, earlier_wish, options).ok_or_else(|| Error::no_table(path))?;
        let asked = &request.asked;

        let mut target = match &existing {
            Some((store, header)) => Target::within(store, header.clone(), asked, options, choosing_for)?,
            None => Target::new_table(asked, options, choosing_for)?,
        };
        if content == Content::Values {
            let revision = existing.as_ref().map_or(1, |(store, _)| store.last_revision());
            target =
                Target::of_values(target.header, asked, revision + 1 + u32::from(target.fills == EditionRole::Next));
        }
        let edition = target.edition().clone();
        let method = edition.layout.method(&edition.bound)?;
        let mut plan = Self {
            path: path.into(),
            manifest_version,
            request,
            target,
            method,
            salvage,
            to_drop: Vec::new(),
            coverage: Coverage::default(),
            missing: None,
            unused_bytes: 0,
            is_untidy: true,
            job: None,
        };
        let mut last = plan.method.closing_stage(plan.request.asked.last_layer());
        if let Some((store, header)) = existing {
            // A repair restores all that the table had, even if less was asked for.
            last = last.max(plan.take_stock(store, &header, options, progress)?).min(plan.method.last_stage());
        }
        plan.plan_through(last, resources, options)?;
        Ok(plan)
    }

    /// Finds the stages up to `last` that are missing, and plans the job that solves them.
    fn plan_through(&mut self, last: u32, resources: Resources, options: &Options) -> Result<()> {
        let missing = || self.coverage.missing(&*self.method, last);
        let Some((first, last)) = missing().next().zip(missing().next_back()) else { return Ok(()) };
        self.missing = Some(first..=last);
        let (checkpoint, done) = if self.method.profile().cuts_across_layers {
            let checkpoint = self.find_checkpoint(first, options)?;
            let stage = checkpoint.stage();
            (checkpoint, stage)
        } else {
            (CheckpointState::Nothing, first - 1)
        };
        let Edition { bound, layout, .. } = self.target.edition().clone();
        let chosen = ChosenMethod { bound, layout, method: self.method.clone() };
        let mut job = PlannedJob::new(chosen, checkpoint, [done, last], resources, &self.path)?;
        let deleted: u64 =
            self.deletions().iter().filter_map(|(file, _)| file.metadata().ok()).map(|file| file.len()).sum();
        job.forecast.disk_room = job.forecast.disk_room.saturating_add(deleted + self.unused_bytes);
        job.forecast.bytes_to_store =
            (self.disk() as f64 * self.positions_left() as f64 / self.positions() as f64) as u64;
        self.job = Some(job);
        Ok(())
    }

    /// Finds what the table has, and what of that must go. Returns the last stage that it had.
    fn take_stock(
        &mut self,
        store: Arc<Store>,
        header: &Header,
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<u32> {
        self.unused_bytes = unused_files(&store, &self.target.header).iter().map(|file| file.bytes).sum();
        self.is_untidy = self.salvage.is_some()
            || self.target.fills == EditionRole::Next
            || *header != self.target.header
            || self.unused_bytes > 0
            || self.path.join(STAGING).exists();
        let view = View::with_method(store, self.target.edition().clone(), self.method.clone());
        (self.coverage, self.to_drop) = repair::sort_files(&view, options, progress)?;
        Ok(view.files().last().map_or(0, |file| file.last.stage))
    }

    pub fn checkpoint_place(&self) -> CheckpointPlace {
        CheckpointPlace::new(&self.path.join(CHECKPOINT))
    }

    /// It is whole only if the job can carry on from it.
    fn find_checkpoint(&self, first_missing: u32, options: &Options) -> Result<CheckpointState> {
        let Edition { bound, layout, .. } = self.target.edition();
        let state = self.checkpoint_place().find(!options.plan_only)?;
        // A later one may have been made from the very bits that are being replaced.
        let is_usable = |saved: &Saved| (&saved.bound, &saved.layout) == (bound, layout) && saved.stage < first_missing;
        Ok(if state.saved().is_none_or(is_usable) { state } else { CheckpointState::Nothing })
    }

    pub fn forecast(&self) -> Option<&Forecast> {
        self.job.as_ref().map(|job| &job.forecast)
    }

    pub fn bound(&self) -> &Bound {
        &self.target.edition().bound
    }

    pub fn is_damaged(&self) -> bool {
        self.salvage.is_some() || !self.to_drop.is_empty()
    }

    pub fn has_work(&self) -> bool {
        self.missing.is_some() || self.is_untidy || !self.to_drop.is_empty()
    }

    /// Whether the edition will be whole after the run.
    pub fn reaches_the_end(&self) -> bool {
        let last = self.method.last_stage();
        self.coverage.has(last) || self.missing.as_ref().is_some_and(|missing| *missing.end() == last)
    }

    pub fn positions(&self) -> u64 {
        positions_in_layers(&*self.method, 1..=self.method.last_layer())
    }

    pub fn positions_left(&self) -> u64 {
        let last = self.missing.as_ref().map_or(0, |missing| *missing.end());
        self.coverage.missing(&*self.method, last).map(|stage| self.method.stage_positions(stage)).sum()
    }

    /// The files that will be deleted, each with the reason.
    pub fn deletions(&self) -> Vec<(PathBuf, &'static str)> {
        // A salvaged file is a link to the table's own.
        let own =
            |path: &PathBuf| path.read_link().ok().filter(|_| self.salvage.is_some()).unwrap_or_else(|| path.clone());
        let corrupt =
            self.salvage.iter().flat_map(|salvage| &salvage.corrupt).map(|file| (file.clone(), "it is corrupt"));
        corrupt.chain(self.to_drop.iter().map(|(file, reason)| (own(&file.path), *reason))).collect()
    }

    /// Of the finished table.
    pub fn disk(&self) -> u64 {
        self.method.size().disk_bytes(&*self.method) as u64
    }

    pub fn check_fits(&self) -> Result<()> {
        self.forecast().map_or(Ok(()), Forecast::check_fits)
    }
}

/// `None` if a table may be started at `path`.
fn open_existing(path: &Path) -> Result<Option<(Arc<Store>, Header)>> {
    match Store::open_reader(path, 0) {
        Ok(store) => Ok(store.header()?.map(|header| (Arc::new(store), header))),
        Err(error) if error.kind() != ErrorKind::NoTable => Err(error),
        Err(_) if directory::is_free_or_marked(path)? => Ok(None),
        Err(_) => Err(directory::occupied(path)),
    }
}

/// Without its marker and its manifest, a table looks like any other directory until its files are read.
fn may_be_salvaged(path: &Path, error: &Error) -> Result<bool> {
    let is_unmarked = error.kind() == ErrorKind::NoTable && !directory::is_free_or_marked(path)?;
    Ok(error.kind() == ErrorKind::Damaged || is_unmarked && !directory::data_files(path)?.is_empty())
}
