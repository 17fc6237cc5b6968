//! Lists a table's losing positions as its bound was given: mirror images unfolded, and a tall box upright.

use super::errors::TableError;
use super::view::View;
use crate::error::{Error, Result};
use crate::game::Bound;
use crate::method::{Bits, BlockRange, Content, Index, Pairs};

/// Which positions to list. Start from the default, which passes all, and set what you need.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Filter {
    /// Only positions of at most this many rows.
    pub max_rows: Option<u32>,
    /// Only positions of at most this many columns.
    pub max_cols: Option<u32>,
    /// Only positions of at most this many squares.
    pub max_squares: Option<u32>,
    /// Only positions of exactly this many squares.
    pub squares: Option<u32>,
    /// Positions with this Grundy value, instead of the losses. The table must have values.
    pub grundy: Option<u32>,
}

impl Filter {
    fn sides(self) -> [u32; 2] {
        [self.max_rows, self.max_cols].map(|limit| limit.unwrap_or(u32::MAX))
    }

    fn check(self, bound: &Bound) -> Result<()> {
        if self.limits_sides() && bound.dimensions() > 2 {
            return Err(Error::bad_input(
                "limits on rows and columns are for two dimensions. Limit the squares instead",
            ));
        }
        Ok(())
    }

    pub(crate) fn most_rows(self) -> u32 {
        [self.max_rows, self.max_squares, self.squares].into_iter().flatten().min().unwrap_or(u32::MAX)
    }

    pub(crate) fn limits_sides(self) -> bool {
        self.max_rows.or(self.max_cols).is_some()
    }

    /// The part of a table that has what the filter asks for.
    pub(crate) fn source(self, view: &View) -> Result<&View> {
        self.check(view.bound())?;
        if self.grundy.is_some() { self.values_in(view) } else { Ok(view) }
    }

    /// A table's values, unless they lack some of its positions that pass the filter.
    pub(crate) fn values_in(self, view: &View) -> Result<&View> {
        let values = view.part(Content::Values)?;
        let squares = *self.layers(view).end();
        let sides = [0, 1].map(|axis| self.sides()[axis].min(view.bound().upright_sides()[axis]).min(squares));
        let held = values.bound().upright_sides();
        if squares.min(sides[0].saturating_mul(sides[1])) <= values.layers && sides[0] <= held[0] && sides[1] <= held[1]
        {
            return Ok(values);
        }
        let layers = if values.is_complete() { String::new() } else { format!(" up to layer {}", values.layers) };
        let covered = values.bound().in_words() + &layers;
        Err(TableError::LacksValues { path: view.store.path.clone(), covered, needed: view.bound().clone() }
            .into_error())
    }

    /// The committed layers in which a position can pass.
    pub(crate) fn layers(self, view: &View) -> std::ops::RangeInclusive<u32> {
        let [rows, cols] = self.sides();
        let limits = [self.max_squares, self.squares, Some(rows.saturating_mul(cols))];
        self.squares.unwrap_or(1).max(1)..=limits.into_iter().flatten().fold(view.layers, u32::min)
    }
}

/// The ways in which a block's positions can pass a filter.
struct Ways {
    as_stored: bool,
    mirrored: bool,
}

fn ways(index: &dyn Index, bound: &Bound, range: BlockRange, filter: Filter) -> Ways {
    let [rows, cols] = filter.sides();
    Ways {
        as_stored: !bound.is_tall() && index.may_fit(range, [rows, cols]),
        mirrored: (bound.is_tall() || range.mirrored || index.mirrored_width(range).is_some())
            && index.may_fit(range, [cols, rows]),
    }
}

/// Visits the shape of each position that the filter asks for and that a block stands for.
pub fn each(view: &View, range: BlockRange, filter: Filter, visit: &mut dyn FnMut(&[u32])) -> Result<()> {
    unfold(&*view.method, view.bound(), range, &chosen(view, range, filter)?, filter, visit);
    Ok(())
}

/// A block's losing indexes, or those with the filter's Grundy value. It reads nothing if none can pass the filter.
pub fn chosen(view: &View, range: BlockRange, filter: Filter) -> Result<Vec<u64>> {
    let ways = ways(&*view.method, view.bound(), range, filter);
    if !ways.as_stored && !ways.mirrored {
        return Ok(Vec::new());
    }
    let Some(wanted) = filter.grundy else { return view.block::<Bits>(range) };
    Ok((0..)
        .zip(view.block::<Pairs>(range)?)
        .filter(|(_, [grundy, _])| u32::from(*grundy) == wanted)
        .map(|(index, _)| index)
        .collect())
}

/// Visits the shapes that some indexes of a block stand for.
pub fn unfold(
    index: &dyn Index,
    bound: &Bound,
    range: BlockRange,
    indexes: &[u64],
    filter: Filter,
    visit: &mut dyn FnMut(&[u32]),
) {
    if indexes.is_empty() {
        return;
    }
    let game = bound.game();
    let ways = ways(index, bound, range, filter);
    let [rows, cols] = filter.sides();
    let mirrored_width = index.mirrored_width(range);
    let mut image = Vec::new();
    index.each_shape(range, &mut indexes.iter().copied(), &mut |_, shape| {
        let [height, width] = if filter.limits_sides() { game.span(shape) } else { [0, 0] };
        if ways.as_stored && height <= rows && width <= cols {
            visit(shape);
        }
        if ways.mirrored && mirrored_width.is_none_or(|only| only == shape[0]) && width <= rows && height <= cols {
            image.clear();
            game.mirror(shape, &mut image);
            visit(&image);
        }
    });
}
