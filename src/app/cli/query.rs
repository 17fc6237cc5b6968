use super::output::{Output, report};
use super::{SolveArgs, TableArg, group_positions};
use crate::answer::{Oracle, Reach};
use crate::app::advice::{exit_code, explain};
use crate::app::ask::{self, Format, Request};
use crate::app::input::{self, Entry, Form, Visitor};
use crate::app::render::finite::{csv_failure, csv_header};
use crate::app::render::{self, error_json};
use crate::error::{Error, Result};
use crate::game::{Detail, Family, Position, Source};
use crate::research::sum;
use crate::table::TableError;
use std::path::PathBuf;

/// The lines that are looked up together, and the most bytes in them.
const BATCH_LINES: usize = 1 << 20;
const BATCH_BYTES: usize = 64 << 20;

/// Look up positions: who wins, and by which moves
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomp query 6x13
  chomp query 5,5,3 --json
  chomp query --file positions.csv --outcome-only --format csv
  chomp query 40,20,10,5 --solve
  chomp query --sum 3x5 4x4 2,1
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
    /// Read positions from a text, CSV or JSON file; - is standard input
    #[arg(long)]
    file: Option<PathBuf>,
    /// What a line of the file is
    #[arg(long, value_enum, default_value_t, requires = "file")]
    input: Form,
    /// Read only these columns: one that holds a position, or one for each row; with --input bars, rows and columns
    #[arg(long = "column", value_name = "NAME", num_args = 1.., value_delimiter = ',', requires = "file")]
    columns: Vec<String>,
    /// Pass over the file's first N lines
    #[arg(long, value_name = "N", default_value_t = 0, requires = "file")]
    skip_lines: u64,
    /// Give no moves, which is far faster
    #[arg(long, conflicts_with_all = ["all_moves", "line"])]
    outcome_only: bool,
    /// Take the positions as one sum of games, each with its own poison. It needs their Grundy values
    #[arg(long, conflicts_with_all = ["file", "all_moves", "line", "outcome_only", "game"])]
    sum: bool,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// [default: text, or brief with --file]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// List every move with its outcome and, for up to 2000 moves, the reply to each that fails
    #[arg(long)]
    all_moves: bool,
    /// Print a whole game. With values it is best play; without, the winner wins, but may not hurry
    #[arg(long)]
    line: bool,
    /// Refuse a table of any other game
    #[arg(long, value_enum)]
    game: Option<Family>,
    #[command(flatten)]
    solving: SolveArgs,
    #[command(flatten)]
    table: TableArg,
}

impl Query {
    /// In a sum, each bare number is a part, and a plus sign between words parts them.
    fn grouped_positions(&self) -> Vec<String> {
        if !self.sum {
            return group_positions(&self.positions, true);
        }
        self.positions.split(|word| word == "+").flat_map(|words| group_positions(words, false)).collect()
    }

    /// Returns the highest exit code among the positions.
    pub fn run(self, out: &mut Output) -> Result<u8> {
        let default = if self.file.is_some() { Format::Brief } else { Format::Text };
        let format = if self.json { Format::Json } else { self.format.unwrap_or(default) };
        let Self { all_moves, line, outcome_only, .. } = self;
        let replies = all_moves && !matches!(format, Format::Svg | Format::Tikz);
        let detail = if outcome_only {
            Detail::Outcome
        } else if all_moves {
            Detail::EveryMove
        } else {
            Detail::WinningMoves
        };
        let request = Request { format, detail, replies, line, game: self.game, max_moves: None };
        if format == Format::Csv && (all_moves || line) {
            return Err(Error::bad_input("CSV has one row for each position. For --all-moves or --line, use --json"));
        }
        self.solving.with_oracle(&self.table, Reach::Stored, |oracle| {
            let of_table = oracle.table.as_ref().ok().map(|table| table.bound().kind());
            let family = self.game.unwrap_or_else(|| oracle.game());
            let kind = of_table.filter(|kind| kind.family == family).unwrap_or(family.flat());
            let texts: Vec<String> =
                self.grouped_positions().into_iter().flat_map(|text| input::in_argument(text, kind)).collect();
            if self.sum {
                return out.write(answer_sum(&texts, format, oracle)?).map(|()| 0);
            } else if matches!(format, Format::Svg | Format::Tikz) && texts.len() != 1 {
                return Err(Error::bad_input("a figure shows one position. Give exactly one, as an argument"));
            }
            let mut batch = Batch {
                request,
                oracle,
                out,
                entries: Vec::new(),
                bytes: 0,
                is_headed: format != Format::Csv,
                worst: 0,
            };
            let read = match &self.file {
                Some(path) => input::read(
                    path,
                    &input::Settings { form: self.input, skipped_lines: self.skip_lines, columns: &self.columns, kind },
                    &mut batch,
                ),
                None => texts.into_iter().try_for_each(|text| batch.take(Entry { line: None, text, fault: None })),
            };
            match batch.catch_up().and(read) {
                Err(error) if !batch.out.is_closed() => batch.out.flush().map(|()| batch.worst.max(report(&error))),
                asked => asked.map(|()| batch.worst),
            }
        })
    }
}

fn answer_sum(texts: &[String], format: Format, oracle: &Oracle<'_>) -> Result<String> {
    let render = match format {
        Format::Text | Format::Brief => render::sum::text,
        Format::Json => render::sum::json,
        _ => return Err(Error::bad_input("a sum is given as text or JSON")),
    };
    let parts = texts.iter().map(|text| text.parse()).collect::<Result<Vec<Position>>>()?;
    let answers = oracle.with_values(&parts)?;
    let source =
        if answers.iter().any(|answer| answer.source == Source::Solved) { Source::Solved } else { Source::Table };
    Ok(render(&parts, &sum::of(&answers).expect("each part has values"), source))
}

/// Gathers entries, so that they can be looked up together.
struct Batch<'a, 'o> {
    request: Request,
    oracle: &'a Oracle<'o>,
    out: &'a mut Output,
    entries: Vec<Entry>,
    bytes: usize,
    is_headed: bool,
    worst: u8,
}

impl Visitor for Batch<'_, '_> {
    fn take(&mut self, entry: Entry) -> Result<()> {
        // A short text can stand for a million rows.
        self.bytes += if entry.text.bytes().any(|byte| !byte.is_ascii_digit() && !b", []".contains(&byte)) {
            repeated_bytes(&entry.text)
        } else {
            entry.text.len()
        };
        self.entries.push(entry);
        if self.entries.len() >= BATCH_LINES || self.bytes >= BATCH_BYTES { self.catch_up() } else { Ok(()) }
    }

    fn catch_up(&mut self) -> Result<()> {
        let entries = std::mem::take(&mut self.entries);
        let texts: Vec<&str> =
            entries.iter().map(|entry| if entry.fault.is_some() { "" } else { &entry.text }).collect();
        self.bytes = 0;
        ask::answer_all(&texts, self.request, self.oracle, &mut |number, answer| {
            let entry = &entries[number];
            match entry.fault.clone().map_or(answer, Err) {
                Ok(answer) => self.write(answer),
                Err(error) => self.fail(entry, error),
            }
        })?;
        self.out.flush()
    }
}

/// The most that the rows of a bar, or of a list with repeats, can take.
fn repeated_bytes(text: &str) -> usize {
    text.split(|symbol: char| !symbol.is_ascii_digit())
        .filter_map(|digits| digits.parse::<u32>().ok())
        .map(|count| count.min(crate::game::MAX_SIDE) as usize * 4)
        .sum()
}

impl Batch<'_, '_> {
    fn write(&mut self, text: String) -> Result<()> {
        if !std::mem::replace(&mut self.is_headed, true) {
            self.out.write(csv_header(self.request.detail == Detail::Outcome))?;
        }
        self.out.write(text)
    }

    fn fail(&mut self, entry: &Entry, error: Error) -> Result<()> {
        // What stops one position may not stop the next, which could be solved, proved or smaller.
        let is_of_position = matches!(error.facts(), Some(TableError::NoTableFor(_))) || error.is_lack_of_memory();
        if exit_code(&error) == 1 && !is_of_position {
            return Err(error);
        }
        let error = entry.line.map_or(error.clone(), |line| Error::within(format!("line {line}"), error));
        self.worst = self.worst.max(exit_code(&error));
        match self.request.format {
            Format::Json => return self.write(error_json(&entry.text, &error, explain)),
            Format::Csv => self.write(csv_failure(&entry.text, &error, self.request.detail == Detail::Outcome))?,
            _ => {}
        }
        self.out.flush()?;
        report(&error);
        Ok(())
    }
}
