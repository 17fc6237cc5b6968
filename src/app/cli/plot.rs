use super::TableArg;
use super::output::Output;
use crate::app::render::plot::{self, Kind};
use crate::error::{Error, Result};
use std::path::PathBuf;

/// Draw a figure of the table, as SVG
#[derive(clap::Args)]
#[command(after_help = "Example:\n  chomp plot multiplicity --out multiplicity.svg")]
pub struct Plot {
    #[arg(value_enum)]
    kind: Kind,
    /// The file to write; - is standard output
    #[arg(long, value_name = "FILE.svg")]
    out: PathBuf,
    /// Leave out bars and rows longer than this
    #[arg(long, value_name = "N", default_value_t = 150, value_parser = clap::value_parser!(u32).range(1..=2000))]
    max_side: u32,
    #[command(flatten)]
    table: TableArg,
}

impl Plot {
    pub fn run(self, out: &mut Output) -> Result<()> {
        if self.out.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("svg")) {
            return Err(Error::bad_input("plots are SVG. Give --out a name that ends in .svg"));
        }
        let svg = plot::svg(&*self.table.open_whole()?, self.kind, self.max_side)?;
        out.write_to(&self.out, svg)
    }
}
