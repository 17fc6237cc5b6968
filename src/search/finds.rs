//! Tells of bars with several winning moves as soon as a running search has solved them.

use super::bar_moves::BarMoves;
use super::entry::box_name;
use crate::atlas::{Atlas, Sides, moves_text};
use crate::progress::Progress;
use crate::run::SearchResults;
use crate::system::lock;
use crate::text::joined;
use std::collections::BTreeSet;
use std::sync::Mutex;

pub struct FindReporter<'a> {
    known: &'a Atlas,
    progress: &'a dyn Progress,
    reported: Mutex<BTreeSet<Sides>>,
}

impl<'a> FindReporter<'a> {
    pub fn new(known: &'a Atlas, progress: &'a dyn Progress) -> Self {
        Self { known, progress, reported: Mutex::default() }
    }

    pub fn report(&self, solved: Sides, results: &SearchResults) {
        for bar in BarMoves::new(solved, results).with_several() {
            let sides = bar.flat_sides();
            if self.known.get(sides).is_none() && lock(&self.reported).insert(sides) {
                let count = bar.moves.len();
                self.progress.note(&format!("{} has {count} winning moves: {}", box_name(sides), moves_text(&bar)));
            }
        }
    }

    /// The note for a box that outlasts its search's time. It repeats the box's finds, as the final list lacks them.
    pub fn time_is_up(&self, sides: Sides) -> String {
        let name = box_name(sides);
        let note = format!("The time is up. What is solved of {name} is saved, but its bars are not listed yet.");
        match joined(lock(&self.reported).iter().copied().map(box_name), ", ") {
            bars if bars.is_empty() => note,
            bars => format!("{note} Found in it so far: {bars}."),
        }
    }
}

#[test]
fn the_finds_of_an_unfinished_box_are_repeated() {
    let known = Atlas::default();
    let reporter = FindReporter::new(&known, &());
    assert!(!reporter.time_is_up([8, 20]).contains("so far"));
    let near_bars = vec![vec![13, 13, 13, 11, 11, 11], vec![13, 13, 13, 13, 8, 8]];
    reporter.report([8, 14], &SearchResults { near_bars, ..SearchResults::default() });
    assert!(reporter.time_is_up([8, 20]).contains("so far: 6x13."));
}
