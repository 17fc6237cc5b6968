use super::TableArg;
use super::output::Output;
use crate::error::Result;
use crate::research::three_rows::{Fate, fates, losses};
use crate::text::joined;

/// List, as CSV, the first row f that loses over each second row q and third row r
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  chomp three-rows --max-side 300\n  chomp three-rows --periods")]
pub struct ThreeRows {
    /// For each r instead, as far as the table proves it: the q at which its losses end, or from which f - q repeats
    #[arg(long)]
    periods: bool,
    /// Leave out first rows longer than this
    #[arg(long, value_name = "N")]
    max_side: Option<u32>,
    #[command(flatten)]
    table: TableArg,
}

impl ThreeRows {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let losses = losses(&*self.table.open_whole()?, self.max_side.unwrap_or(u32::MAX))?;
        if !self.periods {
            out.line("q,r,f")?;
            return losses
                .iter()
                .try_for_each(|[first, second, third]| out.line(format_args!("{second},{third},{first}")));
        }
        out.line("r,last_q,period,first_q,f_minus_q")?;
        fates(&losses).iter().enumerate().try_for_each(|(third, fate)| match fate {
            Fate::Ends(last) => out.line(format_args!("{third},{last},,,")),
            Fate::Repeats { start, excesses } => {
                out.line(format_args!("{third},,{},{start},\"[{}]\"", excesses.len(), joined(excesses, ",")))
            }
        })
    }
}
