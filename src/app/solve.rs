//! Solves a small bar of yucky choccy on the spot, so that it can be played beside a table of another game.

use crate::bound::Bound;
use crate::error::{Error, Result};
use crate::method::yucky::{Yucky, losing_bars};
use crate::position::{Board, Outcome, YuckyBar};
use crate::table::probe::Answer;

pub const MAX_SIDE: u32 = 200;

pub fn yucky(bar: &YuckyBar) -> Result<Answer<YuckyBar>> {
    let side = bar.0[0].max(bar.0[1]);
    if side > MAX_SIDE {
        let command = format!("chomp generate --game yucky --box {side}x{side} --table tables/yucky");
        return Err(Error::bad_input(format!(
            "without a table of yucky choccy, a side may be at most {MAX_SIDE}. Make one: {command}"
        )));
    }
    let (losing, moves) = (losing_bars(&Yucky::new(&Bound::yucky(side, side))), bar.moves());
    Ok(Answer::from_outcomes(moves.clone(), moves.iter().map(|left| Outcome::from_losing(losing.contains(&left.0)))))
}
