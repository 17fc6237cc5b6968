//! Writes a game tree as text, DOT or a figure. Labels are made of digits and punctuation, so none needs escaping.

use super::drawing::{CHOCOLATE, squares};
use super::figure::{BLACK, Colour, Figure, GREY, Mark, Paint, Point, Text, WHITE};
use crate::research::tree::Node;

pub fn text(nodes: &[Node]) -> String {
    let mut text = String::new();
    for node in nodes {
        text += &format!("{} {}\n", node.letter(), node.label);
        for edge in &node.edges {
            let mark = if edge.wins { '*' } else { ' ' };
            let child = &nodes[edge.to];
            text += &format!("  {mark} {} -> {} {}\n", edge.label, child.letter(), child.label);
        }
    }
    text
}

pub fn dot(nodes: &[Node]) -> String {
    let mut text = String::from(
        "digraph game {\n  node [shape=box, fontname=\"sans-serif\"];\n  edge [fontname=\"sans-serif\", fontsize=10];\n",
    );
    for (number, node) in nodes.iter().enumerate() {
        let style = if node.loses { ", style=filled, fillcolor=black, fontcolor=white" } else { "" };
        text += &format!("  n{number} [label=\"{} {}\"{style}];\n", node.letter(), node.label);
        for edge in &node.edges {
            let style = if edge.wins { "penwidth=2.5" } else { "style=dashed, color=gray50" };
            text += &format!("  n{number} -> n{} [label=\"{}\", {style}];\n", edge.to, edge.label);
        }
    }
    text + "}\n"
}

/// In a more crowded tree no bend is free, and looking for one takes time in the cube of the positions.
const MAX_STEERED_EDGES: usize = 3000;
const MAX_LABELLED_EDGES: usize = 200;
/// Between one row of positions and the next.
const GAP: f64 = 62.0;

/// Where the positions are drawn, in pixels.
struct Places {
    /// The middle of the bottom of each.
    feet: Vec<Point>,
    square: f64,
    /// Of the root, which is the largest.
    size: [f64; 2],
    width: f64,
}

impl Places {
    /// A row for each number of squares.
    fn new(nodes: &[Node]) -> Self {
        let levels: Vec<&[Node]> = nodes.chunk_by(|a, b| a.squares == b.squares).collect();
        let sides = [f64::from(nodes[0].rows[0]), nodes[0].rows.len() as f64];
        let square = (96.0 / sides[0].max(sides[1])).min(13.0);
        let size = sides.map(|side| side * square);
        let width = (levels.iter().map(|level| level.len()).max().unwrap_or(1) + 1).max(5) as f64 * (size[0] + 60.0);
        let feet = levels.iter().rev().zip(0..).collect::<Vec<_>>().into_iter().rev().flat_map(|(level, height)| {
            (1..=level.len()).map(move |at| {
                [width * at as f64 / (level.len() + 1) as f64, 40.0 + f64::from(height) * (size[1] + GAP)]
            })
        });
        Self { feet: feet.collect(), square, size, width }
    }

    /// The edge bends as little as it can to miss the positions between its ends.
    fn steered(&self, [from, to]: [Point; 2], tried_bends: i32) -> [Point; 3] {
        let curve =
            |bend: f64| [from, [(from[0].midpoint(to[0]) + bend).clamp(0.0, self.width), from[1].midpoint(to[1])], to];
        let hits = |curve: &[Point; 3]| {
            let is_hit = |&&[x, y]: &&Point| {
                let misses = |level: f64| {
                    (along(curve, (level - from[1]) / (to[1] - from[1]))[0] - x).abs() > self.size[0] / 2.0 + 16.0
                };
                !(misses(y) && misses(y + self.size[1]))
            };
            self.feet.iter().filter(|foot| to[1] < foot[1] && foot[1] + self.size[1] < from[1]).filter(is_hit).count()
        };
        let bends = (0..tried_bends).flat_map(|step| [step, -step]).map(|step| curve(f64::from(step) * 30.0));
        bends.min_by_key(hits).unwrap_or_else(|| curve((from[1] - to[1] - GAP - self.size[1]).max(0.0)))
    }
}

fn along([from, via, to]: &[Point; 3], share: f64) -> Point {
    [0, 1].map(|axis| {
        (1.0 - share).powi(2) * from[axis] + 2.0 * share * (1.0 - share) * via[axis] + share.powi(2) * to[axis]
    })
}

/// Positions are small bars, dark if they lose. Each move is labelled where it arrives at less of a crowd.
pub fn figure(nodes: &[Node]) -> Figure {
    const KEY: &str = "W wins and L loses, for the player to move. Solid lines win.";
    let places = Places::new(nodes);
    let mut marks = edge_marks(nodes, &places);
    marks.extend(nodes.iter().zip(&places.feet).flat_map(|(node, &foot)| node_marks(node, foot, places.square)));
    marks.push(Mark::Text(Text::centred([places.width / 2.0, 14.0], KEY, 11.0)));
    Figure {
        description: format!("The game tree of {}", nodes[0].label),
        corners: [[0.0; 2], [places.width, places.feet[0][1] + places.size[1] + 12.0]],
        pixels_a_unit: 1.0,
        millimetres_a_unit: 0.25,
        marks,
    }
}

/// The curves, and then their labels, which lie over them.
fn edge_marks(nodes: &[Node], places: &Places) -> Vec<Mark> {
    let edges: usize = nodes.iter().map(|node| node.edges.len()).sum();
    let mut marks = Vec::new();
    let mut labels = Vec::new();
    let mut taken = Vec::new();
    for (node, &[x, y]) in nodes.iter().zip(&places.feet) {
        for edge in &node.edges {
            let [to_x, to_y] = places.feet[edge.to];
            let top = [to_x, to_y + nodes[edge.to].rows.len() as f64 * places.square + 3.0];
            let curve = places.steered([[x, y - 3.0], top], if edges <= MAX_STEERED_EDGES { 16 } else { 0 });
            marks.push(Mark::Curve(curve, if edge.wins { Paint::Stroke(BLACK, 2.0) } else { Paint::Dashes(GREY) }));
            if edges <= MAX_LABELLED_EDGES && edge.is_named {
                let at @ [x, y] = least_crowded(&curve, &taken);
                taken.push(at);
                labels.push(Mark::Rectangle([[x - 14.0, y - 6.0], [x + 14.0, y + 6.0]], Paint::Fill(WHITE)));
                labels.push(Mark::Text(Text::centred(at, &edge.label, 10.0)));
            }
        }
    }
    marks.append(&mut labels);
    marks
}

/// The point near a curve's middle at which a label covers fewest of the others.
fn least_crowded(curve: &[Point; 3], taken: &[Point]) -> Point {
    let overlaps = |at: &Point, other: &Point| (other[0] - at[0]).abs() < 30.0 && (other[1] - at[1]).abs() < 13.0;
    let crowd = |at: &Point| taken.iter().filter(|other| overlaps(at, other)).count();
    let candidates = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8].map(|share| along(curve, share));
    candidates.into_iter().min_by_key(crowd).unwrap_or(candidates[0])
}

fn node_marks(node: &Node, [x, y]: Point, square: f64) -> Vec<Mark> {
    const DARK: Colour = Colour([0xa8, 0x7c, 0x55], 1.0);
    let left = x - f64::from(node.rows[0]) * square / 2.0;
    let fill = if node.loses { DARK } else { CHOCOLATE };
    let line_width = if square < 3.0 { 0.0 } else { 0.7 };
    let mut marks = squares(&node.rows, [left, y], square, fill, line_width);
    marks.push(Mark::Text(Text::centred([left - 9.0, y + 6.0], node.letter(), 12.0)));
    marks
}
