//! What is known about bars: folders of results, the published runs and theorems, and the one list that joins them.

pub mod bar;
mod checksums;
pub mod folder;
mod older;
pub mod published;
pub mod read;
pub mod record;
pub mod runs;
pub mod sources;
pub mod theorems;
mod three_rows;
pub mod write;

pub use bar::{BYTES_PER_BAR, Bar, Sides, is_within};
pub use folder::Results;
pub use read::ABRIDGED;
pub use record::{Record, Solving};
pub use runs::{Disagreement, Runs};
pub use sources::{STATE, SetAside, layers_in, note_skipped, sizes_in};
pub use write::{bars_csv, moves_text};

use crate::error::{Error, Result};
use crate::game::{Evidence, LossesBySize};
use crate::text::joined;
use bar::{BarList, outermost};
use runs::Run;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A list of bars with their winning moves, and the region that it covers. A bar is given shorter side first.
#[derive(Clone, Debug, Default)]
pub struct Atlas {
    /// Each with its source.
    bars: BTreeMap<Sides, (Bar, Arc<str>)>,
    abridged: Vec<Abridged>,
    /// The largest of their boxes.
    abridged_corners: Vec<Sides>,
    pub(crate) runs: Runs,
    pub(crate) value_runs: Runs,
}

/// A list from which bars with one winning move were left out.
#[derive(Clone, Debug)]
struct Abridged {
    source: Arc<str>,
    boxes: Vec<Sides>,
    /// In order.
    listed: Vec<Sides>,
}

fn describe(bar: &Bar) -> String {
    let moves = joined(bar.moves.iter().map(|bite| format!("({})", joined(bite, ","))), " ");
    bar.values.map_or_else(
        || format!("[{moves}]"),
        |values| format!("[{moves}], value {} and distance {}", values.grundy, values.distance),
    )
}

fn disagreement([rows, cols]: Sides, [(one, says), (other, replies)]: [(&str, String); 2]) -> Error {
    runs::disagreement([one.into(), other.into()], format!("{rows}x{cols}: one has {says}, and the other {replies}"))
}

impl Atlas {
    pub(crate) fn add(&mut self, source: &str, list: impl Into<BarList>) -> Result<()> {
        let BarList { bars, abridged_within } = list.into();
        let source: Arc<str> = source.into();
        let mut listed = Vec::new();
        for bar in bars {
            let sides = bar.flat_sides();
            if let Some(proved) = theorems::bar(sides).filter(|proved| proved.moves != bar.moves) {
                return Err(disagreement(sides, [("a theorem", describe(&proved)), (&source, describe(&bar))]));
            }
            listed.push(sides);
            let (known, first) = self.bars.entry(sides).or_insert_with(|| (bar.clone(), source.clone()));
            if known.moves != bar.moves || known.values.zip(bar.values).is_some_and(|(a, b)| a != b) {
                return Err(disagreement(sides, [(first, describe(known)), (&source, describe(&bar))]));
            }
            known.values = known.values.or(bar.values);
        }
        listed.sort_unstable();
        if !abridged_within.is_empty() {
            self.abridged_corners.extend(&abridged_within);
            self.abridged_corners.sort_unstable();
            self.abridged_corners = outermost(self.abridged_corners.iter().copied());
            self.abridged.push(Abridged { source, boxes: abridged_within, listed });
        }
        for Abridged { source, boxes, listed } in &self.abridged {
            let is_routine = |sides: &Sides| {
                listed.binary_search(sides).is_err() && boxes.iter().any(|&corner| is_within(*sides, corner))
            };
            if let Some((&sides, (bar, other))) =
                self.bars.iter().find(|(sides, (bar, _))| bar.moves.len() > 1 && is_routine(sides))
            {
                return Err(disagreement(sides, [(source, "one winning move".into()), (other, describe(bar))]));
            }
        }
        Ok(())
    }

    pub(crate) fn add_run(&mut self, name: &str, Results { record, list, sizes, .. }: Results) -> Result<()> {
        let [rows, cols] = record.bound.flat_sides();
        let is_whole = record.has_values() && !record.bound.is_cut();
        let values = is_whole.then(|| record::values_by_size(&list.bars).within([rows, cols]));
        self.add(name, list)?;
        self.add_record(name, &record, sizes.map(Arc::new), values.map(Arc::new))
    }

    fn add_record(
        &mut self,
        name: &str,
        record: &Record,
        sizes: Option<Arc<LossesBySize>>,
        values: Option<Arc<LossesBySize>>,
    ) -> Result<()> {
        self.runs.add(Run::of_losses(name, record, sizes))?;
        if record.has_values() { self.value_runs.add(Run::of_values(name, record, values)) } else { Ok(()) }
    }

    /// How sure a bar's winning moves are. `None` if they are not known.
    ///
    /// ```
    /// use chomp_tablebase::{Atlas, Evidence};
    ///
    /// assert_eq!(Atlas::published().check([10, 42]), Some(Evidence::Twice));
    /// ```
    pub fn check(&self, sides: Sides) -> Option<Evidence> {
        if sides.contains(&0) || sides[0] > sides[1] {
            None
        } else if theorems::bar(sides).is_some() {
            Some(Evidence::Theorem)
        } else if self.runs.agreement_on(sides).is_some() {
            Some(Evidence::Twice)
        } else if self.runs.holding(sides).is_some() {
            Some(Evidence::Once)
        } else {
            self.get(sides).map(|_| Evidence::Listed)
        }
    }

    /// The same for its Grundy value and distance, which have runs of their own.
    pub fn check_of_values(&self, sides: Sides) -> Option<Evidence> {
        self.get(sides)?.values?;
        Some(match sides {
            // It is a heap in Nim.
            [1, _] => Evidence::Theorem,
            _ if self.value_runs.agreement_on(sides).is_some() => Evidence::Twice,
            _ if self.runs.holding(sides).is_some() => Evidence::Once,
            _ => Evidence::Listed,
        })
    }

    /// The two runs by which a bar is solved twice, unless a theorem gives it.
    pub(crate) fn agreement_on(&self, sides: Sides) -> Option<&runs::Agreement> {
        self.runs.agreement_on(sides).filter(|_| theorems::bar(sides).is_none())
    }

    /// Where the moves of a listed bar come from.
    pub(crate) fn source(&self, sides: Sides) -> &str {
        if theorems::bar(sides).is_some() {
            "Gale"
        } else if let Some(agreement) = self.runs.agreement_on(sides) {
            &agreement.runs[0]
        } else if let Some(run) = self.runs.holding(sides) {
            &run.name
        } else {
            self.bars.get(&sides).map_or("", |(_, source)| source)
        }
    }

    /// Every bar that is listed, in order of their sides.
    pub fn bars(&self) -> impl Iterator<Item = &Bar> {
        self.bars.values().map(|(bar, _)| bar)
    }

    /// One bar, if it is listed.
    pub fn get(&self, sides: Sides) -> Option<&Bar> {
        self.bars.get(&sides).map(|(bar, _)| bar)
    }

    /// Whether the number of a bar's winning moves is known, if perhaps not which they are.
    pub fn covers(&self, sides: Sides) -> bool {
        self.bars.contains_key(&sides) || self.abridged_corners.iter().any(|&corner| is_within(sides, corner))
    }

    /// The greatest length up to which the bars with these rows are covered, the square one apart.
    pub(crate) fn covered_length(&self, rows: u32) -> u32 {
        let by_omission = self.abridged_corners.iter().filter(|corner| corner[0] >= rows).map(|corner| corner[1]);
        let mut length = by_omission.fold(rows, u32::max);
        while self.bars.contains_key(&[rows, length + 1]) {
            length += 1;
        }
        length
    }

    /// The largest boxes all of whose bars are known. A square bar is, by a theorem.
    pub fn boxes(&self) -> Vec<Sides> {
        let mut widest = if self.covers([1, 1]) { u32::MAX } else { 0 };
        let known_to = |rows: u32| {
            widest = widest.min(self.covered_length(rows));
            (widest >= rows).then_some([rows, widest])
        };
        outermost((1..).map_while(known_to).collect::<Vec<_>>().into_iter())
    }

    /// The number of winning moves is known for every bar of up to this many squares, here or by a theorem.
    pub fn all_squares(&self) -> u64 {
        squares_within(|rows| self.covered_length(rows))
    }

    /// The same for the bars that two different runs have solved.
    pub(crate) fn proved_squares(&self) -> u64 {
        squares_within(|rows| self.runs.checked_length(rows).max(rows))
    }

    /// Whether some bars that are covered are not listed. Those have one winning move each.
    pub fn is_abridged(&self) -> bool {
        self.boxes().iter().any(|&[rows, cols]| {
            let longer = |row: u32| self.bars.range([row, row + 1]..[row, cols + 1]).count() as u32;
            (1..=rows).any(|row| longer(row) < cols - row)
        })
    }
}

/// The most squares up to which every bar has a theorem, or is no longer than is given for its height.
fn squares_within(length: impl Fn(u32) -> u32) -> u64 {
    let mut least_unknown = u64::MAX;
    for rows in (3..).filter(|&rows| !theorems::has_one_move([rows, rows])) {
        if u64::from(rows) * u64::from(rows + 1) >= least_unknown {
            break;
        }
        least_unknown = least_unknown.min(u64::from(rows) * u64::from(length(rows) + 1));
    }
    least_unknown - 1
}
