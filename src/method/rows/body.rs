//! Solves the bodies under one head, given which of them win by a bite in the head. `docs/design.md` has the recursion.

use super::boxes::Sizes;
use super::index::Rows;
use super::tables::{Ending, Level};
use crate::bound::digest::Tally;
use crate::kernel::bitmap::{append_tails, merge, next_open_pair, set, words_for};
use crate::kernel::leaf::Leaf;
use crate::kernel::{Isa, Kernel, Loop};

/// Lets the losses be shifted up, to any place in a source.
const MARGIN: usize = 64;
const TERMS_AT_ONCE: usize = super::tables::SPARE_COUNTS;

/// The losses that a thread has found among the bodies of one area.
#[derive(Clone, Default)]
pub struct Bucket {
    /// For the current front.
    pub tally: Tally,
    /// For the current head: each body's rank among those of the area.
    pub ranks: Vec<u32>,
}

/// The rows that are fixed so far.
#[derive(Clone, Copy)]
pub struct Prefix {
    /// Of those in the body.
    pub area: usize,
    pub fingerprint: u64,
}

/// A bitmap of "a bite in one of the fixed rows wins", and the place in it that the recursion has reached.
pub struct Source {
    pub words: Vec<u64>,
    pub at: usize,
}

/// One thread's working space and results.
pub struct Solver<'a> {
    sizes: &'a Sizes,
    levels: &'a [Level],
    /// By rows left: which diagrams of the current box win by a bite in a fixed row.
    won: Vec<Vec<u64>>,
    /// By rows left: which diagrams of the rows after the first win by a bite in the first.
    by_row: Vec<Vec<u64>>,
    pub sources: Vec<Source>,
    /// By rows left, then their area: what the fixed rows of the body add to a body's rank. Zeros for two rows.
    rank_terms: Vec<Vec<u32>>,
    head_rows: usize,
    /// The bits in the current tile.
    tile: usize,
    leaf: Box<Leaf>,
    used_lengths: Vec<u64>,
    /// The losses of the current tile, after [`MARGIN`] clear bits.
    lost: Vec<u64>,
    /// Larger bodies are outside the bound.
    pub largest_body: usize,
    /// By the body's area.
    pub buckets: Vec<Bucket>,
    pub keeps_bodies: bool,
}

/// Carries a bitmap from the box of `rows` rows and `width` columns to the next wider: each new diagram takes the bit
/// of itself cut to the old width. Those are the box's last diagrams, for each number of rows that are cut.
#[inline(always)]
fn widen<I: Isa>(words: &mut [u64], sizes: &Sizes, rows: usize, width: usize) {
    append_tails::<I>(words, sizes.of(rows, width), (0..rows).rev().map(|uncut| sizes.of(uncut, width)));
}

pub struct Widen<'a> {
    pub words: &'a mut [u64],
    pub sizes: &'a Sizes,
    pub rows: usize,
    pub width: usize,
}

impl Loop for Widen<'_> {
    #[inline(always)]
    fn run<I: Isa>(self) {
        widen::<I>(self.words, self.sizes, self.rows, self.width);
    }
}

/// A box to solve, under the rows that are fixed.
#[derive(Clone, Copy)]
struct Node {
    rows: usize,
    width: usize,
    prefix: Prefix,
}

enum Step {
    /// The bits of the fixed rows are in the sources.
    Large,
    /// They are in `won`, and the box starts at this place in `lost`.
    Small(usize),
    /// The box's first tile alone.
    Start,
    /// The part of the box whose first row is the full width.
    Part,
}

struct Call<'s, 'a>(&'s mut Solver<'a>, Step, Node);

impl Loop for Call<'_, '_> {
    #[inline(always)]
    fn run<I: Isa>(self) {
        match self {
            Self(solver, Step::Large, node) => solver.large::<I>(node),
            Self(solver, Step::Start, node) => solver.start::<I>(node),
            Self(solver, Step::Part, node) => solver.part::<I>(node),
            Self(solver, Step::Small(place), node) => solver.small::<I>(node, place),
        }
    }
}

impl<'a> Solver<'a> {
    pub fn new(index: &'a Rows, levels: &'a [Level]) -> Self {
        let sizes = &index.sizes;
        let bitmap = |rows: usize, width: usize| vec![0; words_for(sizes.of(rows, width))];
        let tile = levels.iter().enumerate().map(|(rows, level)| sizes.of(rows, level.tile_width)).max().unwrap_or(1);
        Self {
            sizes,
            levels,
            won: levels.iter().map(|_| vec![0; words_for(tile)]).collect(),
            by_row: (0..levels.len()).map(|rows| bitmap(rows.saturating_sub(1), index.width)).collect(),
            sources: Vec::new(),
            rank_terms: (0..levels.len()).map(|rows| vec![0; rows * index.width + 2 * TERMS_AT_ONCE]).collect(),
            head_rows: index.head_rows,
            tile: 0,
            leaf: Leaf::new(),
            used_lengths: vec![0; words_for(index.width)],
            lost: vec![0; words_for(tile + MARGIN)],
            largest_body: 0,
            buckets: vec![Bucket::default(); index.body_rows * index.width + 1],
            keeps_bodies: false,
        }
    }

    /// Solves one segment of the bodies of `width` columns: the first tile, or those whose first row is `first_row`.
    /// The sources hold that segment's bits, and gain its losses.
    pub fn solve_segment(&mut self, kernel: Kernel, fingerprint: u64, width: usize, first_row: Option<usize>) {
        let (rows, prefix) = (self.levels.len() - 1, Prefix { area: 0, fingerprint });
        kernel.run(match first_row {
            None => Call(self, Step::Start, Node { rows, width, prefix }),
            Some(width) => Call(self, Step::Part, Node { rows, width, prefix }),
        });
    }

    /// Fixes the first row of a box at `length`.
    #[inline(always)]
    fn fix(&mut self, Node { rows, prefix, .. }: Node, length: usize) -> Node {
        let level = &self.levels[rows];
        // Two rows have fewer losses than areas, so they add the last term themselves.
        if self.keeps_bodies && rows > 3 {
            let (inner, outer) = self.rank_terms.split_at_mut(rows);
            let [outer, counts] =
                [&outer[0], &level.counts[length - 1]].map(|terms| terms[length..].as_chunks::<TERMS_AT_ONCE>().0);
            let inner = &mut inner[rows - 1].as_chunks_mut::<TERMS_AT_ONCE>().0[..=(rows - 1) * length / TERMS_AT_ONCE];
            for ((inner, outer), counts) in inner.iter_mut().zip(outer).zip(counts) {
                *inner = std::array::from_fn(|at| outer[at].wrapping_add(counts[at]));
            }
        }
        let prefix = Prefix {
            area: prefix.area + length,
            fingerprint: prefix.fingerprint.wrapping_add(level.fingerprints[length]),
        };
        Node { rows: rows - 1, width: length, prefix }
    }

    #[inline(always)]
    fn large<I: Isa>(&mut self, node: Node) {
        let (tile_width, sizes) = (self.levels[node.rows].tile_width, self.sizes);
        I::enter(Call(self, Step::Start, node));
        for width in tile_width + 1..=node.width.min(self.largest_body - node.prefix.area) {
            let start = sizes.before(node.rows, width);
            self.sources.iter_mut().for_each(|source| source.at += start);
            I::enter(Call(self, Step::Part, Node { width, ..node }));
            self.sources.iter_mut().for_each(|source| source.at -= start);
        }
    }

    #[inline(always)]
    fn start<I: Isa>(&mut self, node: Node) {
        let width = node.width.min(self.levels[node.rows].tile_width);
        let (count, won) = (self.sizes.of(node.rows, width), &mut self.won[node.rows]);
        // The last source is the box's own row, or a head's, and starts with the box.
        let (own, earlier) = self.sources.split_last().expect("a head has a row");
        if own.at == 0 && !earlier.is_empty() {
            merge::<I>(won, &earlier[0].words, earlier[0].at, Some(&own.words), count);
        } else {
            won[..count.div_ceil(64)].fill(0);
            [own]
                .into_iter()
                .chain(earlier.first())
                .for_each(|source| merge::<I>(won, &source.words, source.at, None, count));
        }
        for source in earlier.iter().skip(1) {
            merge::<I>(won, &source.words, source.at, None, count);
        }
        self.lost[..words_for(count + MARGIN)].fill(0);
        self.tile = count;
        I::enter(Call(self, Step::Small(MARGIN), Node { width, ..node }));
        for Source { words, at } in &mut self.sources {
            merge::<I>(&mut words[*at / 64..], &self.lost, MARGIN - *at % 64, None, count + *at % 64);
        }
        if width < node.width {
            self.gather_by_row::<I>(node.rows, width, MARGIN);
        }
    }

    #[inline(always)]
    fn part<I: Isa>(&mut self, node: Node) {
        if node.prefix.area + node.width > self.largest_body {
            return;
        }
        let mut words = std::mem::take(&mut self.by_row[node.rows]);
        widen::<I>(&mut words, self.sizes, node.rows - 1, node.width - 1);
        self.sources.push(Source { words, at: 0 });
        let rest = self.fix(node, node.width);
        I::enter(Call(self, Step::Large, rest));
        self.by_row[node.rows] = self.sources.pop().expect("it was pushed above").words;
    }

    /// Makes the bitmap for the first row of a box that was solved in one piece, from its losses.
    #[inline(always)]
    fn gather_by_row<I: Isa>(&mut self, rows: usize, width: usize, place: usize) {
        let words = &mut self.by_row[rows];
        words[0] = 0;
        for length in 0..=width {
            if length > 0 {
                widen::<I>(words, self.sizes, rows - 1, length - 1);
            }
            merge::<I>(
                words,
                &self.lost,
                place + self.sizes.before(rows, length),
                None,
                self.sizes.of(rows - 1, length),
            );
        }
    }

    #[inline(always)]
    fn small<I: Isa>(&mut self, node: Node, place: usize) {
        let (rows, sizes, leaf_width) = (node.rows, self.sizes, self.levels[node.rows].leaf_width);
        if rows == 2 {
            return self.two_rows::<I>(node, place);
        }
        self.solve_leaf::<I>(Node { width: node.width.min(leaf_width), ..node }, place);
        if node.width <= leaf_width {
            return;
        }
        self.gather_by_row::<I>(rows, leaf_width, place);
        for length in leaf_width + 1..=node.width.min(self.largest_body - node.prefix.area) {
            let (start, count) = (sizes.before(rows, length), sizes.of(rows - 1, length));
            widen::<I>(&mut self.by_row[rows], sizes, rows - 1, length - 1);
            let (inner, outer) = self.won.split_at_mut(rows);
            merge::<I>(&mut inner[rows - 1], &outer[0], start, Some(&self.by_row[rows]), count);
            let rest = self.fix(node, length);
            I::enter(Call(self, Step::Small(place + start), rest));
            if length < node.width {
                merge::<I>(&mut self.by_row[rows], &self.lost, place + start, None, count);
            }
        }
    }

    /// The same part of the next tile arrives from memory meanwhile.
    #[inline(always)]
    fn prefetch<I: Isa>(&self, place: usize, count: usize) {
        for Source { words, at } in &self.sources[..self.head_rows] {
            let next = words.as_ptr().wrapping_add((at + self.tile + place) / 64);
            (0..=count / 512).for_each(|line| I::prefetch(next.wrapping_add(line * 8)));
        }
    }

    #[inline(always)]
    fn solve_leaf<I: Isa>(&mut self, node: Node, place: usize) {
        let (level, count) = (&self.levels[node.rows], self.sizes.of(node.rows, node.width));
        self.prefetch::<I>(place, count);
        let (endings, lost) = (&*level.endings, &mut self.lost[..]);
        let mut recorder =
            Recorder::new(node, &mut self.buckets, self.keeps_bodies.then(|| &self.rank_terms[node.rows][..]));
        self.leaf.solve::<I>(
            &self.won[node.rows],
            count,
            &level.paths,
            #[inline(always)]
            |rank| {
                set(lost, place + rank);
                recorder.record(endings[rank]);
            },
        );
    }

    /// Each length of the second row has at most one loss, and so has each length of the first.
    #[inline(always)]
    fn two_rows<I: Isa>(&mut self, node: Node, place: usize) {
        self.prefetch::<I>(place, self.sizes.of(2, node.width));
        let (won, used) = (&self.won[2][..], &mut self.used_lengths[..words_for(node.width)]);
        let (of_first, of_second) = (&self.levels[2].fingerprints[..], &self.levels[1].fingerprints[..]);
        let [terms, last_terms] = match self.levels.get(3).filter(|_| self.keeps_bodies) {
            Some(level) => [&self.rank_terms[3][node.width..], &level.counts[node.width - 1][node.width..]],
            None => [&self.rank_terms[2][..]; 2],
        };
        let mut recorder = Recorder::new(node, &mut self.buckets, self.keeps_bodies.then_some(terms));
        used.fill(0);
        let (mut start, mut first) = (0, 0);
        while let Some(second) = next_open_pair::<I>(won, used, &mut start, &mut first, node.width) {
            let word = second / 64;
            used[word] |= 1 << (second % 64);
            if second == first {
                // Every longer pair of rows can be bitten down to this one.
                used[word] |= u64::MAX << (second % 64);
                used[word + 1..].fill(u64::MAX);
            }
            set(&mut self.lost, place + start + second);
            let fingerprint = of_first[first].wrapping_add(of_second[second]);
            let rank = last_terms[first + second].wrapping_add(((first - second) / 2) as u32);
            recorder.record(Ending { fingerprint, area: (first + second) as u32, rank });
            (start, first) = (start + first + 1, first + 1);
        }
    }
}

/// Notes the losses under one prefix.
struct Recorder<'r> {
    fingerprint: u64,
    /// From the prefix's area on.
    buckets: &'r mut [Bucket],
    rank_terms: Option<&'r [u32]>,
}

impl<'r> Recorder<'r> {
    #[inline(always)]
    fn new(node: Node, buckets: &'r mut [Bucket], rank_terms: Option<&'r [u32]>) -> Self {
        Self { fingerprint: node.prefix.fingerprint, buckets: &mut buckets[node.prefix.area..], rank_terms }
    }

    #[inline(always)]
    fn record(&mut self, ending: Ending) {
        let bucket = &mut self.buckets[ending.area as usize];
        bucket.tally.record(self.fingerprint.wrapping_add(ending.fingerprint));
        if let Some(terms) = self.rank_terms {
            bucket.ranks.push(terms[ending.area as usize].wrapping_add(ending.rank));
        }
    }
}
