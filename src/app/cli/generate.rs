use super::meter::{Meter, rate};
use super::output::{Output, say};
use super::{ResourceArgs, TableArg};
use crate::app::GameArg;
use crate::bound::Bound;
use crate::error::{Error, Result};
use crate::generate::options::with_threads;
use crate::generate::survey::Survey;
use crate::generate::{Options, Plan, run};
use crate::method::MethodChoice;
use crate::method::cost::{Cost, Purpose, Resources};
use crate::method::index::layers_through;
use crate::method::network::Network;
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
    game: GameArg,
    /// Also store each position's Grundy value and distance, or add them to a table
    #[arg(long)]
    values: bool,
    /// Print the plan, and touch nothing
    #[arg(long)]
    dry_run: bool,
    /// Check the stored layers, recover those that are whole, and make the others again
    #[arg(long)]
    repair: bool,
    /// Drop the layers from this one on, and make them again
    #[arg(long, value_name = "LAYER", value_parser = clap::value_parser!(u32).range(1..))]
    rebuild_from: Option<u32>,
    /// Drop an unfinished growth to another bound
    #[arg(long)]
    discard_growth: bool,
    /// How to solve a new table of two-dimensional Chomp. The results are the same
    #[arg(long, value_enum, default_value = "auto")]
    method: MethodArg,
    /// The same as --method blocks
    #[arg(long, conflicts_with = "method")]
    no_sieve: bool,
    /// Under mpirun, the ranks are counted for you; with --dry-run, plan for this many
    #[arg(long, value_name = "N", requires = "dry_run", value_parser = clap::value_parser!(u16).range(1..))]
    ranks: Option<u16>,
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    table: TableArg,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MethodArg {
    /// Whichever is expected to be fastest
    Auto,
    /// For square boxes, and bounds on squares
    Blocks,
    /// For long boxes
    Rows,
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
        let bound = Bound { game: self.game.into(), sides, squares: self.squares };
        let options = Options {
            method: match if self.no_sieve { MethodArg::Blocks } else { self.method } {
                MethodArg::Auto => MethodChoice::Auto,
                MethodArg::Blocks => MethodChoice::Blocks,
                MethodArg::Rows => MethodChoice::Rows,
            },
            discard_growth: self.discard_growth,
            values: self.values,
            plan_only: self.dry_run,
            repair: self.repair,
            rebuild_from: self.rebuild_from,
            ..self.resources.options()
        };
        let (ranks, threads) = (launched_ranks().unwrap_or(1), options.resources(Purpose::Table)?.threads);
        if self.dry_run {
            let ranks = self.ranks.map_or(ranks, usize::from);
            let survey = with_threads(threads, || Survey::new(self.table.path(), &bound, &options, ranks, &()))?;
            let of_values = || with_threads(threads, || Survey::of_values(self.table.path(), &bound, &options, &()));
            let of_values = self.values.then(of_values).transpose()?;
            let fits = print_plan(&survey, ranks, out);
            return of_values
                .map_or(Ok(()), |survey| out.line("\nThen the values:").and_then(|()| print_plan(&survey, 1, out)))
                .and(fits);
        }
        stop_on_signals("The committed layers are safe: run the same command again to resume.")?;
        if ranks > 1 {
            self.run_as_rank(&bound, &options, ranks)
        } else {
            with_threads(threads, || self.lead(&bound, &options, None))
        }
    }

    fn lead(&self, bound: &Bound, options: &Options, network: Option<&dyn Network>) -> Result<()> {
        let meter = Meter::new();
        run::lead(self.table.path(), bound, options, network, &meter)?;
        if let (positions @ 1.., time) = meter.finish() {
            let (seconds, path) = (time.as_secs_f64(), self.table.path().display());
            say(format_args!(
                "Solved {} positions in {seconds:.2} s: {}. The table is at {path}.",
                grouped(positions),
                rate(positions as f64 / seconds)
            ));
        }
        Ok(())
    }

    #[cfg(feature = "mpi")]
    fn run_as_rank(&self, bound: &Bound, options: &Options, launched: usize) -> Result<()> {
        let network = crate::generate::mpi::Mpi::start()?;
        if network.ranks() != launched {
            return Err(Error::bad_input(format!(
                "the launcher started {launched} ranks, but MPI counts {}. Use the mpirun of the MPI that chomp was built with",
                network.ranks()
            )));
        }
        // Unwinding would finalise MPI, which waits for the other ranks, which wait for this one.
        let default_hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            default_hook(panic);
            std::process::abort();
        }));
        let run = || {
            // MPI must stay on this thread, so it joins the global pool instead of handing the work to another.
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(options.resources(Purpose::Table)?.threads)
                .use_current_thread();
            pool.build_global().map_err(crate::generate::options::no_threads)?;
            if network.rank() == 0 {
                self.lead(bound, options, Some(&network))
            } else {
                run::follow(self.table.path(), options, &network)
            }
        };
        run().map_err(|error| network.abort(super::output::report(&error)))
    }

    #[cfg(not(feature = "mpi"))]
    fn run_as_rank(&self, _: &Bound, _: &Options, _: usize) -> Result<()> {
        Err(Error::bad_input(
            "this chomp was built without MPI. Build it with --features mpi, or run it without mpirun",
        ))
    }
}

/// Commits are atomic, so there is nothing to finish: a signal ends the process at once.
pub fn stop_on_signals(message: &'static str) -> Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ])
        .map_err(|cause| Error::io("catch signals", cause))?;
    std::thread::spawn(move || {
        // Passing a file-size limit then shows as a failed write, and is reported like a full disk.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            say(format_args!("\nStopped. {message}"));
            signal_hook::low_level::exit(128 + signal);
        }
    });
    Ok(())
}

fn print_plan(survey: &Survey, ranks: usize, out: &mut Output) -> Result<()> {
    let (plan, resources) = (Plan::of(survey), survey.resources);
    out.line(format_args!("bound      {}", survey.bound()))?;
    out.line(format_args!("positions  {}", grouped(plan.positions)))?;
    let done = survey.missing.as_ref().map_or(u32::MAX, |missing| missing.start() - 1);
    if done > 0 {
        let layers = layers_through(&*survey.method, done);
        out.line(format_args!("to do      {} positions, after layer {layers}", grouped(plan.positions_left)))?;
    }
    if let Some(salvage) = &survey.salvage {
        out.line(format_args!("recover    {} files that are whole", salvage.store.files().len()))?;
    }
    survey
        .deletions()
        .iter()
        .try_for_each(|(file, reason)| out.line(format_args!("delete     {}: {reason}", file.display())))?;
    if survey.unused_bytes > 0 {
        out.line(format_args!("delete     {} of a replaced or discarded table", bytes(survey.unused_bytes)))?;
    }
    let Some(cost) = survey.cost else { return Ok(()) };
    if ranks > resources.ranks {
        out.line("ranks      this method is not shared: rank 0 works alone")?;
    } else if ranks > 1 && survey.bound().sides.first() != survey.bound().sides.last() {
        out.line("ranks      the row method is not shared, so the run falls back to blocks")?;
    }
    print_cost(
        plan.method,
        Cost { seconds: plan.time.as_secs_f64(), ..cost },
        resources,
        (plan.disk, survey.disk_room()),
        out,
    )?;
    survey.check_fits()
}

/// `disk` is the table's size, and the free space.
pub fn print_cost(method: &str, cost: Cost, resources: Resources, disk: (u64, u64), out: &mut Output) -> Result<()> {
    let (waves, each) =
        (if cost.reads_back { ", in waves" } else { "" }, if resources.ranks > 1 { " a rank" } else { "" });
    let scratch = if cost.scratch_disk + cost.checkpoint_disk > 0 {
        format!(", and up to {} of scratch", bytes(cost.scratch_disk + cost.checkpoint_disk))
    } else {
        String::new()
    };
    let [memory, budget, least] = [cost.memory, resources.memory, cost.least_memory].map(bytes);
    let time = Duration::try_from_secs_f64(cost.seconds.max(1.0)).unwrap_or(Duration::MAX);
    out.line(format_args!(
        "method     {method}{waves}; {} threads{each}, {} kernel",
        resources.threads, resources.kernel.name
    ))?;
    if let Some(threads) = cost.busy_threads {
        out.line(format_args!(
            "parallel   the fifths of the work could keep {} threads busy",
            crate::text::joined(threads, ", ")
        ))?;
    }
    out.line(format_args!("memory     {memory}{each} (budget {budget}, least {least})"))?;
    out.line(format_args!("disk       {}{scratch} ({} free)", bytes(disk.0), bytes(disk.1)))?;
    out.line(format_args!("time       roughly {}", HumanDuration(time)))
}
