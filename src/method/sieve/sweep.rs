//! Finds the losing positions of up to four rows, without visiting the winning ones.
//!
//! Given the other rows, at most one length of the first row loses: the least from which no bite reaches a loss. Each
//! loss found so far rules out its own first row in the positions that can be bitten down to it. Those are kept as
//! *sets* of first-row lengths, one for each way that a bite in the second, third or fourth row can arrive.

use super::index::FewRows;
use crate::kernel::{Isa, SPARE_WORDS, first_clear};
use crate::method::Index;
use std::ops::Range;

/// A loss's first and second rows.
pub type Pair = [u32; 2];

/// Where the sets for successive second rows lie. Each starts at the word that holds its second row's length.
pub struct Packing {
    /// The words in a whole set.
    pub words: usize,
    starts: Vec<usize>,
}

impl Packing {
    pub fn new(index: &FewRows) -> Self {
        let words = index.longest(1) as usize / 64 + 1;
        let seconds = if index.longest(3) > 0 { index.longest(2) as usize + 1 } else { 0 };
        let mut starts = vec![0];
        (0..seconds).for_each(|second| starts.push(starts[second] + words - second / 64));
        Self { words, starts }
    }

    /// The words in the sets for these second rows.
    pub fn length(&self, seconds: Range<usize>) -> usize {
        let start = |second: usize| self.starts[second.min(self.starts.len() - 1)];
        start(seconds.end) - start(seconds.start)
    }

    pub fn empty_sets(&self, seconds: Range<usize>) -> Sets {
        Sets { first: seconds.start, words: vec![0; self.length(seconds) + SPARE_WORDS] }
    }
}

/// A set for each second row from `first` on.
#[derive(Clone)]
pub struct Sets {
    pub first: usize,
    pub words: Vec<u64>,
}

impl Sets {
    #[inline(always)]
    fn at(&self, packing: &Packing, second: usize, word: usize) -> usize {
        packing.starts[second] - packing.starts[self.first] + word - second / 64
    }

    #[inline(always)]
    pub fn insert(&mut self, packing: &Packing, [first, second]: Pair) {
        let at = self.at(packing, second as usize, first as usize / 64);
        self.words[at] |= 1 << (first % 64);
    }
}

/// The search under one third and fourth row, by rising second row.
pub struct Lane {
    pub third: u32,
    fourth: u32,
    next_second: usize,
    /// The first rows that are too short, or that a bite in the second row rules out.
    by_second_bite: Vec<u64>,
    /// All before this word are full.
    first_open: usize,
    pub is_finished: bool,
    pub losses: Vec<Pair>,
}

impl Lane {
    /// `by_deep_second_bite` has the losses whose second row is as short as their third.
    pub fn new(third: u32, fourth: u32, by_deep_second_bite: &[u64]) -> Self {
        let mut by_second_bite = by_deep_second_bite.to_vec();
        let least = third.max(1) as usize;
        by_second_bite[least / 64] |= !(u64::MAX << (least % 64));
        Self {
            third,
            fourth,
            next_second: third as usize,
            by_second_bite,
            first_open: least / 64,
            is_finished: false,
            losses: Vec::new(),
        }
    }

    /// Its loss whose second row equals its third, if it has one.
    pub fn deep_loss(&self) -> Option<usize> {
        self.losses.first().filter(|&&[_, second]| second == self.third).map(|&[first, _]| first as usize)
    }
}

/// Takes a lane on, up to a second row of `end`.
pub struct Sweep<'a> {
    pub index: &'a FewRows,
    pub packing: &'a Packing,
    pub lane: &'a mut Lane,
    pub end: usize,
    pub by_third_bite: Option<&'a mut Sets>,
    pub by_fourth_bite: Option<&'a mut Sets>,
}

impl Sweep<'_> {
    #[inline(always)]
    pub fn run<I: Isa>(self, isa: I) {
        let Self { index, packing, lane, end, mut by_third_bite, mut by_fourth_bite } = self;
        let longest = index.longest(1) as usize;
        let room = (index.last_layer() - lane.third - lane.fourth) as usize;
        let own = &mut lane.by_second_bite[..];
        let mut word = lane.first_open;
        let seconds = lane.next_second..if lane.is_finished { 0 } else { end.min(index.longest(2) as usize + 1) };
        for second in seconds {
            let most = longest.min(room.saturating_sub(second));
            while own[word] == u64::MAX {
                word += 1;
            }
            if word > most / 64 {
                lane.is_finished = true;
                break;
            }
            // Not by mapping an array, which is left as a call in this, the hottest loop.
            let third_set = match &by_third_bite {
                Some(sets) => &sets.words[sets.at(packing, second, word)..],
                None => &own[word..],
            };
            let fourth_set = match &by_fourth_bite {
                Some(sets) => &sets.words[sets.at(packing, second, word)..],
                None => &own[word..],
            };
            let first = word * 64 + first_clear(isa, [&own[word..], third_set, fourth_set], most / 64 + 1 - word);
            if first <= most {
                let loss = [first as u32, second as u32];
                lane.losses.push(loss);
                own[first / 64] |= 1 << (first % 64);
                for sets in [&mut by_third_bite, &mut by_fourth_bite].into_iter().flatten() {
                    sets.insert(packing, loss);
                }
                if first == second {
                    // Every longer second row wins by a bite in the first row, down to this loss.
                    lane.is_finished = true;
                    break;
                }
            }
            own[second / 64] |= 1 << (second % 64);
        }
        lane.next_second = lane.next_second.max(end);
        lane.first_open = word;
    }
}
