//! The published bars, which are built into the library. `tools/atlas` makes the files.

use super::Atlas;
use super::bar::Bar;
use super::read::{read_bars, read_runs, read_sizes};
use super::sides::Sides;
use super::three_rows::ThreeRowBites;
use crate::game::{Bite, LossesBySize, Position, Source, is_near_bar};
use std::borrow::Cow;
use std::sync::LazyLock;

const SOURCE: &str = "the published results";
const IS_TESTED: &str = "a test reads the file";
const BARS: &str = include_str!("../../tables/several.csv");
const RUNS: &[u8] = include_bytes!("../../tables/runs.csv");
const SIZES: &[u8] = include_bytes!("../../tables/sizes.csv");

/// Bars longer than this that have one winning move are not in that list, but in the following.
const LONGEST_LISTED: u32 = 1000;
const THREE_ROWS: &[u8] = include_bytes!("../../tables/published/3x100000/three-rows.txt");
const FOUR_ROWS: &str = include_str!("../../tables/published/4x3000/bars.csv");
const LONG_VALUES: &str = include_str!("../../tables/published/3x3000-values/bars.csv");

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

/// It leaves out the long bars that have one winning move, and so is quick to read.
pub fn atlas() -> &'static Atlas {
    static ATLAS: LazyLock<Atlas> = LazyLock::new(|| {
        let mut atlas = Atlas::default();
        read_bars(BARS.as_bytes(), SOURCE).and_then(|bars| atlas.add(SOURCE, bars)).expect(IS_TESTED);
        let runs = read_runs(RUNS, SOURCE).expect(IS_TESTED);
        runs.into_iter().try_for_each(|run| atlas.runs.add(run)).expect(IS_TESTED);
        atlas
    });
    &ATLAS
}

/// An atlas that lists at least every published bar up to this length.
pub fn atlas_to_length(longest: u32) -> Cow<'static, Atlas> {
    if longest <= LONGEST_LISTED {
        return Cow::Borrowed(atlas());
    }
    let mut atlas = atlas().clone();
    let lists = [FOUR_ROWS, LONG_VALUES].map(|list| read_bars(list.as_bytes(), SOURCE).expect(IS_TESTED).bars);
    let bars = lists.into_iter().flatten().chain(three_rows().bars()).filter(|bar| bar.sides[1] <= longest);
    atlas.add(SOURCE, Vec::from_iter(bars)).expect(IS_TESTED);
    Cow::Owned(atlas)
}

/// Of all the published runs that counted them.
pub fn sizes() -> &'static LossesBySize {
    static BY_SIZE: LazyLock<LossesBySize> = LazyLock::new(|| read_sizes(SIZES, SOURCE).expect(IS_TESTED));
    &BY_SIZE
}

fn three_rows() -> &'static ThreeRowBites {
    static BITES: LazyLock<ThreeRowBites> = LazyLock::new(|| ThreeRowBites::read(THREE_ROWS, SOURCE).expect(IS_TESTED));
    &BITES
}

/// The list is searched as text, since reading all of it would take long.
fn of_four_rows(cols: u32) -> Option<Bar> {
    let header = FOUR_ROWS.lines().next()?;
    let line = FOUR_ROWS[FOUR_ROWS.find(&format!("\n4,{cols},"))? + 1..].lines().next()?;
    read_bars(format!("{header}\n{line}").as_bytes(), SOURCE).ok()?.bars.pop()
}

/// A bar whose moves are proved or published.
fn known_bar(sides: Sides) -> Option<(Bar, Source)> {
    if let Some(proved) = super::theorems::bar(sides) {
        return Some((proved, Source::Theorem));
    }
    let long_bar = || match sides {
        [3, cols] => three_rows().bar(cols),
        [4, cols] => of_four_rows(cols),
        _ => None,
    };
    Some((atlas().get(sides).cloned().or_else(long_bar)?, Source::Published))
}

/// The winning moves of a position, in order, if it is a bar whose moves are proved or published. It has none if it is
/// what one of those moves leaves.
pub fn known_moves(position: &Position) -> Option<(Vec<Bite>, Source)> {
    let rows = position.rows();
    if !is_near_bar(rows) {
        return None;
    }
    let (bites, source) = moves_of_bar(position.height(), position.width())?;
    let long_rows = rows.partition_point(|&length| length == rows[0]);
    let Some(short) = rows.get(long_rows) else { return Some((bites, source)) };
    bites.contains(&Bite { row: long_rows as u32 + 1, col: short + 1 }).then_some((Vec::new(), source))
}

fn moves_of_bar(rows: u32, cols: u32) -> Option<(Vec<Bite>, Source)> {
    let (bar, source) = known_bar([rows.min(cols), rows.max(cols)])?;
    let mut bites: Vec<_> =
        bar.bites()?.into_iter().map(|bite| if rows > cols { bite.mirrored() } else { bite }).collect();
    bites.sort_unstable();
    Some((bites, source))
}
