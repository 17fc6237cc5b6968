use super::TableArg;
use super::output::Output;
use crate::app::render::export::{self, Format};
use crate::error::Result;
use crate::table::losing::Filter;

/// Stream the losing positions, or their number for each count of squares
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  chomp export --max-rows 3 > losing.csv\n  chomp export --format bfile")]
pub struct Export {
    /// Only positions of at most this many rows
    #[arg(long, value_name = "R")]
    max_rows: Option<u32>,
    /// Only positions of at most this many columns
    #[arg(long, value_name = "C")]
    max_cols: Option<u32>,
    /// Only positions of at most this many squares
    #[arg(long, value_name = "N")]
    max_squares: Option<u32>,
    #[arg(long, value_enum, default_value = "csv")]
    format: Format,
    #[command(flatten)]
    table: TableArg,
}

impl Export {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let filter = Filter { max_rows: self.max_rows, max_cols: self.max_cols, max_squares: self.max_squares };
        export::write(&*self.table.open_whole()?, filter, self.format, &mut |text| out.write(text))
    }
}
