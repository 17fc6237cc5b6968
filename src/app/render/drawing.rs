//! Pictures of a position with its winning bites marked. The poison is at the bottom left.

use super::figure::{BLACK, Colour, Figure, Mark, Paint, Point, Text};
use crate::error::{Error, Result};
use crate::game::{Bite, Position, column_heights};
use crate::text::joined;

pub const CHOCOLATE: Colour = Colour([0xea, 0xd9, 0xc4], 1.0);
const MAX_TEXT_SIDE: u32 = 60;
const MAX_FIGURE_SQUARES: u64 = 20_000;

pub fn text(position: &Position, winning: &[Bite]) -> String {
    if position.height().max(position.width()) > MAX_TEXT_SIDE {
        return String::new();
    }
    let width = if position.width() < 10 { 2 } else { 3 };
    let mut lines = String::new();
    for row in (1..=position.height()).rev() {
        let square = |col| match (row, col) {
            (1, 1) => 'X',
            _ if winning.contains(&Bite { row, col }) => '*',
            _ => '.',
        };
        let squares = (1..=position.rows()[row as usize - 1]).map(|col| format!("{:>width$}", square(col)));
        lines += &format!("{row:>4}{}\n", joined(squares, ""));
    }
    lines + &format!("    {}\n", joined((1..=position.width()).map(|col| format!("{col:>width$}")), ""))
}

/// The squares of a diagram whose bottom left corner is at `origin`, each `side` long, with the poison crossed.
pub fn squares(rows: &[u32], origin: Point, side: f64, fill: Colour, line_width: f64) -> Vec<Mark> {
    const EDGE: Colour = Colour([0x5b, 0x3a, 0x1e], 1.0);
    let at = |x: f64, y: f64| [origin[0] + x * side, origin[1] + y * side];
    let mut marks = Vec::new();
    let edge = Paint::Stroke(EDGE, line_width);
    for (row, &length) in (0..).map(f64::from).zip(rows) {
        let corners = [at(0.0, row), at(length.into(), row + 1.0)];
        marks.extend([Mark::Rectangle(corners, Paint::Fill(fill)), Mark::Rectangle(corners, edge)]);
    }
    let columns = (0..).map(f64::from).zip(column_heights(rows)).skip(1).filter(|_| line_width > 0.0);
    marks.extend(columns.map(|(col, height)| Mark::Line(vec![at(col, 0.0), at(col, height.into())], edge)));
    let cross = |from, to| Mark::Line(vec![at(0.2, from), at(0.8, to)], Paint::Stroke(BLACK, line_width * 2.5));
    marks.extend([cross(0.2, 0.8), cross(0.8, 0.2)]);
    marks
}

/// Each winning bite has a dot, and what it removes is shaded and outlined. `notes` are written on the other squares.
pub fn figure(position: &Position, winning: &[Bite], notes: &[(Bite, String)], caption: &str) -> Result<Figure> {
    const PIXELS: f64 = 28.0;
    const SHADES: [[u8; 3]; 4] = [[0, 90, 181], [220, 50, 32], [0, 130, 90], [120, 60, 160]];
    if position.squares() > MAX_FIGURE_SQUARES {
        return Err(Error::bad_input(format!(
            "a figure may have at most {MAX_FIGURE_SQUARES} squares. Ask for JSON or text"
        )));
    }
    let rows = position.rows();
    let [height, width] = [position.height(), position.width()].map(f64::from);
    let mut marks = squares(rows, [0.0; 2], 1.0, CHOCOLATE, 1.0);
    let centre = |bite: &Bite| [bite.col, bite.row].map(|line| f64::from(line) - 0.5);
    for (bite, shade) in winning.iter().zip(SHADES.into_iter().cycle()) {
        let left = f64::from(bite.col - 1);
        let bitten = (1..).zip(rows).skip(bite.row as usize - 1).filter(|&(_, &length)| length >= bite.col);
        let mut outline = vec![[left, f64::from(bite.row - 1)]];
        outline.extend(bitten.flat_map(|(row, &length)| [row - 1, row].map(|y: u32| [length.into(), y.into()])));
        outline.push([left, outline[outline.len() - 1][1]]);
        marks.extend([
            Mark::Polygon(outline.clone(), Paint::Fill(Colour(shade, 0.25))),
            Mark::Polygon(outline, Paint::Stroke(Colour(shade, 1.0), 2.5)),
        ]);
    }
    marks.extend(winning.iter().map(|bite| Mark::Circle(centre(bite), 0.28, Paint::Fill(BLACK))));
    let label = |at, text: String| Mark::Text(Text::centred(at, text, 12.0));
    marks.extend(
        notes.iter().filter(|(bite, _)| !winning.contains(bite)).map(|(bite, note)| label(centre(bite), note.clone())),
    );
    let is_labelled = |line: &u32| position.width().max(position.height()) < 100 || line.is_multiple_of(10);
    marks.extend(
        (1..=position.height()).filter(is_labelled).map(|row| label([-0.5, f64::from(row) - 0.5], row.to_string())),
    );
    marks.extend(
        (1..=position.width()).filter(is_labelled).map(|col| label([f64::from(col) - 0.5, -0.5], col.to_string())),
    );
    let corners = [[-1.2, -1.2], [width + 0.4, height + 0.4]];
    Ok(Figure { description: caption.into(), corners, pixels_a_unit: PIXELS, millimetres_a_unit: 5.0, marks })
}
