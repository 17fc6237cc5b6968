//! The block method, for any bound of two-dimensional Chomp. `docs/design.md` explains it.

mod arm;
mod arm_cache;
mod arm_state;
mod block;
mod budget;
mod cluster;
mod core_bites;
mod costs;
mod engine;
mod index;
mod moves;
mod peaks;
mod plan;
mod replay;
mod shares;
mod spine;
mod waves;

pub use arm::Arm;
pub use budget::MAX_WAVE;
pub use index::{Block, Blocks, MAX_WIDTH, RIGHT, TOP, choose_bends};
pub use moves::{Bites, children};
pub use plan::least_seconds;

use crate::error::Result;
use crate::method::{
    Content, Cost, Index, Job, Method, MethodChoice, MoveCounter, Population, Profile, Resources, Size,
};
use crate::system;
use engine::Engine;

pub const PROFILE: Profile = Profile {
    name: "blocks",
    content: Content::Bits,
    extends_in_place: true,
    cuts_across_layers: false,
    counts_moves: true,
    checked_by: &[MethodChoice::Rows],
};

impl super::Stages for Blocks {}

impl Method for Blocks {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn size(&self) -> Size {
        let bits = Population::of(self).positions * if self.symmetric { 0.52 } else { 1.0 };
        Size::of_losses(bits * self.density(), bits, self.block_count())
    }

    fn cost(&self, resources: Resources) -> Result<Cost> {
        Ok(plan::plan(self, resources)?.0)
    }

    fn solve(&self, job: &Job<'_>) -> Result<()> {
        self.run(job, None)
    }

    fn is_shared(&self, _: Resources) -> bool {
        true
    }

    fn count_moves(&self, job: &Job<'_>, counter: &dyn MoveCounter) -> Option<Result<()>> {
        Some(self.run(job, Some(counter)))
    }
}

impl Blocks {
    fn run(&self, job: &Job<'_>, counter: Option<&dyn MoveCounter>) -> Result<()> {
        let (cost, budget) = plan::plan(self, job.resources)?;
        if budget.is_roomy {
            job.resources.prefer_speed();
        } else if cost.reads_back || job.network.is_some() {
            system::prefer_thrift();
        }
        let mut engine = Engine::new(self, &budget, job, counter);
        match job.network {
            Some(network) => cluster::run(&mut engine, network),
            None => waves::run(&mut engine),
        }
    }

    /// The expected share of losing positions.
    fn density(&self) -> f64 {
        Population::of(self).diagram_density(self.diagrams.sides.map(|side| side.min(self.last_layer())))
    }
}
