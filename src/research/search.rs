//! Finds the bars of a box without a table.

use super::bars::{Bar, add_boxes, add_moves_to};
use crate::bound::Bound;
use crate::error::Result;
use crate::generate::options::{Options, with_threads};
use crate::generate::search::Search;
use crate::progress::Progress;
use crate::table::info::Layer;
use std::path::Path;

/// What [`search`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Found {
    /// As [`Table::bars`](crate::Table::bars) gives them.
    pub bars: Vec<Bar>,
    /// As [`Table::layers`](crate::Table::layers) gives them.
    pub layers: Vec<Layer>,
}

/// Solves the box of `rows` rows and `cols` columns, and stores no positions.
///
/// With a `checkpoint`, the state is saved to that file now and then, and the same call resumes from it.
///
/// ```
/// let found = chomp_tablebase::search(6, 13, None, &Default::default(), &())?;
/// assert_eq!(found.bars.last().unwrap().moves, [[4, 12], [5, 9]]);
/// # Ok::<(), chomp_tablebase::Error>(())
/// ```
///
/// # Errors
/// [`BadInput`](crate::ErrorKind::BadInput) for a box past the limits, or a file that is not this search's checkpoint;
/// [`Resources`](crate::ErrorKind::Resources); [`Io`](crate::ErrorKind::Io); [`Cancelled`](crate::ErrorKind::Cancelled).
pub fn search(
    rows: u32,
    cols: u32,
    checkpoint: Option<&Path>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Found> {
    let bound = Bound::in_box(rows, cols);
    let search = Search::new(&bound, checkpoint, options)?;
    let method = search.method.clone();
    let findings = with_threads(search.resources.threads, || search.run(progress))?;
    let mut bars = Vec::new();
    add_boxes(&|sides| sides[0] <= rows.min(cols) && sides[1] <= rows.max(cols), usize::MAX, &mut [1, 1], 0, &mut bars);
    findings.near_bars.iter().for_each(|loss| add_moves_to(&mut bars, loss, false));
    bars.iter_mut().for_each(|bar| bar.moves.sort_unstable());
    let layer = |(squares, tally)| Layer::new(squares, method.positions(squares), tally);
    Ok(Found { bars, layers: findings.layers.into_iter().map(layer).collect() })
}
