//! The steps of a run, from the survey to the last commit.

use super::Options;
use super::checkpoint::{self, CheckpointFile};
use super::cluster::{self, Orders, Relay};
use super::commit::with_ledger;
use super::survey::Survey;
use super::target::{Part, Target};
use crate::bound::Bound;
use crate::error::{Error, ErrorKind, Result};
use crate::method::index::{layers_through, positions_in_stages};
use crate::method::job::{Checkpoints, Job};
use crate::method::network::Network;
use crate::method::shelf::Shelf;
use crate::progress::Progress;
use crate::table::directory::{self, CHECKPOINT, Lock};
use crate::table::format::{Edition, Header};
use crate::table::view::View;
use crate::table::writer::Writer;
use std::path::Path;
use std::sync::Mutex;

/// A whole run, or rank 0's part in one, on rayon's current pool.
pub fn lead(
    path: &Path,
    bound: &Bound,
    options: &Options,
    network: Option<&dyn Network>,
    progress: &dyn Progress,
) -> Result<()> {
    let survey = Survey::new(path, bound, options, network.map_or(1, Network::ranks), progress)?;
    survey.check_fits()?;
    if !options.values {
        return carry_out(survey, bound, options, network, progress);
    }
    // What cannot fit is refused before the bits are made. Their survey has dealt with a table that does not open.
    if survey.salvage.is_none() {
        Survey::of_values(path, bound, &Options { repair: false, ..options.clone() }, progress)?.check_fits()?;
    }
    if survey.has_work() || network.is_some() {
        carry_out(survey, bound, options, network, progress)?;
    }
    let survey = Survey::of_values(path, bound, options, progress)?;
    survey.check_fits()?;
    if survey.missing.is_some() {
        progress.note("Finding Grundy values and distances.");
    }
    carry_out(survey, bound, options, None, progress)
}

fn carry_out(
    mut survey: Survey,
    bound: &Bound,
    options: &Options,
    network: Option<&dyn Network>,
    progress: &dyn Progress,
) -> Result<()> {
    let path = &survey.path.clone();
    let helpers = network.filter(|_| survey.missing.is_some() && survey.method.is_shared());
    if let Some(idle) = network.filter(|_| helpers.is_none()) {
        cluster::share_orders(idle, None)?;
    }
    if options.repair && survey.salvage.is_none() && survey.doomed.is_empty() {
        progress.note("Every stored layer is sound: there is nothing to repair.");
    }
    if !survey.has_work() {
        progress.note(&format!("The table at {} already covers {bound}. Nothing to do.", path.display()));
        return Ok(());
    }
    let lock = Lock::take(path)?;
    let writer = prepare(&mut survey, &lock, progress)?;
    let view = View::with_method(writer.store.clone(), survey.target.edition().clone(), survey.method.clone());
    solve_missing(&survey, &view, &lock, helpers, progress)?;
    let Target { header, fills } = &survey.target;
    if *fills == Part::Next || *fills == Part::Current && header.next.is_none() && survey.reaches_the_end() {
        checkpoint::remove(&path.join(CHECKPOINT))?;
    }
    if *fills == Part::Next
        && !writer.set_header(&Header { current: view.edition, next: None, values: header.values.clone() })?
    {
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
    writer.set_header(&survey.target.header)?;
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
    let (method, stop, path) = (&*survey.method, *missing.end(), &lock.path.join(CHECKPOINT));
    let Edition { bound, layout, .. } = &view.edition;
    let saved = checkpoint::find(path)?.filter(|saved| (&saved.bound, &saved.layout) == (bound, layout));
    if saved.as_ref().is_some_and(|saved| saved.stage >= *missing.start()) {
        // It may have been made from the very bits that are being replaced.
        checkpoint::remove(path)?;
    }
    let saved = saved.filter(|saved| saved.stage < *missing.start());
    let done = if method.is_staged() { saved.as_ref().map_or(0, |saved| saved.stage) } else { missing.start() - 1 };
    let [total, before] = [stop, done].map(|last| positions_in_stages(method, 1..=last));
    let layers_done = layers_through(method, done);
    if done > 0 {
        progress.note(&format!("Carrying on after layer {layers_done} of {}.", view.bound()));
    }
    progress.start(total, before, layers_through(method, stop));
    if layers_done > 0 {
        progress.committed(layers_done);
    }
    let shelf = &Shelf::for_run(cost, lock.staging());
    with_ledger(view, &survey.coverage, shelf, progress, |ledger, settle| {
        let accounts = &ledger.accounts;
        *crate::system::lock(accounts) = saved.map(|saved| saved.accounts).unwrap_or_default();
        let file = CheckpointFile { path, bound, layout, accounts, settle, clock: Mutex::default() };
        let checkpoints = method.is_staged().then_some(&file as &dyn Checkpoints);
        let job = Job { done, stop, resources: survey.resources, sink: ledger, shelf, progress, network, checkpoints };
        let Some(network) = network else { return method.solve(&job) };
        let orders: Orders = Some((view.edition.clone(), done, stop));
        cluster::share_orders(network, orders)?;
        let sink =
            &Relay { network, index: method, history: Some(view), ledger: Some(ledger), solved: Mutex::default() };
        method.solve(&Job { sink, ..job })?;
        cluster::traffic(network, total - before).map(|traffic| progress.note(&traffic))
    })
}

/// The part in a run of any rank but 0. It reads the table only to resume.
#[cfg(feature = "mpi")]
pub fn follow(path: &Path, options: &Options, network: &dyn Network) -> Result<()> {
    use crate::method::cost::{Purpose, Resources};
    use crate::table::store::Store;
    let Some((edition, done, stop)) = cluster::share_orders(network, None)? else { return Ok(()) };
    let method = edition.layout.method(&edition.bound)?;
    let resources = Resources { ranks: network.ranks(), ..options.resources(Purpose::Table)? };
    let scratch =
        Some(path.join(directory::STAGING)).filter(|staging| staging.is_dir()).unwrap_or_else(std::env::temp_dir);
    let cost = super::options::cost_with_scratch_in(&*method, resources, &scratch)?;
    Error::check_memory(&edition.bound, cost.least_memory, resources.memory)?;
    let store = (done > 0).then(|| Store::open_reader(path, 1 << 20)).transpose()?;
    let view = store.map(|store| View::with_method(store.into(), edition, method.clone()));
    let sink = &Relay { network, index: &*method, history: view.as_ref(), ledger: None, solved: Mutex::default() };
    let shelf = &Shelf::for_run(cost, scratch);
    method.solve(&Job {
        done,
        stop,
        resources,
        sink,
        shelf,
        progress: &(),
        network: Some(network),
        checkpoints: None,
    })?;
    cluster::traffic(network, 0).map(drop)
}
