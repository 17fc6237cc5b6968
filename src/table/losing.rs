//! Lists a table's losing positions as its bound was given: mirror images unfolded, and a tall box upright.

use super::view::View;
use crate::error::Result;
use crate::index::Extent;
use crate::index::bound::Game;
use crate::position::column_heights;

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Filter {
    /// Only positions of at most this many rows
    #[arg(long, value_name = "R")]
    pub max_rows: Option<u32>,
    /// Only positions of at most this many columns
    #[arg(long, value_name = "C")]
    pub max_cols: Option<u32>,
    /// Only positions of at most this many squares
    #[arg(long, value_name = "N")]
    pub max_squares: Option<u32>,
}

impl Filter {
    fn sides(self) -> [u32; 2] {
        [self.max_rows, self.max_cols].map(|limit| limit.unwrap_or(u32::MAX))
    }

    pub fn limits_sides(self) -> bool {
        self.max_rows.or(self.max_cols).is_some()
    }

    /// The last committed layer in which a position can pass.
    pub fn last_layer(self, view: &View) -> u32 {
        let [rows, cols] = self.sides();
        view.layers.min(self.max_squares.unwrap_or(u32::MAX)).min(rows.saturating_mul(cols))
    }
}

/// Whether the block's positions can pass as they are stored, and whether their mirror images can.
fn ways(view: &View, extent: Extent, filter: Filter) -> [bool; 2] {
    let (is_tall, [rows, cols]) = (view.bound().is_tall(), filter.sides());
    [
        !is_tall && view.index.may_fit(extent, [rows, cols]),
        (is_tall || extent.mirrored) && view.index.may_fit(extent, [cols, rows]),
    ]
}

/// Visits the shape of each losing position that a block stands for. It reads nothing if none can pass the filter.
pub fn each(view: &View, extent: Extent, filter: Filter, visit: &mut dyn FnMut(&[u32])) -> Result<()> {
    if ways(view, extent, filter).contains(&true) {
        unfold(view, extent, &view.losing(extent)?, filter, visit);
    }
    Ok(())
}

/// Visits the shapes that some indexes of a block stand for.
pub fn unfold(view: &View, extent: Extent, indexes: &[u64], filter: Filter, visit: &mut dyn FnMut(&[u32])) {
    let ([as_stored, turned], [rows, cols]) = (ways(view, extent, filter), filter.sides());
    let is_bar = view.bound().game == Game::Yucky;
    let mut mirror = Vec::new();
    view.index.each_shape(extent, &mut indexes.iter().copied(), &mut |_, shape| {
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
