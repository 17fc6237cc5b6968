//! The command line and the server: they read input, call the library, and render what it returns.

pub(crate) mod advice;
pub(crate) mod ask;
pub mod cli;
mod input;
pub(crate) mod oracle;
pub(crate) mod render;
mod server;

use crate::bound::Game;

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum GameArg {
    /// Bite a square and all beyond it
    #[default]
    Chomp,
    /// Yucky choccy: snap the bar along a grid line
    Yucky,
}

impl From<GameArg> for Game {
    fn from(game: GameArg) -> Self {
        match game {
            GameArg::Chomp => Self::Chomp,
            GameArg::Yucky => Self::Yucky,
        }
    }
}
