use super::generate::{print_cost, stop_on_signals};
use super::meter::Meter;
use super::output::Output;
use super::{ResourceArgs, TableArg, TableFormat};
use crate::app::render::bars as render;
use crate::app::render::info::layers_csv;
use crate::bound::{Bound, Game};
use crate::error::{Error, Result};
use crate::generate::Options;
use crate::generate::options::with_threads;
use crate::generate::search::Search;
use crate::method::cost::Purpose;
use crate::position::notation::parse_box;
use crate::research::bars::{self, Bar};
use crate::research::search::search;
use crate::{system, text};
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
    /// With --box: save the state here now and then, and resume from it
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
        let (max_side, options) = (self.max_side.unwrap_or(u32::MAX), self.resources.options());
        if let Some(sides) = &self.sides {
            let [rows, cols] = parse_box(sides)?[..] else {
                return Err(Error::bad_input("bars --box takes two sides. For more, generate a table"));
            };
            return if self.dry_run {
                self.plan(&Bound::in_box(rows, cols), options, out)
            } else {
                self.search(rows, cols, &options, out)
            };
        }
        let view = self.table.open_whole()?;
        if self.grid {
            view.expect_game(view.bound().game, 2, "--grid")?;
        }
        let threads = options.resources(Purpose::Tallies)?.threads;
        self.print(with_threads(threads, || bars::list(&view, max_side, usize::MAX, &()))?, view.bound(), out)
    }

    fn plan(&self, bound: &Bound, options: Options, out: &mut Output) -> Result<()> {
        let search = Search::new(bound, self.checkpoint.as_deref(), &Options { plan_only: true, ..options })?;
        let positions = crate::method::index::positions_in_layers(&*search.method, 1..=bound.last_layer());
        out.line(format_args!("bound      {bound}\npositions  {}", text::grouped(positions)))?;
        print_cost(search.method.name(), search.cost, search.resources, (0, system::free_disk(&search.scratch)), out)?;
        search.check_fits()
    }

    fn search(&self, rows: u32, cols: u32, options: &Options, out: &mut Output) -> Result<()> {
        if self.checkpoint.is_some() {
            stop_on_signals("Run the same command again to resume from the last checkpoint.")?;
        }
        // A file that cannot be written must not come to light only after the run.
        if let Some(file) = self.layers.as_ref().filter(|file| file.as_os_str() != "-") {
            let opened = std::fs::File::options().append(true).create(true).open(file);
            opened.map_err(|cause| Error::io(format_args!("write {}", file.display()), cause))?;
        }
        let found = search(rows, cols, self.checkpoint.as_deref(), options, &Meter::new())?;
        self.layers.iter().try_for_each(|file| out.write_to(file, layers_csv(&found.layers)))?;
        self.print(found.bars, &Bound::in_box(rows, cols), out)
    }

    fn print(&self, mut bars: Vec<Bar>, bound: &Bound, out: &mut Output) -> Result<()> {
        let (game, max_side) = (bound.game, self.max_side.unwrap_or(u32::MAX));
        bars.retain(|bar| bar.moves.len() >= self.min_moves && bar.sides.iter().all(|&side| side <= max_side));
        out.write(match self.format {
            TableFormat::Json => render::json(&bars, game),
            TableFormat::Csv => render::csv(&bars, game, bound.dimensions()),
            TableFormat::Text if self.grid || game == Game::Yucky && self.min_moves == 0 => render::grid(&bars, game),
            TableFormat::Text => render::text(&bars, game),
        })
    }
}
