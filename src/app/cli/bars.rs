use super::output::Output;
use super::{TableArg, TableFormat};
use crate::app::render::bars as render;
use crate::bound::Game;
use crate::error::Result;
use crate::research::bars;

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
    #[arg(long, value_enum, default_value = "text")]
    format: TableFormat,
    /// Show the number of winning moves as a grid, rows by columns
    #[arg(long, conflicts_with_all = ["format", "min_moves"])]
    grid: bool,
    #[command(flatten)]
    table: TableArg,
}

impl Bars {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let view = self.table.open_whole()?;
        let game = view.bound().game;
        if self.grid {
            view.expect_game(game, 2, "--grid")?;
        }
        let mut bars = bars::list(&view, self.max_side.unwrap_or(u32::MAX), usize::MAX, &())?;
        bars.retain(|bar| bar.moves.len() >= self.min_moves);
        out.write(match self.format {
            TableFormat::Json => render::json(&bars, game),
            TableFormat::Csv => render::csv(&bars, game, view.bound().dimensions()),
            TableFormat::Text if self.grid || game == Game::Yucky && self.min_moves == 0 => render::grid(&bars, game),
            TableFormat::Text => render::text(&bars, game),
        })
    }
}
