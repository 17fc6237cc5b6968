use super::output::{Output, say};
use super::progress::{ProgressDisplay, rate};
use super::{DiskArg, ResourceArgs, TableArg, plan, ranks};
use crate::error::{Error, Result};
use crate::game::{Bound, Family, parse_box};
use crate::generate::steps;
use crate::generate::table_plan::TablePlan;
use crate::generate::target::EditionRole;
use crate::method::{ChosenMethod, MethodChoice, Network};
use crate::run::{CheckpointState, Forecast, Options};
use crate::system::signals;
use crate::text::{bytes, grouped, time};

/// Make a table, or resume, grow or repair one. With no --box or --squares, it finishes the table that is there
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("bound").multiple(true)), after_help = "\
Examples:
  chomp generate --box 19x19
  chomp generate --squares 100 --memory 8GiB --table tables/squares
  chomp generate --table tables/squares --repair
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
    game: Family,
    /// Also store each position's Grundy value and distance, or add them to a table
    #[arg(long)]
    values: bool,
    /// Print the plan, and touch nothing
    #[arg(long)]
    dry_run: bool,
    /// Check the table, keep what is whole, and solve the rest again
    #[arg(long)]
    repair: bool,
    /// Drop the positions of this many squares or more, and solve them again
    #[arg(long, value_name = "LAYER", value_parser = clap::value_parser!(u32).range(1..))]
    rebuild_from: Option<u32>,
    /// Drop the larger table that an earlier run began here, and did not finish
    #[arg(long)]
    discard_growth: bool,
    /// How to solve a new table of two-dimensional Chomp. The results are the same
    #[arg(long, value_enum, default_value = "auto")]
    method: MethodArg,
    /// Under mpirun, the ranks are counted for you; with --dry-run, plan for this many
    #[arg(long, value_name = "N", requires = "dry_run", value_parser = clap::value_parser!(u16).range(1..))]
    ranks: Option<u16>,
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    disk: DiskArg,
    #[command(flatten)]
    table: TableArg,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MethodArg {
    /// Whichever is expected to be fastest
    Auto,
    /// For bounds on squares, and as a second opinion
    Blocks,
    /// For whole boxes
    Rows,
}

impl Generate {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let sides = self.sides.as_deref().map(parse_box).transpose()?.unwrap_or_default();
        let is_bounded = !sides.is_empty() || self.squares.is_some();
        let bound = is_bounded.then_some(Bound { family: self.game, sides, squares: self.squares });
        let bound = bound.as_ref();
        if !is_bounded && !self.table.path().exists() {
            let path = self.table.path().display();
            return Err(Error::bad_input(format!(
                "there is no table at {path} to resume. To make one, give --box or --squares"
            )));
        }
        let options = Options {
            method: match self.method {
                MethodArg::Auto => MethodChoice::Auto,
                MethodArg::Blocks => MethodChoice::Blocks,
                MethodArg::Rows => MethodChoice::Rows,
            },
            discard_growth: self.discard_growth,
            values: self.values,
            plan_only: self.dry_run,
            disk: self.disk.disk,
            repair: self.repair,
            rebuild_from: self.rebuild_from,
            ..self.resources.options()
        };
        ranks::run(&options, self.table.path(), |network| {
            if self.dry_run {
                return self.plan(bound, &options, self.ranks.map_or_else(ranks::launched, usize::from), out);
            }
            signals::catch(true)?;
            self.lead(bound, &options, network)
        })
    }

    fn plan(&self, bound: Option<&Bound>, options: &Options, ranks: usize, out: &mut Output) -> Result<()> {
        let mut fits = Vec::new();
        for planned in TablePlan::of_all(self.table.path(), bound, options, ranks, &())? {
            let is_of_values = planned.target.fills == EditionRole::Values;
            if is_of_values {
                out.line("\nThen the values:")?;
            }
            fits.push(print_plan(&planned, if is_of_values { 1 } else { ranks }, out));
        }
        Error::check_all(fits)
    }

    fn lead(&self, bound: Option<&Bound>, options: &Options, network: Option<&dyn Network>) -> Result<()> {
        let display = ProgressDisplay::new();
        steps::lead(self.table.path(), bound, options, network, &display)?;
        if let (positions @ 1.., time) = display.finish() {
            let seconds = time.as_secs_f64();
            let path = self.table.path().display();
            say(format_args!(
                "Solved {} positions in {seconds:.2} s: {}. The table is at {path}.",
                grouped(positions),
                rate(positions as f64 / seconds)
            ));
        }
        Ok(())
    }
}

fn print_plan(planned: &TablePlan, ranks: usize, out: &mut Output) -> Result<()> {
    out.line(format_args!("bound      {}", planned.bound()))?;
    out.line(format_args!("positions  {}", grouped(planned.positions())))?;
    if planned.positions_left() < planned.positions() {
        let to_solve = grouped(planned.forecast().map_or(0, |forecast| forecast.positions_left));
        out.line(format_args!(
            "to do      {to_solve} positions, of which {} are not stored",
            grouped(planned.positions_left())
        ))?;
    }
    if planned.job.as_ref().is_some_and(|job| matches!(job.checkpoint, CheckpointState::Damaged)) {
        out.line("checkpoint damaged, so the solving starts again")?;
    }
    if let Some(salvage) = &planned.salvage {
        out.line(format_args!("recover    {} files that are whole", salvage.store.files().len()))?;
    }
    for (file, reason) in planned.deletions() {
        out.line(format_args!("delete     {}: {reason}", file.display()))?;
    }
    if planned.unused_bytes > 0 {
        out.line(format_args!("delete     {} of a replaced or discarded table", bytes(planned.unused_bytes)))?;
    }
    let Some(forecast) = planned.forecast() else { return Ok(()) };
    if ranks > forecast.resources.ranks {
        out.line("ranks      this method is not shared: rank 0 works alone")?;
    }
    plan::print(planned.method.profile().name, forecast, planned.disk(), out)?;
    if let Some(other) = other_method(planned, forecast) {
        out.line(format_args!("or         {other}"))?;
    }
    planned.check_fits()
}

/// What a new table would take by the method that was not chosen.
fn other_method(planned: &TablePlan, own: &Forecast) -> Option<String> {
    /// A method that takes this many times as long is no choice.
    const FAR_SLOWER: f64 = 20.0;
    let is_new = planned.positions_left() == planned.positions();
    let layout = Some(&planned.target.edition().layout).filter(|_| is_new)?;
    let rival = layout.rival(planned.bound(), own.resources, own.cost.seconds * FAR_SLOWER)?;
    let other = ChosenMethod::new(planned.bound(), rival).ok()?;
    let method = &*other.method;
    let forecast = Forecast::of_solving(&other, own.resources, &own.home, 0, method.last_stage()).ok()?;
    let [memory, disk] = [forecast.cost.memory, method.size().disk_bytes(method) as u64].map(bytes);
    Some(format!(
        "--method {}: roughly {}, memory {memory}, disk {disk}",
        method.profile().name,
        time(forecast.seconds())
    ))
}
