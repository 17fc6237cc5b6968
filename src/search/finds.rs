//! Tells of bars with several winning moves as soon as a running search has solved them.

use super::agenda::Agenda;
use super::cover::Known;
use super::directory::box_name;
use super::one_box::BarMoves;
use crate::atlas::{Sides, moves_text};
use crate::progress::Progress;
use crate::run::SearchResults;
use crate::system::lock;
use crate::text::joined;
use std::path::PathBuf;
use std::sync::Mutex;

pub struct FindReporter<'a> {
    pub known: &'a Known,
    pub progress: &'a dyn Progress,
    pub agenda: Mutex<Agenda>,
    pub agenda_file: PathBuf,
}

impl FindReporter<'_> {
    pub fn report(&self, solved: Sides, results: &SearchResults) {
        let agenda = &mut lock(&self.agenda);
        let before = agenda.finds.len();
        for bar in BarMoves::new(solved, results).with_several() {
            let sides = [bar.sides[0], bar.sides[1]];
            if self.known.atlas.get(sides).is_none() && agenda.finds.iter().all(|(found, _)| *found != sides) {
                let count = bar.moves.len();
                self.progress.note(&format!("{} has {count} winning moves: {}", box_name(sides), moves_text(&bar)));
                agenda.finds.push((sides, bar.moves));
            }
        }
        if agenda.finds.len() > before {
            agenda.write(&self.agenda_file);
        }
    }
}

/// The note for a box that outlasts its search's time. It repeats the box's finds, as the final list lacks them.
pub fn time_is_up(sides: Sides, agenda: &Agenda) -> String {
    let name = box_name(sides);
    let mut note = format!("The time is up. What is solved of {name} is saved, but its bars are not listed yet.");
    if !agenda.finds.is_empty() {
        let bars = joined(agenda.finds.iter().map(|&(bar, _)| box_name(bar)), ", ");
        note += &format!(" Found in it so far: {bars}.");
    }
    note
}

#[test]
fn the_finds_of_an_unfinished_box_are_repeated() {
    let finds = vec![([6, 13], vec![vec![4, 12], vec![5, 9]]), ([8, 10], vec![vec![4, 9], vec![5, 6]])];
    assert!(time_is_up([8, 20], &Agenda { finds, ..Agenda::default() }).contains("so far: 6x13, 8x10."));
    assert!(!time_is_up([8, 20], &Agenda::default()).contains("so far"));
}
