use super::meter::Meter;
use super::output::{Output, check_writable};
use super::plan::Forecast;
use super::{ResourceArgs, TableArg, TableFormat, ranks, signals};
use crate::app::render::bars as render;
use crate::error::{Error, Result};
use crate::files::csv;
use crate::game::Bound;
use crate::game::notation::parse_box;
use crate::generate::checkpoint::Place;
use crate::generate::options::in_pool;
use crate::generate::search::Search;
use crate::generate::{Options, cluster};
use crate::method::cost::{Purpose, Resources};
use crate::method::network::Network;
use crate::research::bars::{self, BYTES_PER_BAR, Bar};
use crate::research::search::{Searched, hold_bars};
use crate::text::grouped;
use std::path::PathBuf;

/// List every bar that the table covers, with its winning moves
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  chomp bars --min-moves 2\n  chomp bars --grid\n  chomp bars --box 7x200 --min-moves 2"
)]
pub struct Bars {
    /// Only bars with at least K winning moves
    #[arg(long, value_name = "K", default_value_t = 0)]
    min_moves: usize,
    /// Only bars with no side longer than N
    #[arg(long, value_name = "N")]
    max_side: Option<u32>,
    #[arg(long, value_enum, default_value = "text")]
    format: TableFormat,
    /// Show the number of winning moves as a grid, rows by columns
    #[arg(long, conflicts_with_all = ["format", "min_moves"])]
    grid: bool,
    /// Solve this box instead of reading a table, and store no positions
    #[arg(long = "box", value_name = "RxC")]
    sides: Option<String>,
    /// With --box: also write each layer's counts and digest, as CSV
    #[arg(long, value_name = "FILE", requires = "sides")]
    layers: Option<PathBuf>,
    /// With --box: save the state here and in FILE.state, every minute and on Ctrl-C, and resume from it
    #[arg(long, value_name = "FILE", requires = "sides")]
    checkpoint: Option<PathBuf>,
    /// With --box: print the plan, and solve nothing
    #[arg(long, requires = "sides")]
    dry_run: bool,
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    table: TableArg,
}

impl Bars {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let options = Options { plan_only: self.dry_run, ..self.resources.options() };
        let mut resources = options.resources(Purpose::Tallies)?;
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
        let resources = resources.passing(|resources| resources.check_room("listing these bars", listed_bytes))?;
        let bars = in_pool(resources, &Meter::new(), || bars::list(&view, max_side, usize::MAX, &()))?;
        self.print(bars, view.bound(), out)
    }

    fn hold_output(&self, resources: Resources, bound: &Bound) -> Resources {
        const BYTES_PER_LINE: u64 = 80;
        let lines = if self.layers.is_some() { bound.last_layer().into() } else { 0 };
        hold_bars(resources, bound, self.min_moves).hold(lines * BYTES_PER_LINE)
    }

    fn plan(&self, bound: &Bound, resources: Resources, out: &mut Output) -> Result<()> {
        let search = Search::plan(bound, self.checkpoint.as_deref().map(Place::named_by_user).as_ref(), resources)?;
        out.line(format_args!("bound      {bound}\npositions  {}", grouped(search.positions())))?;
        if search.positions_left() < search.positions() {
            out.line(format_args!("to do      {} positions", grouped(search.positions_left())))?;
        }
        let forecast = Forecast {
            method: search.subject.method.profile().name,
            cost: search.cost,
            resources: search.resources,
            table_bytes: 0,
            free_disk: search.resources.disk,
            scratch_of_other_ranks: cluster::scratch_of_other_ranks(&*search.subject.method, search.resources),
            seconds: search.seconds(),
        };
        forecast.print(out)?;
        search.check_fits()
    }

    fn search(
        &self,
        bound: &Bound,
        resources: Resources,
        network: Option<&dyn Network>,
        out: &mut Output,
    ) -> Result<()> {
        signals::catch(self.checkpoint.is_some() && network.is_none())?;
        self.layers.iter().try_for_each(|file| check_writable(file))?;
        let claim = self.checkpoint.as_deref().map(|file| Place::named_by_user(file).claim()).transpose()?;
        let search = Search::claimed(bound, claim.as_ref(), resources)?;
        let searched = Searched::run(search, claim.as_ref(), network, &Meter::new(), &|_, _| {})?;
        self.layers.iter().try_for_each(|file| out.write_to(file, csv::layers(&searched.layers)))?;
        self.print(searched.moves.bars(), bound, out)?;
        // The checkpoint has the results until they are safe elsewhere.
        out.flush()?;
        claim.map_or(Ok(()), |claim| out.sync().and_then(|()| claim.remove_checkpoint()))
    }

    fn print(&self, bars: impl IntoIterator<Item = Bar>, bound: &Bound, out: &mut Output) -> Result<()> {
        let shows_outcomes = bound.kind().outline().moves.shows_outcomes() && self.min_moves == 0;
        let max_side = self.max_side.unwrap_or(u32::MAX);
        let is_wanted = |bar: &Bar| bar.moves.len() >= self.min_moves && bar.sides.iter().all(|&side| side <= max_side);
        let bars: Vec<Bar> = bars.into_iter().filter(is_wanted).collect();
        out.write(match self.format {
            TableFormat::Json => render::json(&bars),
            TableFormat::Csv => csv::bars(&bars, bound.dimensions()),
            TableFormat::Text if self.grid || shows_outcomes => render::grid(&bars),
            TableFormat::Text => render::text(&bars),
        })
    }
}
