//! The verifier's rules of yucky choccy.

use crate::game::rules::{Move, Rules};

pub struct Snaps;

impl Rules for Snaps {
    fn allows(&self, sides: &[u32], play: Move) -> bool {
        play.lowers(sides) && play.lowered_to > 0
    }

    fn play(&self, sides: &[u32], play: Move, result: &mut Vec<u32>) {
        result.clear();
        result.extend_from_slice(sides);
        result[play.place] = play.lowered_to;
    }
}
