//! The verifier's rules of Chomp in two dimensions.

use crate::game::Rules;
use crate::game::rules::Move;

pub struct Bites;

impl Rules for Bites {
    fn allows(&self, rows: &[u32], play: Move) -> bool {
        play.lowers(rows) && !play.empties_first_place()
    }

    fn play(&self, rows: &[u32], Move { place, lowered_to }: Move, result: &mut Vec<u32>) {
        result.clear();
        result.extend_from_slice(&rows[..place]);
        if lowered_to > 0 {
            result.extend(rows[place..].iter().map(|&length| length.min(lowered_to)));
        }
    }
}
