//! Solves a small bar of yucky choccy on the spot, so that it can be played beside a table of another game.

use crate::error::{Error, Result};
use crate::index::bound::{Bound, Game};
use crate::index::yucky::Yucky;
use crate::position::{Outcome, snaps};
use crate::solve::yucky::losing_bars;
use crate::table::probe::Moves;

pub const MAX_SIDE: u32 = 200;

pub fn solve(bar: [u32; 2]) -> Result<Moves<[u32; 2]>> {
    let side = bar[0].max(bar[1]);
    if side > MAX_SIDE {
        let command = format!("chomp generate --game yucky --box {side}x{side} --table tables/yucky");
        return Err(Error::bad_input(format!(
            "without a table of yucky choccy, a side may be at most {MAX_SIDE}. Make one: {command}"
        )));
    }
    let losing = losing_bars(&Yucky::new(&Bound { game: Game::Yucky, ..Bound::in_box(side, side) }));
    Ok(snaps(bar).map(|left| (left, Outcome::from_losing(losing.contains(&left)))).collect())
}
