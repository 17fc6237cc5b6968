//! Pictures of a position with its winning bites marked. The poison is at the bottom left.

use crate::error::{Error, Result};
use crate::position::{Bite, Position};
use crate::text::joined;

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

fn check_size(position: &Position) -> Result<()> {
    if position.squares() > MAX_FIGURE_SQUARES {
        return Err(Error::bad_input(format!(
            "a figure may have at most {MAX_FIGURE_SQUARES} squares. Use --json or text"
        )));
    }
    Ok(())
}

pub fn svg(position: &Position, winning: &[Bite], caption: &str) -> Result<String> {
    const SIDE: u32 = 28;
    check_size(position)?;
    let (width, height) =
        (((position.width() + 2) * SIDE).max(caption.len() as u32 * 8 + 2 * SIDE), (position.height() + 3) * SIDE);
    let corner = |row: u32, col: u32| (col * SIDE, height - (row + 1) * SIDE - SIDE / 4);
    let label = |(x, y): (u32, u32), text: &str| {
        format!(r#"<text x="{}" y="{}" text-anchor="middle">{text}</text>"#, x + SIDE / 2, y + 19)
    };
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13">"#
        ),
        format!(
            r#"<title>{caption}</title><rect width="100%" height="100%" fill="white"/><text x="{SIDE}" y="{SIDE}">{caption}</text>"#
        ),
    ];
    for square in [Bite { row: 1, col: 1 }].into_iter().chain(position.bites()) {
        let (x, y) = corner(square.row, square.col);
        parts.push(format!(
            r##"<rect x="{x}" y="{y}" width="{SIDE}" height="{SIDE}" fill="#ead9c4" stroke="#5b3a1e"/>"##
        ));
        if winning.contains(&square) {
            parts.push(format!(r#"<circle cx="{}" cy="{}" r="8"/>"#, x + SIDE / 2, y + SIDE / 2));
        }
    }
    let (x, y) = corner(1, 1);
    parts.push(format!(r#"<path d="M{} {}l16 16m0 -16l-16 16" stroke="black" stroke-width="3"/>"#, x + 6, y + 6));
    parts.extend((1..=position.height()).map(|row| label(corner(row, 0), &row.to_string())));
    parts.extend((1..=position.width()).map(|col| label(corner(0, col), &col.to_string())));
    Ok(parts.join("\n") + "\n</svg>\n")
}

pub fn tikz(position: &Position, winning: &[Bite], caption: &str) -> Result<String> {
    check_size(position)?;
    // TeX takes no number above 16,383, and no length above that many points, which is 5.7 m.
    const MAX_SIDE: u32 = 16_000;
    let side = position.height().max(position.width());
    if side > MAX_SIDE {
        return Err(Error::bad_input(format!("TeX can draw at most {MAX_SIDE} squares a side. Use --format svg")));
    }
    let unit = f64::from((500_000 / side).min(500)) / 100.0;
    let mut lines = vec![format!("% {caption}"), format!(r"\begin{{tikzpicture}}[x={unit}mm, y={unit}mm]")];
    for (row, length) in (1..).zip(position.rows()) {
        lines.push(format!(
            r"  \fill[brown!25] (0,{0}) rectangle ({length},{row}); \draw[step=1] (0,{0}) grid ({length},{row});",
            row - 1
        ));
    }
    lines.push(r"  \draw[very thick] (0.2,0.2) -- (0.8,0.8) (0.2,0.8) -- (0.8,0.2);".into());
    lines.extend(winning.iter().map(|bite| format!(r"  \fill ({}.5,{}.5) circle (0.28);", bite.col - 1, bite.row - 1)));
    Ok(lines.join("\n") + "\n\\end{tikzpicture}\n")
}
