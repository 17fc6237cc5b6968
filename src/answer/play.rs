//! Picks moves, and follows a game. That needs every position on the way, which only a table or a solving has.

use super::Oracle;
use crate::error::{Error, Result};
use crate::game::{Answer, AnyBoard, Detail, GamePosition, Outcome, Play, Reply, Source};

/// A whole game takes time in the square of the number of moves.
const MAX_GAME_MOVES: u64 = 4096;
/// So do the replies to every move.
const MAX_ANSWERED_MOVES: usize = 2000;

pub fn check_game_length(start: &AnyBoard) -> Result<()> {
    if start.move_count() <= MAX_GAME_MOVES {
        return Ok(());
    }
    Err(Error::bad_input(format!(
        "a game may start with at most {MAX_GAME_MOVES} possible moves. Choose a smaller position"
    )))
}

/// With values, best play. Without, a winning move if there is one; else the smallest bite that does not leave a
/// single line, which the opponent would win at once.
pub fn chosen_move(board: &AnyBoard, answer: &Answer<Play>) -> Option<Reply<Play>> {
    let appeal = |reply: &&Reply<Play>| {
        let left = board.left_by(&reply.play);
        (left.sides().iter().filter(|&&side| side > 1).count() > 1, left.size())
    };
    let candidates =
        answer.moves.iter().filter(|reply| reply.outcome == Outcome::Loss || answer.outcome == Outcome::Loss);
    answer.best_move().or_else(|| candidates.max_by_key(appeal)).cloned()
}

impl Oracle<'_> {
    /// For a position in a game. All that follow a solved one are answered by that one solving.
    pub fn in_game(&self, board: &AnyBoard) -> Result<Answer<Play>> {
        self.all_in_game(&[(board, Detail::EveryMove)]).swap_remove(0)
    }

    fn all_in_game(&self, questions: &[(&AnyBoard, Detail)]) -> Vec<Result<Answer<Play>>> {
        self.stored_or(questions, |board, _| {
            let earlier = crate::system::lock(&self.solved).as_ref().and_then(|solved| solved.answer(board));
            earlier.map_or_else(|| self.solve(board, self.solves_values_of(board)), |answer| Ok(Some(answer)))
        })
    }

    /// Each move is from what the last one left.
    pub fn whole_game(&self, start: &AnyBoard) -> Result<Vec<Reply<Play>>> {
        check_game_length(start)?;
        let mut board = start.clone();
        let mut line = Vec::new();
        while let Some(reply) = chosen_move(&board, &self.in_game(&board)?) {
            board = board.left_by(&reply.play);
            line.push(reply);
        }
        Ok(line)
    }

    /// For each of an answer's moves that fails, how the opponent wins. Empty if that is not known, or would take long.
    pub fn replies(&self, board: &AnyBoard, answer: &Answer<Play>) -> Result<Vec<Option<Play>>> {
        if answer.moves.len() > MAX_ANSWERED_MOVES || !matches!(answer.source, Source::Table | Source::Solved) {
            return Ok(Vec::new());
        }
        let detail = if answer.values.is_some() { Detail::EveryMove } else { Detail::WinningMoves };
        let children = Vec::from_iter(answer.moves.iter().map(|tried| board.left_by(&tried.play)));
        let answers = self.all_in_game(&Vec::from_iter(children.iter().map(|child| (child, detail))));
        let reply = |(child, answer): (&AnyBoard, Result<Answer<Play>>)| {
            let winner = Some(answer?).filter(|answer| answer.outcome == Outcome::Win);
            Ok(winner.and_then(|answer| chosen_move(child, &answer)).map(|reply| reply.play))
        };
        children.iter().zip(answers).map(reply).collect()
    }
}
