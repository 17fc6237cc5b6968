//! A strip: the losing bits of all solved blocks that share one arm area, stacked.
//!
//! Its columns are the partitions of that area. Its rows are the partitions of the other arm, by area, then serial.

use super::aligned::AlignedBytes;
use super::matrix::{Loss, RowLayout};

/// The columns in a sparse panel: one byte each must fit in the first-level cache.
pub const PANEL: usize = 8192;
/// The most entries that the kernel copies at once. A panel keeps that many spare at its end.
pub const COPY: usize = 32;

#[derive(Clone, bincode::Encode, bincode::Decode)]
pub struct Panel {
    starts: Vec<u32>,
    columns: Vec<u16>,
}

impl Panel {
    /// Where each row's entries start, and where the last row's end. They never fall.
    pub fn starts(&self) -> &[u32] {
        &self.starts
    }

    pub fn mean_length(&self) -> usize {
        self.columns.len() / self.starts.len()
    }

    /// Every row's entries, then [`COPY`] spare ones.
    pub fn columns(&self) -> &[u16] {
        &self.columns
    }
}

#[derive(bincode::Encode, bincode::Decode)]
pub enum Rows {
    /// Rows of `row_bytes` each, then a spare word.
    Dense {
        bits: AlignedBytes,
        row_bytes: usize,
    },
    Sparse(Vec<Panel>),
}

#[derive(bincode::Encode, bincode::Decode)]
pub struct Strip {
    pub rows: Rows,
    /// It holds the rows of every area below this.
    pub areas: usize,
    row_count: usize,
}

/// Narrow rows take less than a word, so that more of them stay in cache.
fn row_bytes(cols: usize) -> usize {
    if cols < 64 { cols.div_ceil(8).next_power_of_two() } else { RowLayout::padded(cols, 1).stride * 8 }
}

/// Strips grow by an eighth, not twice over: they are most of the solver's memory.
fn spare(len: usize) -> usize {
    len / 8
}

fn grow<T: Clone>(items: &mut Vec<T>, len: usize, filler: T) {
    if len > items.capacity() {
        items.reserve_exact(len + spare(len) - items.len());
    }
    items.resize(len, filler);
}

impl Strip {
    pub fn new(cols: usize, dense: bool) -> Self {
        let panel = Panel { starts: vec![0], columns: vec![0; COPY] };
        let rows = if dense {
            Rows::Dense { bits: AlignedBytes::default(), row_bytes: row_bytes(cols) }
        } else {
            Rows::Sparse(vec![panel; cols.div_ceil(PANEL)])
        };
        Self { rows, areas: 0, row_count: 0 }
    }

    /// Whether it has this many rows and columns, and all that the kernels take on trust holds.
    pub fn is_sound(&self, rows: usize, cols: usize) -> bool {
        let is_sound = |(number, Panel { starts, columns }): (usize, &Panel)| {
            starts.len() == rows + 1
                && starts.is_sorted()
                && columns.len() == starts[rows] as usize + COPY
                && usize::from(columns.iter().fold(0, |most, &column| column.max(most)))
                    < PANEL.min(cols - number * PANEL)
        };
        self.row_count == rows
            && match &self.rows {
                Rows::Dense { bits, row_bytes: width } => {
                    *width == row_bytes(cols) && (rows == 0 || bits.bytes().len() >= rows * width + 8)
                }
                Rows::Sparse(panels) => panels.len() == cols.div_ceil(PANEL) && panels.iter().enumerate().all(is_sound),
            }
    }

    /// The size of a strip in which a share `density` of the positions lose.
    pub fn bytes_for(rows: usize, cols: usize, dense: bool, density: f64) -> f64 {
        let sparse = (cols.div_ceil(PANEL) * 4) as f64 + cols as f64 * density * 2.0;
        rows as f64 * if dense { row_bytes(cols) as f64 } else { sparse }
    }

    pub fn bytes(&self) -> usize {
        match &self.rows {
            Rows::Dense { bits, .. } => bits.capacity(),
            Rows::Sparse(panels) => panels.iter().map(|p| p.starts.capacity() * 4 + p.columns.capacity() * 2).sum(),
        }
    }

    /// Adds the next area's `count` rows. A loss's coordinate number `row_side` is its row here.
    pub fn append(&mut self, count: usize, losses: &[Loss], row_side: usize) {
        let places = losses.iter().map(|loss| (loss[row_side] as usize, loss[1 - row_side] as usize));
        match &mut self.rows {
            Rows::Dense { bits, row_bytes } => {
                let row_bytes = *row_bytes;
                let length = ((self.row_count + count) * row_bytes + 8).next_multiple_of(8);
                bits.grow(length, spare(length));
                let bytes = &mut bits.bytes_mut()[self.row_count * row_bytes..];
                places.for_each(|(row, col)| bytes[row * row_bytes + col / 8] |= 1 << (col % 8));
            }
            Rows::Sparse(panels) => {
                let mut cursors = vec![0_u32; panels.len() * count];
                places.clone().for_each(|(row, col)| cursors[col / PANEL * count + row] += 1);
                for (panel, cursors) in panels.iter_mut().zip(cursors.chunks_mut(count)) {
                    let mut end = panel.starts[self.row_count];
                    grow(&mut panel.starts, self.row_count + count + 1, 0);
                    for (start, cursor) in panel.starts[self.row_count + 1..].iter_mut().zip(cursors) {
                        *start = end.checked_add(*cursor).expect("the plan keeps a panel below 2^32 entries");
                        (*cursor, end) = (end, *start);
                    }
                    grow(&mut panel.columns, end as usize + COPY, 0);
                }
                for (row, col) in places {
                    let cursor = &mut cursors[col / PANEL * count + row];
                    panels[col / PANEL].columns[*cursor as usize] = (col % PANEL) as u16;
                    *cursor += 1;
                }
            }
        }
        self.row_count += count;
        self.areas += 1;
    }
}

#[test]
fn a_strip_that_would_lead_a_kernel_astray_is_unsound() {
    let harms: [fn(&mut Panel); 4] = [
        |panel| panel.starts[2] += 1,
        |panel| panel.starts[1] = 9,
        |panel| panel.columns[0] = 600,
        |panel| panel.columns.truncate(5),
    ];
    for harm in harms {
        let mut strip = Strip::new(600, false);
        strip.append(2, &[[0, 5], [1, 599]], 0);
        assert!(strip.is_sound(2, 600) && !strip.is_sound(3, 600));
        let Rows::Sparse(panels) = &mut strip.rows else { unreachable!() };
        harm(&mut panels[0]);
        assert!(!strip.is_sound(2, 600));
    }
}
