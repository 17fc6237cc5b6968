use super::output::{Output, report};
use super::{TableArg, group_positions};
use crate::app::GameArg;
use crate::app::advice::exit_code;
use crate::app::ask::{self, Format, Request};
use crate::app::input::{self, Entry};
use crate::app::render::error_json;
use crate::error::{Cause, Error, Result};
use std::cell::OnceCell;
use std::path::PathBuf;

/// Look up positions: who wins, and by which moves
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomp query 6x13
  chomp query 5,5,3 --json
  chomp query --file positions.csv
  chomp query w,5,3")]
pub struct Query {
    /// A bar (6x13), or row lengths, poisoned row first (5,5,3)
    #[arg(
        value_name = "POSITION",
        required_unless_present = "file",
        conflicts_with = "file",
        allow_negative_numbers = true
    )]
    positions: Vec<String>,
    /// Read positions from a text, CSV or JSON-lines file; - is standard input
    #[arg(long)]
    file: Option<PathBuf>,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// [default: text, or brief with --file]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// List every move with its outcome
    #[arg(long)]
    all_moves: bool,
    /// Print a whole game of best play
    #[arg(long)]
    line: bool,
    /// Refuse a table of any other game
    #[arg(long, value_enum)]
    game: Option<GameArg>,
    #[command(flatten)]
    table: TableArg,
}

impl Query {
    /// Returns the highest exit code among the positions.
    pub fn run(self, out: &mut Output) -> Result<u8> {
        let default = if self.file.is_some() { Format::Brief } else { Format::Text };
        let format = if self.json { Format::Json } else { self.format.unwrap_or(default) };
        let request = Request {
            format,
            all_moves: self.all_moves,
            line: self.line,
            game: self.game.map(Into::into),
            may_solve_yucky: false,
            max_moves: u64::MAX,
        };
        let positions = group_positions(&self.positions);
        if matches!(format, Format::Svg | Format::Tikz) && positions.len() != 1 {
            return Err(Error::bad_input("a figure shows one position. Give exactly one, as an argument"));
        }
        let table = OnceCell::new();
        let open = || table.get_or_init(|| self.table.open()).as_ref().map_err(Error::clone);
        // Whoever feeds a pipe a line at a time waits for each answer.
        let is_live = self.file.as_ref().is_some_and(|file| !file.is_file());
        let mut worst = 0;
        let mut ask = |Entry { line, text, fault }: Entry| {
            match fault.map_or_else(|| ask::answer(&text, request, open), Err) {
                Ok(answer) => out.write(answer)?,
                Err(error) if exit_code(&error) == 1 => return Err(error),
                Err(error) => {
                    let error = line.map_or(error.clone(), |line| {
                        Error::of(Cause::Within { place: format!("line {line}"), inner: error })
                    });
                    worst = worst.max(exit_code(&error));
                    if format == Format::Json {
                        out.write(error_json(&text, &error))?;
                    } else {
                        out.flush()?;
                        report(&error);
                    }
                }
            }
            if is_live { out.flush() } else { Ok(()) }
        };
        let asked = match &self.file {
            Some(path) => input::read(path, &mut ask),
            None => positions.into_iter().try_for_each(|text| ask(Entry { line: None, text, fault: None })),
        };
        match asked {
            Err(error) if !out.is_closed() => out.flush().map(|()| worst.max(report(&error))),
            asked => asked.map(|()| worst),
        }
    }
}
