//! Picks the boxes that a goal still needs.

use crate::atlas::bar::outermost;
use crate::atlas::{Atlas, Bar, Sides, theorems};
use crate::game::Evidence;
use std::ops::RangeInclusive;

/// A set of bars that holds, with each bar, all that fit within it and have one of its heights.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Region {
    /// By rising rows.
    corners: Vec<Sides>,
    heights: RangeInclusive<u32>,
}

pub const ALL_HEIGHTS: RangeInclusive<u32> = 1..=u32::MAX;

impl Region {
    pub fn of_squares(squares: u32) -> Self {
        Self { corners: outermost((1..=squares.isqrt()).map(|rows| [rows, squares / rows])), heights: ALL_HEIGHTS }
    }

    pub fn of_boxes(boxes: &[Sides]) -> Self {
        let mut sorted: Vec<Sides> = boxes.iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect();
        sorted.sort_unstable();
        Self { corners: outermost(sorted.into_iter()), heights: ALL_HEIGHTS }
    }

    pub fn with_heights(self, heights: &RangeInclusive<u32>) -> Self {
        Self { heights: heights.clone(), ..self }
    }

    /// Its largest boxes, and its heights.
    pub fn into_parts(self) -> (Vec<Sides>, RangeInclusive<u32>) {
        (self.corners, self.heights)
    }

    /// For each number of rows, the longest bar.
    fn longest(&self) -> impl Iterator<Item = Sides> {
        let most_rows = self.corners.last().map_or(0, |corner| corner[0]);
        (*self.heights.start()..=most_rows.min(*self.heights.end()))
            .filter_map(|rows| self.corners.iter().find(|corner| corner[0] >= rows).map(|corner| [rows, corner[1]]))
    }

    pub fn bars(&self) -> impl Iterator<Item = Sides> {
        self.longest().flat_map(|[rows, longest]| (rows..=longest).map(move |cols| [rows, cols]))
    }
}

/// What need not be searched for.
pub struct Known<'a> {
    pub atlas: &'a Atlas,
    /// Bars with fewer winning moves are not listed, so it is enough to know that they have fewer.
    pub min_moves: usize,
    pub needs_values: bool,
}

impl Known<'_> {
    pub fn bar(&self, sides: Sides) -> Option<Bar> {
        let bar = self.atlas.get(sides).cloned().or_else(|| theorems::bar(sides))?;
        let values = bar.values.filter(|_| self.needs_values);
        Some(bar.with_values(values))
    }

    fn settles(&self, sides: Sides) -> bool {
        if self.needs_values {
            return self.atlas.get(sides).is_some_and(|bar| bar.values.is_some());
        }
        let is_counted = self.atlas.covers(sides) || theorems::has_one_move(sides);
        self.min_moves > 1 && is_counted || self.atlas.get(sides).is_some() || theorems::bar(sides).is_some()
    }

    /// Whether solving a bar would tell something that is not known at all.
    pub fn is_new(&self, sides: Sides) -> bool {
        !self.settles(sides) && (self.needs_values || !self.atlas.covers(sides))
    }

    /// The greatest length up to which no bar of some height is new.
    pub fn length(&self, rows: u32) -> u32 {
        (rows..).find(|&cols| self.is_new([rows, cols])).map_or(u32::MAX, |cols| cols - 1)
    }

    /// Whether a theorem or two runs give all that is wanted of a bar.
    pub fn is_proved(&self, sides: Sides) -> bool {
        let has_values = !self.needs_values || self.atlas.check_of_values(sides) >= Some(Evidence::Twice);
        let is_counted = self.min_moves > 1 && theorems::has_one_move(sides);
        has_values && (is_counted || self.atlas.check(sides) >= Some(Evidence::Twice))
    }

    pub fn has_new_bars_in_both(&self, one: Sides, other: Sides) -> bool {
        let cols = one[1].min(other[1]);
        (1..=one[0].min(other[0])).any(|rows| !self.settles([rows, cols]))
    }

    /// The boxes that settle a region.
    pub fn first_runs(&self, region: &Region) -> Vec<Sides> {
        cover(region, |sides| self.settles(sides))
    }

    /// The boxes that prove it, once it is settled.
    pub fn second_runs(&self, region: &Region) -> Vec<Sides> {
        cover(region, |sides| self.is_proved(sides))
    }
}

/// The boxes with the fewest positions in all that hold the region's bars that are not done.
fn cover(region: &Region, is_done: impl Fn(Sides) -> bool) -> Vec<Sides> {
    let longest_left =
        |[rows, longest]: Sides| (rows..=longest).rev().map(|cols| [rows, cols]).find(|&sides| !is_done(sides));
    let corners = outermost(Vec::from_iter(region.longest().filter_map(longest_left)).into_iter());
    // For each count of the first corners, their cheapest cover. One box may take a run of neighbours.
    let mut best: Vec<(f64, Vec<Sides>)> = vec![(0.0, Vec::new())];
    for (last, corner) in corners.iter().enumerate() {
        let joint = |first: usize| [corner[0], corners[first][1]];
        let cost = |first: usize| best[first].0 + positions(joint(first));
        let first = (0..=last).rev().min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(last);
        best.push((cost(first), [&best[first].1[..], &[joint(first)]].concat()));
    }
    best.pop().map(|(_, boxes)| boxes).unwrap_or_default()
}

pub fn positions([rows, cols]: Sides) -> f64 {
    (1..=rows).map(|row| f64::from(cols + row) / f64::from(row)).product()
}
