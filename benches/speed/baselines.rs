//! The plain solvers that speed is measured against. Each returns how many positions there are, and how many lose.

use std::collections::HashMap;

/// Visits a box's diagrams by first row, then second, and so on, with the ranks of each one's children.
///
/// A bite lowers the rank by a sum over the rows that it cuts. That is kept as a running sum for each column, from the
/// last row down, so a child's rank is one subtraction.
struct Walk {
    /// By row, then length: that row's part of a rank.
    terms: Vec<Vec<u32>>,
    lengths: Vec<usize>,
    sums: Vec<u32>,
    rank: usize,
    count: usize,
}

impl Walk {
    fn new(rows: usize, cols: usize) -> Self {
        let choose = |n: usize, k: usize| (0..k).fold(1, |product, i| product * n.saturating_sub(i) / (i + 1));
        let of_row = |row| (0..=cols).map(|length| choose(length + rows - 1 - row, rows - row) as u32).collect();
        let terms = (0..rows).map(of_row).collect();
        Self { terms, lengths: vec![0; rows], sums: vec![0; cols], rank: 0, count: choose(rows + cols, rows) }
    }

    fn advance(&mut self) -> bool {
        let lengths = &mut self.lengths;
        let grown = (1..lengths.len()).rfind(|&row| lengths[row] < lengths[row - 1]).unwrap_or(0);
        lengths[grown] += 1;
        lengths[grown + 1..].fill(0);
        self.rank += 1;
        self.rank < self.count
    }

    /// Stops at the first child for which `visit` is true, and says whether there was one.
    #[inline]
    fn any_child(&mut self, mut visit: impl FnMut(usize) -> bool) -> bool {
        let sums = &mut self.sums;
        sums[..self.lengths[0]].fill(0);
        self.lengths.iter().zip(&self.terms).rev().any(|(&length, terms)| {
            sums[..length].iter_mut().zip(terms).for_each(|(sum, kept)| *sum += terms[length] - kept);
            sums[..length].iter().any(|&sum| visit(self.rank - sum as usize))
        })
    }
}

/// On one thread: looks each child up, and stops at the first that loses.
pub fn plain_bits(rows: usize, cols: usize) -> (usize, usize) {
    let mut walk = Walk::new(rows, cols);
    // The empty board, at rank 0, is won by whoever faces it.
    let mut losing = vec![0_u64; walk.count.div_ceil(64)];
    while walk.advance() {
        let wins = walk.any_child(|child| losing[child / 64] >> (child % 64) & 1 == 1);
        losing[walk.rank / 64] |= u64::from(!wins) << (walk.rank % 64);
    }
    (walk.count - 1, losing.iter().map(|word| word.count_ones() as usize).sum())
}

/// On one thread: Grundy values and distances, for a box of under 255 squares.
pub fn plain_values(rows: usize, cols: usize) -> (usize, usize) {
    let mut walk = Walk::new(rows, cols);
    // A value, and an appeal that is greatest for the quickest loss, then the slowest win. The empty board has neither.
    let mut cells = vec![[u8::MAX, 0]; walk.count];
    while walk.advance() {
        let mut reached = [false; 256];
        let mut best = 0;
        walk.any_child(|child| {
            let [grundy, appeal] = cells[child];
            reached[usize::from(grundy)] = true;
            best = best.max(appeal);
            false
        });
        let grundy = reached.iter().take_while(|&&is_reached| is_reached).count() as u8;
        cells[walk.rank] = [grundy, if grundy == 0 { u8::MAX - best } else { u8::MAX - best + 1 }];
    }
    (walk.count - 1, cells.iter().filter(|cell| cell[0] == 0).count())
}

/// Recursion over every bite, with a hash map of heights, for a box in three dimensions.
pub fn naive_solid([rows, cols, height]: [usize; 3]) -> (usize, usize) {
    fn loses(heights: Vec<u8>, cols: usize, known: &mut HashMap<Vec<u8>, bool>) -> bool {
        if let Some(&answer) = known.get(&heights) {
            return answer;
        }
        let mut answer = true;
        for (place, kept) in
            (0..heights.len()).flat_map(|place| (0..heights[place]).map(move |kept| (place, kept))).skip(1)
        {
            let cut = |(other, &height): (usize, &u8)| {
                if other >= place && other % cols >= place % cols { kept.min(height) } else { height }
            };
            answer &= !loses(heights.iter().enumerate().map(cut).collect(), cols, known);
        }
        known.insert(heights, answer);
        answer
    }
    let mut known = HashMap::new();
    loses(vec![height as u8; rows * cols], cols, &mut known);
    (known.len(), known.values().filter(|&&loses| loses).count())
}
