//! Numbers and solves yucky choccy. A layer has an index for each number of rows, and those that do not divide its area
//! are gaps.

use crate::game::listing::Place;
use crate::game::{Bound, Listing};

pub struct Bars {
    most_rows: u32,
    most_cols: u32,
    last_layer: u32,
    by_layer: Vec<u16>,
}

fn place(rows: u32, cols: u32) -> Place {
    Place { layer: rows * cols, index: rows - 1 }
}

impl Bars {
    pub fn new(bound: &Bound) -> Self {
        let sides = bound.reachable_sides();
        let last_layer = bound.last_layer();
        let by_layer = vec![0; last_layer as usize + 1];
        let mut bars = Self { most_rows: sides[0], most_cols: sides[1], last_layer, by_layer };
        for place in bars.all() {
            bars.by_layer[place.layer as usize] += 1;
        }
        bars
    }

    fn all(&self) -> impl Iterator<Item = Place> + use<> {
        let Self { most_rows, most_cols, last_layer, .. } = *self;
        let with_rows = move |rows| (1..=most_cols.min(last_layer / rows)).map(move |cols| place(rows, cols));
        (1..=most_rows).flat_map(with_rows)
    }
}

impl Listing for Bars {
    fn positions(&self, layer: u32) -> u64 {
        self.by_layer[layer as usize].into()
    }

    fn indexes(&self, layer: u32) -> u32 {
        self.most_rows.min(layer)
    }

    fn locate(&self, sides: &[u32]) -> Option<Place> {
        sides[0].checked_mul(sides[1]).filter(|&layer| layer <= self.last_layer)?;
        let fits = |&[rows, cols]: &[u32; 2]| rows <= self.most_rows && cols <= self.most_cols;
        let [rows, cols] = [[sides[0], sides[1]], [sides[1], sides[0]]].into_iter().find(fits)?;
        Some(place(rows, cols))
    }

    fn visit(&self, Place { layer, index }: Place, visit: &mut dyn FnMut(&[u32])) {
        let rows = index + 1;
        if layer.is_multiple_of(rows) && layer / rows <= self.most_cols {
            visit(&[rows, layer / rows]);
        }
    }

    /// A snap keeps one side and shortens the other. So a bar's moves are exactly the bars of earlier layers that have
    /// its number of rows or of columns, and it is enough to know whether one of those loses.
    fn losses(&self) -> Vec<Place> {
        let mut places: Vec<Place> = self.all().collect();
        places.sort_unstable();
        let mut has_loss_with_rows = vec![false; self.most_rows as usize + 1];
        let mut has_loss_with_cols = vec![false; self.most_cols as usize + 1];
        places.retain(|place| {
            let rows = place.index as usize + 1;
            let cols = place.layer as usize / rows;
            let loses = !has_loss_with_rows[rows] && !has_loss_with_cols[cols];
            has_loss_with_rows[rows] |= loses;
            has_loss_with_cols[cols] |= loses;
            loses
        });
        places
    }
}
