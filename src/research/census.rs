//! Counts the winning moves of every position.
//!
//! On a table of the block method this is the solver again, adding where it would OR. Other tables are unpacked in
//! memory, and each move is looked up.

use super::histogram::{COUNTS, Histogram};
use crate::error::{Error, Result};
use crate::generate::engine::{Engine, Sink};
use crate::generate::plan::{Means, Plan};
use crate::generate::shelf::Shelf;
use crate::generate::{estimate, waves};
use crate::index::blocks::{Block, Blocks, TOP};
use crate::index::digest::Tally;
use crate::index::{Extent, Numbering};
use crate::progress::Progress;
use crate::solve::block::Band;
use crate::solve::kernel::Kernel;
use crate::solve::matrix::Loss;
use crate::system::lock;
use crate::table::losing::{self, Filter};
use crate::table::view::View;
use crate::text::grouped;
use crate::verify::bitmap::{Bitmap, runs};
use crate::verify::rules::Rules;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::Mutex;

/// The most moves, about, that are looked up one by one.
const MAX_LOOKUPS: u64 = 50_000_000_000;

#[derive(Default)]
pub struct Census {
    /// By layer: how many positions have 0, 1, 2, … winning moves.
    pub layers: BTreeMap<u32, Vec<u64>>,
    /// By number of winning moves: the first layer with such positions, and their shapes.
    pub smallest: BTreeMap<usize, (u32, Vec<Vec<u32>>)>,
}

impl Census {
    fn count(&mut self, layer: u32, totals: &[u64], weight: u64) {
        let counts = self.layers.entry(layer).or_default();
        let used = totals.iter().rposition(|&total| total > 0).map_or(0, |last| last + 1);
        counts.resize(counts.len().max(used), 0);
        counts.iter_mut().zip(totals).for_each(|(count, total)| *count += total * weight);
    }

    fn wants_examples(&self, moves: usize, layer: u32) -> bool {
        self.smallest.get(&moves).is_none_or(|(first, _)| layer <= *first)
    }

    fn add_example(&mut self, view: &View, moves: usize, extent: Extent, index: u64) {
        if self.wants_examples(moves, extent.layer) {
            let known = self.smallest.entry(moves).or_default();
            if known.0 != extent.layer {
                *known = (extent.layer, Vec::new());
            }
            losing::unfold(view, extent, &[index], Filter::default(), &mut |shape| known.1.push(shape.to_vec()));
        }
    }
}

pub fn take(view: &View, means: Means, progress: &dyn Progress) -> Result<Census> {
    let census = Mutex::default();
    let positions = estimate::positions(&**view.index, 1..=view.layers);
    if let Numbering::Blocks(blocks) = &*view.index {
        // No two winning bites share a row or a column, and k such squares need a staircase of k rows.
        let most_moves = blocks.diagrams.sides[0].min((2 * view.layers).isqrt());
        let means = Means { planes: if most_moves < 16 { 4 } else { 5 }, ..means };
        let plan = Plan::new(view.bound(), &view.index, means)?;
        plan.check_memory(view.bound(), means.memory)?;
        progress.start(positions, 0, view.layers);
        let shelf = Shelf::new(plan.budget.shelf_bytes, std::env::temp_dir());
        let counter =
            Counter { view, blocks, kernel: means.kernel, census: &census, progress, tallies: Mutex::default() };
        waves::run(&mut Engine::new(blocks, &plan.budget, &shelf, 0), view.layers, &counter, progress)?;
    } else {
        let lookups = positions.saturating_mul(view.mean_moves());
        if lookups > MAX_LOOKUPS {
            let (lookups, limit) = (grouped(lookups), grouped(MAX_LOOKUPS));
            return Err(Error::bad_input(format!(
                "this table's census would look up {lookups} moves, and the limit is {limit}. Use a smaller table"
            )));
        }
        progress.start(positions, 0, view.layers);
        look_up_every_move(view, &Bitmap::load(view, means.memory)?, &census, progress);
    }
    let mut census: Census = census.into_inner().expect("no holder panics");
    census.smallest.values_mut().for_each(|(_, shapes)| shapes.sort_unstable());
    Ok(census)
}

struct Counter<'a> {
    view: &'a View,
    blocks: &'a Blocks,
    kernel: Kernel,
    census: &'a Mutex<Census>,
    progress: &'a dyn Progress,
    tallies: Mutex<BTreeMap<u32, Vec<Tally>>>,
}

impl Sink for Counter<'_> {
    fn earlier(&self, extent: Extent) -> Result<Vec<u64>> {
        self.view.losing(extent)
    }

    fn inspect(&self, block: Block, band: Band<'_>) {
        let (extent, cols) = (self.blocks.extent(block), self.blocks.sizes(block)[TOP]);
        let census = lock(self.census);
        let wanted =
            (0..COUNTS).filter(|&moves| census.wants_examples(moves, extent.layer)).map(|moves| 1 << moves).sum();
        drop(census);
        let (mut totals, mut examples) = ([0; COUNTS], Vec::new());
        let report = |moves, row, col| examples.push((moves, (row * cols + col) as u64));
        self.kernel.run(Histogram { band: &band, cols, totals: &mut totals, wanted, report });
        let mut census = lock(self.census);
        census.count(extent.layer, &totals, 1 << u32::from(extent.mirrored));
        examples.into_iter().for_each(|(moves, index)| census.add_example(self.view, moves, extent, index));
    }

    fn solved(&self, extent: Extent, _: u64, _: &[Loss], tally: Tally) -> Result<()> {
        lock(&self.tallies).entry(extent.layer).or_default().push(tally);
        Ok(())
    }

    fn close(&self, layer: u32) -> Result<()> {
        let found: Tally = lock(&self.tallies).remove(&layer).into_iter().flatten().sum();
        if found != self.view.record(layer)?.tally {
            return Err(self.view.damage(layer, "its digest differs from that of the census", "--rebuild-from 1"));
        }
        self.progress.committed(layer);
        Ok(())
    }
}

fn look_up_every_move(view: &View, bitmap: &Bitmap, census: &Mutex<Census>, progress: &dyn Progress) {
    let rules = Rules::of(view.bound());
    for layer in view.stored_layers() {
        runs(view, layer).for_each(|(extent, mut indexes)| {
            let (mut found, mut child) = (Vec::new(), Vec::new());
            view.index.each_shape(extent, &mut indexes, &mut |index, shape| {
                let wins = |&play: &_| {
                    rules.play(shape, play, &mut child);
                    view.index.locate(&child).is_some_and(|slot| bitmap.is_losing(slot))
                };
                found.push((rules.moves(shape).filter(wins).count(), index));
            });
            let mut totals = vec![0; found.iter().map(|(moves, _)| moves + 1).max().unwrap_or(0)];
            let mut census = lock(census);
            for (moves, index) in found {
                totals[moves] += 1;
                census.add_example(view, moves, extent, index);
            }
            census.count(layer, &totals, 1);
        });
        progress.advance(view.index.positions(layer));
        progress.committed(layer);
    }
}
