//! Finds where the table keeps a position that is given as a head and a body.
//!
//! A stack whose slices are all alike is the last of its block. So counting back from there takes a term only for each
//! level at which the slice changes.

use crate::game::row_fingerprint;
use crate::method::ALLOCATION_BYTES;
use crate::method::solids::index::{Mask, Solids};
use rayon::prelude::*;

/// A loss's key is its block, shifted up by this, plus its index.
pub const BLOCK_SHIFT: u32 = 48;

/// Some of a position's columns.
#[derive(Clone, Default)]
pub struct Columns {
    pub area: usize,
    pub fingerprint: u64,
    /// A bit for each height that some column has.
    heights: u128,
    /// By height: the columns that have it.
    columns: Vec<u32>,
}

impl Columns {
    pub fn bytes(tallest: usize) -> f64 {
        (size_of::<Self>() + (tallest + 1) * size_of::<u32>() + ALLOCATION_BYTES) as f64
    }

    /// Takes each column's place and height.
    pub fn set(&mut self, tallest: usize, columns: impl Iterator<Item = (usize, u8)>) {
        self.columns.clear();
        self.columns.resize(tallest + 1, 0);
        self.area = 0;
        self.fingerprint = 0;
        self.heights = 0;
        for (place, height) in columns.map(|(place, height)| (place, usize::from(height))) {
            self.area += height;
            self.fingerprint = self.fingerprint.wrapping_add(row_fingerprint(place, height));
            self.heights |= 1 << height;
            self.columns[height] |= 1 << place;
        }
    }
}

pub struct Serials<'a> {
    index: &'a Solids,
    /// By slice and a slice within it: its place in that list.
    places: Vec<u16>,
    /// By level less one and the slice below, then by the cells left and the place of the level's own slice: how many
    /// stacks take a later slice there.
    later: Vec<Vec<u64>>,
}

/// One more than the most cells that can stand on a slice, from a level on.
fn areas(index: &Solids, level: usize, below: usize) -> usize {
    index.area(below as u16) * (index.height() - level) + 1
}

fn levels_and_slices(index: &Solids) -> Vec<(usize, usize)> {
    (1..index.height()).flat_map(|level| (0..index.slices.len()).map(move |below| (level, below))).collect()
}

impl<'a> Serials<'a> {
    pub fn bytes_for(index: &Solids) -> f64 {
        let entries = |(level, below): (usize, usize)| areas(index, level, below) * index.within[below].len();
        (levels_and_slices(index).into_iter().map(entries).sum::<usize>() * size_of::<u64>()
            + index.slices.len().pow(2) * size_of::<u16>()) as f64
    }

    pub fn new(index: &'a Solids) -> Self {
        let mut places = vec![0; index.slices.len().pow(2)];
        for (places, within) in places.chunks_mut(index.slices.len()).zip(&index.within) {
            within.iter().zip(0..).for_each(|(&slice, place)| places[usize::from(slice)] = place);
        }
        let later = |(level, below): (usize, usize)| {
            let within = &index.within[below];
            let mut later = vec![0; areas(index, level, below) * within.len()];
            for (left, later) in later.chunks_mut(within.len()).enumerate() {
                for place in (1..within.len()).rev() {
                    later[place - 1] = later[place] + index.starting_with(level, within[place], left);
                }
            }
            later
        };
        Self { index, places, later: levels_and_slices(index).into_par_iter().map(later).collect() }
    }

    #[inline]
    pub fn key(&self, head: &Columns, body: &Columns) -> u64 {
        let index = self.index;
        let slices = self.index.slices.len();
        let mut columns = index.slices[slices - 1];
        let mut slice_at = |level: usize| {
            columns &= !Mask::from(head.columns[level] | body.columns[level]);
            index.numbers[&columns]
        };
        let bottom = slice_at(0);
        let mut left = head.area + body.area;
        let mut key = (u64::from(bottom) << BLOCK_SHIFT) + index.starting_with(0, bottom, left) - 1;
        let mut below = usize::from(bottom);
        let mut since = 0;
        let mut changes = (head.heights | body.heights) & !(1 | 1 << index.height());
        while changes != 0 {
            let level = changes.trailing_zeros() as usize;
            let slice = usize::from(slice_at(level));
            left -= index.area(below as u16) * (level - since);
            let place = left * index.within[below].len() + usize::from(self.places[below * slices + slice]);
            key -= self.later[(level - 1) * slices + below][place];
            below = slice;
            since = level;
            changes &= changes - 1;
        }
        key
    }
}
