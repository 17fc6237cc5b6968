//! Finds the values of a *line*: the positions that differ only in their last row.
//!
//! For each row there is a *reach* for every body after it: the Grundy values that bites in that row lead to. A
//! position's value is the least that none of its rows reaches, and then joins each of those reaches.

use std::ops::{BitOr, Range};

/// A Grundy value, and half of a distance.
pub type Pair = [u16; 2];

const QUAD_BITS: usize = 256;

/// Part of a set of values, as one vector.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(32))]
struct Quad([u64; 4]);

impl Quad {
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

impl BitOr for Quad {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self([0, 1, 2, 3].map(|word| self.0[word] | other.0[word]))
    }
}

/// Whole vectors are stored, since a load that follows the store of one word would stall.
static ONE_BIT: [Quad; QUAD_BITS] = {
    let mut quads = [Quad::EMPTY; QUAD_BITS];
    let mut bit = 0;
    while bit < QUAD_BITS {
        quads[bit].0[bit / 64] = 1 << (bit % 64);
        bit += 1;
    }
    quads
};

#[derive(Clone, Copy, Default)]
struct Note {
    /// Of the best move: most for a quick loss, least for a quick win, and 0 for none.
    appeal: u16,
    /// So many quads at the start are known to be full.
    full_quads: u16,
}

/// A list of reaches.
pub struct Reaches {
    quads_each: usize,
    quads: Vec<Quad>,
    notes: Vec<Note>,
}

impl Reaches {
    fn quads_for(squares: usize) -> usize {
        squares / QUAD_BITS + 1
    }

    pub fn bytes_each(squares: usize) -> usize {
        Self::quads_for(squares) * size_of::<Quad>() + size_of::<Note>()
    }

    /// Empty ones, for positions of up to this many squares.
    pub fn new(count: usize, squares: usize) -> Self {
        let quads_each = Self::quads_for(squares);
        Self { quads_each, quads: vec![Quad::EMPTY; count * quads_each], notes: vec![Note::default(); count] }
    }

    /// The given parts of this list, one after another.
    pub fn joined(&self, parts: impl Iterator<Item = Range<usize>> + Clone) -> Self {
        let count: usize = parts.clone().map(|part| part.len()).sum();
        let mut quads = Vec::with_capacity(count * self.quads_each);
        let mut notes = Vec::with_capacity(count);
        for part in parts {
            quads.extend_from_slice(&self.quads[part.start * self.quads_each..part.end * self.quads_each]);
            notes.extend_from_slice(&self.notes[part]);
        }
        Self { quads_each: self.quads_each, quads, notes }
    }

    #[inline(always)]
    pub fn copy_within(&mut self, from: Range<usize>, to: usize) {
        self.quads.copy_within(from.start * self.quads_each..from.end * self.quads_each, to * self.quads_each);
        self.notes.copy_within(from, to);
    }

    #[inline(always)]
    pub fn clear(&mut self, place: usize) {
        self.quads[place * self.quads_each..][..self.quads_each].iter_mut().for_each(|quad| *quad = Quad::EMPTY);
        self.notes[place] = Note::default();
    }

    /// For a checkpoint. The full quads are found again as they are needed.
    pub fn to_words(&self) -> Vec<u64> {
        let appeals = self.notes.iter().map(|note| u64::from(note.appeal));
        self.quads.iter().flat_map(|quad| quad.0).chain(appeals).collect()
    }

    pub fn word_count(&self) -> usize {
        self.quads.len() * 4 + self.notes.len()
    }

    pub fn set_from(&mut self, words: &[u64]) {
        let (sets, appeals) = words.split_at(self.quads.len() * 4);
        self.quads.iter_mut().zip(sets.as_chunks().0).for_each(|(quad, &words)| *quad = Quad(words));
        self.notes.iter_mut().zip(appeals).for_each(|(note, &appeal)| note.appeal = appeal as u16);
    }

    /// The whole list as a view whose stride the compiler may know.
    #[inline(always)]
    fn view<const QUADS: usize>(&mut self) -> View<'_, QUADS> {
        View { any_quads: self.quads_each, quads: &mut self.quads, notes: &mut self.notes }
    }

    pub fn quads_each(&self) -> usize {
        self.quads_each
    }
}

/// Stands for any number of quads in a set. Only such sets keep count of their full quads.
pub const WIDE: usize = 0;

struct View<'a, const QUADS: usize> {
    any_quads: usize,
    quads: &'a mut [Quad],
    notes: &'a mut [Note],
}

impl<const QUADS: usize> View<'_, QUADS> {
    #[inline(always)]
    fn at(&self, place: usize, quad: usize) -> usize {
        place * if QUADS == WIDE { self.any_quads } else { QUADS } + quad
    }

    #[inline(always)]
    fn add(&mut self, place: usize, grundy: usize, appeal: u16) {
        let start = self.at(place, 0);
        let quad = &mut self.quads[start + grundy / QUAD_BITS];
        *quad = *quad | ONE_BIT[grundy % QUAD_BITS];
        let has_filled = QUADS == WIDE && quad.is_full();
        let note = &mut self.notes[place];
        note.appeal = note.appeal.max(appeal);
        while has_filled && self.quads[start + usize::from(note.full_quads)].is_full() {
            note.full_quads += 1;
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
    /// `QUADS` is the reaches' [`Reaches::quads_each`], or [`WIDE`].
    #[inline(always)]
    pub fn solve<const QUADS: usize, I: super::Isa>(self) {
        const AHEAD: usize = 6;
        const LAST: usize = 0;
        let Self { first_place, places, out, .. } = self;
        self.others.clear(LAST);
        let mut first = self.first.view::<QUADS>();
        let mut others = self.others.view::<QUADS>();
        for (step, pair) in out.iter_mut().enumerate() {
            let own = first_place + step;
            let mut best = first.notes[own];
            for note in std::iter::once(LAST).chain(places.iter().map(|place| place + step)).map(|at| others.notes[at])
            {
                best = Note { appeal: best.appeal.max(note.appeal), full_quads: best.full_quads.max(note.full_quads) };
            }
            let mut quad = if QUADS == WIDE { usize::from(best.full_quads) } else { 0 };
            let start = quad;
            let reached = loop {
                let mut reached = first.quads[first.at(own, quad)] | others.quads[others.at(LAST, quad)];
                for place in places {
                    reached = reached | others.quads[others.at(place + step, quad)];
                }
                if QUADS == 1 || !reached.is_full() {
                    break reached;
                }
                quad += 1;
            };
            if QUADS == WIDE {
                // Neighbours need about the same part of their sets.
                for quad in (start..quad + 2).step_by(2) {
                    I::prefetch(first.quads.as_ptr().wrapping_add(first.at(own + AHEAD, quad)));
                }
            }
            let grundy = quad * QUAD_BITS + reached.least_missing();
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
