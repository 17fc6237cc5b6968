//! Chooses the boxes that settle the most new bars in a given time.

use super::cover::{Known, positions};
use super::limit::{Limit, SECONDS_A_BOX, furthest};
use crate::atlas::{Sides, is_within};
use crate::game::MAX_SIDE;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// Lower bars seldom have several winning moves, and no method takes a higher one.
pub const HEIGHTS: RangeInclusive<u32> = 6..=31;

/// The seconds that a box takes, unless that is more than those given, or it does not fit the machine.
type SecondsFor<'a> = &'a dyn Fn(Sides, f64) -> Result<f64, Limit>;

/// What is on offer among the bars of one height.
struct Height {
    rows: u32,
    /// The bars up to this length are not new.
    known: u32,
    /// The longest box that fits the machine and the time by itself, and what stops the next.
    longest: u32,
    limit: Limit,
    seconds_a_position: f64,
}

#[derive(Clone, Default)]
struct Choice {
    boxes: Vec<Sides>,
    bars: u32,
    seconds: f64,
}

/// A box that was begun is always among them, and none contains it, so that its work is not lost.
pub fn choose(
    known: &Known,
    wanted: &RangeInclusive<u32>,
    mut begun: Vec<Sides>,
    seconds_for: SecondsFor<'_>,
    mut seconds: f64,
) -> (Vec<Sides>, Limit) {
    /// How much of its last try a choice gives up if it takes too long when planned exactly.
    const RETREAT: f64 = 0.97;
    if seconds <= 0.0 {
        return (Vec::new(), Limit::Time);
    }
    let exact_seconds = |&sides: &Sides| seconds_for(sides, f64::INFINITY);
    begun.retain(|&sides| wanted.contains(&sides[0]) && known.is_new(sides) && exact_seconds(&sides).is_ok());
    seconds -= begun.iter().flat_map(exact_seconds).sum::<f64>();
    let heights = HEIGHTS.rev().filter(|rows| wanted.contains(rows));
    let heights =
        Vec::from_iter(heights.map(|rows| Height::new(rows, known.length(rows), &begun, seconds_for, seconds)));

    let mut choices = best_choices(&heights, seconds);
    while let Some(Choice { boxes, seconds: rough_seconds, .. }) = choices.pop() {
        if boxes.iter().map(exact_seconds).sum::<Result<f64, _>>().is_ok_and(|exact| exact <= seconds) {
            let is_at_its_longest =
                |height: &&Height| boxes.contains(&[height.rows, height.longest]) || boxes.is_empty();
            let mut limits = heights.iter().filter(is_at_its_longest).map(|height| height.limit);
            let limit = limits.find(|limit| matches!(limit, Limit::Memory | Limit::Disk)).unwrap_or(Limit::Time);
            return ([begun, boxes].concat(), limit);
        }
        choices.retain(|choice| choice.seconds <= rough_seconds * RETREAT);
    }
    (begun, Limit::Time)
}

impl Height {
    fn new(rows: u32, known: u32, begun: &[Sides], seconds_for: SecondsFor<'_>, seconds: f64) -> Self {
        let begun_lengths = begun.iter().filter(|sides| sides[0] >= rows).map(|sides| sides[1]);
        let known = begun_lengths.fold(known.max(rows), u32::max);
        let seconds_for = |cols: u32| {
            let spares_begun = begun.iter().all(|&sides| !is_within(sides, [rows, cols]));
            if spares_begun { seconds_for([rows, cols], seconds) } else { Err(Limit::Time) }
        };
        let (longest, limit) = furthest(known, MAX_SIDE, |cols| seconds_for(cols).map(drop));
        let solving = if longest > known { seconds_for(longest).unwrap_or(seconds) - SECONDS_A_BOX } else { 0.0 };
        Self { rows, known, longest, limit, seconds_a_position: solving / positions([rows, longest]) }
    }
}

/// For each number of new bars that can be had in the time, the quickest way. `heights` start with the greatest.
///
/// A box also settles the lower bars that fit in it. So each box must be longer than all the higher ones, and the
/// choices so far are kept by the length of their longest.
fn best_choices(heights: &[Height], seconds: f64) -> Vec<Choice> {
    /// The lengths of a very long box are tried in steps of this share.
    const STEPS: u32 = 100;
    let mut by_length = BTreeMap::from([(0, vec![Choice::default()])]);
    for height in heights {
        let mut with_this_height = by_length.clone();
        let mut shorter = Vec::new();
        let mut merged_below = 0;
        let lengths = std::iter::successors(Some(height.known + 1), |&cols| Some(cols + 1 + cols / STEPS));
        for cols in lengths.take_while(|&cols| cols <= height.longest) {
            shorter.extend(by_length.range(merged_below..cols).flat_map(|(_, choices)| choices.clone()));
            keep_best(&mut shorter);
            merged_below = cols;
            let sides = [height.rows, cols];
            let more = positions(sides) * height.seconds_a_position + SECONDS_A_BOX;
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
    let height = |(rows, known)| Height { rows, known, longest: 19, limit: Limit::Time, seconds_a_position: 1e-5 };
    let heights = [(8, 9), (7, 12), (6, 11)].map(height);
    for seconds in [0.1, 1.0, 3.0, 9.0, 40.0] {
        let mut most = 0;
        // A length of 0 stands for no box.
        for lengths in (0..20 * 20 * 20).map(|code| [code / 400, code / 20 % 20, code % 20]) {
            let boxes = Vec::from_iter(heights.iter().zip(lengths).map(|(height, cols)| [height.rows, cols]));
            let time = |&sides: &Sides| if sides[1] == 0 { 0.0 } else { positions(sides) * 1e-5 + SECONDS_A_BOX };
            let new = heights.iter().flat_map(|height| (height.known + 1..20).map(|cols| [height.rows, cols]));
            if boxes.iter().map(time).sum::<f64>() <= seconds {
                most = most.max(new.filter(|&bar| boxes.iter().any(|&sides| is_within(bar, sides))).count() as u32);
            }
        }
        assert_eq!(best_choices(&heights, seconds).last().unwrap().bars, most, "{seconds}");
    }
}
