//! The verifier's rules of Chomp in three or more dimensions.

use crate::game::Rules;
use crate::game::rules::Move;

pub struct Bites {
    /// The sides of the base.
    pub base: Vec<usize>,
}

impl Bites {
    /// Whether `place` is at least as far out as `corner` along every side of the base.
    fn is_beyond(&self, mut place: usize, mut corner: usize) -> bool {
        self.base.iter().rev().all(|side| {
            let is_beyond = place % side >= corner % side;
            place /= side;
            corner /= side;
            is_beyond
        })
    }
}

impl Rules for Bites {
    fn allows(&self, heights: &[u32], play: Move) -> bool {
        play.lowers(heights) && !play.empties_first_place()
    }

    fn play(&self, heights: &[u32], Move { place, lowered_to }: Move, result: &mut Vec<u32>) {
        result.clear();
        result.extend_from_slice(heights);
        for (other, height) in result.iter_mut().enumerate().skip(place) {
            if self.is_beyond(other, place) {
                *height = lowered_to.min(*height);
            }
        }
    }

    fn lookup_cost(&self) -> u64 {
        20
    }
}
