//! The tables for the *leaves* in which the recursion ends: the narrowest boxes of some number of rows.

use super::boxes::{Sizes, advance};
use crate::kernel::leaf::path;
use crate::kernel::{MAX_LEAF, MAX_SPAN, SHORT_SPAN};

/// What some of a position's last rows add to a loss.
#[derive(Clone, Copy, Default)]
pub struct Ending {
    pub fingerprint: u64,
    pub area: u16,
    pub empty_rows: u16,
    /// Among the diagrams of its area.
    pub serial: u32,
}

/// Each list is by a diagram's serial.
pub enum Leaves {
    Long { paths: Box<[u32; MAX_LEAF]>, endings: Box<[Ending; MAX_LEAF]> },
    Short(Box<ShortLeaves>),
}

/// These stay in the caches, where a list of endings would not.
pub struct ShortLeaves {
    pub paths: [u16; MAX_LEAF],
    pub serials_in_area: [u16; MAX_LEAF],
    /// By the low and by the high byte of a path: what the rows in it add.
    by_byte: [[Ending; 256]; 2],
}

impl ShortLeaves {
    /// It has no serial.
    #[inline(always)]
    pub fn ending(&self, path: u16) -> Ending {
        let low = self.by_byte[0][usize::from(path as u8)];
        let high = self.by_byte[1][usize::from(path >> 8)];
        Ending {
            fingerprint: low.fingerprint.wrapping_add(high.fingerprint),
            area: low.area + high.area,
            empty_rows: low.empty_rows + high.empty_rows,
            serial: 0,
        }
    }
}

/// The rows of a position from `first_row` on, of which there are `rows`.
#[derive(Clone, Copy)]
pub struct LastRows {
    pub first_row: usize,
    pub rows: usize,
    pub row_fingerprint: fn(usize, usize) -> u64,
}

impl Leaves {
    /// Also returns their width, which is at most `most_width`, and at which they have at most `most_diagrams`.
    pub fn new(
        sizes: &Sizes,
        last: LastRows,
        most_width: usize,
        most_diagrams: usize,
        is_short: bool,
    ) -> (Self, usize) {
        let span = if is_short { SHORT_SPAN } else { MAX_SPAN };
        let width = sizes.widest(last.rows, most_width.min(span - last.rows), most_diagrams);
        let mut paths = Box::new([0; MAX_LEAF]);
        let mut endings = Box::new([Ending::default(); MAX_LEAF]);
        let mut diagram = vec![0; last.rows];
        let mut by_area = vec![0; last.rows * width + 1];
        // Two rows need no leaves.
        for serial in (0..sizes.of(last.rows, width)).filter(|_| last.rows > 2) {
            paths[serial] = path(&diagram);
            let ending = last.ending(paths[serial], 0);
            endings[serial] = Ending { serial: by_area[ending.area as usize], ..ending };
            by_area[ending.area as usize] += 1;
            advance(&mut diagram);
        }
        if !is_short {
            return (Self::Long { paths, endings }, width);
        }
        // The rows that the high byte lacks are in the low one.
        let of_high_byte =
            |byte: usize| last.ending((byte as u32) << 8, last.rows.saturating_sub(byte.count_ones() as usize));
        let short = ShortLeaves {
            paths: paths.map(|path| path as u16),
            serials_in_area: endings.map(|ending| ending.serial as u16),
            by_byte: [std::array::from_fn(|byte| last.ending(byte as u32, 0)), std::array::from_fn(of_high_byte)],
        };
        (Self::Short(short.into()), width)
    }
}

impl LastRows {
    /// For a part of a path, in which the first 1 has this many rows after it.
    fn ending(self, mut path: u32, rows_after: usize) -> Ending {
        let mut ending = Ending::default();
        for after in rows_after..self.rows.min(rows_after + path.count_ones() as usize) {
            let length = (path.trailing_zeros() as usize).saturating_sub(after);
            let row = self.first_row + self.rows - 1 - after;
            ending.fingerprint = ending.fingerprint.wrapping_add((self.row_fingerprint)(row, length));
            ending.area += length as u16;
            ending.empty_rows += u16::from(length == 0);
            path &= path - 1;
        }
        ending
    }
}
