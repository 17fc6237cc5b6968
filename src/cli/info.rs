use super::output::Output;
use super::{TableArg, TableFormat};
use crate::answer::{info, to_json};
use crate::error::Result;
use crate::text::{bytes, grouped};

/// Describe a table: its bound, its counts and each layer's digest
#[derive(clap::Args)]
#[command(after_help = "Example:\n  chomp info --json")]
pub struct Info {
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Text is a summary; CSV lists the layers; JSON has both
    #[arg(long, value_enum, default_value = "text")]
    format: TableFormat,
    #[command(flatten)]
    table: TableArg,
}

impl Info {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let table = self.table.open()?;
        let (info, view) = (table.read(info::Info::read)?, table.view());
        if self.json || self.format == TableFormat::Json {
            return out.write(to_json(&info));
        } else if self.format == TableFormat::Csv {
            out.line("squares,positions,losing,digest")?;
            // The prefix keeps a spreadsheet from reading a digest as a number.
            let row = |layer: &info::Layer| {
                format!("{},{},{},0x{}", layer.squares, layer.positions, layer.losing, layer.digest)
            };
            return info.layers.iter().try_for_each(|layer| out.line(row(layer)));
        }
        let (bound, positions) = (view.bound(), info.positions.max(1) as f64);
        let state = if info.complete {
            "complete".to_string()
        } else {
            format!("unfinished; carry on with: {}", view.generate_command(bound))
        };
        out.line(format_args!("table      {} (format {})", self.table.path.display(), info.format_version))?;
        out.line(format_args!("game       {}", bound.game_title()))?;
        out.line(format_args!("bound      {bound}"))?;
        out.line(format_args!("layers     {} of {}, {state}", view.layers, bound.last_layer()))?;
        out.line(format_args!("positions  {}", grouped(info.positions)))?;
        out.line(format_args!("losing     {} ({:.3}%)", grouped(info.losing), 100.0 * info.losing as f64 / positions))?;
        out.line(format_args!(
            "on disk    {} ({:.4} bit a position)",
            bytes(info.bytes),
            8.0 * info.bytes as f64 / positions
        ))
    }
}
