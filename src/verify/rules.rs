//! The rules of each game, written plainly on shapes. They share no code with the solvers.

use crate::bound::{Bound, Game};
use crate::position::{Solid, Stored};
use crate::text::joined;

/// A place in a shape, and the value to which a move lowers it.
pub type Move = (usize, u32);

pub enum Rules {
    /// A shape is the heights over a base with these sides. Plain Chomp is the case of a base with one side.
    Chomp { base: Vec<usize> },
    /// A shape is a bar's two sides.
    Yucky,
}

impl Rules {
    pub fn of(bound: &Bound) -> Self {
        let sides = bound.reachable_sides();
        match bound.game {
            Game::Chomp => Self::Chomp { base: sides[..sides.len() - 1].iter().map(|&side| side as usize).collect() },
            Game::Yucky => Self::Yucky,
        }
    }

    /// No move may take the poison, or the soap.
    pub fn allows(&self, shape: &[u32], (place, value): Move) -> bool {
        let keeps_corner = value > 0 || (place > 0 && matches!(self, Self::Chomp { .. }));
        keeps_corner && shape.get(place).is_some_and(|&now| value < now)
    }

    pub fn moves<'a>(&'a self, shape: &'a [u32]) -> impl Iterator<Item = Move> + 'a {
        let all = shape.iter().enumerate().flat_map(|(place, &now)| (0..now).map(move |value| (place, value)));
        all.filter(|&play| self.allows(shape, play))
    }

    pub fn play(&self, shape: &[u32], (place, value): Move, result: &mut Vec<u32>) {
        result.clear();
        result.extend_from_slice(shape);
        match self {
            Self::Yucky => result[place] = value,
            Self::Chomp { base } if base.len() == 1 && value == 0 => result.truncate(place),
            Self::Chomp { base } => {
                for (other, height) in result.iter_mut().enumerate().skip(place) {
                    if base.len() == 1 || is_beyond(base, other, place) {
                        *height = value.min(*height);
                    }
                }
            }
        }
    }

    /// The shape in the notation that `query` reads.
    pub fn label(&self, shape: &[u32]) -> String {
        match self {
            Self::Yucky => joined(shape, "x"),
            Self::Chomp { base } if base.len() == 1 => joined(shape, ","),
            Self::Chomp { base } => {
                let sides: Vec<u32> = base.iter().map(|&side| side as u32).chain([0]).collect();
                Solid::from_shape(&sides, shape).label()
            }
        }
    }
}

/// Whether `place` is at least as far out as `corner` along every side of the base.
fn is_beyond(base: &[usize], mut place: usize, mut corner: usize) -> bool {
    base.iter().rev().all(|side| {
        let beyond = place % side >= corner % side;
        (place, corner) = (place / side, corner / side);
        beyond
    })
}
