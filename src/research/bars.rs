//! Every whole bar or box that a table answers for, with its winning moves.

use crate::atlas::Bar;
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::{Detail, Game, GamePosition};
use crate::progress::{Progress, check_cancelled};
use crate::system::lock;
use crate::table::{Table, View, each_layer};
use rayon::prelude::*;
use std::sync::Mutex;

impl Table {
    /// Every bar that the table answers for, in order of their sides. Mirror images are left out.
    ///
    /// ```
    /// # use chomp_tablebase::{Bound, Options, Table, generate};
    /// # let directory = tempfile::tempdir()?;
    /// # let path = directory.path();
    /// generate(path, &Bound::in_box(6, 13), &Options::default(), &())?;
    /// let bars = Table::open(path)?.bars(&())?;
    /// assert!(bars.iter().filter(|bar| bar.moves.len() == 2).map(|bar| &bar.sides).eq([&[6, 13]]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Damaged`](crate::ErrorKind::Damaged); [`Io`](crate::ErrorKind::Io); [`Cancelled`](crate::ErrorKind::Cancelled).
    pub fn bars(&self, progress: &dyn Progress) -> Result<Vec<Bar>> {
        list(&*self.pinned()?, u32::MAX, usize::MAX, progress)
    }
}

/// The bars with no side above `max_side`, in order of their sides. More than `max_bars` are refused.
pub fn list(view: &View, max_side: u32, max_bars: usize, progress: &dyn Progress) -> Result<Vec<Bar>> {
    /// A probe takes about as long as decoding this many losses.
    const LOSSES_A_PROBE: f64 = 50.0;
    const LONGEST_PROBED: u32 = 64;
    let mut bars = Vec::new();
    each_box(view, max_side, &mut |sides| {
        bars.push(Bar { family: view.bound().family, ..Bar::new(sides, Vec::new()) });
        bars.len() <= max_bars
    });
    if bars.len() > max_bars {
        let message = format!("that is more than {max_bars} bars, the limit");
        return Err(Error::with_remedy(ErrorKind::BadInput, message, Remedy::ShorterBars));
    }
    let game = view.bound().game();
    if view.values()?.is_some() {
        bars.par_iter_mut().try_for_each(|bar| {
            bar.values = view.values_of(&game.whole(&bar.sides)?.shape(view.bound()))?;
            Ok(())
        })?;
    }
    let probes: u64 = bars.iter().map(Bar::squares).sum();
    let is_probing_dearer = probes as f64 * LOSSES_A_PROBE > view.method.size().losing;
    let [rows, cols] = view.bound().flat_sides();
    if game == Game::Yucky || game == Game::Diagrams && is_probing_dearer && rows != cols && cols > LONGEST_PROBED {
        moves_from_losses(view, &mut bars, progress)?;
    } else {
        progress.start(probes, 0, view.layers);
        moves_by_probing(view, &mut bars, progress)?;
    }
    Ok(bars)
}

/// How many bars [`list`] would give.
pub fn count(view: &View, max_side: u32) -> u64 {
    let mut count = 0;
    each_box(view, max_side, &mut |_| {
        count += 1;
        true
    });
    count
}

/// Visits, in order, the boxes that the table answers for, until `visit` returns false.
fn each_box(view: &View, max_side: u32, visit: &mut dyn FnMut(&[u32]) -> bool) {
    let mut sides = vec![1; view.bound().dimensions()];
    let last_axis = sides.len() - 1;
    let mut axis = last_axis;
    loop {
        if sides[last_axis] <= max_side && view.answers_box(&sides) {
            axis = last_axis;
            if !visit(&sides) {
                return;
            }
        } else if axis == 0 {
            return;
        } else {
            axis -= 1;
        }
        let longer = sides[axis] + 1;
        sides[axis..].fill(longer);
    }
}

fn moves_by_probing(view: &View, bars: &mut [Bar], progress: &dyn Progress) -> Result<()> {
    bars.par_iter_mut().try_for_each(|bar| {
        check_cancelled(progress)?;
        let whole = view.bound().game().whole(&bar.sides)?;
        let answer = view.answer_all(&[(&whole, Detail::WinningMoves)]).swap_remove(0)?;
        bar.moves = answer.winning_moves().map(|play| play.to_vec()).collect();
        progress.advance(bar.squares());
        Ok(())
    })
}

fn moves_from_losses(view: &View, bars: &mut [Bar], progress: &dyn Progress) -> Result<()> {
    let game = view.bound().game();
    let largest = bars.iter().map(Bar::squares).max().unwrap_or(0);
    let bars = Mutex::new(bars);
    let add = |sides: [u32; 2], play: [u32; 2]| {
        let bars = &mut lock(&bars);
        let found = bars.binary_search_by(|bar| bar.sides[..].cmp(&sides));
        found.map(|at| bars[at].moves.push(play.to_vec())).is_ok()
    };
    each_layer(view, progress, |layer| {
        let visit = &mut |_, loss: &[u32]| game.each_bar_moving_to(loss, &mut |sides, play| add(sides, play));
        let read = |range, losing: Vec<u64>| {
            view.method.each_shape(range, &mut losing.into_iter(), visit);
            Ok(())
        };
        if u64::from(layer) < largest { view.read_layer(layer, read).map(drop) } else { Ok(()) }
    })?;
    lock(&bars).iter_mut().for_each(|bar| bar.moves.sort_unstable());
    Ok(())
}
