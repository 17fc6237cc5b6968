//! The dense index of the row method.
//!
//! A position's first few rows are its *head*, and the rest its *body*. Heads of one area form a *front*, which is a
//! stage. A block is one front's part of one layer. It lists its heads by their last row, then by serial, and under each
//! head the bodies of the right area, by serial.

use super::boxes::{Areas, Seeker, Sizes};
use super::digests::Fingerprints;
use crate::error::Result;
use crate::game::digest::column_fingerprint;
use crate::game::{Bound, row_fingerprint};
use crate::method::index::{Indexes, VisitShape};
use crate::method::stages::Address;
use crate::method::{BlockName, BlockRange, Diagrams, Index, Location, Stages};
use crate::text::grouped;
use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

/// A leaf's path has a bit for each row and for at least one column.
pub const MAX_ROWS: u32 = 31;
/// Five rows pass 2^60 positions before this.
pub const MAX_WIDTH: u32 = 12_000;

pub struct Rows {
    pub diagrams: Diagrams,
    pub head_rows: usize,
    /// At least two.
    pub body_rows: usize,
    pub width: usize,
    /// The widest that a body can be, under a limit on squares.
    pub body_width: usize,
    pub is_cut: bool,
    /// Its rows are the columns of the box. That serves to check a search, and has no table.
    pub is_mirrored: bool,
    pub sizes: Sizes,
    pub areas: Areas,
    /// Made when a stored block is first checked.
    pub fingerprints: OnceLock<Fingerprints>,
}

impl Rows {
    pub fn new(bound: &Bound, head_rows: u32) -> Result<Self> {
        let sides = bound.reachable_sides();
        Self::with_sides(bound, [sides[0], sides[1]], head_rows)
    }

    pub fn mirrored(bound: &Bound, head_rows: u32) -> Result<Self> {
        let sides = bound.reachable_sides();
        Ok(Self { is_mirrored: true, ..Self::with_sides(bound, [sides[1], sides[0]], head_rows)? })
    }

    fn with_sides(bound: &Bound, sides: [u32; 2], head_rows: u32) -> Result<Self> {
        let diagrams = Diagrams::new(bound)?;
        if sides[0] > MAX_ROWS || sides[1] > MAX_WIDTH {
            return Err(
                bound.refused(format!("the row method takes up to {MAX_ROWS} rows of {}", grouped(MAX_WIDTH.into())))
            );
        } else if head_rows == 0 || head_rows + 2 > sides[0] {
            return Err(bound.refused(format!("a head cannot have {head_rows} of its rows")));
        }
        // The solver works on whole boxes, whatever the limit on squares.
        Diagrams::new(&Bound::in_box(sides[0], sides[1]))?;
        let [head_rows, body_rows, width] = [head_rows, sides[0] - head_rows, sides[1]].map(|count| count as usize);
        let most_rows = head_rows.max(body_rows);
        let sizes = Sizes::new(most_rows, width);
        let areas = Areas::new(most_rows, width);
        let body_width = width.min(diagrams.last_layer() as usize / head_rows);
        let is_cut = bound.is_cut();
        Ok(Self {
            diagrams,
            head_rows,
            body_rows,
            width,
            body_width,
            is_cut,
            is_mirrored: false,
            sizes,
            areas,
            fingerprints: OnceLock::new(),
        })
    }

    /// What a row of some length adds to the fingerprint of the position as the box has it.
    pub fn row_fingerprint(&self) -> fn(usize, usize) -> u64 {
        if self.is_mirrored { column_fingerprint } else { row_fingerprint }
    }

    /// The lengths that the last row of a front's heads can have. Each is the width of those heads' bodies.
    pub fn body_widths(&self, front: usize) -> RangeInclusive<usize> {
        front.saturating_sub((self.head_rows - 1) * self.width)..=front / self.head_rows
    }

    /// In all fronts, the empty one included.
    pub fn head_count(&self) -> usize {
        self.sizes.of(self.head_rows, self.width)
    }

    /// How many heads of a front have a last row of this length.
    #[inline]
    pub fn heads(&self, front: usize, last_row: usize) -> u64 {
        self.areas.count(self.head_rows - 1, self.width - last_row, front - self.head_rows * last_row)
    }

    /// The rows of some of those heads, by their serials among them.
    pub fn head_list(&self, front: usize, last_row: usize, serials: Range<u64>) -> impl Iterator<Item = Vec<u32>> {
        let mut overhangs = Seeker::new(&self.areas, self.head_rows - 1, front - self.head_rows * last_row);
        serials.map(move |serial| {
            overhangs.seek(serial);
            overhangs.rows.iter().chain([&0]).map(|overhang| overhang + last_row as u32).collect()
        })
    }

    /// The greatest area of a body in a front.
    pub fn largest_body(&self, front: usize) -> usize {
        (self.body_rows * self.body_widths(front).end()).min(self.last_layer() as usize - front)
    }

    /// The parts of a block, by the last row of the head: that row, and the part's size.
    pub fn parts(&self, front: usize, body_area: usize) -> impl Iterator<Item = (usize, u64)> {
        let widths = self.body_widths(front);
        let size = move |width| (width, self.heads(front, width) * self.areas.count(self.body_rows, width, body_area));
        (body_area.div_ceil(self.body_rows).max(*widths.start())..=*widths.end()).map(size)
    }

    pub fn range(&self, front: usize, body_area: usize) -> BlockRange {
        let size = self.parts(front, body_area).map(|(_, size)| size).sum();
        BlockRange { layer: (front + body_area) as u32, block: front as u64, size, mirrored: false }
    }

    fn place(&self, layer: u32, rows: &[u32]) -> Location {
        let (head, body) = rows.split_at(self.head_rows.min(rows.len()));
        let width = head.get(self.head_rows - 1).map_or(0, |&last| last as usize);
        let overhangs = head.iter().take(self.head_rows - 1).map(|&length| length as usize - width);
        let (_, head_serial) = self.areas.serial(self.head_rows - 1, overhangs);
        let (body_area, body_serial) = self.areas.serial(self.body_rows, body.iter().map(|&length| length as usize));
        let front = layer as usize - body_area;
        let part = |(other, size)| (other < width).then_some(size);
        let before: u64 = self.parts(front, body_area).map_while(part).sum();
        let index = before + head_serial * self.areas.count(self.body_rows, width, body_area) + body_serial;
        Location { layer, block: front as u64, index }
    }
}

/// Finds the head of each index of a block.
struct BlockHeads<'a> {
    index: &'a Rows,
    front: usize,
    pub body_area: usize,
    parts: Vec<HeadsOfOneWidth>,
    /// The head that was last found, and the indexes of its bodies.
    pub rows: Vec<u32>,
    bodies: Range<u64>,
}

struct HeadsOfOneWidth {
    width: usize,
    indexes: Range<u64>,
}

impl<'a> BlockHeads<'a> {
    pub fn new(index: &'a Rows, range: BlockRange) -> Self {
        let front = range.block as usize;
        let body_area = range.layer as usize - front;
        let mut parts: Vec<HeadsOfOneWidth> = Vec::new();
        for (width, size) in index.parts(front, body_area) {
            let start = parts.last().map_or(0, |part| part.indexes.end);
            parts.push(HeadsOfOneWidth { width, indexes: start..start + size });
        }
        Self { index, front, body_area, parts, rows: Vec::new(), bodies: 0..0 }
    }

    /// Returns whether the head has changed.
    #[inline]
    pub fn move_to(&mut self, index: u64) -> bool {
        if self.bodies.contains(&index) {
            return false;
        }
        let part = &self.parts[self.parts.partition_point(|part| part.indexes.end <= index)];
        let body_count = self.index.areas.count(self.index.body_rows, part.width, self.body_area);
        let serial = (index - part.indexes.start) / body_count;
        let first_body = part.indexes.start + serial * body_count;
        self.rows = self.index.head_list(self.front, part.width, serial..serial + 1).next().unwrap_or_default();
        self.bodies = first_body..first_body + body_count;
        true
    }

    pub fn body_serial(&self, index: u64) -> u64 {
        index - self.bodies.start
    }
}

impl Index for Rows {
    /// Losses thin out as boxes grow, and chunks grow to match.
    fn chunk_shift(&self) -> u32 {
        (((self.head_rows + self.body_rows) * self.width).ilog2() + 10).clamp(18, 22)
    }

    fn last_layer(&self) -> u32 {
        self.diagrams.last_layer()
    }

    fn positions(&self, layer: u32) -> u64 {
        self.diagrams.positions(layer)
    }

    fn block_ranges(&self, layer: u32) -> Vec<BlockRange> {
        let fronts = (1..=self.closing_stage(layer) as usize)
            .filter(|&front| front + self.largest_body(front) >= layer as usize);
        fronts.map(|front| self.range(front, layer as usize - front)).collect()
    }

    fn locate(&self, rows: &[u32]) -> Option<Location> {
        if self.is_mirrored { None } else { self.diagrams.locate(rows, |layer, rows| self.place(layer, rows)) }
    }

    fn each_shape(&self, range: BlockRange, indexes: Indexes<'_>, visit: VisitShape<'_>) {
        let mut heads = BlockHeads::new(self, range);
        let mut body = Seeker::new(&self.areas, self.body_rows, heads.body_area);
        let mut rows = Vec::new();
        for index in indexes {
            if heads.move_to(index) {
                rows.clone_from(&heads.rows);
            }
            body.seek(heads.body_serial(index));
            rows.truncate(self.head_rows);
            rows.extend_from_slice(&body.rows);
            visit(index, &rows[..rows.partition_point(|&length| length > 0)]);
        }
    }

    fn may_fit(&self, range: BlockRange, [rows, cols]: [u32; 2]) -> bool {
        let [rows, cols, head_rows] = [rows.into(), cols.into(), self.head_rows as u64];
        let body_area = u64::from(range.layer) - range.block;
        range.block <= rows.min(head_rows) * cols
            && body_area <= rows.saturating_sub(head_rows) * cols.min(range.block / head_rows)
    }
}

impl Stages for Rows {
    fn address(&self, name: BlockName) -> Address {
        Address::across_layers(name)
    }

    fn closing_stage(&self, layer: u32) -> u32 {
        layer.min((self.head_rows * self.width) as u32)
    }

    fn whole_sides(&self, front: u32) -> Option<[u32; 2]> {
        let sides = [self.head_rows + self.body_rows, front as usize / self.head_rows].map(|side| side as u32);
        Some(if self.is_mirrored { [sides[1], sides[0]] } else { sides })
    }

    fn stage_blocks(&self, front: u32) -> Vec<BlockName> {
        let layers = front..=front + self.largest_body(front as usize) as u32;
        layers.map(|layer| BlockName { layer, block: front.into() }).collect()
    }

    fn stage_positions(&self, front: u32) -> u64 {
        if self.is_cut {
            let front = front as usize;
            return (0..=self.largest_body(front)).map(|body_area| self.range(front, body_area).size).sum();
        }
        let of_width = |width| self.heads(front as usize, width) * self.sizes.of(self.body_rows, width) as u64;
        self.body_widths(front as usize).map(of_width).sum()
    }
}
