//! Turns the text of a position into its answer. The command line and the server share it.

use super::render::board::Shown;
use super::render::finite::Findings;
use super::render::{drawing, endless, to_json};
use super::solve;
use crate::bound::Game;
use crate::endless::Endless;
use crate::error::{Error, Result};
use crate::position::notation::{self, Written};
use crate::position::{AnyBoard, Outcome, YuckyBar};
use crate::table::Table;
use crate::table::probe::{Answer, Reply};

/// A whole game takes time in the square of the number of moves.
pub const MAX_GAME_MOVES: usize = 4096;
/// The most bytes, about, in the results of every move.
const MAX_LISTED_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The outcome, a drawing and the winning moves
    Text,
    /// One line for each position
    Brief,
    /// One line of JSON for each position
    Json,
    /// A figure of one position
    Svg,
    /// The same figure for LaTeX
    Tikz,
}

#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub format: Format,
    pub all_moves: bool,
    pub line: bool,
    /// By default, the table's.
    pub game: Option<Game>,
    /// Beside a table of another game.
    pub may_solve_yucky: bool,
    /// A position with more is refused before any is looked up.
    pub max_moves: u64,
}

/// The finite position that was written, as one of `game`.
pub fn board_of(written: Written, game: Game) -> Result<AnyBoard> {
    match (written, game) {
        (Written::Solid(solid), Game::Chomp) => Ok(AnyBoard::Solid(solid)),
        (Written::Solid(solid), Game::Yucky) => Err(Error::bad_input(format!(
            "{solid} is for Chomp in {} dimensions, but the game here is yucky choccy, which has two",
            solid.cells()[0].len()
        ))),
        (written, Game::Chomp) => written.into_position().map(AnyBoard::Diagram),
        (written, Game::Yucky) => YuckyBar::from_diagram(&written.into_position()?).map(AnyBoard::Yucky),
    }
}

/// `table` is called only if the position needs one.
pub fn answer<'a>(text: &str, request: Request, table: impl FnOnce() -> Result<&'a Table>) -> Result<String> {
    let written = notation::parse(text)?;
    if let Some(position) = Endless::new(&written) {
        return answer_endless(&position, request);
    }
    let table = table()?;
    match board_of(written, request.game.unwrap_or(table.bound().game))? {
        AnyBoard::Diagram(position) => answer_finite(position, request, |board| table.answer(board)),
        AnyBoard::Solid(solid) => answer_finite(solid, request, |board| table.answer(board)),
        AnyBoard::Yucky(bar) if request.may_solve_yucky && table.bound().game != Game::Yucky => {
            answer_finite(bar, request, solve::yucky)
        }
        AnyBoard::Yucky(bar) => answer_finite(bar, request, |board| table.answer(board)),
    }
}

fn answer_endless(position: &Endless, request: Request) -> Result<String> {
    if request.game == Some(Game::Yucky) {
        return Err(Error::bad_input("this is infinite Chomp, but yucky choccy has only finite bars"));
    } else if matches!(request.format, Format::Svg | Format::Tikz) || request.line {
        return Err(Error::bad_input("an infinite position has no figure and no whole game"));
    }
    let render = if request.format == Format::Json { endless::json } else { endless::text };
    Ok(render(position, &position.answer()?))
}

fn answer_finite<B: Shown>(
    board: B,
    request: Request,
    look_up: impl Fn(&B) -> Result<Answer<B::Move>>,
) -> Result<String> {
    let moves = if B::GAME == Game::Yucky { board.sides().into_iter().map(u64::from).sum() } else { board.size() };
    if moves > request.max_moves {
        return Err(Error::bad_input(format!(
            "{} has more than {} moves, the limit here. Use chomp query",
            board.label(),
            request.max_moves
        )));
    }
    let answer = look_up(&board)?;
    if request.line && answer.moves.len() > MAX_GAME_MOVES {
        return Err(Error::bad_input(format!(
            "a whole game is listed only from a position with up to {MAX_GAME_MOVES} moves"
        )));
    } else if request.all_moves {
        check_listable(&board, answer.moves.len() as u64)?;
    }
    let findings = Findings {
        outcome: answer.outcome,
        winning: answer.winning_moves().cloned().collect(),
        line: request.line.then(|| whole_game(&board, &look_up)).transpose()?,
        moves: request.all_moves.then_some(answer.moves),
        board,
    };
    render(&findings, request.format)
}

fn render<B: Shown>(findings: &Findings<B>, format: Format) -> Result<String> {
    let picture = || {
        findings
            .board
            .picture(&findings.winning)
            .ok_or_else(|| Error::bad_input("only a position in two dimensions has a figure"))
    };
    match format {
        Format::Text | Format::Brief => Ok(findings.text(format == Format::Text)),
        Format::Json => Ok(findings.json()),
        Format::Svg => picture().and_then(|(position, bites)| drawing::svg(&position, &bites, &findings.headline())),
        Format::Tikz => picture().and_then(|(position, bites)| drawing::tikz(&position, &bites, &findings.headline())),
    }
}

fn check_listable<B: Shown>(board: &B, moves: u64) -> Result<()> {
    let fits = |json| moves * to_json(&json).len() as u64 <= MAX_LISTED_BYTES;
    if fits(board.json()) {
        return Ok(());
    }
    let advice = match board.picture(&[]) {
        Some((position, _)) if B::GAME == Game::Chomp && fits(position.mirrored().json()) => {
            "Ask about the mirror image, which has fewer rows"
        }
        _ => "Ask for the winning moves alone",
    };
    Err(Error::bad_input(format!("a list of every move would pass 16 MiB, the limit. {advice}")))
}

/// A winning move if there is one; else the smallest bite, which leaves the opponent the most room to go wrong.
pub fn chosen_move<B: Shown>(board: &B, answer: &Answer<B::Move>) -> Option<Reply<B::Move>> {
    answer.moves.iter().max_by_key(|reply| (reply.outcome == Outcome::Loss, board.left_by(&reply.play).size())).cloned()
}

fn whole_game<B: Shown>(start: &B, look_up: impl Fn(&B) -> Result<Answer<B::Move>>) -> Result<Vec<Reply<B::Move>>> {
    let (mut board, mut line) = (start.clone(), Vec::new());
    while let Some(reply) = chosen_move(&board, &look_up(&board)?) {
        board = board.left_by(&reply.play);
        line.push(reply);
    }
    Ok(line)
}
