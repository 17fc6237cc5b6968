//! A small position's game tree, with equal positions merged, solved by backward induction.

use crate::error::{Error, Result};
use crate::position::Board;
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
    /// Always a later node.
    pub to: usize,
    pub wins: bool,
}

impl Node {
    pub fn letter(&self) -> char {
        if self.loses { 'L' } else { 'W' }
    }
}

/// The nodes, largest first. With `pruned`, a winner plays only winning moves.
pub fn build<B: Board + Ord>(
    root: &B,
    pruned: bool,
    move_label: fn(&B::Move) -> String,
    rows: fn(&B) -> Vec<u32>,
) -> Result<Vec<Node>> {
    let too_large = || {
        Error::bad_input(format!(
            "the tree of {} has more than {MAX_POSITIONS} positions, which is the limit. Choose a smaller position",
            root.label()
        ))
    };
    let after = |board: &B, play: &B::Move| board.play(play).expect("it is one of the moves");
    let key = |board: &B| (std::cmp::Reverse(board.size()), board.clone());
    // Every move leaves a different position, so this many squares settle it without listing them.
    if root.size() > (MAX_POSITIONS * MAX_POSITIONS) as u64 || root.moves().len() >= MAX_POSITIONS {
        return Err(too_large());
    }
    let (mut loses, mut unseen) = (BTreeMap::from([(key(root), false)]), vec![root.clone()]);
    while let Some(board) = unseen.pop() {
        let children = board.moves().into_iter().map(|play| after(&board, &play));
        unseen.extend(children.filter(|child| loses.insert(key(child), false).is_none()));
        if loses.len() > MAX_POSITIONS {
            return Err(too_large());
        }
    }
    let mut boards: Vec<B> = loses.keys().map(|(_, board)| board.clone()).collect();
    for board in boards.iter().rev() {
        let has_winner = board.moves().iter().any(|play| loses[&key(&after(board, play))]);
        loses.insert(key(board), !has_winner);
    }
    let kept_moves = |board: &B| {
        let all = board.moves().into_iter().map(|play| (move_label(&play), key(&after(board, &play))));
        all.filter(|(_, child)| !pruned || loses[&key(board)] || loses[child]).collect::<Vec<_>>()
    };
    let mut reached = std::collections::BTreeSet::from([key(root)]);
    boards.retain(|board| {
        let is_reached = reached.contains(&key(board));
        if is_reached {
            reached.extend(kept_moves(board).into_iter().map(|(_, child)| child));
        }
        is_reached
    });
    let numbers: BTreeMap<_, usize> = reached.into_iter().zip(0..).collect();
    let node = |board: &B| Node {
        label: board.label(),
        squares: board.size(),
        rows: rows(board),
        loses: loses[&key(board)],
        edges: kept_moves(board)
            .into_iter()
            .map(|(label, child)| Edge { label, to: numbers[&child], wins: loses[&child] })
            .collect(),
    };
    Ok(boards.iter().map(node).collect())
}
