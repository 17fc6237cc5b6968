//! The settings of a long job, and the resources that follow from them.

use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::method::{MethodChoice, Purpose, Resources, StateForm, THREAD_BYTES};
use crate::system;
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
    /// The most disk to use, in bytes.
    pub(crate) disk: Option<u64>,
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
            None => system::default_budget(available),
            Some(asked) if self.plan_only => asked,
            Some(asked) => asked.min(available),
        };
        // Three quarters of the budget are kept for the work itself.
        let threads = threads.min((budget / 4 / THREAD_BYTES).max(1) as usize);
        let mut resources = Resources::new(budget, threads, Kernel::choose()?, purpose);
        resources.wanted_threads = wanted_threads;
        resources.scratch = self.scratch;
        resources.stated_disk = self.disk;
        resources.is_elsewhere =
            self.plan_only && (self.disk.is_some() || wanted_threads > system::cores() || budget > available);
        resources.state_form = chosen_state_form()?;
        Ok(resources)
    }

    /// A place for scratch that cannot be used must not come to light only after hours.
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
        Ok("strands") => Ok(Some(StateForm::Strands)),
        Ok("lists") => Ok(Some(StateForm::Lists)),
        Ok(_) => Err(Error::bad_input("CHOMP_ROW_STATE must be strands or lists")),
    }
}
