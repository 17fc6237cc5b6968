//! A small position's game tree, with equal positions merged.

use crate::answer::solving::Solved;
use crate::error::{Error, Result};
use crate::game::{AnyBoard, Array, Game, GamePosition, Outcome};
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub const MAX_POSITIONS: usize = 1000;

pub struct Node {
    pub label: String,
    pub squares: u64,
    /// As a diagram.
    pub rows: Vec<u32>,
    pub loses: bool,
    pub edges: Vec<Edge>,
}

pub struct Edge {
    pub label: String,
    /// False if the label is the same for all moves, and only what they leave tells them apart.
    pub is_named: bool,
    /// Always a later node.
    pub to: usize,
    pub wins: bool,
}

impl Node {
    pub fn letter(&self) -> char {
        if self.loses { 'L' } else { 'W' }
    }
}

/// Sorts the largest first.
type Key = (Reverse<u64>, Array);

fn key(board: &AnyBoard) -> Key {
    (Reverse(board.size()), board.array())
}

/// The nodes, largest first. With `pruned`, a winner plays only winning moves.
pub fn build(root: &AnyBoard, pruned: bool) -> Result<Vec<Node>> {
    check_size(root)?;
    let solved = Solved::new(root, false, u64::MAX, &())?;
    let game = root.kind().game();

    // A move leads to a later key, so each node is whole by the time that it is the first.
    let mut waiting = BTreeMap::from([(key(root), root.clone())]);
    let mut numbers = BTreeMap::new();
    let mut found = Vec::new();
    while let Some((own_key, board)) = waiting.pop_first() {
        let mut answer = solved.answer(&board).expect("a move stays within the position");
        let loses = answer.outcome == Outcome::Loss;
        answer.moves.retain(|reply| !pruned || loses || reply.outcome == Outcome::Loss);
        waiting.extend(answer.moves.iter().map(|reply| board.left_by(&reply.play)).map(|child| (key(&child), child)));
        numbers.insert(own_key, found.len());
        found.push((board, answer));
    }

    let nodes = found.iter().map(|(board, answer)| {
        let edges = answer.moves.iter().map(|reply| Edge {
            label: game.label(&reply.play),
            is_named: game != Game::Yucky,
            to: numbers[&key(&board.left_by(&reply.play))],
            wins: reply.outcome == Outcome::Loss,
        });
        Node {
            label: board.label(),
            squares: board.size(),
            rows: board.picture().map_or_else(Vec::new, |picture| picture.rows().to_vec()),
            loses: answer.outcome == Outcome::Loss,
            edges: edges.collect(),
        }
    });
    Ok(nodes.collect())
}

fn check_size(root: &AnyBoard) -> Result<()> {
    // Every move leaves a different position, so this many squares settle it without listing them.
    let mut is_small = root.size() <= (MAX_POSITIONS * MAX_POSITIONS) as u64 && root.plays().len() < MAX_POSITIONS;
    let mut seen = std::collections::BTreeSet::from([key(root)]);
    let mut unvisited = vec![root.clone()];
    while let Some(board) = unvisited.pop().filter(|_| is_small) {
        let children = board.plays().into_iter().map(|play| board.left_by(&play));
        unvisited.extend(children.filter(|child| seen.insert(key(child))));
        is_small = seen.len() <= MAX_POSITIONS;
    }
    if is_small {
        return Ok(());
    }
    Err(Error::bad_input(format!(
        "the tree of {} has more than {MAX_POSITIONS} positions, which is the limit. Choose a smaller position",
        root.label()
    )))
}
