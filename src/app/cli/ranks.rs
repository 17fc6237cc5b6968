//! Runs a command's work in one process, or as rank 0 of those that an MPI launcher has started.

use crate::error::{Error, Result};
use crate::generate::Options;
use crate::generate::options::with_threads;
use crate::method::cost::Purpose;
use crate::method::network::Network;
use std::path::Path;

/// How many ranks an MPI launcher says that it started, or else 1.
pub fn launched() -> usize {
    let number = |name: &str| std::env::var(name).ok()?.parse().ok();
    let count = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"].into_iter().find_map(number);
    count.or_else(|| std::env::var_os("PMIX_RANK").and(number("SLURM_NTASKS"))).unwrap_or(1)
}

/// Runs `lead` in a pool of threads. The other ranks join in its jobs, and may read `table` to resume one.
pub fn run(
    options: &Options,
    table: &Path,
    is_dry: bool,
    lead: impl FnOnce(Option<&dyn Network>) -> Result<()> + Send,
) -> Result<()> {
    let threads = options.resources(Purpose::Tallies)?.threads;
    if launched() == 1 || is_dry {
        return with_threads(threads, || lead(None));
    }
    #[cfg(feature = "mpi")]
    return run_as_rank(threads, |network| {
        use crate::generate::cluster;
        if network.rank() > 0 {
            return cluster::follow(table, options, network);
        }
        lead(Some(network)).and_then(|()| cluster::dismiss(network))
    });
    #[cfg(not(feature = "mpi"))]
    Err(Error::bad_input(format!(
        "this chomp was built without MPI, so its ranks would all work on {}. Build it with --features mpi, or run it without mpirun",
        table.display()
    )))
}

#[cfg(feature = "mpi")]
fn run_as_rank(threads: usize, work: impl FnOnce(&dyn Network) -> Result<()>) -> Result<()> {
    let network = crate::generate::mpi::Mpi::start()?;
    if network.ranks() != launched() {
        return Err(Error::bad_input(format!(
            "the launcher started {} ranks, but MPI counts {}. Use the mpirun of the MPI that chomp was built with",
            launched(),
            network.ranks()
        )));
    }
    // Unwinding would finalise MPI, which waits for the other ranks, which wait for this one.
    let default_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        default_hook(panic);
        std::process::abort();
    }));
    // MPI must stay on this thread, so it joins the global pool instead of handing the work to another.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread();
    let pool = pool.build_global().map_err(crate::generate::options::no_threads);
    pool.and_then(|()| work(&network)).map_err(|error| network.abort(super::output::report(&error)))
}
