//! Solves a whole box by splitting each position into a head and a body. `docs/design.md` explains it.
//!
//! The base's columns stand in *sheets*, one for each step along its last side. The first sheets are the *head*, and
//! the others the *body*.

mod fronts;
mod group;
mod heads;
mod serials;
mod shapes;

use super::costs::split::{PER_HEAD_BITE, PER_LOSS, PER_POSITION, PER_TABLE_BYTE, PER_WORD, SERIAL_SHARE};
use super::index::{Mask, Solids};
use crate::error::Result;
use crate::method::on_threads;
use crate::method::{Cost, Job, Method, Resources};
use heads::{Heads, Losses};
use serials::{Columns, Serials};
use shapes::Shapes;

/// The most sheets in a head.
const MAX_HEAD: usize = 6;
/// A set of heights is 128 bits, a set of columns 32, and a front's losses are counted in 32.
const MAX_HEIGHT: usize = 127;
const MAX_COLUMNS: usize = 32;
const MAX_POSITIONS: f64 = 1e12;

#[derive(Clone, Copy, Debug)]
pub struct Split {
    head: usize,
    body: usize,
    /// The columns in a sheet.
    columns: usize,
}

impl Split {
    /// Every split that the box allows.
    pub fn all(index: &Solids) -> Vec<Self> {
        let is_in_reach = index.height() <= MAX_HEIGHT && index.cells.len() <= MAX_COLUMNS;
        if index.is_cut() || !is_in_reach || index.size().bits > MAX_POSITIONS {
            return Vec::new();
        }
        let sheets = index.sides[index.sides.len() - 2] as usize;
        let split = |head| Self { head, body: sheets - head, columns: index.cells.len() / sheets };
        let can_number = |split: &Self| {
            shapes_of(index, split.body) < u16::MAX.into() && shapes_of(index, split.head) < u32::MAX.into()
        };
        (1..sheets.min(MAX_HEAD + 1)).map(split).filter(can_number).collect()
    }

    pub fn cost(self, index: &Solids, resources: Resources) -> Cost {
        let [sheets, heads, stems, bodies, pairs] =
            [1, self.head, self.head - 1, self.body, self.body + 1].map(|sheets| shapes_of(index, sheets) as f64);
        let size = index.size();
        let height = index.height();
        let threads = resources.threads as f64;
        let body_columns = self.body * self.columns;
        let tables = sheets * Shapes::bytes_each(self.columns, height, self.columns)
            + bodies * (Shapes::bytes_each(body_columns, height, self.columns) + Columns::bytes(height))
            + group::Tables::following_bytes(sheets, pairs)
            + Heads::bytes_for(sheets, stems)
            + Serials::bytes_for(index);
        let share_of_a_front = index.largest_layer() as f64 / size.bits;
        let losses =
            Losses::bytes_for(heads, size.losing, share_of_a_front) + fronts::key_bytes(size.losing, share_of_a_front);
        let thread = group::GroupSolver::bytes_for(bodies, body_columns);

        let sheet_cells = (self.columns * height) as f64;
        let group = (heads / sheets / (1.0 + (self.head - 1) as f64 * sheet_cells / 3.0)).clamp(1.0, 40.0);
        let words = size.bits / group * (sheet_cells / 3.0 + body_columns as f64 * 2.0 + self.columns as f64 * 2.0);
        let bites = heads * self.head as f64 * sheet_cells / 2.0;
        let work = bites * PER_HEAD_BITE + size.bits * PER_POSITION + words * PER_WORD + size.losing * PER_LOSS;
        let own = index.bytes() as f64 + tables + losses + thread * threads;
        Cost::in_memory(
            resources,
            own,
            0.0,
            on_threads(work, resources.threads, SERIAL_SHARE) + tables * PER_TABLE_BYTE,
        )
    }

    /// No state is stored, so a resumed run solves from the start, and skips only the coding and writing.
    pub fn solve(self, index: &Solids, job: &Job<'_>) -> Result<()> {
        fronts::solve(self, index, job)
    }

    /// Where a sheet's column is among a position's heights.
    fn place(self, sheet: usize, column: usize) -> usize {
        column * (self.head + self.body) + sheet
    }
}

/// How many ways there are to fill this many sheets, the empty one included.
fn shapes_of(index: &Solids, sheets: usize) -> u64 {
    let is_under = |&bit: &usize| index.cells[bit].1.last().is_some_and(|&sheet| sheet as usize <= sheets);
    let base: Mask = (0..index.cells.len()).filter(is_under).map(|bit| 1 << bit).sum();
    let on = |&bottom: &u16| (0..=index.last_layer).map(move |cells| index.starting_with(0, bottom, cells));
    index.within[usize::from(index.numbers[&base])].iter().flat_map(on).sum()
}
