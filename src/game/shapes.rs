//! A table knows a position only as its *shape*: a diagram's row lengths, a solid's heights over the base of the table's
//! box, or the two sides of a bar of yucky choccy.

use super::{
    AnyBoard, Bound, Game, Position, Rules, Solid, YuckyBar, chomp, column_heights, is_near_bar, solid, yucky,
};
use crate::error::{Error, Result};

/// Takes a bar's sides and one of its winning moves. It returns false if that bar is too long to be wanted.
type AddMove<'a> = &'a mut dyn FnMut([u32; 2], [u32; 2]) -> bool;

impl Bound {
    /// For the verifier. They share no code with a solver.
    pub(crate) fn rules(&self) -> Box<dyn Rules> {
        match self.game() {
            Game::Diagrams => Box::new(chomp::rules::Bites),
            Game::Solids => Box::new(solid::rules::Bites { base: self.base() }),
            Game::Yucky => Box::new(yucky::rules::Snaps),
        }
    }

    /// The sides of the box, less the longest.
    pub(crate) fn base(&self) -> Vec<usize> {
        let sides = self.reachable_sides();
        sides[..sides.len() - 1].iter().map(|&side| side as usize).collect()
    }

    /// The position that has this shape in a table of this bound.
    pub(crate) fn board(&self, shape: &[u32]) -> AnyBoard {
        match self.game() {
            Game::Diagrams => AnyBoard::Diagram(Position::from_valid(shape.to_vec())),
            Game::Solids => AnyBoard::Solid(Solid::from_shape(&self.reachable_sides(), shape)),
            Game::Yucky => AnyBoard::Yucky(YuckyBar([shape[0], shape[1]])),
        }
    }

    /// The sides of an array that can hold any of its shapes with up to `most_rows` rows.
    pub(crate) fn array_sides(&self, most_rows: u32) -> Vec<usize> {
        match self.game() {
            Game::Diagrams => vec![self.upright_sides()[0].min(most_rows).max(1) as usize],
            Game::Solids => self.base(),
            Game::Yucky => vec![2],
        }
    }

    /// Appends a position as it displays or, with `as_array`, as JSON. An export spends most of its time here.
    pub(crate) fn write(&self, shape: &[u32], as_array: bool, text: &mut Vec<u8>) {
        use super::GamePosition;
        if self.game() != Game::Diagrams {
            let board = self.board(shape);
            return text.extend(if as_array { board.array().to_string() } else { board.to_string() }.bytes());
        }
        text.extend(as_array.then_some(b'['));
        for &row in shape {
            match row {
                0..10 => text.extend_from_slice(&[b'0' + row as u8, b',']),
                10..100 => text.extend_from_slice(&[b'0' + row as u8 / 10, b'0' + row as u8 % 10, b',']),
                _ => text.extend(itoa::Buffer::new().format(row).bytes().chain(*b",")),
            }
        }
        text.pop();
        text.extend(as_array.then_some(b']'));
    }
}

impl Game {
    /// The whole box with these sides.
    pub fn whole(self, sides: &[u32]) -> Result<AnyBoard> {
        match self {
            Self::Diagrams => Position::bar(sides[0], sides[1]).map(AnyBoard::Diagram),
            Self::Solids => Solid::whole(sides).map(AnyBoard::Solid).map_err(Error::bad_input),
            Self::Yucky => YuckyBar::new(sides[0], sides[1]).map(AnyBoard::Yucky),
        }
    }

    /// The rows and columns of a shape. This and all that follow are for two dimensions.
    pub fn span(self, shape: &[u32]) -> [u32; 2] {
        if self == Self::Yucky { [shape[0], shape[1]] } else { [shape.len() as u32, shape[0]] }
    }

    /// Appends the shape of the mirror image.
    pub fn mirror(self, shape: &[u32], image: &mut Vec<u32>) {
        if self == Self::Yucky { image.extend(shape.iter().rev()) } else { image.extend(column_heights(shape)) }
    }

    /// Offers the bars that can move to a loss, each with that move, until a longer one is declined.
    pub fn each_bar_moving_to(self, loss: &[u32], add: AddMove<'_>) {
        let [rows, cols] = self.span(loss);
        let [from_wider, from_taller] = match self {
            Self::Yucky => [[rows, cols]; 2],
            _ if !is_near_bar(loss) => return,
            _ => [[1, cols + 1], [rows + 1, 1]],
        };
        if let Some(whole_rows) = loss.iter().position(|&length| self == Self::Diagrams && length < cols) {
            add([rows, cols], [whole_rows as u32 + 1, loss[whole_rows] + 1]);
            return;
        }
        ((cols + 1).max(rows)..).find(|&wider| !add([rows, wider], from_wider));
        (rows + 1..=cols).find(|&taller| !add([taller, cols], from_taller));
    }
}
