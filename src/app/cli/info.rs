use super::output::Output;
use super::{TableArg, TableFormat};
use crate::app::render::info as render;
use crate::error::Result;
use crate::table::info;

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
        let info = info::Info::read(&*self.table.open()?.pinned()?, &())?;
        let running = crate::generate::progress_of(self.table.path());
        out.write(match if self.json { TableFormat::Json } else { self.format } {
            TableFormat::Json => render::json(&info, running, true),
            TableFormat::Csv => crate::atlas::write::layers_csv(&info.layers),
            TableFormat::Text => render::text(&info, running, self.table.path()),
        })
    }
}
