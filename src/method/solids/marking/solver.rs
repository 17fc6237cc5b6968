//! Each loss marks the positions that can be bitten down to it; whatever is still
//! unmarked when its layer comes, loses.

use super::level::{Level, Prefix, level, level_sizes};
use super::parents::{Finder, Search};
use super::tops::Tops;
use crate::game::LossSummary;
use crate::game::digest::span;
use crate::method::BlockRange;
use crate::method::solids::index::{Mask, Solids};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub struct MarkingSolver<'a> {
    index: &'a Solids,
    levels: Vec<Level>,
    /// For each slice and area, where slices of that area start in the list of those within it.
    area_starts: Vec<Vec<u16>>,
    finder: Finder<'a>,
    tops: Tops,
    /// By level: its factor in a fingerprint.
    level_weights: Vec<u64>,
    slice_fingerprints: Vec<u64>,
    /// Relaxed: a layer marks only later ones, and all its threads are joined before the next is read.
    wins: Vec<AtomicU64>,
}

#[derive(Default)]
struct BlockScratch<'a> {
    /// The block's losing indexes, if an earlier run found them.
    known: Option<&'a [u64]>,
    /// Parents with fewer cells than this more than their loss are not marked.
    least_gain: usize,
    stack: Vec<u16>,
    prefixes: Vec<Prefix>,
    parents: Vec<u64>,
    seen: u64,
    losing: Vec<u64>,
    summary: LossSummary,
}

impl<'a> MarkingSolver<'a> {
    pub fn bytes_for(index: &Solids, positions: u64) -> u64 {
        // A slice fits only on later ones, so the pages of nearly half of a large square table are never touched.
        let touched = |&[belows, budgets, slices]: &[usize; 3]| {
            (belows * budgets) as u64 * if slices > 2048 { 5 } else { 8 } * slices as u64
        };
        positions / 8 + Tops::bytes_for(index) + level_sizes(index).iter().map(touched).sum::<u64>()
    }

    pub fn new(index: &'a Solids, positions: u64) -> Self {
        let starts = |within: &Vec<u16>| {
            (0..index.cells.len() + 2)
                .map(|area| within.partition_point(|&slice| index.area(slice) < area) as u16)
                .collect()
        };
        let slice_fingerprint = |slice: &Mask| {
            let filled = index.cells.iter().enumerate().filter(|(bit, _)| slice >> bit & 1 == 1);
            filled.map(|(_, (place, _))| span(0, *place, place + 1)).fold(0, u64::wrapping_add)
        };
        Self {
            index,
            levels: level_sizes(index).into_iter().enumerate().map(|(at, sizes)| level(index, at, sizes)).collect(),
            area_starts: index.within.iter().map(starts).collect(),
            finder: Finder::new(index),
            tops: Tops::new(index),
            level_weights: (0..index.height()).map(|level| span(1, level, level + 1)).collect(),
            slice_fingerprints: index.slices.iter().map(slice_fingerprint).collect(),
            wins: (0..=positions / 64).map(|_| AtomicU64::new(0)).collect(),
        }
    }

    /// The losing indexes of a block. All earlier layers must be done; blocks of one layer may run together.
    pub fn solve(&self, range: BlockRange) -> (Vec<u64>, LossSummary) {
        let found = self.walk(range, BlockScratch::default());
        (found.losing, found.summary)
    }

    /// Restores the marks that a committed block's losses put on the layers after `done`.
    pub fn replay(&self, range: BlockRange, losing: &[u64], done: u32) -> LossSummary {
        let least_gain = (done + 1 - range.layer) as usize;
        self.walk(range, BlockScratch { known: Some(losing), least_gain, ..BlockScratch::default() }).summary
    }

    fn walk<'k>(&self, range: BlockRange, mut found: BlockScratch<'k>) -> BlockScratch<'k> {
        let bottom = range.block as u16;
        found.stack = vec![bottom; self.levels.len()];
        self.visit(Prefix::default().stacked(self.index, &self.levels, bottom), range.layer as usize, &mut found);
        self.mark(&mut found.parents);
        found
    }

    /// Visits, in order, the stacks of `layer` cells that start with `prefix`.
    fn visit(&self, prefix: Prefix, layer: usize, found: &mut BlockScratch<'_>) {
        let left = layer - prefix.used;
        let levels_left = self.levels.len() - prefix.level;
        if prefix.level == self.tops.level {
            return self.check_tops(prefix, left, found);
        }
        let starts = &self.area_starts[usize::from(prefix.top)];
        let start = |area: usize| usize::from(starts[area.min(starts.len() - 1)]);
        for &slice in &self.index.within[usize::from(prefix.top)][start(left.div_ceil(levels_left))..start(left + 1)] {
            found.stack[prefix.level] = slice;
            self.visit(prefix.stacked(self.index, &self.levels, slice), layer, found);
        }
    }

    #[inline]
    fn check_tops(&self, prefix: Prefix, cells: usize, found: &mut BlockScratch<'_>) {
        let ways = self.tops.with_cells(prefix.top, cells);
        let first = found.seen;
        found.seen += ways.len() as u64;
        let mut next = 0;
        while let Some(skipped) = match found.known {
            None => ways[next..].iter().position(|&way| !self.is_marked(prefix.number + u64::from(way))),
            Some(known) => known
                .get(found.losing.len())
                .filter(|&&index| index < found.seen)
                .map(|index| (index - first) as usize - next),
        } {
            next += skipped + 1;
            self.tops.write_way(prefix.top, ways[next - 1], &mut found.stack[prefix.level..]);
            found.losing.push(first + next as u64 - 1);
            self.record_loss(found);
        }
    }

    fn record_loss(&self, found: &mut BlockScratch<'_>) {
        // A diagram's fingerprint is a sum over its squares, and here each slice is one column of them.
        let of_level = |(level, &slice): (usize, &u16)| {
            self.slice_fingerprints[usize::from(slice)].wrapping_mul(self.level_weights[level])
        };
        found.summary.record(found.stack.iter().enumerate().map(of_level).fold(0, u64::wrapping_add));
        let BlockScratch { stack, prefixes, parents, least_gain, .. } = found;
        let flush = |parents: &mut Vec<u64>| self.mark(parents);
        Search { finder: &self.finder, levels: &self.levels, loss: stack, prefixes, parents, flush }.run(*least_gain);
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
    use crate::{game::Bound, method::Index};
    for (sides, squares) in [(vec![3, 3, 4], None), (vec![2, 2, 2, 3], None), (vec![5, 5, 5], Some(13))] {
        let index = Solids::new(&Bound { sides, squares, ..Bound::squares(1) }).unwrap();
        let blocks: Vec<BlockRange> =
            (1..=index.last_layer as u32).flat_map(|layer| index.block_ranges(layer)).collect();
        let fresh = || MarkingSolver::new(&index, blocks.iter().map(|block| block.size).sum());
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
