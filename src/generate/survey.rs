//! Works out what a request would do, without writing to the table.

use super::coverage::Coverage;
use super::options::{Options, cost_with_scratch_in};
use super::repair::{self, Doomed};
use super::target::{Part, Target};
use crate::bound::Bound;
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::method::Method;
use crate::method::cost::{Cost, Purpose, Resources};
use crate::method::index::positions_in_layers;
use crate::progress::Progress;
use crate::table::directory::{self, STAGING, Stamp};
use crate::table::format::Header;
use crate::table::salvage::Salvage;
use crate::table::store::Store;
use crate::table::view::View;
use crate::table::writer::unused_files;
use crate::{system, text};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Survey {
    pub path: PathBuf,
    /// Of the table as it was surveyed.
    pub stamp: Stamp,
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
}

impl Survey {
    /// Of the win and loss bits.
    pub fn new(path: &Path, bound: &Bound, options: &Options, ranks: usize, progress: &dyn Progress) -> Result<Self> {
        Self::of_part(path, bound, options, ranks, false, progress)
    }

    /// Of the values, once the bits are there.
    pub fn of_values(path: &Path, bound: &Bound, options: &Options, progress: &dyn Progress) -> Result<Self> {
        Self::of_part(path, bound, options, 1, true, progress)
    }

    fn of_part(
        path: &Path,
        bound: &Bound,
        options: &Options,
        ranks: usize,
        of_values: bool,
        progress: &dyn Progress,
    ) -> Result<Self> {
        bound.check()?;
        let resources = Resources { ranks, ..options.resources(Purpose::Table)? };
        let stamp = directory::stamp(path);
        let (existing, salvage) = match open_existing(path) {
            Err(error) if options.repair && may_be_salvaged(path, &error)? => {
                let (salvage, header) = repair::salvage(path, bound, resources, progress)?;
                (Some((salvage.store.clone(), header)), Some(salvage))
            }
            opened => (opened?, None),
        };
        let target = match &existing {
            Some((store, header)) => Target::within(store, header.clone(), bound, options, resources)?,
            None => Target::new_table(bound, options, resources)?,
        };
        let unused =
            existing.as_ref().map_or(1, |(store, _)| store.last_revision()) + 1 + u32::from(target.fills == Part::Next);
        let target = if of_values { Target::of_values(target.header, bound, unused) } else { target };
        let edition = target.edition().clone();
        let method = edition.layout.method(&edition.bound)?;
        let mut last = method.closing_stage(bound.last_layer());
        let (mut coverage, mut doomed, mut unused_bytes, mut is_untidy) = (Coverage::default(), Vec::new(), 0, true);
        if let Some((store, header)) = existing {
            unused_bytes = unused_files(&store, &target.header).iter().map(|file| file.bytes).sum();
            is_untidy = salvage.is_some()
                || target.fills == Part::Next
                || header != target.header
                || unused_bytes > 0
                || path.join(STAGING).exists();
            let view = View::with_method(store, edition, method.clone());
            // A repair restores all that the table had, even if less was asked for.
            last = last.max(view.files().last().map_or(0, |file| file.last.stage)).min(method.last_stage());
            (coverage, doomed) = repair::sort_files(&view, options, progress)?;
        }
        let missing = coverage.missing(&*method, last).next().zip(coverage.missing(&*method, last).next_back());
        let resources = Resources { ranks: if method.is_shared() { ranks } else { 1 }, ..resources };
        let cost = missing.map(|_| cost_with_scratch_in(&*method, resources, path)).transpose()?;
        let (path, missing) = (path.into(), missing.map(|(first, last)| first..=last));
        Ok(Self {
            path,
            stamp,
            resources,
            target,
            method,
            salvage,
            doomed,
            coverage,
            missing,
            unused_bytes,
            is_untidy,
            cost,
        })
    }

    pub fn bound(&self) -> &Bound {
        &self.target.edition().bound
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

    /// The free disk, with what the run will delete first.
    pub fn disk_room(&self) -> u64 {
        let freed: u64 =
            self.deletions().iter().filter_map(|(file, _)| file.metadata().ok()).map(|file| file.len()).sum();
        system::free_disk(&self.path).saturating_add(freed + self.unused_bytes)
    }

    /// Of the finished table.
    pub fn disk(&self) -> u64 {
        self.method.size().disk_bytes(&*self.method) as u64
    }

    pub fn check_fits(&self) -> Result<()> {
        let Some(cost) = self.cost else { return Ok(()) };
        Error::check_memory(self.bound(), cost.least_memory, self.resources.memory)?;
        let needed = (self.disk() as f64 * self.positions_left() as f64 / self.positions() as f64) as u64
            + cost.scratch_disk
            + cost.checkpoint_disk;
        if needed <= self.disk_room() {
            return Ok(());
        }
        let [needed, free] = [needed, self.disk_room()].map(text::bytes);
        let message = format!("not enough disk: {} needs about {needed}, and {free} is free", self.bound());
        Err(Error::with_remedy(ErrorKind::Resources, message, Remedy::OtherDisk))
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
