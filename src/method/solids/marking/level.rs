//! Numbers the marks, in lexicographic order across all layers. Unlike the stored serial, that number can be added up
//! level by level before a position's size is known.

use crate::method::solids::index::Solids;

/// What a slice adds to a mark's number: the count of stacks that take an earlier slice in its place.
pub struct Level {
    /// The slices small enough to stand at this level.
    slices: usize,
    /// One for each count of cells below, if the bound on cells can be reached; else one in all.
    budgets: usize,
    /// Each plus one, so that 0 can stand for a slice that does not fit on the one below.
    offsets: Vec<u64>,
}

impl Level {
    #[inline]
    pub fn offsets(&self, below: u16, used: usize) -> &[u64] {
        &self.offsets[(usize::from(below) * self.budgets + used.min(self.budgets - 1)) * self.slices..][..self.slices]
    }
}

/// For each level: the slices that can be below it, its budgets and its own slices.
pub fn level_sizes(index: &Solids) -> Vec<[usize; 3]> {
    let fitting = |level: usize| {
        index.slices.partition_point(|slice| slice.count_ones() as usize * (level + 1) <= index.last_layer)
    };
    let budgets = if index.is_cut() { index.last_layer + 1 } else { 1 };
    (0..index.height())
        .map(|level| if level == 0 { [1, 1, fitting(0)] } else { [fitting(level - 1), budgets, fitting(level)] })
        .collect()
}

pub fn level(index: &Solids, level: usize, [belows, budgets, slices]: [usize; 3]) -> Level {
    let mut offsets = vec![0; belows * budgets * slices];
    let all: Vec<u16> = (0..slices as u16).collect();
    let mut stacks: Vec<u64> = all
        .iter()
        .map(|&slice| (0..=index.last_layer).map(|cells| index.starting_with(level, slice, cells)).sum())
        .collect();
    for used in 0..budgets {
        for below in 0..belows {
            let within = if level == 0 { &all } else { &index.within[below] };
            let mut earlier = 1;
            for slice in within.iter().map(|&slice| usize::from(slice)).take_while(|&slice| slice < slices) {
                offsets[(below * budgets + used) * slices + slice] = earlier;
                earlier += stacks[slice];
            }
        }
        for (&slice, count) in all.iter().zip(&mut stacks) {
            *count -= index.starting_with(level, slice, index.last_layer - used);
        }
    }
    Level { slices, budgets, offsets }
}

/// A stack under construction: its next level, its top slice, its cells and its number so far.
#[derive(Clone, Copy, Default)]
pub struct Prefix {
    pub level: usize,
    pub top: u16,
    pub used: usize,
    pub number: u64,
}

impl Prefix {
    #[inline]
    pub fn stacked(self, index: &Solids, levels: &[Level], slice: u16) -> Self {
        let number = self.number + levels[self.level].offsets(self.top, self.used)[usize::from(slice)] - 1;
        Self { level: self.level + 1, top: slice, used: self.used + index.area(slice), number }
    }
}
