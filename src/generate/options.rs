//! The settings of a long job, and the resources that follow from them.

use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::kernel::Kernel;
use crate::method::cost::{Cost, Purpose, Resources, THREAD_BYTES};
use crate::method::job::StateForm;
use crate::method::{Method, MethodChoice};
use crate::progress::Progress;
use crate::system;
use std::cell::Cell;
use std::path::Path;

const MAX_THREADS: usize = 1024;

/// How to run [`generate`](crate::generate) or another long job. Start from the default, and set what you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The number of worker threads. The default is one for each core. Fewer are used if memory is short.
    pub threads: Option<usize>,
    /// The memory budget in bytes. The default is four fifths of what the machine, cgroup and `ulimit` leave.
    pub memory: Option<u64>,
    /// The method for a new table. An unfinished one keeps its own.
    pub method: MethodChoice,
    /// Also store each position's Grundy value and distance. Only for Chomp in two dimensions.
    pub values: bool,
    /// Check the stored layers first, recover those that are whole, and make the others again.
    pub repair: bool,
    /// Drop the layers from this one on, and make them again.
    pub rebuild_from: Option<u32>,
    /// Drop an unfinished growth to another bound. Otherwise a request that would do so is refused.
    pub discard_growth: bool,
    /// Where scratch files go, if not in the usual places.
    pub(crate) scratch: Option<&'static Path>,
    /// A plan may be for a larger machine than this one.
    pub(crate) plan_only: bool,
}

impl Options {
    pub(crate) fn resources(&self, purpose: Purpose) -> Result<Resources> {
        let wanted_threads = self.threads.unwrap_or_else(|| system::cores().min(MAX_THREADS));
        if !(1..=MAX_THREADS).contains(&wanted_threads) {
            return Err(Error::bad_input(format!("the number of threads must be from 1 to {MAX_THREADS}")));
        }
        let threads = wanted_threads.min(system::most_threads());
        let available = system::available_memory(threads);
        let budget = match self.memory {
            None => available / 5 * 4,
            Some(asked) if self.plan_only => asked,
            Some(asked) => asked.min(available),
        };
        // Three quarters of the budget are kept for the work itself.
        let threads = threads.min((budget / 4 / THREAD_BYTES).max(1) as usize);
        let mut resources = Resources::new(budget, threads, Kernel::choose()?, purpose);
        resources.wanted_threads = wanted_threads;
        resources.scratch = self.scratch;
        resources.state_form = chosen_state_form()?;
        Ok(resources)
    }

    /// A place for scratch that cannot be used must not come to light only after hours.
    #[cfg(feature = "app")]
    pub(crate) fn check_scratch(&self) -> Result<()> {
        let Some(directory) = self.scratch.filter(|_| !self.plan_only) else { return Ok(()) };
        let failed = |cause| Error::io(format_args!("make the scratch directory {}", directory.display()), cause);
        std::fs::create_dir_all(directory).map_err(failed)?;
        crate::method::scratch::ScratchFile::unnamed(directory).map(drop)
    }
}

fn chosen_state_form() -> Result<Option<StateForm>> {
    match std::env::var("CHOMP_ROW_STATE").as_deref() {
        Err(_) | Ok("") => Ok(None),
        Ok("strands") => Ok(Some(StateForm::Bitmaps)),
        Ok("lists") => Ok(Some(StateForm::Lists)),
        Ok(_) => Err(Error::bad_input("CHOMP_ROW_STATE must be strands or lists")),
    }
}

/// The whole process's cost. Scratch files go in `home` unless another place is named, and on a tmpfs are memory too.
pub fn whole_cost(method: &dyn Method, resources: Resources, home: &Path) -> Result<Cost> {
    let cost = method.cost(resources)?;
    let memory = resources.with_held(cost.memory);
    if cost.scratch_disk == 0 || !system::is_in_memory(resources.scratch.unwrap_or(home)) {
        return Ok(Cost { memory, least_memory: resources.with_held(cost.least_memory), ..cost });
    }
    let memory = memory + cost.scratch_disk;
    Ok(Cost { memory, least_memory: memory, ..cost })
}

/// The same with as many threads as fit.
pub fn fitted_cost(method: &dyn Method, resources: Resources, home: &Path) -> Result<(Resources, Cost)> {
    let plan = |resources| Ok((resources, whole_cost(method, resources, home)?));
    resources
        .for_method(method)
        .fit_threads(plan, |(_, cost)| Error::check_memory("", cost.least_memory, resources.budget))
}

/// Refuses a job unless it fits the memory, and its files fit on their disks.
///
/// `home` has `room` for the checkpoints and `table_bytes`, and for scratch unless another place is named.
pub fn check_fits(job: &str, cost: Cost, resources: Resources, home: &Path, room: u64, table_bytes: u64) -> Result<()> {
    Error::check_memory(job, cost.least_memory, resources.budget)?;
    let check = |directory: &Path, needed: u64, free: u64, remedy| {
        if needed <= free {
            return Ok(());
        }
        let [needed, free] = [needed, free].map(crate::text::bytes);
        let message =
            format!("not enough disk: {job} needs about {needed} in {}, and {free} is free", directory.display());
        Err(Error::with_remedy(ErrorKind::Resources, message, remedy))
    };
    let mut needed = table_bytes + cost.checkpoint_disk;
    match resources.scratch.filter(|scratch| !system::is_same_disk(scratch, home)) {
        Some(scratch) => check(scratch, cost.scratch_disk, system::free_disk(scratch), Remedy::OtherScratch)?,
        None => needed += cost.scratch_disk,
    }
    check(home, needed, room, if resources.saves_state { Remedy::OtherDisk } else { Remedy::OtherScratch })
}

thread_local! {
    static IS_OUR_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` on the resources' threads, and says so if they are fewer than were wanted.
///
/// They are a pool of their own, so that the caller's use of rayon is not affected.
pub fn in_pool<T: Send>(
    resources: Resources,
    progress: &dyn Progress,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let Resources { threads, wanted_threads, .. } = resources;
    if IS_OUR_WORKER.get() && rayon::current_num_threads() == threads {
        return work();
    }
    if threads < wanted_threads {
        progress.note(&format!("Using {threads} of {wanted_threads} threads: more would not fit in memory."));
    }
    let start = |thread: rayon::ThreadBuilder| {
        IS_OUR_WORKER.set(true);
        thread.run();
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build_scoped(start, |pool| pool.install(work))
        .map_err(no_threads)?
}

pub fn no_threads(cause: rayon::ThreadPoolBuildError) -> Error {
    Error::with_remedy(ErrorKind::Resources, format!("cannot start the worker threads: {cause}"), Remedy::FewerThreads)
}
