//! Numbers the heads, and keeps the losing bodies of each.

use super::MAX_HEAD;
use super::shapes::Shapes;
use rayon::prelude::*;

/// A head, or the start of one.
#[derive(Clone, Copy, Default)]
pub struct Head {
    pub sheets: [u16; MAX_HEAD],
    /// For each sheet: the number of the head that ends there, among those of its length.
    pub numbers: [u32; MAX_HEAD],
}

/// Of 32 sheets: which can follow a given one, and how many earlier ones can.
#[derive(Clone, Copy, Default)]
struct Followers {
    bits: u32,
    before: u32,
}

/// Heads are numbered in lexicographic order of their sheets.
pub struct Heads {
    pub length: usize,
    pub count: usize,
    words: usize,
    followers: Vec<Followers>,
    /// By length less one, and number: the number of the first head that is one sheet longer.
    firsts: Vec<Vec<u32>>,
    /// By area: every head without its last sheet.
    stems: Vec<Vec<Head>>,
}

impl Heads {
    /// `stems` are the heads without their last sheet. Their lists grow by doubling.
    pub fn bytes_for(sheets: f64, stems: f64) -> f64 {
        let followers = sheets * (sheets / f64::from(u32::BITS)) * size_of::<Followers>() as f64;
        followers + stems * (2 * (size_of::<Head>() + 2 * size_of::<u32>())) as f64
    }

    pub fn new(sheets: &Shapes, length: usize) -> Self {
        let words = sheets.count.div_ceil(32);
        let mut followers = vec![Followers::default(); if length > 1 { sheets.count * words } else { 0 }];
        followers.par_chunks_mut(words).enumerate().for_each(|(sheet, followers)| {
            for next in sheets.under(sheets.heights(sheet as u16)) {
                followers[usize::from(next) / 32].bits |= 1 << (next % 32);
            }
            for word in 1..words {
                followers[word].before = followers[word - 1].before + followers[word - 1].bits.count_ones();
            }
        });
        let mut heads = Self { length, count: sheets.count, words, followers, firsts: Vec::new(), stems: Vec::new() };
        let mut stems = vec![(Head::default(), 0)];
        for at in 0..length - 1 {
            let longer = |&(stem, area): &(Head, usize)| {
                let heads = &heads;
                (0..sheets.count as u16)
                    .filter_map(move |sheet| Some((heads.extended(stem, at, sheet)?, area + sheets.area(sheet))))
            };
            stems = stems.iter().flat_map(longer).collect();
            let mut count = 0;
            let first = |(stem, _): &(Head, usize)| {
                let last = heads.followers[(usize::from(stem.sheets[at]) + 1) * words - 1];
                let first = count;
                count += last.before + last.bits.count_ones();
                first
            };
            let firsts = stems.iter().map(first).collect();
            heads.firsts.push(firsts);
            heads.count = count as usize;
        }
        heads.stems.resize(stems[stems.len() - 1].1 + 1, Vec::new());
        stems.into_iter().for_each(|(stem, area)| heads.stems[area].push(stem));
        heads
    }

    #[inline]
    fn followers(&self, sheet: u16, next: u16) -> Followers {
        self.followers[usize::from(sheet) * self.words + usize::from(next) / 32]
    }

    /// The number of the head that has `next` as its sheet `at`, after the head `number`, which ends in `sheet`.
    #[inline]
    pub fn number(&self, at: usize, (number, sheet): (u32, u16), next: u16) -> u32 {
        let Some(before) = at.checked_sub(1) else { return next.into() };
        let followers = self.followers(sheet, next);
        self.firsts[before][number as usize]
            + followers.before
            + (followers.bits & ((1 << (next % 32)) - 1)).count_ones()
    }

    /// `None` if `next` does not fit beside the sheet before it.
    #[inline]
    fn extended(&self, mut head: Head, at: usize, next: u16) -> Option<Head> {
        let last = head.before(at);
        if at > 0 && self.followers(last.1, next).bits >> (next % 32) & 1 == 0 {
            return None;
        }
        (head.sheets[at], head.numbers[at]) = (next, self.number(at, last, next));
        Some(head)
    }

    /// The heads that have `area` cells before their last sheet.
    pub fn ending_in(&self, last: u16, area: usize) -> impl Iterator<Item = Head> {
        self.stems.get(area).into_iter().flatten().filter_map(move |&stem| self.extended(stem, self.length - 1, last))
    }
}

impl Head {
    /// The number and last sheet of what comes before sheet `at`.
    #[inline]
    pub fn before(&self, at: usize) -> (u32, u16) {
        at.checked_sub(1).map_or((0, 0), |before| (self.numbers[before], self.sheets[before]))
    }
}

/// Where a head's losses are kept.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    count: u16,
    front: u16,
}

/// The losing bodies of some heads.
#[derive(Default)]
pub struct LosingBodies {
    /// Each one's number, and how many of the bodies are its own.
    pub heads: Vec<(u32, u16)>,
    pub bodies: Vec<u16>,
}

/// The losing bodies of every head in the fronts so far. The empty head has none.
pub struct Losses {
    spans: Vec<Span>,
    fronts: Vec<Vec<u16>>,
}

impl Losses {
    /// With the threads' [`LosingBodies`] for the largest front, whose lists grow by doubling and are then copied.
    pub fn bytes_for(heads: f64, losing: f64, share_of_a_front: f64) -> f64 {
        const COPIES_OF_A_FRONT: f64 = 4.0;
        let bytes = heads * size_of::<Span>() as f64 + losing * size_of::<u16>() as f64;
        bytes * (1.0 + COPIES_OF_A_FRONT * share_of_a_front)
    }

    pub fn new(heads: &Heads) -> Self {
        Self { spans: vec![Span::default(); heads.count], fronts: vec![Vec::new()] }
    }

    /// Empties the parts.
    pub fn add_front(&mut self, parts: Vec<&mut LosingBodies>) {
        let mut bodies = Vec::with_capacity(parts.iter().map(|part| part.bodies.len()).sum());
        assert!(u32::try_from(bodies.capacity()).is_ok(), "the limit on positions keeps a front small");
        for part in parts {
            let mut start = bodies.len() as u32;
            for (head, count) in part.heads.drain(..) {
                self.spans[head as usize] = Span { start, count, front: self.fronts.len() as u16 };
                start += u32::from(count);
            }
            bodies.append(&mut part.bodies);
        }
        self.fronts.push(bodies);
    }

    #[inline]
    pub fn of(&self, head: u32) -> &[u16] {
        let Span { start, count, front } = self.spans[head as usize];
        &self.fronts[usize::from(front)][start as usize..][..count.into()]
    }
}
