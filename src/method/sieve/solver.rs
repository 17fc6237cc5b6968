//! Finds the losing positions of up to four rows, without visiting the winning ones.
//!
//! Given the other rows, at most one length of the first row loses: the least from which no bite reaches a loss. Each
//! loss found so far rules out its own first row in the positions that can be bitten down to it. Those are kept as
//! bit sets of first-row lengths, one for each way that a bite in the second, third or fourth row can arrive.

use super::index::FewRows;

pub struct Sieve<'a> {
    index: &'a FewRows,
    /// Words in a full set.
    words: usize,
    /// By third and second row. A set starts at the word that holds the second row's length.
    by_fourth_bite: Vec<u64>,
    /// The words in the sets of all shorter second rows, for one third row.
    words_before: Vec<usize>,
    /// By second row: for the current fourth row, and for losses whose third and fourth rows are equal.
    by_third_bite: Vec<u64>,
    by_deep_third_bite: Vec<u64>,
    /// For losses whose second row equals the third, under the current fourth row; or equals both.
    by_deep_second_bite: Vec<u64>,
    by_deepest_second_bite: Vec<u64>,
    /// Where the current third row's sets start in `by_fourth_bite`.
    third_start: usize,
    /// A loss with three equal rows has been found under this fourth row, so all larger positions win.
    settled: bool,
}

/// Words tested together while skipping lengths that are ruled out.
const GROUP: usize = 4;

fn words_before(index: &FewRows, words: usize) -> Vec<usize> {
    let sets = if index.longest(4) > 0 { index.longest(2) as usize + 1 } else { 0 };
    let mut sums = vec![0];
    (0..sets).for_each(|second| sums.push(sums[second] + words - second / 64));
    sums
}

fn third_start(words_before: &[usize], third: usize) -> usize {
    words_before.iter().take(third).map(|before| words_before[words_before.len() - 1] - before).sum()
}

impl<'a> Sieve<'a> {
    /// The words in the sets for fourth-row bites and for each kind of third-row bite.
    fn sizes(index: &FewRows) -> (usize, usize, usize) {
        let words = index.longest(1) as usize / 64 + 1;
        let by_third = if index.longest(3) > 0 { (index.longest(2) as usize + 1) * words } else { 0 };
        (words, third_start(&words_before(index, words), index.longest(3) as usize + 1), by_third)
    }

    pub fn bytes_for(index: &FewRows) -> u64 {
        let (_, by_fourth, by_third) = Self::sizes(index);
        (by_fourth + by_third * if index.longest(4) > 0 { 2 } else { 1 }) as u64 * 8
    }

    pub fn new(index: &'a FewRows) -> Self {
        let (words, by_fourth, by_third) = Self::sizes(index);
        Self {
            index,
            words,
            by_fourth_bite: vec![0; by_fourth],
            words_before: words_before(index, words),
            by_third_bite: vec![0; by_third],
            by_deep_third_bite: vec![0; if by_fourth > 0 { by_third } else { 0 }],
            by_deep_second_bite: vec![0; words],
            by_deepest_second_bite: vec![0; words],
            third_start: 0,
            settled: false,
        }
    }

    /// Reports the losses with these last two rows, by rising second row. Call it for each fourth row in turn, and
    /// within that for each third row from the fourth's length up.
    pub fn run(&mut self, third: u32, fourth: u32, mut found: impl FnMut([u32; 4])) {
        if third == fourth {
            self.start_fourth(fourth as usize);
        }
        let (has_third, has_fourth) = (!self.by_third_bite.is_empty(), !self.by_fourth_bite.is_empty());
        let mut by_second_bite = self.by_deep_second_bite.clone();
        let mut least = 1;
        for second in third as usize..=self.index.longest(2) as usize {
            let room = self.index.diagrams.last_layer().saturating_sub(second as u32 + third + fourth);
            let most = self.index.longest(1).min(room) as usize;
            least = least.max(second);
            while least <= most && by_second_bite[least / 64] >> (least % 64) & 1 == 1 {
                least += 1;
            }
            if self.settled || least > most {
                break;
            }
            let third_set = second * self.words;
            let fourth_set = if has_fourth {
                self.third_start + self.words_before[second] - self.words_before[third as usize]
            } else {
                0
            };
            let scanned = least / 64..most / 64 + 1;
            let own = &by_second_bite[scanned.clone()];
            let by_third = if has_third { &self.by_third_bite[third_set + scanned.start..] } else { own };
            let by_fourth =
                if has_fourth { &self.by_fourth_bite[fourth_set + scanned.start - second / 64..] } else { own };
            let first = scanned.start * 64 + first_clear([own, by_third, by_fourth], least % 64);
            if first > most {
                continue;
            }
            found([first as u32, second as u32, third, fourth]);
            let (word, bit) = (first / 64, 1 << (first % 64));
            by_second_bite[word] |= bit;
            if has_third {
                self.by_third_bite[third_set + word] |= bit;
            }
            if has_fourth {
                self.by_fourth_bite[fourth_set + word - second / 64] |= bit;
                if third == fourth {
                    self.by_deep_third_bite[third_set + word] |= bit;
                }
            }
            if second == third as usize {
                self.by_deep_second_bite[word] |= bit;
                self.by_deepest_second_bite[word] |= if third == fourth { bit } else { 0 };
                self.settled = first == second;
            }
            if first == second {
                // Every longer second row wins by a bite in the first row, down to this loss.
                break;
            }
        }
        if has_fourth {
            self.third_start += self.words_before[self.words_before.len() - 1] - self.words_before[third as usize];
        }
    }

    fn start_fourth(&mut self, fourth: usize) {
        if fourth > 0 {
            self.by_third_bite.copy_from_slice(&self.by_deep_third_bite);
        }
        self.by_deep_second_bite.copy_from_slice(&self.by_deepest_second_bite);
        self.third_start = third_start(&self.words_before, fourth);
        self.settled = false;
    }
}

/// The first bit from `skip` on that is clear in all three sets, or the length of the first if there is none.
#[inline]
fn first_clear(sets: [&[u64]; 3], skip: usize) -> usize {
    let words = sets[0].len();
    let [a, b, c] = sets.map(|set| &set[..words]);
    let any = |word: usize| a[word] | b[word] | c[word];
    let (mut word, mut bits) = (0, any(0) | ((1 << skip) - 1));
    while bits == u64::MAX {
        word += 1;
        while word + GROUP <= words && (word..word + GROUP).fold(u64::MAX, |all, word| all & any(word)) == u64::MAX {
            word += GROUP;
        }
        if word == words {
            return words * 64;
        }
        bits = any(word);
    }
    word * 64 + bits.trailing_ones() as usize
}
