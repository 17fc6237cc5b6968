//! The published bars, which are built into the library. `tools/atlas` makes the file.

use super::Atlas;
use super::bar::{Bar, Sides};
use super::read::read_bars;
use crate::game::{Bite, Source};
use std::sync::LazyLock;

const SOURCE: &str = "the published results";
const BARS: &str = include_str!("../../tables/several.csv");

impl Atlas {
    /// The published results, which are built in.
    ///
    /// ```
    /// let atlas = chomp_tablebase::Atlas::published();
    /// assert_eq!(atlas.get([10, 42]).map(|bar| bar.moves.len()), Some(3));
    /// ```
    pub fn published() -> &'static Self {
        atlas()
    }
}

pub fn atlas() -> &'static Atlas {
    static ATLAS: LazyLock<Atlas> = LazyLock::new(|| {
        let mut atlas = Atlas::default();
        read_bars(BARS.as_bytes(), SOURCE).and_then(|bars| atlas.add(SOURCE, bars)).expect("a test reads the file");
        atlas
    });
    &ATLAS
}

/// The lists of the long bars that the atlas leaves out. They are searched as text, since reading them would take long.
const LONG_BARS: [&str; 2] =
    [include_str!("../../tables/published/3x20000/bars.csv"), include_str!("../../tables/published/4x3000/bars.csv")];

/// A bar whose moves are proved or published.
fn known_bar(sides @ [rows, cols]: Sides) -> Option<(Bar, Source)> {
    let in_long_list = |list: &'static str| {
        let header = list.lines().next()?;
        let line = list[list.find(&format!("\n{rows},{cols},"))? + 1..].lines().next()?;
        read_bars(format!("{header}\n{line}").as_bytes(), SOURCE).ok()?.bars.pop()
    };
    let proved = super::theorems::bar(sides).map(|bar| (bar, Source::Theorem));
    proved.or_else(|| {
        let listed = atlas().get(sides).cloned();
        let bar = listed.or_else(|| atlas().covers(sides).then(|| LONG_BARS.into_iter().find_map(in_long_list))?)?;
        Some((bar, Source::Published))
    })
}

/// The winning moves of a bar of these rows and columns, in order, if they are proved or published.
pub fn known_moves(rows: u32, cols: u32) -> Option<(Vec<Bite>, Source)> {
    let (bar, source) = known_bar([rows.min(cols), rows.max(cols)])?;
    let mut bites: Vec<_> =
        bar.bites()?.into_iter().map(|bite| if rows > cols { bite.mirrored() } else { bite }).collect();
    bites.sort_unstable();
    Some((bites, source))
}
