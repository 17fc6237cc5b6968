//! The dense index for three or more dimensions.
//!
//! The box stands on its shorter sides. A position is then a stack of slices, each a down-set of the base that lies
//! within the one below. A layer has a block for each bottom slice, and serials its stacks in lexicographic order.

use crate::error::Result;
use crate::game::chomp::area;
use crate::game::solid::removes;
use crate::game::{Bound, Cell, MAX_CELLS, MAX_POSITIONS, box_cells};
use crate::method::index::{Indexes, VisitShape};
use crate::method::{BYTES_PER_BLOCK, BlockRange, Index, Location};
use crate::text::grouped;
use rustc_hash::FxHashMap;

const MAX_SLICES: usize = 10_000;
const MAX_COUNTS: usize = 1 << 25;

/// A set of base cells.
pub type Mask = u128;

pub struct Solids {
    /// Sorted, so that the last is the height.
    pub sides: Vec<u32>,
    pub last_layer: usize,
    /// The base cells that a position can reach, as (place in a shape, coordinates).
    pub cells: Vec<(usize, Cell)>,
    /// By area, then mask. The first is empty.
    pub slices: Vec<Mask>,
    areas: Vec<u8>,
    /// For each slice, the slices within it, in order.
    pub within: Vec<Vec<u16>>,
    pub numbers: FxHashMap<Mask, u16>,
    /// `[levels][slice][area]`: the stacks of that many levels and cells that can stand on a slice.
    stacks: Vec<u64>,
}

impl Solids {
    pub fn new(bound: &Bound) -> Result<Self> {
        let past = |limit: String| bound.refused(format!("{limit}. Choose a smaller box, or limit its squares"));
        let sides = bound.reachable_sides();
        let last_layer = bound.last_layer() as usize;
        let base = &sides[..sides.len() - 1];
        let volume = |sides: &[u32]| sides.iter().fold(1, |volume: u64, &side| volume.saturating_mul(side.into()));
        if volume(base).max(last_layer as u64) > MAX_CELLS {
            return Err(past(format!("a position, and a cross-section, may have at most {MAX_CELLS} cells")));
        }
        let cells: Vec<_> =
            box_cells(base).into_iter().enumerate().filter(|(_, cell)| volume(cell) <= last_layer as u64).collect();
        let slices = down_sets(&cells, last_layer).ok_or_else(|| {
            past(format!("a position may reach at most 128 cells and {MAX_SLICES} down-sets of a cross-section"))
        })?;
        let counts = (sides[base.len()] as usize + 1) * slices.len() * (last_layer + 1);
        if counts > MAX_COUNTS {
            let [counts, limit] = [counts, MAX_COUNTS].map(|count| grouped(count as u64));
            return Err(past(format!(
                "its longest side, times its cells, times the down-sets of a cross-section, is {counts}, and the limit is {limit}"
            )));
        }
        let within = |(at, &outer): (usize, &Mask)| {
            (0..).zip(&slices[..=at]).filter(|&(_, inner)| inner & !outer == 0).map(|(number, _)| number).collect()
        };
        let within = slices.iter().enumerate().map(within).collect();
        let numbers = slices.iter().copied().zip(0..).collect();
        let areas = slices.iter().map(|slice| slice.count_ones() as u8).collect();
        let mut index = Self { sides, last_layer, cells, slices, areas, within, numbers, stacks: Vec::new() };
        index.count_stacks();
        let total = (1..=last_layer as u32).map(|layer| index.positions(layer)).fold(0, u64::saturating_add);
        if total > MAX_POSITIONS {
            Err(past("it has more than 2^60 positions, which is the limit".into()))
        } else {
            Ok(index)
        }
    }

    fn count_stacks(&mut self) {
        let areas = self.last_layer + 1;
        let level_size = self.slices.len() * areas;
        let mut stacks = vec![0_u64; self.height() * level_size];
        stacks[..level_size].iter_mut().step_by(areas).for_each(|count| *count = 1);
        for levels in 1..self.height() {
            let (done, rest) = stacks.split_at_mut(levels * level_size);
            let above = &done[(levels - 1) * level_size..];
            for (counts, within) in rest.chunks_mut(areas).zip(&self.within) {
                for &slice in within {
                    let area = self.area(slice);
                    let above = &above[usize::from(slice) * areas..][..areas.min(area * (levels - 1) + 1)];
                    for (count, more) in counts[area..].iter_mut().zip(above) {
                        *count = count.saturating_add(*more);
                    }
                }
            }
        }
        self.stacks = stacks;
    }

    /// With the blocks that wait to be committed.
    pub fn bytes(&self) -> u64 {
        let own = self.stacks.len() * 8 + self.within.iter().map(|within| within.capacity() * 2).sum::<usize>();
        own as u64 + (self.slices.len() * self.last_layer.min(32)) as u64 * BYTES_PER_BLOCK
    }

    pub fn largest_layer(&self) -> u64 {
        (1..=self.last_layer()).map(|layer| self.positions(layer)).max().unwrap_or(0)
    }

    /// Whether the bound on cells leaves out part of the box.
    pub fn is_cut(&self) -> bool {
        self.last_layer < self.cells.len() * self.height()
    }

    pub fn height(&self) -> usize {
        self.sides[self.sides.len() - 1] as usize
    }

    #[inline]
    pub fn area(&self, slice: u16) -> usize {
        self.areas[usize::from(slice)].into()
    }

    /// The stacks of `cells` cells that start with `slice` at `level`.
    #[inline]
    pub fn starting_with(&self, level: usize, slice: u16, cells: usize) -> u64 {
        let series = ((self.height() - 1 - level) * self.slices.len() + usize::from(slice)) * (self.last_layer + 1);
        cells.checked_sub(self.area(slice)).map_or(0, |above| self.stacks[series + above])
    }

    /// Writes the heights of a stack of slices.
    fn write_shape(&self, stack: &[u16], shape: &mut Vec<u32>) {
        shape.clear();
        shape.resize(self.sides[..self.sides.len() - 1].iter().product::<u32>() as usize, 0);
        for (bit, (place, _)) in self.cells.iter().enumerate() {
            shape[*place] = stack.partition_point(|&slice| self.slices[usize::from(slice)] >> bit & 1 == 1) as u32;
        }
    }
}

/// The down-sets of at most `max_area` cells, or `None` if they pass the limits.
fn down_sets(cells: &[(usize, Cell)], max_area: usize) -> Option<Vec<Mask>> {
    if cells.len() > Mask::BITS as usize {
        return None;
    }
    let mut slices: Vec<Mask> = vec![0];
    for (bit, (_, cell)) in cells.iter().enumerate() {
        let support: Mask = (0..bit).filter(|&other| removes(&cells[other].1, cell)).map(|other| 1 << other).sum();
        let can_grow = |slice: &&Mask| **slice & support == support && (slice.count_ones() as usize) < max_area;
        let grown: Vec<Mask> = slices.iter().filter(can_grow).map(|slice| slice | 1 << bit).collect();
        slices.extend(grown);
        if slices.len() > MAX_SLICES {
            return None;
        }
    }
    slices.sort_unstable_by_key(|&slice| (slice.count_ones(), slice));
    Some(slices)
}

impl Index for Solids {
    fn chunk_shift(&self) -> u32 {
        17
    }

    fn last_layer(&self) -> u32 {
        self.last_layer as u32
    }

    fn positions(&self, layer: u32) -> u64 {
        self.block_ranges(layer).iter().map(|range| range.size).fold(0, u64::saturating_add)
    }

    fn block_ranges(&self, layer: u32) -> Vec<BlockRange> {
        let size = |slice| self.starting_with(0, slice, layer as usize);
        let range = |slice: u16| BlockRange { layer, block: slice.into(), size: size(slice), mirrored: false };
        (1..self.slices.len() as u16).map(range).filter(|range| range.size > 0).collect()
    }

    fn locate(&self, heights: &[u32]) -> Option<Location> {
        let layer = Some(area(heights) as usize).filter(|layer| (1..=self.last_layer).contains(layer))?;
        let slice_at = |level: usize| {
            let filled = self.cells.iter().enumerate().filter(|(_, (place, _))| heights[*place] as usize > level);
            self.numbers.get(&filled.map(|(bit, _)| 1 << bit).sum()).copied()
        };
        let bottom = slice_at(0)?;
        let mut below = bottom;
        let mut left = layer - self.area(bottom);
        let mut index = 0;
        for level in 1..self.height() {
            let slice = slice_at(level)?;
            let earlier = self.within[usize::from(below)].iter().take_while(|&&other| other < slice);
            index += earlier.map(|&other| self.starting_with(level, other, left)).sum::<u64>();
            below = slice;
            left -= self.area(slice);
        }
        (left == 0).then_some(Location { layer: layer as u32, block: bottom.into(), index })
    }

    fn each_shape(&self, range: BlockRange, indexes: Indexes<'_>, visit: VisitShape<'_>) {
        let mut stack = vec![range.block as u16; self.height()];
        let mut shape = Vec::new();
        for index in indexes {
            let mut serial = index;
            let mut left = range.layer as usize - self.area(stack[0]);
            for level in 1..self.height() {
                for &slice in &self.within[usize::from(stack[level - 1])] {
                    stack[level] = slice;
                    match serial.checked_sub(self.starting_with(level, slice, left)) {
                        Some(later) => serial = later,
                        None => break,
                    }
                }
                left -= self.area(stack[level]);
            }
            self.write_shape(&stack, &mut shape);
            visit(index, &shape);
        }
    }
}
