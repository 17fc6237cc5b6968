//! Chooses the boxes that settle the most new bars in a given time.

use super::cover::Known;
use super::limit::Limit;
use crate::atlas::{Sides, is_within};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// Lower bars seldom have several winning moves, and no method takes a higher one.
pub const HEIGHTS: RangeInclusive<u32> = 6..=31;

/// Of the known bars with these heights, about a tenth have several winning moves. Of long, lower ones, hardly any do.
pub const LIKELY_HEIGHTS: RangeInclusive<u32> = 10..=31;

/// The seconds that a box takes, unless that is more than those given, or it does not fit the machine.
type SecondsFor<'a> = &'a dyn Fn(Sides, f64) -> Result<f64, Limit>;

/// What is on offer among the bars of one height.
struct Height {
    /// The bars up to this length are not new.
    known: u32,
    /// The boxes that fit the machine and the time by themselves, by rising length, each with its seconds.
    boxes: Vec<(Sides, f64)>,
    /// What stops the next.
    limit: Limit,
}

#[derive(Clone, Default)]
struct Choice {
    boxes: Vec<Sides>,
    bars: u32,
    seconds: f64,
}

/// A box that was begun is always among them, and none contains it, so that its work is not lost.
pub fn choose(
    known: &Known<'_>,
    wanted: &RangeInclusive<u32>,
    mut begun: Vec<Sides>,
    seconds_for: SecondsFor<'_>,
    mut seconds: f64,
) -> (Vec<Sides>, Limit) {
    if seconds <= 0.0 {
        return (Vec::new(), Limit::Time);
    }
    let exact_seconds = |&sides: &Sides| seconds_for(sides, f64::INFINITY);
    begun.retain(|&sides| wanted.contains(&sides[0]) && known.is_new(sides) && exact_seconds(&sides).is_ok());
    seconds -= begun.iter().flat_map(exact_seconds).sum::<f64>();
    let heights = HEIGHTS.rev().filter(|rows| wanted.contains(rows));
    let heights =
        Vec::from_iter(heights.map(|rows| Height::new(rows, known.length(rows), &begun, seconds_for, seconds)));

    let boxes = best_choices(&heights, seconds).pop().unwrap_or_default().boxes;
    let is_at_its_longest =
        |height: &&Height| boxes.is_empty() || height.boxes.last().is_some_and(|(longest, _)| boxes.contains(longest));
    let mut limits = heights.iter().filter(is_at_its_longest).map(|height| height.limit);
    let limit = limits.find(|limit| matches!(limit, Limit::Memory | Limit::Disk)).unwrap_or(Limit::Time);
    ([begun, boxes].concat(), limit)
}

impl Height {
    /// Each box is planned, since one that barely fits the machine can take twice as long for each position.
    fn new(rows: u32, known: u32, begun: &[Sides], seconds_for: SecondsFor<'_>, seconds: f64) -> Self {
        /// The lengths of a very long box are tried in steps of this share.
        const STEPS: u32 = 100;
        let begun_lengths = begun.iter().filter(|sides| sides[0] >= rows).map(|sides| sides[1]);
        let known = begun_lengths.fold(known.max(rows), u32::max);
        let mut boxes = Vec::new();
        let mut sides = [rows, known + 1];
        loop {
            let spares_begun = begun.iter().all(|&begun| !is_within(begun, sides));
            match if spares_begun { seconds_for(sides, seconds) } else { Err(Limit::Time) } {
                Ok(seconds) => boxes.push((sides, seconds)),
                Err(limit) => return Self { known, boxes, limit },
            }
            sides[1] += 1 + sides[1] / STEPS;
        }
    }
}

/// For each number of new bars that can be had in the time, the quickest way. `heights` start with the greatest.
///
/// A box also settles the lower bars that fit in it. So each box must be longer than all the higher ones, and the
/// choices so far are kept by the length of their longest.
fn best_choices(heights: &[Height], seconds: f64) -> Vec<Choice> {
    let mut by_length = BTreeMap::from([(0, vec![Choice::default()])]);
    for height in heights {
        let mut with_this_height = by_length.clone();
        let mut shorter = Vec::new();
        let mut merged_below = 0;
        for &(sides @ [_, cols], more) in &height.boxes {
            shorter.extend(by_length.range(merged_below..cols).flat_map(|(_, choices)| choices.clone()));
            keep_best(&mut shorter);
            merged_below = cols;
            let with_box = |choice: &Choice| Choice {
                boxes: [&choice.boxes[..], &[sides]].concat(),
                bars: choice.bars,
                seconds: choice.seconds + more,
            };
            let choices = with_this_height.entry(cols).or_default();
            choices.extend(shorter.iter().filter(|choice| choice.seconds + more <= seconds).map(with_box));
            keep_best(choices);
        }
        by_length = with_this_height;
        for (length, choices) in &mut by_length {
            choices.iter_mut().for_each(|choice| choice.bars += length.saturating_sub(height.known));
        }
    }
    let mut all = Vec::from_iter(by_length.into_values().flatten());
    keep_best(&mut all);
    all
}

/// Drops each choice that another beats in time without settling fewer bars, and sorts the rest by time.
fn keep_best(choices: &mut Vec<Choice>) {
    choices.sort_by(|a, b| a.seconds.total_cmp(&b.seconds).then(b.bars.cmp(&a.bars)));
    choices.dedup_by(|slower, quicker| slower.bars <= quicker.bars);
}

#[test]
fn no_set_of_boxes_settles_more_bars_in_the_time() {
    // The longest boxes are the slowest for each position, as when they barely fit.
    let time = |&sides: &Sides| super::cover::positions(sides) * if sides[1] < 18 { 1e-5 } else { 2e-5 } + 0.05;
    let height = |(rows, known)| {
        let boxes = (known + 1..20).map(|cols| ([rows, cols], time(&[rows, cols]))).collect();
        Height { known, boxes, limit: Limit::Time }
    };
    let known = [(8, 9), (7, 12), (6, 11)];
    let heights = known.map(height);
    for seconds in [0.1, 1.0, 3.0, 9.0, 40.0] {
        let mut most = 0;
        // A length of 0 stands for no box.
        for lengths in (0..20 * 20 * 20).map(|code| [code / 400, code / 20 % 20, code % 20]) {
            let boxes = Vec::from_iter(known.iter().zip(lengths).map(|(&(rows, _), cols)| [rows, cols]));
            let new = known.iter().flat_map(|&(rows, known)| (known + 1..20).map(move |cols| [rows, cols]));
            if boxes.iter().filter(|sides| sides[1] > 0).map(time).sum::<f64>() <= seconds {
                most = most.max(new.filter(|&bar| boxes.iter().any(|&sides| is_within(bar, sides))).count() as u32);
            }
        }
        assert_eq!(best_choices(&heights, seconds).last().unwrap().bars, most, "{seconds}");
    }
}
