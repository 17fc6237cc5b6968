use super::output::{Output, say};
use super::progress::ProgressDisplay;
use crate::app::render::atlas::{self as render, Listing};
use crate::app::render::atlas_summary;
use crate::atlas::bar::BarList;
use crate::atlas::{self, ABRIDGED, Bar, Run, bars_csv, bars_in, published};
use crate::error::{Error, Result};
use crate::game::DIAGRAMS;
use crate::table::Table;
use crate::text::joined;
use std::borrow::Cow;
use std::path::{Path, PathBuf};

/// Join tables, searches and the published results into one list of bars, each with its source and its check
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomp atlas --min-moves 3
  chomp atlas --summary
  chomp atlas night --published --min-moves 2 --format latex")]
pub struct Atlas {
    /// Tables, directories of searches, or files as bars --format csv writes them [default: the published results]
    #[arg(value_name = "TABLE|FILE")]
    sources: Vec<PathBuf>,
    /// Join the published results with those sources
    #[arg(long)]
    published: bool,
    /// Only bars with at least K winning moves
    #[arg(long, value_name = "K", default_value_t = 0)]
    min_moves: usize,
    /// For each height instead: how many bars are covered, and how many of them have several winning moves
    #[arg(long, conflicts_with_all = ["long", "abridge"])]
    summary: bool,
    /// In CSV, one row for each winning bite
    #[arg(long)]
    long: bool,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// For `tools/atlas`: leaves out the bars longer than N that have one winning move, but for the longest.
    #[arg(long, value_name = "N", hide = true, conflicts_with = "long")]
    abridge: Option<u32>,
    /// For `tools/atlas`: lists the runs instead.
    #[arg(long, hide = true)]
    runs: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Csv,
    Json,
    Latex,
}

/// The published results if there is no source. Of those, it may leave out bars with one move beyond `longest`.
pub fn join(sources: &[PathBuf], with_published: bool, longest: u32) -> Result<Cow<'static, atlas::Atlas>> {
    let mut atlas =
        if with_published || sources.is_empty() { published::atlas_to_length(longest) } else { Cow::default() };
    for source in sources {
        let mut lists = bars_in(source, &ProgressDisplay::new())?;
        if lists.is_empty() {
            lists.push(in_table(source)?);
        }
        lists.into_iter().try_for_each(|(label, list)| atlas.to_mut().add(&label, list))?;
    }
    Ok(atlas)
}

fn in_table(path: &Path) -> Result<(String, BarList)> {
    let table = Table::open(path)?;
    table.view().expect_game(DIAGRAMS, "an atlas")?;
    let label = path.display().to_string();
    let layers = table.layers()?;
    let run = (!layers.is_empty()).then(|| Run::new(&label, table.view().bound(), &layers));
    Ok((label, BarList { run, ..table.bars(&())?.into() }))
}

impl Atlas {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let format = if self.json { Format::Json } else { self.format };
        if self.long && format != Format::Csv {
            return Err(Error::bad_input("--long is a form of CSV. Add --format csv"));
        }
        let lists_long_bars = self.min_moves < 2 && !self.summary;
        let atlas = &*join(&self.sources, self.published, if lists_long_bars { u32::MAX } else { 0 })?;
        if self.runs {
            return out.write(render::runs_csv(atlas));
        }
        let coverage = &render::coverage(atlas, lists_long_bars);
        if format != Format::Text {
            say(coverage);
        }
        if self.summary {
            let heights = &atlas_summary::heights(atlas);
            return out.write(match format {
                Format::Text => format!("{}\n{coverage}\n", atlas_summary::text(heights)),
                Format::Csv => atlas_summary::csv(heights),
                Format::Json => atlas_summary::json(heights),
                Format::Latex => atlas_summary::latex(heights, coverage),
            });
        }
        let corners = atlas.boxes();
        let is_routine = |bar: &Bar| {
            bar.moves.len() == 1
                && self.abridge.is_some_and(|longest| bar.sides[1] > longest)
                && !corners.iter().any(|corner| bar.sides == corner)
        };
        let bars =
            &Vec::from_iter(atlas.bars().filter(|bar| bar.moves.len() >= self.min_moves && !is_routine(bar)).cloned());
        let listing = Listing { atlas, bars };
        out.write(match format {
            Format::Text => format!("{}\n{coverage}\n", listing.text()),
            Format::Csv if self.abridge.is_some() && self.min_moves <= 2 => {
                let boxes = joined(corners.iter().map(|sides| joined(sides, "x")), " ");
                format!("{}{ABRIDGED} {boxes}\n", bars_csv(bars, 2))
            }
            Format::Csv if self.long => listing.long_csv(),
            Format::Csv => listing.csv(),
            Format::Json => listing.json(),
            Format::Latex => listing.latex(coverage),
        })
    }
}
