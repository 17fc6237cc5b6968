//! The row method, for long boxes. `docs/design.md` explains it.
//!
//! Each file here uses only those listed before it.

mod boxes;

mod index;

mod tables;

mod body;

mod output;
mod plan;
mod strand;

mod fronts;
#[cfg(test)]
mod tests;

pub use index::{MAX_ROWS, Rows};
pub use plan::choose_head;

use super::cost::{Cost, Population, Resources, Size};
use super::job::Job;
use super::{Index, Method};
use crate::error::{Error, Result};
use crate::system;

impl Rows {
    fn plan(&self, resources: Resources) -> Result<plan::Plan> {
        plan::plan(self, resources).ok_or_else(|| Error::bad_input("this table's heads are too short for its box"))
    }
}

impl Method for Rows {
    fn name(&self) -> &'static str {
        "rows"
    }

    fn size(&self) -> Size {
        let slots = Population::of(self).positions;
        let blocks = (1..=self.last_stage()).map(|front| self.largest_body(front as usize) as u64 + 1).sum();
        Size::of_losses(slots * plan::density(self), slots, blocks)
    }

    fn cost(&self, resources: Resources) -> Result<Cost> {
        Ok(self.plan(resources)?.cost)
    }

    fn solve(&self, job: &Job<'_>) -> Result<()> {
        let plan = self.plan(job.resources)?;
        if plan.is_roomy {
            system::prefer_speed();
        } else {
            system::prefer_thrift();
        }
        fronts::solve(self, job, tables::TUNING, plan.strand_bytes)
    }

    fn reports_bars(&self) -> bool {
        true
    }
}
