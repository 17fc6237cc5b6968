//! Finds the bars of one box, and keeps nothing.

use super::job::{self, Saving};
use crate::atlas::{BYTES_PER_BAR, Bar};
use crate::error::Result;
use crate::game::Bound;
use crate::method::Purpose;
use crate::progress::Progress;
use crate::run::{CheckpointPlace, Options, Surroundings};
use crate::table::Layer;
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
/// With a `checkpoint`, the state is saved about once a minute and when the call is cancelled, and the same call resumes
/// from it. It takes that file, and a directory of the same name with `.state` added.
///
/// ```
/// let found = chomp_tablebase::search(6, 13, None, &Default::default(), &())?;
/// assert_eq!(found.bars.last().unwrap().moves, [[4, 12], [5, 9]]);
/// # Ok::<(), chomp_tablebase::Error>(())
/// ```
///
/// # Errors
/// [`BadInput`](crate::ErrorKind::BadInput) for a box past the limits, or a file that is not this search's checkpoint;
/// [`InUse`](crate::ErrorKind::InUse); [`Resources`](crate::ErrorKind::Resources); [`Io`](crate::ErrorKind::Io); [`Cancelled`](crate::ErrorKind::Cancelled).
pub fn search(
    rows: u32,
    cols: u32,
    checkpoint: Option<&Path>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Found> {
    let bound = Bound::in_box(rows, cols);
    let resources = options.resources(Purpose::Summaries)?.hold(u64::from(bound.last_layer()) * BYTES_PER_BAR);
    let lock = checkpoint.map(|file| CheckpointPlace::named_by_user(file).lock()).transpose()?;
    let job = job::plan_moves(&bound, lock.as_ref().map_or(Saving::Nowhere, Saving::Locked), resources, &Ok)?;
    let with = Surroundings { lock: lock.as_ref(), ..Surroundings::new(progress, None) };
    let results = job::find_moves(job, with, &|_, _| {})?;
    lock.map_or(Ok(()), |lock| lock.remove_checkpoint())?;
    Ok(Found { bars: results.list.bars, layers: results.layers })
}
