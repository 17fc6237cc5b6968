//! The published bars, which are built into the library. `tools/atlas` makes the files.

use super::Atlas;
use super::bar::{Bar, Sides};
use super::folder::Results;
use super::read::{read_bars, read_sizes};
use super::record::Record;
use super::sources::Contents;
use super::three_rows::ThreeRowBites;
use crate::error::Result;
use crate::game::{DIAGRAMS, LossesBySize};
use std::borrow::Cow;
use std::path::Path;
use std::sync::{Arc, LazyLock};

const SOURCE: &str = "the published results";
const IS_TESTED: &str = "a test reads the file";
const BARS: &str = include_str!("../../tables/several.csv");
const RUNS: &[u8] = include_bytes!("../../tables/runs.json");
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
        static WHOLE: LazyLock<Atlas> = LazyLock::new(|| atlas_to_length(u32::MAX).into_owned());
        &WHOLE
    }
}

/// It leaves out the long bars that have one winning move, and so is quick to read.
pub fn atlas() -> &'static Atlas {
    static ATLAS: LazyLock<Atlas> = LazyLock::new(|| {
        let mut atlas = Atlas::default();
        read_bars(BARS.as_bytes(), SOURCE).and_then(|bars| atlas.add(SOURCE, bars)).expect(IS_TESTED);
        let runs: Vec<ListedRun> = serde_json::from_slice(RUNS).expect(IS_TESTED);
        for run in runs.iter().filter(|run| run.record.bound.kind() == DIAGRAMS) {
            atlas.add_record(&run.name, &run.record, run.has_sizes.then(|| sizes().clone()), None).expect(IS_TESTED);
        }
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
pub fn sizes() -> &'static Arc<LossesBySize> {
    static BY_SIZE: LazyLock<Arc<LossesBySize>> = LazyLock::new(|| read_sizes(SIZES, SOURCE).expect(IS_TESTED).into());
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

/// A bar whose moves are published.
pub fn bar(sides: Sides) -> Option<Bar> {
    atlas().get(sides).cloned().or_else(|| match sides {
        [3, cols] => three_rows().bar(cols),
        [4, cols] => of_four_rows(cols),
        _ => None,
    })
}

/// An entry of `tables/runs.json`.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct ListedRun {
    name: String,
    has_sizes: bool,
    record: Record,
}

/// The runs under a directory, as that file lists them.
pub fn list_runs(directory: &Path) -> Result<Vec<ListedRun>> {
    let listed = |folder: &std::path::PathBuf| {
        let Results { record, sizes, .. } = Results::load(folder)?;
        Ok(ListedRun { name: folder.display().to_string(), has_sizes: sizes.is_some(), record })
    };
    Contents::of(directory)?.runs.iter().map(listed).collect()
}
