//! Writes a game tree as text, DOT or SVG. Labels are made of digits and punctuation, so none needs escaping.

use crate::research::tree::Node;

pub fn text(nodes: &[Node]) -> String {
    let mut text = String::new();
    for node in nodes {
        text += &format!("{} {}\n", node.letter(), node.label);
        for edge in &node.edges {
            let (mark, child) = (if edge.wins { '*' } else { ' ' }, &nodes[edge.to]);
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

/// A row of boxes for each number of squares. Each edge bends as little as it can to miss the boxes between.
pub fn svg(nodes: &[Node]) -> String {
    const MAX_STEERED_EDGES: usize = 3000;
    const ROW: f64 = 72.0;
    const BOX_HEIGHT: f64 = 26.0;
    let rows: Vec<&[Node]> = nodes.chunk_by(|a, b| a.squares == b.squares).collect();
    let box_width = nodes.iter().map(|node| node.label.len()).max().unwrap_or(0) as f64 * 8.0 + 36.0;
    let width = (rows.iter().map(|row| row.len()).max().unwrap_or(1) + 2).max(6) as f64 * (box_width + 30.0);
    let height = (rows.len() as f64 + 0.6) * ROW;
    let places = rows.iter().zip(1..).flat_map(|(row, level)| {
        (1..=row.len()).map(move |at| (width * at as f64 / (row.len() + 1) as f64, f64::from(level) * ROW))
    });
    let places: Vec<(f64, f64)> = places.collect();
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" text-anchor="middle">"#
        ),
        format!(
            r#"<rect width="100%" height="100%" fill="white"/><text x="{}" y="24">W wins and L loses, for the player to move. Solid lines are winning moves.</text>"#,
            width / 2.0
        ),
    ];
    // In a crowded tree no bend is free, and looking for one takes time in the cube of the positions.
    let tried_bends =
        if nodes.iter().map(|node| node.edges.len()).sum::<usize>() <= MAX_STEERED_EDGES { 16 } else { 0 };
    for (node, &(x, y)) in nodes.iter().zip(&places) {
        for edge in &node.edges {
            let (to_x, to_y) = places[edge.to];
            let style = if edge.wins {
                r#"stroke="black" stroke-width="2""#
            } else {
                r#"stroke="gray" stroke-dasharray="4 3""#
            };
            let (from_y, end_y) = (y + BOX_HEIGHT / 2.0, to_y - BOX_HEIGHT / 2.0);
            let boxes_hit = |bend_x: f64| {
                let passed = places.iter().filter(|place| y < place.1 && place.1 < to_y);
                let is_hit = |&&(box_x, box_y): &&(f64, f64)| {
                    [box_y - BOX_HEIGHT / 2.0, box_y + BOX_HEIGHT / 2.0].into_iter().any(|level| {
                        let along = (level - from_y) / (end_y - from_y);
                        let at =
                            (1.0 - along).powi(2) * x + 2.0 * along * (1.0 - along) * bend_x + along.powi(2) * to_x;
                        (at - box_x).abs() < box_width / 2.0 + 6.0
                    })
                };
                passed.filter(is_hit).count()
            };
            let bends = (0..tried_bends)
                .flat_map(|step| [step, -step])
                .map(|step| ((x + to_x) / 2.0 + f64::from(step) * 30.0).clamp(0.0, width));
            let arc = ((x + to_x) / 2.0 + (end_y - from_y - ROW).max(0.0)).min(width);
            let (bend_x, bend_y) = (bends.min_by_key(|&bend_x| boxes_hit(bend_x)).unwrap_or(arc), (y + to_y) / 2.0);
            parts.push(format!(
                r#"<path d="M{x:.1} {from_y}Q{bend_x:.1} {bend_y} {to_x:.1} {end_y}" fill="none" {style}/>"#
            ));
        }
    }
    for (node, &(x, y)) in nodes.iter().zip(&places) {
        let (fill, ink) = if node.loses { ("black", "white") } else { ("white", "black") };
        let (left, top) = (x - box_width / 2.0, y - BOX_HEIGHT / 2.0);
        parts.push(format!(r#"<rect x="{left:.1}" y="{top}" width="{box_width}" height="{BOX_HEIGHT}" rx="5" fill="{fill}" stroke="black"/>"#));
        parts.push(format!(r#"<text x="{x:.1}" y="{}" fill="{ink}">{} {}</text>"#, y + 5.0, node.letter(), node.label));
    }
    parts.join("\n") + "\n</svg>\n"
}
