//! Every whole bar or box that a table answers for, with its winning moves.

use crate::bound::Game;
use crate::error::{Error, Result};
use crate::position::{Bite, Position, Solid, Values, is_near_bar};
use crate::progress::{Progress, check_cancelled};
use crate::system::lock;
use crate::table::Table;
use crate::table::check::each_layer;
use crate::table::view::View;
use rayon::prelude::*;
use std::sync::Mutex;

/// A bar in memory, and as it is printed.
pub const BYTES_PER_BAR: u64 = 400;

/// A whole bar or box, with its winning moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bar {
    /// Shortest first.
    pub sides: Vec<u32>,
    /// In order. Each is the bitten cell's coordinates or, in yucky choccy, the sides of the bar that is left.
    pub moves: Vec<Vec<u32>>,
    /// If the table has them.
    pub values: Option<Values>,
    game: Game,
}

impl Bar {
    /// One of Chomp, with no values.
    pub(crate) fn new(sides: &[u32], moves: Vec<Vec<u32>>) -> Self {
        Self { sides: sides.to_vec(), moves, values: None, game: Game::Chomp }
    }

    pub(crate) fn with_values(self, values: Option<Values>) -> Self {
        Self { values, ..self }
    }

    /// The winning moves as bites. `None` in yucky choccy, and in more than two dimensions.
    pub fn bites(&self) -> Option<Vec<Bite>> {
        let is_diagram = self.game == Game::Chomp && self.sides.len() == 2;
        is_diagram.then(|| self.moves.iter().map(|bite| Bite { row: bite[0], col: bite[1] }).collect())
    }
}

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
    let mut bars = Vec::new();
    each_box(view, max_side, &mut |sides| {
        bars.push(Bar { game: view.bound().game, ..Bar::new(sides, Vec::new()) });
        bars.len() <= max_bars
    });
    if bars.len() > max_bars {
        return Err(Error::bad_input(format!(
            "that is more than {max_bars} bars, the limit. Set a shorter longest side"
        )));
    }
    if view.values()?.is_some() {
        bars.par_iter_mut().try_for_each(|bar| {
            view.values_of(&vec![bar.sides[1]; bar.sides[0] as usize]).map(|values| bar.values = values)
        })?;
    }
    let squares = |bar: &Bar| bar.sides.iter().map(|&side| u64::from(side)).product::<u64>();
    let probes: u64 = bars.iter().map(squares).sum();
    let is_long = view.bound().dimensions() == 2 && probes as f64 * LOSSES_A_PROBE > view.method.size().losing;
    if view.bound().game == Game::Yucky
        || is_long && view.bound().sides.first() != view.bound().sides.last() && view.bound().sorted_sides()[1] > 64
    {
        moves_from_losses(view, &mut bars, progress)?;
        return Ok(bars);
    }
    progress.start(probes, 0, view.layers);
    bars.par_iter_mut().try_for_each(|bar| {
        check_cancelled(progress)?;
        bar.moves = moves_by_probing(view, &bar.sides)?;
        progress.advance(squares(bar));
        Ok(())
    })?;
    Ok(bars)
}

/// How many bars [`list`] would give.
#[cfg(feature = "app")]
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

fn moves_by_probing(view: &View, sides: &[u32]) -> Result<Vec<Vec<u32>>> {
    if let [rows, cols] = *sides {
        return Ok(view
            .answer(&Position::bar(rows, cols)?)?
            .winning_moves()
            .map(|bite| vec![bite.row, bite.col])
            .collect());
    }
    Ok(view.answer(&Solid::whole(sides).map_err(Error::bad_input)?)?.winning_moves().cloned().collect())
}

/// Long bars have too many moves to probe. But a loss that is one move from a bar is a rectangle, or one with a
/// rectangle bitten out, so one pass over the losses finds them all.
fn moves_from_losses(view: &View, bars: &mut [Bar], progress: &dyn Progress) -> Result<()> {
    let is_yucky = view.bound().game == Game::Yucky;
    let last = bars.iter().map(|bar| bar.sides[0] * bar.sides[1]).max().unwrap_or(0);
    let bars = Mutex::new(bars);
    each_layer(view, progress, |layer| {
        let mut visit = |_, shape: &[u32]| {
            if is_yucky || is_near_bar(shape) {
                let bars = &mut lock(&bars);
                each_move_to(shape, is_yucky, |sides, play| {
                    let found = bars.binary_search_by(|bar| bar.sides[..].cmp(&sides));
                    found.map(|at| bars[at].moves.push(play.to_vec())).is_ok()
                });
            }
        };
        let read = |extent, losing: Vec<u64>| {
            view.method.each_shape(extent, &mut losing.into_iter(), &mut visit);
            Ok(())
        };
        if layer < last { view.read_layer(layer, read).map(drop) } else { Ok(()) }
    })?;
    lock(&bars).iter_mut().for_each(|bar| bar.moves.sort_unstable());
    Ok(())
}

/// Offers `add` the bars that can move to this loss, each with that move, until it declines a longer one.
pub fn each_move_to(loss: &[u32], is_yucky: bool, mut add: impl FnMut([u32; 2], [u32; 2]) -> bool) {
    let [rows, cols] = if is_yucky { [loss[0], loss[1]] } else { [loss.len() as u32, loss[0]] };
    if let Some(whole) = loss.iter().position(|&row| row < cols).filter(|_| !is_yucky) {
        add([rows, cols], [whole as u32 + 1, loss[whole] + 1]);
        return;
    }
    let [narrowed, shortened] = if is_yucky { [[rows, cols]; 2] } else { [[1, cols + 1], [rows + 1, 1]] };
    ((cols + 1).max(rows)..).find(|&wider| !add([rows, wider], narrowed));
    (rows + 1..=cols).find(|&taller| !add([taller, cols], shortened));
}
