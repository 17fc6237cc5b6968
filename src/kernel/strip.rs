//! A strip: the losing bits of all solved blocks that share one arm area, stacked.
//!
//! Its columns are the partitions of that area. Its rows are the partitions of the other arm, by area, then serial.

use super::aligned::AlignedBytes;
use super::matrix::{Loss, RowLayout};
use bincode::error::DecodeError;

/// The columns in a sparse column group: one byte each must fit in the first-level cache.
pub const GROUP_COLUMNS: usize = 8192;
/// The most entries that the kernel copies at once. A column group keeps that many spare at its end.
pub const COPY: usize = 32;

/// The losses in [`GROUP_COLUMNS`] neighbouring columns, as a list for each row.
#[derive(Clone, bincode::Encode)]
pub struct ColumnGroup {
    starts: Vec<u32>,
    columns: Vec<u16>,
}

/// The kernel copies lists without bounds checks, so bytes that would lead it astray do not decode.
impl<Context> bincode::Decode<Context> for ColumnGroup {
    fn decode<D: bincode::de::Decoder<Context = Context>>(decoder: &mut D) -> Result<Self, DecodeError> {
        let (starts, columns): (Vec<u32>, Vec<u16>) = bincode::Decode::decode(decoder)?;
        let is_sound = starts.is_sorted() && starts.last().is_some_and(|&end| columns.len() == end as usize + COPY);
        if is_sound { Ok(Self { starts, columns }) } else { Err(DecodeError::Other("unsound lists of columns")) }
    }
}

bincode::impl_borrow_decode!(ColumnGroup);

impl ColumnGroup {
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
    Sparse(Vec<ColumnGroup>),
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
        let group = ColumnGroup { starts: vec![0], columns: vec![0; COPY] };
        let rows = if dense {
            Rows::Dense { bits: AlignedBytes::default(), row_bytes: row_bytes(cols) }
        } else {
            Rows::Sparse(vec![group; cols.div_ceil(GROUP_COLUMNS)])
        };
        Self { rows, areas: 0, row_count: 0 }
    }

    /// Whether it has this many rows and columns.
    pub fn is_sound(&self, rows: usize, cols: usize) -> bool {
        let is_sound = |(number, ColumnGroup { starts, columns }): (usize, &ColumnGroup)| {
            starts.len() == rows + 1
                && usize::from(columns.iter().fold(0, |most, &column| column.max(most)))
                    < GROUP_COLUMNS.min(cols - number * GROUP_COLUMNS)
        };
        self.row_count == rows
            && match &self.rows {
                Rows::Dense { bits, row_bytes: width } => {
                    *width == row_bytes(cols) && (rows == 0 || bits.bytes().len() >= rows * width + 8)
                }
                Rows::Sparse(groups) => {
                    groups.len() == cols.div_ceil(GROUP_COLUMNS) && groups.iter().enumerate().all(is_sound)
                }
            }
    }

    /// The size of a strip in which a share `density` of the positions lose.
    pub fn bytes_for(rows: usize, cols: usize, dense: bool, density: f64) -> f64 {
        let sparse = (cols.div_ceil(GROUP_COLUMNS) * 4) as f64 + cols as f64 * density * 2.0;
        rows as f64 * if dense { row_bytes(cols) as f64 } else { sparse }
    }

    pub fn bytes(&self) -> usize {
        match &self.rows {
            Rows::Dense { bits, .. } => bits.capacity(),
            Rows::Sparse(groups) => groups.iter().map(|p| p.starts.capacity() * 4 + p.columns.capacity() * 2).sum(),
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
            Rows::Sparse(groups) => {
                let mut cursors = vec![0_u32; groups.len() * count];
                places.clone().for_each(|(row, col)| cursors[col / GROUP_COLUMNS * count + row] += 1);
                for (group, cursors) in groups.iter_mut().zip(cursors.chunks_mut(count)) {
                    let mut end = group.starts[self.row_count];
                    grow(&mut group.starts, self.row_count + count + 1, 0);
                    for (start, cursor) in group.starts[self.row_count + 1..].iter_mut().zip(cursors) {
                        *start = end.checked_add(*cursor).expect("the plan keeps a group below 2^32 entries");
                        (*cursor, end) = (end, *start);
                    }
                    grow(&mut group.columns, end as usize + COPY, 0);
                }
                for (row, col) in places {
                    let cursor = &mut cursors[col / GROUP_COLUMNS * count + row];
                    groups[col / GROUP_COLUMNS].columns[*cursor as usize] = (col % GROUP_COLUMNS) as u16;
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
    let harms: [fn(&mut ColumnGroup); 4] = [
        |group| group.starts[2] += 1,
        |group| group.starts[1] = 9,
        |group| group.columns[0] = 600,
        |group| group.columns.truncate(5),
    ];
    for harm in harms {
        let mut strip = Strip::new(600, false);
        strip.append(2, &[[0, 5], [1, 599]], 0);
        let arrives = |strip: &Strip| crate::coding::decode::<Strip>(&crate::coding::encode(strip));
        assert!(arrives(&strip).is_some_and(|strip| strip.is_sound(2, 600) && !strip.is_sound(3, 600)));
        let Rows::Sparse(groups) = &mut strip.rows else { unreachable!() };
        harm(&mut groups[0]);
        let is_memory_safe = groups[0].columns.first() == Some(&600);
        assert_eq!(arrives(&strip).map(|strip| strip.is_sound(2, 600)), is_memory_safe.then_some(false));
    }
}
