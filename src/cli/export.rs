use super::TableArg;
use super::output::Output;
use crate::error::Result;
use crate::research::export::{self, Format};
use crate::table::losing::Filter;

/// Stream the losing positions, or their number for each count of squares
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  chomp export --max-rows 3 > losing.csv\n  chomp export --format bfile")]
pub struct Export {
    #[command(flatten)]
    filter: Filter,
    #[arg(long, value_enum, default_value = "csv")]
    format: Format,
    #[command(flatten)]
    table: TableArg,
}

impl Export {
    pub fn run(self, out: &mut Output) -> Result<()> {
        export::write(&*self.table.open_whole()?, self.filter, self.format, &mut |text| out.write(text))
    }
}
