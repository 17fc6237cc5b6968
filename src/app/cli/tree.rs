use super::output::Output;
use crate::app::render::tree as render;
use crate::error::Result;
use crate::game::{Family, Written};
use crate::research::tree;

/// Print a small position's game tree, labelled W and L. It needs no table
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  chomp tree 2x3\n  chomp tree 4x4 --game yucky --pruned --format svg > tree.svg")]
pub struct Tree {
    /// A position whose tree has at most 1000 positions
    #[arg(required = true, allow_negative_numbers = true)]
    position: Vec<String>,
    /// The game
    #[arg(long, value_enum, default_value_t)]
    game: Family,
    /// From a win, keep only the winning moves
    #[arg(long)]
    pruned: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Dot,
    Svg,
    Tikz,
}

impl Tree {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let position = self.position.join(" ").parse()?;
        let nodes = tree::build(&self.game.read(Written::Finite(position))?, self.pruned)?;
        out.write(match self.format {
            Format::Text => render::text(&nodes),
            Format::Dot => render::dot(&nodes),
            Format::Svg => render::figure(&nodes).svg(),
            Format::Tikz => render::figure(&nodes).tikz()?,
        })
    }
}
