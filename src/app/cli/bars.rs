use super::output::Output;
use super::progress::ProgressDisplay;
use super::{FormatArgs, ResourceArgs, RowFormat, TableArg};
use crate::app::render::bars as render;
use crate::atlas::{BYTES_PER_BAR, Bar};
use crate::error::Result;
use crate::game::Family;
use crate::method::Purpose;
use crate::research::bars;
use crate::run::Forecast;

/// List every bar that a table or a search covers, with its winning moves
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
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    table: TableArg,
}

impl Bars {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let max_side = self.max_side.unwrap_or(u32::MAX);
        let mut bars = match self.table.search()? {
            Some(search) => search.bars().filter(|bar| bar.sides[1] <= max_side).cloned().collect(),
            None => self.of_table(max_side)?,
        };
        let is_yucky = bars.first().is_some_and(|bar| bar.family == Family::Yucky);
        bars.retain(|bar| bar.moves.len() >= self.min_moves);
        out.write(match self.format.chosen() {
            RowFormat::Text if is_yucky && self.min_moves == 0 => {
                format!("{}\n{}", Family::Yucky.flat(), render::grid(&bars))
            }
            RowFormat::Text if self.grid => render::grid(&bars),
            format => render::list(&bars, format),
        })
    }

    fn of_table(&self, max_side: u32) -> Result<Vec<Bar>> {
        let (view, resources) = self.table.open_within(self.resources.checked(Purpose::Summaries)?)?;
        if self.grid {
            view.expect_game(view.bound().family.flat(), "--grid")?;
        }
        let listed_bytes = bars::count(&view, max_side) * BYTES_PER_BAR;
        let forecast = Forecast::of_reading("listing these bars", resources, listed_bytes, 0.0)?;
        forecast.run(&ProgressDisplay::new(), || bars::list(&view, max_side, usize::MAX, &()))
    }
}
