//! Counts and digests a coded block, a chunk at a time.

use super::boxes::Seeker;
use super::digests::{Fingerprints, RowFingerprint, Stretch};
use super::index::Rows;
use crate::game::LossSummary;
use crate::method::chunk::{Chunk, chunks_of};
use crate::method::{BlockRange, Index, Malformed, Population};
use std::ops::Range;

/// The heads of a block whose last row has one length.
struct Part<'a> {
    width: u32,
    first_index: u64,
    /// Under each head.
    bodies: u64,
    wanted: Range<u64>,
    overhangs: Seeker<'a>,
}

impl Rows {
    /// More would not stay in the caches, and a small table does not repay as many.
    fn most_tails(&self) -> usize {
        (Population::of(self).positions as usize >> 19).clamp(1 << 8, 1 << 17)
    }

    pub fn fingerprints_by(&self, of_row: RowFingerprint) -> Fingerprints {
        Fingerprints::new(
            &self.sizes,
            [self.head_rows + self.body_rows, self.width],
            self.body_rows,
            self.most_tails(),
            of_row,
        )
    }

    pub fn bytes_of_fingerprints(&self) -> u64 {
        (self.body_rows * self.most_tails() * size_of::<u64>()) as u64
    }

    /// Of the block's losses that have at least `least_width` columns.
    pub fn summarise_with(
        &self,
        fingerprints: &Fingerprints,
        range: BlockRange,
        block: &[u8],
        least_width: usize,
    ) -> Result<LossSummary, Malformed> {
        let area = range.layer as usize - range.block as usize;
        let mut parts = self.wanted_parts(range.block as usize, area, least_width);
        let span = 1 << self.chunk_shift();
        let mut chunks = chunks_of(block);
        let mut losses = Vec::new();
        let mut summary = LossSummary::default();
        for base in (0..range.size).step_by(span as usize) {
            let chunk = Chunk::new(chunks.next().ok_or(Malformed)?)?;
            losses.clear();
            for part in parts.iter_mut().filter(|part| part.wanted.start < base + span && base < part.wanted.end) {
                if losses.is_empty() {
                    chunk.decode(base, span.min(range.size - base), &mut losses)?;
                }
                let [first, end] =
                    [part.wanted.start, part.wanted.end].map(|index| losses.partition_point(|&loss| loss < index));
                let mut left = &losses[first..end];
                while let Some(&next) = left.first() {
                    let stretch = part.under_head_of(next, fingerprints, [self.body_rows, area]);
                    fingerprints.record(&self.areas, stretch, &mut left, &mut summary);
                }
            }
        }
        Ok(summary)
    }

    fn wanted_parts(&self, front: usize, body_area: usize, least_width: usize) -> Vec<Part<'_>> {
        let mut next_index = 0;
        let part = |(width, size): (usize, u64)| {
            let first_index = next_index;
            next_index += size;
            let [rows, area] = [self.head_rows - 1, front - self.head_rows * width];
            let bodies = self.areas.count(self.body_rows, width, body_area);
            // Heads are in order of their first rows.
            let too_narrow = self.areas.before(rows, least_width.saturating_sub(width), area);
            let wanted = first_index + too_narrow * bodies..next_index;
            Part { width: width as u32, first_index, bodies, wanted, overhangs: Seeker::new(&self.areas, rows, area) }
        };
        self.parts(front, body_area).map(part).collect()
    }
}

impl Part<'_> {
    fn under_head_of(&mut self, index: u64, fingerprints: &Fingerprints, [rows, area]: [usize; 2]) -> Stretch {
        let head = (index - self.first_index) / self.bodies;
        self.overhangs.seek(head);
        let lengths = self.overhangs.rows.iter().chain([&0]).map(|overhang| overhang + self.width);
        let start = self.first_index + head * self.bodies;
        Stretch { rows, area, start, end: start + self.bodies, fingerprint: fingerprints.of_head(lengths) }
    }
}

#[test]
fn a_position_and_its_image_are_digested_as_their_rows_are() {
    use crate::game::digest::{column_fingerprint, fingerprint, row_fingerprint};
    let mut random = fastrand::Rng::with_seed(1);
    for (height, width, head_rows) in [(3, 4, 1), (6, 7, 2), (21, 21, 5), (23, 23, 12), (9, 60, 1), (5, 900, 1)] {
        let index = Rows::new(&crate::Bound::in_box(height, width), head_rows).unwrap();
        let [plain, mirrored] = [row_fingerprint, column_fingerprint].map(|of_row| index.fingerprints_by(of_row));
        for _ in 0..200 {
            let mut rows: Vec<u32> = (0..random.u32(1..=height)).map(|_| random.u32(1..=width)).collect();
            rows.sort_unstable_by(|a, b| b.cmp(a));
            let location = index.locate(&rows).unwrap();
            let range = index.range(location.block as usize, location.layer as usize - location.block as usize);
            let block =
                crate::method::chunk::encode_block(&[location.index], |&at| at, range.size, index.chunk_shift());
            let found = |by, least_width: u32| index.summarise_with(by, range, &block, least_width as usize).unwrap();
            let expected =
                |rows: &[u32]| LossSummary { losing: 1, digest: crate::game::digest::mix(fingerprint(rows)) };
            assert_eq!(found(&plain, 0), expected(&rows), "{rows:?}");
            assert_eq!(
                found(&mirrored, rows[0]),
                expected(&Vec::from_iter(crate::game::column_heights(&rows))),
                "{rows:?}"
            );
            assert_eq!(found(&plain, rows[0] + 1), LossSummary::default(), "{rows:?}");
        }
    }
}
