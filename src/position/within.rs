//! Counts and ranks the diagrams within a diagram, by first row, then second, and so on.

/// The most that are solved without a table.
pub const MAX_SUB_DIAGRAMS: u64 = 1_000_000_000;

/// How many there are, the empty one aside. It is exact up to 2^53, and takes time in proportion to the squares.
pub fn sub_diagrams(rows: &[u32]) -> f64 {
    // By a row's greatest length: the ways to fill it and the rows after it.
    let mut ways = vec![1.0];
    for &longest in rows.iter().rev() {
        ways.resize(longest as usize + 1, ways[ways.len() - 1]);
        (1..ways.len()).for_each(|length| ways[length] += ways[length - 1]);
        if ways[ways.len() - 1] == f64::INFINITY {
            break;
        }
    }
    ways[ways.len() - 1] - 1.0
}

/// A diagram's rank is the sum of `terms[row][length]`, and the first row's last term counts them all. `None` if that
/// would pass `most`.
pub fn rank_terms(rest: &[u32], most: usize) -> Option<Vec<Vec<usize>>> {
    let mut terms: Vec<Vec<usize>> = Vec::new();
    for &longest in rest.iter().rev() {
        let mut sums = vec![0];
        for length in 0..=longest as usize {
            let completions = terms.last().map_or(1, |next| next[(length + 1).min(next.len() - 1)]);
            sums.push(Some(sums[length] + completions).filter(|&sum| sum <= most)?);
        }
        terms.push(sums);
    }
    terms.reverse();
    Some(terms)
}
