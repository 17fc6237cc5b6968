//! The row method. `docs/design.md` explains it.

mod bands;
mod body;
pub mod boxes;
pub mod costs;
mod digests;
#[cfg(test)]
pub mod faults;
mod index;
mod leaves;
mod lists;
mod output;
mod plan;
pub mod square;
mod strands;
mod summary;
mod tables;
#[cfg(test)]
mod tests;
mod tile;
mod work;
mod workers;

pub use index::{MAX_ROWS, MAX_WIDTH, Rows};
pub use plan::{best_head, choose_head};

use super::{BlockRange, Malformed};
use crate::error::{Error, Result};
use crate::game::{LossSummary, row_fingerprint};
use crate::method::{
    Content, Cost, Job, Method, MethodChoice, Population, Profile, Resources, Size, Stages, StateForm,
};
use crate::system;
use bands::Bands;
use plan::{Plan, State};
use tables::{Level, Tuning};

pub const PROFILE: Profile = Profile {
    name: "rows",
    content: Content::Bits,
    extends_in_place: false,
    cuts_across_layers: true,
    counts_moves: false,
    checked_by: &[MethodChoice::Blocks],
};

impl Rows {
    fn plan(&self, resources: Resources) -> Result<Plan> {
        let planned = plan::plan(self, resources).map(|(plan, _)| plan);
        planned.ok_or_else(|| Error::bad_input("this table's heads are too short for its box"))
    }

    fn solve_with(&self, job: &Job<'_>, tuning: Tuning, bands: &Bands, state: &State) -> Result<()> {
        let levels = Level::all(self, tuning, job.sink.chunk_shift().is_some());
        match state {
            State::Strands { room } => strands::solve(self, &levels, job, bands, *room),
            State::Lists(budget) => lists::solve(self, &levels, job, bands, budget),
        }
    }
}

impl Method for Rows {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn summarise_coded(&self, range: BlockRange, block: &[u8]) -> Result<LossSummary, Malformed> {
        self.summarise_with(self.fingerprints.get_or_init(|| self.fingerprints_by(row_fingerprint)), range, block, 0)
    }

    fn seconds_to_summarise(&self) -> f64 {
        self.size().losing * costs::PER_SUMMARISED_LOSS
    }

    fn size(&self) -> Size {
        let bits = Population::of(self).positions;
        let blocks = (1..=self.last_stage()).map(|front| self.largest_body(front as usize) as u64 + 1).sum();
        Size::of_losses(bits * plan::density(self), bits, blocks)
    }

    fn cost(&self, resources: Resources) -> Result<Cost> {
        Ok(self.plan(resources)?.cost)
    }

    fn solve(&self, job: &Job<'_>) -> Result<()> {
        let plan = self.plan(job.resources)?;
        if plan.is_roomy {
            job.resources.prefer_speed();
        } else {
            system::prefer_thrift();
        }
        self.solve_with(job, tables::TUNING, &plan.bands, &plan.state)
    }

    fn is_shared(&self, resources: Resources) -> bool {
        resources.state_form != Some(StateForm::Strands)
    }

    fn reports_bars(&self) -> bool {
        true
    }
}
