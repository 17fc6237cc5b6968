//! Counts and numbers the diagrams within a diagram, by first row, then second, and so on.
//!
//! A *serial* is a diagram's number in a list. The solvers that work in this order all take theirs from here.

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

/// A diagram's serial is the sum of `terms[row][length]`, and the first row's last term counts them all. `None` if that
/// would pass `most`.
pub fn serial_terms(rest: &[u32], most: usize) -> Option<Vec<Vec<usize>>> {
    let mut terms: Vec<Vec<usize>> = Vec::new();
    for &longest in rest.iter().rev() {
        let mut sums = vec![0];
        for length in 0..=longest as usize {
            let completions = terms.last().map_or(1_usize, |next| next[(length + 1).min(next.len() - 1)]);
            sums.push(Some(completions.saturating_add(sums[length])).filter(|&sum| sum <= most)?);
        }
        terms.push(sums);
    }
    terms.reverse();
    Some(terms)
}

/// Goes through the diagrams within one in order of their serials, from the empty one.
pub struct Walk<'a> {
    whole: &'a [u32],
    terms: &'a [Vec<usize>],
    pub rows: Vec<u32>,
    pub serial: usize,
}

impl<'a> Walk<'a> {
    pub fn new(whole: &'a [u32], terms: &'a [Vec<usize>]) -> Self {
        Self { whole, terms, rows: vec![0; whole.len()], serial: 0 }
    }

    /// Returns false after the whole.
    pub fn advance(&mut self) -> bool {
        let rows = &mut self.rows;
        let filled = rows.partition_point(|&length| length > 0);
        let can_grow = |&row: &usize| rows[row] < self.whole[row] && (row == 0 || rows[row] < rows[row - 1]);
        let Some(grown) = (0..rows.len().min(filled + 1)).rfind(can_grow) else { return false };
        rows[grown] += 1;
        rows[grown + 1..filled.max(grown + 1)].fill(0);
        self.serial += 1;
        true
    }

    /// Visits the serial of what each bite leaves, the poison's included, with the bite's row and the length that it
    /// keeps. Rows are counted from 0.
    #[inline(always)]
    pub fn each_child(&self, mut visit: impl FnMut(usize, usize, u32)) {
        let mut longer = self.rows.len();
        for kept in 0..self.rows.first().copied().unwrap_or(0) {
            longer = self.rows[..longer].partition_point(|&length| length > kept);
            let mut child = self.serial;
            for row in (0..longer).rev() {
                child -= self.terms[row][self.rows[row] as usize] - self.terms[row][kept as usize];
                visit(child, row, kept);
            }
        }
    }
}
