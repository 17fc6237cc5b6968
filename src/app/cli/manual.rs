//! Shell completions and man pages, both made from the definition of the command line.

use super::Cli;
use super::output::Output;
use crate::error::{Error, Result};
use clap::CommandFactory;
use std::path::PathBuf;

/// Print completions for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  chomp completions bash > ~/.local/share/bash-completion/completions/chomp")]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "chomp", &mut script);
        out.write(script)
    }
}

/// Print the man page
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  chomp man | man -l -\n  chomp man --out ~/.local/share/man/man1")]
pub struct Man {
    /// Write a page for each command into this directory instead; - is standard output
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Man {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let mut page = Vec::new();
        let written = match self.out.as_ref().filter(|out| out.as_os_str() != "-") {
            Some(directory) => {
                std::fs::create_dir_all(directory).and_then(|()| clap_mangen::generate_to(Cli::command(), directory))
            }
            None => clap_mangen::Man::new(Cli::command()).render(&mut page),
        };
        written.map_err(|cause| Error::io("write the man pages", cause))?;
        out.write(page)
    }
}
