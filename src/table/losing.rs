//! Lists a table's losing positions as its bound was given: mirror images unfolded, and a tall box upright.

use super::view::View;
use crate::bound::{Bound, Game};
use crate::error::{Error, Result};
use crate::method::{Extent, Index};
use crate::position::column_heights;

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

    pub(crate) fn limits_sides(self) -> bool {
        self.max_rows.or(self.max_cols).is_some()
    }

    /// The part of a table that has what the filter asks for.
    pub(crate) fn source(self, view: &View) -> Result<&View> {
        self.check(view.bound())?;
        if self.grundy.is_some() { view.expect_values() } else { Ok(view) }
    }

    /// The committed layers in which a position can pass.
    pub(crate) fn layers(self, view: &View) -> std::ops::RangeInclusive<u32> {
        let [rows, cols] = self.sides();
        let limits = [self.max_squares, self.squares, Some(rows.saturating_mul(cols))];
        self.squares.unwrap_or(1).max(1)..=limits.into_iter().flatten().fold(view.layers, u32::min)
    }
}

/// Whether the block's positions can pass as they are stored, and whether their mirror images can.
fn ways(index: &dyn Index, bound: &Bound, extent: Extent, filter: Filter) -> [bool; 2] {
    let (is_tall, [rows, cols]) = (bound.is_tall(), filter.sides());
    [
        !is_tall && index.may_fit(extent, [rows, cols]),
        (is_tall || extent.mirrored) && index.may_fit(extent, [cols, rows]),
    ]
}

/// Visits the shape of each position that the filter asks for and that a block stands for.
pub fn each(view: &View, extent: Extent, filter: Filter, visit: &mut dyn FnMut(&[u32])) -> Result<()> {
    unfold(&*view.method, view.bound(), extent, &chosen(view, extent, filter)?, filter, visit);
    Ok(())
}

/// A block's losing indexes, or those with the filter's Grundy value. It reads nothing if none can pass the filter.
pub fn chosen(view: &View, extent: Extent, filter: Filter) -> Result<Vec<u64>> {
    if !ways(&*view.method, view.bound(), extent, filter).contains(&true) {
        return Ok(Vec::new());
    }
    let Some(wanted) = filter.grundy else { return view.losing(extent) };
    Ok((0..)
        .zip(view.pairs(extent)?)
        .filter(|(_, [grundy, _])| u32::from(*grundy) == wanted)
        .map(|(index, _)| index)
        .collect())
}

/// Visits the shapes that some indexes of a block stand for.
pub fn unfold(
    index: &dyn Index,
    bound: &Bound,
    extent: Extent,
    indexes: &[u64],
    filter: Filter,
    visit: &mut dyn FnMut(&[u32]),
) {
    if indexes.is_empty() {
        return;
    }
    let ([as_stored, turned], [rows, cols]) = (ways(index, bound, extent, filter), filter.sides());
    let is_bar = bound.game == Game::Yucky;
    let mut mirror = Vec::new();
    index.each_shape(extent, &mut indexes.iter().copied(), &mut |_, shape| {
        let [height, width] = if is_bar { [shape[0], shape[1]] } else { [shape.len() as u32, shape[0]] };
        if as_stored && height <= rows && width <= cols {
            visit(shape);
        }
        if turned && width <= rows && height <= cols {
            mirror.clear();
            if is_bar {
                mirror.extend([width, height])
            } else {
                mirror.extend(column_heights(shape))
            }
            visit(&mirror);
        }
    });
}
