//! Writes a figure as TikZ, for LaTeX.

use super::{BLACK, Colour, Figure, Mark, Paint, Point, Text, short};
use crate::error::{Error, Result};
use crate::text::joined;

/// TeX takes no number above 16,383, and no length above that many points, which is 5.7 m.
const MAX_UNITS: f64 = 16_010.0;
const MAX_MARKS: usize = 20_000;

impl Figure {
    pub fn tikz(&self) -> Result<String> {
        let extent = self.corners[1][0].max(self.corners[1][1]);
        if extent > MAX_UNITS || self.marks.len() > MAX_MARKS {
            return Err(Error::bad_input(format!(
                "TeX can draw at most 16000 squares a side, and {MAX_MARKS} marks. Use SVG, or show less"
            )));
        }
        let unit = self.millimetres_a_unit.min((500_000.0 / extent).floor() / 100.0);
        let scale = Scale { pixels_a_unit: self.pixels_a_unit, millimetres_a_unit: unit };
        let description = self.description.replace(char::is_control, " ");
        let marks = joined(self.marks.iter().map(|mark| scale.mark(mark)), "\n  ");
        Ok(format!(
            "% {description}\n\\begin{{tikzpicture}}[x={unit}mm, y={unit}mm, inner sep=0pt]\n  {marks}\n\\end{{tikzpicture}}\n"
        ))
    }
}

struct Scale {
    pixels_a_unit: f64,
    millimetres_a_unit: f64,
}

impl Scale {
    fn points(&self, pixels: f64) -> f64 {
        const POINTS_A_MILLIMETRE: f64 = 2.845;
        short(pixels / self.pixels_a_unit * self.millimetres_a_unit * POINTS_A_MILLIMETRE).max(0.05)
    }

    fn paint(&self, paint: &Paint) -> String {
        match *paint {
            Paint::Fill(BLACK) => r"\fill".into(),
            Paint::Fill(fill) => format!(r"\fill[{}]", colour(fill)),
            Paint::Stroke(stroke, width) => format!(r"\draw[{}, line width={}pt]", colour(stroke), self.points(width)),
            Paint::Dashes(stroke) => format!(r"\draw[{}, dashed]", colour(stroke)),
        }
    }

    fn mark(&self, mark: &Mark) -> String {
        let path = |points: &[Point]| joined(points.iter().map(place), " -- ");
        match mark {
            Mark::Rectangle([from, to], how) => format!("{} {} rectangle {};", self.paint(how), place(from), place(to)),
            Mark::Circle(centre, radius, how) => {
                format!("{} {} circle ({});", self.paint(how), place(centre), short(*radius))
            }
            Mark::Line(line, how) => format!("{} {};", self.paint(how), path(line)),
            Mark::Polygon(corners, how) => format!("{} {} -- cycle;", self.paint(how), path(corners)),
            Mark::Curve([from, via, to], how) => {
                let control = |end: &Point| place(&[0, 1].map(|axis| (end[axis] + 2.0 * via[axis]) / 3.0));
                let controls = format!("controls {} and {}", control(from), control(to));
                format!("{} {} .. {controls} .. {};", self.paint(how), place(from), place(to))
            }
            Mark::Text(text) => self.text(text),
        }
    }

    fn text(&self, Text { at, text, size, colour: ink, anchor, is_upright }: &Text) -> String {
        let across = ["west", "", "east"][(anchor[0] + 1) as usize];
        let up = ["south", "", "north"][(anchor[1] + 1) as usize];
        let sides = format!("{up} {across}");
        let anchor = if anchor == &[0, 0] { "center" } else { sides.trim() };
        let scale = short(self.points(*size) / 10.0).max(0.01);
        let turn = if *is_upright { ", rotate=90" } else { "" };
        format!(r"\node[{}, anchor={anchor}, scale={scale}{turn}] at {} {{{}}};", colour(*ink), place(at), tex(text))
    }
}

fn place(point: &Point) -> String {
    format!("({})", joined(point.map(short), ","))
}

fn colour(Colour([red, green, blue], opacity): Colour) -> String {
    let opacity = if opacity < 1.0 { format!(", opacity={opacity}") } else { String::new() };
    format!("color={{rgb,255:red,{red};green,{green};blue,{blue}}}{opacity}")
}

/// Any text, as LaTeX must be given it.
pub fn tex(text: &str) -> String {
    let escape = |symbol: char| match symbol {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{symbol}"),
        '^' => r"\textasciicircum{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '\\' => r"\textbackslash{}".into(),
        '<' | '>' | '|' => format!("${symbol}$"),
        symbol if symbol.is_control() => " ".into(),
        symbol => symbol.to_string(),
    };
    text.chars().map(escape).collect()
}
