use super::meter::{Meter, rate};
use super::output::{Output, say};
use super::{Resources, TableArg};
use crate::error::{Error, Result};
use crate::generate::Options;
use crate::generate::cluster::Network;
use crate::generate::run::{self, Survey};
use crate::index::bound::{Bound, Game};
use crate::position::notation::parse_box;
use crate::text::{bytes, grouped};
use indicatif::HumanDuration;
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use std::time::Duration;

/// Make a table, or resume, grow or repair one
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("bound").required(true).multiple(true)), after_help = "\
Examples:
  chomp generate --box 19x19
  chomp generate --squares 100 --memory 8GiB --table tables/squares
  chomp generate --game yucky --box 1000x1000 --table tables/yucky")]
pub struct Generate {
    /// Every position of at most N squares
    #[arg(long, value_name = "N", group = "bound", allow_negative_numbers = true)]
    squares: Option<u32>,
    /// Every position that fits in R rows and C columns; more sides for more dimensions
    #[arg(long = "box", value_name = "RxC", group = "bound")]
    sides: Option<String>,
    /// The game
    #[arg(long, value_enum, default_value_t)]
    game: Game,
    /// Print the plan, and touch nothing
    #[arg(long)]
    dry_run: bool,
    /// Check the stored layers, and rebuild from the first bad one
    #[arg(long)]
    repair: bool,
    /// Drop the layers from this one on, and make them again
    #[arg(long, value_name = "LAYER", value_parser = clap::value_parser!(u32).range(1..))]
    rebuild_from: Option<u32>,
    /// Use the block engine even for four rows or fewer
    #[arg(long)]
    no_sieve: bool,
    /// Under mpirun, the ranks are counted for you; with --dry-run, plan for this many
    #[arg(long, value_name = "N", requires = "dry_run", value_parser = clap::value_parser!(u16).range(1..))]
    ranks: Option<u16>,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    table: TableArg,
}

/// How many ranks an MPI launcher says that it started, if one started this process.
fn launched_ranks() -> Option<usize> {
    let count =
        ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"].into_iter().find_map(|name| std::env::var(name).ok()?.parse().ok());
    count.or_else(|| std::env::var_os("PMIX_RANK").and(std::env::var("SLURM_NTASKS").ok()?.parse().ok()))
}

impl Generate {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let sides = self.sides.as_deref().map(parse_box).transpose()?.unwrap_or_default();
        let bound = Bound { game: self.game, sides, squares: self.squares };
        let options = Options {
            force_blocks: self.no_sieve,
            plan_only: self.dry_run,
            repair: self.repair,
            rebuild_from: self.rebuild_from,
            ..self.resources.options()
        };
        let ranks = launched_ranks().unwrap_or(1);
        if self.dry_run {
            return print_plan(
                &Survey::new(&self.table.path, &bound, &options, self.ranks.map_or(ranks, usize::from))?,
                out,
            );
        }
        stop_on_signals()?;
        if ranks > 1 { self.run_as_rank(&bound, &options) } else { self.lead(&bound, &options, None) }
    }

    fn lead(&self, bound: &Bound, options: &Options, network: Option<&dyn Network>) -> Result<()> {
        let meter = Meter::new();
        run::lead(&self.table.path, bound, options, network, &meter)?;
        if let (positions @ 1.., time) = meter.finish() {
            let (seconds, path) = (time.as_secs_f64(), self.table.path.display());
            say(format_args!(
                "Solved {} positions in {seconds:.2} s: {}. The table is at {path}.",
                grouped(positions),
                rate(positions as f64 / seconds)
            ));
        }
        Ok(())
    }

    #[cfg(feature = "mpi")]
    fn run_as_rank(&self, bound: &Bound, options: &Options) -> Result<()> {
        let network = crate::generate::mpi::Mpi::start()?;
        let run = || {
            // MPI must stay on this thread, so it joins the global pool instead of handing the work to another.
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(options.means(network.ranks())?.threads)
                .use_current_thread();
            pool.build_global().map_err(crate::generate::no_threads)?;
            if network.rank() == 0 {
                self.lead(bound, options, Some(&network))
            } else {
                run::follow(&self.table.path, options, &network)
            }
        };
        run().map_err(|error| network.abort(super::output::report(&error)))
    }

    #[cfg(not(feature = "mpi"))]
    fn run_as_rank(&self, _: &Bound, _: &Options) -> Result<()> {
        Err(Error::bad_input(
            "this chomp was built without MPI. Build it with --features mpi, or run it without mpirun",
        ))
    }
}

/// Commits are atomic, so there is nothing to finish: a signal ends the process at once.
fn stop_on_signals() -> Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ])
        .map_err(|cause| Error::io("catch signals", cause))?;
    std::thread::spawn(move || {
        // Passing a file-size limit then shows as a failed write, and is reported like a full disk.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            say("\nStopped. The committed layers are safe: run the same command again to resume.");
            signal_hook::low_level::exit(128 + signal);
        }
    });
    Ok(())
}

fn print_plan(survey: &Survey, out: &mut Output) -> Result<()> {
    out.line(format_args!("bound      {}", survey.bound))?;
    out.line(format_args!("positions  {}", grouped(survey.positions)))?;
    if survey.layers_done > 0 {
        out.line(format_args!(
            "to do      {} positions, after layer {}",
            grouped(survey.positions_left),
            survey.layers_done
        ))?;
    }
    let Some(plan) = &survey.plan else {
        return Ok(());
    };
    let means = survey.means;
    let time = Duration::try_from_secs_f64(plan.seconds * survey.positions_left as f64 / survey.positions as f64)
        .unwrap_or(Duration::MAX);
    let (waves, each) = (if plan.in_waves { ", in waves" } else { "" }, if means.ranks > 1 { " a rank" } else { "" });
    let scratch = if plan.scratch_disk > 0 {
        format!(", and up to {} of scratch", bytes(plan.scratch_disk))
    } else {
        String::new()
    };
    out.line(format_args!(
        "method     {}{waves}; {} threads{each}, {} kernel",
        plan.method, means.threads, means.kernel.name
    ))?;
    out.line(format_args!(
        "memory     {}{each} (budget {}, least {})",
        bytes(plan.memory),
        bytes(means.memory),
        bytes(plan.least_memory)
    ))?;
    out.line(format_args!("disk       {}{scratch} ({} free)", bytes(survey.disk), bytes(survey.disk_free)))?;
    out.line(format_args!("time       roughly {}", HumanDuration(time.max(Duration::from_secs(1)))))?;
    survey.check_fits()
}
