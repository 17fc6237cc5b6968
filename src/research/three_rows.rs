//! The losses of up to three rows. Over a second row `q` and a third row `r`, at most one first row `f(q, r)` loses.

use crate::error::Result;
use crate::game::chomp::DIAGRAMS;
use crate::system::lock;
use crate::table::check::each_layer;
use crate::table::losing::{self, Filter};
use crate::table::view::View;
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
        let mut keep = |shape: &[u32]| {
            losses.push(std::array::from_fn(|row| {
                if is_tall {
                    shape.partition_point(|&length| length as usize > row) as u32
                } else {
                    shape.get(row).copied().unwrap_or(0)
                }
            }));
        };
        if filter.layers(view).contains(&layer) {
            view.method
                .extents(layer)
                .into_iter()
                .try_for_each(|extent| losing::each(view, extent, filter, &mut keep))?;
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
///
/// `f(q, r)` is the least first row from `q` up that is not `f` of an earlier second row, nor of an earlier third row,
/// nor the first row of a loss whose other two are equal. Past some `q`, only third rows that repeat still matter. If
/// the excesses there repeat for longer than the greatest of them, with a period that those rows share, then all that
/// decides the next one has come round too.
pub fn fates(losses: &[[u32; 3]]) -> Vec<Fate> {
    let mut fates = Vec::new();
    let mut settled = 0;
    let mut shared_period = 1;
    for (third, row) in (0..).zip(losses.chunk_by(|a, b| a[2] == b[2])) {
        let unbroken = row.iter().zip(third..).take_while(|&(loss, second)| loss[1..] == [second, third]);
        let excesses: Vec<u32> = unbroken.map(|(&[first, second, _], _)| first - second).collect();
        let Some(&last) = excesses.last() else { break };
        settled = settled.max(row[0][0] as usize + 1);
        let end = third as usize + excesses.len();
        if last == 0 {
            settled = settled.max(end);
            fates.push(Fate::Ends(end as u32 - 1));
            continue;
        }
        let reach = excesses.iter().max().map_or(0, |&most| most as usize + 1);
        let repeated = |period: usize| {
            excesses.iter().rev().zip(excesses.iter().rev().skip(period)).take_while(|(a, b)| a == b).count()
        };
        let mut candidates = (shared_period..=end.saturating_sub(settled).min(excesses.len())).step_by(shared_period);
        let Some(proven) = candidates.find(|&period| repeated(period) >= reach) else { break };
        let period = (1..=proven).find(|&period| proven % period == 0 && repeated(period) >= proven).unwrap_or(proven);
        let start = excesses.len() - repeated(period) - period;
        settled = settled.max(third as usize + start);
        shared_period = (1..).map(|times| shared_period * times).find(|shared| shared % period == 0).unwrap_or(proven);
        fates.push(Fate::Repeats { start: third + start as u32, excesses: excesses[start..start + period].to_vec() });
    }
    fates
}
