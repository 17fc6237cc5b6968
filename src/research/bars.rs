//! Every whole bar or box that a table answers for, with its winning moves.

use crate::answer::board::winners;
use crate::error::{Error, Result};
use crate::index::Numbering;
use crate::index::bound::Game;
use crate::position::Position;
use crate::position::solid::Solid;
use crate::table::view::View;
use rayon::prelude::*;
use serde_json::{Value, json};

pub struct Bar {
    /// Shortest first.
    pub sides: Vec<u32>,
    /// In order. Each is the bitten cell or, in yucky choccy, the bar that is left.
    pub moves: Vec<Vec<u32>>,
}

impl Bar {
    fn json(&self, game: Game) -> Value {
        let name = |play: &Vec<u32>| match (game, &play[..]) {
            (Game::Yucky, _) => json!({ "result": play }),
            (Game::Chomp, [row, col]) => json!({ "row": row, "col": col }),
            (Game::Chomp, _) => json!({ "at": play }),
        };
        let moves: Vec<Value> = self.moves.iter().map(name).collect();
        match self.sides[..] {
            [rows, cols] => json!({ "rows": rows, "cols": cols, "winning_moves": moves }),
            _ => json!({ "box": self.sides, "winning_moves": moves }),
        }
    }
}

/// A JSON array with one bar on each line, so that it can be read back a line at a time.
pub fn to_json(bars: &[Bar], game: Game) -> String {
    format!("[\n{}\n]\n", crate::text::joined(bars.iter().map(|bar| bar.json(game)), ",\n"))
}

/// The bars with no side above `max_side`, in order of their sides.
pub fn list(view: &View, max_side: u32) -> Result<Vec<Bar>> {
    let mut bars = Vec::new();
    add_boxes(view, max_side, &mut vec![1; view.bound().dimensions()], 0, &mut bars);
    match &*view.index {
        Numbering::FewRows(_) | Numbering::Yucky(_) => moves_from_losses(view, &mut bars)?,
        _ => {
            bars.par_iter_mut().try_for_each(|bar| moves_by_probing(view, &bar.sides).map(|moves| bar.moves = moves))?
        }
    }
    Ok(bars)
}

fn add_boxes(view: &View, max_side: u32, sides: &mut [u32], axis: usize, bars: &mut Vec<Bar>) {
    if axis == sides.len() {
        return bars.push(Bar { sides: sides.to_vec(), moves: Vec::new() });
    }
    for side in sides[axis]..=max_side {
        sides[axis..].fill(side);
        if !view.answers_box(sides) {
            return;
        }
        add_boxes(view, max_side, sides, axis + 1, bars);
    }
}

fn moves_by_probing(view: &View, sides: &[u32]) -> Result<Vec<Vec<u32>>> {
    if let [rows, cols] = *sides {
        return Ok(winners(&view.bites(&Position::bar(rows, cols)?)?)
            .iter()
            .map(|bite| vec![bite.row, bite.col])
            .collect());
    }
    Ok(winners(&view.solid_bites(&Solid::whole(sides).map_err(Error::bad_input)?)?))
}

/// Long bars have too many moves to probe. But a loss that is one move from a bar is a rectangle, or one with a
/// rectangle bitten out, so one pass over the losses finds them all.
fn moves_from_losses(view: &View, bars: &mut [Bar]) -> Result<()> {
    let is_yucky = view.bound().game == Game::Yucky;
    let last = bars.iter().map(|bar| bar.sides[0] * bar.sides[1]).max().unwrap_or(0);
    let near_bars = |layer| {
        let mut found = Vec::new();
        let mut keep = |_, shape: &[u32]| {
            if is_yucky || shape.iter().all(|&row| row == shape[0] || row == shape[shape.len() - 1]) {
                found.push(shape.to_vec());
            }
        };
        view.read_layer(layer, |extent, losing| {
            view.index.each_shape(extent, &mut losing.into_iter(), &mut keep);
            Ok(())
        })?;
        Ok(found)
    };
    let layers: Vec<u32> = view.stored_layers().take_while(|&layer| layer < last).collect();
    let losses = layers.into_par_iter().map(near_bars).collect::<Result<Vec<_>>>()?;
    let mut add = |sides: [u32; 2], play: [u32; 2]| {
        let found = bars.binary_search_by(|bar| bar.sides[..].cmp(&sides));
        found.map(|at| bars[at].moves.push(play.to_vec())).is_ok()
    };
    for shape in losses.iter().flatten() {
        let [rows, cols] = if is_yucky { [shape[0], shape[1]] } else { [shape.len() as u32, shape[0]] };
        if let Some(whole) = shape.iter().position(|&row| row < cols).filter(|_| !is_yucky) {
            add([rows, cols], [whole as u32 + 1, shape[whole] + 1]);
            continue;
        }
        let [narrowed, shortened] = if is_yucky { [[rows, cols]; 2] } else { [[1, cols + 1], [rows + 1, 1]] };
        ((cols + 1).max(rows)..).find(|&wider| !add([rows, wider], narrowed));
        (rows + 1..=cols).find(|&taller| !add([taller, cols], shortened));
    }
    bars.iter_mut().for_each(|bar| bar.moves.sort_unstable());
    Ok(())
}
