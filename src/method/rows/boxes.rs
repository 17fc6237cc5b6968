//! Counts and numbers the diagrams of a box.
//!
//! The *box* of `rows` rows and `width` columns lists its diagrams, the empty one included, by first row, then second,
//! and so on. So a narrower box is a prefix of it, and a diagram's serial does not depend on the width.

use crate::game::chomp::within::serial_terms;

/// How many diagrams each box has: the [terms of their serials](serial_terms), in one table for the inner loops.
pub struct Sizes {
    stride: usize,
    table: Vec<usize>,
}

impl Sizes {
    pub fn new(rows: usize, width: usize) -> Self {
        let stride = width + 3;
        let terms = serial_terms(&vec![width as u32 + 1; rows], usize::MAX).expect("there is no limit");
        // With no rows there is only the empty diagram.
        let mut table = vec![1; stride];
        table[0] = 0;
        table.extend(terms.into_iter().rev().flatten());
        Self { stride, table }
    }

    #[inline(always)]
    pub fn of(&self, rows: usize, width: usize) -> usize {
        self.table[rows * self.stride + width + 1]
    }

    /// The serial of the first diagram whose first row has this length.
    #[inline(always)]
    pub fn before(&self, rows: usize, first: usize) -> usize {
        self.table[rows * self.stride + first]
    }

    /// The length of the first row of the diagram with this serial, or `width` if that is less.
    #[inline(always)]
    pub fn first_row_of(&self, rows: usize, width: usize, serial: usize) -> usize {
        self.table[rows * self.stride + 1..][..width].iter().filter(|&&size| size <= serial).count()
    }

    pub fn serial(&self, rows: &[u32]) -> usize {
        rows.iter().rev().zip(1..).map(|(&length, count)| self.before(count, length as usize)).sum()
    }

    /// The diagrams that a box gains with another column, as runs of the serials that they have when cut to this width.
    #[inline(always)]
    pub fn widening(&self, rows: usize, width: usize) -> impl Iterator<Item = std::ops::Range<usize>> + Clone {
        let end = self.of(rows, width);
        (0..rows).rev().map(move |free_rows| end - self.of(free_rows, width)..end)
    }

    /// The widest box of these rows, up to `width`, that has at most `diagrams`.
    pub fn widest(&self, rows: usize, width: usize, diagrams: usize) -> usize {
        self.table[rows * self.stride + 2..][..width].partition_point(|&size| size <= diagrams)
    }
}

/// Steps to the next diagram of a box with no limit on its width.
pub fn advance(rows: &mut [u32]) {
    let grown = (1..rows.len()).rfind(|&row| rows[row] < rows[row - 1]).unwrap_or(0);
    rows[grown] += 1;
    rows[grown + 1..].fill(0);
}

/// How many diagrams of a box have each area: the coefficients of a Gaussian binomial.
///
/// By the q-binomial theorem that is an alternating sum of a few series that do not depend on the width, each shifted
/// by a multiple of it. So the tables stay small however long the box. Sums wrap, and the true counts fit.
///
/// The block method numbers its arms from the other end. Both orders are part of the table format, so both stay.
pub struct Areas {
    /// By rows, then multiple of the width, then area.
    series: Vec<Vec<Vec<u64>>>,
}

impl Areas {
    pub fn new(rows: usize, width: usize) -> Self {
        let of_rows = |rows: usize| {
            // The counts are symmetric, so only the lower half is looked up.
            let length = rows * width / 2 + 1;
            let mut series = vec![vec![0_u64; length]; rows / 2 + 1];
            series[0][0] = 1;
            for row in 1..=rows {
                for multiple in (1..series.len()).rev() {
                    for area in row..length {
                        series[multiple][area] = series[multiple][area].wrapping_sub(series[multiple - 1][area - row]);
                    }
                }
                for terms in &mut series {
                    (row..length).for_each(|area| terms[area] = terms[area].wrapping_add(terms[area - row]));
                }
            }
            series
        };
        Self { series: (0..=rows).map(of_rows).collect() }
    }

    #[inline]
    pub fn count(&self, rows: usize, width: usize, area: usize) -> u64 {
        let Some(rest) = (rows * width).checked_sub(area) else { return 0 };
        let mut area = area.min(rest);
        let mut count = 0_u64;
        for terms in &self.series[rows] {
            count = count.wrapping_add(terms[area]);
            if area <= width {
                break;
            }
            area -= width;
        }
        count
    }

    /// How many diagrams of an area have a first row shorter than `first`.
    #[inline]
    pub fn before(&self, rows: usize, first: usize, area: usize) -> u64 {
        first.checked_sub(1).map_or(0, |width| self.count(rows, width, area))
    }

    /// A diagram's area, and its serial among those of that area. Rows that are left out are empty.
    #[inline]
    pub fn serial(
        &self,
        rows: usize,
        lengths: impl DoubleEndedIterator<Item = usize> + ExactSizeIterator,
    ) -> (usize, u64) {
        lengths.enumerate().rev().fold((0, 0), |(area, serial), (row, length)| {
            (area + length, serial + self.before(rows - row, length, area + length))
        })
    }
}

/// Finds the diagrams of one area from their serials. It is quickest when they rise.
pub struct Seeker<'a> {
    areas: &'a Areas,
    row_count: usize,
    area: usize,
    pub rows: Vec<u32>,
    /// For each row, the serials of the diagrams that agree with the last one up to that row.
    agreeing: Vec<std::ops::Range<u64>>,
}

impl<'a> Seeker<'a> {
    pub fn new(areas: &'a Areas, rows: usize, area: usize) -> Self {
        Self { areas, row_count: rows, area, rows: vec![0; rows], agreeing: vec![0..0; rows] }
    }

    pub fn seek(&mut self, serial: u64) {
        let areas = self.areas;
        let mut area = self.area;
        let mut start = 0;
        let mut is_new = false;
        for (row, (length, agreeing)) in self.rows.iter_mut().zip(&mut self.agreeing).enumerate() {
            if is_new || !agreeing.contains(&serial) {
                let rows = self.row_count - row;
                let least = area.div_ceil(rows);
                let (mut first, mut before) = match rows {
                    1 | 2 => (least + (serial - start) as usize, serial - start),
                    _ if !is_new && agreeing.end > 0 && serial >= agreeing.end => {
                        (*length as usize + 1, agreeing.end - start)
                    }
                    _ => (least, 0),
                };
                let mut through = if rows <= 2 { before + 1 } else { areas.count(rows, first, area) };
                while start + through <= serial {
                    first += 1;
                    before = through;
                    through = areas.count(rows, first, area);
                }
                *length = first as u32;
                *agreeing = start + before..start + through;
                is_new = true;
            }
            area -= *length as usize;
            start = agreeing.start;
        }
    }
}

#[test]
fn counts_and_serials_match_a_list_of_the_box() {
    for (count, width) in [(1, 9), (2, 11), (3, 8), (4, 9), (7, 5), (5, 1)] {
        let sizes = Sizes::new(count, width);
        let areas = Areas::new(count, width);
        let mut by_area = vec![Vec::new(); count * width + 1];
        let mut rows = vec![0; count];
        for serial in 0..sizes.of(count, width) {
            let area = rows.iter().sum::<u32>() as usize;
            let numbered = areas.serial(count, rows.iter().map(|&length| length as usize));
            assert_eq!((sizes.serial(&rows), numbered), (serial, (area, by_area[area].len() as u64)));
            by_area[area].push(rows.clone());
            advance(&mut rows);
        }
        assert_eq!(rows[0] as usize, width + 1);
        for (area, diagrams) in by_area.iter().enumerate() {
            assert_eq!(areas.count(count, width, area), diagrams.len() as u64);
            let mut seeker = Seeker::new(&areas, count, area);
            for serial in (0..diagrams.len()).chain((0..diagrams.len()).rev()).chain((0..diagrams.len()).step_by(3)) {
                seeker.seek(serial as u64);
                assert_eq!(seeker.rows, diagrams[serial]);
            }
        }
    }
}
