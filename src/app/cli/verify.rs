use super::meter::Meter;
use super::output::Output;
use super::{ResourceArgs, TableArg};
use crate::app::input::results::read_layers;
use crate::bound::Bound;
use crate::error::Result;
use crate::generate::options::with_threads;
use crate::method::cost::Purpose;
use crate::table::Table;
use crate::table::check::check_records;
use crate::table::info::Layer;
use crate::text::grouped;
use crate::verify::deep::{self, Sample};
use crate::verify::{Depth, again, check_deep, check_values, values};
use std::path::{Path, PathBuf};

/// Check a table's chunks, counts and digests, and with --deep the game's logic
#[derive(clap::Args)]
#[command(after_help = "Example:\n  chomp verify --deep")]
pub struct Verify {
    /// Also check wins and losses by the rules: all of them up to about 14x14. Beyond, a sample, and solve the table again
    #[arg(long)]
    deep: bool,
    /// Check every position by the rules, however large the table
    #[arg(long, conflicts_with = "samples")]
    exhaustive: bool,
    /// Check by the rules N losses and N other positions in each layer [default: up to 200]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    samples: Option<u32>,
    /// Solve the bound again by the other method, storing nothing, and compare every layer's count and digest
    #[arg(long)]
    recompute: bool,
    /// Compare with another table or a layers.csv, on the layers that both cover alike
    #[arg(long, value_name = "DIR|FILE")]
    against: Option<PathBuf>,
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
        let resources = self.resources.options().resources(Purpose::Tallies)?;
        let (view, threads, meter) = (&*self.table.open_whole()?, resources.threads, &Meter::new());
        with_threads(threads, || check_records(view, &Meter::new()))?;
        let layers = grouped(view.stored_layers().count() as u64);
        out.line(format_args!("ok: every chunk of {layers} layers matches its counts and digest"))?;
        out.flush()?;
        if self.exhaustive {
            out.line(exhaustive_verdict(with_threads(threads, || deep::exhaustive(view, resources.memory, meter))?))?;
        } else if let Some(samples) = self.samples {
            let sample = Sample { per_layer: samples as usize, layer_step: 1, seed: self.seed };
            out.line(sample_verdict(with_threads(threads, || deep::sampled(view, sample, meter))?, Some(sample)))?;
        }
        if self.deep && !self.exhaustive {
            let is_sampled = self.samples.is_some();
            let depth =
                with_threads(threads, || check_deep(view, (!is_sampled).then_some(self.seed), resources, meter))?;
            meter.finish();
            out.write(deep_verdict(depth))?;
        }
        if let Some(stored) = view.values()? {
            with_threads(threads, || check_records(stored, &Meter::new()))?;
            out.line(format_args!("ok: the values of {} layers match their digests", grouped(stored.layers.into())))?;
            if self.deep || self.exhaustive {
                out.flush()?;
                let depth =
                    with_threads(threads, || check_values(view, self.exhaustive, self.seed, resources, &Meter::new()))?;
                out.write(deep_verdict(depth).replace("ok: ", "ok: values: "))?;
            } else if self.samples.is_some() {
                let positions = with_threads(threads, || values::sampled(view, self.seed, &Meter::new()))?;
                out.line(sample_verdict(positions, None).replace("ok: ", "ok: values: "))?;
            }
        }
        if let Some(other) = &self.against {
            let alike = again::against(view, &layers_in(other, view.bound())?, &other.display().to_string())?;
            out.line(format_args!(
                "ok: the {} layers that {} covers alike have the same counts and digests",
                grouped(alike as u64),
                other.display()
            ))?;
        }
        if self.recompute {
            out.flush()?;
            let method = with_threads(threads, || again::by_other_method(view, resources, &Meter::new()))?;
            out.line(format_args!("ok: solving again by {method} gives every layer's count and digest"))?;
        }
        Ok(())
    }
}

/// The layers of a table, of a published run's directory, or of a file as `info --format csv` writes it.
fn layers_in(path: &Path, bound: &Bound) -> Result<Vec<Layer>> {
    let file = if path.is_dir() { path.join("layers.csv") } else { path.into() };
    if !path.is_dir() || file.is_file() {
        return read_layers(&file);
    }
    let other = Table::open(path)?;
    other.view().expect_game(bound.game, bound.dimensions(), "the table to verify")?;
    other.layers()
}

fn exhaustive_verdict(positions: u64) -> String {
    format!("ok: all {} positions follow the rules (exhaustive)", grouped(positions))
}

fn sample_verdict(positions: u64, sample: Option<Sample>) -> String {
    let Some(Sample { per_layer, layer_step, seed }) = sample else {
        return format!("ok: a sample of {} positions follows the rules", grouped(positions));
    };
    let layers = if layer_step == 1 { "each layer".to_string() } else { format!("about one layer in {layer_step}") };
    format!(
        "ok: a sample of {} positions follows the rules (up to {per_layer} of the losses and {per_layer} of all in {layers}, seed {seed}). --exhaustive checks all",
        grouped(positions)
    )
}

fn deep_verdict(depth: Depth) -> String {
    let (sampled, not_solved_again) = match depth {
        Depth::Exhaustive { positions } => return exhaustive_verdict(positions) + "\n",
        Depth::SolvedAgain { sampled, not_solved_again } => (sampled, not_solved_again),
    };
    let again = not_solved_again.map_or_else(
        || "ok: solving again gives every layer's count and digest. A wrong bit from a fault of the machine passes that one time in 2^64".into(),
        |cause| format!("not solved again, so a lone wrong bit would almost surely be missed: {cause}"),
    );
    sampled
        .map(|(positions, sample)| sample_verdict(positions, sample))
        .into_iter()
        .chain([again])
        .map(|line| line + "\n")
        .collect()
}
