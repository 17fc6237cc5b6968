use super::output::Output;
use super::{FormatArgs, RowFormat, TableArg};
use crate::app::render::info as render;
use crate::error::Result;
use crate::table::info;

/// Describe a table: what it covers, how many positions lose, and their digest
#[derive(clap::Args)]
#[command(after_help = "Text is a summary, CSV lists the layers, and JSON has both.\n\nExample:\n  chomp info --json")]
pub struct Info {
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    table: TableArg,
}

impl Info {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let info = info::Info::read(&*self.table.open()?.pinned()?, &())?;
        let running = crate::generate::progress_of(self.table.path());
        out.write(match self.format.chosen() {
            RowFormat::Json => render::json(&info, running, true),
            RowFormat::Csv => crate::atlas::write::layers_csv(&info.layers),
            RowFormat::Text => render::text(&info, running, self.table.path()),
        })
    }
}
