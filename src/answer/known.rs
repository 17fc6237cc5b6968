//! Answers from lists of bars: a bar itself, and what one bite leaves of it.

use crate::atlas::{Atlas, Bar, Sides, published, theorems};
use crate::game::{Answer, AnyBoard, Bite, Detail, Evidence, GamePosition, Outcome, Play, Source, is_near_bar};

/// Of a bar with more, only the winning moves are listed.
const MOST_LISTED_MOVES: u64 = 250_000;

/// By a theorem, or as published.
pub fn answer(board: &AnyBoard, detail: Detail) -> Option<Answer<Play>> {
    from_bar(board, detail, |sides| match theorems::bar(sides) {
        Some(bar) => Some((bar, Source::Theorem, Evidence::Theorem)),
        None => Some((published::bar(sides)?, Source::Published, published::atlas().check(sides)?)),
    })
}

pub fn from_atlas(atlas: &Atlas, board: &AnyBoard, detail: Detail) -> Option<Answer<Play>> {
    from_bar(board, detail, |sides| Some((atlas.get(sides)?.clone(), Source::Search, atlas.check(sides)?)))
}

fn from_bar(
    board: &AnyBoard,
    detail: Detail,
    find: impl Fn(Sides) -> Option<(Bar, Source, Evidence)>,
) -> Option<Answer<Play>> {
    let position = board.diagram().filter(|position| is_near_bar(position.rows()))?;
    let [rows, cols] = [position.height(), position.width()];
    let (bar, source, check) = find([rows.min(cols), rows.max(cols)])?;
    let mut winning =
        Vec::from_iter(bar.bites()?.into_iter().map(|bite| if rows > cols { bite.mirrored() } else { bite }));
    winning.sort_unstable();
    let bitten = position.rows().iter().position(|&length| length < cols);
    let answer = match bitten.map(|row| Bite { row: row as u32 + 1, col: position.rows()[row] + 1 }) {
        None => Answer::of_winning_moves(winning.into_iter().map(Bite::numbers), source),
        Some(bite) if winning.contains(&bite) => Answer::of_winning_moves([], source),
        // A bar's list is complete, so any other bite leaves a win. But it does not say by which moves.
        Some(_) if detail == Detail::Outcome => Answer::of_outcome(Outcome::Win, source),
        Some(_) => return None,
    };
    let lists_all = detail == Detail::EveryMove && board.move_count() <= MOST_LISTED_MOVES;
    Some(Answer { check, ..if lists_all { answer.with_every_move(board.plays()) } else { answer } })
}
