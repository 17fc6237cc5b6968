//! Plans and solves one box of a search's directory: its moves and, if they are wanted, its values.

use super::job::{Saving, SearchJob};
use super::observer::Watcher;
use super::one_box::{Searched, hold_bars};
use super::route;
use crate::atlas::{Record, Sides};
use crate::error::Result;
use crate::game::Bound;
use crate::method::values::bars::BarValues;
use crate::method::{Network, Resources};
use crate::progress::Progress;
use crate::run::{CheckpointLock, CheckpointPlace, Forecast};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub enum Attempt<'a> {
    First,
    /// Of a run by this route, if that is known.
    Check(Option<&'a str>),
}

pub struct BoxRun<'a> {
    pub sides: Sides,
    pub has_values: bool,
    pub attempt: Attempt<'a>,
    pub resources: Resources,
}

struct Jobs {
    values: Option<(SearchJob, Arc<BarValues>)>,
    moves: SearchJob,
}

impl BoxRun<'_> {
    fn jobs(&self, saving: Saving<'_>) -> Result<Jobs> {
        let bound = &Bound::in_box(self.sides[0], self.sides[1]);
        let resources = hold_bars(self.resources, bound, 0);
        // The moves take a moment beside the values, and so need no checkpoint of their own.
        let saving_moves = if self.has_values { Saving::Nowhere } else { saving };
        let values = if self.has_values { BarValues::new(bound)?.map(Arc::new) } else { None };
        let with_job = |values: Arc<BarValues>| {
            let mut job = SearchJob::for_values(bound, values.clone(), saving, resources)?;
            if let Attempt::Check(first) = self.attempt {
                job.forecast.resources.kernel = route::other_kernel(first, resources.kernel, job.forecast.cost.seconds);
            }
            Ok::<_, crate::Error>((job, values))
        };
        let values = values.map(with_job).transpose()?;
        let moves = match self.attempt {
            Attempt::First => SearchJob::for_moves(bound, saving_moves, resources)?,
            Attempt::Check(first) => route::job_for_check(bound, first, saving_moves, resources)?,
        };
        Ok(Jobs { values, moves })
    }

    /// The forecast of each job, the largest first, and the route by which the moves would be found.
    pub fn plan(&self, checkpoint: &CheckpointPlace) -> Result<(Vec<Forecast>, String)> {
        let Jobs { values, moves } = self.jobs(Saving::Planned(checkpoint))?;
        let route = route::describe(&moves);
        Ok((values.into_iter().map(|(job, _)| job.forecast).chain([moves.forecast]).collect(), route))
    }

    /// It leaves the checkpoint for the caller to remove.
    pub fn run(
        &self,
        checkpoint: &CheckpointLock,
        network: Option<&dyn Network>,
        progress: &dyn Progress,
        watcher: Watcher<'_>,
    ) -> Result<Record> {
        let Jobs { values, moves } = self.jobs(Saving::Locked(checkpoint))?;
        let mut of_values = None;
        if let Some((job, values)) = values {
            let kernel = job.forecast.resources.kernel.name;
            of_values = Some((job.run(Some(checkpoint), None, progress, &|_, _| {})?.cpu_seconds, kernel, values));
        }
        crate::system::release_freed_memory();
        let saving_moves = (!self.has_values).then_some(checkpoint);
        let mut record = Searched::run(moves, saving_moves, network, progress, watcher)?.into_record();
        if let Some((cpu_seconds, kernel, _)) = of_values {
            record.cpu_seconds += cpu_seconds;
            record.route += &format!("; values with the {kernel} kernel");
        }
        for bar in record.bars.iter_mut().filter(|_| self.has_values) {
            let [rows, cols] = [bar.sides[0], bar.sides[1]];
            bar.values = Some(of_values.as_ref().map_or(BarValues::of_one_row(cols), |(.., all)| all.of(rows, cols)));
        }
        Ok(record)
    }
}
