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
}

impl Filter {
    fn sides(self) -> [u32; 2] {
        [self.max_rows, self.max_cols].map(|limit| limit.unwrap_or(u32::MAX))
    }

    pub(crate) fn check(self, bound: &Bound) -> Result<()> {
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

    /// The last committed layer in which a position can pass.
    pub(crate) fn last_layer(self, view: &View) -> u32 {
        let [rows, cols] = self.sides();
        view.layers.min(self.max_squares.unwrap_or(u32::MAX)).min(rows.saturating_mul(cols))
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

/// Visits the shape of each losing position that a block stands for. It reads nothing if none can pass the filter.
pub fn each(view: &View, extent: Extent, filter: Filter, visit: &mut dyn FnMut(&[u32])) -> Result<()> {
    if ways(&*view.method, view.bound(), extent, filter).contains(&true) {
        unfold(&*view.method, view.bound(), extent, &view.losing(extent)?, filter, visit);
    }
    Ok(())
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
