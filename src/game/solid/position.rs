//! Positions in three or more dimensions.

use crate::error::Result;
use crate::game::{AnyBoard, Array, Board, Bound, Family, GamePosition, Kind, MAX_DIMENSIONS, Play};
use crate::text::joined;
use std::borrow::Cow;

pub const MAX_CELLS: u64 = 4096;

/// A cell's coordinates, counted from 1 at the poison.
pub type Cell = Vec<u32>;

/// A position of Chomp in three or more dimensions. It is parsed from a box, `2x2x2`, or from heights, `3,2/2,1`.
///
/// ```
/// use chomp_tablebase::{Board, Solid};
///
/// let cube: Solid = "2x2x2".parse()?;
/// assert_eq!(cube.play(&vec![2, 2, 2]), Some("2,2/2,1".parse()?));
/// # Ok::<(), chomp_tablebase::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solid {
    /// A down-set, in lexicographic order.
    cells: Vec<Cell>,
}

/// Every cell of a box, in lexicographic order.
pub fn box_cells(sides: &[u32]) -> Vec<Cell> {
    sides.iter().fold(vec![Vec::new()], |cells, &side| {
        cells.iter().flat_map(|cell| (1..=side).map(move |next| [cell, &[next][..]].concat())).collect()
    })
}

/// Whether a bite at `bite` removes `cell`.
pub fn removes(bite: &[u32], cell: &[u32]) -> bool {
    bite.iter().zip(cell).all(|(bite, cell)| cell >= bite)
}

fn check_size(cells: u64) -> Result<(), String> {
    match cells {
        0 => Err("it has no cells, and the empty board is not a position".into()),
        1..=MAX_CELLS => Ok(()),
        _ => Err(format!("a position in three or more dimensions may have at most {MAX_CELLS} cells")),
    }
}

impl Solid {
    pub(crate) fn whole(sides: &[u32]) -> Result<Self, String> {
        if sides.len() > MAX_DIMENSIONS {
            return Err(format!("a box may have at most {MAX_DIMENSIONS} dimensions"));
        }
        check_size(sides.iter().fold(1, |cells: u64, &side| cells.saturating_mul(side.into())))?;
        Ok(Self { cells: box_cells(sides) })
    }

    /// From columns of cells, each a place on the base and a height, in lexicographic order.
    pub(crate) fn from_columns(columns: Vec<(Cell, u32)>) -> Result<Self, String> {
        check_size(columns.iter().map(|&(_, height)| u64::from(height)).sum())?;
        let height_at =
            |place: &Cell| columns.binary_search_by(|(other, _)| other.cmp(place)).map_or(0, |at| columns[at].1);
        let mut cells = Vec::new();
        for (place, height) in &columns {
            for axis in (0..place.len()).filter(|&axis| place[axis] > 1) {
                let mut nearer = place.clone();
                nearer[axis] -= 1;
                if height_at(&nearer) < *height {
                    return Err(format!(
                        "the height at ({}) rises. Heights must fall away from the poison",
                        joined(place, ",")
                    ));
                }
            }
            cells.extend((1..=*height).map(|level| [place, &[level][..]].concat()));
        }
        Ok(Self { cells })
    }

    /// From a table's shape: the heights over the base of a box with these sides.
    pub(crate) fn from_shape(sides: &[u32], heights: &[u32]) -> Self {
        let columns = box_cells(&sides[..sides.len() - 1]).into_iter().zip(heights.iter().copied());
        Self::from_columns(columns.collect()).expect("a table holds only positions")
    }

    /// Its heights, turned to fit a box with these sides, which rise. `None` if no turn fits.
    fn heights_in(&self, sides: &[u32]) -> Option<Vec<u32>> {
        let block_ranges = self.sides();
        let mut axes: Vec<usize> = (0..block_ranges.len()).collect();
        axes.sort_by_key(|&axis| block_ranges[axis]);
        if axes.iter().zip(sides).any(|(&axis, &side)| block_ranges[axis] > side) {
            return None;
        }
        let base = &sides[..axes.len() - 1];
        let mut shape = vec![0; base.iter().product::<u32>() as usize];
        for cell in self.cells() {
            shape[axes.iter().zip(base).fold(0, |place, (&axis, side)| place * side + cell[axis] - 1) as usize] += 1;
        }
        Some(shape)
    }

    /// The coordinates of each cell, counted from 1 at the poison, in order.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    pub(crate) fn dimensions(&self) -> usize {
        self.cells[0].len()
    }

    fn after(&self, bite: &[u32]) -> Self {
        Self { cells: self.cells.iter().filter(|cell| !removes(bite, cell)).cloned().collect() }
    }
}

impl Board for Solid {
    type Move = Vec<u32>;

    fn moves(&self) -> Vec<Cell> {
        self.cells[1..].to_vec()
    }

    fn play(&self, bite: &Cell) -> Option<Self> {
        self.cells[1..].binary_search(bite).is_ok().then(|| self.after(bite))
    }
}

impl std::fmt::Display for Solid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&self.label())
    }
}

impl GamePosition for Solid {
    fn kind(&self) -> Kind {
        Kind { family: Family::Chomp, dimensions: self.dimensions() }
    }

    fn array(&self) -> Array {
        fn heights(cells: &[Cell], axis: usize) -> Array {
            let parts = cells.chunk_by(|a, b| a[axis] == b[axis]);
            if axis + 2 == cells[0].len() {
                Array::Numbers(parts.map(|column| column.len() as u32).collect())
            } else {
                Array::Nested(parts.map(|part| heights(part, axis + 1)).collect())
            }
        }
        heights(&self.cells, 0)
    }

    fn size(&self) -> u64 {
        self.cells.len() as u64
    }

    fn sides(&self) -> Vec<u32> {
        (0..self.dimensions()).map(|axis| self.cells.iter().map(|cell| cell[axis]).max().unwrap_or(1)).collect()
    }

    fn is_box(&self) -> bool {
        self.cells.last() == Some(&self.sides())
    }

    fn shape(&self, bound: &Bound) -> Cow<'_, [u32]> {
        self.heights_in(&bound.reachable_sides()).unwrap_or_default().into()
    }

    fn plays(&self) -> Vec<Play> {
        self.cells[1..].iter().map(|cell| Play::from_slice(cell)).collect()
    }

    fn left_by(&self, bite: &[u32]) -> AnyBoard {
        AnyBoard::Solid(self.after(bite))
    }

    /// `2x2x2`, or rows of heights, with one more `/` for each dimension past the third.
    fn label(&self) -> String {
        fn heights(cells: &[Cell], axis: usize) -> String {
            let separator = match cells[0].len() - axis {
                1 => return cells.len().to_string(),
                2 => ",".to_string(),
                axes_left => "/".repeat(axes_left - 2),
            };
            joined(cells.chunk_by(|a, b| a[axis] == b[axis]).map(|part| heights(part, axis + 1)), &separator)
        }
        if self.is_box() {
            return joined(self.sides(), "x");
        }
        let text = heights(&self.cells, 0);
        // A last separator shows the dimension of a position that is flat along its first axis.
        let outermost = "/".repeat(self.dimensions() - 2);
        if text.contains(&outermost) { text } else { text + &outermost }
    }
}
