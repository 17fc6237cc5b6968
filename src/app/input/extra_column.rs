//! Spots a column of ids or of square counts in a file with no header.
//!
//! The first lines are held back for as long as they all fit one of those patterns. Most files clear themselves on
//! their first line.

/// If this many lines fit, the file is refused.
pub const ENOUGH: usize = 8;
/// At the end of a short file, this many are enough.
pub const ENOUGH_AT_END: usize = 2;

#[derive(Default)]
pub struct ExtraColumn {
    rows: Vec<Vec<u64>>,
}

impl ExtraColumn {
    /// Notes a line, and says whether the lines so far could still have such a column.
    pub fn persists(&mut self, position: &str) -> bool {
        let cells = position.split([',', ' ']).map(|cell| cell.parse::<u32>().map(u64::from));
        self.rows.push(cells.collect::<Result<_, _>>().unwrap_or_default());
        self.rows.iter().all(|row| row.len() > 1) && (self.counts_up() || self.has_sums())
    }

    fn counts_up(&self) -> bool {
        self.rows[0][0] <= 1 && self.rows.iter().zip(self.rows[0][0]..).all(|(row, id)| row[0] == id)
    }

    fn has_sums(&self) -> bool {
        let is_sum = |row: &Vec<u64>, cell: u64| 2 * cell == row.iter().sum::<u64>();
        self.rows.iter().all(|row| is_sum(row, row[0])) || self.rows.iter().all(|row| is_sum(row, row[row.len() - 1]))
    }

    /// What the column seems to be, unless the lines are just as likely to be plain positions, like 1,1 then 2,2.
    pub fn finding(&self) -> Option<&'static str> {
        if self.counts_up() && self.rows.iter().any(|row| row[0] < row[1]) {
            Some("the first column counts up, like ids")
        } else {
            (self.has_sums() && self.rows.iter().any(|row| row.len() > 2))
                .then_some("one column is the sum of the others, like a count of squares")
        }
    }
}
