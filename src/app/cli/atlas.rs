use super::output::{Output, say};
use super::progress::ProgressDisplay;
use crate::app::render::{atlas as render, bars as render_bars};
use crate::atlas::{self, ABRIDGED, Bar, bars_csv, bars_in, published};
use crate::error::Result;
use crate::game::DIAGRAMS;
use crate::table::Table;
use crate::text::joined;
use std::borrow::Cow;
use std::path::PathBuf;

/// Join tables and published results into one list of bars
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  chomp atlas --min-moves 3\n  chomp atlas tables/long tables/published/22x22 --format latex"
)]
pub struct Atlas {
    /// Tables, folders of results as chomp search writes them, or files as bars --format csv writes them [default: the published results]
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

/// The published results if there is no source.
pub fn join(sources: &[PathBuf]) -> Result<Cow<'static, atlas::Atlas>> {
    if sources.is_empty() {
        return Ok(Cow::Borrowed(published::atlas()));
    }
    let mut atlas = atlas::Atlas::default();
    for source in sources {
        let mut lists = bars_in(source, &ProgressDisplay::new())?;
        if lists.is_empty() {
            let table = Table::open(source)?;
            table.view().expect_game(DIAGRAMS, "an atlas")?;
            lists.push((source.display().to_string(), table.bars(&())?.into()));
        }
        lists.into_iter().try_for_each(|(label, list)| atlas.add(&label, list))?;
    }
    Ok(Cow::Owned(atlas))
}

impl Atlas {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let atlas = &*join(&self.sources)?;
        let corners = atlas.boxes();
        let coverage = render::coverage(atlas);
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
            Format::Text => format!("{}\n{coverage}\n", render_bars::text(&bars)),
            Format::Csv if self.abridge.is_some() && self.min_moves <= 2 => {
                let boxes = joined(corners.iter().map(|sides| joined(sides, "x")), " ");
                format!("{}{ABRIDGED} {boxes}\n", bars_csv(&bars, 2))
            }
            Format::Csv => bars_csv(&bars, 2),
            Format::Json => render_bars::json(&bars),
            Format::Latex => render::latex(&bars, &coverage),
        })
    }
}
