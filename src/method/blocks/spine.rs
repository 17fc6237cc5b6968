//! The chain of cores along which positions are split.
//!
//! It starts at the poison, and each core has one more column than the last, and sometimes one more row. A position's
//! core is the largest in the chain that it contains. The plain diagonal gives the Durfee square; in a long box it
//! leaves one arm with nearly all the variety, so the chain is bent to keep the two arms alike.

use super::costs::visits::{COLUMNS_PER_VISIT, PER_BLOCK, PER_ROW};
use crate::game::partitions_by_area;
use rustc_hash::FxHashMap;

/// A core's size, and whether the next core has another row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    pub rows: u32,
    pub cols: u32,
    pub gains_row: bool,
}

impl Link {
    /// The parts and width of the right arm and of the top arm, in a box with these sides.
    pub fn arms(self, [rows, cols]: [u32; 2]) -> [(u32, u32); 2] {
        // If the next core is only wider, a position that lacks it has nothing beside its core's last row.
        [(self.rows - u32::from(!self.gains_row), cols - self.cols), (self.cols, rows - self.rows)]
    }

    fn next_size(self) -> (u32, u32) {
        (self.rows + u32::from(self.gains_row), self.cols + 1)
    }
}

/// The chain's cores of up to `max_area` squares. `bends[i]` is the width at which a core of `i + 1` rows gains a row;
/// past the end of `bends` it does so at once.
pub fn links(bends: &[u32], sides: [u32; 2], max_area: u32) -> Vec<Link> {
    let mut links = Vec::new();
    let mut rows = 1;
    let mut cols = 1;
    while cols <= sides[1] && u64::from(rows) * u64::from(cols) <= max_area.into() {
        let gains_row = rows < sides[0] && bends.get(rows as usize - 1).is_none_or(|&bend| cols >= bend);
        let link = Link { rows, cols, gains_row };
        links.push(link);
        (rows, cols) = link.next_size();
    }
    links
}

/// The bends that make solving cheapest, by dynamic programming over all chains.
pub fn cheapest_bends(sides: [u32; 2], max_area: u32) -> Vec<u32> {
    let mut best: FxHashMap<(u32, u32), (f64, Link)> = FxHashMap::default();
    for cols in (1..=sides[1].min(max_area)).rev() {
        for rows in 1..=sides[0].min(cols).min(max_area / cols) {
            let choices = [(true, rows < sides[0]), (false, rows == sides[0] || sides[1] - cols > sides[0] - rows)];
            let choices = choices.into_iter().filter(|&(_, allowed)| allowed).map(|(gains_row, _)| {
                let link = Link { rows, cols, gains_row };
                (cost(link, sides, max_area) + best.get(&link.next_size()).map_or(0.0, |rest| rest.0), link)
            });
            if let Some(choice) = choices.min_by(|a, b| a.0.total_cmp(&b.0)) {
                best.insert((rows, cols), choice);
            }
        }
    }
    let chain = std::iter::successors(best.get(&(1, 1)), |(_, link)| best.get(&link.next_size()));
    let mut bends = Vec::new();
    for (_, link) in chain {
        bends.resize(link.rows as usize, 0);
        bends[link.rows as usize - 1] = link.cols + u32::from(!link.gains_row);
    }
    bends
}

/// The work in a block, in units of one visit to a child's row.
pub fn block_cost(sizes: [f64; 2], areas: [f64; 2]) -> f64 {
    let row_work = [areas[0] + PER_ROW, areas[1] + PER_ROW];
    PER_BLOCK
        + sizes[0] * row_work[0]
        + sizes[1] * row_work[1]
        + sizes[0] * sizes[1] * (row_work[0] + row_work[1]) / COLUMNS_PER_VISIT
}

/// The work in all of a core's blocks, from an even sample of them.
fn cost(link: Link, sides: [u32; 2], max_area: u32) -> f64 {
    const SAMPLES: usize = 24;
    let room = max_area - link.rows * link.cols;
    let [Some(right), Some(top)] = link.arms(sides).map(|(parts, width)| partitions_by_area(parts, width, room)) else {
        return f64::INFINITY;
    };
    let steps = [right.len().div_ceil(SAMPLES), top.len().div_ceil(SAMPLES)];
    let mut total = 0.0;
    for r in (0..right.len()).step_by(steps[0]) {
        for b in (0..top.len().min(room as usize - r + 1)).step_by(steps[1]) {
            total += block_cost([right[r] as f64, top[b] as f64], [r as f64, b as f64]);
        }
    }
    total * (steps[0] * steps[1]) as f64
}
