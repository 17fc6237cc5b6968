//! Each loss marks the positions that can be bitten down to it; whatever is still
//! unmarked when its layer comes, loses.

use super::index::{Mask, Solids};
use super::level::{Level, level, level_sizes};
use crate::bound::digest::{Tally, span};
use crate::method::Extent;
use crate::position::solid::removes;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub struct Solver<'a> {
    index: &'a Solids,
    levels: Vec<Level>,
    /// For each slice and area, where slices of that area start in the list of those within it.
    area_starts: Vec<Vec<u16>>,
    base: Vec<BaseCell>,
    slice_fingerprints: Vec<u64>,
    wins: Vec<AtomicU64>,
}

struct BaseCell {
    /// The cells that a slice must have before it can have this one.
    support: Mask,
    /// For each slice, those that a bite here cuts down to it; itself first.
    extensions: Vec<Vec<u16>>,
}

fn base_cell(index: &Solids, bit: usize) -> BaseCell {
    let cell = &index.cells[bit].1;
    let cells_where = |test: &dyn Fn(&[u32]) -> bool| -> Mask {
        index.cells.iter().enumerate().filter(|(_, (_, other))| test(other)).map(|(bit, _)| 1 << bit).sum()
    };
    let removed = cells_where(&|other| removes(cell, other));
    let mut extensions = vec![Vec::new(); index.slices.len()];
    for (&slice, number) in index.slices.iter().zip(0..) {
        extensions[usize::from(index.numbers[&(slice & !removed)])].push(number);
    }
    BaseCell { support: cells_where(&|other| removes(other, cell)) & !(1 << bit), extensions }
}

/// A stack under construction: its next level, its top slice, its cells and its number so far.
#[derive(Clone, Copy, Default)]
struct Prefix {
    level: usize,
    top: u16,
    used: usize,
    number: u64,
}

/// A loss, and the bite that its parents take.
struct Bitten<'a> {
    cell: &'a BaseCell,
    level: usize,
    loss: &'a [u16],
}

#[derive(Default)]
struct Found<'a> {
    /// The block's losing indexes, if an earlier run found them.
    known: Option<&'a [u64]>,
    /// Parents with fewer cells than this more than their loss are not marked.
    least_gain: usize,
    stack: Vec<u16>,
    parents: Vec<u64>,
    seen: u64,
    losing: Vec<u64>,
    tally: Tally,
}

impl<'a> Solver<'a> {
    pub fn bytes_for(index: &Solids, positions: u64) -> u64 {
        // A slice fits only on later ones, so the pages of nearly half of a large square table are never touched.
        let touched = |&[belows, budgets, slices]: &[usize; 3]| {
            (belows * budgets) as u64 * if slices > 2048 { 5 } else { 8 } * slices as u64
        };
        positions / 8 + level_sizes(index).iter().map(touched).sum::<u64>()
    }

    pub fn new(index: &'a Solids, positions: u64) -> Self {
        let starts = |within: &Vec<u16>| {
            (0..index.cells.len() + 2)
                .map(|area| within.partition_point(|&slice| index.area(slice) < area) as u16)
                .collect()
        };
        let slice_print = |slice: &Mask| {
            let filled = index.cells.iter().enumerate().filter(|(bit, _)| slice >> bit & 1 == 1);
            filled.map(|(_, (place, _))| span(0, *place, place + 1)).fold(0, u64::wrapping_add)
        };
        Self {
            index,
            levels: level_sizes(index).into_iter().enumerate().map(|(at, sizes)| level(index, at, sizes)).collect(),
            area_starts: index.within.iter().map(starts).collect(),
            base: (0..index.cells.len()).map(|bit| base_cell(index, bit)).collect(),
            slice_fingerprints: index.slices.iter().map(slice_print).collect(),
            wins: (0..=positions / 64).map(|_| AtomicU64::new(0)).collect(),
        }
    }

    /// The losing indexes of a block. All earlier layers must be done; blocks of one layer may run together.
    pub fn solve(&self, extent: Extent) -> (Vec<u64>, Tally) {
        let found = self.walk(extent, Found::default());
        (found.losing, found.tally)
    }

    /// Restores the marks that a committed block's losses put on the layers after `done`.
    pub fn replay(&self, extent: Extent, losing: &[u64], done: u32) -> Tally {
        let least_gain = (done + 1 - extent.layer) as usize;
        self.walk(extent, Found { known: Some(losing), least_gain, ..Found::default() }).tally
    }

    fn walk<'k>(&self, extent: Extent, mut found: Found<'k>) -> Found<'k> {
        let bottom = extent.block as u16;
        found.stack = vec![bottom; self.levels.len()];
        self.visit(self.stacked(Prefix::default(), bottom), extent.layer as usize, &mut found);
        self.mark(&mut found.parents);
        found
    }

    #[inline]
    fn stacked(&self, prefix: Prefix, slice: u16) -> Prefix {
        let number = prefix.number + self.levels[prefix.level].offsets(prefix.top, prefix.used)[usize::from(slice)] - 1;
        Prefix { level: prefix.level + 1, top: slice, used: prefix.used + self.index.area(slice), number }
    }

    /// Visits, in order, the stacks of `layer` cells that start with `prefix`.
    fn visit(&self, prefix: Prefix, layer: usize, found: &mut Found<'_>) {
        let (left, levels_left) = (layer - prefix.used, self.levels.len() - prefix.level);
        if levels_left == 0 {
            return self.check(prefix.number, found);
        }
        let starts = &self.area_starts[usize::from(prefix.top)];
        let start = |area: usize| usize::from(starts[area.min(starts.len() - 1)]);
        let choices = start(left.div_ceil(levels_left))..start(left + 1);
        for choice in choices {
            let slice = self.index.within[usize::from(prefix.top)][choice];
            found.stack[prefix.level] = slice;
            if levels_left == 1 {
                self.check(prefix.number + choice as u64, found);
            } else {
                self.visit(self.stacked(prefix, slice), layer, found);
            }
        }
    }

    #[inline]
    fn check(&self, number: u64, found: &mut Found<'_>) {
        let stored = |known: &[u64]| known.get(found.losing.len()) == Some(&found.seen);
        if found.known.map_or_else(|| !self.is_marked(number), stored) {
            self.record_loss(found);
        }
        found.seen += 1;
    }

    fn record_loss(&self, found: &mut Found<'_>) {
        const BATCH: usize = 2048;
        found.losing.push(found.seen);
        // A diagram's fingerprint is a sum over its squares, and here each slice is one column of them.
        let print = |(level, &slice): (usize, &u16)| {
            self.slice_fingerprints[usize::from(slice)].wrapping_mul(span(1, level, level + 1))
        };
        found.tally.record(found.stack.iter().enumerate().map(print).fold(0, u64::wrapping_add));
        self.find_parents(&found.stack, found.least_gain, &mut found.parents);
        if found.parents.len() >= BATCH {
            self.mark(&mut found.parents);
        }
    }

    fn find_parents(&self, loss: &[u16], least_gain: usize, parents: &mut Vec<u64>) {
        let spare = self.index.last_layer - loss.iter().map(|&slice| self.index.area(slice)).sum::<usize>();
        let (mut prefix, mut below) = (Prefix::default(), Mask::MAX);
        for &slice in loss {
            let mask = self.index.slices[usize::from(slice)];
            let mut missing = below & !mask & (Mask::MAX >> (Mask::BITS as usize - self.base.len()));
            while missing != 0 {
                let cell = &self.base[missing.trailing_zeros() as usize];
                missing &= missing - 1;
                if cell.support & !mask == 0 {
                    self.extend(&Bitten { cell, loss, level: prefix.level }, prefix, [least_gain, spare], parents);
                }
            }
            (prefix, below) = (self.stacked(prefix, slice), mask);
        }
    }

    /// Lists the stacks that start with `prefix` and that the bite cuts down to the loss. Their other levels have from
    /// `wanted` to `spare` more cells than its.
    fn extend(&self, bitten: &Bitten<'_>, prefix: Prefix, [wanted, spare]: [usize; 2], parents: &mut Vec<u64>) {
        let own = bitten.loss[prefix.level];
        let most = self.index.area(own) + spare;
        // At the bite's own level the slice must differ from the loss's.
        let mut slices = &bitten.cell.extensions[usize::from(own)][usize::from(prefix.level == bitten.level)..];
        if wanted > 0 {
            // No level gains more cells than the one below it.
            let least = self.index.area(own) + wanted.div_ceil(bitten.loss.len() - prefix.level);
            slices = &slices[slices.partition_point(|&slice| self.index.area(slice) < least)..];
        }
        let offsets = self.levels[prefix.level].offsets(prefix.top, prefix.used);
        let limit = if prefix.level == 0 { offsets.len() } else { offsets.len().min(usize::from(prefix.top) + 1) };
        let slices = slices.iter().take_while(|&&slice| usize::from(slice) < limit && self.index.area(slice) <= most);
        let fitting = slices.filter_map(|&slice| Some((slice, offsets[usize::from(slice)].checked_sub(1)?)));
        if prefix.level + 1 == bitten.loss.len() {
            return fitting.for_each(|(_, offset)| parents.push(prefix.number + offset));
        }
        for (top, offset) in fitting {
            let area = self.index.area(top);
            let taller =
                Prefix { level: prefix.level + 1, top, used: prefix.used + area, number: prefix.number + offset };
            self.extend(bitten, taller, [wanted.saturating_sub(area - self.index.area(own)), most - area], parents);
        }
    }

    /// The marks lie far apart. Sifting out those already set, without a branch, lets their reads overlap.
    fn mark(&self, parents: &mut Vec<u64>) {
        let mut unset = 0;
        for at in 0..parents.len() {
            let number = parents[at];
            parents[unset] = number;
            unset += usize::from(!self.is_marked(number));
        }
        for &number in &parents[..unset] {
            self.wins[number as usize / 64].fetch_or(1 << (number % 64), Relaxed);
        }
        parents.clear();
    }

    #[inline]
    fn is_marked(&self, number: u64) -> bool {
        self.wins[number as usize / 64].load(Relaxed) >> (number % 64) & 1 == 1
    }
}

#[test]
fn replaying_any_number_of_layers_leads_to_the_same_losses() {
    use crate::{bound::Bound, method::Index};
    for (sides, squares) in [(vec![3, 3, 4], None), (vec![2, 2, 2, 3], None), (vec![5, 5, 5], Some(13))] {
        let index = Solids::new(&Bound { sides, squares, ..Bound::squares(1) }).unwrap();
        let blocks: Vec<Extent> = (1..=index.last_layer as u32).flat_map(|layer| index.extents(layer)).collect();
        let fresh = || Solver::new(&index, blocks.iter().map(|block| block.size).sum());
        let unbroken = fresh();
        let expected: Vec<_> = blocks.iter().map(|&block| unbroken.solve(block)).collect();
        for done in 1..index.last_layer as u32 {
            let resumed = fresh();
            for (&block, whole) in blocks.iter().zip(&expected) {
                if block.layer <= done {
                    assert_eq!(resumed.replay(block, &whole.0, done), whole.1);
                } else {
                    assert_eq!(&resumed.solve(block), whole, "{block:?} after layer {done}");
                }
            }
        }
    }
}
