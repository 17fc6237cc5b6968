//! The plain solvers that speed is measured against. Each returns how many positions there are, and how many lose.

use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Layer by layer and in parallel: builds each child, ranks it, looks it up, and stops at the first that loses.
pub fn rank_each_child<const SIDE: usize>() -> (usize, usize) {
    let choose = |n: usize, k: usize| (0..k).fold(1, |product, i| product * n.saturating_sub(i) / (i + 1));
    let terms: Vec<Vec<usize>> =
        (0..SIDE).map(|row| (0..=SIDE).map(|length| choose(length + SIDE - 1 - row, SIDE - row)).collect()).collect();
    let rank = |rows: &[u8; SIDE]| -> usize {
        rows.iter().zip(&terms).map(|(&length, terms)| terms[usize::from(length)]).sum()
    };
    let losing: Vec<AtomicBool> = (0..choose(2 * SIDE, SIDE)).map(|_| AtomicBool::new(false)).collect();
    for squares in 1..=SIDE * SIDE {
        let mut layer = Vec::new();
        list_layer(&mut [0; SIDE], 0, squares, &mut layer);
        layer.par_iter().for_each(|rows| {
            let mut bites = (0..SIDE).flat_map(|row| (0..rows[row]).map(move |kept| (row, kept))).skip(1);
            let wins = bites.any(|(row, kept)| {
                let mut child = *rows;
                child[row..].iter_mut().for_each(|length| *length = kept.min(*length));
                losing[rank(&child)].load(Relaxed)
            });
            losing[rank(rows)].store(!wins, Relaxed);
        });
    }
    (losing.len() - 1, losing.iter().filter(|loses| loses.load(Relaxed)).count())
}

fn list_layer<const SIDE: usize>(rows: &mut [u8; SIDE], row: usize, left: usize, layer: &mut Vec<[u8; SIDE]>) {
    if row == SIDE {
        return layer.push(*rows);
    }
    let longest = if row == 0 { SIDE } else { rows[row - 1].into() };
    for length in left.div_ceil(SIDE - row)..=longest.min(left) {
        rows[row] = length as u8;
        list_layer(rows, row + 1, left - length, layer);
    }
}

/// Recursion over every bite, with a hash map of heights, for a box in three dimensions.
pub fn naive_solid([rows, cols, height]: [usize; 3]) -> (usize, usize) {
    fn loses(heights: Vec<u8>, cols: usize, known: &mut HashMap<Vec<u8>, bool>) -> bool {
        if let Some(&answer) = known.get(&heights) {
            return answer;
        }
        let mut answer = true;
        for (place, kept) in
            (0..heights.len()).flat_map(|place| (0..heights[place]).map(move |kept| (place, kept))).skip(1)
        {
            let cut = |(other, &height): (usize, &u8)| {
                if other >= place && other % cols >= place % cols { kept.min(height) } else { height }
            };
            answer &= !loses(heights.iter().enumerate().map(cut).collect(), cols, known);
        }
        known.insert(heights, answer);
        answer
    }
    let mut known = HashMap::new();
    loses(vec![height as u8; rows * cols], cols, &mut known);
    (known.len(), known.values().filter(|&&loses| loses).count())
}
