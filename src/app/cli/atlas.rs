use super::output::{Output, say};
use crate::app::input::results::{open, read_bars};
use crate::app::published;
use crate::app::render::{atlas as render, bars as render_bars};
use crate::bound::Game;
use crate::error::Result;
use crate::research::atlas;
use crate::research::bars::Bar;
use crate::table::Table;
use std::path::{Path, PathBuf};

/// Join tables and published results into one list of bars
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  chomp atlas --min-moves 3\n  chomp atlas tables/long tables/published/22x22 --format latex"
)]
pub struct Atlas {
    /// Tables, directories of published runs, or files as bars --format csv writes them [default: the published results]
    #[arg(value_name = "TABLE|FILE")]
    sources: Vec<PathBuf>,
    /// Only bars with at least K winning moves
    #[arg(long, value_name = "K", default_value_t = 0)]
    min_moves: usize,
    /// Leave out the bars longer than N that have one winning move, except those that show the region's extent
    #[arg(long, value_name = "N")]
    abridge: Option<u32>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Csv,
    Json,
    Latex,
}

/// A list of this name is abridged.
const ABRIDGED: &str = "several.csv";

fn add(atlas: &mut atlas::Atlas, source: &Path) -> Result<()> {
    let label = source.display().to_string();
    let file = [source.into(), source.join("bars.csv"), source.join(ABRIDGED)]
        .into_iter()
        .find(|file: &PathBuf| file.exists() && !file.is_dir());
    if let Some(file) = file {
        return atlas.add(&label, read_bars(open(&file)?, &label)?, file.ends_with(ABRIDGED));
    }
    let table = Table::open(source)?;
    table.view().expect_game(Game::Chomp, 2, "an atlas")?;
    atlas.add(&label, table.bars(&())?, false)
}

impl Atlas {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let mut joined = atlas::Atlas::default();
        self.sources.iter().try_for_each(|source| add(&mut joined, source))?;
        let atlas = if self.sources.is_empty() { published::atlas() } else { &joined };
        let (corners, coverage) = (atlas.boxes(), render::coverage(atlas));
        let is_routine = |bar: &Bar| {
            bar.moves.len() == 1
                && self.abridge.is_some_and(|longest| bar.sides[1] > longest)
                && !corners.iter().any(|corner| bar.sides == corner)
        };
        let bars: Vec<Bar> =
            atlas.bars().filter(|bar| bar.moves.len() >= self.min_moves && !is_routine(bar)).cloned().collect();
        if self.format != Format::Text {
            say(&coverage);
        }
        out.write(match self.format {
            Format::Text => format!("{}\n{coverage}\n", render_bars::text(&bars, Game::Chomp)),
            Format::Csv => render_bars::csv(&bars, Game::Chomp, 2),
            Format::Json => render_bars::json(&bars, Game::Chomp),
            Format::Latex => render::latex(&bars, &coverage),
        })
    }
}
