//! A layer's digest: the sum of a hash of each losing position.
//!
//! A sum has no order, and the hash is of the diagram, not of where it is stored. So a digest does not depend on
//! threads, waves, ranks, the engine or the index. The constants are part of the table format.

use super::Values;
use std::collections::BTreeMap;

/// How many positions lose, mirror images included, and their digest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bincode::Encode, bincode::Decode)]
pub struct LossSummary {
    pub losing: u64,
    pub digest: u64,
}

impl LossSummary {
    #[inline]
    pub fn record(&mut self, fingerprint: u64) {
        self.losing += 1;
        self.digest = self.digest.wrapping_add(mix(fingerprint));
    }
}

impl std::ops::AddAssign for LossSummary {
    fn add_assign(&mut self, more: Self) {
        *self = [*self, more].into_iter().sum();
    }
}

impl std::iter::Sum for LossSummary {
    fn sum<I: Iterator<Item = Self>>(summaries: I) -> Self {
        summaries.fold(Self::default(), |sum, next| Self {
            losing: sum.losing + next.losing,
            digest: sum.digest.wrapping_add(next.digest),
        })
    }
}

/// The finaliser of SplitMix64 (Steele, Lea and Flood). It keeps 0 at 0.
#[inline]
pub fn mix(value: u64) -> u64 {
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

/// A position's term in a digest of values.
#[inline]
pub fn hash_with_values(fingerprint: u64, values: Values) -> u64 {
    mix(fingerprint.wrapping_add(u64::from(values.distance) << 32 | u64::from(values.grundy)))
}

/// The weight of the lines `from..to` of an axis: 0 for rows, 1 for columns.
#[inline]
pub fn span(axis: usize, from: usize, to: usize) -> u64 {
    let mark = |line: usize| mix((line as u64).wrapping_mul([0x9e37_79b9_7f4a_7c15, 0xd1b5_4a32_d192_ed03][axis]));
    mark(to).wrapping_sub(mark(from))
}

/// One row's part of a [`fingerprint`].
#[inline]
pub fn row_fingerprint(row: usize, length: usize) -> u64 {
    span(0, row, row + 1).wrapping_mul(span(1, 0, length))
}

/// One column's part of a [`fingerprint`].
pub fn column_fingerprint(col: usize, height: usize) -> u64 {
    span(1, col, col + 1).wrapping_mul(span(0, 0, height))
}

/// The sum, over a diagram's squares, of row weight times column weight. So the fingerprints of its pieces add up.
#[inline]
pub fn fingerprint(rows: &[u32]) -> u64 {
    let of_row = |(row, &length): (usize, &u32)| row_fingerprint(row, length as usize);
    rows.iter().enumerate().map(of_row).fold(0, u64::wrapping_add)
}

pub fn fingerprint_of_bar([rows, cols]: [u32; 2]) -> u64 {
    span(0, 0, rows as usize).wrapping_mul(span(1, 0, cols as usize))
}

/// The factors of [`row_fingerprint`] for some neighbouring rows, worked out once for a hot loop.
pub struct RowFactors {
    weights: Vec<u64>,
    by_length: Vec<u64>,
}

impl RowFactors {
    pub fn new(rows: std::ops::Range<usize>, longest: usize) -> Self {
        Self {
            weights: rows.map(|row| span(0, row, row + 1)).collect(),
            by_length: (0..=longest).map(|length| span(1, 0, length)).collect(),
        }
    }

    /// Those rows' part of a [`fingerprint`].
    #[inline]
    pub fn fingerprint(&self, lengths: &[u32]) -> u64 {
        let of_row = |(weight, &length): (&u64, &u32)| weight.wrapping_mul(self.by_length[length as usize]);
        self.weights[..lengths.len()].iter().zip(lengths).map(of_row).fold(0, u64::wrapping_add)
    }
}

/// Adds summaries, whose keys do not fall, to a map's. One walk along the map is far quicker than a search for each.
pub fn add_in_order<K: Ord + Copy>(sums: &mut BTreeMap<K, LossSummary>, more: impl Iterator<Item = (K, LossSummary)>) {
    let mut more = more.peekable();
    let Some(&(first, _)) = more.peek() else { return };
    let mut known = sums.range_mut(first..).peekable();
    let mut new = Vec::new();
    for (key, summary) in more {
        while known.next_if(|(known, _)| **known < key).is_some() {}
        match known.peek_mut() {
            Some((known, sum)) if **known == key => **sum += summary,
            _ => new.push((key, summary)),
        }
    }
    new.into_iter().for_each(|(key, summary)| *sums.entry(key).or_default() += summary);
}
