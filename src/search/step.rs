//! Searches one box of a campaign, and leaves its folder of results.

use super::agenda::Agenda;
use super::cover::Known;
use super::directory::{Directory, Lock};
use super::finds::FindReporter;
use super::job::{Saving, SearchJob};
use super::one_box::Searched;
use crate::atlas::{Bar, Sides};
use crate::error::Result;
use crate::game::Bound;
use crate::method::values::bars::BarValues;
use crate::method::{Network, Resources};
use crate::progress::Progress;
use crate::run::{CheckpointLock, CheckpointPlace};
use crate::table::Layer;
use std::sync::{Arc, Mutex};
use std::time::Instant;

pub struct Step<'a> {
    pub directory: &'a Directory,
    pub lock: &'a Lock<'a>,
    pub known: &'a Known,
    pub resources: Resources,
    pub network: Option<&'a dyn Network>,
}

impl Step<'_> {
    /// Returns the box's bars once they are safe in its folder.
    pub fn search(&self, sides: Sides, agenda: Agenda, progress: &dyn Progress) -> Result<Vec<Bar>> {
        let bound = &Bound::in_box(sides[0], sides[1]);
        let is_fresh = agenda.is_fresh;
        let checkpoint = CheckpointPlace::new(&self.directory.checkpoint(sides)).lock()?;
        let (bars, layers) = if self.directory.has_values {
            let values = self.find_values(bound, &checkpoint, progress)?;
            // The moves take a moment beside the values, and so need no checkpoint of their own.
            let (bars, layers) = self.find_moves(bound, None, agenda, progress)?;
            let of = |[rows, cols]: Sides| {
                values.as_ref().map_or(BarValues::of_one_row(cols), |values| values.of(rows, cols))
            };
            let with_values = |bar: Bar| Bar { values: Some(of([bar.sides[0], bar.sides[1]])), ..bar };
            (bars.into_iter().map(with_values).collect(), layers)
        } else {
            self.find_moves(bound, Some(&checkpoint), agenda, progress)?
        };
        self.lock.add_results(sides, &bars, &layers, is_fresh)?;
        checkpoint.remove_checkpoint()?;
        drop(checkpoint);
        self.lock.remove_checkpoints_within(sides)?;
        Ok(bars)
    }

    fn find_values(
        &self,
        bound: &Bound,
        checkpoint: &CheckpointLock,
        progress: &dyn Progress,
    ) -> Result<Option<Arc<BarValues>>> {
        let Some(values) = BarValues::new(bound)?.map(Arc::new) else { return Ok(None) };
        let job = SearchJob::for_values(bound, values.clone(), Saving::Locked(checkpoint), self.resources)?;
        job.run(Some(checkpoint), None, progress, &|_, _| {}).map(|_| Some(values))
    }

    fn find_moves(
        &self,
        bound: &Bound,
        checkpoint: Option<&CheckpointLock>,
        agenda: Agenda,
        progress: &dyn Progress,
    ) -> Result<(Vec<Bar>, Vec<Layer>)> {
        crate::system::release_freed_memory();
        let job = SearchJob::for_moves(bound, checkpoint.map_or(Saving::Nowhere, Saving::Locked), self.resources)?;
        let reporter = FindReporter {
            chosen: job.chosen.clone(),
            known: self.known,
            progress,
            agenda: Mutex::new(agenda),
            agenda_file: self.directory.agenda(),
            next_look: Mutex::new(Instant::now()),
        };
        let searched =
            Searched::run(job, checkpoint, self.network, progress, &|stage, results| reporter.watch(stage, results))?;
        reporter.report(u32::MAX, &searched.moves);
        Ok((searched.moves.bars().collect(), searched.layers))
    }
}
