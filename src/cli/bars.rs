use super::output::Output;
use super::{TableArg, TableFormat};
use crate::error::Result;
use crate::index::bound::Game;
use crate::research::bars::{self, Bar};
use crate::text::joined;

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
        let mut bars = bars::list(&view, self.max_side.unwrap_or(u32::MAX))?;
        bars.retain(|bar| bar.moves.len() >= self.min_moves);
        let name =
            |play: &Vec<u32>| if game == Game::Yucky { joined(play, "x") } else { format!("({})", joined(play, ",")) };
        let moves = |bar: &Bar| joined(bar.moves.iter().map(name), " ");
        match self.format {
            TableFormat::Json => out.write(bars::to_json(&bars, game)),
            TableFormat::Csv => {
                let (columns, separator) =
                    if view.bound().dimensions() == 2 { ("rows,cols", ",") } else { ("box", "x") };
                out.line(format_args!("{columns},winning_moves,moves"))?;
                // Bare brackets would make a spreadsheet read (2,100) as a negative amount.
                let row =
                    |bar: &Bar| format!("{},{},\"[{}]\"", joined(&bar.sides, separator), bar.moves.len(), moves(bar));
                bars.iter().try_for_each(|bar| out.line(row(bar)))
            }
            TableFormat::Text if self.grid || game == Game::Yucky && self.min_moves == 0 => grid(&bars, game, out),
            TableFormat::Text => {
                let width = bars.iter().map(|bar| joined(&bar.sides, "x").len()).max().unwrap_or(0).max(3);
                out.line(format_args!("{:<width$}  count  winning moves", "bar"))?;
                let row =
                    |bar: &Bar| format!("{:<width$}  {:>5}  {}", joined(&bar.sides, "x"), bar.moves.len(), moves(bar));
                bars.iter().try_for_each(|bar| out.line(row(bar).trim_end()))
            }
        }
    }
}

fn grid(bars: &[Bar], game: Game, out: &mut Output) -> Result<()> {
    let [rows, cols] = [0, 1].map(|axis| bars.iter().map(|bar| bar.sides[axis]).max().unwrap_or(0));
    let width = cols.to_string().len() + 1;
    let line = |head: String, cell: &dyn Fn(u32) -> String| {
        format!("{head:>width$}{}", joined((1..=cols).map(|col| format!("{:>width$}", cell(col))), ""))
    };
    out.line(line(String::new(), &|col| col.to_string()))?;
    (1..=rows).try_for_each(|row| {
        let cell = |col: u32| match bars.binary_search_by(|bar| bar.sides[..].cmp(&[row.min(col), row.max(col)])) {
            Ok(at) if game == Game::Yucky => if bars[at].moves.is_empty() { "L" } else { "W" }.to_string(),
            Ok(at) => bars[at].moves.len().to_string(),
            Err(_) => String::new(),
        };
        out.line(line(row.to_string(), &cell).trim_end())
    })
}
