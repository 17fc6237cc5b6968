//! A picture as a list of marks, which can be written as SVG or as TikZ.

mod svg;
mod tikz;

pub use tikz::tex;

use crate::error::Result;

/// In the figure's own units, with y going up.
pub type Point = [f64; 2];

/// Red, green, blue and opacity.
#[derive(Clone, Copy, PartialEq)]
pub struct Colour(pub [u8; 3], pub f64);

pub const BLACK: Colour = Colour([0; 3], 1.0);
pub const WHITE: Colour = Colour([255; 3], 1.0);
pub const GREY: Colour = Colour([120; 3], 1.0);

/// Widths and text sizes are in pixels.
#[derive(Clone, Copy)]
pub enum Paint {
    Fill(Colour),
    Stroke(Colour, f64),
    Dashes(Colour),
}

pub enum Mark {
    Rectangle([Point; 2], Paint),
    Circle(Point, f64, Paint),
    Line(Vec<Point>, Paint),
    Polygon(Vec<Point>, Paint),
    /// From the first point to the last, drawn towards the middle one.
    Curve([Point; 3], Paint),
    Text(Text),
}

pub struct Text {
    pub at: Point,
    pub text: String,
    pub size: f64,
    pub colour: Colour,
    /// Which part of the text is at the point: -1, 0 or 1 for left to right, and for bottom to top.
    pub anchor: [i8; 2],
    pub is_upright: bool,
}

impl Text {
    pub fn centred(at: Point, text: impl ToString, size: f64) -> Self {
        Self { at, text: text.to_string(), size, colour: BLACK, anchor: [0, 0], is_upright: false }
    }
}

pub struct Figure {
    pub description: String,
    /// Bottom left, and top right.
    pub corners: [Point; 2],
    pub pixels_a_unit: f64,
    pub millimetres_a_unit: f64,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum FigureFormat {
    Svg,
    /// For LaTeX, with \\usepackage{tikz}
    Tikz,
}

/// Whether a file's text is a figure as it was written here, and nothing else.
pub fn is_one_of_ours(text: &str) -> bool {
    let mut lines = text.lines();
    let [first, second] = [lines.next(), lines.next()].map(Option::unwrap_or_default);
    let is_svg =
        first.starts_with("<svg xmlns=") && second.starts_with("<title>") && second.ends_with("fill=\"white\"/>");
    let is_tikz = first.starts_with("% ") && second.starts_with(r"\begin{tikzpicture}[x=");
    is_svg || is_tikz && lines.skip_while(|line| line.starts_with("  ")).eq([r"\end{tikzpicture}"])
}

fn short(number: f64) -> f64 {
    (number * 100.0).round() / 100.0 + 0.0
}

impl Figure {
    pub fn write(&self, format: FigureFormat) -> Result<String> {
        if format == FigureFormat::Svg { Ok(self.svg()) } else { self.tikz() }
    }
}
