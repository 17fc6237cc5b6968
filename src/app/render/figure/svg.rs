//! Writes a figure as SVG.

use super::{Colour, Figure, Mark, Paint, Point, Text, short};
use crate::text::joined;

impl Figure {
    pub fn svg(&self) -> String {
        let [[left, bottom], [right, top]] = self.corners;
        let [width, height] = [right - left, top - bottom].map(|length| short(length * self.pixels_a_unit));
        let page = Page { top_left: [left, top], scale: self.pixels_a_unit };
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\">\n<title>{}</title><rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}\n</svg>\n",
            xml(&self.description),
            joined(self.marks.iter().map(|mark| page.mark(mark)), "\n")
        )
    }
}

struct Page {
    top_left: Point,
    scale: f64,
}

impl Page {
    /// In pixels, with y going down.
    fn place(&self, [x, y]: Point) -> Point {
        let [left, top] = self.top_left;
        [(x - left) * self.scale, (top - y) * self.scale].map(short)
    }

    fn points(&self, points: &[Point]) -> String {
        joined(points.iter().map(|&point| joined(self.place(point), ",")), " ")
    }

    fn mark(&self, mark: &Mark) -> String {
        match mark {
            Mark::Rectangle(corners, how) => {
                let [[x, y], [other_x, other_y]] = corners.map(|corner| self.place(corner));
                let [width, height] = [x - other_x, y - other_y].map(|length| short(length.abs()));
                let [left, top] = [x.min(other_x), y.min(other_y)];
                format!(r#"<rect x="{left}" y="{top}" width="{width}" height="{height}" {}/>"#, paint(how))
            }
            Mark::Circle(centre, radius, how) => {
                let [x, y] = self.place(*centre);
                format!(r#"<circle cx="{x}" cy="{y}" r="{}" {}/>"#, short(radius * self.scale), paint(how))
            }
            Mark::Line(line, how) => format!(r#"<polyline points="{}" {}/>"#, self.points(line), paint(how)),
            Mark::Polygon(corners, how) => format!(r#"<polygon points="{}" {}/>"#, self.points(corners), paint(how)),
            Mark::Curve(curve, how) => {
                format!(r#"<path d="M{}Q{}" {}/>"#, self.points(&curve[..1]), self.points(&curve[1..]), paint(how))
            }
            Mark::Text(text) => self.text(text),
        }
    }

    fn text(&self, Text { at, text, size, colour: ink, anchor, is_upright }: &Text) -> String {
        let [x, y] = self.place(*at);
        let side = ["start", "middle", "end"][(anchor[0] + 1) as usize];
        let turn = if *is_upright { format!(r#" transform="rotate(-90 {x} {y})""#) } else { String::new() };
        let drop = short(size * (0.35 + 0.45 * f64::from(anchor[1])));
        format!(
            r#"<text x="{x}" y="{y}" dy="{drop}" font-size="{size}" text-anchor="{side}" {}{turn}>{}</text>"#,
            colour("fill", *ink),
            xml(text)
        )
    }
}

fn colour(name: &str, Colour([red, green, blue], opacity): Colour) -> String {
    let opacity = if opacity < 1.0 { format!(r#" {name}-opacity="{opacity}""#) } else { String::new() };
    format!(r##"{name}="#{red:02X}{green:02X}{blue:02X}"{opacity}"##)
}

fn paint(paint: &Paint) -> String {
    match *paint {
        Paint::Fill(fill) => colour("fill", fill),
        Paint::Stroke(stroke, width) => format!(r#"fill="none" {} stroke-width="{width}""#, colour("stroke", stroke)),
        Paint::Dashes(stroke) => format!(r#"fill="none" {} stroke-dasharray="4 3""#, colour("stroke", stroke)),
    }
}

fn xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(char::is_control, " ")
}
