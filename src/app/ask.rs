//! Turns the text of a position into its answer. The command line and the server share it.

use super::oracle::{Oracle, Solving};
use super::render::endless;
use super::render::finite::Findings;
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::{
    AnyBoard, Bite, DIAGRAMS, Endless, Family, GamePosition, Outcome, Play, Position, Source, Written, notation,
};
use crate::table::{Answer, Reply, Verdict, View};
use rayon::prelude::*;

/// A whole game takes time in the square of the number of moves.
pub const MAX_GAME_MOVES: usize = 4096;
/// So do the replies to every move.
const MAX_ANSWERED_MOVES: usize = 2000;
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
    /// With all moves: how the opponent answers each that fails.
    pub replies: bool,
    pub line: bool,
    /// By default, the table's.
    pub game: Option<Family>,
    pub outcome_only: bool,
    /// A position with more is refused before any is looked up.
    pub max_moves: u64,
}

/// Answers each text, in order. Plain positions of Chomp are looked up together.
pub fn answer_all(
    texts: &[&str],
    request: Request,
    oracle: &Oracle<'_>,
    emit: &mut dyn FnMut(usize, Result<String>) -> Result<()>,
) -> Result<()> {
    let written: Vec<Result<Written>> = texts.par_iter().map(|text| notation::parse(text)).collect();
    let table = || (oracle.table)().ok().map(|table| table.view());
    let view = written.iter().any(|written| plain(written, request).is_some()).then(table).flatten();
    let verdicts = look_up_plain(&written, request, view.as_deref());
    let answer_one = |(written, verdict): (Result<Written>, Option<Verdict>)| match (written?, verdict, &view) {
        (Written::Finite(position), Some(verdict), Some(view)) => {
            answer_found(position, verdict, view, request, oracle)
        }
        (written, ..) => answer(written, request, oracle),
    };

    let at_once = match request {
        // The oracle keeps only the position that it solved last, and these come back to it for each move.
        Request { replies: true, .. } | Request { line: true, .. } if oracle.solving != Solving::Nothing => 1,
        // Lists of moves are long, so few are held at once.
        Request { all_moves: true, .. } | Request { line: true, .. } => rayon::current_num_threads(),
        _ => 1 << 12,
    };
    let mut pending = written.into_iter().zip(verdicts);
    for first in (0..texts.len()).step_by(at_once) {
        let lot = Vec::from_iter(pending.by_ref().take(at_once));
        let answers: Vec<Result<String>> = lot.into_par_iter().map(answer_one).collect();
        (first..).zip(answers).try_for_each(|(number, answer)| emit(number, answer))?;
    }
    Ok(())
}

/// The position, if a bulk look-up can answer the request for it.
fn plain(written: &Result<Written>, request: Request) -> Option<&Position> {
    let Ok(Written::Finite(position)) = written else { return None };
    let is_asked_as_such = request.game.is_none_or(|family| family == DIAGRAMS.family);
    (is_asked_as_such && !request.line && position.squares() <= request.max_moves).then_some(position)
}

/// A verdict for each text that is plain and in the table.
fn look_up_plain(written: &[Result<Written>], request: Request, view: Option<&View>) -> Vec<Option<Verdict>> {
    let positions: Vec<&Position> = written.iter().filter_map(|written| plain(written, request)).collect();
    let mut verdicts = view.into_iter().flat_map(|view| view.look_up_all(&positions, !request.outcome_only));
    written.iter().map(|written| plain(written, request).and_then(|_| verdicts.next().flatten())).collect()
}

/// From a bulk look-up's verdict, unless the position's values call for a look-up of its own.
fn answer_found(
    position: Position,
    verdict: Verdict,
    view: &View,
    request: Request,
    oracle: &Oracle<'_>,
) -> Result<String> {
    let values = if request.outcome_only { Ok(None) } else { view.values_of(position.rows()) };
    let board = AnyBoard::Diagram(position);
    match values {
        Ok(values) if values.is_none_or(|values| !request.all_moves && values.outcome() == verdict.outcome) => {
            let winning = verdict.winning.into_iter().map(Bite::numbers).collect();
            let findings = from_moves(board, verdict.outcome, winning, Source::Table, request)?;
            render(&with_replies(Findings { values, ..findings }, request, oracle)?, request.format)
        }
        _ => answer_finite(board, request, oracle),
    }
}

/// For a position of which only the winning moves are at hand.
fn from_moves(
    board: AnyBoard,
    outcome: Outcome,
    winning: Vec<Play>,
    source: Source,
    request: Request,
) -> Result<Findings> {
    let all_moves = || {
        check_listable(&board, board.size() - 1)?;
        let moves = board.plays();
        let outcomes: Vec<_> = moves.iter().map(|play| Outcome::from_losing(winning.contains(play))).collect();
        Ok(Answer::from_outcomes(moves, outcomes).moves)
    };
    let moves = request.all_moves.then(all_moves).transpose()?;
    let winning = (!request.outcome_only).then_some(winning);
    Ok(Findings { board, outcome, source, winning, values: None, moves, replies: Vec::new(), line: None })
}

pub fn answer(written: Written, request: Request, oracle: &Oracle<'_>) -> Result<String> {
    if let Some(position) = Endless::new(&written) {
        return answer_endless(&position, request);
    }
    let family = request.game.unwrap_or_else(|| oracle.game());
    answer_finite(family.read(written)?, request, oracle)
}

fn answer_endless(position: &Endless, request: Request) -> Result<String> {
    request.game.unwrap_or_default().flat().game().check_has_endless()?;
    if matches!(request.format, Format::Svg | Format::Tikz) || request.line {
        return Err(Error::bad_input("an infinite position has no figure and no whole game"));
    }
    let render = match request.format {
        Format::Json => endless::json,
        Format::Csv => endless::csv,
        _ => endless::text,
    };
    Ok(render(position, &position.answer()?, request.outcome_only))
}

fn answer_finite(board: AnyBoard, request: Request, oracle: &Oracle<'_>) -> Result<String> {
    let moves = board.most_moves();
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
    let findings = Findings { source, line, moves: request.all_moves.then_some(answer.moves), ..findings };
    render(&with_replies(findings, request, oracle)?, request.format)
}

fn with_replies(findings: Findings, request: Request, oracle: &Oracle<'_>) -> Result<Findings> {
    let Some(moves) = findings.moves.as_ref().filter(|moves| request.replies && moves.len() <= MAX_ANSWERED_MOVES)
    else {
        return Ok(findings);
    };
    let reply_to = |tried: &Reply<Play>| {
        let left = findings.board.left_by(&tried.play);
        let answer = (tried.outcome == Outcome::Win).then(|| oracle.answer(&left)).transpose()?;
        Ok(answer.and_then(|answer| chosen_move(&left, &answer)).map(|reply| reply.play))
    };
    let replies = moves.iter().map(reply_to).collect::<Result<_>>()?;
    Ok(Findings { replies, ..findings })
}

fn render(findings: &Findings, format: Format) -> Result<String> {
    match format {
        Format::Text | Format::Brief => Ok(findings.text(format == Format::Text)),
        Format::Json => Ok(findings.json()),
        Format::Csv => Ok(findings.csv()),
        Format::Svg => findings.figure().map(|figure| figure.svg()),
        Format::Tikz => findings.figure()?.tikz(),
    }
}

pub fn check_listable(board: &AnyBoard, moves: u64) -> Result<()> {
    let fits = |board: &dyn GamePosition| moves * (board.array().to_string().len() as u64 + 1) <= MAX_LISTED_BYTES;
    if fits(board) {
        return Ok(());
    }
    let advice = if board.diagram().is_some_and(|diagram| fits(&diagram.mirrored())) {
        "Ask about the mirror image, which has fewer rows"
    } else {
        "Ask for the winning moves alone"
    };
    Err(Error::bad_input(format!("a list of every move would pass 16 MiB, the limit. {advice}")))
}

/// With values, best play. Without, a winning move if there is one; else the smallest bite that does not leave a
/// single line, which the opponent would win at once.
pub fn chosen_move(board: &AnyBoard, answer: &Answer<Play>) -> Option<Reply<Play>> {
    let appeal = |reply: &&Reply<Play>| {
        let left = board.left_by(&reply.play);
        (reply.outcome == Outcome::Loss, left.sides().iter().filter(|&&side| side > 1).count() > 1, left.size())
    };
    answer.best_move().or_else(|| answer.moves.iter().max_by_key(appeal)).cloned()
}

fn whole_game(start: &AnyBoard, look_up: impl Fn(&AnyBoard) -> Result<Answer<Play>>) -> Result<Vec<Reply<Play>>> {
    let mut board = start.clone();
    let mut line = Vec::new();
    while let Some(reply) = chosen_move(&board, &look_up(&board)?) {
        board = board.left_by(&reply.play);
        line.push(reply);
    }
    Ok(line)
}
