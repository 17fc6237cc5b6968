//! The dense index of the block method.
//!
//! ```text
//! T T            T: the top arm, read as column heights
//! T T T
//! C C C R        C: the core, a rectangle from the spine
//! C C C R R      R: the right arm, read as row lengths
//! X C C R R R    X: the poison
//! ```
//!
//! The arms are independent, so the positions with one core and given arm areas form a matrix: a row for each right
//! arm and a column for each top arm. Pairs are indexed `[RIGHT, TOP]` throughout.

use super::arm::Arm;
use super::spine::{self, Link};
use crate::error::Result;
use crate::game::digest::span;
use crate::game::{Bound, Counts, LossSummary, column_heights};
use crate::method::index::{Indexes, VisitShape};
use crate::method::{BlockRange, Diagrams, Index, Location};
use std::sync::Arc;

pub const RIGHT: usize = 0;
pub const TOP: usize = 1;

/// The longest row that the block method takes. Longer boxes have blocks too small to pay, and too many.
pub const MAX_WIDTH: u32 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, bincode::Encode, bincode::Decode)]
pub struct Block {
    pub core: usize,
    pub areas: [usize; 2],
}

impl Block {
    pub fn id(self) -> u64 {
        (self.core as u64) << 32 | self.areas[RIGHT] as u64
    }

    pub fn mirrored(self) -> Self {
        Self { core: self.core, areas: [self.areas[TOP], self.areas[RIGHT]] }
    }
}

pub struct Core {
    pub link: Link,
    pub arms: [Arm; 2],
}

impl Core {
    pub fn area(&self) -> usize {
        (self.link.rows * self.link.cols) as usize
    }

    /// Rows, then columns.
    pub fn sides(&self) -> [usize; 2] {
        [self.link.rows as usize, self.link.cols as usize]
    }

    /// The fingerprint of part number `place` of an arm on `side`. The core counts with neither arm.
    #[inline]
    pub fn part_fingerprint(&self, side: usize, place: usize, part: usize) -> u64 {
        let from = self.sides()[1 - side];
        span(side, place, place + 1).wrapping_mul(span(1 - side, from, from + part))
    }

    pub fn own_fingerprint(&self) -> u64 {
        span(0, 0, self.sides()[0]).wrapping_mul(span(1, 0, self.sides()[1]))
    }
}

pub struct Blocks {
    pub bound: Bound,
    pub diagrams: Diagrams,
    pub cores: Vec<Core>,
    /// The bound is its own mirror image, so only blocks whose right arm is at least as large as the top are stored.
    pub symmetric: bool,
}

fn checked_diagrams(bound: &Bound) -> Result<Diagrams> {
    let diagrams = Diagrams::new(bound)?;
    if bound.reachable_sides()[1] > MAX_WIDTH {
        return Err(bound.refused(format!("the block method takes sides up to {MAX_WIDTH}")));
    }
    Ok(diagrams)
}

pub fn choose_bends(bound: &Bound) -> Result<Vec<u32>> {
    let diagrams = checked_diagrams(bound)?;
    let [rows, cols] = diagrams.sides;
    Ok(if rows == cols { Vec::new() } else { spine::cheapest_bends(diagrams.sides, diagrams.last_layer()) })
}

impl Blocks {
    pub fn new(bound: &Bound, bends: &[u32]) -> Result<Self> {
        let diagrams = checked_diagrams(bound)?;
        let sides = diagrams.sides;
        let last = diagrams.last_layer();
        let links = spine::links(bends, sides, last);
        // A width of at least the area is no limit, so cutting it there changes no serial.
        let arm_shapes = |link: Link| {
            link.arms(sides).map(|(parts, width)| {
                let parts = parts as usize;
                let width = width.min(last) as usize;
                (parts, width, (parts * width).min((last - link.rows * link.cols) as usize))
            })
        };
        let (short, long, max_area) = links.iter().flat_map(|&link| arm_shapes(link)).fold((0, 0, 0), |most, arm| {
            (most.0.max(arm.0.min(arm.1)), most.1.max(arm.0.max(arm.1)), most.2.max(arm.2))
        });
        let counts = Arc::new(Counts::new(short, long, max_area));
        let core = |link| Core {
            link,
            arms: arm_shapes(link).map(|(parts, width, max_area)| Arm::new(parts, width, max_area, counts.clone())),
        };
        let cores = links.into_iter().map(core).collect();
        Ok(Self { bound: bound.clone(), diagrams, cores, symmetric: sides[0] == sides[1] })
    }

    /// The arm that a side's partitions belong to. In a symmetric bound one arm serves both sides.
    pub fn arm(&self, core: usize, side: usize) -> &Arm {
        &self.cores[core].arms[side]
    }

    pub fn layer(&self, block: Block) -> u32 {
        (self.cores[block.core].area() + block.areas[RIGHT] + block.areas[TOP]) as u32
    }

    /// Rows, then columns.
    pub fn sizes(&self, block: Block) -> [usize; 2] {
        [RIGHT, TOP].map(|side| self.arm(block.core, side).size(block.areas[side]))
    }

    /// The block under which this one's bits are stored: itself or its mirror image.
    pub fn stored(&self, block: Block) -> Block {
        if self.symmetric && block.areas[RIGHT] < block.areas[TOP] { block.mirrored() } else { block }
    }

    /// The stored blocks of one core in a layer, by rising area of the right arm.
    pub fn of_core(&self, core: usize, layer: u32) -> impl DoubleEndedIterator<Item = Block> + use<> {
        let [right, top] = &self.cores[core].arms;
        let spare = (layer as usize).checked_sub(self.cores[core].area());
        let areas = spare.map_or(0..0, |spare| {
            let least = if self.symmetric { spare.div_ceil(2) } else { 0 };
            least.max(spare.saturating_sub(top.max_area))..spare.min(right.max_area) + 1
        });
        areas.map(move |area| Block { core, areas: [area, spare.unwrap_or(0) - area] })
    }

    pub fn of_layer(&self, layer: u32) -> impl Iterator<Item = Block> {
        (0..self.cores.len()).flat_map(move |core| self.of_core(core, layer))
    }

    pub fn block_count(&self) -> u64 {
        let of_core = |core| (1..=self.last_layer()).map(move |layer| self.of_core(core, layer).size_hint().0 as u64);
        (0..self.cores.len()).flat_map(of_core).sum()
    }

    pub fn range(&self, block: Block) -> BlockRange {
        let [rows, cols] = self.sizes(block);
        let mirrored = self.symmetric && block.areas[RIGHT] != block.areas[TOP];
        BlockRange { layer: self.layer(block), block: block.id(), size: rows as u64 * cols as u64, mirrored }
    }

    pub fn block(&self, range: BlockRange) -> Block {
        let core = (range.block >> 32) as usize;
        let right = range.block as u32 as usize;
        Block { core, areas: [right, range.layer as usize - self.cores[core].area() - right] }
    }

    /// The last core that lacks a square, whose row and column are counted from 0.
    pub fn last_core_without(&self, [row, col]: [usize; 2]) -> usize {
        self.cores.partition_point(|core| core.link.rows as usize <= row || core.link.cols as usize <= col) - 1
    }

    pub fn cost(&self, block: Block) -> f64 {
        spine::block_cost(self.sizes(block).map(|size| size as f64), block.areas.map(|area| area as f64))
    }

    fn place(&self, layer: u32, rows: &[u32]) -> Location {
        let contains = |core: &Core| rows.get(core.link.rows as usize - 1).is_some_and(|&row| row >= core.link.cols);
        let core = self.cores.partition_point(contains) - 1;
        let Core { link, arms } = &self.cores[core];
        let (beside, above) = rows.split_at(link.rows as usize);
        let right = arms[RIGHT].serial(beside.iter().map(|row| row - link.cols));
        self.location(layer, core, right, arms[TOP].serial(column_heights(above)))
    }

    /// Each arm is given as its area and serial.
    #[inline]
    fn location(&self, layer: u32, core: usize, mut right: (usize, usize), mut top: (usize, usize)) -> Location {
        let arms = &self.cores[core].arms;
        if self.symmetric && right.0 < top.0 {
            (right, top) = (top, right);
        }
        let block = Block { core, areas: [right.0, top.0] };
        Location { layer, block: block.id(), index: right.1 as u64 * arms[TOP].size(top.0) as u64 + top.1 as u64 }
    }

    /// Visits each index with `describe(side, parts)` of its two arms, which is worked out once for a run of indexes
    /// in one row and, while the column's place in a small cache lasts, once for a column.
    fn each_pair<T: Clone + Default>(
        &self,
        range: BlockRange,
        indexes: &mut dyn Iterator<Item = u64>,
        describe: impl Fn(usize, &[u32], &mut T),
        mut visit: impl FnMut(u64, &T, &T),
    ) {
        const CACHED_COLUMNS: usize = 1 << 16;
        let block = self.block(range);
        let cols = self.sizes(block)[TOP];
        let mut parts = Vec::new();
        let mut refresh = |side: usize, serial: usize, cached: &mut (usize, T)| {
            if cached.0 != serial {
                let arm = self.arm(block.core, side);
                parts.resize(arm.parts, 0);
                arm.fill_from_serial(block.areas[side], serial, &mut parts);
                describe(side, &parts, &mut cached.1);
                cached.0 = serial;
            }
        };
        let mut row = (usize::MAX, T::default());
        let mut columns = vec![row.clone(); cols.min(CACHED_COLUMNS)];
        for index in indexes {
            let col = (index % cols as u64) as usize;
            let column = &mut columns[col % CACHED_COLUMNS];
            refresh(RIGHT, (index / cols as u64) as usize, &mut row);
            refresh(TOP, col, column);
            visit(index, &row.1, &column.1);
        }
    }
}

impl Index for Blocks {
    fn chunk_shift(&self) -> u32 {
        18
    }

    fn last_layer(&self) -> u32 {
        self.diagrams.last_layer()
    }

    fn positions(&self, layer: u32) -> u64 {
        self.diagrams.positions(layer)
    }

    fn block_ranges(&self, layer: u32) -> Vec<BlockRange> {
        self.of_layer(layer).map(|block| self.range(block)).collect()
    }

    fn locate(&self, rows: &[u32]) -> Option<Location> {
        self.diagrams.locate(rows, |layer, rows| self.place(layer, rows))
    }

    /// A bite in one arm leaves the other's serial alone, and no child needs to be written out.
    fn locate_children(&self, rows: &[u32], visit: &mut dyn FnMut(Option<Location>)) {
        if rows.len() > self.diagrams.sides[0] as usize || rows[0] > self.diagrams.sides[1] {
            return crate::method::index::locate_each_child(self, rows, visit);
        }
        let lines = [rows, &column_heights(rows).collect::<Vec<_>>()];
        let own = self
            .cores
            .partition_point(|core| rows.get(core.link.rows as usize - 1).is_some_and(|&row| row >= core.link.cols))
            - 1;
        let serial = |core: usize, side: usize, bite: [usize; 2]| {
            let edge = self.cores[core].sides()[1 - side] as u32;
            let kept = bite[1 - side] as u32;
            let bitten = |(line, &length): (usize, &u32)| if line < bite[side] { length } else { length.min(kept) };
            self.arm(core, side)
                .serial(lines[side].iter().enumerate().map(bitten).map(|length| length.saturating_sub(edge)))
        };
        let whole = [RIGHT, TOP].map(|side| serial(own, side, [usize::MAX; 2]));
        let sides = self.cores[own].sides();
        for bite in
            rows.iter().enumerate().flat_map(|(row, &length)| (0..length as usize).map(move |col| [row, col])).skip(1)
        {
            let core = if bite[0] < sides[0] && bite[1] < sides[1] { self.last_core_without(bite) } else { own };
            let [right, top] =
                [RIGHT, TOP].map(|side| if bite[side] < sides[side] { serial(core, side, bite) } else { whole[side] });
            visit(Some(self.location((self.cores[core].area() + right.0 + top.0) as u32, core, right, top)));
        }
    }

    fn each_shape(&self, range: BlockRange, indexes: Indexes<'_>, visit: VisitShape<'_>) {
        let link = self.cores[self.block(range).core].link;
        let arm_rows = |side, parts: &[u32], rows: &mut Vec<u32>| {
            rows.clear();
            if side == RIGHT {
                rows.extend(parts.iter().map(|part| part + link.cols));
                rows.resize(link.rows as usize, link.cols);
            } else {
                rows.extend(column_heights(parts));
            }
        };
        let mut rows = Vec::new();
        self.each_pair(range, indexes, arm_rows, |index, beside, above| {
            rows.clone_from(beside);
            rows.extend_from_slice(above);
            visit(index, &rows);
        });
    }

    fn summarise(&self, range: BlockRange, losing: &[u64]) -> LossSummary {
        let core = &self.cores[self.block(range).core];
        let on_either_side = |_, parts: &[u32], fingerprints: &mut [u64; 2]| {
            *fingerprints = [RIGHT, TOP].map(|side| {
                let of_part = |(place, &part): (usize, &u32)| core.part_fingerprint(side, place, part as usize);
                parts.iter().enumerate().map(of_part).fold(0, u64::wrapping_add)
            });
        };
        let mut summary = LossSummary::default();
        let own = core.own_fingerprint();
        self.each_pair(range, &mut losing.iter().copied(), on_either_side, |_, right, top| {
            summary.record(own.wrapping_add(right[RIGHT]).wrapping_add(top[TOP]));
            if range.mirrored {
                summary.record(own.wrapping_add(right[TOP]).wrapping_add(top[RIGHT]));
            }
        });
        summary
    }

    fn may_fit(&self, range: BlockRange, sides: [u32; 2]) -> bool {
        let block = self.block(range);
        let core = &self.cores[block.core];
        [RIGHT, TOP].into_iter().all(|side| {
            let room = (sides[1 - side] as usize).checked_sub(core.sides()[1 - side]);
            room.is_some_and(|room| block.areas[side] <= room * core.arms[side].parts)
        })
    }
}
