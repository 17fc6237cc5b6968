//! Joins lists of bars from any sources into one, and says which region it covers.

use super::bars::Bar;
use crate::error::{Error, Result};
use crate::text::joined;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Rows, then columns.
pub type Sides = [u32; 2];

#[derive(Default)]
pub struct Atlas {
    /// Each with its source.
    bars: BTreeMap<Sides, (Bar, Arc<str>)>,
    /// Lists from which the routine bars were left out: each one's source, and all that it does list.
    abridged: Vec<(Arc<str>, Vec<Sides>)>,
}

fn is_within(bar: Sides, outer: Sides) -> bool {
    bar[0] <= outer[0] && bar[1] <= outer[1]
}

/// The boxes that lie within no other, by rising rows.
fn outermost(sorted: impl DoubleEndedIterator<Item = Sides>) -> Vec<Sides> {
    let mut corners: Vec<Sides> = Vec::new();
    for sides in sorted.rev() {
        corners.extend(corners.last().is_none_or(|&last| !is_within(sides, last)).then_some(sides));
    }
    corners.into_iter().rev().collect()
}

fn describe(bar: &Bar) -> String {
    let moves = joined(bar.moves.iter().map(|bite| format!("({})", joined(bite, ","))), " ");
    bar.values.map_or_else(
        || format!("[{moves}]"),
        |values| format!("[{moves}], value {} and distance {}", values.grundy, values.distance),
    )
}

fn disagreement([rows, cols]: Sides, [(one, says), (other, replies)]: [(&str, String); 2]) -> Error {
    Error::bad_input(format!(
        "the sources disagree on {rows}x{cols}: {one} has {says}, and {other} has {replies}. Verify their tables"
    ))
}

impl Atlas {
    /// In an `abridged` list, every bar that is left out but fits within one that is listed has one winning move.
    pub fn add(&mut self, source: &str, bars: Vec<Bar>, abridged: bool) -> Result<()> {
        let (source, mut listed): (Arc<str>, _) = (source.into(), Vec::new());
        for bar in bars {
            let sides = [bar.sides[0], bar.sides[1]];
            listed.push(sides);
            let (known, first) = self.bars.entry(sides).or_insert_with(|| (bar.clone(), source.clone()));
            if known.moves != bar.moves || known.values.zip(bar.values).is_some_and(|(a, b)| a != b) {
                return Err(disagreement(sides, [(first, describe(known)), (&source, describe(&bar))]));
            }
            known.values = known.values.or(bar.values);
        }
        listed.sort_unstable();
        self.abridged.extend(abridged.then_some((source, listed)));
        for (source, listed) in &self.abridged {
            let corners = outermost(listed.iter().copied());
            let is_routine = |sides: &Sides| {
                listed.binary_search(sides).is_err() && corners.iter().any(|&corner| is_within(*sides, corner))
            };
            if let Some((&sides, (bar, other))) =
                self.bars.iter().find(|(sides, (bar, _))| bar.moves.len() > 1 && is_routine(sides))
            {
                return Err(disagreement(sides, [(source, "one winning move".into()), (other, describe(bar))]));
            }
        }
        Ok(())
    }

    pub fn bars(&self) -> impl Iterator<Item = &Bar> {
        self.bars.values().map(|(bar, _)| bar)
    }

    pub fn get(&self, sides: Sides) -> Option<&Bar> {
        self.bars.get(&sides).map(|(bar, _)| bar)
    }

    /// The largest boxes all of whose bars are known.
    pub fn boxes(&self) -> Vec<Sides> {
        let abridged: Vec<Sides> =
            self.abridged.iter().flat_map(|(_, listed)| outermost(listed.iter().copied())).collect();
        let mut widest = u32::MAX;
        let known_to = |rows: u32| {
            let by_omission =
                abridged.iter().filter(|corner| corner[0] >= rows).map(|corner| corner[1]).fold(rows - 1, u32::max);
            widest = widest.min((by_omission..).find(|&cols| !self.bars.contains_key(&[rows, cols + 1]))?);
            (widest >= rows).then_some([rows, widest])
        };
        outermost((1..).map_while(known_to).collect::<Vec<_>>().into_iter())
    }

    /// Every bar of up to this many squares is known, given that one of one or two rows has a single winning move.
    pub fn all_squares(&self) -> u64 {
        let boxes = self.boxes();
        let first_unknown = |rows: u32| {
            let known = boxes.iter().find(|corner| corner[0] >= rows).map_or(0, |corner| corner[1]);
            u64::from(rows) * u64::from(rows.max(known + 1))
        };
        (3..=boxes.last().map_or(0, |corner| corner[0]).max(2) + 1).map(first_unknown).min().unwrap_or(9) - 1
    }

    /// Whether some bars that are known are not listed.
    pub fn is_abridged(&self) -> bool {
        self.boxes().iter().any(|&[rows, cols]| {
            (1..=rows).any(|row| self.bars.range([row, 0]..=[row, cols]).count() as u32 <= cols - row)
        })
    }
}
