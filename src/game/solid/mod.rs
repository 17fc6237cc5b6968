//! Chomp in three or more dimensions. A shape is the heights over the base of the table's box, shortest side first.

mod position;
mod rules;

pub use position::{Cell, MAX_CELLS, Solid, box_cells, removes};

use super::chomp::{CHOMP, Chomp};
use super::facts::{ArrayForm, GameFacts, MoveForm, Solver};
use super::rules::Rules;
use super::written::Written;
use super::{AnyBoard, Bound, Game, MAX_DIMENSIONS};
use crate::error::{Error, Result};

pub struct SolidChomp;

fn base_of(bound: &Bound) -> Vec<usize> {
    let sides = bound.reachable_sides();
    sides[..sides.len() - 1].iter().map(|&side| side as usize).collect()
}

impl Game for SolidChomp {
    fn facts(&self) -> &'static GameFacts {
        &GameFacts {
            family: CHOMP,
            dimensions: 3..=MAX_DIMENSIONS,
            solver: Solver::Solids,
            array: ArrayForm::Heights,
            moves: MoveForm::Cell,
            move_help: "a cell's coordinates, such as 2 1 2",
            answers_one_past: false,
        }
    }

    fn title(&self, dimensions: usize) -> String {
        Chomp.title(dimensions)
    }

    fn rules(&self, bound: &Bound) -> Box<dyn Rules> {
        Box::new(rules::Bites { base: base_of(bound) })
    }

    fn read(&self, written: Written) -> Result<AnyBoard> {
        written.into_solid().map(AnyBoard::Solid)
    }

    fn board(&self, bound: &Bound, heights: &[u32]) -> AnyBoard {
        AnyBoard::Solid(Solid::from_shape(&bound.reachable_sides(), heights))
    }

    fn whole(&self, sides: &[u32]) -> Result<AnyBoard> {
        Solid::whole(sides).map(AnyBoard::Solid).map_err(Error::bad_input)
    }

    fn array_sides(&self, bound: &Bound, _: u32) -> Vec<usize> {
        base_of(bound)
    }

    /// A digest depends on the base. Two boxes have one base if their layers are alike past its longest side.
    fn layers_that_fix_digests(&self, bound: &Bound) -> usize {
        base_of(bound).last().map_or(0, |longest| longest + 1)
    }
}
