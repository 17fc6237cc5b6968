//! Finds the values of a *line*: the positions that differ only in their last row.
//!
//! For each row there is a *reach* for every body after it: the Grundy values that bites in that row lead to. A
//! position's value is the least that none of its rows reaches, and then joins each of those reaches.

use std::ops::{BitOr, Range};

/// A Grundy value, and half of a distance.
pub type Pair = [u16; 2];

const VECTOR_BITS: usize = 256;

/// Part of a set of values.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(32))]
struct Bits256([u64; 4]);

impl Bits256 {
    const EMPTY: Self = Self([0; 4]);

    #[inline(always)]
    fn is_full(self) -> bool {
        self.0.iter().fold(u64::MAX, |all, word| all & word) == u64::MAX
    }

    /// It must not be full.
    #[inline(always)]
    fn least_missing(self) -> usize {
        let open = (0..3).fold(1_u32 << 3, |open, word| open | u32::from(self.0[word] != u64::MAX) << word);
        let word = open.trailing_zeros() as usize % 4;
        word * 64 + self.0[word].trailing_ones() as usize
    }
}

impl BitOr for Bits256 {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self([0, 1, 2, 3].map(|word| self.0[word] | other.0[word]))
    }
}

/// Whole vectors are stored, since a load that follows the store of one word would stall.
static ONE_BIT: [Bits256; VECTOR_BITS] = {
    let mut vectors = [Bits256::EMPTY; VECTOR_BITS];
    let mut bit = 0;
    while bit < VECTOR_BITS {
        vectors[bit].0[bit / 64] = 1 << (bit % 64);
        bit += 1;
    }
    vectors
};

#[derive(Clone, Copy, Default)]
struct Note {
    /// Of the best move: most for a quick loss, least for a quick win, and 0 for none.
    appeal: u16,
    /// So many vectors at the start are known to be full.
    full_vectors: u16,
}

/// A list of reaches.
pub struct Reaches {
    vectors_each: usize,
    vectors: Vec<Bits256>,
    notes: Vec<Note>,
}

impl Reaches {
    fn vectors_for(squares: usize) -> usize {
        squares / VECTOR_BITS + 1
    }

    pub fn bytes_each(squares: usize) -> usize {
        Self::vectors_for(squares) * size_of::<Bits256>() + size_of::<Note>()
    }

    /// Empty ones, for positions of up to this many squares.
    pub fn new(count: usize, squares: usize) -> Self {
        let vectors_each = Self::vectors_for(squares);
        Self { vectors_each, vectors: vec![Bits256::EMPTY; count * vectors_each], notes: vec![Note::default(); count] }
    }

    /// The given parts of this list, one after another.
    pub fn joined(&self, parts: impl Iterator<Item = Range<usize>> + Clone) -> Self {
        let count: usize = parts.clone().map(|part| part.len()).sum();
        let mut vectors = Vec::with_capacity(count * self.vectors_each);
        let mut notes = Vec::with_capacity(count);
        for part in parts {
            vectors.extend_from_slice(&self.vectors[part.start * self.vectors_each..part.end * self.vectors_each]);
            notes.extend_from_slice(&self.notes[part]);
        }
        Self { vectors_each: self.vectors_each, vectors, notes }
    }

    #[inline(always)]
    pub fn copy_within(&mut self, from: Range<usize>, to: usize) {
        self.vectors.copy_within(from.start * self.vectors_each..from.end * self.vectors_each, to * self.vectors_each);
        self.notes.copy_within(from, to);
    }

    #[inline(always)]
    pub fn clear(&mut self, place: usize) {
        self.vectors[place * self.vectors_each..][..self.vectors_each]
            .iter_mut()
            .for_each(|vector| *vector = Bits256::EMPTY);
        self.notes[place] = Note::default();
    }

    /// For a checkpoint. The full vectors are found again as they are needed.
    pub fn to_words(&self) -> Vec<u64> {
        let appeals = self.notes.iter().map(|note| u64::from(note.appeal));
        self.vectors.iter().flat_map(|vector| vector.0).chain(appeals).collect()
    }

    pub fn word_count(&self) -> usize {
        self.vectors.len() * 4 + self.notes.len()
    }

    pub fn set_from(&mut self, words: &[u64]) {
        let (sets, appeals) = words.split_at(self.vectors.len() * 4);
        self.vectors.iter_mut().zip(sets.as_chunks().0).for_each(|(vector, &words)| *vector = Bits256(words));
        self.notes.iter_mut().zip(appeals).for_each(|(note, &appeal)| note.appeal = appeal as u16);
    }

    /// The whole list as a view whose stride the compiler may know.
    #[inline(always)]
    fn view<const VECTORS: usize>(&mut self) -> View<'_, VECTORS> {
        View { any_vectors: self.vectors_each, vectors: &mut self.vectors, notes: &mut self.notes }
    }

    pub fn vectors_each(&self) -> usize {
        self.vectors_each
    }
}

/// Stands for any number of vectors in a set. Only such sets keep count of their full vectors.
pub const WIDE: usize = 0;

struct View<'a, const VECTORS: usize> {
    any_vectors: usize,
    vectors: &'a mut [Bits256],
    notes: &'a mut [Note],
}

impl<const VECTORS: usize> View<'_, VECTORS> {
    #[inline(always)]
    fn at(&self, place: usize, vector: usize) -> usize {
        place * if VECTORS == WIDE { self.any_vectors } else { VECTORS } + vector
    }

    #[inline(always)]
    fn add(&mut self, place: usize, grundy: usize, appeal: u16) {
        let start = self.at(place, 0);
        let vector = &mut self.vectors[start + grundy / VECTOR_BITS];
        *vector = *vector | ONE_BIT[grundy % VECTOR_BITS];
        let has_filled = VECTORS == WIDE && vector.is_full();
        let note = &mut self.notes[place];
        note.appeal = note.appeal.max(appeal);
        while has_filled && self.vectors[start + usize::from(note.full_vectors)].is_full() {
            note.full_vectors += 1;
        }
    }
}

pub struct Line<'a> {
    /// The first row's reaches, and where the line starts in them.
    pub first: &'a mut Reaches,
    pub first_place: usize,
    /// The same for the rows between the first and the last. The last row's one reach is at place 0.
    pub others: &'a mut Reaches,
    pub places: &'a [usize],
    pub out: &'a mut [Pair],
}

impl Line<'_> {
    /// `VECTORS` is the reaches' [`Reaches::vectors_each`], or [`WIDE`].
    #[inline(always)]
    pub fn solve<const VECTORS: usize, I: super::Isa>(self) {
        const AHEAD: usize = 6;
        const LAST: usize = 0;
        let Self { first_place, places, out, .. } = self;
        self.others.clear(LAST);
        let mut first = self.first.view::<VECTORS>();
        let mut others = self.others.view::<VECTORS>();
        for (step, pair) in out.iter_mut().enumerate() {
            let own = first_place + step;
            let mut best = first.notes[own];
            for note in std::iter::once(LAST).chain(places.iter().map(|place| place + step)).map(|at| others.notes[at])
            {
                best = Note {
                    appeal: best.appeal.max(note.appeal),
                    full_vectors: best.full_vectors.max(note.full_vectors),
                };
            }
            let mut vector = if VECTORS == WIDE { usize::from(best.full_vectors) } else { 0 };
            let start = vector;
            let reached = loop {
                let mut reached = first.vectors[first.at(own, vector)] | others.vectors[others.at(LAST, vector)];
                for place in places {
                    reached = reached | others.vectors[others.at(place + step, vector)];
                }
                if VECTORS == 1 || !reached.is_full() {
                    break reached;
                }
                vector += 1;
            };
            if VECTORS == WIDE {
                // Neighbours need about the same part of their sets.
                for vector in (start..vector + 2).step_by(2) {
                    I::prefetch(first.vectors.as_ptr().wrapping_add(first.at(own + AHEAD, vector)));
                }
            }
            let grundy = vector * VECTOR_BITS + reached.least_missing();
            let half = if grundy == 0 { best.appeal } else { u16::MAX - best.appeal };
            let appeal = if grundy == 0 { u16::MAX - half } else { half + 1 };
            *pair = [grundy as u16, half];
            first.add(own, grundy, appeal);
            others.add(LAST, grundy, appeal);
            for place in places {
                others.add(place + step, grundy, appeal);
            }
        }
    }
}
