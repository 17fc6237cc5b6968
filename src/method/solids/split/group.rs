//! Solves a *group*: up to 64 heads of one area that end in the same sheet. They take the same bodies, so each body has
//! one word, with a bit for each head.

use super::heads::{Head, Heads, Losses};
use super::shapes::Shapes;
use super::{MAX_HEAD, Split};
use crate::method::solids::index::Solids;
use rayon::prelude::*;

pub const GROUP: usize = u64::BITS as usize;

pub struct Tables {
    pub sheets: Shapes,
    pub bodies: Shapes,
    pub heads: Heads,
    /// By sheet: the bodies that can follow it, in order.
    following: Vec<Box<[u16]>>,
}

impl Tables {
    /// `pairs` are of a sheet and a body that can follow it.
    pub fn following_bytes(sheets: f64, pairs: f64) -> f64 {
        sheets * size_of::<Box<[u16]>>() as f64 + pairs * size_of::<u16>() as f64
    }

    pub fn new(split: Split, index: &Solids) -> Self {
        let across = &index.sides[..index.sides.len() - 2];
        let tallest = index.height();
        let (sheets, bodies) = rayon::join(
            || Shapes::new(across, tallest, split.columns),
            || Shapes::new(&[&[split.body as u32], across].concat(), tallest, split.columns),
        );
        let following = |sheet| bodies.under(sheets.heights(sheet)).collect();
        let following = (0..sheets.count as u16).into_par_iter().map(following).collect();
        Self { heads: Heads::new(&sheets, split.head), sheets, bodies, following }
    }
}

/// One thread's working space.
pub struct GroupSolver<'a> {
    tables: &'a Tables,
    /// For each body that can follow the group: the heads that win by a bite in the head.
    won: Vec<u64>,
    /// By body: the heads that win by a bite in one column of their sheets.
    by_column: Vec<u64>,
    /// By body and its column: the heads with which it loses, or wins by a bite in that column.
    by_body_column: Vec<u64>,
    /// What bites leave of the heads, each with the bit of the head that was bitten.
    children: Vec<(u32, u64)>,
    /// By place in the group: the bodies that lose.
    pub losing: [Vec<u16>; GROUP],
}

impl<'a> GroupSolver<'a> {
    pub fn bytes_for(bodies: f64, body_columns: usize) -> f64 {
        /// Beside those by column: `won`, which grows by doubling, `by_column`, and the losses.
        const OTHER_WORDS: usize = 4;
        bodies * ((body_columns + OTHER_WORDS) * size_of::<u64>()) as f64
    }

    pub fn new(tables: &'a Tables) -> Self {
        let Shapes { count, columns, .. } = tables.bodies;
        Self {
            tables,
            won: Vec::new(),
            by_column: vec![0; count],
            by_body_column: vec![0; (count + 1) * columns],
            children: Vec::new(),
            losing: std::array::from_fn(|_| Vec::new()),
        }
    }

    pub fn solve(&mut self, group: &[Head], losses: &Losses) {
        let last = group[0].sheets[self.tables.heads.length - 1];
        let bodies = &*self.tables.following[usize::from(last)];
        self.won.clear();
        self.won.resize(bodies.len(), !(u64::MAX >> (GROUP - group.len())));
        for column in 0..self.tables.sheets.columns {
            self.bite_heads(group, last, column, losses);
            self.won.iter_mut().zip(bodies).for_each(|(won, &body)| *won |= self.by_column[usize::from(body)]);
        }
        self.bite_bodies(bodies);
    }

    /// A low bite leaves few bodies. Going up the column, the words are spread over the bodies that the next bite leaves.
    fn bite_heads(&mut self, group: &[Head], last: u16, column: usize, losses: &Losses) {
        let Tables { sheets, bodies, following, .. } = self.tables;
        let height = usize::from(sheets.heights(last)[column]);
        let bodies_left = |kept: usize| {
            let sheet = if kept < height { sheets.bitten(column, kept)[usize::from(last)] } else { last };
            following[usize::from(sheet)].iter().map(|&body| usize::from(body))
        };
        let mut lists = Vec::with_capacity(GROUP * MAX_HEAD);
        bodies_left(0).for_each(|body| self.by_column[body] = 0);
        for kept in 0..sheets.tallest {
            self.list_children(group, column, kept);
            if self.children.is_empty() {
                break;
            }
            let words = &mut self.by_column[..];
            // The lists lie far apart. Reading all their first bodies in one pass lets the reads overlap.
            lists.extend(self.children.iter().map(|&(child, bit)| (losses.of(child), bit)));
            lists.retain(|(list, _)| !list.is_empty());
            lists.iter().for_each(|(list, bit)| words[usize::from(list[0])] |= bit);
            for (list, bit) in lists.drain(..) {
                list[1..].iter().for_each(|&body| words[usize::from(body)] |= bit);
            }
            if kept < height {
                let bitten = bodies.bitten(column, kept);
                bodies_left(kept + 1).for_each(|body| words[body] = words[usize::from(bitten[body])]);
            }
        }
    }

    fn list_children(&mut self, group: &[Head], column: usize, kept: usize) {
        let heads = &self.tables.heads;
        let bitten = self.tables.sheets.bitten(column, kept);
        self.children.clear();
        for (head, place) in group.iter().zip(0..) {
            let mut left = [0; MAX_HEAD];
            (0..heads.length).for_each(|at| left[at] = bitten[usize::from(head.sheets[at])]);
            for first in (0..heads.length).take_while(|&at| left[at] != head.sheets[at]) {
                let add = |before, at: usize| (heads.number(at, before, left[at]), left[at]);
                self.children.push(((first..heads.length).fold(head.before(first), add).0, 1 << place));
            }
        }
    }

    /// The bites in a column lead to the body that is bitten at its top, and to wherever that one's do.
    fn bite_bodies(&mut self, bodies: &[u16]) {
        let Shapes { columns, ref topped, .. } = self.tables.bodies;
        let words = &mut self.by_body_column[..];
        self.losing.iter_mut().for_each(Vec::clear);
        for (&body, &won) in bodies.iter().zip(&self.won) {
            let own = usize::from(body) * columns;
            let mut won = won;
            for (column, &shorter) in topped[own..][..columns].iter().enumerate() {
                words[own + column] = words[usize::from(shorter) * columns + column];
                won |= words[own + column];
            }
            let mut lost = !won;
            words[own..][..columns].iter_mut().for_each(|word| *word |= lost);
            while lost != 0 {
                self.losing[lost.trailing_zeros() as usize].push(body);
                lost &= lost - 1;
            }
        }
    }
}
