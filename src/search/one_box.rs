//! Finds the bars of a box without a table.

use super::job::{Saving, SearchJob};
use super::observer::Watcher;
use super::route;
use crate::atlas::{BYTES_PER_BAR, Bar, Record, Sides};
use crate::error::Result;
use crate::game::{Bound, DIAGRAMS, LossesBySize};
use crate::method::{Network, Purpose, Resources};
use crate::progress::Progress;
use crate::run::{CheckpointLock, CheckpointPlace, Options, SearchResults};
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
    let resources = hold_bars(options.resources(Purpose::Summaries)?, &bound, 0);
    let lock = checkpoint.map(|file| CheckpointPlace::named_by_user(file).lock()).transpose()?;
    let search = SearchJob::for_moves(&bound, lock.as_ref().map_or(Saving::Nowhere, Saving::Locked), resources)?;
    let searched = Searched::run(search, lock.as_ref(), None, progress, &|_, _| {})?;
    lock.map_or(Ok(()), |lock| lock.remove_checkpoint())?;
    Ok(Found { bars: searched.moves.bars().collect(), layers: searched.layers })
}

/// Sets memory aside for a list of the box's bars that have at least `min_moves`. Nearly all have exactly one.
pub(crate) fn hold_bars(resources: Resources, bound: &Bound, min_moves: usize) -> Resources {
    resources.hold(if min_moves > 1 { 0 } else { u64::from(bound.last_layer()) * BYTES_PER_BAR })
}

/// The results of one box.
pub(crate) struct Searched {
    pub layers: Vec<Layer>,
    pub moves: BarMoves,
    sizes: Option<LossesBySize>,
    route: String,
    cpu_seconds: f64,
}

impl Searched {
    /// It leaves the checkpoint for the caller to remove.
    pub fn run(
        search: SearchJob,
        lock: Option<&CheckpointLock>,
        network: Option<&dyn Network>,
        progress: &dyn Progress,
        watcher: Watcher<'_>,
    ) -> Result<Self> {
        let sorted = search.chosen.bound.sorted_sides();
        let sides = [sorted[0], sorted[1]];
        let method = search.chosen.method.clone();
        let route = route::describe(&search);
        let results = search.run(lock, network, progress, watcher)?;
        crate::system::release_freed_memory();
        let layer = |(squares, summary)| Layer::new(squares, method.positions(squares), summary);
        Ok(Self {
            moves: BarMoves::new(sides, &results),
            layers: results.layers.into_iter().map(layer).collect(),
            sizes: results.by_size.map(|by_size| by_size.within(sides)),
            route,
            cpu_seconds: results.cpu_seconds,
        })
    }

    pub fn into_record(self) -> Record {
        let Self { layers, moves, sizes, route, cpu_seconds } = self;
        Record { bars: moves.bars().collect(), layers, sizes, route, cpu_seconds }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BarMove {
    sides: [u32; 2],
    bite: [u32; 2],
}

/// The winning moves of the bars within a box, in a small part of the memory that the bars themselves take.
pub(crate) struct BarMoves {
    /// Shorter side first.
    outer: [u32; 2],
    /// In order.
    moves: Vec<BarMove>,
}

impl BarMoves {
    /// `solved` is a box whose losses are all among the results.
    pub fn new(solved: Sides, results: &SearchResults) -> Self {
        let outer = [solved[0].min(solved[1]), solved[1]];
        let mut moves = Vec::new();
        for loss in &results.near_bars {
            DIAGRAMS.game().each_bar_moving_to(loss, &mut |sides @ [rows, cols], bite| {
                let is_within = rows <= cols && rows <= outer[0] && cols <= outer[1];
                moves.extend(is_within.then_some(BarMove { sides, bite }));
                is_within
            });
        }
        moves.sort_unstable();
        Self { outer, moves }
    }

    pub fn with_several(&self) -> impl Iterator<Item = Bar> {
        let of_bars = self.moves.chunk_by(|a, b| a.sides == b.sides).filter(|moves| moves.len() > 1);
        of_bars.map(|moves| bar_with(moves[0].sides, moves))
    }

    /// Every bar, in order of their sides.
    pub fn bars(&self) -> impl Iterator<Item = Bar> {
        let [most_rows, most_cols] = self.outer;
        let mut rest = &self.moves[..];
        let all = (1..=most_rows).flat_map(move |rows| (rows..=most_cols).map(move |cols| [rows, cols]));
        all.map(move |sides| {
            let count = rest.iter().take_while(|play| play.sides == sides).count();
            bar_with(sides, rest.split_off(..count).unwrap_or_default())
        })
    }
}

fn bar_with(sides: [u32; 2], moves: &[BarMove]) -> Bar {
    Bar::new(&sides, moves.iter().map(|play| play.bite.to_vec()).collect())
}
