//! The command line: one file for each subcommand.

mod atlas;
mod bars;
mod census;
mod export;
mod generate;
mod info;
mod manual;
pub(super) mod output;
mod plan;
mod play;
mod plot;
pub(crate) mod progress;
mod query;
mod ranks;
mod search;
mod sequence;
mod serve;
mod three_rows;
mod tree;
mod unused_flags;
mod verify;
mod verify_record;
mod verify_search;

use super::render::RowFormat;
use crate::answer::{Oracle, Reach};
use crate::atlas::Atlas;
use crate::error::{Cause, Error, Remedy, Result};
use crate::method::{Purpose, Resources};
use crate::run::Options;
use crate::system;
use crate::system::signals;
use crate::table::{Pinned, Table};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use output::{Output, say};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// A tablebase for the game of Chomp
#[derive(Parser)]
#[command(
    name = "chomp",
    version,
    after_help = "\
Example:
  chomp generate --box 14x14
  chomp query 6x13

Exit codes: 0 done, 1 could not, 2 bad input, 3 not in this table, 4 damaged table or result."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Generate(generate::Generate),
    Query(query::Query),
    Info(info::Info),
    Verify(verify::Verify),
    Search(search::Search),
    Bars(bars::Bars),
    Atlas(atlas::Atlas),
    Census(census::Census),
    Export(export::Export),
    ThreeRows(three_rows::ThreeRows),
    Sequence(sequence::Sequence),
    Plot(plot::Plot),
    Tree(tree::Tree),
    Play(play::Play),
    Serve(serve::Serve),
    Completions(manual::Completions),
    Man(manual::Man),
}

const DEFAULT_TABLE: &str = "tables/chomp";

#[derive(Args)]
struct TableArg {
    /// The table's directory. For query and bars it may be a search's [default: tables/chomp]
    #[arg(long = "table", value_name = "DIR", env = "CHOMP_TABLE")]
    named: Option<PathBuf>,
}

/// How `query` and `play` may answer without the table.
#[derive(Args)]
struct SolveArgs {
    /// Answer what the table lacks from the published results and theorems, or by solving up to a billion smaller positions. With no table named, a small solving needs no flag
    #[arg(long)]
    solve: bool,
    /// The most memory for that, such as 1GiB [default: four fifths of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,
}

impl SolveArgs {
    /// Gives `work` the sources that the flags allow. A table that is named is asked as far as `if_named`.
    fn with_oracle<T>(
        &self,
        table: &TableArg,
        if_named: Reach,
        work: impl FnOnce(&Oracle<'_>) -> Result<T>,
    ) -> Result<T> {
        let reach = match table.named {
            _ if self.solve => Reach::Anything,
            Some(_) => if_named,
            None => Reach::Small,
        };
        let options = Options { memory: self.memory, ..Options::default() };
        let memory = if reach >= Reach::Small { options.resources(Purpose::Summaries)?.budget } else { 0 };
        let opened = table.open();
        let search = if opened.is_err() { table.search()? } else { None };
        work(&Oracle { reach, memory, search: search.as_ref(), ..Oracle::of(opened.as_ref().map_err(Error::clone)) })
    }
}

impl TableArg {
    fn path(&self) -> &Path {
        self.named.as_deref().unwrap_or(Path::new(DEFAULT_TABLE))
    }

    /// None is named, and none is in the usual place.
    fn is_absent(&self) -> bool {
        self.named.is_none() && !self.path().exists()
    }

    fn open(&self) -> Result<Table> {
        Table::open(self.path())
    }

    /// The results there, if the directory is a search's and no table.
    fn search(&self) -> Result<Option<Atlas>> {
        if !self.path().is_dir() {
            return Ok(None);
        }
        match Atlas::open(self.path()) {
            Err(error) if matches!(error.cause(), Cause::Plain { remedy: Some(Remedy::StartSearch), .. }) => Ok(None),
            opened => opened.map(Some),
        }
    }

    /// For commands about a whole table, which would otherwise pass for complete.
    fn open_whole(&self) -> Result<Pinned> {
        self.open()?.pinned().inspect(warn_if_unfinished)
    }

    /// The same for a command with a budget.
    fn open_within(&self, resources: Resources) -> Result<(Pinned, Resources)> {
        let (view, resources) = self.open()?.pinned_within(resources)?;
        warn_if_unfinished(&view);
        Ok((view, resources))
    }
}

fn warn_if_unfinished(view: &Pinned) {
    if !view.is_complete() {
        let last = view.bound().last_layer();
        say(format_args!("The table is unfinished: this covers layers 1 to {} of {last}.", view.layers));
    }
}

#[derive(Args)]
struct ResourceArgs {
    /// The most worker threads; fewer start if memory is short [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// The most memory to use, such as 8GiB [default: four fifths of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,
    /// Where to put what does not fit in memory, on each rank [default: beside the table or checkpoint being written, else $TMPDIR]
    #[arg(long, value_name = "DIR", value_parser = parse_scratch)]
    scratch: Option<&'static Path>,
}

#[derive(clap::Args)]
struct DiskArg {
    /// The most disk to use, such as 2TB. With --dry-run, the plan is for a machine with that much [default: what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    disk: Option<u64>,
}

/// It lasts as long as the process.
fn parse_scratch(text: &str) -> Result<&'static Path, &'static str> {
    if text.is_empty() { Err("name a directory") } else { Ok(Box::leak(Path::new(text).into())) }
}

fn parse_memory(text: &str) -> Result<u64, String> {
    parse_size::parse_size(text).map_err(|_| "write a size such as 8GiB or 500MB".to_string())
}

impl ResourceArgs {
    fn options(&self) -> Options {
        Options { threads: self.threads, memory: self.memory, scratch: self.scratch, ..Options::default() }
    }

    /// For a command that runs in one process.
    fn checked(&self, purpose: Purpose) -> Result<Resources> {
        self.options().check_scratch().and_then(|()| self.options().resources(purpose))
    }
}

#[derive(Args)]
struct FormatArgs {
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: RowFormat,
}

impl FormatArgs {
    fn chosen(&self) -> RowFormat {
        if self.json { RowFormat::Json } else { self.format }
    }
}

/// Groups arguments into positions. Bare numbers, `5 5 3`, and a spaced bar, `6 x 13`, are each one position.
/// With `joins_numbers` off, each bare number is a position of its own.
fn group_positions(words: &[String], joins_numbers: bool) -> Vec<String> {
    const LINKS: [char; 8] = ['x', 'X', '×', '*', ',', ';', '+', '^'];
    let is_bare = |word: &str| {
        let digits = word.trim_start_matches('-').trim_end_matches([']', ')', '}']);
        matches!(word, "w" | "ω" | "inf") || !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    let is_open = |text: &str| text.matches(['[', '(', '{']).count() > text.matches([']', ')', '}']).count();
    let mut positions: Vec<String> = Vec::new();
    for word in words {
        match positions.last_mut() {
            Some(last)
                if last.ends_with(LINKS)
                    || word.starts_with(LINKS)
                    || is_open(last)
                    || joins_numbers && is_bare(word) && last.split(' ').all(is_bare) =>
            {
                *last = format!("{last} {word}");
            }
            _ => positions.push(word.clone()),
        }
    }
    positions
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    run(std::env::args_os()).into()
}

/// Commands with no `--threads` use rayon's shared pool, which would start a thread for each core whatever `ulimit` says.
fn limit_shared_pool(command: &clap::Command) {
    let threads = system::most_threads();
    if threads < system::cores() && !command.get_arguments().any(|argument| argument.get_id() == "threads") {
        say(format_args!("Using {threads} of {} threads: more would not fit in memory.", system::cores()));
        // If they cannot start, the pool's first use fails too.
        let _ = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
    }
}

/// Returns the exit code.
pub fn run(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> u8 {
    crate::system::own_process();
    let mut out = Output::new();
    let done = |result: Result<()>| result.map(|()| 0);
    let mut definition = Cli::command();
    let matches = definition.try_get_matches_from_mut(arguments).unwrap_or_else(|error| error.exit());
    let command = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command;
    if let Some((name, given)) = matches.subcommand() {
        let subcommand = definition.find_subcommand(name).expect("it was just matched");
        unused_flags::warn(subcommand, given);
        limit_shared_pool(subcommand);
    }
    let code = match command {
        Command::Generate(command) => done(command.run(&mut out)),
        Command::Query(command) => command.run(&mut out),
        Command::Info(command) => done(command.run(&mut out)),
        Command::Verify(command) => done(command.run(&mut out)),
        Command::Search(command) => done(command.run(&mut out)),
        Command::Bars(command) => done(command.run(&mut out)),
        Command::Atlas(command) => done(command.run(&mut out)),
        Command::ThreeRows(command) => done(command.run(&mut out)),
        Command::Sequence(command) => done(command.run(&mut out)),
        Command::Census(command) => done(command.run(&mut out)),
        Command::Export(command) => done(command.run(&mut out)),
        Command::Plot(command) => done(command.run(&mut out)),
        Command::Tree(command) => done(command.run(&mut out)),
        Command::Play(command) => done(command.run(&mut out)),
        Command::Serve(command) => done(command.run()),
        Command::Completions(command) => done(command.run(&mut out)),
        Command::Man(command) => done(command.run(&mut out)),
    };
    let flushed = out.flush();
    let code = match code.and_then(|code| flushed.map(|()| code)) {
        Ok(code) => code,
        Err(_) if out.is_closed() => 0,
        Err(error) => output::report(&error),
    };
    signals::pass_on();
    code
}
