//! Solves a *tile*: a box of a position's last rows that is small enough for the first-level cache.
//! `docs/design.md` has the recursion.

use super::boxes::Sizes;
use super::index::Rows;
use super::leaves::{Ending, Leaves};
use super::tables::{Level, SPARE_COUNTS};
use crate::game::LossSummary;
use crate::kernel::bitmap::{Bits, clear, merge, set};
use crate::kernel::leaf::Leaf;
use crate::kernel::{
    Isa, Kernel, MAX_LEAF, MAX_SPAN, PAGE_BITS, append_tails, merge_two, next_open_pair, vectorised, words_for,
};

/// Lets the losses be shifted up, to any place in a source.
const MARGIN: usize = 64;

/// The losses that a thread has found among the bodies of one area.
#[derive(Clone, Default)]
pub struct Bucket {
    /// For the current front.
    pub summary: LossSummary,
    /// Each loss's serial among the positions of that area, under the heads of the current task.
    pub serials: Vec<u32>,
}

pub type ByEmptyRows = [LossSummary; MAX_SPAN];

/// A box to solve, under the rows that are fixed.
#[derive(Clone, Copy)]
pub struct Node {
    pub rows: usize,
    pub width: usize,
    /// Of the body's fixed rows.
    pub area: usize,
    /// Of all the fixed rows.
    pub fingerprint: u64,
}

/// A bitmap of "a bite in one of the fixed rows wins".
pub struct Source {
    pub words: Vec<u64>,
    /// The serial of the body that its first bit stands for.
    pub origin: usize,
    /// The row will grow, and then needs the losses that are found meanwhile.
    pub is_read_again: bool,
}

/// One thread's working space and results.
pub struct Tiles<'a> {
    sizes: &'a Sizes,
    levels: &'a [Level],
    /// By rows left: which diagrams of the current box win by a bite in a fixed row.
    won: Vec<Vec<u64>>,
    /// By rows left: which diagrams of the rows after the first win by a bite in the first.
    pub by_row: Vec<Vec<u64>>,
    pub sources: Vec<Source>,
    /// So many of the first sources are too large for the caches.
    pub distant_sources: usize,
    /// The serial of the first body after the current tile.
    next_tile: usize,
    /// By rows left, then their area: what the fixed rows add to a loss's serial. Zeros for two rows.
    serial_terms: Vec<Vec<u32>>,
    leaf: Box<Leaf>,
    used_lengths: Vec<u64>,
    /// The losses of the current tile, after [`MARGIN`] clear bits.
    lost: Vec<u64>,
    /// The same as a list of places in the tile, in order.
    pub found: Vec<u32>,
    /// Larger bodies are outside the bound.
    pub largest_body: usize,
    /// By the body's area.
    pub buckets: Vec<Bucket>,
    /// The current head's losses, by how many rows of the body are empty.
    pub by_empty_rows: ByEmptyRows,
    keeps_serials: bool,
}

/// Carries a bitmap from the box of `rows` rows and `width` columns to the next wider: each new diagram takes the bit
/// of itself cut to the old width. Those are the box's last diagrams, for each number of rows that are cut.
#[inline(always)]
pub fn widen<I: Isa>(isa: I, words: &mut [u64], sizes: &Sizes, rows: usize, width: usize) {
    append_tails(isa, words, sizes.of(rows, width), (0..rows).rev().map(|uncut| sizes.of(uncut, width)));
}

pub fn widen_with(kernel: Kernel, words: &mut [u64], sizes: &Sizes, rows: usize, width: usize) {
    vectorised!(kernel, |isa| widen(isa, words, sizes, rows, width));
}

impl<'a> Tiles<'a> {
    pub fn new(index: &'a Rows, levels: &'a [Level], keeps_serials: bool) -> Self {
        let sizes = &index.sizes;
        let width = index.body_width;
        let tile = Level::largest_tile(index, levels);
        // Only the part that a head uses is ever touched, and so resident. Lists are set a whole page at a time.
        let by_row = |rows: usize| vec![0; words_for(sizes.of(rows.saturating_sub(1), width) + PAGE_BITS)];
        Self {
            sizes,
            levels,
            won: levels.iter().map(|_| vec![0; words_for(tile)]).collect(),
            by_row: (0..levels.len()).map(by_row).collect(),
            sources: Vec::new(),
            distant_sources: 0,
            next_tile: 0,
            serial_terms: (0..levels.len()).map(|rows| vec![0; rows.max(2) * width + 2 * SPARE_COUNTS]).collect(),
            leaf: Leaf::new(),
            used_lengths: vec![0; words_for(width)],
            lost: vec![0; words_for(tile + MARGIN)],
            found: Vec::new(),
            largest_body: 0,
            buckets: vec![Bucket::default(); index.body_rows * width + 1],
            by_empty_rows: ByEmptyRows::default(),
            keeps_serials,
        }
    }

    /// Makes serials count from the start of a task, in which this many heads of the same width came earlier.
    pub fn skip_heads(&mut self, earlier_heads: u32, width: usize) {
        let rows = self.levels.len() - 1;
        if let Some(counts) = self.levels[rows].counts.get(width) {
            self.serial_terms[rows].iter_mut().zip(counts).for_each(|(term, count)| *term = earlier_heads * count);
        }
    }

    /// Fixes the first row of a box at `length`.
    #[inline(always)]
    pub fn fix(&mut self, node: Node, length: usize) -> Node {
        let Node { rows, area, fingerprint, .. } = node;
        let level = &self.levels[rows];
        // Two rows have fewer losses than areas, so they add the last term themselves.
        if self.keeps_serials && rows > 3 {
            let (inner, outer) = self.serial_terms.split_at_mut(rows);
            let inner = &mut inner[rows - 1].as_chunks_mut::<SPARE_COUNTS>().0[..=(rows - 1) * length / SPARE_COUNTS];
            let outer = outer[0][length..].as_chunks::<SPARE_COUNTS>().0;
            let counts = level.counts[length - 1][length..].as_chunks::<SPARE_COUNTS>().0;
            for ((inner, outer), counts) in inner.iter_mut().zip(outer).zip(counts) {
                *inner = std::array::from_fn(|at| outer[at].wrapping_add(counts[at]));
            }
        }
        let fingerprint = fingerprint.wrapping_add(level.fingerprints[length]);
        Node { rows: rows - 1, width: length, area: area + length, fingerprint }
    }

    /// Solves the first tile of a box, whose first body has serial `start`. `more_wins` are in none of the sources.
    #[inline(always)]
    pub fn solve<I: Isa>(&mut self, isa: I, node: Node, start: usize, more_wins: Option<Bits<'_>>) {
        let width = node.width.min(self.levels[node.rows].tile_width);
        let count = self.sizes.of(node.rows, width);
        self.gather_wins(isa, node.rows, start, count, more_wins);
        self.lost[..words_for(count + MARGIN)].fill(0);
        self.found.clear();
        self.next_tile = start + count;
        self.solve_part(isa, Node { width, ..node }, 0);
        for source in self.sources.iter_mut().filter(|source| source.is_read_again) {
            let at = start - source.origin;
            merge(isa, &mut source.words[at / 64..], &self.lost, MARGIN - at % 64, None, count + at % 64);
        }
        if width < node.width {
            self.gather_by_row(isa, node.rows, width, 0, 0);
        }
    }

    #[inline(always)]
    fn gather_wins<I: Isa>(&mut self, isa: I, rows: usize, start: usize, count: usize, more_wins: Option<Bits<'_>>) {
        let won = &mut self.won[rows];
        let (own, earlier) = self.sources.split_last().expect("some row is fixed");
        // The last source starts with the box, so it needs no shift, and the first pass takes it along.
        debug_assert_eq!(own.origin, start);
        let mut with = Some(&own.words[..]);
        let others = earlier.iter().map(|source| Bits { words: &source.words, at: start - source.origin });
        let mut others = more_wins.into_iter().chain(others);
        while let Some(first) = others.next() {
            match others.next() {
                Some(second) => merge_two(isa, won, [first, second], with.take(), count),
                None => merge(isa, won, first.words, first.at, with.take(), count),
            }
        }
        if let Some(words) = with {
            won[..count.div_ceil(64)].copy_from_slice(&words[..count.div_ceil(64)]);
        }
    }

    /// Makes the bitmap for the first row of a box that was solved in one piece, from its losses. Those follow the
    /// `earlier` ones of the tile.
    #[inline(always)]
    fn gather_by_row<I: Isa>(&mut self, isa: I, rows: usize, width: usize, place: usize, earlier: usize) {
        let sizes = self.sizes;
        // The bitmap is clear up to the first loss, and most of the widening would be before that.
        let first_loss = self.found.get(earlier).map_or(usize::MAX, |&found| found as usize - place);
        let shortest = sizes.first_row_of(rows, width, first_loss);
        let words = &mut self.by_row[rows];
        clear(words, sizes.of(rows - 1, shortest));
        for length in shortest..=width {
            if length > shortest {
                widen(isa, words, sizes, rows - 1, length - 1);
            }
            let start = MARGIN + place + sizes.before(rows, length);
            merge(isa, words, &self.lost, start, None, sizes.of(rows - 1, length));
        }
    }

    /// Solves a box that starts at `place` in the tile, and whose wins by a fixed row are in `won`.
    #[inline(always)]
    fn solve_part<I: Isa>(&mut self, isa: I, node: Node, place: usize) {
        isa.recurse(
            #[inline(always)]
            move || self.solve_lengths(isa, node, place),
        );
    }

    #[inline(always)]
    fn solve_lengths<I: Isa>(&mut self, isa: I, node: Node, place: usize) {
        let rows = node.rows;
        if rows == 2 {
            return self.solve_two_rows(isa, node, place);
        }
        let sizes = self.sizes;
        let leaf_width = self.levels[rows].leaf_width;
        let earlier = self.found.len();
        self.solve_leaf(isa, Node { width: node.width.min(leaf_width), ..node }, place);
        if node.width <= leaf_width {
            return;
        }
        self.gather_by_row(isa, rows, leaf_width, place, earlier);
        for length in leaf_width + 1..=node.width.min(self.largest_body - node.area) {
            let start = sizes.before(rows, length);
            let count = sizes.of(rows - 1, length);
            widen(isa, &mut self.by_row[rows], sizes, rows - 1, length - 1);
            let (inner, outer) = self.won.split_at_mut(rows);
            merge(isa, &mut inner[rows - 1], &outer[0], start, Some(&self.by_row[rows]), count);
            let rest = self.fix(node, length);
            self.solve_part(isa, rest, place + start);
            if length < node.width {
                merge(isa, &mut self.by_row[rows], &self.lost, MARGIN + place + start, None, count);
            }
        }
    }

    /// The same part of the next tile arrives from memory meanwhile.
    #[inline(always)]
    fn prefetch<I: Isa>(&self, place: usize, count: usize) {
        for source in self.sources.iter().take(self.distant_sources) {
            let next = source.words.as_ptr().wrapping_add((self.next_tile + place - source.origin) / 64);
            (0..=count / 512).for_each(|line| I::prefetch(next.wrapping_add(line * 8)));
        }
    }

    #[inline(always)]
    fn solve_leaf<I: Isa>(&mut self, isa: I, node: Node, place: usize) {
        let level = &self.levels[node.rows];
        let count = self.sizes.of(node.rows, node.width);
        self.prefetch::<I>(place, count);
        let won = &self.won[node.rows];
        let serial_terms = self.keeps_serials.then(|| &self.serial_terms[node.rows][..]);
        let mut recorder = Recorder::new(node, &mut self.buckets, &mut self.by_empty_rows, serial_terms);
        let lost = &mut self.lost[..];
        let losses = match &level.leaves {
            Leaves::Long { paths, endings } => {
                let losses = self.leaf.solve(isa, won, count, paths);
                for &serial in losses {
                    set(lost, MARGIN + place + usize::from(serial));
                    recorder.record(endings[usize::from(serial) % MAX_LEAF]);
                }
                losses
            }
            Leaves::Short(leaves) => {
                let (losses, paths) = self.leaf.solve_short(isa, won, count, &leaves.paths);
                for (&serial, loss) in losses.iter().zip(paths) {
                    set(lost, MARGIN + place + usize::from(serial));
                    let serial = if self.keeps_serials {
                        leaves.serials_in_area[usize::from(serial) % MAX_LEAF].into()
                    } else {
                        0
                    };
                    recorder.record(Ending { serial, ..leaves.ending(loss.paths as u16) });
                }
                losses
            }
        };
        self.found.extend(losses.iter().map(|&serial| place as u32 + u32::from(serial)));
    }

    /// Each length of the second row has at most one loss, and so has each length of the first.
    #[inline(always)]
    fn solve_two_rows<I: Isa>(&mut self, isa: I, node: Node, place: usize) {
        self.prefetch::<I>(place, self.sizes.of(2, node.width));
        let won = &self.won[2][..];
        let used = &mut self.used_lengths[..words_for(node.width)];
        let of_first = &self.levels[2].fingerprints[..];
        let of_second = &self.levels[1].fingerprints[..];
        let [terms, last_terms] = match self.levels.get(3).filter(|_| self.keeps_serials) {
            Some(level) => [&self.serial_terms[3][node.width..], &level.counts[node.width - 1][node.width..]],
            None => [&self.serial_terms[2][..], &self.serial_terms[0][..]],
        };
        let mut recorder =
            Recorder::new(node, &mut self.buckets, &mut self.by_empty_rows, self.keeps_serials.then_some(terms));
        used.fill(0);
        let mut start = 0;
        let mut first = 0;
        while let Some(second) = next_open_pair(isa, won, used, &mut start, &mut first, node.width) {
            let word = second / 64;
            used[word] |= 1 << (second % 64);
            if second == first {
                // Every longer pair of rows can be bitten down to this one.
                used[word] |= u64::MAX << (second % 64);
                used[word + 1..].fill(u64::MAX);
            }
            set(&mut self.lost, MARGIN + place + start + second);
            self.found.push((place + start + second) as u32);
            let fingerprint = of_first[first].wrapping_add(of_second[second]);
            let serial = last_terms[first + second].wrapping_add(((first - second) / 2) as u32);
            let empty_rows = u16::from(first == 0) + u16::from(second == 0);
            recorder.record(Ending { fingerprint, area: (first + second) as u16, empty_rows, serial });
            start += first + 1;
            first += 1;
        }
    }
}

/// Notes the losses of one box.
struct Recorder<'r> {
    fingerprint: u64,
    /// From the area of the fixed rows on.
    buckets: &'r mut [Bucket],
    by_empty_rows: &'r mut ByEmptyRows,
    serial_terms: Option<&'r [u32]>,
}

impl<'r> Recorder<'r> {
    #[inline(always)]
    fn new(
        node: Node,
        buckets: &'r mut [Bucket],
        by_empty_rows: &'r mut ByEmptyRows,
        serial_terms: Option<&'r [u32]>,
    ) -> Self {
        Self { fingerprint: node.fingerprint, buckets: &mut buckets[node.area..], by_empty_rows, serial_terms }
    }

    #[inline(always)]
    fn record(&mut self, ending: Ending) {
        let bucket = &mut self.buckets[ending.area as usize];
        let fingerprint = self.fingerprint.wrapping_add(ending.fingerprint);
        bucket.summary.record(fingerprint);
        match self.serial_terms {
            Some(terms) => bucket.serials.push(terms[ending.area as usize].wrapping_add(ending.serial)),
            None => self.by_empty_rows[usize::from(ending.empty_rows) % MAX_SPAN].record(fingerprint),
        }
    }
}
