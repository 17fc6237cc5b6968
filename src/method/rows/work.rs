//! Measures the work in each front, for the plan.

use super::index::Rows;
use crate::method::{Index, Stages};

#[derive(Clone, Copy, Default)]
pub struct Front {
    pub heads: f64,
    /// Under all its heads.
    pub bodies: f64,
    /// Those of them that are solved, which a limit on squares makes fewer.
    pub positions: f64,
    /// The pairs of a head and an area of its bodies.
    pub areas: f64,
    /// The width of its largest head's bodies, and their number.
    pub widest: usize,
    pub largest: f64,
    /// The bites in all its heads.
    pub bites: f64,
    /// The positions that the lists of those bites cover.
    pub listed_positions: f64,
}

impl Front {
    /// Each front in turn, from the first.
    pub fn all(index: &Rows) -> Vec<Self> {
        (1..=index.last_stage() as usize).map(|front| Self::new(index, front)).collect()
    }

    fn new(index: &Rows, front: usize) -> Self {
        let mut sums = Self::default();
        for width in index.body_widths(front) {
            let heads = index.heads(front, width) as f64;
            let bodies = index.sizes.of(index.body_rows, width) as f64;
            let solved = bodies * solved_share(index, front, width);
            // A bite beyond the head's last row leads to a whole list. The shorter ones add up to the second term.
            let whole_lists = (front - index.head_rows * width) as f64;
            let shorter_lists = (index.head_rows * width) as f64 / (index.body_rows + 1) as f64;
            sums.heads += heads;
            sums.bodies += heads * bodies;
            sums.positions += heads * solved;
            sums.areas += heads * (index.body_rows * width) as f64;
            sums.listed_positions += heads * solved * (whole_lists + shorter_lists);
            sums.widest = width;
            sums.largest = solved;
        }
        Self { bites: sums.heads * front as f64, ..sums }
    }
}

/// The share of bodies that a limit on squares leaves to solve. Their areas are spread almost normally.
fn solved_share(index: &Rows, front: usize, width: usize) -> f64 {
    /// A logistic curve with this slope is close to the normal one.
    const SLOPE: f64 = 1.7;
    /// Whole leaves are solved, and reach this many deviations past the limit.
    const OVERSHOOT: f64 = 0.5;
    if !index.is_cut || width == 0 {
        return 1.0;
    }
    let cells = (index.body_rows * width) as f64;
    let deviation = (cells * (index.body_rows + width + 1) as f64 / 12.0).sqrt();
    let deviations = ((index.last_layer() as usize - front) as f64 - cells / 2.0) / deviation + OVERSHOOT;
    1.0 / (1.0 + (-SLOPE * deviations).exp())
}

/// Lives of lists, evenly spread over all positions. They come from a seeded sample.
pub fn typical_lives(index: &Rows) -> Vec<usize> {
    const SAMPLES: usize = 1024;
    const KEPT: usize = 32;
    if index.is_cut {
        return vec![index.last_stage() as usize];
    }
    let rows = index.head_rows + index.body_rows;
    let mut random = fastrand::Rng::with_seed(1);
    // A diagram is a choice of the places at which its border goes up.
    let mut places: Vec<u32> = (0..(rows + index.width) as u32).collect();
    let mut sample = |_| {
        for row in 0..rows {
            let chosen = random.usize(row..places.len());
            places.swap(row, chosen);
        }
        places[..rows].sort_unstable();
        let head: Vec<u32> = (index.body_rows..rows).rev().map(|below| places[below] - below as u32).collect();
        life(&head, index.width as u32) as usize
    };
    let mut lives: Vec<usize> = (0..SAMPLES).map(&mut sample).collect();
    lives.sort_unstable();
    lives.chunks(SAMPLES / KEPT).map(|alike| alike.iter().sum::<usize>().div_ceil(alike.len())).collect()
}

/// How many fronts later a head's list is last read: by the head in which one run of its equal rows has grown as far
/// as the row before the run allows.
pub fn life(head: &[u32], box_width: u32) -> u32 {
    let mut limit = box_width;
    let of_run = |run: &[u32]| run.len() as u32 * (std::mem::replace(&mut limit, run[0]) - run[0]);
    head.chunk_by(|a, b| a == b).map(of_run).max().unwrap_or(0)
}
