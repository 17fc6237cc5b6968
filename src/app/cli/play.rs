use super::output::Output;
use super::{SolveArgs, TableArg};
use crate::answer::{Oracle, Reach, check_game_length, chosen_move};
use crate::app::render::board::drawn;
use crate::app::render::finite::Shown;
use crate::error::{Error, Result};
use crate::game::{AnyBoard, Detail, Family, GamePosition, MAX_TEXT, Play as Move, notation};
use crate::text::quoted;
use std::io::{BufRead, Read};

/// Play against the table in the terminal. With values, the computer plays best
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  chomp play 6x13\n  chomp play 4x7 --game yucky --first computer")]
pub struct Play {
    /// Where the game starts
    #[arg(required = true, allow_negative_numbers = true)]
    position: Vec<String>,
    /// The game [default: the table's]
    #[arg(long, value_enum)]
    game: Option<Family>,
    /// Who moves first
    #[arg(long, value_enum, default_value = "you")]
    first: Player,
    #[command(flatten)]
    solving: SolveArgs,
    #[command(flatten)]
    table: TableArg,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Player {
    You,
    Computer,
}

impl Play {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let written = notation::parse(&self.position.join(" "))?;
        self.solving.with_oracle(&self.table, Reach::OtherGames, |oracle| {
            let board = self.game.unwrap_or_else(|| oracle.game()).read(written)?;
            game(board, self.first, out, oracle)
        })
    }
}

/// `None` at the end of the input.
fn read_line() -> Result<Option<String>> {
    let mut line = Vec::new();
    let read = std::io::stdin().lock().take(MAX_TEXT as u64).read_until(b'\n', &mut line);
    Ok((read.map_err(|cause| Error::io("read your move", cause))? > 0)
        .then(|| String::from_utf8_lossy(&line).trim().to_lowercase()))
}

fn typed_move(board: &AnyBoard, text: &str) -> Option<Move> {
    let words =
        text.split(|symbol: char| symbol.is_whitespace() || "(),;x×".contains(symbol)).filter(|word| !word.is_empty());
    let numbers: Vec<u32> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
    board.plays().into_iter().find(|play| play[..] == numbers)
}

fn game(mut board: AnyBoard, first: Player, out: &mut Output, oracle: &Oracle<'_>) -> Result<()> {
    let game = board.kind().game();
    check_game_length(&board)?;
    oracle.in_game(&board)?;
    out.line(format_args!("Whoever is left with X loses. Type {}; or hint, undo or quit.", game.move_help()))?;
    let mut turn = first;
    let mut earlier = Vec::new();
    let mut is_new = true;
    loop {
        let answer = oracle.in_game(&board)?;
        let Some(best) = chosen_move(&board, &answer).map(|reply| reply.play) else {
            return out.line(if turn == Player::You {
                "Only X is left for you. The computer wins."
            } else {
                "Only X is left for the computer. You win!"
            });
        };
        if turn == Player::Computer {
            board = board.left_by(&best);
            out.line(format_args!("The computer plays {}, leaving {}.", game.label(&best), board.label()))?;
            turn = Player::You;
            is_new = true;
            continue;
        }
        if std::mem::take(&mut is_new) {
            out.write(drawn(&board, &[]))?;
        }
        out.write("Your move: ")?;
        out.flush()?;
        match read_line()?.as_deref() {
            None | Some("quit" | "q" | "exit") => return out.line("Goodbye."),
            Some("hint" | "h") => {
                let shown = Shown {
                    board: &board,
                    answer: &answer,
                    detail: Detail::WinningMoves,
                    replies: Vec::new(),
                    line: None,
                };
                out.line(shown.headline())?
            }
            Some("undo" | "u") => match earlier.pop() {
                Some(before) => {
                    board = before;
                    is_new = true;
                }
                None => out.line("There is nothing to undo.")?,
            },
            Some(text) => match typed_move(&board, text) {
                Some(play) => {
                    earlier.push(board.clone());
                    board = board.left_by(&play);
                    turn = Player::Computer;
                    out.line(format_args!("You leave {}.", board.label()))?;
                }
                None => out.line(format_args!(
                    "{} is not a move here. Type {}; or hint, undo or quit.",
                    quoted(text),
                    game.move_help()
                ))?,
            },
        }
    }
}
