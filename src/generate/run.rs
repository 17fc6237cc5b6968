//! The steps of a run, from looking at the destination to the last commit.

use super::cluster::{self, Network};
use super::engine::Engine;
use super::ledger::{Ledger, with_ledger};
use super::plan::{Means, Plan};
use super::shelf::Shelf;
use super::target::Target;
use super::{Options, Progress, drivers, estimate, with_threads};
use crate::error::{Error, ErrorKind, Result};
use crate::index::Numbering;
use crate::index::bound::Bound;
use crate::table::format::{Edition, Header, STAGING};
use crate::table::store::{Store, is_established};
use crate::table::view::View;
use crate::table::writer::{Lock, Writer, check_destination};
use crate::text::bytes;
use crate::{system, verify};
use std::path::Path;
use std::sync::Arc;

/// What a request would do, found without writing anything.
pub struct Survey {
    pub bound: Bound,
    pub layers_done: u32,
    pub positions: u64,
    pub positions_left: u64,
    /// Of the finished table.
    pub disk: u64,
    /// Still to be written, scratch files included.
    pub disk_needed: u64,
    pub disk_free: u64,
    pub means: Means,
    /// `None` if there is nothing to do.
    pub plan: Option<Plan>,
}

impl Survey {
    pub fn new(path: &Path, bound: &Bound, options: &Options, ranks: usize) -> Result<Self> {
        bound.check()?;
        let means = options.means(ranks)?;
        check_destination(path)?;
        let opened =
            Store::open_reader(path, 0).and_then(|store| Ok(store.header()?.map(|(_, header)| (store, header))));
        let existing = match opened {
            Err(error) if error.kind() == ErrorKind::Damaged && options.repair => None,
            Err(error) if error.kind() != ErrorKind::Io && !is_established(path) => None,
            opened => opened?,
        };
        let target =
            Target::new(path, existing.as_ref().map(|(_, header)| header), bound, options.force_blocks, u32::MAX)?;
        let edition = target.edition();
        let (index, layers_done, sound) = match existing {
            Some((store, header)) => {
                let view = View::new(Arc::new(store), edition.clone())?;
                let lost = view.first_lost_layer().into_iter().chain(options.rebuild_from).min();
                let settled =
                    !target.grows_beside && header == target.header && !options.repair && !path.join(STAGING).exists();
                (view.index, lost.map_or(view.layers, |lost| view.layers.min(lost.saturating_sub(1))), settled)
            }
            None => (Arc::new(edition.layout.numbering(&edition.bound)?), 0, false),
        };
        let bound = edition.bound.clone();
        let positions = estimate::positions(&**index, 1..=bound.last_layer());
        let positions_left = estimate::positions(&**index, layers_done + 1..=target.stop);
        let plan = if sound && positions_left == 0 { None } else { Some(Plan::new(&bound, &index, means)?) };
        let disk = plan.as_ref().map_or(0.0, |_| estimate::disk_bytes(&bound, &index));
        let scratch = plan.as_ref().filter(|_| positions_left > 0).map_or(0, |plan| plan.scratch_disk);
        let disk_needed = (disk * positions_left as f64 / positions as f64) as u64 + scratch;
        let disk_free = system::free_disk(path);
        Ok(Self {
            bound,
            layers_done,
            positions,
            positions_left,
            disk: disk as u64,
            disk_needed,
            disk_free,
            means,
            plan,
        })
    }

    pub fn check_fits(&self) -> Result<()> {
        self.plan.iter().try_for_each(|plan| plan.check_memory(&self.bound, self.means.memory))?;
        if self.disk_needed <= self.disk_free {
            return Ok(());
        }
        let (bound, needed, free) = (&self.bound, bytes(self.disk_needed), bytes(self.disk_free));
        let message = format!(
            "not enough disk: {bound} needs about {needed}, and {free} is free. Free some space, or give --table another disk"
        );
        Err(Error::new(ErrorKind::Resources, message))
    }
}

/// What rank 0 tells the others: the edition, its committed layers and the last layer to solve.
type Orders = Option<(Edition, u32, u32)>;

/// A whole run, or rank 0's part in one. With a network, the caller has already set up rayon's global pool, because
/// MPI must stay on the calling thread.
pub fn lead(
    path: &Path,
    bound: &Bound,
    options: &Options,
    network: Option<&dyn Network>,
    progress: &dyn Progress,
) -> Result<()> {
    let give = |orders: Orders| {
        network.map_or(Ok(()), |network| cluster::swap(network, vec![orders; network.ranks()]).map(drop))
    };
    let survey = Survey::new(path, bound, options, network.map_or(1, Network::ranks))?;
    survey.check_fits()?;
    let Some(plan) = &survey.plan else {
        progress.note(&format!("The table at {} already covers {bound}. Nothing to do.", path.display()));
        return give(None);
    };
    let lock = Lock::take(path)?;
    let mut writer = open_writer(&lock, options, progress)?;
    let target = Target::new(path, writer.header.as_ref(), bound, options.force_blocks, writer.fresh_edition())?;
    if target.edition().bound != survey.bound {
        return Err(Error::new(
            ErrorKind::InUse,
            "another generator has just changed the table. Run the command again",
        ));
    }
    writer.set_header(target.header.clone())?;
    let view = View::new(writer.store.clone(), target.edition().clone())?;
    // A repair restores all that the table had, even if less was asked for.
    let stop = target.stop.max(view.layers);
    let view = drop_bad_layers(&writer, view, options, progress)?;
    let [total, done] = [stop, view.layers].map(|last| estimate::positions(&**view.index, 1..=last));
    if view.layers > 0 && done < total {
        progress.note(&format!("Carrying on after layer {} of {}.", view.layers, view.bound()));
    }
    progress.start(total, done, stop);
    if view.layers > 0 {
        progress.committed(view.layers);
    }
    let shelf = Shelf::new(plan.budget.shelf_bytes, lock.staging());
    match (network, &*view.index) {
        _ if done == total => give(None)?,
        (Some(network), Numbering::Blocks(blocks)) => {
            give(Some((view.edition.clone(), view.layers, stop)))?;
            let mut engine = Engine::new(blocks, &plan.budget, &shelf, view.layers);
            let solve =
                |ledger: &Ledger<'_, '_>| cluster::run(&mut engine, stop, network, Some(&view), Some(ledger), progress);
            with_ledger(&view, &shelf, progress, solve)?;
        }
        _ => {
            give(None)?;
            with_ledger(&view, &shelf, progress, |ledger| {
                with_threads(survey.means.threads, || drivers::solve(ledger, stop, &plan.budget, &shelf, progress))
            })?;
        }
    }
    if target.grows_beside {
        writer.set_header(Header { current: view.edition, next: None })?;
    }
    Ok(())
}

/// The part in a run of any rank but 0. It reads the table only to resume.
#[cfg(feature = "mpi")]
pub fn follow(path: &Path, options: &Options, network: &dyn Network) -> Result<()> {
    let (mut orders, _) = cluster::swap::<Orders>(network, vec![None; network.ranks()])?;
    let Some((edition, done, stop)) = orders.swap_remove(0) else {
        return Ok(());
    };
    let index = edition.layout.numbering(&edition.bound)?;
    let Numbering::Blocks(blocks) = &index else {
        return Ok(());
    };
    let means = options.means(network.ranks())?;
    let plan = Plan::new(&edition.bound, &index, means)?;
    plan.check_memory(&edition.bound, means.memory)?;
    let open = || View::new(Arc::new(Store::open_reader(path, 1 << 20)?), edition.clone());
    let view = (done > 0).then(open).transpose()?;
    let scratch = Some(path.join(STAGING)).filter(|staging| staging.is_dir()).unwrap_or_else(std::env::temp_dir);
    let shelf = Shelf::new(plan.budget.shelf_bytes, scratch);
    cluster::run(&mut Engine::new(blocks, &plan.budget, &shelf, done), stop, network, view.as_ref(), None, &())
}

fn open_writer(lock: &Lock, options: &Options, progress: &dyn Progress) -> Result<Writer> {
    if !lock.is_established() {
        lock.erase()?;
    }
    match Writer::open(lock) {
        Err(error) if error.kind() == ErrorKind::Damaged && options.repair => {
            progress.note("The table does not open, so it is made anew.");
            lock.erase()?;
            Writer::open(lock)
        }
        opened => opened,
    }
}

/// Drops the layers from the first that is lost, fails a repair's check, or is asked for.
fn drop_bad_layers(writer: &Writer, view: View, options: &Options, progress: &dyn Progress) -> Result<View> {
    let checked = if options.repair { verify::first_bad_layer(&view)? } else { None };
    let Some(first) = [view.first_lost_layer(), checked, options.rebuild_from].into_iter().flatten().min() else {
        return Ok(view);
    };
    progress.note(&format!("Rebuilding from layer {first}."));
    writer.drop_layers(view.edition.number, first)?;
    View::new(view.store, view.edition)
}
