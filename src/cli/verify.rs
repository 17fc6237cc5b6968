use super::meter::Meter;
use super::output::Output;
use super::{Resources, TableArg};
use crate::error::Result;
use crate::generate::with_threads;
use crate::text::grouped;
use crate::verify::check_records;
use crate::verify::deep::{self, Sample};

/// Check a table's chunks, counts and digests, and with --deep the game's logic
#[derive(clap::Args)]
#[command(after_help = "Example:\n  chomp verify --deep")]
pub struct Verify {
    /// Also check wins and losses by the rules: all of them up to about 14x14, else a sample of each layer
    #[arg(long)]
    deep: bool,
    /// Check every position by the rules, however large the table
    #[arg(long, conflicts_with = "samples")]
    exhaustive: bool,
    /// Check by the rules N losses and N other positions in each layer [default: up to 200]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    samples: Option<u32>,
    /// Chooses the sample
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    table: TableArg,
}

impl Verify {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let means = self.resources.options().means(1)?;
        let view = &*self.table.open_whole()?;
        with_threads(means.threads, || check_records(view, &Meter::new()))?;
        out.line(format_args!(
            "ok: every chunk of {} layers matches its counts and digest",
            grouped(view.stored_layers().count() as u64)
        ))?;
        out.flush()?;
        if self.exhaustive || self.deep && self.samples.is_none() && deep::is_small(view) {
            let checked = with_threads(means.threads, || deep::exhaustive(view, means.memory, &Meter::new()))?;
            out.line(format_args!("ok: all {} positions follow the rules (exhaustive)", grouped(checked)))
        } else if self.deep || self.samples.is_some() {
            let asked = |samples: u32| Sample { per_layer: samples as usize, layer_step: 1, seed: self.seed };
            let sample = self.samples.map_or_else(|| Sample::affordable(view, self.seed), asked);
            let checked = grouped(with_threads(means.threads, || deep::sampled(view, sample, &Meter::new()))?);
            let Sample { per_layer, layer_step, seed } = sample;
            let layers =
                if layer_step == 1 { "each layer".to_string() } else { format!("about one layer in {layer_step}") };
            out.line(format_args!(
                "ok: a sample of {checked} positions follows the rules (up to {per_layer} losses and {per_layer} others in {layers}, seed {seed}). --exhaustive checks all"
            ))
        } else {
            Ok(())
        }
    }
}
