use super::output::{Output, say};
use super::progress::ProgressDisplay;
use super::{DiskArg, FormatArgs, ResourceArgs, TableFormat, ranks};
use crate::app::advice::shell_word;
use crate::app::render::{bars as render, search as shown};
use crate::atlas::{Sides, bars_csv};
use crate::error::{Error, Result};
use crate::game::parse_box;
use crate::method::{Purpose, Resources};
use crate::run::Options;
use crate::search::part::Part;
use crate::search::status::Status;
use crate::search::{Campaign, Goal, PlannedBox, Settled, box_name};
use crate::system::signals;
use crate::text::grouped;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

/// Find the winning moves of many bars, with no table: plan the boxes, search them, and keep the results
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("goal").required(true)), after_help = "\
Examples:
  chomp search --squares 500 --min-moves 2
  chomp search --box 16x31 --box 7x300 --out night
  chomp search --for 10h --most-bars --rows 8..13 --check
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
    #[arg(long, group = "goal", conflicts_with_all = ["dry_run", "fresh", "rows", "part", "check"])]
    status: bool,
    /// With --for: settle the most new bars of six rows or more, not the most squares
    #[arg(long, requires = "time", conflicts_with_all = ["squares", "boxes", "status"])]
    most_bars: bool,
    /// Only bars of these heights, such as 8..13
    #[arg(long, value_name = "A..B", value_parser = parse_heights)]
    rows: Option<RangeInclusive<u32>>,
    /// Take one fair share of the boxes, such as 2/3, so that other machines can take the rest
    #[arg(long, value_name = "K/N", value_parser = parse_part)]
    part: Option<Part>,
    /// Solve each box a second time, by another route
    #[arg(long)]
    check: bool,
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
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    disk: DiskArg,
}

fn parse_heights(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (least, most) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
    let heights = least.trim().parse().ok().zip(most.trim_start_matches('=').trim().parse().ok());
    let heights = heights.filter(|&(least, most)| 1 <= least && least <= most).map(|(least, most)| least..=most);
    heights.ok_or("write the least and the greatest number of rows, as in 8..13")
}

fn parse_part(text: &str) -> Result<Part, &'static str> {
    let parse = |(number, count): (&str, &str)| {
        Some(Part { number: number.trim().parse().ok()?, count: count.trim().parse().ok()? })
    };
    let part = text.split_once('/').and_then(parse).filter(|part| (1..=part.count).contains(&part.number));
    part.ok_or("write which part, from 1, and how many there are, as in 2/3")
}

fn parse_time(text: &str) -> Result<Duration, &'static str> {
    // In capitals, M would be months.
    humantime::parse_duration(&text.to_lowercase()).map_err(|_| "write a time with its unit, such as 10h, 90m or 1h30m")
}

impl Search {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let format = self.format.chosen();
        if format == TableFormat::Csv && (self.status || self.dry_run) {
            return Err(Error::bad_input("a plan or a status is given as text or JSON"));
        }
        let is_json = format == TableFormat::Json;
        if self.status {
            let status = Status::read(&self.out, self.min_moves, &ProgressDisplay::new())?;
            return out.write(if is_json { shown::status_json(&status) } else { shown::status_text(&status) });
        }
        let options = Options { plan_only: self.dry_run, disk: self.disk.disk, ..self.resources.options() };
        let resources = self.resources_with(&options)?;
        ranks::run(&options, &self.out, |network| {
            let campaign = self.campaign()?;
            if self.dry_run {
                let plan = campaign.plan(self.values, resources, &ProgressDisplay::new())?;
                out.write(if is_json { shown::plan_json(&plan) } else { shown::plan_text(&plan) })?;
                return Error::check_all(plan.boxes.iter().map(PlannedBox::check_fits));
            }
            signals::catch(true)?;
            let settled = campaign.lead(self.values, resources, network, &ProgressDisplay::new())?;
            if let Some(sides) = settled.unfinished {
                say(format_args!("To finish {}, run: {}", box_name(sides), self.command_for(sides)));
            }
            self.say_reach(&settled);
            out.write(match format {
                TableFormat::Text => render::text(&settled.bars),
                TableFormat::Csv => bars_csv(&settled.bars, 2),
                TableFormat::Json => render::json(&settled.bars),
            })
        })
    }

    fn resources_with(&self, options: &Options) -> Result<Resources> {
        let mut resources = options.resources(Purpose::Summaries)?;
        resources.ranks = self.ranks.map_or_else(ranks::launched, usize::from);
        resources.is_elsewhere |= self.ranks.is_some();
        Ok(resources)
    }

    fn command_for(&self, sides: Sides) -> String {
        let flags = [(self.fresh, " --fresh"), (self.values, " --values"), (self.check, " --check")];
        let flags = String::from_iter(flags.into_iter().filter_map(|(is_given, flag)| is_given.then_some(flag)));
        format!("chomp search --box {}{flags} --out {}", box_name(sides), shell_word(&self.out))
    }

    fn say_reach(&self, settled: &Settled) {
        let [solved, proved] = [settled.squares, settled.proved_squares].map(grouped);
        say(format_args!(
            "Solved so far: every bar of up to {solved} squares. Proved, by theorems or two runs: up to {proved}. The results are in {}.",
            self.out.display()
        ));
    }

    fn campaign(&self) -> Result<Campaign> {
        let usual = Campaign::new(self.goal()?, &self.out);
        let whole = Campaign {
            fresh: self.fresh,
            min_moves: self.min_moves,
            heights: self.rows.clone().unwrap_or(usual.heights.clone()),
            wants_most_bars: self.most_bars,
            checks: self.check,
            ..usual
        };
        if self.most_bars && !(*whole.heights.end() >= 6 && *whole.heights.start() <= 31) {
            return Err(Error::bad_input("--most-bars is for bars of 6 to 31 rows. Give --rows some of those"));
        }
        let Some(part) = self.part else { return Ok(whole) };
        if self.time.is_some() && (self.resources.threads.is_none() || self.resources.memory.is_none()) {
            return Err(Error::bad_input(
                "every part of a time must come from the same plan. Give each machine the same --threads and --memory",
            ));
        }
        let options = Options { plan_only: true, disk: self.disk.disk.or(Some(u64::MAX)), ..self.resources.options() };
        let boxes = whole.boxes_of_part(part, self.values, self.resources_with(&options)?)?;
        if boxes.is_empty() {
            say(format_args!("The plan has too few boxes to give part {} one.", part.number));
            return Ok(Campaign { goal: Goal::Squares(1), wants_most_bars: false, ..whole });
        }
        Ok(Campaign { goal: Goal::Boxes(boxes), wants_most_bars: false, ..whole })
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
