//! Follows a running search: keeps its CPU time, checks what is whole, and shows that to a watcher.

use super::self_check;
use crate::atlas::{Sides, published};
use crate::error::Result;
use crate::game::LossesBySize;
use crate::method::{ChosenMethod, Content};
use crate::run::{LayerCounts, SearchResults};
use crate::system::{cpu_seconds, lock, thread_time};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// Hears now and then of a box that is wholly solved, and of all that the search has found so far.
pub type Watcher<'a> = &'a (dyn Fn(Sides, &SearchResults) + Sync);

pub struct Observer<'a> {
    chosen: &'a ChosenMethod,
    counts: &'a Mutex<LayerCounts>,
    watcher: Watcher<'a>,
    /// What the process's CPU time lacks of the search's.
    cpu_offset: f64,
    next_look: Mutex<Instant>,
}

impl<'a> Observer<'a> {
    pub fn new(chosen: &'a ChosenMethod, counts: &'a Mutex<LayerCounts>, watcher: Watcher<'a>) -> Self {
        // Reading these would make the first look seem slow, and so put off the second.
        published::sizes();
        let earlier = lock(counts).results.as_ref().map_or(0.0, |results| results.cpu_seconds);
        Self { chosen, counts, watcher, cpu_offset: earlier - cpu_seconds(), next_look: Mutex::new(Instant::now()) }
    }

    /// There may be millions of stages, so it does not look after each.
    pub fn after_stage(&self, stage: u32) -> Result<()> {
        /// Looking takes at most one part in this many of the time.
        const RARITY: u32 = 200;
        const LEAST_PAUSE: Duration = Duration::from_millis(20);
        if Instant::now() < *lock(&self.next_look) {
            return Ok(());
        }
        // Not the clock's time, or a pause of a minute within a look would put off the next for hours.
        let started = thread_time();
        let whole = self.chosen.method.whole_sides(stage).map(|[rows, cols]| [rows, LossesBySize::whole_groups(cols)]);
        self.look(whole)?;
        *lock(&self.next_look) = Instant::now() + LEAST_PAUSE.max((thread_time() - started) * RARITY);
        Ok(())
    }

    pub fn at_end(&self) -> Result<()> {
        self.look((self.chosen.method.profile().content == Content::Bits).then(|| self.chosen.bound.flat_sides()))
    }

    fn look(&self, whole: Option<Sides>) -> Result<()> {
        let mut counts = lock(self.counts);
        let Some(results) = &mut counts.results else { return Ok(()) };
        results.cpu_seconds = self.cpu_offset + cpu_seconds();
        let Some(whole) = whole.filter(|sides| !sides.contains(&0)) else { return Ok(()) };
        if let SearchResults { by_size: Some(by_size), .. } = results {
            self_check::check(self.chosen.bound.flat_sides(), &by_size.within(whole))?;
        }
        (self.watcher)(whole, results);
        Ok(())
    }
}
