use super::output::{Output, say};
use super::progress::ProgressDisplay;
use super::{DiskArg, FormatArgs, ResourceArgs, RowFormat, ranks};
use crate::app::advice::shell_word;
use crate::app::render::{bars as render, search as shown};
use crate::error::{Error, Result};
use crate::game::parse_box;
use crate::method::{Purpose, Resources};
use crate::run::Options;
use crate::search::most_bars::{HEIGHTS, LIKELY_HEIGHTS};
use crate::search::part::Share;
use crate::search::status::Status;
use crate::search::{Campaign, Goal, PlannedBox, Settled, box_name};
use crate::system::signals;
use crate::text::grouped;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

/// Find the winning moves of many bars, with no table: plan the boxes, search them, and keep the results. With no goal, it finishes what was planned in --out
#[derive(clap::Args)]
#[command(
    group(clap::ArgGroup::new("goal")),
    after_help = "\
Examples:
  chomp search --squares 500 --min-moves 2
  chomp search --box 16x31 --box 7x300 --out night
  chomp search --for 10h --most-bars --rows 8..13 --check
  chomp search --status --out night
  chomp search --out night"
)]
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
    /// With --for: settle the most new bars, not the most squares
    #[arg(long, requires = "time", conflicts_with_all = ["squares", "boxes", "status"])]
    most_bars: bool,
    /// Only bars of these heights, such as 8..13 [default: all, or 10..31 with --most-bars]
    #[arg(long, value_name = "A..B", value_parser = parse_heights, requires = "goal")]
    rows: Option<RangeInclusive<u32>>,
    /// Take one fair share of the boxes, such as 2/3, so that other machines can take the rest
    #[arg(long, value_name = "K/N", value_parser = parse_part, requires = "goal")]
    part: Option<Share>,
    /// Bring each bar of the goal to "solved twice", by a second run that takes another route
    #[arg(long, requires = "goal")]
    check: bool,
    /// Where the results and checkpoints go
    #[arg(long, value_name = "DIR", default_value = "tables/search")]
    out: PathBuf,
    /// Take nothing from the published results
    #[arg(long, requires = "goal")]
    fresh: bool,
    /// Find the bars' Grundy values and distances too, for boxes of up to 65,535 squares
    #[arg(long, conflicts_with = "status", requires = "goal")]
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

pub fn parse_heights(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (least, most) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
    let heights = least.trim().parse().ok().zip(most.trim_start_matches('=').trim().parse().ok());
    let heights = heights.filter(|&(least, most)| 1 <= least && least <= most).map(|(least, most)| least..=most);
    heights.ok_or("write the least and the greatest number of rows, as in 8..13")
}

fn parse_part(text: &str) -> Result<Share, &'static str> {
    let parse = |(number, count): (&str, &str)| {
        Some(Share { number: number.trim().parse().ok()?, count: count.trim().parse().ok()? })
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
        if format == RowFormat::Csv && (self.status || self.dry_run) {
            return Err(Error::bad_input("a plan or a status is given as text or JSON"));
        }
        let is_json = format == RowFormat::Json;
        if self.status {
            let status = Status::read(&self.out, self.min_moves, &ProgressDisplay::new())?;
            return out.write(if is_json { shown::status_json(&status) } else { shown::status_text(&status) });
        }
        let options = Options { plan_only: self.dry_run, disk: self.disk.disk, ..self.resources.options() };
        let resources = self.resources_with(&options)?;
        ranks::run(&options, &self.out, |network| {
            let campaign = self.campaign()?;
            if self.dry_run {
                let plan = campaign.plan(resources, &ProgressDisplay::new())?;
                out.write(if is_json { shown::plan_json(&plan) } else { shown::plan_text(&plan) })?;
                let refusals = plan.out_of_reach.iter().map(|(_, refusal)| Err(refusal.clone()));
                return Error::check_all(plan.boxes.iter().map(PlannedBox::check_fits).chain(refusals));
            }
            signals::catch(true)?;
            let settled = campaign.lead(resources, network, &ProgressDisplay::new())?;
            self.say_reach(&settled);
            out.write(render::list(&settled.bars, format))
        })
    }

    fn resources_with(&self, options: &Options) -> Result<Resources> {
        let mut resources = options.resources(Purpose::Summaries)?;
        resources.ranks = self.ranks.map_or_else(ranks::launched, usize::from);
        resources.is_elsewhere |= self.ranks.is_some();
        Ok(resources)
    }

    fn say_reach(&self, settled: &Settled) {
        if let Some(sides) = settled.unfinished {
            say(format_args!("To finish {}, run: chomp search --out {}", box_name(sides), shell_word(&self.out)));
        }
        let [solved, proved] = [settled.squares, settled.proved_squares].map(grouped);
        let results = match (settled.has_solved, self.time) {
            (true, _) => format!("The results are in {}.", self.out.display()),
            (false, Some(_)) => "No new box is within reach in that time. --fresh starts from nothing.".into(),
            (false, None) => "Nothing needed solving. --fresh, with a new --out, solves it anew.".into(),
        };
        say(format_args!(
            "Solved so far: every bar of up to {solved} squares. Proved, by theorems or two runs: up to {proved}. {results}"
        ));
    }

    fn campaign(&self) -> Result<Campaign> {
        let Some(goal) = self.goal()? else {
            let left = Campaign::left_in(&self.out)?;
            return Ok(Campaign { min_moves: left.min_moves.max(self.min_moves), ..left });
        };
        let usual = Campaign::new(goal, &self.out);
        let usual_heights = if self.most_bars { LIKELY_HEIGHTS } else { usual.heights.clone() };
        let whole = Campaign {
            fresh: self.fresh,
            min_moves: self.min_moves,
            heights: self.rows.clone().unwrap_or(usual_heights),
            has_values: self.values,
            lists_own_bars: self.most_bars,
            wants_most_bars: self.most_bars,
            checks: self.check,
            ..usual
        };
        if self.most_bars && (whole.heights.end() < HEIGHTS.start() || whole.heights.start() > HEIGHTS.end()) {
            return Err(Error::bad_input("--most-bars is for bars of 6 to 31 rows. Give --rows some of those"));
        }
        let Some(part) = self.part else { return Ok(whole) };
        if self.time.is_some() && (self.resources.threads.is_none() || self.resources.memory.is_none()) {
            return Err(Error::bad_input(
                "every part of a time must come from the same plan. Give each machine the same --threads and --memory",
            ));
        }
        let options = Options { plan_only: true, disk: self.disk.disk.or(Some(u64::MAX)), ..self.resources.options() };
        let boxes = whole.boxes_of_part(part, self.resources_with(&options)?)?;
        if boxes.is_empty() {
            say(format_args!("The plan has too few boxes to give part {} one.", part.number));
            return Ok(Campaign { goal: Goal::Squares(1), wants_most_bars: false, ..whole });
        }
        Ok(Campaign { goal: Goal::Boxes(boxes), wants_most_bars: false, ..whole })
    }

    fn goal(&self) -> Result<Option<Goal>> {
        let sides = |text: &String| {
            <[u32; 2]>::try_from(parse_box(text)?)
                .map_err(|_| Error::bad_input("a search takes boxes of two sides. For more, generate a table"))
        };
        match (self.squares, self.time) {
            (Some(squares), _) => Ok(Some(Goal::Squares(squares))),
            (_, Some(time)) => Ok(Some(Goal::Time(time))),
            _ if self.boxes.is_empty() => Ok(None),
            _ => self.boxes.iter().map(sides).collect::<Result<_>>().map(Goal::Boxes).map(Some),
        }
    }
}
