use super::output::{Output, say};
use super::progress::ProgressDisplay;
use super::search::parse_heights;
use crate::app::render::atlas::{self as render, Listing};
use crate::atlas::{self, ABRIDGED, Bar, bars_csv, published};
use crate::error::{Error, Result};
use crate::files::json_list;
use crate::game::DIAGRAMS;
use crate::research::results;
use crate::table::Table;
use crate::text::joined;
use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// Join tables, searches and the published results into one list of bars, each with its source and its check
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomp atlas --min-moves 3
  chomp atlas --summary --rows 6..13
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
    /// Only bars of these heights, such as 8..13
    #[arg(long, value_name = "A..B", value_parser = parse_heights)]
    rows: Option<RangeInclusive<u32>>,
    /// For each height instead: how many bars are covered, and the share of them with several winning moves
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
    /// For `tools/atlas`: lists the runs in the first source instead.
    #[arg(long, hide = true, requires = "sources")]
    runs: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Csv,
    Json,
    Latex,
}

/// What `--from` with no name stands for. No path has this character.
pub const PUBLISHED: &str = "\0";

/// The published results if there is no source. Of those, it may leave out bars with one move beyond `longest`.
pub fn join(sources: &[PathBuf], with_published: bool, longest: u32) -> Result<Cow<'static, atlas::Atlas>> {
    let own = Vec::from_iter(sources.iter().filter(|source| *source != Path::new(PUBLISHED)));
    let has_published = with_published || own.is_empty() || own.len() < sources.len();
    let mut atlas = if has_published { published::atlas_to_length(longest) } else { Cow::default() };
    for source in own {
        if !atlas.to_mut().add_files(source, &ProgressDisplay::new())? {
            let view = Table::open(source)?.pinned()?;
            view.expect_game(DIAGRAMS, "an atlas")?;
            if view.layers > 0 {
                atlas.to_mut().add_run(&source.display().to_string(), results::of_table(&view)?)?;
            }
        }
    }
    Ok(atlas)
}

impl Atlas {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let format = if self.json { Format::Json } else { self.format };
        if self.long && format != Format::Csv {
            return Err(Error::bad_input("--long is a form of CSV. Add --format csv"));
        } else if self.runs {
            return out
                .write(json_list(published::list_runs(&self.sources[0])?.iter().map(|run| serde_json::json!(run))));
        }
        let heights = self.rows.clone().unwrap_or(1..=u32::MAX);
        // Only bars of up to four rows are left out of the short list.
        let lists_long_bars = self.min_moves < 2 && !self.summary && *heights.start() <= 4;
        let atlas = &*join(&self.sources, self.published, if lists_long_bars { u32::MAX } else { 0 })?;
        let mut coverage = render::coverage(atlas);
        if self.summary {
            coverage = format!("{}\n{coverage}", render::boxes(atlas));
        } else if lists_long_bars && atlas.is_abridged() {
            coverage += " Each long bar that is not listed has one winning move.";
        }
        let rows = if self.summary { summary(atlas, &heights, format) } else { self.list(atlas, &heights, format) };
        if format == Format::Text {
            return out.write(format!("{rows}\n{coverage}\n"));
        }
        say(coverage);
        out.write(rows)
    }

    fn list(&self, atlas: &atlas::Atlas, heights: &RangeInclusive<u32>, format: Format) -> String {
        let corners = atlas.boxes();
        let is_routine = |bar: &Bar| {
            bar.moves.len() == 1
                && self.abridge.is_some_and(|longest| bar.sides[1] > longest)
                && !corners.iter().any(|corner| bar.sides == corner)
        };
        let is_wanted =
            |bar: &&Bar| bar.moves.len() >= self.min_moves && heights.contains(&bar.sides[0]) && !is_routine(bar);
        let bars = &Vec::from_iter(atlas.bars().filter(is_wanted).cloned());
        let listing = Listing { atlas, bars };
        match format {
            Format::Text => listing.text().text(),
            Format::Csv if self.abridge.is_some() && self.min_moves <= 2 && self.rows.is_none() => {
                format!(
                    "{}{ABRIDGED} {}\n",
                    bars_csv(bars),
                    joined(corners.iter().map(|sides| joined(sides, "x")), " ")
                )
            }
            Format::Csv if self.long => listing.long_csv(),
            Format::Csv => listing.csv(),
            Format::Json => listing.json(),
            Format::Latex => render::longtable(&listing.latex(), &self.caption(atlas)),
        }
    }

    fn caption(&self, atlas: &atlas::Atlas) -> String {
        let of_heights = self.rows.as_ref().map(|rows| format!(" of {} to {} rows", rows.start(), rows.end()));
        let with_moves = (self.min_moves > 1).then(|| format!(" with at least {} winning moves", self.min_moves));
        format!(
            "The solved Chomp bars{}{}, and their winning bites. Every bar of up to {} squares has been examined.",
            of_heights.unwrap_or_default(),
            with_moves.unwrap_or_default(),
            atlas.all_squares()
        )
    }
}

fn summary(atlas: &atlas::Atlas, heights: &RangeInclusive<u32>, format: Format) -> String {
    const CAPTION: &str = "The solved Chomp bars of each height, and how many of them have several winning moves.";
    let sheet = render::summary(atlas, heights, matches!(format, Format::Text | Format::Latex));
    match format {
        Format::Text => sheet.text(),
        Format::Csv => sheet.csv(),
        Format::Json => json_list(sheet.objects()),
        Format::Latex => render::longtable(&sheet, CAPTION),
    }
}
