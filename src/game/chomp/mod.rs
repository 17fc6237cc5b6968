//! Chomp in two dimensions. A shape is a diagram's row lengths, poisoned row first.

mod position;
mod rules;
pub mod within;

pub use position::{Bite, Position};
pub use position::{area, column_heights, is_near_bar};

use super::facts::{ArrayForm, GameFacts, MoveForm, Solver};
use super::rules::Rules;
use super::written::Written;
use super::{AddMove, AnyBoard, Bound, Family, Game, Kind, MAX_SIDE};
use crate::error::Result;

pub const CHOMP: Family = Family { number: 0, name: "chomp", about: "Bite a square and all beyond it" };
pub const DIAGRAMS: Kind = CHOMP.flat();

pub struct Chomp;

impl Game for Chomp {
    fn facts(&self) -> &'static GameFacts {
        &GameFacts {
            family: CHOMP,
            dimensions: 2..=2,
            solver: Solver::Diagrams,
            array: ArrayForm::Rows,
            moves: MoveForm::Bite,
            move_help: "a row and a column, such as 2 3",
            answers_one_past: true,
        }
    }

    fn title(&self, dimensions: usize) -> String {
        format!("Chomp in {dimensions} dimensions")
    }

    fn rules(&self, _: &Bound) -> Box<dyn Rules> {
        Box::new(rules::Bites)
    }

    fn read(&self, written: Written) -> Result<AnyBoard> {
        written.into_position().map(AnyBoard::Diagram)
    }

    fn board(&self, _: &Bound, rows: &[u32]) -> AnyBoard {
        AnyBoard::Diagram(Position::from_valid(rows.to_vec()))
    }

    fn read_numbers(&self, rows: &[u32]) -> Result<AnyBoard> {
        let is_clean = rows.is_sorted_by(|a, b| a >= b)
            && rows.first().is_some_and(|first| (1..=MAX_SIDE).contains(first))
            && rows.len() <= MAX_SIDE as usize;
        if !is_clean {
            return Position::new(rows.iter().copied()).map(AnyBoard::Diagram);
        }
        let filled = rows.partition_point(|&length| length > 0);
        Ok(AnyBoard::Diagram(Position::from_valid(rows[..filled].to_vec())))
    }

    fn check_has_endless(&self) -> Result<()> {
        Ok(())
    }

    fn span(&self, rows: &[u32]) -> [u32; 2] {
        [rows.len() as u32, rows[0]]
    }

    fn mirror(&self, rows: &[u32], image: &mut Vec<u32>) {
        image.extend(column_heights(rows));
    }

    fn array_sides(&self, bound: &Bound, most_rows: u32) -> Vec<usize> {
        let [rows, _] = bound.upright_sides();
        vec![rows.min(most_rows).max(1) as usize]
    }

    fn write(&self, _: &Bound, rows: &[u32], as_array: bool, text: &mut Vec<u8>) {
        text.extend(as_array.then_some(b'['));
        for &row in rows {
            match row {
                0..10 => text.extend_from_slice(&[b'0' + row as u8, b',']),
                10..100 => text.extend_from_slice(&[b'0' + row as u8 / 10, b'0' + row as u8 % 10, b',']),
                _ => text.extend(itoa::Buffer::new().format(row).bytes().chain(*b",")),
            }
        }
        text.pop();
        text.extend(as_array.then_some(b']'));
    }

    /// Long bars have too many moves to probe.
    fn finds_bars_from_losses(&self, bound: &Bound, is_probing_dearer: bool) -> bool {
        const LONGEST_PROBED: u32 = 64;
        let is_oblong = bound.sides.first() != bound.sides.last();
        is_probing_dearer && is_oblong && bound.sorted_sides()[1] > LONGEST_PROBED
    }

    /// A loss that is one move from a bar is a rectangle, or one with a rectangle bitten out.
    fn each_bar_moving_to(&self, loss: &[u32], add: AddMove<'_>) {
        if !is_near_bar(loss) {
            return;
        }
        let [rows, cols] = self.span(loss);
        if let Some(whole_rows) = loss.iter().position(|&length| length < cols) {
            add([rows, cols], [whole_rows as u32 + 1, loss[whole_rows] + 1]);
            return;
        }
        ((cols + 1).max(rows)..).find(|&wider| !add([rows, wider], [1, cols + 1]));
        (rows + 1..=cols).find(|&taller| !add([taller, cols], [rows + 1, 1]));
    }
}
