//! Solves the bodies under one head, given which of them win by a bite in the head. `docs/design.md` has the recursion.

use super::boxes::Sizes;
use super::index::Rows;
use super::tables::{Ending, Level};
use crate::bound::digest::Tally;
use crate::kernel::bitmap::{append_tails, merge, set, window, words_for};
use crate::kernel::leaf::Leaf;
use crate::kernel::{Isa, Kernel, Loop};

/// A loss's body: its area, and its rank among the bodies of that area.
pub type Body = [u32; 2];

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

/// What a fixed row of the body adds to the body's rank.
struct RankTerm<'a> {
    /// By the area of the row and all after it.
    counts: &'a [u32],
    /// The part of that area that is fixed.
    shift: usize,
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
    rank_terms: Vec<RankTerm<'a>>,
    leaf: Box<Leaf>,
    used_lengths: Vec<u64>,
    /// The losses of the current tile, by their place in it.
    found: Vec<u32>,
    /// Larger bodies are outside the bound.
    pub largest_body: usize,
    /// By the body's area.
    pub tallies: Vec<Tally>,
    pub keeps_bodies: bool,
    pub bodies: Vec<Body>,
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
    /// They are in `won`, and the box starts at this place in its tile.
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
            rank_terms: Vec::new(),
            leaf: Leaf::new(),
            used_lengths: vec![0; index.width / 64 + 1],
            found: Vec::new(),
            largest_body: 0,
            tallies: vec![Tally::default(); index.body_rows * index.width + 1],
            keeps_bodies: false,
            bodies: Vec::new(),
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

    /// Fixes the first row of a box at `length`, until [`Self::unfix`].
    #[inline(always)]
    fn fix(&mut self, Node { rows, prefix, .. }: Node, length: usize) -> Node {
        let level = &self.levels[rows];
        if self.keeps_bodies {
            self.rank_terms.iter_mut().for_each(|term| term.shift += length);
            self.rank_terms.push(RankTerm { counts: &level.counts[length - 1], shift: length });
        }
        let prefix = Prefix {
            area: prefix.area + length,
            fingerprint: prefix.fingerprint.wrapping_add(level.fingerprints[length]),
        };
        Node { rows: rows - 1, width: length, prefix }
    }

    #[inline(always)]
    fn unfix(&mut self) {
        if let Some(last) = self.rank_terms.pop() {
            self.rank_terms.iter_mut().for_each(|term| term.shift -= last.shift);
        }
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
        self.found.clear();
        I::enter(Call(self, Step::Small(0), Node { width, ..node }));
        for Source { words, at } in &mut self.sources {
            for &place in &self.found {
                set(words, *at + place as usize);
            }
        }
        if width < node.width {
            self.gather_by_row::<I>(node.rows, width, 0, 0);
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
        self.unfix();
        self.by_row[node.rows] = self.sources.pop().expect("it was pushed above").words;
    }

    /// Makes the bitmap for the first row of a box that was solved in one piece, from its losses.
    #[inline(always)]
    fn gather_by_row<I: Isa>(&mut self, rows: usize, width: usize, place: usize, first_found: usize) {
        let (words, mut losses) = (&mut self.by_row[rows], self.found[first_found..].iter().peekable());
        words[0] = 0;
        for length in 0..=width {
            if length > 0 {
                widen::<I>(words, self.sizes, rows - 1, length - 1);
            }
            let (start, end) = (place + self.sizes.before(rows, length), place + self.sizes.of(rows, length));
            while let Some(&loss) = losses.next_if(|&&loss| (loss as usize) < end) {
                set(words, loss as usize - start);
            }
        }
    }

    #[inline(always)]
    fn small<I: Isa>(&mut self, node: Node, place: usize) {
        let (rows, sizes, leaf_width) = (node.rows, self.sizes, self.levels[node.rows].leaf_width);
        if rows == 2 && node.width > leaf_width {
            return self.two_rows(node, place);
        }
        let first_found = self.found.len();
        self.solve_leaf::<I>(Node { width: node.width.min(leaf_width), ..node }, place);
        if node.width <= leaf_width {
            return;
        }
        self.gather_by_row::<I>(rows, leaf_width, place, first_found);
        for length in leaf_width + 1..=node.width.min(self.largest_body - node.prefix.area) {
            let (start, first_found) = (sizes.before(rows, length), self.found.len());
            widen::<I>(&mut self.by_row[rows], sizes, rows - 1, length - 1);
            let (inner, outer) = self.won.split_at_mut(rows);
            merge::<I>(&mut inner[rows - 1], &outer[0], start, Some(&self.by_row[rows]), sizes.of(rows - 1, length));
            let rest = self.fix(node, length);
            I::enter(Call(self, Step::Small(place + start), rest));
            self.unfix();
            if length < node.width {
                let words = &mut self.by_row[rows][..];
                for &loss in &self.found[first_found..] {
                    set(words, loss as usize - place - start);
                }
            }
        }
    }

    #[inline(always)]
    fn solve_leaf<I: Isa>(&mut self, node: Node, place: usize) {
        let level = &self.levels[node.rows];
        let losses = self.leaf.solve::<I>(&self.won[node.rows], self.sizes.of(node.rows, node.width), &level.paths);
        self.found.extend(losses.iter().map(|&rank| place as u32 + u32::from(rank)));
        let endings = losses.iter().map(|&rank| level.endings[usize::from(rank)]);
        record(
            endings,
            node.prefix,
            &mut self.tallies,
            &self.rank_terms,
            self.keeps_bodies.then_some(&mut self.bodies),
        );
    }

    /// Each length of the second row has at most one loss, and so has each length of the first.
    #[inline(always)]
    fn two_rows(&mut self, node: Node, place: usize) {
        let (won, used) = (&self.won[2][..], &mut self.used_lengths[..=node.width / 64]);
        let fingerprints = [1, 2].map(|rows| &self.levels[rows].fingerprints[..]);
        used.fill(0);
        let mut start = 0;
        for first in 0..=node.width {
            let mut word = 0;
            let mut beaten = window(won, start) | used[0];
            while beaten == u64::MAX && word < first / 64 {
                word += 1;
                beaten = window(won, start + word * 64) | used[word];
            }
            let second = word * 64 + beaten.trailing_ones() as usize;
            if second <= first {
                used[word] |= 1 << (second % 64);
                if second == first {
                    // Every longer pair of rows can be bitten down to this one.
                    used[word] |= u64::MAX << (second % 64);
                    used[word + 1..].fill(u64::MAX);
                }
                self.found.push((place + start + second) as u32);
                let fingerprint = fingerprints[1][first].wrapping_add(fingerprints[0][second]);
                let ending = Ending { fingerprint, area: (first + second) as u32, rank: ((first - second) / 2) as u32 };
                record(
                    [ending].into_iter(),
                    node.prefix,
                    &mut self.tallies,
                    &self.rank_terms,
                    self.keeps_bodies.then_some(&mut self.bodies),
                );
            }
            start += first + 1;
        }
    }
}

#[inline(always)]
fn record(
    endings: impl ExactSizeIterator<Item = Ending>,
    prefix: Prefix,
    tallies: &mut [Tally],
    rank_terms: &[RankTerm<'_>],
    bodies: Option<&mut Vec<Body>>,
) {
    let mut tally = |ending: Ending| {
        tallies[prefix.area + ending.area as usize].record(prefix.fingerprint.wrapping_add(ending.fingerprint))
    };
    let Some(bodies) = bodies else { return endings.for_each(tally) };
    bodies.extend(endings.map(|ending| {
        tally(ending);
        let rank = rank_terms.iter().map(|term| term.counts[term.shift + ending.area as usize]).sum::<u32>();
        [prefix.area as u32 + ending.area, rank + ending.rank]
    }));
}
