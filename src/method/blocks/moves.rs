//! Lists the children of an arm's partitions, as rows of a strip.
//!
//! A partition's row is the last row of its area, less one term for each part (see [`Arm::serial`]). A bite in part `i`
//! leaves the terms of the parts before it alone. So all partitions that agree from part `i` on find that child at the
//! same distance, and walking the partitions as a tree, last part first, works out each distance once.

use super::arm::Arm;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bites {
    All,
    /// Those in the line next to the core, for partitions with no empty part.
    Edge,
}

impl Bites {
    pub fn per_row(self, arm: &Arm, area: usize) -> usize {
        if self == Self::All { area } else { arm.parts }
    }

    /// The partitions of `area` that such a list covers.
    pub fn serials(self, arm: &Arm, area: usize) -> Range<usize> {
        arm.serials_from(area, usize::from(self == Self::Edge))
    }
}

/// The children of the partitions of `area` with the given serials, [`Bites::per_row`] for each.
pub fn children(arm: &Arm, area: usize, bites: Bites, serials: Range<usize>) -> Vec<u32> {
    let per_row = bites.per_row(arm, area);
    if per_row == 0 || serials.is_empty() {
        return Vec::new();
    }
    let mut tails = vec![0; (arm.parts + 2) * (area + 1)];
    for (smaller, tail) in tails[(arm.parts + 1) * (area + 1)..].iter_mut().enumerate() {
        *tail = arm.start(smaller + 1) as u32 - 1;
    }
    let out = Vec::with_capacity(per_row * serials.len());
    let serials = arm.start(area) + serials.start..arm.start(area) + serials.end;
    let mut walk =
        Walk { arm, area, bites, serials, parts: vec![0; arm.parts + 2], tails, distances: vec![0; per_row], out };
    walk.descend(arm.parts, area, arm.start(area), 0);
    walk.out
}

struct Walk<'a> {
    arm: &'a Arm,
    area: usize,
    bites: Bites,
    serials: Range<usize>,
    /// Counted from 1, with a 0 past the end.
    parts: Vec<usize>,
    /// `[place][before]`: the last row among partitions that share our parts from `place` on and have `before` squares
    /// in the rest. Arithmetic wraps; only entries of real partitions are read.
    tails: Vec<u32>,
    distances: Vec<u32>,
    out: Vec<u32>,
}

impl Walk<'_> {
    /// Visits the partitions whose first `place` parts hold `area` squares, which start at `row`.
    fn descend(&mut self, place: usize, area: usize, mut row: usize, known: usize) {
        let arm = self.arm;
        let span = self.area + 1;
        let least = self.parts[place + 1];
        for part in if place == 1 { area..area + 1 } else { arm.last_parts(place, least, area) } {
            let before = area - part;
            let count = if place <= 2 { 1 } else { arm.count_from(place - 1, part, before) };
            let rows = row..row + count;
            row = rows.end;
            if rows.end <= self.serials.start {
                continue;
            } else if rows.start >= self.serials.end {
                return;
            }
            self.parts[place] = part;
            let cuts = if self.bites == Bites::All { part } else { 1 };
            self.find_distances(place, before, rows.end as u32 - 1, known..known + cuts);
            if place == 1 {
                return self.out.extend(self.distances.iter().map(|distance| distance.wrapping_add(rows.start as u32)));
            }
            if self.bites == Bites::All {
                let (tails, later) = self.tails[place * span..].split_at_mut(span);
                tails[..=before].copy_from_slice(&later[part..=area]);
                let unbeaten = place * (part + 1) - part;
                if part < arm.width && unbeaten <= before {
                    let greater = arm.counts.series(place, arm.width - part - 1);
                    for (tail, &count) in tails[unbeaten..=before].iter_mut().zip(greater) {
                        *tail = tail.wrapping_sub(count as u32);
                    }
                }
            }
            self.descend(place - 1, before, rows.start, known + cuts);
        }
    }

    /// The distances to the children in which the part at `place`, and each later one, is cut to 0, 1, 2, ….
    #[inline(always)]
    fn find_distances(&mut self, place: usize, before: usize, last_row: u32, bits: Range<usize>) {
        let arm = self.arm;
        let span = self.area + 1;
        let mut uncut = place + 1;
        for (cut, distance) in self.distances[bits].iter_mut().enumerate().rev() {
            while self.parts[uncut] > cut {
                uncut += 1;
            }
            let mut child = self.tails[uncut * span + before + cut * (uncut - place)];
            if place > 1 {
                // The terms of a run of equal parts telescope.
                let count = |parts| arm.counts.series(parts, arm.width - cut)[before - cut * (place - 1)] as u32;
                child = child.wrapping_sub(count(uncut - 1)).wrapping_add(count(place - 1));
            }
            *distance = child.wrapping_sub(last_row);
        }
    }
}

#[test]
fn serials_and_children_match_a_sorted_list_of_partitions() {
    use proptest::prelude::*;
    proptest!(crate::property_config(60), |(parts in 1..7_usize, width in 0..8_usize, picks in any::<[prop::sample::Index; 30]>())| {
        let counts = crate::game::counts::Counts::new(parts.min(width), parts.max(width), parts * width);
        let arm = Arm::new(parts, width, parts * width, counts.into());
        let mut all: Vec<Vec<u32>> = vec![Vec::new()];
        for _ in 0..parts {
            let longer = |rows: &Vec<u32>| {
                (0..=rows.last().map_or(width as u32, |&last| last))
                    .map(|part| [&rows[..], &[part]].concat())
                    .collect::<Vec<_>>()
            };
            all = all.iter().flat_map(longer).collect();
        }
        all.sort_by_key(|rows| (rows.iter().sum::<u32>(), rows.iter().rev().copied().collect::<Vec<_>>()));
        for pick in picks {
            let row = pick.index(all.len());
            let (area, serial) = arm.serial(all[row].iter().copied());
            let mut found = vec![0; parts];
            arm.fill_from_serial(area, serial, &mut found);
            assert_eq!((arm.start(area) + serial, &found), (row, &all[row]));
            for bites in [Bites::All, Bites::Edge].into_iter().filter(|bites| bites.serials(&arm, area).contains(&serial)) {
                let cuts = |place: usize| {
                    (0..if bites == Bites::All { all[row][place] } else { 1 }).map(move |cut| (place, cut))
                };
                let bitten = |(place, cut): (usize, u32)| {
                    (0..parts).map(|at| if at < place { all[row][at] } else { all[row][at].min(cut) }).collect()
                };
                let mut expected: Vec<Vec<u32>> = (0..parts).flat_map(cuts).map(bitten).collect();
                let mut found: Vec<_> = children(&arm, area, bites, serial..serial + 1)
                    .iter()
                    .map(|&child| all[child as usize].clone())
                    .collect();
                expected.sort();
                found.sort();
                assert_eq!(found, expected);
            }
        }
    });
}
