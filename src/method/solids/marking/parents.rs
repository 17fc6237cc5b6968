//! Lists the positions that can be bitten down to a loss.
//!
//! Such a position has more cells than the loss in a run of levels, from the bite's own level up, and is the same
//! elsewhere. So the run is grown a level at a time, and the levels above it add to its number what they add to the
//! loss's.

use super::level::{Level, Prefix};
use crate::game::solid::removes;
use crate::method::solids::index::{Mask, Solids};

pub struct Finder<'a> {
    index: &'a Solids,
    base: Vec<BaseCell>,
    /// For each slice, the cells that can be added to it.
    addable: Vec<Mask>,
    is_cut: bool,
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

/// The search for one loss's parents. One loss can have millions, so they are handed over in batches.
pub struct Search<'s, F> {
    pub finder: &'s Finder<'s>,
    pub levels: &'s [Level],
    pub loss: &'s [u16],
    /// Working space, for the loss's own prefixes: before each level, and after the last.
    pub prefixes: &'s mut Vec<Prefix>,
    pub parents: &'s mut Vec<u64>,
    /// Empties `parents`.
    pub flush: F,
}

impl<'a> Finder<'a> {
    pub fn new(index: &'a Solids) -> Self {
        let base: Vec<BaseCell> = (0..index.cells.len()).map(|bit| base_cell(index, bit)).collect();
        let addable = |&slice: &Mask| {
            let supported = base.iter().enumerate().filter(|(_, cell)| cell.support & !slice == 0);
            supported.map(|(bit, _)| 1 << bit).sum::<Mask>() & !slice
        };
        Self { index, addable: index.slices.iter().map(addable).collect(), base, is_cut: index.is_cut() }
    }
}

impl<F: Fn(&mut Vec<u64>)> Search<'_, F> {
    /// Lists the numbers of the parents that have at least `least_gain` cells more than the loss.
    pub fn run(&mut self, least_gain: usize) {
        let Finder { index, base, addable, .. } = self.finder;
        let mut prefix = Prefix::default();
        self.prefixes.clear();
        self.prefixes.push(prefix);
        self.prefixes.extend(self.loss.iter().map(|&slice| {
            prefix = prefix.stacked(index, self.levels, slice);
            prefix
        }));
        let mut below = Mask::MAX;
        for (level, &slice) in self.loss.iter().enumerate() {
            let mut cells = below & addable[usize::from(slice)];
            while cells != 0 {
                let cell = &base[cells.trailing_zeros() as usize];
                cells &= cells - 1;
                self.extend(cell, self.prefixes[level], least_gain);
            }
            below = index.slices[usize::from(slice)];
        }
    }

    /// Lists the parents that start with `prefix` and are larger than the loss at the next level too. Their other levels
    /// must gain `wanted` cells.
    fn extend(&mut self, cell: &BaseCell, prefix: Prefix, wanted: usize) {
        const BATCH: usize = 2048;
        let index = self.finder.index;
        let level = prefix.level;
        let height = self.loss.len();
        let own = self.loss[level];
        let whole = self.prefixes[height];
        let mut larger = &cell.extensions[usize::from(own)][1..];
        if wanted > 0 {
            // No level gains more cells than the one below it.
            let least = index.area(own) + wanted.div_ceil(height - level);
            larger = &larger[larger.partition_point(|&slice| index.area(slice) < least)..];
        }
        let offsets = self.levels[level].offsets(prefix.top, prefix.used);
        let limit = if level == 0 { offsets.len() } else { offsets.len().min(usize::from(prefix.top) + 1) };
        let most_used = index.last_layer - (whole.used - self.prefixes[level + 1].used);
        let can_go_on = self.loss.get(level + 1).is_some_and(|&next| cell.extensions[usize::from(next)].len() > 1);
        for &top in larger.iter().take_while(|&&slice| usize::from(slice) < limit) {
            let Some(offset) = offsets[usize::from(top)].checked_sub(1) else { continue };
            let taller =
                Prefix { level: level + 1, top, used: prefix.used + index.area(top), number: prefix.number + offset };
            if taller.used > most_used {
                break;
            }
            let wanted = wanted.saturating_sub(index.area(top) - index.area(own));
            if wanted == 0 {
                self.parents.push(self.finished(taller));
            }
            if can_go_on {
                self.extend(cell, taller, wanted);
            }
        }
        if self.parents.len() >= BATCH {
            (self.flush)(self.parents);
        }
    }

    /// The number of the stack that has the loss's own slices on top of `prefix`.
    #[inline]
    fn finished(&self, prefix: Prefix) -> u64 {
        let index = self.finder.index;
        let rest = &self.loss[prefix.level..];
        let stacked = |prefix: Prefix, &slice: &u16| prefix.stacked(index, self.levels, slice);
        match rest.first() {
            None => prefix.number,
            // What a slice adds then depends on the cells below it.
            Some(_) if self.finder.is_cut => rest.iter().fold(prefix, stacked).number,
            Some(next) => {
                stacked(prefix, next).number + self.prefixes[self.loss.len()].number
                    - self.prefixes[prefix.level + 1].number
            }
        }
    }
}
