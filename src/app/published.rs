//! The published bars, which are built into the binary. `tools/atlas` makes the file.

use super::input::results::read_bars;
use crate::research::atlas::Atlas;
use std::sync::LazyLock;

pub const SOURCE: &str = "the published results";
const BARS: &str = include_str!("../../tables/several.csv");

pub fn atlas() -> &'static Atlas {
    static ATLAS: LazyLock<Atlas> = LazyLock::new(|| {
        let mut atlas = Atlas::default();
        read_bars(Box::new(BARS.as_bytes()), SOURCE)
            .and_then(|bars| atlas.add(SOURCE, bars, true))
            .expect("a test reads the file");
        atlas
    });
    &ATLAS
}

/// A sentence on a bar, if it is published.
pub fn about(rows: u32, cols: u32) -> Option<String> {
    static BOXES: LazyLock<Vec<[u32; 2]>> = LazyLock::new(|| atlas().boxes());
    let sides = [rows.min(cols), rows.max(cols)];
    let Some(bar) = atlas().get(sides) else {
        let is_covered = BOXES.iter().any(|corner| sides[0] <= corner[0] && sides[1] <= corner[1]);
        return is_covered.then(|| "The published results give it one winning move".into());
    };
    let mut moves: Vec<[u32; 2]> =
        bar.moves.iter().map(|bite| if rows > cols { [bite[1], bite[0]] } else { [bite[0], bite[1]] }).collect();
    moves.sort_unstable();
    let moves = crate::text::joined(moves.iter().map(|[row, col]| format!("({row},{col})")), " and ");
    (!bar.moves.is_empty()).then(|| {
        format!(
            "The published results give it the winning {} {moves}",
            if bar.moves.len() == 1 { "move" } else { "moves" }
        )
    })
}
