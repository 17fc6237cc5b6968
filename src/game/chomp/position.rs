//! Young diagrams, and bites.

use super::within::{MAX_SUB_DIAGRAMS, sub_diagrams};
use crate::game::{AnyBoard, Array, Board, Bound, DIAGRAMS, GamePosition, Kind, Play};
use std::borrow::Cow;
use std::fmt;

/// A move. It removes every square in row `row` or later and column `col` or later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bite {
    /// Counted from 1 at the poison.
    pub row: u32,
    /// Counted from 1 at the poison.
    pub col: u32,
}

impl Bite {
    pub(crate) fn from_numbers(play: &[u32]) -> Self {
        Self { row: play[0], col: play[1] }
    }

    pub(crate) fn numbers(self) -> Play {
        smallvec::smallvec![self.row, self.col]
    }

    pub(crate) fn mirrored(self) -> Self {
        Self { row: self.col, col: self.row }
    }

    /// Writes what this bite leaves of `rows` into `left`.
    pub(crate) fn apply(self, rows: &[u32], left: &mut Vec<u32>) {
        let (whole, cut) = rows.split_at(self.row as usize - 1);
        left.clear();
        left.extend_from_slice(whole);
        if self.col > 1 {
            left.extend(cut.iter().map(|&length| length.min(self.col - 1)));
        }
    }
}

impl fmt::Display for Bite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({},{})", self.row, self.col)
    }
}

/// A Young diagram: row lengths that never rise, the poisoned row first.
///
/// ```
/// use chomp_tablebase::{Bite, Position};
///
/// let bar: Position = "3x5".parse()?;
/// assert_eq!(bar.after(Bite { row: 3, col: 4 }), Some("5,5,3".parse()?));
/// # Ok::<(), chomp_tablebase::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    rows: Vec<u32>,
}

impl Position {
    /// For rows that are known to be positive and never to rise.
    pub(crate) fn from_valid(rows: Vec<u32>) -> Self {
        debug_assert!(rows.is_sorted_by(|a, b| a >= b) && rows.last().is_some_and(|&last| last > 0));
        Self { rows }
    }

    /// The row lengths, poisoned row first.
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// The number of squares, the poison included.
    pub fn squares(&self) -> u64 {
        area(&self.rows)
    }

    /// The position with rows and columns swapped. It has the same outcome.
    pub fn mirrored(&self) -> Self {
        Self { rows: column_heights(&self.rows).collect() }
    }

    /// Every move, ordered by row, then column. Eating the poison is not a move.
    pub fn bites(&self) -> impl Iterator<Item = Bite> + '_ {
        (1..).zip(&self.rows).flat_map(|(row, &length)| (1..=length).map(move |col| Bite { row, col })).skip(1)
    }

    /// What `bite` leaves, or `None` if it takes the poison or misses the position.
    pub fn after(&self, bite: Bite) -> Option<Self> {
        let length = *self.rows.get((bite.row as usize).checked_sub(1)?)?;
        let mut rows = Vec::new();
        if (1..=length).contains(&bite.col) {
            bite.apply(&self.rows, &mut rows);
        }
        (!rows.is_empty()).then_some(Self { rows })
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.rows.len() as u32
    }

    /// The length of the first row, which is the longest.
    pub fn width(&self) -> u32 {
        self.rows[0]
    }

    pub(crate) fn is_bar(&self) -> bool {
        self.rows.last() == self.rows.first()
    }

    /// Whether it has few enough sub-diagrams to be solved without a table.
    pub(crate) fn is_solvable(&self) -> bool {
        self.squares() <= MAX_SUB_DIAGRAMS && sub_diagrams(&self.rows) <= MAX_SUB_DIAGRAMS as f64
    }
}

impl Board for Position {
    type Move = Bite;

    fn moves(&self) -> Vec<Bite> {
        self.bites().collect()
    }

    fn play(&self, bite: &Bite) -> Option<Self> {
        self.after(*bite)
    }
}

impl GamePosition for Position {
    fn kind(&self) -> Kind {
        DIAGRAMS
    }

    /// `6x13`, `5,5,3` or `13^9,2`.
    fn label(&self) -> String {
        if self.is_bar() {
            format!("{}x{}", self.height(), self.width())
        } else if self.rows.len() <= 8 {
            self.to_string()
        } else {
            let mut label = String::with_capacity(3 * self.rows.len().min(40));
            for run in self.rows.chunk_by(u32::eq) {
                label.push_str(itoa::Buffer::new().format(run[0]));
                if run.len() > 1 {
                    label.extend(["^", itoa::Buffer::new().format(run.len())]);
                }
                label.push(',');
            }
            label.pop();
            label
        }
    }

    fn array(&self) -> Array {
        Array::Numbers(self.rows.clone())
    }

    fn size(&self) -> u64 {
        self.squares()
    }

    fn sides(&self) -> Vec<u32> {
        vec![self.height(), self.width()]
    }

    fn is_box(&self) -> bool {
        self.is_bar()
    }

    fn plays(&self) -> Vec<Play> {
        self.bites().map(Bite::numbers).collect()
    }

    fn nth_play(&self, number: usize) -> Play {
        self.bites().nth(number).expect("it is one of the position's moves").numbers()
    }

    fn left_by(&self, play: &[u32]) -> AnyBoard {
        AnyBoard::Diagram(self.after(Bite::from_numbers(play)).expect("it is one of the position's moves"))
    }

    fn shape(&self, _: &Bound) -> Cow<'_, [u32]> {
        self.rows().into()
    }

    fn each_child(&self, _: &Bound, visit: &mut dyn FnMut(&[u32])) {
        // A child costs time in proportion to its rows, so a tall position is bitten on its side.
        let mirror = (self.height() > self.width()).then(|| self.mirrored());
        let mut child = Vec::new();
        for bite in self.bites() {
            match &mirror {
                Some(mirror) => bite.mirrored().apply(mirror.rows(), &mut child),
                None => bite.apply(self.rows(), &mut child),
            }
            visit(&child);
        }
    }

    fn picture(&self) -> Option<Position> {
        Some(self.clone())
    }

    fn diagram(&self) -> Option<&Position> {
        Some(self)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&crate::text::joined(&self.rows, ","))
    }
}

pub fn area(rows: &[u32]) -> u64 {
    rows.iter().map(|&length| u64::from(length)).sum()
}

/// Whether a diagram is one move from a bar: a rectangle, or one with a rectangle bitten out.
pub fn is_near_bar(rows: &[u32]) -> bool {
    rows.iter().all(|&row| row == rows[0] || row == rows[rows.len() - 1])
}

/// The rows of the mirror image.
pub fn column_heights(rows: &[u32]) -> impl Iterator<Item = u32> + '_ {
    let mut height = rows.len();
    (0..rows.first().copied().unwrap_or(0)).map(move |col| {
        while rows[height - 1] <= col {
            height -= 1;
        }
        height as u32
    })
}
