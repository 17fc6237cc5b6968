use super::output::Output;
use super::plan::disk_text;
use super::progress::ProgressDisplay;
use super::verify_record::Keeping;
use super::{ResourceArgs, TableArg, ranks, verify_search};
use crate::atlas::{layers_in, sizes_in};
use crate::error::{Error, ErrorKind, Result};
use crate::game::{Bound, LossesBySize};
use crate::method::{Content, Network, Purpose};
use crate::run::Options;
use crate::search::check::Checker;
use crate::search::directory::Directory;
use crate::table::{Layer, Table, View};
use crate::text::{at_least_bytes, bytes, grouped};
use crate::verify::against;
use crate::verify::deep::Sample;
use crate::verify::steps::{Planned, Request, Step, Verifier, solver_name};
use std::path::{Path, PathBuf};

/// Check a table or a search: that its files are whole, and that its results are right
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  chomp verify --deep\n  chomp verify --search night")]
pub struct Verify {
    /// Also check wins and losses by the rules: all of them up to about 14x14. Beyond, a sample, and solve the table again
    #[arg(long)]
    deep: bool,
    /// Check every position by the rules, however large the table
    #[arg(long, conflicts_with = "samples")]
    exhaustive: bool,
    /// Check by the rules N losses and N other positions of each number of squares [default: up to 200]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    samples: Option<u32>,
    /// Solve the table again by another method, storing nothing, and compare the losses of each number of squares. With --search, check even the folders that are solved twice
    #[arg(long)]
    recompute: bool,
    /// Compare with another table, a search's results, a layers.csv or a sizes.csv, on the positions that both have
    #[arg(long, value_name = "DIR|FILE")]
    against: Option<PathBuf>,
    /// Check a search's results, not a table: solve each box again by another route, and record that in its folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["deep", "exhaustive", "samples", "against"])]
    search: Option<PathBuf>,
    /// Print each step's time, memory and scratch, and check nothing
    #[arg(long)]
    dry_run: bool,
    /// For `tools/overnight`: once the table has passed, keeps its results and the record of this check in a folder.
    #[arg(long, value_name = "DIR", hide = true, conflicts_with_all = ["search", "dry_run"])]
    record: Option<PathBuf>,
    /// Chooses the sample
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    table: TableArg,
}

impl Verify {
    pub fn run(self, out: &mut Output) -> Result<()> {
        out.outlast_reader();
        let options = Options { plan_only: self.dry_run, ..self.resources.options() };
        let resources = options.resources(Purpose::Summaries)?;
        ranks::run(&options, self.table.path(), |network| {
            let mut resources = resources;
            resources.ranks = network.map_or_else(ranks::launched, Network::ranks);
            if let Some(directory) = &self.search {
                let checker =
                    Checker { directory: Directory { path: directory.clone() }, checks_all: self.recompute, resources };
                return verify_search::run(&checker, self.dry_run, network, out);
            }
            let (view, resources) = self.table.open_within(resources)?;
            self.check(&Verifier { view: &view, resources, network, progress: &ProgressDisplay::new() }, out)
        })
    }

    fn check(&self, verifier: &Verifier<'_>, out: &mut Output) -> Result<()> {
        let view = verifier.view;
        let samples = self.samples.map(|samples| samples as usize);
        let Self { deep, exhaustive, recompute, seed, .. } = *self;
        let others =
            self.against.as_deref().map(|path| Others::read(path, view.bound())).transpose()?.unwrap_or_default();
        let planned = verifier.plan(Request { deep, exhaustive, recompute, samples, seed })?;
        if self.dry_run {
            return print_plan(verifier, &planned, out).and_then(|()| verifier.check_all_fit(&planned));
        }
        verifier.check_all_fit(&planned)?;
        let record = self.record.as_deref().map(|folder| Keeping::new(view, folder)).transpose()?;
        let own_steps = planned.iter().take_while(|planned| !matches!(planned.step, Step::Recompute(..))).count();
        let (own, recomputed) = planned.split_at(own_steps);
        let run = |step, out: &mut Output| {
            let verdict = verdict(step, verifier.run(step)?, view)?;
            out.line(verdict).and_then(|()| out.flush())
        };
        own.iter().try_for_each(|step| run(step, out))?;
        others.compare(view, out)?;
        recomputed.iter().try_for_each(|step| run(step, out))?;
        record.map_or(Ok(()), |record| record.finish(verifier, recomputed))
    }
}

/// The results that a table is compared with, each with its place.
#[derive(Default)]
struct Others {
    layers: Vec<(String, Vec<Layer>)>,
    sizes: Vec<(String, LossesBySize)>,
}

impl Others {
    /// From a table, a file of layers or sizes, a run's folder, or each folder of a search.
    fn read(path: &Path, bound: &Bound) -> Result<Self> {
        let layers = match layers_in(path, &ProgressDisplay::new()) {
            Err(error) if path.is_file() => {
                return sizes_in(path).map(|sizes| Self { layers: Vec::new(), sizes }).map_err(|_| error);
            }
            layers => layers?,
        };
        let sizes = if path.is_dir() { sizes_in(path)? } else { Vec::new() };
        if !layers.is_empty() || !sizes.is_empty() {
            return Ok(Self { layers, sizes });
        }
        let other = Table::open(path)?;
        other.view().expect_game(bound.kind(), "the table to verify")?;
        Ok(Self { layers: vec![(path.display().to_string(), other.layers()?)], sizes })
    }

    /// Those with nothing to compare are passed over, unless all are.
    fn compare(&self, view: &View, out: &mut Output) -> Result<()> {
        let mut refusals = Vec::new();
        for (source, layers) in &self.layers {
            match agreement(view, layers, source) {
                Err(error) if error.kind() == ErrorKind::BadInput => refusals.push(error),
                agreement => out.line(agreement?)?,
            }
        }
        for (source, sizes) in &self.sizes {
            if against::compare_total(view, sizes, source)? {
                out.line(format_args!("ok: all the table's losses have the same count and digest as in {source}"))?;
            } else {
                refusals.push(Error::bad_input(format!(
                    "the sizes in {source} can check only a finished table of a whole box within theirs"
                )));
            }
        }
        let is_all = refusals.len() == self.layers.len() + self.sizes.len();
        refusals.into_iter().next().filter(|_| is_all).map_or(Ok(()), Err)
    }
}

fn agreement(view: &View, layers: &[Layer], source: &str) -> Result<String> {
    let agreement = against::compare(view, layers, source)?;
    let compared =
        if agreement.has_digests { "counts and digests" } else { "counts. Digests of solids need the same base" };
    Ok(format!(
        "ok: the {} layers that {source} shares with the table have the same {compared}",
        grouped(agreement.layers as u64)
    ))
}

fn print_plan(verifier: &Verifier<'_>, planned: &[Planned], out: &mut Output) -> Result<()> {
    for planned in planned {
        let part = if planned.content == Content::Values { "values: " } else { "" };
        let name = match &planned.step {
            Step::Records => "read the whole table".into(),
            Step::Exhaustive => "check every position by the rules".into(),
            Step::Sample(_) => "check a sample by the rules".into(),
            Step::SolveAgain(_) => "solve again".into(),
            Step::Recompute(chosen, solver) => format!("solve again by {}", solver_name(chosen, *solver)),
            Step::NotSolvedAgain(cause) => {
                out.line(format_args!("{part}do not solve again: {cause}"))?;
                continue;
            }
        };
        let forecast = verifier.forecast(planned)?;
        let [memory, scratch] = [forecast.cost.memory, forecast.cost.scratch_disk].map(bytes);
        let least = at_least_bytes(forecast.cost.least_memory);
        let time = crate::text::time(forecast.seconds());
        out.line(format_args!("{part}{name}: roughly {time}; memory {memory} (least {least}); scratch {scratch}"))?;
    }
    let scratch = verifier.resources.scratch_or_temporary();
    let free = disk_text(crate::system::free_disk(&scratch));
    out.line(format_args!(
        "The budget is {}. Scratch goes in {} ({free}).",
        bytes(verifier.resources.budget),
        scratch.display()
    ))
}

fn verdict(planned: &Planned, positions: u64, view: &View) -> Result<String> {
    let ok = if planned.content == Content::Values { "ok: values:" } else { "ok:" };
    let positions = grouped(positions);
    let layers = grouped(view.part(planned.content)?.stored_layers().count() as u64);
    Ok(match &planned.step {
        Step::Records if planned.content == Content::Values => {
            format!("ok: the values of {layers} layers match their digests")
        }
        Step::Records => format!("ok: all {layers} layers match their counts and digests"),
        Step::Exhaustive => format!("{ok} all {positions} positions follow the rules (exhaustive)"),
        Step::Sample(_) if planned.content == Content::Values => {
            format!("{ok} a sample of {positions} positions follows the rules")
        }
        Step::Sample(Sample { per_layer, layer_step, seed }) => {
            let layers =
                if *layer_step == 1 { "each layer".to_string() } else { format!("about one layer in {layer_step}") };
            format!(
                "{ok} a sample of {positions} positions follows the rules (up to {per_layer} of the losses and {per_layer} of all in {layers}, seed {seed}). --exhaustive checks all"
            )
        }
        Step::SolveAgain(_) => format!(
            "{ok} solving again gives every layer's count and digest. A wrong bit from a fault of the machine passes that one time in 2^64"
        ),
        Step::NotSolvedAgain(cause) => {
            format!("not solved again, so a lone wrong bit would almost surely be missed: {cause}")
        }
        Step::Recompute(chosen, solver) => {
            let name = solver_name(chosen, *solver);
            match chosen.method.last_layer() {
                reach if reach < view.part(planned.content)?.layers => format!(
                    "ok, in part: solving again by {name} gives the count and digest of layers 1 to {}, which is as far as it reaches",
                    grouped(reach.into())
                ),
                _ => format!("{ok} solving again by {name} gives every layer's count and digest"),
            }
        }
    })
}
