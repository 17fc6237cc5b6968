//! A picture as a list of marks, which can be written as SVG or as TikZ.

use crate::error::{Error, Result};
use crate::text::joined;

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

fn short(number: f64) -> f64 {
    (number * 100.0).round() / 100.0 + 0.0
}

fn xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(char::is_control, " ")
}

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

impl Figure {
    pub fn write(&self, format: FigureFormat) -> Result<String> {
        if format == FigureFormat::Svg { Ok(self.svg()) } else { self.tikz() }
    }

    pub fn svg(&self) -> String {
        let [[left, bottom], [right, top]] = self.corners;
        let scale = self.pixels_a_unit;
        let place = |[x, y]: Point| [(x - left) * scale, (top - y) * scale].map(short);
        let points = |points: &[Point]| joined(points.iter().map(|&point| joined(place(point), ",")), " ");
        let colour = |name: &str, Colour([red, green, blue], opacity): Colour| {
            let opacity = if opacity < 1.0 { format!(r#" {name}-opacity="{opacity}""#) } else { String::new() };
            format!(r##"{name}="#{red:02X}{green:02X}{blue:02X}"{opacity}"##)
        };
        let paint = |paint: &Paint| match *paint {
            Paint::Fill(fill) => colour("fill", fill),
            Paint::Stroke(stroke, width) => {
                format!(r#"fill="none" {} stroke-width="{width}""#, colour("stroke", stroke))
            }
            Paint::Dashes(stroke) => format!(r#"fill="none" {} stroke-dasharray="4 3""#, colour("stroke", stroke)),
        };
        let mark = |mark: &Mark| match mark {
            Mark::Rectangle(corners, how) => {
                let [[x, y], [other_x, other_y]] = corners.map(place);
                let [width, height] = [x - other_x, y - other_y].map(|length| short(length.abs()));
                format!(
                    r#"<rect x="{}" y="{}" width="{width}" height="{height}" {}/>"#,
                    x.min(other_x),
                    y.min(other_y),
                    paint(how)
                )
            }
            Mark::Circle(centre, radius, how) => {
                let [x, y] = place(*centre);
                format!(r#"<circle cx="{x}" cy="{y}" r="{}" {}/>"#, short(radius * scale), paint(how))
            }
            Mark::Line(line, how) => format!(r#"<polyline points="{}" {}/>"#, points(line), paint(how)),
            Mark::Polygon(corners, how) => format!(r#"<polygon points="{}" {}/>"#, points(corners), paint(how)),
            Mark::Curve(curve, how) => {
                format!(r#"<path d="M{}Q{}" {}/>"#, points(&curve[..1]), points(&curve[1..]), paint(how))
            }
            Mark::Text(Text { at, text, size, colour: ink, anchor, is_upright }) => {
                let [x, y] = place(*at);
                let side = ["start", "middle", "end"][(anchor[0] + 1) as usize];
                let turn = if *is_upright { format!(r#" transform="rotate(-90 {x} {y})""#) } else { String::new() };
                let drop = short(size * (0.35 + 0.45 * f64::from(anchor[1])));
                format!(
                    r#"<text x="{x}" y="{y}" dy="{drop}" font-size="{size}" text-anchor="{side}" {}{turn}>{}</text>"#,
                    colour("fill", *ink),
                    xml(text)
                )
            }
        };
        let [width, height] = [right - left, top - bottom].map(|length| short(length * scale));
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\">\n<title>{}</title><rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}\n</svg>\n",
            xml(&self.description),
            joined(self.marks.iter().map(mark), "\n")
        )
    }

    pub fn tikz(&self) -> Result<String> {
        // TeX takes no number above 16,383, and no length above that many points, which is 5.7 m.
        const MAX_UNITS: f64 = 16_010.0;
        const MAX_MARKS: usize = 20_000;
        let extent = self.corners[1][0].max(self.corners[1][1]);
        if extent > MAX_UNITS || self.marks.len() > MAX_MARKS {
            return Err(Error::bad_input(format!(
                "TeX can draw at most 16000 squares a side, and {MAX_MARKS} marks. Use SVG, or show less"
            )));
        }
        let unit = self.millimetres_a_unit.min((500_000.0 / extent).floor() / 100.0);
        let points = |pixels: f64| short(pixels / self.pixels_a_unit * unit * 2.845).max(0.05);
        let place = |point: &Point| format!("({})", joined(point.map(short), ","));
        let colour = |Colour([red, green, blue], opacity): Colour| {
            let opacity = if opacity < 1.0 { format!(", opacity={opacity}") } else { String::new() };
            format!("color={{rgb,255:red,{red};green,{green};blue,{blue}}}{opacity}")
        };
        let paint = |paint: &Paint| match *paint {
            Paint::Fill(BLACK) => r"\fill".into(),
            Paint::Fill(fill) => format!(r"\fill[{}]", colour(fill)),
            Paint::Stroke(stroke, width) => format!(r"\draw[{}, line width={}pt]", colour(stroke), points(width)),
            Paint::Dashes(stroke) => format!(r"\draw[{}, dashed]", colour(stroke)),
        };
        let mark = |mark: &Mark| match mark {
            Mark::Rectangle([from, to], how) => format!("{} {} rectangle {};", paint(how), place(from), place(to)),
            Mark::Circle(centre, radius, how) => {
                format!("{} {} circle ({});", paint(how), place(centre), short(*radius))
            }
            Mark::Line(line, how) => format!("{} {};", paint(how), joined(line.iter().map(place), " -- ")),
            Mark::Polygon(corners, how) => {
                format!("{} {} -- cycle;", paint(how), joined(corners.iter().map(place), " -- "))
            }
            Mark::Curve([from, via, to], how) => {
                let [first, second] =
                    [from, to].map(|end| place(&[0, 1].map(|axis| (end[axis] + 2.0 * via[axis]) / 3.0)));
                format!("{} {} .. controls {first} and {second} .. {};", paint(how), place(from), place(to))
            }
            Mark::Text(Text { at, text, size, colour: ink, anchor, is_upright }) => {
                let sides = format!(
                    "{} {}",
                    ["south", "", "north"][(anchor[1] + 1) as usize],
                    ["west", "", "east"][(anchor[0] + 1) as usize]
                );
                let anchor = if anchor == &[0, 0] { "center" } else { sides.trim() };
                let turn = if *is_upright { ", rotate=90" } else { "" };
                format!(
                    r"\node[{}, anchor={anchor}, scale={}{turn}] at {} {{{}}};",
                    colour(*ink),
                    short(points(*size) / 10.0).max(0.01),
                    place(at),
                    tex(text)
                )
            }
        };
        let description = self.description.replace(char::is_control, " ");
        let marks = joined(self.marks.iter().map(mark), "\n  ");
        Ok(format!(
            "% {description}\n\\begin{{tikzpicture}}[x={unit}mm, y={unit}mm, inner sep=0pt]\n  {marks}\n\\end{{tikzpicture}}\n"
        ))
    }
}
