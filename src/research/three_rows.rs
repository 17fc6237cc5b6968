//! The losses of up to three rows. Over a second row `q` and a third row `r`, at most one first row `f(q, r)` loses.

use crate::error::Result;
use crate::game::DIAGRAMS;
use crate::method::{Resources, each_third_row};
use crate::progress::{Progress, check_cancelled};
use crate::system::lock;
use crate::table::{Filter, View, each_layer, losing};
use std::collections::BTreeSet;
use std::sync::Mutex;

/// Each loss's three rows, of which the first is at most `longest`; by third row, then second.
pub fn losses(view: &View, longest: u32) -> Result<Vec<[u32; 3]>> {
    view.expect_game(DIAGRAMS, "a list of three-row losses")?;
    let mut losses = few_row_losses(view, longest)?;
    rayon::slice::ParallelSliceMut::par_sort_unstable_by_key(&mut losses[..], |&[_, second, third]| [third, second]);
    Ok(losses)
}

/// The losses of up to `ROWS` rows, of which the first is at most `longest`, in no order.
pub fn few_row_losses<const ROWS: usize>(view: &View, longest: u32) -> Result<Vec<[u32; ROWS]>> {
    // A tall box holds its long positions as columns.
    let is_tall = view.bound().is_tall();
    let found = Mutex::new(Vec::new());
    let [max_rows, max_cols] = if is_tall { [longest, ROWS as u32] } else { [ROWS as u32, longest] }.map(Some);
    let filter = Filter { max_rows, max_cols, ..Filter::default() };
    each_layer(view, &(), |layer| {
        let mut losses = Vec::new();
        let length = |shape: &[u32], row: usize| match is_tall {
            true => shape.partition_point(|&height| height as usize > row) as u32,
            false => shape.get(row).copied().unwrap_or(0),
        };
        let mut keep = |shape: &[u32]| losses.push(std::array::from_fn(|row| length(shape, row)));
        if filter.layers(view).contains(&layer) {
            view.method
                .block_ranges(layer)
                .into_iter()
                .try_for_each(|range| losing::each(view, range, filter, &mut keep))?;
        }
        lock(&found).append(&mut losses);
        Ok(())
    })?;
    Ok(std::mem::take(&mut *lock(&found)))
}

/// What becomes of the losses over one third row.
pub enum Fate {
    /// They end with one whose first two rows both have this length.
    Ends(u32),
    /// From `q = start` on, `f(q, r) - q` runs through these values for ever.
    Repeats { start: u32, excesses: Vec<u32> },
}

/// The fate of the third rows 0, 1, 2, …, as far as `losses` prove it.
pub fn fates(losses: &[[u32; 3]]) -> Vec<Fate> {
    let mut prover = FateProver::default();
    losses.chunk_by(|a, b| a[2] == b[2]).map_while(|over_one_third| prover.next(over_one_third)).collect()
}

/// The fates of the third rows up to `last`, with no table.
pub fn solve_fates(last: u32, resources: Resources, progress: &dyn Progress) -> Result<Vec<Fate>> {
    /// The proof for a third row has needed first rows of nearly this many times its length.
    const WIDTH_A_THIRD_ROW: u32 = 7;
    let mut width = (last + 1) * WIDTH_A_THIRD_ROW;
    loop {
        let mut prover = FateProver::default();
        let mut fates = Vec::new();
        let positions_over = |third: u32| (1..=u64::from(width - third) + 1).sum::<u64>();
        progress.start((0..=last).map(positions_over).sum(), 0, 0);
        each_third_row(width, resources, |losses| {
            check_cancelled(progress)?;
            progress.advance(positions_over(fates.len() as u32));
            let Some(fate) = prover.next(losses) else { return Ok(false) };
            fates.push(fate);
            Ok(fates.len() <= last as usize)
        })?;
        if fates.len() > last as usize {
            return Ok(fates);
        }
        width += width / 2;
    }
}

/// Proves the fates of the third rows in turn.
///
/// `f(q, r)` is the least first row from `q` up that is not `f` of an earlier second row, nor of an earlier third row,
/// nor the first row of a loss whose other two are equal. Past some `q`, only third rows that repeat still matter. If
/// the excesses `f - q` there repeat for longer than the greatest of them, with a period that those rows share, then all
/// that decides the next one has come round too.
#[derive(Default)]
pub struct FateProver {
    third: usize,
    /// From this `q` on, the earlier third rows have ended or repeat.
    settled_from: usize,
    periods: BTreeSet<usize>,
}

impl FateProver {
    /// Takes the losses over the next third row, by rising second row. `None` if they are too few to prove its fate.
    pub fn next(&mut self, losses: &[[u32; 3]]) -> Option<Fate> {
        let third = self.third;
        let unbroken =
            losses.iter().zip(third as u32..).take_while(|&(loss, second)| loss[1..] == [second, third as u32]);
        let excesses: Vec<u32> = unbroken.map(|(&[first, second, _], _)| first - second).collect();
        let first_with_equal_rows = third + *excesses.first()? as usize;
        self.settled_from = self.settled_from.max(first_with_equal_rows + 1);
        let (fate, settled_from) = if excesses.last() == Some(&0) {
            let end = third + excesses.len();
            (Fate::Ends(end as u32 - 1), end)
        } else {
            let period = self.proven_period(&excesses)?;
            let start = excesses.len() - repeats_at_end(&excesses, period) - period;
            self.periods.insert(period);
            (
                Fate::Repeats { start: (third + start) as u32, excesses: excesses[start..start + period].to_vec() },
                third + start,
            )
        };
        self.settled_from = self.settled_from.max(settled_from);
        self.third += 1;
        Some(fate)
    }

    /// The least period, if some multiple of it that the earlier rows share has lasted long enough.
    fn proven_period(&self, excesses: &[u32]) -> Option<usize> {
        let long_enough = *excesses.iter().max()? as usize + 1;
        let longest = (self.third + excesses.len()).saturating_sub(self.settled_from).min(excesses.len());
        let mut shared = (1..=longest).filter(|&period| self.periods.iter().all(|&earlier| period % earlier == 0));
        let proven = shared.find(|&period| repeats_at_end(excesses, period) >= long_enough)?;
        (1..=proven)
            .find(|&period| period == proven || proven % period == 0 && repeats_at_end(excesses, period) >= proven)
    }
}

/// How many of the last excesses are the same as the one a period before.
fn repeats_at_end(excesses: &[u32], period: usize) -> usize {
    excesses.iter().rev().zip(excesses.iter().rev().skip(period)).take_while(|(a, b)| a == b).count()
}
