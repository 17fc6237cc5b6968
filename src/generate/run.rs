//! The steps of a run, from the survey to the last commit.

use super::Options;
use super::checkpoint::{Clock, Finding, Saver, damage_note};
use super::cluster::{self, Subject};
use super::commit::with_ledger;
use super::pulse::{self, Pulse};
use super::survey::Survey;
use super::target::{Part, Target};
use crate::bound::Bound;
use crate::error::{Error, ErrorKind, Result};
use crate::method::cost::Resume;
use crate::method::index::{layers_through, positions_in_stages};
use crate::method::job::{Checkpoints, Job};
use crate::method::network::Network;
use crate::method::shelf::Shelf;
use crate::progress::Progress;
use crate::table::directory::{self, Lock};
use crate::table::format::{Edition, Header};
use crate::table::view::View;
use crate::table::writer::Writer;
use std::path::Path;

/// A whole run, or rank 0's part in one, on rayon's current pool. With no bound, it is the table's own.
pub fn lead(
    path: &Path,
    bound: Option<&Bound>,
    options: &Options,
    network: Option<&dyn Network>,
    progress: &dyn Progress,
) -> Result<()> {
    let mut survey = Survey::new(path, bound, options, network.map_or(1, Network::ranks), progress)?;
    let asked = survey.asked.clone();
    let values_bound = survey.values_after.clone();
    // What cannot fit is refused before the bits are made. A table that does not open has to wait for its repair.
    if let Some(bound) = values_bound.as_ref().filter(|_| survey.salvage.is_none()) {
        let values = Survey::of_values(path, bound, &Options { repair: false, ..options.clone() }, progress)?;
        Error::check_all([survey.check_fits(), values.check_fits()])?;
        let [bits_memory, values_memory] = [&survey, &values].map(|part| part.cost.map_or(0, |cost| cost.memory));
        survey.resources.may_keep_freed = 2 * bits_memory + values_memory <= survey.resources.budget;
    }
    survey.check_fits()?;
    let mut was_damaged = survey.is_damaged();
    let mut had_work = survey.has_work();
    carry_out(survey, network, progress)?;
    if let Some(bound) = &values_bound {
        crate::system::release_freed_memory();
        let survey = Survey::of_values(path, bound, options, progress)?;
        survey.check_fits()?;
        was_damaged |= survey.is_damaged();
        had_work |= survey.has_work();
        if survey.missing.is_some() {
            progress.note("Finding Grundy values and distances.");
        }
        carry_out(survey, None, progress)?;
    }
    if options.repair && !was_damaged {
        progress.note("Every stored layer is sound: there is nothing to repair.");
    }
    if !had_work {
        progress.note(&format!("The table at {} already covers {asked}. Nothing to do.", path.display()));
    }
    Ok(())
}

fn carry_out(mut survey: Survey, network: Option<&dyn Network>, progress: &dyn Progress) -> Result<()> {
    if !survey.has_work() {
        return Ok(());
    }
    let lock = Lock::take(&survey.path)?;
    let writer = prepare(&mut survey, &lock, progress)?;
    let view = View::with_method(writer.store.clone(), survey.target.edition().clone(), survey.method.clone());
    solve_missing(&survey, &view, &lock, network, progress)?;
    let Target { header, fills } = &survey.target;
    let is_finished =
        *fills == Part::Next || *fills == Part::Current && header.next.is_none() && survey.reaches_the_end();
    if is_finished && survey.checkpoint_place().exists() {
        survey.checkpoint_place().claim()?.remove_checkpoint()?;
    }
    let grown = Header { current: view.edition, next: None, values: header.values.clone() };
    if *fills == Part::Next && !writer.set_header(&grown, survey.wanted_values.as_ref())? {
        progress.note("The old table is still being read, so its files stay until this command is next run.");
    }
    Ok(())
}

/// What a run says when it does not start from nothing.
pub fn carrying_on(bound: &Bound, layers: u32, before: u64, total: u64) -> String {
    let percent = (100.0 * before as f64 / total as f64).floor();
    format!("Carrying on after layer {layers} of {bound}, with {percent}% of the positions solved.")
}

/// Makes the changes that the survey found necessary, short of solving.
fn prepare<'a>(survey: &mut Survey, lock: &'a Lock, progress: &dyn Progress) -> Result<Writer<'a>> {
    if directory::stamp(&lock.path) != survey.stamp {
        return Err(Error::new(ErrorKind::InUse, "another generator has just changed the table. Try again"));
    }
    let deletions = survey.deletions();
    if let Some(salvage) = survey.salvage.take() {
        progress.note(&format!("The table does not open. Recovering its {} whole files.", salvage.store.files().len()));
        salvage.install(lock)?;
    }
    if let Some(first) = survey.missing.as_ref().filter(|_| !deletions.is_empty()).map(|missing| *missing.start()) {
        progress.note(&format!("Rebuilding from layer {}.", layers_through(&*survey.method, first - 1) + 1));
    }
    let writer = Writer::open(lock)?;
    writer.set_header(&survey.target.header, survey.wanted_values.as_ref())?;
    // One at a time, newest first, so that a stop leaves nothing that looks like a cut manifest.
    survey.doomed.iter().rev().try_for_each(|(file, _)| writer.store.drop_files(file.first, file.last))?;
    Ok(writer)
}

fn solve_missing(
    survey: &Survey,
    view: &View,
    lock: &Lock,
    network: Option<&dyn Network>,
    progress: &dyn Progress,
) -> Result<()> {
    let Some((missing, cost)) = survey.missing.clone().zip(survey.cost) else { return Ok(()) };
    let method = &*survey.method;
    let stop = *missing.end();
    let done = survey.done();
    let Edition { bound, layout, .. } = &view.edition;
    let claim = method.is_staged().then(|| survey.checkpoint_place().claim()).transpose()?;
    if let Some(claim) = claim.as_ref().filter(|_| done == 0) {
        if matches!(survey.checkpoint, Finding::Damaged) {
            progress.note(&damage_note(&claim.place));
        }
        claim.remove_checkpoint()?;
    }
    let [total, before] = [stop, done].map(|last| positions_in_stages(method, 1..=last));
    let layers_done = layers_through(method, done);
    if done > 0 && cost.resume == Resume::SolvesAgain {
        progress.note(&format!("Carrying on after layer {layers_done} of {bound}, by solving from the start."));
    } else if done > 0 {
        progress.note(&carrying_on(bound, layers_done, before, total));
    }
    let progress = &Pulse::new(progress, lock.staging().join(pulse::FILE), survey.seconds());
    progress.start(total, before, layers_through(method, stop));
    if layers_done > 0 {
        progress.committed(layers_done);
    }
    let shelf = &Shelf::for_run(cost, lock.staging());
    with_ledger(view, &survey.coverage, shelf, progress, |ledger, settle| {
        let accounts = ledger.accounts;
        if let Finding::Whole(saved) = &survey.checkpoint {
            *crate::system::lock(accounts) = saved.accounts.clone();
        }
        let clock = Clock::start()?;
        let saver = claim.as_ref().map(|claim| Saver { claim, bound, layout, accounts, settle, clock });
        let checkpoints = saver.as_ref().map(|saver| saver as &dyn Checkpoints);
        let job = Job { done, network, checkpoints, ..Job::new(stop, survey.resources, ledger, shelf, progress) };
        cluster::solve(Subject { bound, layout, method, history: Some(view) }, &job)
    })
}
