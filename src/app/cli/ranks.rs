//! Runs a command's work in one process, or as rank 0 of those that an MPI launcher has started.

use crate::error::{Error, Result};
use crate::method::Network;
use crate::run::Options;
use std::path::Path;

/// The variable by which an MPI launcher shows itself, and how many ranks it says that it started.
fn launcher() -> Option<(&'static str, usize)> {
    let says = |(sign, count): (&'static str, &str)| {
        std::env::var_os(sign)?;
        Some((sign, std::env::var(count).ok()?.parse().ok()?))
    };
    let signs =
        [("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_SIZE"), ("PMI_SIZE", "PMI_SIZE"), ("PMIX_RANK", "SLURM_NTASKS")];
    signs.into_iter().find_map(says)
}

pub fn launched() -> usize {
    launcher().map_or(1, |(_, ranks)| ranks)
}

/// A shell under `srun --pty` has a launcher's variables too.
fn refusal(cause: &str) -> Error {
    let sign = launcher().map_or("", |(sign, _)| sign);
    Error::bad_input(format!("{cause}. To run alone in this shell, put env -u {sign} before the command"))
}

/// Runs `lead`. The other ranks join in its jobs, and may read `table` to resume one.
pub fn run(options: &Options, table: &Path, lead: impl FnOnce(Option<&dyn Network>) -> Result<()>) -> Result<()> {
    if launched() == 1 || options.plan_only {
        return options.check_scratch().and_then(|()| lead(None));
    }
    #[cfg(feature = "mpi")]
    return run_as_rank(|network| {
        use crate::run::{cluster, follower};
        options.check_scratch()?;
        if network.rank() > 0 {
            // A launcher signals every rank. Rank 0 needs the others until it has saved, and then ends them.
            crate::system::signals::catch(true)?;
            return follower::follow(options, network, &|number, chosen| {
                crate::generate::open_history(table, number, chosen)
            });
        }
        lead(Some(network)).and_then(|()| cluster::dismiss(network))
    });
    #[cfg(not(feature = "mpi"))]
    Err(refusal(&format!(
        "this chomp was built without MPI, so its ranks would all work on {}. For a cluster, build it with --features mpi",
        table.display()
    )))
}

#[cfg(feature = "mpi")]
fn run_as_rank(work: impl FnOnce(&dyn Network) -> Result<()>) -> Result<()> {
    let network = crate::run::mpi::Mpi::start()?;
    if network.ranks() != launched() {
        return Err(refusal(&format!(
            "the launcher started {} ranks, but MPI counts {}. For a cluster, use the mpirun of the MPI that chomp was built with",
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
    work(&network).map_err(|error| network.abort(super::output::report(&error)))
}
