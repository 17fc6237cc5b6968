//! The dense index of the row method.
//!
//! A position's first few rows are its *head*, and the rest its *body*. Heads of one area form a *front*, which is a
//! stage. A block is one front's part of one layer. It lists its heads by their last row, then by rank, and under each
//! head the bodies of the right area, by rank.

use super::boxes::{Areas, Sizes, Unranker};
use crate::bound::Bound;
use crate::error::Result;
use crate::method::index::{Diagrams, Extent, Index, Slot};
use crate::text::grouped;
use std::ops::{Range, RangeInclusive};

/// A leaf's path has a bit for each row and for at least one column.
pub const MAX_ROWS: u32 = 31;
/// Five rows pass 2^60 positions before this.
const MAX_WIDTH: u32 = 12_000;

pub struct Rows {
    pub diagrams: Diagrams,
    pub head_rows: usize,
    /// At least two.
    pub body_rows: usize,
    pub width: usize,
    /// The widest that a body can be, under a limit on squares.
    pub body_width: usize,
    pub is_cut: bool,
    pub sizes: Sizes,
    pub areas: Areas,
}

impl Rows {
    pub fn new(bound: &Bound, head_rows: u32) -> Result<Self> {
        let (diagrams, sides) = (Diagrams::new(bound)?, bound.reachable_sides());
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
        let (sizes, areas) = (Sizes::new(most_rows, width), Areas::new(most_rows, width));
        let body_width = width.min(diagrams.last_layer() as usize / head_rows);
        Ok(Self { diagrams, head_rows, body_rows, width, body_width, is_cut: bound.is_cut(), sizes, areas })
    }

    /// The lengths that the last row of a front's heads can have. Each is the width of those heads' bodies.
    pub fn body_widths(&self, front: usize) -> RangeInclusive<usize> {
        front.saturating_sub((self.head_rows - 1) * self.width)..=front / self.head_rows
    }

    /// How many heads of a front have a last row of this length.
    #[inline]
    pub fn heads(&self, front: usize, last_row: usize) -> u64 {
        self.areas.count(self.head_rows - 1, self.width - last_row, front - self.head_rows * last_row)
    }

    /// The rows of some of those heads, by their ranks among them.
    pub fn head_list(&self, front: usize, last_row: usize, ranks: Range<u64>) -> impl Iterator<Item = Vec<u32>> {
        let mut overhangs = Unranker::new(&self.areas, self.head_rows - 1, front - self.head_rows * last_row);
        ranks.map(move |rank| {
            overhangs.seek(rank);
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

    fn extent(&self, front: usize, body_area: usize) -> Extent {
        let size = self.parts(front, body_area).map(|(_, size)| size).sum();
        Extent { layer: (front + body_area) as u32, block: front as u64, size, mirrored: false }
    }

    fn place(&self, layer: u32, rows: &[u32]) -> Slot {
        let (head, body) = rows.split_at(self.head_rows.min(rows.len()));
        let width = head.get(self.head_rows - 1).map_or(0, |&last| last as usize);
        let overhangs = head.iter().take(self.head_rows - 1).map(|&length| length as usize - width);
        let (_, head_rank) = self.areas.rank(self.head_rows - 1, overhangs);
        let (body_area, body_rank) = self.areas.rank(self.body_rows, body.iter().map(|&length| length as usize));
        let front = layer as usize - body_area;
        let part = |(other, size)| (other < width).then_some(size);
        let before: u64 = self.parts(front, body_area).map_while(part).sum();
        let index = before + head_rank * self.areas.count(self.body_rows, width, body_area) + body_rank;
        Slot { layer, block: front as u64, index }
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

    fn extents(&self, layer: u32) -> Vec<Extent> {
        let fronts = (1..=self.closing_stage(layer) as usize)
            .filter(|&front| front + self.largest_body(front) >= layer as usize);
        fronts.map(|front| self.extent(front, layer as usize - front)).collect()
    }

    fn locate(&self, rows: &[u32]) -> Option<Slot> {
        self.diagrams.locate(rows, |layer, rows| self.place(layer, rows))
    }

    fn each_shape(&self, extent: Extent, indexes: &mut dyn Iterator<Item = u64>, visit: &mut dyn FnMut(u64, &[u32])) {
        let (front, body_area) = (extent.block as usize, (extent.layer - extent.block as u32) as usize);
        let ends: Vec<(usize, u64)> = self
            .parts(front, body_area)
            .scan(0, |end, (width, size)| {
                *end += size;
                Some((width, *end))
            })
            .collect();
        let (mut body, mut under_head, mut rows) =
            (Unranker::new(&self.areas, self.body_rows, body_area), 0..0, Vec::new());
        for index in indexes {
            if !under_head.contains(&index) {
                let part = ends.partition_point(|&(_, end)| end <= index);
                let (width, start) = (ends[part].0, part.checked_sub(1).map_or(0, |before| ends[before].1));
                let bodies = self.areas.count(self.body_rows, width, body_area);
                let (head_rank, body_rank) = ((index - start) / bodies, (index - start) % bodies);
                rows = self.head_list(front, width, head_rank..head_rank + 1).next().unwrap_or_default();
                under_head = index - body_rank..index - body_rank + bodies;
            }
            body.seek(index - under_head.start);
            rows.truncate(self.head_rows);
            rows.extend_from_slice(&body.rows);
            visit(index, &rows[..rows.partition_point(|&length| length > 0)]);
        }
    }

    fn may_fit(&self, extent: Extent, [rows, cols]: [u32; 2]) -> bool {
        let [rows, cols, head_rows] = [rows.into(), cols.into(), self.head_rows as u64];
        let body_area = u64::from(extent.layer) - extent.block;
        extent.block <= rows.min(head_rows) * cols
            && body_area <= rows.saturating_sub(head_rows) * cols.min(extent.block / head_rows)
    }

    fn is_staged(&self) -> bool {
        true
    }

    fn closing_stage(&self, layer: u32) -> u32 {
        layer.min((self.head_rows * self.width) as u32)
    }

    fn stage_extents(&self, front: u32) -> Vec<Extent> {
        (0..=self.largest_body(front as usize)).map(|body_area| self.extent(front as usize, body_area)).collect()
    }

    fn stage_blocks(&self, front: u32) -> Vec<(u32, u64)> {
        (front..=front + self.largest_body(front as usize) as u32).map(|layer| (layer, front.into())).collect()
    }

    fn stage_positions(&self, front: u32) -> u64 {
        if self.is_cut {
            return self.stage_extents(front).iter().map(|extent| extent.size).sum();
        }
        let of_width = |width| self.heads(front as usize, width) * self.sizes.of(self.body_rows, width) as u64;
        self.body_widths(front as usize).map(of_width).sum()
    }
}
