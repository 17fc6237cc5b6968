//! The bars whose winning moves are proved at any size.

use super::bar::{Bar, Sides};

/// Gale's strategies: the only winning move of a bar of one row, of two rows, or that is square.
pub fn bar(sides @ [rows, cols]: Sides) -> Option<Bar> {
    let moves = match rows {
        1 if cols == 1 => vec![],
        1 => vec![vec![1, 2]],
        2 => vec![vec![2, cols]],
        _ if rows == cols => vec![vec![2, 2]],
        _ => return None,
    };
    Some(Bar::new(&sides, moves))
}

/// Sheiner (arXiv 2605.23837) proves that a bar of three rows has exactly one winning move, but not which.
pub fn has_one_move([rows, _]: Sides) -> bool {
    rows == 3
}
