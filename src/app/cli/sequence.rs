use super::TableArg;
use super::output::{Output, say};
use crate::error::{Error, Result};
use crate::research::sequence::ALL;
use crate::text::{joined, quoted};

/// Write a sequence of the OEIS as a b-file, as far as the table proves it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  chomp sequence --list\n  chomp sequence A112470 > b112470.txt")]
pub struct Sequence {
    /// Its number, such as A112470
    #[arg(required_unless_present = "list")]
    number: Option<String>,
    /// Name the sequences that can be written
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    table: TableArg,
}

impl Sequence {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let Some(asked) = self.number.filter(|_| !self.list) else {
            return ALL
                .iter()
                .try_for_each(|sequence| out.line(format_args!("{}  {}", sequence.number, sequence.name)));
        };
        let digits = |number: &str| number.trim().trim_start_matches(['A', 'a']).parse::<u32>().ok();
        let sequence = ALL.iter().find(|sequence| digits(sequence.number) == digits(&asked)).ok_or_else(|| {
            Error::bad_input(format!(
                "{} is not one of {}",
                quoted(&asked),
                joined(ALL.iter().map(|sequence| sequence.number), ", ")
            ))
        })?;
        let view = self.table.open_whole()?;
        let terms = sequence.terms(&view)?;
        if terms.is_empty() {
            say(format_args!("The table proves no term of {}. Make a larger one.", sequence.number));
        }
        out.line(format_args!("# {}: {}. From a table of {}.", sequence.number, sequence.name, view.bound()))?;
        (sequence.offset..).zip(terms).try_for_each(|(index, term)| out.line(format_args!("{index} {term}")))
    }
}
