//! Numbering the partitions that can lie along one side of a core.

use crate::game::Counts;
use std::ops::Range;
use std::sync::Arc;

/// The partitions of at most `parts` parts, each at most `width`, of up to `max_area` squares.
///
/// Those of one area are numbered by their last part, then the one before, and so on. The row method starts from
/// the first. Both orders are part of the table format, so both stay.
pub struct Arm {
    pub parts: usize,
    pub width: usize,
    pub max_area: usize,
    pub counts: Arc<Counts>,
    starts: Vec<u64>,
}

impl Arm {
    pub fn new(parts: usize, width: usize, max_area: usize, counts: Arc<Counts>) -> Self {
        let mut starts = vec![0_u64];
        for &count in &counts.series(parts, width)[..=max_area] {
            starts.push(count.saturating_add(starts[starts.len() - 1]));
        }
        Self { parts, width, max_area, counts, starts }
    }

    /// How many partitions have less than `area` squares.
    pub fn start(&self, area: usize) -> usize {
        self.starts[area] as usize
    }

    /// How many partitions have exactly `area` squares.
    pub fn size(&self, area: usize) -> usize {
        self.start(area + 1) - self.start(area)
    }

    /// How many ways `parts` parts, each from `least` to the arm's width, add up to `area`.
    #[inline]
    pub fn count_from(&self, parts: usize, least: usize, area: usize) -> usize {
        match (self.width.checked_sub(least), area.checked_sub(parts * least)) {
            (Some(width), Some(area)) => self.counts.series(parts, width)[area] as usize,
            _ => usize::from(parts == 0 && area == 0),
        }
    }

    /// The serials of the partitions of `area` whose parts are all at least `least`. They come last.
    pub fn serials_from(&self, area: usize, least: usize) -> Range<usize> {
        self.size(area) - self.count_from(self.parts, least, area)..self.size(area)
    }

    /// The area and serial of a partition. Parts that are left out count as 0.
    #[inline]
    pub fn serial(&self, mut partition: impl Iterator<Item = u32>) -> (usize, usize) {
        let mut area = 0;
        let mut later = 0;
        for parts in 1..=self.parts {
            let part = partition.next().unwrap_or(0) as usize;
            area += part;
            later += self.count_from(parts, part + 1, area);
        }
        (area, self.size(area) - 1 - later)
    }

    /// Fills `partition`, which has one place for each of the arm's parts.
    pub fn fill_from_serial(&self, mut area: usize, serial: usize, partition: &mut [u32]) {
        let mut later = self.size(area) - 1 - serial;
        let mut part = 0;
        for parts in (2..=self.parts).rev() {
            loop {
                let greater = self.count_from(parts, part + 1, area);
                if greater <= later {
                    later -= greater;
                    break;
                }
                part += 1;
            }
            partition[parts - 1] = part as u32;
            area -= part;
        }
        if let Some(first) = partition.first_mut() {
            *first = area as u32;
        }
    }

    /// For each partition of `area` in order, the sum of `term(place, part)` over its parts. That must be 0 for an
    /// empty part, since a thin box's arms have hundreds of those, which are skipped.
    pub fn sums(&self, area: usize, term: &impl Fn(usize, usize) -> u64) -> Vec<u64> {
        let mut sums = Vec::with_capacity(self.size(area));
        self.push_sums(self.parts.min(area), 0, area, 0, term, &mut sums);
        sums
    }

    fn push_sums(
        &self,
        parts: usize,
        least: usize,
        area: usize,
        sum: u64,
        term: &impl Fn(usize, usize) -> u64,
        sums: &mut Vec<u64>,
    ) {
        if parts <= 1 {
            return sums.push(if parts == 0 { sum } else { sum.wrapping_add(term(0, area)) });
        }
        if parts == 2 {
            let with_first = |second| sum.wrapping_add(term(1, second)).wrapping_add(term(0, area - second));
            return sums.extend(self.last_parts(parts, least, area).map(with_first));
        }
        for part in self.last_parts(parts, least, area) {
            self.push_sums(parts - 1, part, area - part, sum.wrapping_add(term(parts - 1, part)), term, sums);
        }
    }

    /// The values, from `least` up, that the last of `parts` parts can take when they add up to `area`.
    #[inline]
    pub fn last_parts(&self, parts: usize, least: usize, area: usize) -> Range<usize> {
        least.max(area.saturating_sub((parts - 1) * self.width))..area / parts + 1
    }
}
