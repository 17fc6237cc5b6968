//! Warns of flags that a command accepts, but that do not apply beside the others given.

use super::output::say;
use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

struct Given<'a> {
    command: &'a Command,
    matches: &'a ArgMatches,
}

impl Given<'_> {
    /// Whether a flag was typed. A default, or a variable of the environment, does not count.
    fn has(&self, flag: &str) -> bool {
        let argument = self.command.get_arguments().find(|argument| argument.get_long() == Some(flag));
        let id = argument.expect("the command has this flag").get_id();
        self.matches.value_source(id.as_str()) == Some(ValueSource::CommandLine)
    }

    fn is_one_of(&self, id: &str, values: &[&str]) -> bool {
        self.matches.get_raw(id).into_iter().flatten().any(|given| values.iter().any(|value| given == *value))
    }

    /// If `holds`, none of the flags applies.
    fn unused(&self, flags: &[&str], holds: bool, when: &str) {
        for flag in flags.iter().filter(|flag| self.has(flag) && holds) {
            say(format_args!("warning: --{flag} does not apply {when}."));
        }
    }
}

pub fn warn(command: &Command, matches: &ArgMatches) {
    const RESOURCES: [&str; 3] = ["threads", "memory", "scratch"];
    let given = Given { command, matches };
    match command.get_name() {
        "generate" => {
            let is_bounded = given.has("box") || given.has("squares");
            given.unused(&["game"], !is_bounded, "without --box or --squares: the table knows its own");
        }
        "query" => {
            let is_figure = given.is_one_of("format", &["svg", "tikz"]);
            given.unused(&["line"], is_figure, "to a figure");
            given.unused(&["memory"], !given.has("solve") && given.has("table"), "without --solve");
        }
        "play" => given.unused(&["memory"], !given.has("solve") && given.has("table"), "without --solve"),
        "verify" => {
            let may_sample = given.has("samples") || given.has("deep") && !given.has("exhaustive");
            given.unused(&["seed"], !may_sample, "where no sample is taken");
            given.unused(&["table"], given.has("search"), "with --search, which reads no table");
        }
        "search" => given.unused(&[&RESOURCES[..], &["disk"]].concat(), given.has("status"), "to --status"),
        "atlas" => given.unused(&["min-moves"], given.has("summary"), "to --summary"),
        "sequence" => {
            let reads_no_table = given.has("list") || given.has("from");
            given.unused(&[&["table"][..], &RESOURCES].concat(), reads_no_table, "where no table is read");
            given.unused(&["from"], given.has("list"), "to --list");
        }
        "plot" => {
            let is_of_positions = given.is_one_of("kind", &["losing-share", "three-rows", "first-rows"]);
            given.unused(&["rows"], is_of_positions, "to a plot that is not of bars");
            given.unused(&["max-side"], given.is_one_of("kind", &["losing-share"]), "to this plot");
            given.unused(&["table"], given.has("from"), "to a plot of results");
        }
        "three-rows" => {
            given.unused(&["table"], given.has("max-third"), "with --max-third, which reads no table");
            given.unused(&["scratch"], true, "to three-rows, which keeps all in memory");
        }
        _ => {}
    }
}
