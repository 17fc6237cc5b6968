use super::output::{Output, say};
use super::progress::ProgressDisplay;
use super::{ResourceArgs, TableArg};
use crate::error::{Error, Result};
use crate::method::Purpose;
use crate::research::sequence::ALL;
use crate::run::Forecast;
use crate::text::{joined, quoted};
use std::path::PathBuf;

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
    /// Read a search's folder, a run's or a bars.csv, and no table; give it again for more. With no name, the published results
    #[arg(long, value_name = "DIR|FILE", num_args = 0..=1, default_missing_value = super::atlas::PUBLISHED, action = clap::ArgAction::Append)]
    from: Option<Vec<PathBuf>>,
    #[command(flatten)]
    resources: ResourceArgs,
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
        let (terms, source) = match &self.from {
            Some(sources) => {
                let atlas = super::atlas::join(sources, false, u32::MAX)?;
                let boxes = joined(atlas.boxes().iter().map(|sides| joined(sides, "x")), ", ");
                (sequence.terms_of_bars(&atlas)?, format!("the bars within {boxes}"))
            }
            None => {
                let (view, resources) = self.table.open_within(self.resources.checked(Purpose::CountingMoves)?)?;
                let forecast = Forecast::of_reading("this sequence", resources, 0, 0.0)?;
                (
                    forecast.run(&ProgressDisplay::new(), || sequence.terms(&view, forecast.resources))?,
                    format!("a table of {}", view.bound()),
                )
            }
        };
        if terms.is_empty() {
            say(format_args!("No term of {} follows from {source}. Use a larger one.", sequence.number));
        }
        out.line(format_args!("# {}: {}. From {source}.", sequence.number, sequence.name))?;
        (sequence.offset..).zip(terms).try_for_each(|(index, term)| out.line(format_args!("{index} {term}")))
    }
}
