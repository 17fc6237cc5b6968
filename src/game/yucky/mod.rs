//! Yucky choccy. A shape is a bar's rows and columns.

mod listing;
mod position;

pub use position::YuckyBar;

use super::facts::{ArrayForm, GameFacts, MoveForm, Solver};
use super::rules::{Move, Rules};
use super::written::Written;
use super::{AddMove, AnyBoard, Bound, Family, Game};
use crate::error::{Error, Result};

pub const YUCKY: Family = Family { number: 1, name: "yucky", about: "Yucky choccy: snap the bar along a grid line" };

pub struct Yucky;

impl Game for Yucky {
    fn facts(&self) -> &'static GameFacts {
        &GameFacts {
            family: YUCKY,
            dimensions: 2..=2,
            solver: Solver::Listed(|bound| Box::new(listing::Bars::new(bound))),
            array: ArrayForm::Sides,
            moves: MoveForm::Remainder { noun: "snap" },
            move_help: "the rows and columns to leave, such as 2x3",
            answers_one_past: false,
        }
    }

    fn title(&self, _: usize) -> String {
        "yucky choccy".into()
    }

    fn rules(&self, _: &Bound) -> Box<dyn Rules> {
        Box::new(Snaps)
    }

    fn read(&self, written: Written) -> Result<AnyBoard> {
        if let Written::Solid(solid) = &written {
            return Err(Error::bad_input(format!(
                "{solid} is for Chomp in {} dimensions, but the game here is yucky choccy, which has two",
                solid.dimensions()
            )));
        }
        YuckyBar::from_diagram(&written.into_position()?).map(AnyBoard::Yucky)
    }

    fn board(&self, _: &Bound, sides: &[u32]) -> AnyBoard {
        AnyBoard::Yucky(YuckyBar([sides[0], sides[1]]))
    }

    fn mean_moves(&self, squares: f64) -> f64 {
        2.0 * squares.sqrt()
    }

    fn finds_bars_from_losses(&self, _: &Bound, _: bool) -> bool {
        true
    }

    fn each_bar_moving_to(&self, loss: &[u32], add: AddMove<'_>) {
        let left @ [rows, cols] = self.span(loss);
        ((cols + 1).max(rows)..).find(|&wider| !add([rows, wider], left));
        (rows + 1..=cols).find(|&taller| !add([taller, cols], left));
    }
}

struct Snaps;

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
