use super::output::{Output, say};
use super::progress::ProgressDisplay;
use super::{ResourceArgs, TableArg};
use crate::error::Result;
use crate::files::{Sheet, csv_rows};
use crate::method::Purpose;
use crate::research::three_rows::{Fate, fates, losses, solve_fates};
use crate::run::in_pool;
use crate::text::joined;
use serde_json::Value::Null;

const USUAL_MAX_THIRD: u32 = 1000;

/// List, as CSV, the first row f that loses over each second row q and third row r
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  chomp three-rows --max-side 300\n  chomp three-rows --periods --max-third 3000")]
pub struct ThreeRows {
    /// For each r instead, as far as can be proved: the q at which its losses end, or from which f - q repeats
    #[arg(long)]
    periods: bool,
    /// Solve every r up to this, and read no table [default: 1000, if there is no table]
    #[arg(long, value_name = "R", requires = "periods", conflicts_with = "max_side", value_parser = clap::value_parser!(u32).range(..=90_000))]
    max_third: Option<u32>,
    /// Leave out first rows longer than this
    #[arg(long, value_name = "N")]
    max_side: Option<u32>,
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    table: TableArg,
}

impl ThreeRows {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let resources = self.resources.checked(Purpose::Summaries)?;
        let display = &ProgressDisplay::new();
        if self.max_third.is_some() || self.periods && self.max_side.is_none() && self.table.is_absent() {
            let last = self.max_third.unwrap_or_else(|| {
                say(format_args!(
                    "There is no table, so r is solved up to {USUAL_MAX_THIRD}. --max-third goes further."
                ));
                USUAL_MAX_THIRD
            });
            return write_fates(&in_pool(resources, display, || solve_fates(last, resources, display))?, out);
        }
        let view = &*self.table.open_whole()?;
        let max_side = self.max_side.unwrap_or(u32::MAX);
        let losses = in_pool(resources, display, || losses(view, max_side))?;
        if self.periods {
            return write_fates(&fates(&losses), out);
        }
        out.line("q,r,f")?;
        let row = |&[first, second, third]: &[u32; 3]| vec![second.into(), third.into(), first.into()];
        losses.chunks(1 << 12).try_for_each(|losses| out.write(csv_rows(losses.iter().map(row))))
    }
}

fn write_fates(fates: &[Fate], out: &mut Output) -> Result<()> {
    let row = |(third, fate): (usize, &Fate)| match fate {
        Fate::Ends(last) => vec![third.into(), (*last).into(), Null, Null, Null],
        Fate::Repeats { start, excesses } => {
            vec![
                third.into(),
                Null,
                excesses.len().into(),
                (*start).into(),
                format!("[{}]", joined(excesses, ",")).into(),
            ]
        }
    };
    out.write(Sheet::new(["r", "last_q", "period", "first_q", "f_minus_q"], fates.iter().enumerate().map(row)).csv())
}
