//! Counts the winning moves of every position.
//!
//! Where the block method applies, this is that solver again, adding where it would OR. Other tables are unpacked in
//! memory, and each move is looked up.

use crate::error::{Error, Result};
use crate::game::{AnyBoard, Bound};
use crate::kernel::COUNTS;
use crate::method::{BlockRange, ChosenMethod, Index, MoveCounter, Purpose, Resources, positions_in_layers};
use crate::progress::{Progress, check_cancelled};
use crate::run::{Forecast, Options, Surroundings};
use crate::system::lock;
use crate::table::{Filter, Table, View, losing};
use crate::text::grouped;
use crate::verify::again;
use crate::verify::bitmap::{Bitmap, runs};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::Mutex;

/// The most moves, about, that are looked up one by one.
const MAX_LOOKUPS: u64 = 50_000_000_000;

/// How many winning moves the positions of a table have.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Census {
    /// By number of squares: how many positions have 0, 1, 2, … winning moves.
    pub layers: BTreeMap<u32, Vec<u64>>,
    /// By number of winning moves: the fewest squares of such a position within the bound, and all with that many.
    pub smallest: BTreeMap<usize, (u32, Vec<AnyBoard>)>,
}

impl Table {
    /// Counts the winning moves of every position in the committed layers.
    ///
    /// ```
    /// # use chomp_tablebase::{Bound, Options, Table, generate};
    /// # let directory = tempfile::tempdir()?;
    /// # let path = directory.path();
    /// generate(path, &Bound::squares(10), &Options::default(), &())?;
    /// let census = Table::open(path)?.census(&Options::default(), &())?;
    /// assert_eq!(census.smallest[&3].1[0].to_string(), "3,2,1");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`BadInput`](crate::ErrorKind::BadInput) if the table is too large; otherwise as for [`verify`](Self::verify).
    pub fn census(&self, options: &Options, progress: &dyn Progress) -> Result<Census> {
        let (view, resources) = self.pinned_within(options.resources(Purpose::CountingMoves)?)?;
        take(&view, resources, progress)
    }
}

pub fn take(view: &View, resources: Resources, progress: &dyn Progress) -> Result<Census> {
    take_up_to(view, view.layers, resources, progress)
}

pub fn take_up_to(view: &View, last_layer: u32, resources: Resources, progress: &dyn Progress) -> Result<Census> {
    /// A layer's counts, and their text.
    const BYTES_PER_LAYER: u64 = 300;
    let resources = resources.hold(u64::from(view.layers) * BYTES_PER_LAYER);
    let counting = Counting::new(view, resources);
    let counter =
        Counter { index: counting.index(), bound: view.bound(), layers: Mutex::default(), smallest: Mutex::default() };
    counting.run(last_layer, &counter, &|_| Ok(()), progress)?;
    let boards = |(moves, (layer, mut shapes)): (usize, (u32, Vec<Vec<u32>>))| {
        shapes.sort_unstable();
        (moves, (layer, shapes.iter().map(|shape| view.bound().board(shape)).collect()))
    };
    let smallest = std::mem::take(&mut *lock(&counter.smallest)).into_iter().map(boards).collect();
    Ok(Census { layers: std::mem::take(&mut lock(&counter.layers)), smallest })
}

/// The way to count the winning moves of one table's positions.
pub struct Counting<'a> {
    view: &'a View,
    resources: Resources,
    /// The method that counts as it solves, if one takes the bound.
    solver: Option<ChosenMethod>,
}

impl<'a> Counting<'a> {
    pub fn new(view: &'a View, resources: Resources) -> Self {
        let layout = view.edition.layout.for_counting(view.bound(), resources);
        let solver = layout.and_then(|layout| {
            if layout == view.edition.layout {
                Some(view.chosen_method())
            } else {
                ChosenMethod::new(view.bound(), layout).ok()
            }
        });
        Self { view, resources, solver: solver.filter(|solver| solver.method.cost(resources).is_ok()) }
    }

    /// The numbering in which positions are reported.
    pub fn index(&self) -> &dyn Index {
        &**self.solver.as_ref().map_or(&self.view.method, |solver| &solver.method)
    }

    pub fn forecast(&self, last_layer: u32) -> Result<Forecast> {
        let view = self.view;
        if let Some(solver) = &self.solver {
            return again::plan(view, solver, last_layer, self.resources).map(|job| job.forecast);
        }
        let lookups = positions_in_layers(&*view.method, 1..=last_layer).saturating_mul(view.mean_moves());
        if lookups > MAX_LOOKUPS {
            let [lookups, limit] = [lookups, MAX_LOOKUPS].map(grouped);
            return Err(Error::bad_input(format!(
                "this table's census would look up {lookups} moves, and the limit is {limit}. Use a smaller table"
            )));
        }
        Forecast::of_reading("unpacking this table", self.resources, Bitmap::bytes(view), 0.0)
    }

    /// Counts up to `last_layer`, and calls `on_layer` as each is finished, in order.
    pub fn run(
        &self,
        last_layer: u32,
        counter: &dyn MoveCounter,
        on_layer: &(dyn Fn(u32) -> Result<()> + Sync),
        progress: &dyn Progress,
    ) -> Result<()> {
        let view = self.view;
        let Some(solver) = &self.solver else {
            return self
                .forecast(last_layer)?
                .run(progress, || self.look_up_every_move(last_layer, counter, on_layer, progress));
        };
        let job = again::plan(view, solver, last_layer, self.resources)?;
        let with = Surroundings { counter: Some(counter), ..Surroundings::new(progress, None) };
        again::run(view, &job, last_layer, "the census", with, on_layer)
    }

    fn look_up_every_move(
        &self,
        last_layer: u32,
        counter: &dyn MoveCounter,
        on_layer: &dyn Fn(u32) -> Result<()>,
        progress: &dyn Progress,
    ) -> Result<()> {
        let view = self.view;
        let positions = positions_in_layers(&*view.method, 1..=last_layer);
        progress.start(positions, 0, last_layer);
        let bitmap = Bitmap::load(view)?;
        let rules = view.bound().rules();
        for layer in view.stored_layers().take_while(|&layer| layer <= last_layer) {
            runs(view, layer).try_for_each(|(range, mut indexes)| {
                let mut totals = Vec::new();
                let mut found = Vec::new();
                let mut child = Vec::new();
                let wanted = counter.wanted(layer);
                view.method.each_shape(range, &mut indexes, &mut |index, shape| {
                    let wins = |&play: &_| {
                        rules.play(shape, play, &mut child);
                        view.method.locate(&child).is_some_and(|location| bitmap.is_losing(location))
                    };
                    let moves = rules.moves(shape).filter(wins).count();
                    totals.resize(totals.len().max(moves + 1), 0);
                    totals[moves] += view.method.weight(range, shape) / range.weight();
                    found.extend((moves >= COUNTS || wanted >> moves & 1 == 1).then_some((moves, index)));
                });
                counter.add(range, &totals, found);
                check_cancelled(progress)
            })?;
            on_layer(layer)?;
            progress.advance(view.method.positions(layer));
            progress.committed(layer);
        }
        Ok(())
    }
}

/// By number of winning moves: the first layer with such positions, and their shapes.
type Smallest = BTreeMap<usize, (u32, Vec<Vec<u32>>)>;

struct Counter<'a> {
    index: &'a dyn Index,
    bound: &'a Bound,
    layers: Mutex<BTreeMap<u32, Vec<u64>>>,
    smallest: Mutex<Smallest>,
}

impl MoveCounter for Counter<'_> {
    fn wanted(&self, layer: u32) -> u32 {
        let smallest = lock(&self.smallest);
        (0..COUNTS)
            .filter(|moves| smallest.get(moves).is_none_or(|(first, _)| layer <= *first))
            .map(|moves| 1 << moves)
            .sum()
    }

    fn add(&self, range: BlockRange, totals: &[u64], wanted: Vec<(usize, u64)>) {
        let mut layers = lock(&self.layers);
        let counts = layers.entry(range.layer).or_default();
        counts.resize(counts.len().max(totals.iter().rposition(|&total| total > 0).map_or(0, |last| last + 1)), 0);
        counts.iter_mut().zip(totals).for_each(|(count, total)| *count += total * range.weight());
        let mut smallest = lock(&self.smallest);
        for (moves, index) in wanted {
            let (first, shapes) = smallest.entry(moves).or_insert((range.layer, Vec::new()));
            if range.layer < *first {
                *first = range.layer;
                shapes.clear();
            }
            if range.layer == *first {
                losing::unfold(self.index, self.bound, range, &[index], Filter::default(), &mut |shape| {
                    shapes.push(shape.to_vec())
                });
            }
        }
    }
}
