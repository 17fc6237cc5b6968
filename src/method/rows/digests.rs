//! Digests a stored block. Neighbouring losses differ mostly in their last few rows, so those are looked up whole.

use super::boxes::{Seeker, advance};
use super::index::{BlockHeads, Rows};
use crate::game::digest::fingerprint;
use crate::game::{LossSummary, RowFactors};
use crate::method::BlockRange;

/// Of each table, so that it stays in cache.
const MOST_ENTRIES: usize = 1 << 17;

/// How many diagrams have each number of rows, area and width. Working that out is most of the cost of finding a row.
struct Counts {
    stride: usize,
    by_rows: Vec<Vec<u64>>,
}

impl Counts {
    /// `None` for a long box, whose counts are too many, and have few terms.
    fn new(index: &Rows) -> Option<Self> {
        let width = index.body_width;
        let entries: usize = (0..=index.body_rows).map(|rows| (rows * width + 1) * (width + 1)).sum();
        let of_area = |rows, area| (0..=width).map(move |width| index.areas.count(rows, width, area));
        let of_rows = |rows| (0..=rows * width).flat_map(|area| of_area(rows, area)).collect();
        let all = || Self { stride: width + 1, by_rows: (0..=index.body_rows).map(of_rows).collect() };
        (entries <= MOST_ENTRIES).then(all)
    }

    #[inline(always)]
    fn get(&self, rows: usize, width: usize, area: usize) -> u64 {
        self.by_rows[rows][area * self.stride + width]
    }
}

/// The parts of a body's fingerprint. Its *tail* is its last few rows.
pub struct Fingerprints {
    above_tail: RowFactors,
    /// By area, then serial.
    tails: Vec<Vec<u64>>,
    counts: Option<Counts>,
}

impl Fingerprints {
    pub fn new(index: &Rows) -> Self {
        let width = index.body_width;
        let tail_rows = (1..=index.body_rows).take_while(|&rows| index.sizes.of(rows, width) <= MOST_ENTRIES).count();
        let first_of_tail = index.head_rows + index.body_rows - tail_rows;
        let with_room = |area| Vec::with_capacity(index.areas.count(tail_rows, width, area) as usize);
        let mut tails: Vec<Vec<u64>> = (0..=tail_rows * width).map(with_room).collect();
        // The rows above the tail stay empty, and so add nothing.
        let mut rows = vec![0; first_of_tail + tail_rows];
        for _ in 0..index.sizes.of(tail_rows, width) {
            tails[rows.iter().sum::<u32>() as usize].push(fingerprint(&rows));
            advance(&mut rows[first_of_tail..]);
        }
        Self { above_tail: RowFactors::new(index.head_rows..first_of_tail, width), tails, counts: Counts::new(index) }
    }

    pub fn summarise(&self, index: &Rows, range: BlockRange, losing: &[u64]) -> LossSummary {
        let mut heads = BlockHeads::new(index, range);
        let mut body =
            Seeker::of_first_rows(&index.areas, index.body_rows, heads.body_area, self.above_tail.row_count());
        let mut of_head = 0;
        let mut summary = LossSummary::default();
        for &loss in losing {
            if heads.move_to(loss) {
                of_head = fingerprint(&heads.rows);
            }
            let serial = heads.body_serial(loss);
            let tail = match &self.counts {
                Some(counts) => body.seek_counting_by(serial, |rows, width, area| counts.get(rows, width, area)),
                None => body.seek(serial),
            };
            let of_tail = self.tails[tail.area][tail.serial as usize];
            let of_body = self.above_tail.fingerprint(&body.rows).wrapping_add(of_tail);
            summary.record(of_head.wrapping_add(of_body));
        }
        summary
    }
}

#[test]
fn a_position_is_digested_as_its_rows_are() {
    use crate::method::Index;
    let mut random = fastrand::Rng::with_seed(1);
    for (height, width, head_rows) in [(3, 4, 1), (6, 7, 2), (23, 23, 5), (23, 23, 12), (9, 60, 1), (5, 900, 1)] {
        let index = Rows::new(&crate::Bound::in_box(height, width), head_rows).unwrap();
        for _ in 0..300 {
            let mut rows: Vec<u32> = (0..random.u32(1..=height)).map(|_| random.u32(1..=width)).collect();
            rows.sort_unstable_by(|a, b| b.cmp(a));
            let location = index.locate(&rows).unwrap();
            let range = index.range(location.block as usize, location.layer as usize - location.block as usize);
            let mut expected = LossSummary::default();
            expected.record(fingerprint(&rows));
            assert_eq!(index.summarise(range, &[location.index]), expected, "{rows:?}");
        }
    }
}
