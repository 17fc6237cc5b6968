use super::TableArg;
use super::output::Output;
use crate::answer::board::{Board, Choccy, best_move};
use crate::answer::finite::{MAX_GAME_MOVES, headline};
use crate::error::{Error, ErrorKind, Result};
use crate::index::bound::Game;
use crate::position::notation::{self, MAX_TEXT, Written};
use crate::relatives::yucky;
use crate::table::probe::Moves;
use crate::text::quoted;
use std::io::{BufRead, Read};

/// Play against the table in the terminal
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  chomp play 6x13\n  chomp play 4x7 --game yucky --first computer")]
pub struct Play {
    /// Where the game starts
    #[arg(required = true, allow_negative_numbers = true)]
    position: Vec<String>,
    /// The game [default: the table's]
    #[arg(long, value_enum)]
    game: Option<Game>,
    /// Who moves first
    #[arg(long, value_enum, default_value = "you")]
    first: Player,
    #[command(flatten)]
    table: TableArg,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Player {
    #[value(alias = "human")]
    You,
    Computer,
}

impl Play {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let written = notation::parse(&self.position.join(" "))?;
        let table = self.table.open();
        let table_game = table.as_ref().ok().map(|table| table.bound().game);
        if let Written::Solid(solid) = written {
            let table = table?;
            return game(solid, self.first, out, |solid| table.read(|view| view.solid_bites(solid)));
        }
        let position = written.into_position()?;
        match (self.game.or(table_game).unwrap_or_default(), table) {
            (Game::Yucky, Ok(table)) if table_game == Some(Game::Yucky) => {
                game(Choccy::new(&position)?, self.first, out, |bar| table.read(|view| view.snaps(bar.0)))
            }
            (_, Err(error)) if self.game != Some(Game::Yucky) || error.kind() != ErrorKind::NoTable => Err(error),
            (Game::Chomp, Ok(table)) => {
                game(position, self.first, out, |position| table.read(|view| view.bites(position)))
            }
            _ => game(Choccy::new(&position)?, self.first, out, |bar| yucky::solve(bar.0)),
        }
    }
}

/// `None` at the end of the input.
fn read_line() -> Result<Option<String>> {
    let mut line = Vec::new();
    let read = std::io::stdin().lock().take(MAX_TEXT as u64).read_until(b'\n', &mut line);
    Ok((read.map_err(|cause| Error::io("read your move", cause))? > 0)
        .then(|| String::from_utf8_lossy(&line).trim().to_lowercase()))
}

fn typed_move<B: Board>(board: &B, text: &str) -> Option<B::Move> {
    let words =
        text.split(|symbol: char| symbol.is_whitespace() || "(),;x×".contains(symbol)).filter(|word| !word.is_empty());
    let numbers: Vec<u32> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
    board.moves().into_iter().find(|play| B::numbers(play) == numbers)
}

fn game<B: Board>(
    mut board: B,
    first: Player,
    out: &mut Output,
    look_up: impl Fn(&B) -> Result<Moves<B::Move>>,
) -> Result<()> {
    if look_up(&board)?.len() > MAX_GAME_MOVES {
        return Err(Error::bad_input(format!(
            "a game may start with at most {MAX_GAME_MOVES} possible moves. Choose a smaller position"
        )));
    }
    out.line(format_args!("Whoever is left with X loses. Type {}; or hint, undo or quit.", B::MOVE_HELP))?;
    let (mut turn, mut earlier, mut is_new) = (first, Vec::new(), true);
    loop {
        let moves = look_up(&board)?;
        let Some(best) = best_move(&board, &moves) else {
            return out.line(if turn == Player::You {
                "Only X is left for you. The computer wins."
            } else {
                "Only X is left for the computer. You win!"
            });
        };
        if turn == Player::Computer {
            board = board.play(&best);
            out.line(format_args!("The computer plays {}, leaving {}.", B::move_label(&best), board.label()))?;
            (turn, is_new) = (Player::You, true);
            continue;
        }
        if std::mem::take(&mut is_new) {
            out.write(board.drawing(&[]))?;
        }
        out.write("Your move: ")?;
        out.flush()?;
        match read_line()?.as_deref() {
            None | Some("quit" | "q" | "exit") => return out.line("Goodbye."),
            Some("hint" | "h") => out.line(headline(&board, &moves))?,
            Some("undo" | "u") => match earlier.pop() {
                Some(before) => (board, is_new) = (before, true),
                None => out.line("There is nothing to undo.")?,
            },
            Some(text) => match typed_move(&board, text) {
                Some(play) => {
                    earlier.push(board.clone());
                    (board, turn) = (board.play(&play), Player::Computer);
                    out.line(format_args!("You leave {}.", board.label()))?;
                }
                None => out.line(format_args!(
                    "{} is not a move here. Type {}; or hint, undo or quit.",
                    quoted(text),
                    B::MOVE_HELP
                ))?,
            },
        }
    }
}
