//! The steps of a run, from the plan to the last commit.

use super::commit::with_collector;
use super::table_plan::TablePlan;
use super::target::{EditionRole, Target};
use crate::coding;
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::Bound;
use crate::method::{Content, Network, layers_through};
use crate::progress::Progress;
use crate::run::{Forecast, Options, Surroundings, with_readings};
use crate::system::files;
use crate::table::directory::{self, Lock};
use crate::table::writer::Writer;
use crate::table::{Header, View};
use std::path::Path;

/// The file, among a table's unfinished ones, that says how far its generator has come.
pub const PROGRESS: &str = "progress";

/// A whole run, or rank 0's part in one. With no bound, it is the table's own.
pub fn lead(
    path: &Path,
    bound: Option<&Bound>,
    options: &Options,
    network: Option<&dyn Network>,
    progress: &dyn Progress,
) -> Result<()> {
    let ranks = network.map_or(1, Network::ranks);
    let mut bits = TablePlan::new(Content::Bits, path, bound, options, ranks, progress)?;
    if !options.method.allows(&bits.target.edition().layout) {
        let name = bits.method.profile().name;
        progress.note(&format!("The choice of method does not apply: this table's is {name}."));
    }
    if let Some(layer) = options.rebuild_from.filter(|&layer| layer > bits.bound().last_layer()) {
        progress.note(&format!("There is no layer {layer} to rebuild from."));
    }
    let asked = bits.request.asked.clone();
    let values_bound = bits.request.values_after.clone();
    let plan_values = |bound, options: &_| TablePlan::new(Content::Values, path, Some(bound), options, 1, progress);

    // What cannot fit is refused before the bits are made. A table that does not open has to wait for its repair.
    if let Some(bound) = values_bound.as_ref().filter(|_| bits.salvage.is_none()) {
        let values = plan_values(bound, &Options { repair: false, ..options.clone() })?;
        values.check_fits().or_else(|refusal| Error::check_all([bits.check_fits(), Err(refusal)]))?;
        // The values need the memory that the bits will free.
        let of_values = values.forecast().map_or(0, |forecast| forecast.cost.memory);
        if let Some(Forecast { resources, cost, .. }) = bits.job.as_mut().map(|job| &mut job.forecast) {
            resources.may_keep_freed = resources.has_room_to_spare((cost.memory + of_values / 2) as f64);
        }
    }

    let mut was_damaged = false;
    let mut had_work = false;
    let mut make = |part: TablePlan| {
        part.check_fits()?;
        was_damaged |= part.is_damaged();
        had_work |= part.has_work();
        carry_out(part, network, progress)
    };
    make(bits)?;
    if let Some(bound) = &values_bound {
        crate::system::release_freed_memory();
        make(plan_values(bound, options)?)?;
    }

    if options.repair && !was_damaged {
        progress.note("Every stored layer is sound: there is nothing to repair.");
    }
    if !had_work {
        progress.note(&format!("The table at {} already covers {asked}. Nothing to do.", path.display()));
    }
    Ok(())
}

fn carry_out(mut plan: TablePlan, network: Option<&dyn Network>, progress: &dyn Progress) -> Result<()> {
    if !plan.has_work() {
        return Ok(());
    }
    if plan.target.fills == EditionRole::Values && plan.missing.is_some() {
        progress.note("Finding Grundy values and distances.");
    }
    let lock = Lock::take(&plan.path)?;
    let writer = prepare(&mut plan, &lock, progress)?;
    let view = View::with_method(writer.store.clone(), plan.target.edition().clone(), plan.method.clone());
    solve_missing(&mut plan, &view, &lock, Surroundings::new(progress, network))?;
    let Target { header, fills } = &plan.target;
    let is_finished = *fills == EditionRole::Next
        || *fills == EditionRole::Current && header.next.is_none() && plan.reaches_the_end();
    if is_finished && plan.checkpoint_place().exists() {
        plan.checkpoint_place().lock()?.remove_checkpoint()?;
    }
    let grown = Header { current: view.edition, next: None, values: header.values.clone() };
    if *fills == EditionRole::Next && !writer.set_header(&grown, plan.request.wanted_values.as_ref())? {
        progress.note("The old table is still being read, so its files stay until this command is next run.");
    }
    Ok(())
}

/// Makes the changes that the plan found necessary, short of solving.
fn prepare<'a>(plan: &mut TablePlan, lock: &'a Lock, progress: &dyn Progress) -> Result<Writer<'a>> {
    if directory::manifest_version(&lock.path) != plan.manifest_version {
        let message = "another generator has just changed the table";
        return Err(Error::with_remedy(ErrorKind::InUse, message, Remedy::TryAgain));
    }
    let deletions = plan.deletions();
    if let Some(salvage) = plan.salvage.take() {
        progress.note(&format!("The table does not open. Recovering its {} whole files.", salvage.store.files().len()));
        salvage.install(lock)?;
    }
    if let Some(first) = plan.missing.as_ref().filter(|_| !deletions.is_empty()).map(|missing| *missing.start()) {
        progress.note(&format!("Rebuilding from layer {}.", layers_through(&*plan.method, first - 1) + 1));
    }
    let writer = Writer::open(lock)?;
    writer.set_header(&plan.target.header, plan.request.wanted_values.as_ref())?;
    // One at a time, newest first, so that a stop leaves nothing that looks like a cut manifest.
    plan.to_drop.iter().rev().try_for_each(|(file, _)| writer.store.drop_files(file.first, file.last))?;
    Ok(writer)
}

fn solve_missing(plan: &mut TablePlan, view: &View, lock: &Lock, with: Surroundings<'_>) -> Result<()> {
    let Some(mut job) = plan.job.take() else { return Ok(()) };
    job.forecast.home = lock.staging();
    let has_checkpoints = plan.method.profile().cuts_across_layers;
    let checkpoint = has_checkpoints.then(|| plan.checkpoint_place().lock()).transpose()?;
    // A reading that cannot be written is only missed.
    let write = |reading| drop(files::replace(&lock.staging().join(PROGRESS), &coding::encode(reading)));
    let coverage = &plan.coverage;
    with_readings(with.progress, &write, None, |progress| {
        let with = Surroundings { progress, lock: checkpoint.as_ref(), history: Some(view), ..with };
        job.run_into(with, |spill_store, solve| {
            with_collector(view, coverage, spill_store, &job.counts, progress, solve)
        })
    })
}
