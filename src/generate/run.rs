//! The steps of a run, from the survey to the last commit.

use super::Options;
use super::assembly::{Assembly, Destination, Subject};
use super::pulse;
use super::survey::Survey;
use super::target::{Part, Target};
use crate::error::{Error, ErrorKind, Result};
use crate::game::Bound;
use crate::method::encoding::Content;
use crate::method::network::Network;
use crate::method::stages::layers_through;
use crate::progress::Progress;
use crate::table::directory::{self, Lock};
use crate::table::format::Header;
use crate::table::view::View;
use crate::table::writer::Writer;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

/// A whole run, or rank 0's part in one. With no bound, it is the table's own.
pub fn lead(
    path: &Path,
    bound: Option<&Bound>,
    options: &Options,
    network: Option<&dyn Network>,
    progress: &dyn Progress,
) -> Result<()> {
    let ranks = network.map_or(1, Network::ranks);
    let mut bits = Survey::new(Content::Bits, path, bound, options, ranks, progress)?;
    if !options.method.allows(&bits.target.edition().layout) {
        let name = bits.method.profile().name;
        progress.note(&format!("The choice of method does not apply: this table's is {name}."));
    }
    if let Some(layer) = options.rebuild_from.filter(|&layer| layer > bits.bound().last_layer()) {
        progress.note(&format!("There is no layer {layer} to rebuild from."));
    }
    let asked = bits.asked.clone();
    let values_bound = bits.values_after.clone();
    let survey_values = |bound, options: &_| Survey::new(Content::Values, path, Some(bound), options, 1, progress);

    // What cannot fit is refused before the bits are made. A table that does not open has to wait for its repair.
    if let Some(bound) = values_bound.as_ref().filter(|_| bits.salvage.is_none()) {
        let values = survey_values(bound, &Options { repair: false, ..options.clone() })?;
        values.check_fits().or_else(|refusal| Error::check_all([bits.check_fits(), Err(refusal)]))?;
        let memory = |part: &Survey| part.cost.map_or(0, |cost| cost.memory);
        bits.resources.may_keep_freed = 2 * memory(&bits) + memory(&values) <= bits.resources.budget;
    }

    let mut was_damaged = false;
    let mut had_work = false;
    let mut make = |part: Survey| {
        part.check_fits()?;
        was_damaged |= part.is_damaged();
        had_work |= part.has_work();
        carry_out(part, network, progress)
    };
    make(bits)?;
    if let Some(bound) = &values_bound {
        crate::system::release_freed_memory();
        make(survey_values(bound, options)?)?;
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
    if survey.target.fills == Part::Values && survey.missing.is_some() {
        progress.note("Finding Grundy values and distances.");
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
    let done = survey.done();
    let has_checkpoints = survey.method.profile().cuts_across_layers;
    let claim = has_checkpoints.then(|| survey.checkpoint_place().claim()).transpose()?;
    if let Some(claim) = claim.as_ref().filter(|_| done == 0) {
        claim.start_again(&survey.checkpoint, progress)?;
    }
    let accounts = survey.checkpoint.saved().map(|saved| saved.accounts.clone()).unwrap_or_default();
    let solve = |progress: &dyn Progress| {
        let assembly = Assembly {
            subject: &Subject::of(view),
            done,
            stop: *missing.end(),
            resources: survey.resources,
            cost,
            scratch: lock.staging(),
            history: Some(view),
            accounts: &Mutex::new(accounts),
            claim: claim.as_ref(),
            counter: None,
            network,
            progress,
        };
        assembly.run(Destination::Table(view, &survey.coverage))
    };
    pulse::with_pulse(progress, &lock.staging().join(pulse::FILE), None, |progress| {
        progress.planned(Duration::try_from_secs_f64(survey.seconds()).unwrap_or(Duration::MAX));
        solve(progress)
    })
}
