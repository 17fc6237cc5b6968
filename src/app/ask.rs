//! Turns the text of a position into its answer. The command line and the server share it.

use super::oracle::{Asked, Oracle};
use super::render::board::Shown;
use super::render::finite::Findings;
use super::render::{endless, to_json};
use crate::bound::Game;
use crate::endless::Endless;
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::position::notation::{self, Written};
use crate::position::{AnyBoard, Outcome, Position, Source, YuckyBar};
use crate::table::bulk::Verdict;
use crate::table::probe::{Answer, Reply};
use rayon::prelude::*;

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
    /// One row for each position, under a header
    Csv,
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
    pub outcome_only: bool,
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

/// Answers each text, in order. Plain positions of Chomp are looked up together.
pub fn answer_all(
    texts: &[&str],
    request: Request,
    oracle: &Oracle<'_>,
    emit: &mut dyn FnMut(usize, Result<String>) -> Result<()>,
) -> Result<()> {
    let written: Vec<Result<Written>> = texts.par_iter().map(|text| notation::parse(text)).collect();
    let is_plain = |position: &Position| {
        !request.line && request.game != Some(Game::Yucky) && position.squares() <= request.max_moves
    };
    let plain = |written| {
        if let &Ok(Written::Finite(ref position)) = written {
            Some(position).filter(|position| is_plain(position))
        } else {
            None
        }
    };
    let positions: Vec<&Position> = written.iter().filter_map(plain).collect();
    let view = (!positions.is_empty()).then(oracle.table).and_then(Result::ok).map(|table| table.view());
    let mut verdicts = view.iter().flat_map(|view| view.look_up_all(&positions, !request.outcome_only));
    let verdicts: Vec<Option<Verdict>> =
        written.iter().map(|written| plain(written).and_then(|_| verdicts.next().flatten())).collect();
    let answer = |(written, verdict): (Result<Written>, Option<Verdict>)| match (written?, verdict.zip(view.as_ref())) {
        (Written::Finite(position), Some((verdict, view))) => {
            let values = if request.outcome_only { Ok(None) } else { view.values_of(position.rows()) };
            match values {
                Ok(values) if values.is_none_or(|values| !request.all_moves && values.outcome() == verdict.outcome) => {
                    let findings = from_moves(position, verdict.outcome, verdict.winning, Source::Table, request)?;
                    render(&Findings { values, ..findings }, request.format)
                }
                _ => answer_finite(position, request, oracle),
            }
        }
        (written, _) => answer(written, request, oracle),
    };
    // Lists of moves are long, so few are held at once.
    let at_once = if request.all_moves || request.line { rayon::current_num_threads() } else { 1 << 12 };
    let (mut pending, mut done) = (written.into_iter().zip(verdicts), 0);
    while done < texts.len() {
        let answers: Vec<Result<String>> =
            Vec::from_iter(pending.by_ref().take(at_once)).into_par_iter().map(answer).collect();
        for answer in answers {
            emit(done, answer)?;
            done += 1;
        }
    }
    Ok(())
}

/// For a position of which only the winning moves are at hand.
fn from_moves<B: Shown>(
    board: B,
    outcome: Outcome,
    winning: Vec<B::Move>,
    source: Source,
    request: Request,
) -> Result<Findings<B>> {
    let all_moves = || {
        check_listable(&board, board.size() - 1)?;
        let moves = board.moves();
        let outcomes: Vec<_> = moves.iter().map(|play| Outcome::from_losing(winning.contains(play))).collect();
        Ok(Answer::from_outcomes(moves, outcomes).moves)
    };
    let moves = request.all_moves.then(all_moves).transpose()?;
    let winning = (!request.outcome_only).then_some(winning);
    Ok(Findings { board, outcome, source, winning, values: None, moves, line: None })
}

pub fn answer(written: Written, request: Request, oracle: &Oracle<'_>) -> Result<String> {
    if let Some(position) = Endless::new(&written) {
        return answer_endless(&position, request);
    }
    match board_of(written, request.game.unwrap_or_else(|| oracle.game()))? {
        AnyBoard::Diagram(position) => answer_finite(position, request, oracle),
        AnyBoard::Solid(solid) => answer_finite(solid, request, oracle),
        AnyBoard::Yucky(bar) => answer_finite(bar, request, oracle),
    }
}

fn answer_endless(position: &Endless, request: Request) -> Result<String> {
    if request.game == Some(Game::Yucky) {
        return Err(Error::bad_input("this is infinite Chomp, but yucky choccy has only finite bars"));
    } else if matches!(request.format, Format::Svg | Format::Tikz) || request.line {
        return Err(Error::bad_input("an infinite position has no figure and no whole game"));
    }
    let render = match request.format {
        Format::Json => endless::json,
        Format::Csv => endless::csv,
        _ => endless::text,
    };
    Ok(render(position, &position.answer()?, request.outcome_only))
}

fn answer_finite<B: Shown + Asked>(board: B, request: Request, oracle: &Oracle<'_>) -> Result<String> {
    let moves = if B::GAME == Game::Yucky { board.sides().into_iter().map(u64::from).sum() } else { board.size() };
    if let Some((winning, source)) = (!request.line).then(|| oracle.known(&board)).flatten() {
        // It is answered at any size, and only the list of every move is then left out.
        let request = Request { all_moves: request.all_moves && moves <= request.max_moves, ..request };
        return render(
            &from_moves(board, Outcome::from_losing(winning.is_empty()), winning, source, request)?,
            request.format,
        );
    } else if request.outcome_only {
        let (outcome, source) = oracle.outcome(&board)?;
        return render(&from_moves(board, outcome, Vec::new(), source, request)?, request.format);
    } else if moves > request.max_moves {
        let message = format!("{} has more than {} moves, the limit here", board.label(), request.max_moves);
        return Err(Error::with_remedy(ErrorKind::BadInput, message, Remedy::UseCommandLine));
    }
    let (answer, source) = oracle.sourced(&board)?;
    if request.line && answer.moves.len() > MAX_GAME_MOVES {
        return Err(Error::bad_input(format!(
            "a whole game is listed only from a position with up to {MAX_GAME_MOVES} moves"
        )));
    } else if request.all_moves {
        check_listable(&board, answer.moves.len() as u64)?;
    }
    let line = request.line.then(|| whole_game(&board, |board| oracle.answer(board))).transpose()?;
    let findings = Findings::of(board, &answer);
    render(&Findings { source, line, moves: request.all_moves.then_some(answer.moves), ..findings }, request.format)
}

fn render<B: Shown>(findings: &Findings<B>, format: Format) -> Result<String> {
    match format {
        Format::Text | Format::Brief => Ok(findings.text(format == Format::Text)),
        Format::Json => Ok(findings.json()),
        Format::Csv => Ok(findings.csv()),
        Format::Svg => findings.figure().map(|figure| figure.svg()),
        Format::Tikz => findings.figure()?.tikz(),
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

/// With values, best play. Without, a winning move if there is one; else the smallest bite that does not leave a
/// single line, which the opponent would win at once.
pub fn chosen_move<B: Shown>(board: &B, answer: &Answer<B::Move>) -> Option<Reply<B::Move>> {
    let appeal = |reply: &&Reply<B::Move>| {
        let left = board.left_by(&reply.play);
        (reply.outcome == Outcome::Loss, left.sides().iter().filter(|&&side| side > 1).count() > 1, left.size())
    };
    answer.best_move().or_else(|| answer.moves.iter().max_by_key(appeal)).cloned()
}

fn whole_game<B: Shown>(start: &B, look_up: impl Fn(&B) -> Result<Answer<B::Move>>) -> Result<Vec<Reply<B::Move>>> {
    let (mut board, mut line) = (start.clone(), Vec::new());
    while let Some(reply) = chosen_move(&board, &look_up(&board)?) {
        board = board.left_by(&reply.play);
        line.push(reply);
    }
    Ok(line)
}
