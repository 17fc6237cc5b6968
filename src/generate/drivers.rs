//! Runs the solver that a layout calls for, and feeds its results to the ledger.

use super::Progress;
use super::engine::{Engine, Sink};
use super::ledger::{Coded, Ledger};
use super::plan::Budget;
use super::shelf::Shelf;
use super::waves;
use crate::error::Result;
use crate::index::digest::Tally;
use crate::index::few_rows::FewRows;
use crate::index::solids::Solids;
use crate::index::yucky::Yucky;
use crate::index::{Extent, Index, Numbering};
use crate::solve::matrix::Loss;
use crate::solve::{sieve::Sieve, solids, yucky};
use rayon::prelude::*;

/// Adds the layers after the committed ones, up to `stop`.
pub fn solve(
    ledger: &Ledger<'_, '_>,
    stop: u32,
    budget: &Budget,
    shelf: &Shelf,
    progress: &dyn Progress,
) -> Result<()> {
    match &*ledger.view.index {
        Numbering::Blocks(blocks) => {
            waves::run(&mut Engine::new(blocks, budget, shelf, ledger.view.layers), stop, ledger, progress)
        }
        Numbering::FewRows(index) => few_rows(index, ledger, stop, progress),
        Numbering::Solids(index) => solids(index, ledger, stop, progress),
        Numbering::Yucky(index) => yucky(index, ledger, stop, progress),
    }
}

pub fn code_losses(extent: Extent, shift: u32, cols: u64, losses: &[Loss], tally: Tally) -> Coded {
    Coded::new(extent, shift, losses.iter().map(|&[row, col]| u64::from(row) * cols + u64::from(col)), tally)
}

impl Sink for Ledger<'_, '_> {
    fn earlier(&self, extent: Extent) -> Result<Vec<u64>> {
        self.losing(extent)
    }

    fn solved(&self, extent: Extent, cols: u64, losses: &[Loss], tally: Tally) -> Result<()> {
        self.add(code_losses(extent, self.view.index.chunk_shift(), cols, losses, tally))
    }

    fn close(&self, layer: u32) -> Result<()> {
        Ledger::close(self, layer)
    }
}

/// The sieve works by rows, last row first, so a layer is whole once the last row is too long for it. Its state is not
/// stored: a resumed run sieves again from the start, and skips only the coding and writing.
fn few_rows(index: &FewRows, ledger: &Ledger<'_, '_>, stop: u32, progress: &dyn Progress) -> Result<()> {
    let mut sieve = Sieve::new(index);
    let first_new = ledger.view.layers + 1;
    // For each layer, the second and third rows of its losses under the current fourth row.
    let mut found: Vec<Vec<[u32; 2]>> = vec![Vec::new(); stop as usize + 1];
    let add = |layer: u32, fourth: u32, pairs: &mut Vec<[u32; 2]>| {
        let (extent, rectangle) = (index.extent(layer, fourth), index.rectangle(layer, fourth));
        let mut tally = Tally::default();
        for &[second, third] in &*pairs {
            tally.record(crate::index::digest::fingerprint(&[layer - second - third - fourth, second, third, fourth]));
        }
        let losing = pairs.drain(..).map(|[second, third]| rectangle.index(second, third));
        ledger.add(Coded::new(extent, index.chunk_shift(), losing, tally))
    };
    let close = |layer: u32| ledger.close(layer).inspect(|()| progress.advance(index.positions(layer)));
    let mut open = first_new;
    let last_fourth = index.longest(4).min(stop / 4);
    for fourth in 0..=last_fourth {
        for third in fourth..=index.longest(3).min((stop - fourth) / 3) {
            sieve.run(third, fourth, |rows| {
                let layer: u32 = rows.iter().sum();
                if (first_new..=stop).contains(&layer) {
                    found[layer as usize].push([rows[1], rows[2]]);
                }
            });
            while last_fourth == 0 && open < (3 * third + 3).min(stop + 1) {
                add(open, 0, &mut std::mem::take(&mut found[open as usize]))?;
                close(open)?;
                open += 1;
            }
        }
        let reached = found.par_iter_mut().enumerate().skip(open as usize).map(|(layer, pairs)| (layer as u32, pairs));
        reached
            .filter(|(layer, _)| index.fourths(*layer).contains(&fourth))
            .try_for_each(|(layer, pairs)| add(layer, fourth, pairs))?;
        while open <= stop && (open < 4 * fourth + 4 || fourth == last_fourth) {
            found[open as usize] = Vec::new();
            close(open)?;
            open += 1;
        }
    }
    Ok(())
}

/// The marks are not stored, so a resumed run first makes them again from the committed losses.
fn solids(index: &Solids, ledger: &Ledger<'_, '_>, stop: u32, progress: &dyn Progress) -> Result<()> {
    let solver = solids::Solver::new(index, (1..=index.last_layer as u32).map(|layer| index.positions(layer)).sum());
    let (view, done) = (ledger.view, ledger.view.layers);
    for layer in 1..=done {
        let replay = |extent| Ok(solver.replay(extent, &view.losing(extent)?, done));
        if index.extents(layer).into_par_iter().map(replay).sum::<Result<Tally>>()? != view.record(layer)?.tally {
            return Err(view.damage(layer, "its losses do not match its digest", "--repair"));
        }
    }
    for layer in done + 1..=stop {
        index.extents(layer).into_par_iter().with_max_len(1).try_for_each(|extent| {
            let (losing, tally) = solver.solve(extent);
            ledger.code_and_add(extent, &losing, tally)
        })?;
        ledger.close(layer)?;
        progress.advance(index.positions(layer));
    }
    Ok(())
}

fn yucky(index: &Yucky, ledger: &Ledger<'_, '_>, stop: u32, progress: &dyn Progress) -> Result<()> {
    let bars = yucky::losing_bars(index);
    for layer in (ledger.view.layers + 1..=stop).filter(|&layer| index.positions(layer) > 0) {
        let from = bars.partition_point(|[rows, cols]| rows * cols < layer);
        let in_layer = bars[from..].iter().take_while(|[rows, cols]| rows * cols == layer);
        let losing: Vec<u64> = in_layer.map(|&[rows, _]| u64::from(rows) - 1).collect();
        let extent = index.extent(layer);
        ledger.code_and_add(extent, &losing, index.tally(extent, &losing))?;
        ledger.close(layer)?;
        progress.advance(index.positions(layer));
    }
    Ok(())
}
