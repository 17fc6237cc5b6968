use super::output::{Output, check_writable};
use super::progress::ProgressDisplay;
use super::{FormatArgs, ResourceArgs, TableArg, TableFormat, plan, ranks};
use crate::app::render::bars as render;
use crate::atlas::{BYTES_PER_BAR, Bar, bars_csv, layers_csv};
use crate::error::{Error, Result};
use crate::game::{Bound, parse_box};
use crate::method::{Network, Purpose, Resources, positions_in_layers};
use crate::research::bars;
use crate::run::{CheckpointPlace, Forecast, Options};
use crate::search::job::Saving;
use crate::search::{SearchJob, Searched, hold_bars};
use crate::system::signals;
use crate::text::grouped;
use std::path::PathBuf;

/// List every bar that the table covers, with its winning moves
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  chomp bars --min-moves 2\n  chomp bars --grid")]
pub struct Bars {
    /// Only bars with at least K winning moves
    #[arg(long, value_name = "K", default_value_t = 0)]
    min_moves: usize,
    /// Only bars with no side longer than N
    #[arg(long, value_name = "N")]
    max_side: Option<u32>,
    #[command(flatten)]
    format: FormatArgs,
    /// Show the number of winning moves as a grid, rows by columns
    #[arg(long, conflicts_with_all = ["format", "json", "min_moves"])]
    grid: bool,
    /// Solves this box instead of reading a table. It and the next three are hidden, since `search` does their job
    #[arg(long = "box", value_name = "RxC", hide = true)]
    sides: Option<String>,
    /// With --box: also write each layer's counts and digest, as CSV
    #[arg(long, value_name = "FILE", requires = "sides", hide = true)]
    layers: Option<PathBuf>,
    /// With --box: save the state here and in FILE.state, every minute and on Ctrl-C, and resume from it
    #[arg(long, value_name = "FILE", requires = "sides", hide = true)]
    checkpoint: Option<PathBuf>,
    /// With --box: print the plan, and solve nothing
    #[arg(long, requires = "sides", hide = true)]
    dry_run: bool,
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    table: TableArg,
}

impl Bars {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let options = Options { plan_only: self.dry_run, ..self.resources.options() };
        let mut resources = options.resources(Purpose::Summaries)?;
        resources.ranks = ranks::launched();
        ranks::run(&options, self.table.path(), |network| {
            match self.sides.as_deref().map(parse_box).transpose()?.as_deref() {
                None => self.read(resources, out),
                Some(&[rows, cols]) => {
                    let bound = Bound::in_box(rows, cols);
                    let resources = self.hold_output(resources, &bound);
                    if self.dry_run {
                        self.plan(&bound, resources, out)
                    } else {
                        self.search(&bound, resources, network, out)
                    }
                }
                Some(_) => Err(Error::bad_input("bars --box takes two sides. For more, generate a table")),
            }
        })
    }

    fn read(&self, resources: Resources, out: &mut Output) -> Result<()> {
        let (view, resources) = self.table.open_within(resources)?;
        if self.grid {
            view.expect_game(view.bound().family.flat(), "--grid")?;
        }
        let max_side = self.max_side.unwrap_or(u32::MAX);
        let listed_bytes = bars::count(&view, max_side) * BYTES_PER_BAR;
        let forecast = Forecast::of_reading("listing these bars", resources, listed_bytes, 0.0)?;
        let bars = forecast.run(&ProgressDisplay::new(), || bars::list(&view, max_side, usize::MAX, &()))?;
        self.print(bars, view.bound(), out)
    }

    fn hold_output(&self, resources: Resources, bound: &Bound) -> Resources {
        const BYTES_PER_LINE: u64 = 80;
        let lines = if self.layers.is_some() { bound.last_layer().into() } else { 0 };
        hold_bars(resources, bound, self.min_moves).hold(lines * BYTES_PER_LINE)
    }

    fn plan(&self, bound: &Bound, resources: Resources, out: &mut Output) -> Result<()> {
        let place = self.checkpoint.as_deref().map(CheckpointPlace::named_by_user);
        let job = SearchJob::for_moves(bound, place.as_ref().map_or(Saving::Nowhere, Saving::Planned), resources)?;
        let positions = positions_in_layers(&*job.chosen.method, 1..=bound.last_layer());
        out.line(format_args!("bound      {bound}\npositions  {}", grouped(positions)))?;
        if job.forecast.positions_left < positions {
            out.line(format_args!("to do      {} positions", grouped(job.forecast.positions_left)))?;
        }
        plan::print(job.chosen.method.profile().name, &job.forecast, 0, out)?;
        job.forecast.check_fits()
    }

    fn search(
        &self,
        bound: &Bound,
        resources: Resources,
        network: Option<&dyn Network>,
        out: &mut Output,
    ) -> Result<()> {
        signals::catch(self.checkpoint.is_some())?;
        self.layers.iter().try_for_each(|file| check_writable(file))?;
        let lock = self.checkpoint.as_deref().map(|file| CheckpointPlace::named_by_user(file).lock()).transpose()?;
        let search = SearchJob::for_moves(bound, lock.as_ref().map_or(Saving::Nowhere, Saving::Locked), resources)?;
        let searched = Searched::run(search, lock.as_ref(), network, &ProgressDisplay::new(), &|_, _| {})?;
        self.layers.iter().try_for_each(|file| out.write_to(file, layers_csv(&searched.layers)))?;
        self.print(searched.moves.bars(), bound, out)?;
        // The checkpoint has the results until they are safe elsewhere.
        out.flush()?;
        lock.map_or(Ok(()), |lock| out.sync().and_then(|()| lock.remove_checkpoint()))
    }

    fn print(&self, bars: impl IntoIterator<Item = Bar>, bound: &Bound, out: &mut Output) -> Result<()> {
        let shows_outcomes = bound.kind().facts().moves.shows_outcomes() && self.min_moves == 0;
        let max_side = self.max_side.unwrap_or(u32::MAX);
        let is_wanted = |bar: &Bar| bar.moves.len() >= self.min_moves && bar.sides.iter().all(|&side| side <= max_side);
        let bars: Vec<Bar> = bars.into_iter().filter(is_wanted).collect();
        out.write(match self.format.chosen() {
            TableFormat::Json => render::json(&bars),
            TableFormat::Csv => bars_csv(&bars, bound.dimensions()),
            TableFormat::Text if self.grid || shows_outcomes => render::grid(&bars),
            TableFormat::Text => render::text(&bars),
        })
    }
}
