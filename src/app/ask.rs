//! Reads the texts of positions, asks the oracle, and renders its answers. The command line and the server share it.

use super::render::endless;
use super::render::finite::Shown;
use crate::answer::{Oracle, Reach, known};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::{Answer, AnyBoard, Detail, Endless, Family, GamePosition, Play, notation};
use crate::table::map_all;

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
    pub detail: Detail,
    /// With every move: how the opponent answers each that fails.
    pub replies: bool,
    pub line: bool,
    /// By default, the table's.
    pub game: Option<Family>,
    /// If it is set, a list of every move that would be too long is left out, and no more moves than this are looked up.
    pub max_moves: Option<u64>,
}

enum Question {
    Finite(AnyBoard, Detail),
    Endless(Box<Endless>),
}

/// Answers each text, in order.
pub fn answer_all(
    texts: &[&str],
    request: Request,
    oracle: &Oracle<'_>,
    emit: &mut dyn FnMut(usize, Result<String>) -> Result<()>,
) -> Result<()> {
    /// Of rendered answers.
    const HELD_AT_ONCE: usize = 1 << 12;
    let family = request.game.unwrap_or_else(|| oracle.game());
    let lot_size = match request.detail == Detail::EveryMove || request.line {
        // The oracle keeps only the position that it solved last, and these come back to it for each move.
        true if oracle.reach > Reach::Stored => 1,
        // Lists of moves are long, so few are held at once.
        true => 16,
        false => texts.len().max(1),
    };
    let mut number = 0;
    for lot in texts.chunks(lot_size) {
        let questions = map_all(lot, |text| request.question(text, family));
        let finite = questions.iter().filter_map(|question| match question {
            Ok(Question::Finite(board, detail)) => Some((board, *detail)),
            _ => None,
        });
        let answers = oracle.answer_all(&Vec::from_iter(finite));
        let mut answers = answers.iter();
        for questions in questions.chunks(HELD_AT_ONCE) {
            let answer_to =
                |question| (question, matches!(question, &Ok(Question::Finite(..))).then(|| answers.next()).flatten());
            let render = |&(question, answer): &(&Result<Question>, Option<&Result<Answer<Play>>>)| match (
                question.as_ref().map_err(Error::clone)?,
                answer,
            ) {
                (Question::Endless(position), _) => request.endless(position),
                (Question::Finite(board, _), answer) => {
                    request.finite(board, answer.expect("each has an answer").as_ref().map_err(Error::clone)?, oracle)
                }
            };
            for rendered in map_all(&Vec::from_iter(questions.iter().map(answer_to)), render) {
                emit(number, rendered)?;
                number += 1;
            }
        }
    }
    Ok(())
}

pub fn answer(text: &str, request: Request, oracle: &Oracle<'_>) -> Result<String> {
    let mut only = String::new();
    answer_all(&[text], request, oracle, &mut |_, answer| answer.map(|answer| only = answer)).map(|()| only)
}

impl Request {
    fn question(self, text: &str, family: Family) -> Result<Question> {
        let written = notation::parse(text)?;
        if let Some(position) = Endless::new(&written) {
            return Ok(Question::Endless(position.into()));
        }
        let board = family.read(written)?;
        if let Some(limit) = self.max_moves.filter(|&limit| self.detail > Detail::Outcome && board.move_count() > limit)
        {
            if known::answer(&board, Detail::WinningMoves).is_some() {
                return Ok(Question::Finite(board, Detail::WinningMoves));
            }
            let message = format!("{} has more than {limit} moves, the limit here", board.label());
            return Err(Error::with_remedy(ErrorKind::BadInput, message, Remedy::UseCommandLine));
        }
        let is_too_long = self.detail == Detail::EveryMove && check_listable(&board).is_err();
        Ok(Question::Finite(board, if is_too_long { Detail::WinningMoves } else { self.detail }))
    }

    fn endless(self, position: &Endless) -> Result<String> {
        let render = match self.format {
            _ if self.game == Some(Family::Yucky) => return Err(Error::bad_input("yucky choccy has only finite bars")),
            Format::Json if !self.line => endless::json,
            Format::Csv if !self.line => endless::csv,
            Format::Text | Format::Brief if !self.line => endless::text,
            _ => return Err(Error::bad_input("an infinite position has no figure and no whole game")),
        };
        Ok(render(position, &position.answer()?, self.detail == Detail::Outcome))
    }

    fn finite(self, board: &AnyBoard, answer: &Answer<Play>, oracle: &Oracle<'_>) -> Result<String> {
        let detail = match self.detail {
            Detail::EveryMove => match check_listable(board) {
                Err(refusal) if self.max_moves.is_none() => return Err(refusal),
                Err(_) => Detail::WinningMoves,
                Ok(()) => answer.detail,
            },
            asked => asked,
        };
        let replies =
            if self.replies && detail == Detail::EveryMove { oracle.replies(board, answer)? } else { Vec::new() };
        let shown =
            Shown { board, answer, detail, replies, line: self.line.then(|| oracle.whole_game(board)).transpose()? };
        match self.format {
            Format::Text | Format::Brief => Ok(shown.text(self.format == Format::Text)),
            Format::Json => Ok(shown.json()),
            Format::Csv => Ok(shown.csv()),
            Format::Svg => shown.figure().map(|figure| figure.svg()),
            Format::Tikz => shown.figure()?.tikz(),
        }
    }
}

pub fn check_listable(board: &AnyBoard) -> Result<()> {
    let fits = |board: &dyn GamePosition| {
        board.move_count().saturating_mul(board.array().to_string().len() as u64 + 1) <= MAX_LISTED_BYTES
    };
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
