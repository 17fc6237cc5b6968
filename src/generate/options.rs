//! The settings of a long job, and the resources that follow from them.

use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::Bound;
use crate::kernel::Kernel;
use crate::method::cost::{Cost, Purpose, Resources};
use crate::method::job::StateForm;
use crate::method::{Method, MethodChoice};
use crate::system;
use std::path::Path;

const MAX_THREADS: usize = 1024;

/// How to run [`generate`](crate::generate) or another long job. Start from the default, and set what you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The number of worker threads. The default is one for each core.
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
    /// A plan may be for a larger machine than this one.
    pub(crate) plan_only: bool,
}

impl Options {
    pub(crate) fn resources(&self, purpose: Purpose) -> Result<Resources> {
        let threads = self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::bad_input(format!("the number of threads must be from 1 to {MAX_THREADS}")));
        }
        let available = system::available_memory(threads);
        let memory =
            self.memory.map_or(available / 5 * 4, |asked| if self.plan_only { asked } else { asked.min(available) });
        let mut resources = Resources::new(memory, threads, Kernel::choose()?, purpose);
        resources.state_form = chosen_state_form()?;
        Ok(resources)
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

/// The whole process's cost when a method's scratch files go in `scratch`. On a tmpfs they are memory too.
pub fn whole_cost(method: &dyn Method, resources: Resources, scratch: &Path) -> Result<Cost> {
    let cost = method.cost(resources)?;
    let memory = resources.with_held(cost.memory);
    if cost.scratch_disk == 0 || !system::is_in_memory(scratch) {
        return Ok(Cost { memory, least_memory: resources.with_held(cost.least_memory), ..cost });
    }
    let memory = memory + cost.scratch_disk;
    Ok(Cost { memory, least_memory: memory, ..cost })
}

/// Refuses a job that stores no table, unless it fits the memory and its files fit in `directory`, beside the
/// `written` bytes of them that are there already.
pub fn check_fits(bound: &Bound, cost: Cost, resources: Resources, directory: &Path, written: u64) -> Result<()> {
    let job = bound.in_words();
    Error::check_memory(&job, cost.least_memory, resources.budget)?;
    let needed = cost.passing_disk().saturating_sub(written);
    let free = system::free_disk(directory);
    if needed <= free {
        return Ok(());
    }
    let advice = if resources.saves_state { "use another disk" } else { "set TMPDIR to another disk" };
    let [needed, free] = [needed, free].map(crate::text::bytes);
    let directory = directory.display();
    let message = format!(
        "not enough disk: {job} needs about {needed} in {directory}, and {free} is free. Free some space, or {advice}"
    );
    Err(Error::new(ErrorKind::Resources, message))
}

/// Runs `work` in a pool of its own, so that the caller's use of rayon is not affected.
pub fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(no_threads)?.install(work)
}

pub fn no_threads(cause: rayon::ThreadPoolBuildError) -> Error {
    Error::with_remedy(ErrorKind::Resources, format!("cannot start the worker threads: {cause}"), Remedy::FewerThreads)
}
