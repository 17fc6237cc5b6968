use super::output::{Output, say};
use super::progress::ProgressDisplay;
use super::{ResourceArgs, TableFormat, ranks, signals};
use crate::app::render::{bars as render, search as shown};
use crate::atlas::bars_csv;
use crate::error::{Error, Result};
use crate::game::parse_box;
use crate::method::Purpose;
use crate::run::Options;
use crate::search::status::Status;
use crate::search::{Campaign, Goal, PlannedBox};
use crate::text::grouped;
use std::path::PathBuf;
use std::time::Duration;

/// Find the winning moves of many bars, with no table: plan the boxes, search them, and keep the results
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("goal").required(true)), after_help = "\
Examples:
  chomp search --squares 500 --min-moves 2
  chomp search --box 16x31 --box 7x300 --out night
  chomp search --for 10h
  chomp search --status --out night")]
pub struct Search {
    /// Every bar of up to N squares
    #[arg(long, value_name = "N", group = "goal")]
    squares: Option<u32>,
    /// Every bar within this box; give it again for more
    #[arg(long = "box", value_name = "RxC", group = "goal")]
    boxes: Vec<String>,
    /// Every bar of up to as many squares as this time allows, such as 10h or 90m
    #[arg(long = "for", value_name = "TIME", group = "goal", value_parser = parse_time)]
    time: Option<Duration>,
    /// Say what is done, what runs, the time left and the finds so far
    #[arg(long, group = "goal", conflicts_with_all = ["dry_run", "fresh"])]
    status: bool,
    /// Where the results and checkpoints go
    #[arg(long, value_name = "DIR", default_value = "tables/search")]
    out: PathBuf,
    /// Take nothing from the published results
    #[arg(long)]
    fresh: bool,
    /// Find the bars' Grundy values and distances too, for boxes of up to 65,535 squares
    #[arg(long, conflicts_with = "status")]
    values: bool,
    /// Print the boxes in order, each with its time, memory and disk, and solve nothing
    #[arg(long)]
    dry_run: bool,
    /// Under mpirun, the ranks are counted for you; with --dry-run, plan for this many
    #[arg(long, value_name = "N", requires = "dry_run", value_parser = clap::value_parser!(u16).range(1..))]
    ranks: Option<u16>,
    /// Only bars with at least K winning moves
    #[arg(long, value_name = "K", default_value_t = 0)]
    min_moves: usize,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: TableFormat,
    #[command(flatten)]
    resources: ResourceArgs,
}

fn parse_time(text: &str) -> Result<Duration, &'static str> {
    // In capitals, M would be months.
    humantime::parse_duration(&text.to_lowercase()).map_err(|_| "write a time with its unit, such as 10h, 90m or 1h30m")
}

impl Search {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let format = if self.json { TableFormat::Json } else { self.format };
        if format == TableFormat::Csv && (self.status || self.dry_run) {
            return Err(Error::bad_input("a plan or a status is given as text or JSON"));
        }
        let is_json = format == TableFormat::Json;
        if self.status {
            let status = Status::read(&self.out, self.min_moves, &ProgressDisplay::new())?;
            return out.write(if is_json { shown::status_json(&status) } else { shown::status_text(&status) });
        }
        let campaign =
            Campaign { fresh: self.fresh, min_moves: self.min_moves, ..Campaign::new(self.goal()?, &self.out) };
        let options = Options { plan_only: self.dry_run, ..self.resources.options() };
        let mut resources = options.resources(Purpose::Summaries)?;
        resources.ranks = self.ranks.map_or_else(ranks::launched, usize::from);
        ranks::run(&options, &self.out, |network| {
            if self.dry_run {
                let (boxes, squares) = campaign.plan(self.values, resources, &ProgressDisplay::new())?;
                out.write(if is_json { shown::plan_json(&boxes, squares) } else { shown::plan_text(&boxes, squares) })?;
                return Error::check_all(boxes.iter().map(PlannedBox::check_fits));
            }
            signals::catch(network.is_none())?;
            let settled = campaign.lead(self.values, resources, network, &ProgressDisplay::new())?;
            let squares = grouped(settled.squares);
            say(format_args!(
                "Proved so far: every bar of up to {squares} squares. The results are in {}.",
                self.out.display()
            ));
            out.write(match format {
                TableFormat::Text => render::text(&settled.bars),
                TableFormat::Csv => bars_csv(&settled.bars, 2),
                TableFormat::Json => render::json(&settled.bars),
            })
        })
    }

    fn goal(&self) -> Result<Goal> {
        let sides = |text: &String| {
            <[u32; 2]>::try_from(parse_box(text)?)
                .map_err(|_| Error::bad_input("a search takes boxes of two sides. For more, generate a table"))
        };
        match (self.squares, self.time) {
            (Some(squares), _) => Ok(Goal::Squares(squares)),
            (_, Some(time)) => Ok(Goal::Time(time)),
            _ => self.boxes.iter().map(sides).collect::<Result<_>>().map(Goal::Boxes),
        }
    }
}
