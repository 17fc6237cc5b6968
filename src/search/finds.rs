//! Tells of bars with several winning moves as soon as a running search has solved them.

use super::agenda::Agenda;
use super::cover::Known;
use super::directory::box_name;
use super::one_box::BarMoves;
use crate::atlas::{Sides, moves_text};
use crate::progress::Progress;
use crate::run::SearchResults;
use crate::system::lock;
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
