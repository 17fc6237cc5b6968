//! Tells of bars with several winning moves as soon as a running search has proved them.

use super::agenda::Agenda;
use super::cover::Known;
use super::directory::box_name;
use super::one_box::BarMoves;
use crate::atlas::moves_text;
use crate::method::ChosenMethod;
use crate::progress::Progress;
use crate::run::SearchResults;
use crate::system::lock;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

pub struct FindReporter<'a> {
    pub chosen: ChosenMethod,
    pub known: &'a Known,
    pub progress: &'a dyn Progress,
    pub agenda: Mutex<Agenda>,
    pub agenda_file: PathBuf,
    pub next_look: Mutex<Instant>,
}

impl FindReporter<'_> {
    /// Called as each stage closes, of which there may be millions.
    pub fn watch(&self, stage: u32, results: &SearchResults) {
        /// Looking takes at most one part in this many of the time.
        const RARITY: u32 = 100;
        const LEAST_PAUSE: Duration = Duration::from_millis(20);
        let started = Instant::now();
        if started >= *lock(&self.next_look) {
            self.report(stage, &BarMoves::new(&self.chosen.bound, results));
            *lock(&self.next_look) = Instant::now() + LEAST_PAUSE.max(started.elapsed() * RARITY);
        }
    }

    /// A bar's moves all lead to its own stage or earlier ones.
    pub fn report(&self, stage: u32, moves: &BarMoves) {
        let agenda = &mut lock(&self.agenda);
        let before = agenda.finds.len();
        for bar in moves.with_several() {
            let sides @ [rows, cols] = [bar.sides[0], bar.sides[1]];
            let location = self.chosen.method.locate(&vec![cols; rows as usize]);
            let is_proved = location.is_some_and(|location| self.chosen.method.address(location.name()).stage <= stage);
            let is_new = self.known.atlas.get(sides).is_none() && agenda.finds.iter().all(|(found, _)| *found != sides);
            if is_proved && is_new {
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
