//! Slow, plain solvers that share no code with the product.

use std::collections::{BTreeSet, HashMap};

pub type Rows = Vec<u32>;

/// Every position within the limits, fewest squares first.
pub fn positions(max_rows: usize, max_cols: u32, max_squares: u32) -> Vec<Rows> {
    let mut all: Vec<Rows> = vec![vec![]];
    let mut next = 0;
    while next < all.len() {
        let rows = all[next].clone();
        let longest = rows.last().copied().unwrap_or(max_cols).min(max_squares - squares(&rows));
        if rows.len() < max_rows {
            all.extend((1..=longest).map(|length| [&rows[..], &[length]].concat()));
        }
        next += 1;
    }
    all.sort_by_key(|rows| squares(rows));
    all.split_off(1)
}

pub fn squares(rows: &[u32]) -> u32 {
    rows.iter().sum()
}

pub fn bite(rows: &[u32], (row, col): (u32, u32)) -> Rows {
    let cut = |(number, &length): (u32, &u32)| if number >= row { length.min(col - 1) } else { length };
    (1..).zip(rows).map(cut).filter(|&length| length > 0).collect()
}

#[derive(Default)]
pub struct Solver(HashMap<Rows, Vec<(u32, u32)>>);

impl Solver {
    pub fn winning_moves(&mut self, rows: &[u32]) -> Vec<(u32, u32)> {
        if let Some(known) = self.0.get(rows) {
            return known.clone();
        }
        let mut moves = Vec::new();
        for (row, &length) in (1..).zip(rows) {
            for col in 1..=length {
                if (row, col) != (1, 1) && self.loses(&bite(rows, (row, col))) {
                    moves.push((row, col));
                }
            }
        }
        self.0.insert(rows.to_vec(), moves.clone());
        moves
    }

    pub fn loses(&mut self, rows: &[u32]) -> bool {
        self.0.get(rows).map(Vec::is_empty).unwrap_or_else(|| self.winning_moves(rows).is_empty())
    }
}

pub type Cells = BTreeSet<Vec<u32>>;

/// Every position within a box of any dimension, with its winning bites.
pub fn solve_box(sides: &[u32]) -> HashMap<Cells, Vec<Vec<u32>>> {
    fn solve(cells: &Cells, solved: &mut HashMap<Cells, Vec<Vec<u32>>>) -> bool {
        if !solved.contains_key(cells) {
            let after = |bite: &Vec<u32>| {
                cells.iter().filter(|cell| cell.iter().zip(bite).any(|(c, b)| c < b)).cloned().collect()
            };
            let moves = cells.iter().skip(1).filter(|bite| solve(&after(bite), solved)).cloned().collect();
            solved.insert(cells.clone(), moves);
        }
        solved[cells].is_empty()
    }
    let mut cells = Cells::from([vec![]]);
    for &side in sides {
        cells = cells.iter().flat_map(|cell| (1..=side).map(move |at| [&cell[..], &[at]].concat())).collect();
    }
    let mut solved = HashMap::new();
    solve(&cells, &mut solved);
    solved
}
