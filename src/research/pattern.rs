//! A pattern of row lengths, and the losses that match it.

use crate::error::{Error, Result};
use crate::game::{Detail, Outcome, Position};
use crate::table::View;
use crate::text::{joined, quoted};
use std::ops::RangeInclusive;

const MAX_ROWS: usize = 1000;
/// The positions that are looked up together.
const BATCH: usize = 1 << 16;

/// A length for each row, or `None` for any, even 0. The rows beyond are empty.
#[derive(Clone)]
pub struct Pattern(Vec<Option<u32>>);

impl std::str::FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refusal =
            |cause: &str| Error::bad_input(format!("{} is not a pattern such as 13,13,*,*: {cause}", quoted(text)));
        let cells = text.split(|symbol: char| symbol.is_whitespace() || ",;[]()".contains(symbol));
        let row = |cell: &str| match cell {
            "*" | "?" | "_" => Ok(None),
            _ => cell.parse().map(Some).map_err(|_| refusal("each row is a whole number or a star")),
        };
        let rows = cells.filter(|cell| !cell.is_empty()).map(row).collect::<Result<Vec<_>>>()?;
        if !(1..=MAX_ROWS).contains(&rows.len()) {
            return Err(refusal(&format!("it must have from 1 to {MAX_ROWS} rows")));
        } else if !rows.iter().flatten().rev().is_sorted() {
            return Err(refusal("a row may not be longer than one before it"));
        }
        Ok(Self(rows))
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&joined(self.0.iter().map(|row| row.map_or("*".into(), |length| length.to_string())), ","))
    }
}

impl Pattern {
    pub fn matches(&self, rows: &[u32]) -> bool {
        let has_length =
            |(at, wanted): (usize, &Option<u32>)| wanted.is_none_or(|wanted| wanted == *rows.get(at).unwrap_or(&0));
        rows.len() <= self.0.len() && self.0.iter().enumerate().all(has_length)
    }

    /// The most rows and columns of a match. The columns are `None` if nothing limits them.
    pub fn sides(&self) -> (u32, Option<u32>) {
        (self.0.iter().take_while(|&&row| row != Some(0)).count() as u32, self.0[0])
    }

    /// The positions that match, within some rows and columns.
    pub fn within(&self, [most_rows, most_cols]: [u32; 2]) -> Matches {
        let mut lengths = vec![0..=0; self.0.len()];
        let mut most = most_cols;
        for (at, row) in self.0.iter().enumerate() {
            most = if at < most_rows as usize { most.min(row.unwrap_or(most)) } else { 0 };
            lengths[at] = self.0[at..].iter().flatten().next().copied().unwrap_or(0)..=most;
        }
        Matches { lengths }
    }
}

pub struct Matches {
    /// Those that each row can have.
    lengths: Vec<RangeInclusive<u32>>,
}

impl Matches {
    /// How many there are, of any number of squares. Each run of rows with the same lengths is a box of its own.
    pub fn count(&self) -> f64 {
        let of_run = |run: &[RangeInclusive<u32>]| {
            let choices = f64::from(*run[0].end()) - f64::from(*run[0].start());
            (1..=run.len()).map(|row| (choices + row as f64).max(0.0) / row as f64).product::<f64>()
        };
        self.lengths.chunk_by(|a, b| a == b).map(of_run).product()
    }

    /// Visits those of one layer that lose. The table must hold them all.
    pub fn each_loss(&self, view: &View, layer: u32, visit: &mut dyn FnMut(&[u32]) -> Result<()>) -> Result<()> {
        let mut batch = Vec::new();
        let mut look_up = |batch: &mut Vec<Position>| {
            let answers = view.answer_all(&Vec::from_iter(batch.iter().map(|position| (position, Detail::Outcome))));
            for (position, answer) in batch.drain(..).zip(answers) {
                if answer?.outcome == Outcome::Loss {
                    visit(position.rows())?;
                }
            }
            Ok(())
        };
        self.complete(&mut Vec::new(), layer, &mut |rows| {
            batch.push(Position::from_valid(rows[..rows.partition_point(|&length| length > 0)].to_vec()));
            if batch.len() == BATCH { look_up(&mut batch) } else { Ok(()) }
        })?;
        look_up(&mut batch)
    }

    /// Visits each way to give the remaining rows so many squares.
    fn complete(&self, rows: &mut Vec<u32>, squares: u32, visit: &mut dyn FnMut(&[u32]) -> Result<()>) -> Result<()> {
        let Some((own, later)) = self.lengths[rows.len()..].split_first() else {
            return if squares == 0 { visit(rows) } else { Ok(()) };
        };
        let least_later: u64 = later.iter().map(|lengths| u64::from(*lengths.start())).sum();
        let Some(room) = u64::from(squares).checked_sub(least_later) else { return Ok(()) };
        let longest = (room as u32).min(*own.end()).min(*rows.last().unwrap_or(&u32::MAX));
        let can_hold_all = |&length: &u32| {
            let most_later: u64 = later.iter().map(|lengths| u64::from(length.min(*lengths.end()))).sum();
            u64::from(length) + most_later >= u64::from(squares)
        };
        for length in (*own.start()..=longest).rev().take_while(can_hold_all) {
            rows.push(length);
            self.complete(rows, squares - length, visit)?;
            rows.pop();
        }
        Ok(())
    }
}
