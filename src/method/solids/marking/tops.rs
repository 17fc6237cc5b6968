//! Lists, once, every way to finish a stack with its top few levels. Walking a layer is then a pass over lists.

use crate::method::solids::index::Solids;

/// More would not stay in cache.
const MAX_ENTRIES: u64 = 1 << 20;

pub struct Tops {
    /// The first level that the lists cover. If it is the height, they cover none.
    pub level: usize,
    areas: usize,
    /// By the slice below and the cells above it: where its list starts.
    starts: Vec<u32>,
    /// Each way's number among all that stand on its slice.
    numbers: Vec<u32>,
    /// Where each slice's ways start in `slices`, counted in ways.
    first_ways: Vec<u32>,
    /// Each way's slices, in the order of their numbers.
    slices: Vec<u16>,
}

fn ways(index: &Solids, level: usize) -> u64 {
    let on = |slice| (0..=index.last_layer).map(move |cells| index.starting_with(level - 1, slice, cells));
    (0..index.slices.len() as u16).flat_map(on).fold(0, u64::saturating_add)
}

impl Tops {
    /// With a bound on cells, a way's number depends on what is below it, so there are no lists.
    fn first_level(index: &Solids) -> usize {
        let fits = |&level: &usize| {
            !index.is_cut() && ways(index, level) * (index.height() - level + 2) as u64 <= MAX_ENTRIES * 4
        };
        (1..index.height()).rev().take_while(fits).last().unwrap_or(index.height())
    }

    pub fn bytes_for(index: &Solids) -> u64 {
        let level = Self::first_level(index);
        let slices = index.slices.len();
        let levels = index.height() - level;
        if levels == 0 {
            0
        } else {
            ways(index, level) * (2 * levels as u64 + 8) + (slices * levels * index.cells.len()) as u64 * 4
        }
    }

    pub fn new(index: &Solids) -> Self {
        let level = Self::first_level(index);
        let levels = index.height() - level;
        let mut tops = Self {
            level,
            areas: levels * index.cells.len() + 1,
            starts: vec![0],
            numbers: Vec::new(),
            first_ways: Vec::new(),
            slices: Vec::new(),
        };
        for below in 0..if levels == 0 { 0 } else { index.slices.len() as u16 } {
            let first = tops.slices.len();
            let mut by_area = vec![Vec::new(); tops.areas];
            tops.first_ways.push((first / levels) as u32);
            list_ways(index, below, levels, &mut Vec::new(), &mut tops.slices);
            for (way, number) in tops.slices[first..].chunks(levels).zip(0..) {
                by_area[way.iter().map(|&slice| index.area(slice)).sum::<usize>()].push(number);
            }
            for numbers in by_area {
                tops.numbers.extend(numbers);
                tops.starts.push(tops.numbers.len() as u32);
            }
        }
        tops
    }

    /// The numbers of the ways with this many cells that stand on a slice, in order.
    #[inline]
    pub fn with_cells(&self, below: u16, cells: usize) -> &[u32] {
        if self.slices.is_empty() {
            return &[0];
        }
        let at = usize::from(below) * self.areas + cells;
        &self.numbers[self.starts[at] as usize..self.starts[at + 1] as usize]
    }

    #[inline]
    pub fn write_way(&self, below: u16, number: u32, way: &mut [u16]) {
        if !way.is_empty() {
            way.copy_from_slice(
                &self.slices[(self.first_ways[usize::from(below)] + number) as usize * way.len()..][..way.len()],
            );
        }
    }
}

fn list_ways(index: &Solids, below: u16, levels: usize, way: &mut Vec<u16>, all: &mut Vec<u16>) {
    if way.len() == levels {
        return all.extend_from_slice(way);
    }
    for &slice in &index.within[usize::from(below)] {
        way.push(slice);
        list_ways(index, slice, levels, way, all);
        way.pop();
    }
}
