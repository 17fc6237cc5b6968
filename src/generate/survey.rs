//! Works out what a request would do, without writing to the table.

use super::checkpoint::{Finding, Place};
use super::coverage::Coverage;
use super::options::{Options, check_fits, fitted_cost, in_pool};
use super::repair::{self, Doomed};
use super::target::{Part, Request, Target};
use crate::error::{Error, ErrorKind, Result};
use crate::game::Bound;
use crate::method::Method;
use crate::method::cost::{Cost, Purpose, READING_BACK, Resources, Resume};
use crate::method::encoding::Content;
use crate::method::index::positions_in_layers;
use crate::method::stages::positions_in_stages;
use crate::progress::Progress;
use crate::system;
use crate::table::directory::{self, CHECKPOINT, STAGING, Stamp};
use crate::table::format::{Edition, Header};
use crate::table::identity::Identity;
use crate::table::salvage::Salvage;
use crate::table::store::Store;
use crate::table::view::View;
use crate::table::writer::unused_files;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Survey {
    pub path: PathBuf,
    /// Of the table as it was surveyed.
    pub stamp: Option<Stamp>,
    /// The bound that was asked for, or else the table's own.
    pub asked: Bound,
    /// The bound of the values that the run goes on to make or repair.
    pub values_after: Option<Bound>,
    /// Values that this run or an earlier one asked for, and that the header lacks.
    pub wanted_values: Option<Bound>,
    pub resources: Resources,
    pub target: Target,
    pub method: Arc<dyn Method>,
    pub salvage: Option<Salvage>,
    pub doomed: Vec<Doomed>,
    /// The stages that are stored, once the doomed files are gone.
    pub coverage: Coverage,
    /// From the first stage that is missing to the last, if any is.
    pub missing: Option<RangeInclusive<u32>>,
    /// Of the editions that will be dropped before the run.
    pub unused_bytes: u64,
    /// The header or the directory needs a change, whether or not any stage is missing.
    pub is_untidy: bool,
    /// `None` if no stage is missing.
    pub cost: Option<Cost>,
    /// Whole only if the run can carry on from it.
    pub checkpoint: Finding,
}

impl Survey {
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
        let values = bits.values_after.as_ref().map(of_values).transpose()?;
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
        resources.disk = system::free_disk(path);
        let survey = |choosing_for| {
            let survey = || Self::choosing_for(choosing_for, content, path, bound, options, resources, progress);
            // Only a repair has work for threads so soon.
            if options.repair { in_pool(resources, &(), survey) } else { survey() }
        };
        let with_all = survey(resources)?;
        let is_too_large = with_all.check_fits().is_err_and(|error| error.is_lack_of_memory());
        // The layout that suits many threads may not be the one that takes least memory on one.
        if is_too_large && with_all.coverage.is_empty() { survey(resources.with_threads(1)) } else { Ok(with_all) }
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
        let stamp = directory::stamp(path);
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
        let Request { asked, values_after, wanted_values } = request;

        let mut target = match &existing {
            Some((store, header)) => Target::within(store, header.clone(), &asked, options, choosing_for)?,
            None => Target::new_table(&asked, options, choosing_for)?,
        };
        if content == Content::Values {
            let revision = existing.as_ref().map_or(1, |(store, _)| store.last_revision());
            target = Target::of_values(target.header, &asked, revision + 1 + u32::from(target.fills == Part::Next));
        }
        let edition = target.edition().clone();
        let method = edition.layout.method(&edition.bound)?;
        let mut survey = Self {
            path: path.into(),
            stamp,
            asked,
            values_after,
            wanted_values,
            resources,
            target,
            method,
            salvage,
            doomed: Vec::new(),
            coverage: Coverage::default(),
            missing: None,
            unused_bytes: 0,
            is_untidy: true,
            cost: None,
            checkpoint: Finding::Nothing,
        };
        let mut last = survey.method.closing_stage(survey.asked.last_layer());
        if let Some((store, header)) = existing {
            // A repair restores all that the table had, even if less was asked for.
            last = last.max(survey.take_stock(store, &header, options, progress)?).min(survey.method.last_stage());
        }
        survey.plan_through(last, options)?;
        Ok(survey)
    }

    /// Finds the stages up to `last` that are missing, and what solving them will take.
    fn plan_through(&mut self, last: u32, options: &Options) -> Result<()> {
        let missing = || self.coverage.missing(&*self.method, last);
        let Some((first, last)) = missing().next().zip(missing().next_back()) else { return Ok(()) };
        self.missing = Some(first..=last);
        self.find_checkpoint(first, options)?;
        let (resources, cost) = fitted_cost(&*self.method, self.resources, &self.path)?;
        self.resources = resources;
        self.cost = Some(cost);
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
            || self.target.fills == Part::Next
            || *header != self.target.header
            || self.unused_bytes > 0
            || self.path.join(STAGING).exists();
        let view = View::with_method(store, self.target.edition().clone(), self.method.clone());
        (self.coverage, self.doomed) = repair::sort_files(&view, options, progress)?;
        Ok(view.files().last().map_or(0, |file| file.last.stage))
    }

    pub fn checkpoint_place(&self) -> Place {
        Place::new(&self.path.join(CHECKPOINT))
    }

    fn find_checkpoint(&mut self, first_missing: u32, options: &Options) -> Result<()> {
        if !self.method.profile().cuts_across_layers {
            return Ok(());
        }
        let Edition { bound, layout, .. } = self.target.edition();
        self.checkpoint = match self.checkpoint_place().find(!options.plan_only)? {
            // A later one may have been made from the very bits that are being replaced.
            Finding::Whole(saved)
                if (&saved.bound, &saved.layout) != (bound, layout) || saved.stage >= first_missing =>
            {
                Finding::Nothing
            }
            finding => finding,
        };
        if let Finding::Whole(saved) = &self.checkpoint {
            self.resources.state_form = Some(saved.form);
        }
        Ok(())
    }

    /// The stages after which the solver takes up its work.
    pub fn done(&self) -> u32 {
        match (&self.checkpoint, &self.missing) {
            (_, None) => self.method.last_stage(),
            (Finding::Whole(saved), _) => saved.stage,
            _ if self.method.profile().cuts_across_layers => 0,
            (_, Some(missing)) => missing.start() - 1,
        }
    }

    /// More than are left to store, if some must be solved again.
    pub fn positions_to_solve(&self) -> u64 {
        let Some((missing, cost)) = self.missing.as_ref().zip(self.cost) else { return 0 };
        let done = if cost.resume == Resume::SolvesAgain { 0 } else { self.done() };
        positions_in_stages(&*self.method, done + 1..=*missing.end())
    }

    /// For what is left, on this machine.
    pub fn seconds(&self) -> f64 {
        let Some(cost) = self.cost else { return 0.0 };
        let read_back =
            if cost.resume == Resume::ReadsBack { positions_in_stages(&*self.method, 1..=self.done()) } else { 0 };
        let share = (self.positions_to_solve() as f64 + read_back as f64 * READING_BACK) / self.positions() as f64;
        super::pace::seconds_here(cost.seconds * share, self.resources.kernel)
    }

    pub fn bound(&self) -> &Bound {
        &self.target.edition().bound
    }

    pub fn is_damaged(&self) -> bool {
        self.salvage.is_some() || !self.doomed.is_empty()
    }

    pub fn has_work(&self) -> bool {
        self.missing.is_some() || self.is_untidy || !self.doomed.is_empty()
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
        corrupt.chain(self.doomed.iter().map(|(file, reason)| (own(&file.path), *reason))).collect()
    }

    /// The free disk, with what the run will delete or use again.
    pub fn disk_room(&self) -> u64 {
        let freed: u64 =
            self.deletions().iter().filter_map(|(file, _)| file.metadata().ok()).map(|file| file.len()).sum();
        system::free_disk(&self.path).saturating_add(freed + self.checkpoint.attached_bytes() + self.unused_bytes)
    }

    /// Of the finished table.
    pub fn disk(&self) -> u64 {
        self.method.size().disk_bytes(&*self.method) as u64
    }

    pub fn check_fits(&self) -> Result<()> {
        let Some(cost) = self.cost else { return Ok(()) };
        let to_store = (self.disk() as f64 * self.positions_left() as f64 / self.positions() as f64) as u64;
        check_fits(&self.bound().in_words(), cost, self.resources, &self.path, self.disk_room(), to_store)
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
