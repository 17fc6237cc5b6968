//! Watches a file with no header for signs that its numbers are not the lengths of rows.

/// If this many lines fit a pattern, the file is refused.
const ENOUGH: u64 = 8;

/// The patterns that every line so far fits.
pub struct ExtraColumn {
    lines: u64,
    /// What the first column has next, if it counts up from 0 or 1.
    next_id: Option<u64>,
    /// The first column, and the last, is the sum of the others.
    is_sum: [bool; 2],
    has_three_columns: bool,
}

impl ExtraColumn {
    pub fn new() -> Self {
        Self { lines: 0, next_id: None, is_sum: [true; 2], has_three_columns: false }
    }

    /// Notes a line's position. Returns what shows that its numbers are no rows.
    pub fn finding(&mut self, position: &str) -> Option<&'static str> {
        let cells = position.as_bytes().split(|byte| b", ".contains(byte)).filter(|cell| !cell.is_empty());
        let numbers = cells.map(|cell| str::from_utf8(cell).ok()?.parse::<u32>().ok().map(u64::from));
        let has_pattern = self.next_id.is_some() || self.is_sum.contains(&true);
        // Most lines show within a few numbers that they fall.
        if !has_pattern && !numbers.clone().filter(|&number| number != Some(0)).is_sorted() {
            return None;
        }
        let numbers = numbers.collect::<Option<Vec<u64>>>().unwrap_or_default();
        self.lines += 1;
        let [first, second, ..] = numbers[..] else {
            (self.next_id, self.is_sum) = (None, [false; 2]);
            return None;
        };
        let counts_up = if self.lines == 1 { first <= 1 } else { self.next_id == Some(first) };
        self.next_id = counts_up.then_some(first + 1);
        let total: u64 = numbers.iter().sum();
        self.is_sum = [self.is_sum[0] && 2 * first == total, self.is_sum[1] && 2 * numbers[numbers.len() - 1] == total];
        self.has_three_columns |= numbers.len() > 2;
        let filled = &numbers[..numbers.iter().rposition(|&number| number > 0).map_or(0, |last| last + 1)];
        if counts_up && first < second {
            Some("its first number could be an id, or a row's length")
        } else if filled.is_sorted() && filled.first() < filled.last() {
            Some("its numbers rise, so they could be a bar's sides, or rows from the shortest")
        } else {
            self.of_sums(ENOUGH)
        }
    }

    /// In a short file, two lines are enough.
    pub fn finding_at_end(&self) -> Option<&'static str> {
        self.of_sums(2)
    }

    fn of_sums(&self, least_lines: u64) -> Option<&'static str> {
        let fits = self.lines >= least_lines && self.has_three_columns && self.is_sum.contains(&true);
        fits.then_some("in every line up to here one column is the sum of the others, like a count of squares")
    }
}
